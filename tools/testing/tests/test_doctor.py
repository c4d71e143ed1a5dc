# SPDX-License-Identifier: GPL-2.0
"""rdmastat doctor, on staged faults. Soft-RoCE's have real traffic."""

import json
import time

import pytest

from lab.mlx5_ethernet import EthernetMlx5, bring_up
from lab.mlx5_link import ACTIVE, DOWN
from lab.mlx5_paging import PagingMlx5

from traffic import SLURM, add_silent_peer, announce, meanwhile

pytestmark = pytest.mark.userspace
RXE_LOG = "non-flush error status|no qp matches|callbacks suppressed"
FIT, FAULTY, UNKNOWN = 0, 1, 4


def doctor(guest, options="0.5", netns=None):
    """The exit status, and each finding's name, link, jobs and peers."""
    result = guest.attempt(f"rdmastat -j doctor {options}", netns)
    print(result.out)
    report = json.loads(result.out)
    findings = report["findings"]
    assert not result.err
    warned = any(each["severity"] == "warning" for each in findings)
    assert report["verdict"] == {FAULTY: "faulty", UNKNOWN: "unknown", FIT: (
        "fit" if warned else "healthy")}[result.status]
    assert all(each["evidence"] and each["check"] for each in findings)
    return result.status, [
        (each["name"], each.get("ifname"), *sorted(each["jobs"]),
         *each["peers"]) for each in findings]


def steadily(*loads):
    """Each load is told how much time has passed, so rates hold on a slow
    machine too."""
    last = time.monotonic()

    def step():
        nonlocal last
        elapsed, last = time.monotonic() - last, time.monotonic()
        for load in loads:
            load(lambda rate: round(rate * elapsed))

    return meanwhile(step, 0.05)


class Node:
    """Two jobs on an mlx5 port, and what can go wrong with them."""

    def __init__(self, lab):
        self.device = lab.mlx5()
        self.model, self.link = self.device.model, self.device.model.link
        self.job = self.device.job(cgroup=lab.cgroup(SLURM))
        self.pod = self.device.job(lab.netns("pod"))
        self.ours, self.pods = self.job.dial(7), self.pod.dial(7)

    def busy(self, amount):
        """At line rate there are always some marks, waits and retries."""
        self.model.port.update(
            tx_vport_rdma_unicast_packets=amount(3e6),
            rx_vport_rdma_unicast_packets=amount(3e6),
            rp_cnp_handled=amount(5000))
        self.link.counts.update(port_xmit_wait=amount(2e6))
        self.model.traffic(self.ours, rx_write_requests=amount(1e6),
                           packet_seq_err=amount(60))

    def cable(self, amount):
        self.link.counts.update(symbol_error=amount(500))
        self.loss(amount)

    def loss(self, amount):
        self.model.traffic(self.ours, packet_seq_err=amount(20_000))

    def congestion(self, amount):
        self.link.counts.update(port_xmit_wait=amount(1e8))
        self.loss(amount)

    def no_receives(self, amount):
        self.model.traffic(self.pods, out_of_buffer=amount(1000))

    def timeouts(self, amount):
        self.model.traffic(self.pods, local_ack_timeout_err=amount(50))


def test_counters_tell_faults_apart_singly_and_in_pairs(lab):
    guest, node = lab.guest, Node(lab)
    name = node.device.name
    node.link.counts.update(symbol_error=3, link_downed=1)
    with steadily(node.busy):
        assert guest.run("rdmastat doctor 1") == (
            "healthy: nothing is wrong with this node's RDMA, "
            "on 1 active link.\n")

    cable, congestion, loss = ((kind, name, "slurm/7") for kind in (
        "bad-cable", "congestion", "packet-loss"))
    receives = "no-receives", name, "pod"
    for faults, expected in [
        ([node.loss], (FIT, [loss])),
        ([node.congestion], (FIT, [congestion])),
        ([node.no_receives], (FIT, [receives])),
        ([node.timeouts], (FIT, [("timeouts", name, "pod", "lid:7")])),
        ([node.congestion, node.no_receives], (FIT, [receives, congestion])),
        ([node.cable], (FAULTY, [cable])),
        ([node.cable, node.no_receives], (FAULTY, [cable, receives])),
        ([node.cable, node.timeouts],
         (FAULTY, [("bad-cable", name, "pod", "slurm/7")])),
        ([node.cable, node.congestion], (FAULTY, [cable, congestion[:2]])),
    ]:
        with steadily(node.busy, *faults):
            assert doctor(guest) == expected

    node.link.counts.update(symbol_error=4000)
    assert doctor(guest) == (FIT, [("cable-errors", name)])

    with steadily(lambda amount: node.link.counts.update(
            port_rcv_constraint_errors=amount(100))):
        assert doctor(guest) == (FIT, [("errors", name),
                                       ("cable-errors", name)])

    # Values that are kept for long must not look as if they stood still.
    node.device.set_lifespan(1500)
    with steadily(node.cable):
        assert doctor(guest, "0.1") == (FAULTY, [cable])

    node.device.set_lifespan(0)
    node.link.counts.update(symbol_error=1 << 16)
    assert doctor(guest, "0.1") == (
        UNKNOWN, [("cable-unknown", name), ("blind", name)])


