# SPDX-License-Identifier: GPL-2.0
"""Owners' bytes and packets on mlx5, by our own steering rules."""

import errno
import re

import pytest

from lab.guest import wait_for
from lab.job import in_cgroup

from traffic import apply, bytes_of, move_bytes, rules_of, traffic_of

MACSEC = 1 << 0x27


def problems(device):
    return " ".join(device.status()["problems"])


@pytest.mark.kernel
@pytest.mark.lifetime
def test_each_owner_has_its_own(lab):
    device = lab.mlx5(roce=True)
    model = device.model
    pod, job = device.job(lab.netns("pod")), device.job(None, lab.cgroup("/j"))
    host = device.job()
    running = [pod.create("init"), job.devx(), host.create("rts", "ud")]
    move_bytes(device, running[0], 999)
    assert not rules_of(device) and not traffic_of(device.show("pod"))

    assert "owner-bytes on (was off)" in apply(lab, "* owner-bytes on").out
    later = [pod.devx(0, "dct"), job.create("init"), host.devx()]
    for qpn, packets in zip(running + later, (1, 20, 300, 2, 40, 600)):
        move_bytes(device, qpn, packets)
    assert traffic_of(device.show("pod")) == {
        "rdma_tx_packets": 3, "rdma_tx_bytes": 3000,
        "rdma_rx_packets": 6, "rdma_rx_bytes": 384}
    assert bytes_of(device) == {"pod": 3000, "/j": 60_000, "host": 900_000}
    assert not traffic_of(device.show()) and device.status()["healthy"]

    job.kill()
    lab.remove_cgroup("/j")
    wait_for(lambda: len(model.flow_counters) == 4, "its meter to go")
    move_bytes(device, later[0], 4)
    apply(lab, "* owner-bytes off")
    assert not (model.flow_counters or rules_of(device))
    assert not any(table.kind >= 7 and table.masks
                   for table in model.steering.tables.values())
    assert bytes_of(device) == {"/j": 60_000}

    apply(lab, "* owner-bytes on")
    move_bytes(device, running[0], 10)
    assert bytes_of(device)["pod"] == 17_000


def test_what_it_costs(lab):
    device = lab.mlx5(roce=True)
    model, job = device.model, device.job(lab.netns("pod"))
    other = device.job(lab.netns("other"))
    other.devx()

    def commands(action):
        action()
        model.commands.clear()
        action()
        return model.commands.total() - model.count_queries()

    def life():
        job.ask("devx-destroy", job.devx())

    before = commands(life)
    apply(lab, "* owner-bytes on")
    assert commands(life) == before + 4

    job.devx()
    for netns, expected in ("pod", 2), (None, 0):
        model.commands.clear()
        device.show(netns)
        assert model.commands["QUERY_FLOW_COUNTER"] == expected


@pytest.mark.userspace
def test_the_command_shows_them(lab):
    guest, device = lab.guest, lab.mlx5(roce=True)
    job = device.job(None, lab.cgroup("/gpu"))
    qpn = job.devx()
    screen = "TERM=xterm script -qc 'rdmastat top 0.1 1' /dev/null"
    assert "owner-bytes on" in guest.run(screen)
    apply(lab, "* owner-bytes on")
    assert "owner-bytes on" not in guest.run(screen)

    run = guest.call("spawn", f"{in_cgroup('/gpu')} rdmastat run -- sh -c "
                     "'echo; read line' 2>&1", None)
    top = guest.call("spawn", "rdmastat -j top owner 0.3 >/tmp/top", None)
    wait_for(lambda: guest.attempt("grep gpu /tmp/top").out, "a first sample")
    wait_for(lambda: guest.attempt("pgrep -f '^sh -c echo; read'").out, "run")
    move_bytes(device, qpn, 7)
    wait_for(lambda: guest.attempt("grep '\"tx\":[1-9]' /tmp/top").out, "top")
    guest.call("finish", top, True)
    report = guest.call("finish", run, False)[1]
    assert ["rdma_tx_bytes", "7000"] in [
        line.replace(",", "").split()[:2] for line in report.splitlines()]
    assert re.search(r"^rdmastat_cgroup_rdma_tx_bytes_total.*/gpu.* 7000$",
                     guest.run("rdmastat metrics"), re.M)


