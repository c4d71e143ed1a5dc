# SPDX-License-Identifier: GPL-2.0
"""Which connection died, to which peer, and why."""

import errno
import json
import re
import time

import pytest

from lab.genl import OPERATIONS, Genl
from lab.guest import wait_for
from lab.job import in_cgroup

from kernel_user import KernelUser
from traffic import SLURM, add_silent_peer, meanwhile

NOBODY = "setpriv --reuid 65534"
RETRY, NOT_READY = "IBV_WC_RETRY_EXC_ERR", "IBV_WC_RNR_RETRY_EXC_ERR"
WRONG_RKEY, ACCESS = "IBV_WC_REM_ACCESS_ERR", "IBV_EVENT_QP_ACCESS_ERR"
RXE_LOG = "non-flush error status|no qp matches|callbacks suppressed"
FAILED_UNBIND = "RTS2RTS_QP.* failed|callbacks suppressed"
TRACING = "/sys/kernel/tracing"


def pick(records, keys):
    return [tuple(record.get(key) for key in keys.split())
            for record in records]


def failures(device, keys, options="", **where):
    return pick(device.report(options, **where)["failures"], keys)


def check_specified(guest):
    """Returns the attributes of the two dumps, which must be in the spec."""
    seen = set()
    for name in "qp-get", "failure-get":
        keys = {key for record in Genl(guest).dump(name) for key in record}
        assert keys <= set(OPERATIONS[name]["dump"]["reply"]["attributes"])
        seen |= keys
    return seen


@pytest.mark.kernel
@pytest.mark.series
def test_soft_roce_names_each_death(lab):
    guest, device = lab.guest, lab.rxe()
    lab.expect_log(RXE_LOG)
    add_silent_peer(guest)
    healthy = device.job(cgroup=lab.cgroup("/healthy"))
    pair = healthy.create_pair()

    job = device.job(cgroup=lab.cgroup(SLURM))
    job.ask("retries", 2, 0)
    stopped, peer = job.create_pair()
    job.transfer(stopped, peer)
    job.destroy(peer)
    job.transfer(stopped, stopped, "unanswered")
    never = job.dial("192.0.2.7")
    job.transfer(never, never, "unanswered")
    job.kill()
    lab.remove_cgroup(SLURM)

    eager = device.job(lab.netns("pod"))
    waiting, deaf = eager.create_pair()
    eager.transfer(waiting, deaf, "unexpected")
    eager.exit()

    host, server = device.job(), device.job(cgroup=lab.cgroup("/server"))
    served = server.create("init")
    client = host.dial(peer_qpn=served)
    server.ask("dial", served, client)
    host.transfer(client, client, "forbidden")
    host.exit()

    healthy.transfer(*pair)
    healthy.move(pair[0], "err")
    healthy.move(pair[1], "reset")
    healthy.exit()

    keys = "lqpn owner pid peer rqpn cause acked"
    assert sorted(failures(device, keys)) == [
        (stopped, "slurm/7", job.pid, "192.0.2.1", peer, RETRY, "yes"),
        (never, "slurm/7", job.pid, "192.0.2.7", 77, RETRY, "never"),
        (waiting, "pod", eager.pid, "192.0.2.1", deaf, NOT_READY, "never"),
        (served, "/server", server.pid, "192.0.2.1", client, ACCESS, None),
        (client, "(host)", host.pid, "192.0.2.1", served, WRONG_RKEY, None)]
    assert set(failures(device, "local gid_index comm type")) == {
        ("192.0.2.1", 1, "verbs-job", "RC")}
    assert pick(device.qps("--failing").values(), "lqpn state cause") == [
        (served, "ERR", ACCESS)]
    assert {"sgid", "dgid", "roce", "cgroup"} <= check_specified(guest)

    text = guest.run("rdmastat failures --peer ::ffff:192.0.2.7")
    assert re.fullmatch(
        rf"link rxe0/1 time \S+ owner slurm/7 pid {job.pid} comm verbs-job\n"
        rf" +lqpn {never} type RC local 192.0.2.1 gid_index 1 "
        r"peer 192.0.2.7 rqpn 77\n"
        rf" +{RETRY} \(12\): transport retry counter exceeded\n"
        r" +it had lived [\d.]+ s, and nothing was ever acknowledged\n"
        r" +It never worked, so check the addressing.*\n\n"
        r"1 connection of 1 job to 192.0.2.7\n", text), text
    assert guest.run("rdmastat failures --peer 192.0.2.1").endswith(
        "\n4 connections of 4 jobs, all to 192.0.2.1\n")