def test_roce_congestion_and_pauses(lab):
    guest, device = lab.guest, lab.plug(EthernetMlx5(lab.kernel))
    assert doctor(guest, "0.1") == (UNKNOWN, [("no-link", None)])
    bring_up(device)
    model, name = device.model, device.name

    def marks(amount):
        model.port.update(rp_cnp_handled=amount(200_000))

    def pauses(way):
        return lambda amount: model.link.priorities[3].update(
            {f"{way}_pause": amount(2000),
             f"{way}_pause_duration": amount(600_000)})

    for load, kind in ((marks, "congestion"), (pauses("rx"), "congestion"),
                       (pauses("tx"), "slow-receiver")):
        with steadily(load):
            assert doctor(guest) == (FIT, [(kind, name)])


def test_soft_roce_tells_a_dead_peer_from_an_applications_faults(lab):
    guest, device = lab.guest, lab.rxe()
    lab.expect_log(RXE_LOG)
    add_silent_peer(guest)
    healthy = device.job(cgroup=lab.cgroup("/healthy"))
    pair = healthy.create_pair()

    def lose_peer(job):
        qpn, peer = job.create_pair()
        job.transfer(qpn, peer)
        job.destroy(peer)
        job.transfer(qpn, qpn, "unanswered")

    def call_nobody(job):
        qpn = job.dial("192.0.2.7")
        job.transfer(qpn, qpn, "unanswered")

    def post_no_receive(job):
        job.transfer(*job.create_pair(), "unexpected")

    def use_wrong_key(job):
        job.transfer(*job.create_pair(), "forbidden")

    with meanwhile(lambda: healthy.transfer(*pair, "write", 20, 1024), 0.1):
        expected = []
        assert doctor(guest) == (FIT, expected)
        # From the mildest on, so that each comes first.
        for fault, kind, peer in [
            (post_no_receive, "peer-not-ready", "192.0.2.1"),
            (use_wrong_key, "wrong-key", "192.0.2.1"),
            (call_nobody, "unreachable-peer", "192.0.2.7"),
            (lose_peer, "dead-peer", "192.0.2.1"),
        ]:
            job = device.job(cgroup=lab.cgroup(f"/{kind}"))
            job.ask("retries", 2, 0)
            fault(job)
            job.kill()
            lab.remove_cgroup(f"/{kind}")
            expected.insert(0, (kind, "rxe0", f"/{kind}", peer))
            assert doctor(guest, "0.1") == (FIT, expected)
        assert doctor(guest, "--since 0.4 0.5") == (FIT, [])


def fail(device, qpn):
    device.model.acknowledge(qpn, 10)
    device.model.fail(qpn)
    assert device.qps()[qpn]["cause"]


def lose(device, job, *lids):
    for lid in lids:
        fail(device, job.dial(lid))


@pytest.mark.parametrize("syndromes", [True, False])
def test_who_is_blamed_for_peers_that_do_not_answer(lab, syndromes):
    guest, device = lab.guest, lab.mlx5(syndromes=syndromes)
    model, name = device.model, device.name
    job = device.job(cgroup=lab.cgroup(SLURM))

    lose(device, job, 9, 7, 7)
    assert doctor(guest, "0.1") == (FIT, [
        ("dead-peer", name, "slurm/7", "lid:7"),
        ("dead-peer", name, "slurm/7", "lid:9")])
    lose(device, job, 5, 6)
    peers = "lid:9", "lid:7", "lid:5", "lid:6"
    assert doctor(guest, "0.1") == (
        FIT, [("many-peers", name, "slurm/7", *peers)])

    model.link.pull_cable()
    assert doctor(guest, "0.1") == (
        FAULTY, [("link-down", name, "slurm/7", *peers)])
    assert guest.attempt("rdmastat doctor 0.1").out.startswith(
        f"fault: The link of {name}/1 has gone down.\n")