@pytest.mark.kernel
def test_the_drivers_counters_and_ours_exclude_each_other(lab):
    device = lab.mlx5(roce=True)
    enable = f"rdma stat set {device.link} optional-counters cc_rx_ce_pkts"
    lab.guest.run(enable)
    refusal = apply(lab, "* owner-bytes on", 1)
    assert "optional counters are in use" in refusal.err

    apply(lab, "* owner-bytes on\n"
               "* optional-counters rx_vport_rdma_unicast_bytes")
    job = device.job(lab.netns("pod"))
    move_bytes(device, job.devx(), 5)
    assert "owner-bytes is on" in lab.guest.attempt(enable).err
    assert bytes_of(device)["pod"] == 5000

    apply(lab, "* optional-counters cc_rx_ce_pkts\n* owner-bytes off")
    assert "cc_rx_ce_pkts" in device.show() and not bytes_of(device)


@pytest.mark.userspace
@pytest.mark.parametrize("offload", ["IPsec state", "IPsec policy", "MACsec"])
def test_it_gives_way_to_encryption(lab, offload):
    guest = lab.guest
    device = lab.mlx5(roce=True, ipsec_offload=1, general_obj_types=MACSEC)
    ends = "src 192.0.2.1 dst 192.0.2.2"
    begin, end = {
        "IPsec state": (
            f"ip xfrm state add {ends} proto esp spi 7 "
            f"aead 'rfc4106(gcm(aes))' 0x{'11' * 20} 128 "
            "offload packet dev crypto0 dir out",
            "ip xfrm state flush"),
        "IPsec policy": (
            f"ip xfrm policy add {ends} dir out offload packet dev crypto0 "
            f"tmpl {ends} proto esp", "ip xfrm policy flush"),
        "MACsec": ("ip link add link crypto0 macsec0 type macsec",
                   "ip link delete macsec0"),
    }[offload]
    guest.run(f"insmod {lab.kernel.test_module('lab_ipsec')}")
    try:
        qpn = device.job(lab.netns("pod")).devx()
        guest.run(begin)
        assert offload.split()[0] in apply(lab, "* owner-bytes on", 1).err
        guest.run(end)
        apply(lab, "* owner-bytes on")
        move_bytes(device, qpn, 2)

        guest.run(begin)
        wait_for(lambda: "suspended" in problems(device), "it to give way")
        assert not rules_of(device) and not bytes_of(device)
        guest.run(end)
        wait_for(lambda: device.status()["healthy"], "it to go on")
        move_bytes(device, qpn, 1)
        assert bytes_of(device)["pod"] == 3000
    finally:
        guest.attempt(f"{end}; rmmod lab_ipsec")


@pytest.mark.userspace
def test_where_it_is_not_offered(lab):
    device, rxe = lab.mlx5(), lab.rxe()
    assert not apply(lab, "* owner-bytes on").out
    assert not apply(lab, f"{device.name} Owner-Bytes OFF").out
    for named, why in (device, "Ethernet only"), (rxe, "no steering"):
        assert why in apply(lab, f"{named.name} owner-bytes on", 1).err
    assert "on or off" in apply(lab, "* owner-bytes yes", 1).err


def test_only_the_hosts_root_may_switch_it(lab):
    device = lab.mlx5(roce=True)
    for netns, uid in (lab.netns("pod"), 0), (None, 1000):
        with pytest.raises(OSError) as refusal:
            device.set_owner_bytes(True, netns, uid)
        assert refusal.value.errno == errno.EPERM
    assert not rules_of(device)


def test_refusals_fail_no_job_and_are_reported(lab):
    lab.expect_log("FLOW_(GROUP|COUNTER|TABLE_ENTRY)|cannot read bytes")
    device = lab.mlx5(roce=True)
    model, job = device.model, device.job(lab.netns("pod"))
    model.allowance = {"CREATE_FLOW_GROUP": 1}
    assert "steering tables" in apply(lab, "* owner-bytes on", 1).err
    model.heal()
    device.set_owner_bytes(True)

    rules = rules_of(device)
    for command in "ALLOC_FLOW_COUNTER", "SET_FLOW_TABLE_ENTRY":
        model.allowance = {command: 1}
        job.create("init")
    model.heal()
    assert rules_of(device) == rules and "2 QPs" in problems(device)
    assert not traffic_of(device.show("pod"))

    move_bytes(device, job.devx(), 3)
    assert bytes_of(device)["pod"] == 3000
    model.refused = {"QUERY_FLOW_COUNTER"}
    owner = device.owners()["pod"]
    assert (owner["counters"]["rdma_tx_bytes"], owner["stale"]) == (
        3000, ["bytes"])
    model.heal()
    wait_for(lambda: "stale" not in device.owners()["pod"], "a good read")