def test_a_failure_without_the_provider_is_found_later(lab):
    device = lab.rxe()
    lab.expect_log(RXE_LOG)
    job = device.job(lab.netns("pod"))
    qpn, peer = job.create_pair()
    lab.guest.run("rmmod rdmastat_rxe")
    job.transfer(qpn, peer, "unexpected")
    lab.guest.run("modprobe rdmastat_rxe")
    assert failures(device, "lqpn owner cause") == [(qpn, "pod", "unknown")]


@pytest.mark.kernel
@pytest.mark.parametrize("syndromes", [True, False])
def test_mlx5_names_each_death(lab, syndromes):
    device = lab.mlx5(syndromes=syndromes)
    lab.expect_log(r"QP \d+ error")
    model, expected = device.model, []
    healthy = device.job(cgroup=lab.cgroup("/healthy"))
    good = [healthy.dial(9) for _ in range(2)]

    def die(job, owner, how, cause, rose, acked="never"):
        qpn = job.dial(7)
        model.acknowledge(qpn, acked == "yes")
        model.fail(qpn, how)
        known = syndromes or cause == ACCESS
        expected.append((qpn, owner, "lid:7", 77,
                         cause if known else "unknown",
                         None if known else rose, acked))
        return qpn

    # Each teardown wipes out the evidence, and each of these comes at once.
    job = device.job(cgroup=lab.cgroup(SLURM))
    job.dial(8)
    risen = {"req_cqe_error", "req_transport_retries_exceeded"}
    die(job, "slurm/7", "retries", RETRY,
        ",".join(sorted(risen & device.show().keys())), "yes")
    job.kill()
    job = device.job()
    job.move(die(job, "(host)", "wrong rkey", WRONG_RKEY,
                 "req_cqe_error,req_remote_access_errors"), "reset")
    job = device.job(lab.netns("pod"))
    job.move(die(job, "pod", "wrong lkey", "IBV_WC_LOC_PROT_ERR",
                 "req_cqe_error"), "err")
    # These two go on running.
    die(job, "pod", "peer's wrong rkey", ACCESS, None)
    assert len(failures(device, "lqpn")) == 4
    job = device.job(cgroup=lab.cgroup("/waits"))
    die(job, "/waits", "not ready", NOT_READY, None)

    keys = "lqpn owner peer rqpn cause rose acked"
    if not syndromes:
        rose = failures(device, "rose")[-1][0]
        assert rose.startswith("req_cqe_error")
        expected[-1] = (*expected[-1][:5], rose, "never")
    assert failures(device, keys) == expected
    assert set(failures(device, "local vendor_err")) == {
        ("lid:1", 0x81 if syndromes else None)}
    assert {"dlid", "vendor-err" if syndromes else "rose"} <= check_specified(
        lab.guest)

    model.commands.clear()
    healthy.move(good[0], "err")
    model.traffic(good[0], req_cqe_error=5, req_cqe_flush_error=5)
    healthy.exit()
    assert failures(device, keys) == expected
    assert not model.commands["QUERY_QP"]
    assert syndromes == ("cause unknown" not in lab.guest.run(
        "rdmastat failures"))