def test_a_link_that_has_come_back_is_blamed_for_its_time_away(lab):
    guest, device = lab.guest, lab.mlx5()
    name, job = device.name, device.job(cgroup=lab.cgroup(SLURM))
    announce(device, DOWN, ACTIVE)
    assert doctor(guest, "0.1") == (FIT, [("link-dropped", name)])
    guest.run("date -s '+40 seconds'")
    assert doctor(guest, "--since 20 0.1") == (FIT, [])
    lose(device, job, 3)
    guest.run("date -s '+2 seconds'")

    announce(device, DOWN)
    assert "it dropped at 20" in " ".join(
        guest.attempt("rdmastat doctor 0.1").out.split())
    lose(device, job, 4, 5, 6)
    late, later = job.dial(7), job.dial(8)
    announce(device, ACTIVE)
    lose(device, job, 2)
    fail(device, late)
    assert doctor(guest, "0.1") == (FIT, [
        ("link-dropped", name, "slurm/7", "lid:4", "lid:5", "lid:6", "lid:7"),
        ("dead-peer", name, "slurm/7", "lid:3"),
        ("dead-peer", name, "slurm/7", "lid:2")])
    assert "    it last dropped at 20" in guest.run("rdmastat link")

    failures = device.report()["failures"]
    assert {each["peer"]: "own link" in each["check"] for each in failures} \
        == {f"lid:{lid}": lid > 3 for lid in range(2, 8)}
    assert [each.get("link_drop") for each in failures] == [
        device.outage()[0] if "own link" in each["check"] else None
        for each in failures]
    assert guest.run("rdmastat failures").count(
        "\n    its link was away: it last dropped at 20") == 4

    guest.run("date -s '+40 seconds'")
    fail(device, later)
    assert [each[-1] for each in doctor(guest, "0.1")[1]] == [
        "lid:7", "lid:3", "lid:2", "lid:8"]


def test_thrash_is_not_first_touches(lab):
    guest, device = lab.guest, lab.plug(PagingMlx5(lab.kernel))
    job = device.job(lab.netns("pod"))
    region = job.register("odp", 16384)
    fresh = iter(range(256, 16384, 64))

    def touch(page, count):
        device.model.page_fault(region.rkey, region.address + page * 4096,
                                count * 4096)

    def thrash():
        touch(0, 256)
        job.ask("drop", region.number, 0, 256)

    with meanwhile(lambda: touch(next(fresh), 64), 0.1):
        assert doctor(guest, "1") == (FIT, [])
    with meanwhile(thrash, 0.05):
        assert doctor(guest, "1") == (
            FIT, [("odp-thrash", device.name, "pod")])


def test_mana_has_only_its_ports_counters_to_go_by(lab):
    guest, device = lab.guest, lab.mana()
    # The model has no Ethernet port to bring up.
    idle = [("no-link", None), ("limited", device.name)]
    assert doctor(guest, "0.2") == (UNKNOWN, idle)
    with steadily(lambda amount: device.model.port.update(
            requester_retries_exceeded=1, responder_rnr_nak=amount(1000))):
        assert doctor(guest) == (UNKNOWN, [
            ("dead-peer", device.name), ("no-receives", device.name), *idle])


def test_blindness_is_neither_health_nor_a_fault(lab):
    guest = lab.guest
    lab.expect_log("no set for a QP|cannot read")
    assert doctor(guest, "0.1") == (UNKNOWN, [("blind", None)])
    device = lab.mlx5(max_qp_cnt=17)
    blind = "blind", device.name
    assert doctor(guest, "0.1", lab.netns("pod")) == (
        UNKNOWN, [("blind", None)])
    assert guest.attempt("rdmastat doctor -d absent").status == UNKNOWN

    guest.run("rmmod rdmastat_mlx5")
    assert doctor(guest, "0.1") == (UNKNOWN, [blind])
    guest.run("modprobe rdmastat_mlx5")
    assert doctor(guest, "0.1") == (FIT, [])

    lab.reserve(16)
    job = device.job("pod")
    job.create()
    assert doctor(guest, "0.1") == (UNKNOWN, [(*blind, "pod")])

    device.model.silence("QUERY_CONG_STATISTICS")
    device.model.link.pull_cable()
    result = guest.attempt("rdmastat doctor 0.1")
    assert result.status == FAULTY
    assert "counters are stale: firmware does not answer" in " ".join(
        result.out.split())


def test_a_device_that_was_reset_or_is_gone(lab):
    guest, device = lab.guest, lab.mlx5()
    guest.unbind(device.model)
    assert doctor(guest, f"{device.name} 0.1") == (
        FAULTY, [("device-gone", device.name)])
    guest.bind(device.model)
    name = guest.device_of(device.model)
    guest.run("rdma stat mode")
    assert doctor(guest, "0.1") == (FIT, [("device-reset", name)])
    assert doctor(guest, "--since 1 2.1") == (FIT, [])


def test_an_outage_is_the_resets_only_if_they_came_together(lab):
    guest, device = lab.guest, lab.mlx5()
    reset, outage = ((kind, device.name)
                     for kind in ("device-reset", "link-dropped"))
    announce(device, DOWN)
    guest.unbind(device.model)
    device.model.link.enter(ACTIVE)
    guest.bind(device.model)
    guest.run("rdma stat mode")
    assert device.outage()[1] and doctor(guest, "0.1") == (FIT, [reset])

    guest.run("date -s '+40 seconds'")
    announce(device, DOWN, ACTIVE)
    assert doctor(guest, "0.1") == (FIT, [reset, outage])