@pytest.mark.parametrize("counters", [1, 0])
def test_other_kinds_of_qp_and_peer(lab, counters):
    guest, device = lab.guest, lab.mlx5(enhanced_error_q_counters=counters)
    job = device.job(cgroup=lab.cgroup(SLURM))
    datagram, routed = job.create(kind="ud"), job.dial("2001:db8::7")
    for _ in range(2):
        device.model.fail(datagram, "wrong lkey")
        job.move(datagram, "recovered")
    assert re.fullmatch(
        rf"link mlx5_0/1 lqpn {routed} type RC state RTS owner slurm/7 "
        rf"pid {job.pid} comm verbs-job\s+peer 2001:db8::7 .*rqpn 77.*\n",
        guest.run("rdmastat qp --peer 2001:DB8:0::7"), re.S)
    assert not device.qps("--failing")

    device.model.fail(routed)
    job.exit()
    assert failures(device, "lqpn type peer cause") == [
        *[(datagram, "UD", None, "IBV_WC_LOC_PROT_ERR")] * 2,
        (routed, "RC", "2001:db8::7", RETRY)]
    with KernelUser(lab) as user:
        device.model.fail(user.qpn, "wrong lkey")
    assert failures(device, "lqpn", "--owner lab_user") == [(user.qpn,)]
    assert guest.run(
        "rdmastat -j failures | rdmastat failures --merge -"
    ).startswith("2001:db8::7: 1 connection of 1 job, with 1 endpoint\n")


def test_a_device_that_cannot_tell_says_so(lab):
    device = lab.mana()
    assert device.report()["incomplete"] == [
        f"{device.name}: it does not tell when a QP fails"]


def test_teardowns_share_a_read_within_the_blind_window(lab):
    device = lab.mlx5()
    job = device.job(cgroup=lab.cgroup(SLURM))
    qpns = job.create_many(165)
    for qpn in qpns[:4]:
        device.model.fail(qpn)
        job.destroy(qpn)
    time.sleep(0.1)
    device.model.fail(qpns[4])
    job.destroy(qpns[4])
    assert failures(device, "lqpn") == [(qpn,) for qpn in qpns[:5]]

    device.model.commands.clear()
    job.exit()
    assert 160 // 16 <= device.model.commands["QUERY_Q_COUNTER"] < 80


@pytest.mark.parametrize("moment", [32, 33])
def test_the_blind_window_ends_after_16_teardowns(lab, monkeypatch, moment):
    device = lab.mlx5()
    job = device.job(cgroup=lab.cgroup(SLURM))
    qpns, model = job.create_many(60), device.model
    # The kernel destroys the newest first.
    victim, submit = qpns[-moment - 17], model.submit

    def fail_in_the_exit(name, complete):
        submit(name, complete)
        if name == "DESTROY_QP" and model.commands[name] == moment:
            model.fail(victim)

    model.commands.clear()
    monkeypatch.setattr(model, "submit", fail_in_the_exit)
    job.exit()
    assert failures(device, "lqpn") == [(victim,)]


def test_other_drivers_tell_as_much_as_ib_query_qp(lab):
    device = lab.mlx5()
    lab.guest.run("rmmod rdmastat_mlx5")
    lab.expect_log(FAILED_UNBIND)
    job = device.job(cgroup=lab.cgroup(SLURM))
    running, leaving, orderly = (job.dial(lid) for lid in (7, 8, 9))
    device.model.fail(running)
    assert failures(device, "lqpn") == [(running,)]
    device.model.fail(leaving)
    job.move(orderly, "err")
    job.kill()
    assert failures(device, "owner peer cause rose acked") == [
        ("slurm/7", f"lid:{lid}", "unknown", None, None) for lid in (7, 8)]


@pytest.mark.kernel
@pytest.mark.lifetime
def test_qps_from_before_the_load_have_peers(stock):
    device = stock.mlx5()
    job = device.job(cgroup=stock.cgroup(SLURM))
    old, asked, datagram = job.dial(7, 99), job.dial(8), job.create(kind="ud")
    job.move(asked, "err")
    stock.guest.load()
    wait_for(lambda: "state" in device.qps().get(datagram, {}), "the scan")
    assert pick(device.qps("--owner 'slurm/*'").values(),
                "type state pid peer rqpn age") == [
        ("RC", "RTS", job.pid, "lid:7", 99, None),
        ("RC", "ERR", job.pid, "lid:8", 77, None),
        ("UD", "RTS", job.pid, None, None, None)]

    device.model.commands.clear()
    new = job.dial(0x30)
    assert list(device.qps("--peer 0x30")) == [new]
    assert not device.model.commands["QUERY_QP"]

    device.model.fail(old)
    job.exit()
    assert failures(device, "lqpn cause acked age") == [
        (old, RETRY, None, None)]


def test_who_may_see_and_hear(lab):
    guest, device, genl = lab.guest, lab.mlx5(), Genl(lab.guest)
    jobs = [device.job(cgroup=lab.cgroup(SLURM)),
            device.job(cgroup=lab.cgroup("/other")),
            device.job(lab.netns("pod"))]
    sockets = [genl.join(netns) for netns in (None, "pod", lab.netns("idle"))]
    assert genl.join(uid=65534) == -errno.EPERM
    event = f"{TRACING}/events/rdmastat/rdmastat_qp_failure/enable"
    guest.run(f"echo >{TRACING}/trace; echo 1 >{event}")
    try:
        for lid, job in enumerate(jobs, 7):
            device.model.fail(job.dial(lid))
        assert len(failures(device, "peer")) == 3
    finally:
        guest.write(event, 0)

    for where, expected in [
        ({}, ["lid:7", "lid:8", "lid:9"]), ({"netns": "idle"}, []),
        ({"netns": "pod", "launcher": NOBODY}, ["lid:9"]),
        ({"launcher": f"{in_cgroup(SLURM)} {NOBODY}"}, ["lid:7", None, None])
    ]:
        for records in (device.report(**where)["failures"],
                        device.qps("--failing", **where).values()):
            assert [(record.get("peer"), "peer_hidden" in record) for record
                    in sorted(records, key=lambda record: record["lqpn"])
                    ] == [(peer, not peer) for peer in expected]

    hosts = [(lid if lab.kernel.filters_multicasts else None, 12)
             for lid in (7, 8, 9)]
    assert [sorted(pick(genl.heard(each), "dlid cause")) for each in sockets
            ] == [hosts, [(9, 12)], []]
    assert sorted(re.findall(r"link=mlx5_0/1 .* dlid=(\d) .* cause=12 ",
                             guest.read(f"{TRACING}/trace"))) == list("789")


@pytest.mark.kernel
def test_a_user_who_joins_before_the_load_hears_no_peer(lab):
    guest, device, genl = lab.guest, lab.mlx5(), Genl(lab.guest)
    guest.unload()
    user, root = genl.join(uid=65534), genl.join()
    if user == root == -errno.ENOENT:
        pytest.skip("this kernel lets nobody join a group that is not there")
    guest.load()
    device.model.fail(device.job().dial(7))
    assert failures(device, "peer") == [("lid:7",)]
    assert (pick(genl.heard(user), "dlid"), pick(genl.heard(root), "dlid")
            ) == (([], [(7,)]) if lab.kernel.filters_multicasts else
                  ([(None,)], [(None,)]))


def test_silent_firmware_holds_up_no_exit_and_is_reported(lab):
    device = lab.mlx5()
    job, survivor = device.job(cgroup=lab.cgroup(SLURM)), device.job()
    qpns, later = job.create_many(3), survivor.dial(7)
    device.model.silence("QUERY_Q_COUNTER", "QUERY_QP")
    device.model.fail(qpns[0])
    job.exit()
    assert device.model.unanswered and not device.model.qps.keys() & qpns
    device.model.heal()

    device.model.refused.add("QUERY_QP")
    device.model.fail(later)
    assert device.report()["incomplete"] == [
        "mlx5_0: QPs that are still to be asked about: 1",
        "mlx5_0: QPs that ended while firmware would not answer: 3"]
    device.model.heal()
    assert wait_for(lambda: failures(device, "lqpn"), "a retry") == [(later,)]


@pytest.mark.kernel
@pytest.mark.lifetime
@pytest.mark.smp
def test_failures_race_with_teardowns_and_reloads(lab):
    guest, device = lab.guest, lab.mlx5()
    # Firmware moves no QP that has failed, into a set or out of one.
    lab.expect_log(rf"QP \d+ error|cannot leave their owners'|{FAILED_UNBIND}|"
                   rf"no set for a QP \(-(EINVAL|{errno.EINVAL})\)")
    job = device.job(cgroup=lab.cgroup(SLURM))

    def die(count):
        qpns = job.create_many(count)
        for qpn in qpns:
            device.model.fail(qpn, "peer's wrong rkey")
        for qpn in qpns:
            job.destroy(qpn)
        return qpns

    with meanwhile(lambda: guest.attempt("rdmastat qp; rdmastat failures")):
        qpns = die(12)
        assert sorted(failures(device, "lqpn")) == [(qpn,) for qpn in qpns]
        with meanwhile(lambda: die(3)):
            guest.run("rmmod rdmastat_mlx5 && modprobe rdmastat_mlx5")
            wait_for(lambda: not guest.try_unload().status, "rmmod")
            guest.load()

    # Stock frees a set before it destroys such a QP, and the model objects.
    for error in lab.excuse_stock(device.model, "DEALLOC_Q_COUNTER"):
        number = re.search(r"set (\d+) still counts", error)[1]
        assert f"stays in set {number}\n" in guest.log()
        del device.model.sets[int(number)]


def test_a_storm_pushes_out_only_its_own(lab):
    device = lab.rxe()
    lab.expect_log(RXE_LOG)
    quiet = device.job(lab.netns("quiet"))
    quiet.transfer(*quiet.create_pair(), "unexpected")
    job = device.job(lab.netns("storm"))
    job.ask("fail-often", job.create("reset"), 4100, timeout=600)

    report = device.report()
    assert pick(report["failures"], "owner serial") == [
        ("quiet", 1), *(("storm", serial) for serial in range(7, 4102))]
    assert report["incomplete"] == [
        "rxe0: records of failures that were dropped: 5"]
    assert not device.report(netns="quiet")["incomplete"]
    assert device.owners()["storm"]["qp_failures"] == {NOT_READY: 4100}


@pytest.mark.userspace
def test_the_other_commands_show_failures(lab):
    guest, device = lab.guest, lab.mlx5()
    job = device.job(cgroup=lab.cgroup(SLURM))
    device.model.fail(job.dial(5), "wrong rkey")
    follower = guest.call("spawn", "rdmastat -j failures --follow", None)

    def followed():
        text = ""
        while not text.endswith("]}\n"):
            text += guest.call("converse", follower, "")
        return pick(json.loads(text)["failures"], "peer")

    assert followed() == [("lid:5",)]
    run = guest.call("spawn", f"{in_cgroup(SLURM)} rdmastat run -- "
                     "sh -c 'echo; read a; read b' 2>&1", None)
    guest.call("converse", run, "")
    began = time.monotonic()
    device.model.fail(job.dial(6))
    assert followed() == [("lid:6",)]
    text = guest.call("finish", run, False)[1]
    assert f"    1 QP to lid:6 failed: {RETRY}\n" in text
    assert "lid:5" not in text and "more QP" not in text
    assert failures(device, "peer",
                    f"--since {time.monotonic() - began:.2f}") == [("lid:6",)]

    for lid in *range(100, 116), 6:
        device.model.fail(job.dial(lid))
    job.exit()
    lab.remove_cgroup(SLURM)
    lines = guest.run("rdmastat owner --since 1m").splitlines()
    assert lines[2].strip() == f"2 QPs to lid:6 failed: {RETRY}"
    assert lines[7].strip() == '13 more QPs failed, see "rdmastat failures"'

    metrics = guest.run("rdmastat metrics")
    assert re.findall(r'owner_qp_failures_total{.*cause="(\w+)"} (\d+)',
                      metrics) == [(WRONG_RKEY, "1"), (RETRY, "18")]
    peers = dict(re.findall(r'peer_qp_failures{.*peer="(.*)"} (\d+)', metrics))
    assert (len(peers), peers["lid:6"], peers["other"]) == (17, "2", "2")
