# SPDX-License-Identifier: GPL-2.0
"""Each shape of mlx5: what stock shows of it, and then what we do."""

import json

import pytest

from lab.device import Device, nonzero
from lab.guest import CLASS, wait_for
from lab.mlx5 import RARE_FIELDS
from lab.mlx5_eswitch import SWITCHDEV_LOG, switchdev
from lab.mlx5_ethernet import (ETHERNET_LOG, EthernetMlx5, bond, bring_up,
                               netdev_of)
from lab.mlx5_functions import MasterMlx5, VirtualMlx5, add_slave
from lab.mlx5_subfunctions import FIRST_FUNCTION, ParentMlx5, add_subfunction

from prometheus import promtool, value
from traffic import by_owner, run_job, total

pytestmark = pytest.mark.kernel
BIG = 0xd0000000


@pytest.fixture
def ethernet(stock):
    if "MLX5_CORE_EN" not in stock.kernel.options and not stock.kernel.ofed:
        pytest.skip("this kernel has no mlx5e")
    stock.expect_log(ETHERNET_LOG)
    return stock


@pytest.fixture
def bonding(ethernet):
    if ethernet.guest.attempt("modprobe bonding max_bonds=0").status:
        pytest.skip("this kernel has no bonding")
    yield ethernet
    ethernet.guest.run("rmmod bonding")


@pytest.fixture
def switch(ethernet):
    ethernet.expect_log(SWITCHDEV_LOG)
    return ethernet


def count(model, **counts):
    model.sets[model.default_set].update(counts)


def load(device, max_sets):
    device.guest.load()
    status = device.status()
    assert (status["provider"], status.get("max_sets"), status["healthy"]) == (
        "mlx5", max_sets, True), status


def carries_wraps(counts, name, read):
    start = read()
    for _ in range(2):
        counts[name] += BIG
        read()
    return read() == start + 2 * BIG


def all_healthy(guest):
    return {status["ifname"]: status["healthy"] for status
            in json.loads(guest.attempt("rdmastat -j status").out)}


def test_two_infiniband_ports(stock):
    device = stock.mlx5(num_ports=2)
    model = device.model
    first, second = (model.sets[number] for number in model.default_sets)
    first["out_of_buffer"], second["out_of_buffer"] = 1, 2
    model.links[2].speed = 4
    model.links[2].counts["symbol_error"] = 3
    expected = [device.show(port=port) for port in (1, 2)]

    load(device, 125)
    assert [device.show(port=port) for port in (1, 2)] == expected
    assert carries_wraps(second, "out_of_buffer",
                         lambda: device.show(port=2)["out_of_buffer"])
    run_job(device, stock.netns("pod"), 10)
    assert [device.show("pod", port)["packet_seq_err"]
            for port in (1, 2)] == [10, 0]
    qpn = device.job().devx()
    assert model.qps[qpn].counter_set == model.default_sets[0]
    assert [(link["rate"] // 10**9, link["counters"]["symbol_error"])
            for link in stock.guest.json("rdmastat -j link")] == [(100, 0),
                                                                  (40, 3)]


def test_vf(stock):
    device = stock.plug(VirtualMlx5(stock.kernel))
    count(device.model, out_of_buffer=3)
    device.model.port.update(np_cnp_sent=4, tx_vport_rdma_unicast_packets=5)
    expected = device.show()
    assert nonzero(expected) == {"out_of_buffer": 3, "np_cnp_sent": 4}

    load(device, 15)
    assert device.show() == expected
    assert nonzero(device.cable()["counters"]) == {
        "port_xmit_packets": 5, "unicast_xmit_packets": 5}
    assert "no counters of errors" in stock.guest.run("rdmastat link")
    assert not device.model.commands["PPCNT"]

    stock.expect_log(r"ACCESS_REG\(0x805\).* bad operation")
    assert "Invalid argument" in stock.guest.attempt(
        f"cat {CLASS}/{device.name}/ports/1/counters/symbol_error").err
    assert device.status()["healthy"]


def test_dual_port_roce(stock):
    device = stock.plug(MasterMlx5(stock.kernel))
    master = device.model
    first, second = master.sets.values()
    first["out_of_buffer"], second["out_of_buffer"] = 1, 2
    master.port.update(np_cnp_sent=3, rx_icrc_encapsulated=4)
    slave = add_slave(stock, device)
    slave.port.update(np_cnp_sent=5, rx_icrc_encapsulated=6)
    expected = [device.show(port=port) for port in (1, 2)]
    # Stock reads the master's ICRC errors for both, and OFED 24.10 its CNPs.
    assert nonzero(expected[1]) in [
        {"out_of_buffer": 2, "rx_icrc_encapsulated": 4, "np_cnp_sent": cnps}
        for cnps in ([3, 5] if stock.kernel.ofed else [5])]

    load(device, 125)
    assert [device.show(port=port) for port in (1, 2)] == expected
    stock.guest.unplug(slave)
    assert device.show(port=2) == expected[1]
    assert carries_wraps(second, "out_of_buffer",
                         lambda: device.show(port=2)["out_of_buffer"])
    assert all_healthy(stock.guest) == {device.name: True}


def test_a_roce_port_that_loses_its_link(ethernet):
    device = ethernet.plug(EthernetMlx5(ethernet.kernel))
    bring_up(device)
    load(device, 126)
    run_job(device, None, 3, ethernet.cgroup("/job"))
    assert by_owner(device) == {"/job": 3}
    cable = device.cable()
    assert (cable["state"], cable["netdev"]) == ("ACTIVE", netdev_of(device))

    ethernet.guest.run(f"ip link set {cable['netdev']} down")
    assert "lost its link" in device.status()["problems"][0]


def test_bond(bonding):
    guest = bonding.guest
    guest.load()
    device, second = bond(bonding)
    bring_up(device, netdev="bond0")
    device.model.port.update(np_cnp_sent=10, rx_icrc_encapsulated=1)
    second.port.update(np_cnp_sent=20, rx_icrc_encapsulated=2)
    device.model.link.priorities[3]["rx_pause"] = 100
    second.link.priorities[3]["rx_pause"] = 14
    run_job(device, None, 3, bonding.cgroup("/job"))

    # The second function's device has gone, and is not missed.
    wait_for(lambda: all_healthy(guest) == {"mlx5_bond_0": True}, "health")
    assert device.status()["provider"] == "mlx5"
    assert by_owner(device) == {"/job": 3}
    assert device.cable()["counters"]["rx_pause_frames"] == 114
    assert nonzero(device.show()) == {"packet_seq_err": 3, "np_cnp_sent": 30,
                                      "rx_icrc_encapsulated": 1}

    guest.run("ip link delete bond0")
    wait_for(lambda: list(all_healthy(guest).values()) == [True, True],
             "two devices")
    alone = Device(guest, guest.device_of(device.model), device.model)
    assert alone.cable()["counters"]["rx_pause_frames"] == 100
    assert (alone.show()["np_cnp_sent"], alone.status()["resets"]) == (10, 0)


def test_switchdev(switch):
    guest, device = switch.guest, switchdev(switch, vfs=2)
    model = device.model
    count(model, out_of_buffer=3)
    model.port["np_cnp_sent"] = 4
    for vport, counts in model.vports.items():
        counts["packet_seq_err"] = 10 + vport
    ports = range(1, len(guest.json("rdma -j link")) + 1)
    with_counters = [0, *ports] if model.other_vport else [0]
    expected = [device.files(port) for port in with_counters]
    assert nonzero(expected[0]) == {"out_of_buffer": 3, "np_cnp_sent": 4}

    load(device, 125 if model.other_vport else None)
    assert [device.files(port) for port in with_counters] == expected
    assert carries_wraps(model.sets[model.default_set], "out_of_buffer",
                         lambda: device.files(0)["out_of_buffer"])
    uplink, = guest.json("rdmastat -j link")
    assert uplink["port"] == ports[-1]
    if not model.other_vport:
        return

    def of_vf():
        return device.show(port=2)["vport_packet_seq_err"]

    assert of_vf() == 11
    # The VF frees one of its sets, whose counts leave firmware's sum.
    model.vports[1]["packet_seq_err"] = 4
    assert of_vf() == 11
    assert carries_wraps(model.vports[1], "packet_seq_err", of_vf)
    assert value(guest.run("rdmastat metrics"),
                 "port_vport_packet_seq_err_total", port=3) == 12
    assert "NAKs" in guest.run("rdmastat explain vport_packet_seq_err")

    # The functions that it represents go on while it is made anew. Older
    # kernels make no device when mlx5_ib is loaded in switchdev mode.
    if guest.kernel.major < 7:
        return
    guest.run("rmmod mlx5_ib && modprobe mlx5_ib")
    device = Device(guest, guest.device_of(model), model)
    assert device.show(port=3)["vport_packet_seq_err"] == 12
    assert device.files(0)["out_of_buffer"] == 3 + 2 * BIG


@pytest.mark.userspace
def test_entering_switchdev_without_counters_of_vports(switch):
    switch.guest.load()
    device = switchdev(switch, other_vport=False)
    count(device.model, out_of_buffer=3)
    assert nonzero(device.files(0)) == {"out_of_buffer": 3}
    assert not switch.guest.list(device.folder(1))
    assert all_healthy(switch.guest) == {device.name: True}
    assert promtool("check metrics",
                    switch.guest.run("rdmastat metrics")) == ""


@pytest.mark.fatal
def test_subfunctions(switch):
    if not (switch.kernel.ofed or "MLX5_SF_MANAGER" in switch.kernel.options):
        pytest.skip("Debian's kernels have none: make check-debug runs this")
    # Lockdep objects to stock mlx5_core when the parent is removed.
    switch.spoilt = switch.uncleanable = True
    parent = switchdev(switch, ParentMlx5)
    first, port = add_subfunction(switch, parent, 1)
    switch.guest.load()
    second, _ = add_subfunction(switch, parent, 2)
    job = first.job(cgroup=switch.cgroup("/job"))
    first.model.traffic(job.create("init"), packet_seq_err=3)
    count(second.model, out_of_buffer=4)
    parent.model.vports[FIRST_FUNCTION + 1]["out_of_buffer"] = 5
    assert [device.status()["provider"] for device in (first, second)] == [
        "mlx5", "mlx5"]
    assert by_owner(first) == {"/job": 3}
    assert nonzero(second.show()) == {"out_of_buffer": 4}
    assert nonzero(parent.show(port=4)) == {"vport_out_of_buffer": 5}
    assert first.cable()["pci"] == switch.guest.pci_address(parent.model)

    job.exit()
    switch.guest.run(f"devlink port del {port}")
    wait_for(lambda: FIRST_FUNCTION not in parent.model.vports, "its release")
    assert first.status()["function"].startswith("mlx5_core.sf.")
    # Its pod may have ended, which is no reason to drain the node.
    report = switch.guest.json(f"rdmastat -j doctor {first.name} 0.1")
    assert [each["name"] for each in report["findings"]] == ["function-down"]


def test_fields_that_no_driver_shows_appear_above_zero(lab):
    guest, device = lab.guest, lab.mlx5()
    job, qpn = run_job(device, lab.netns("pod"), 1)
    usual = device.files().keys()
    assert device.show().keys() == usual
    counts = {name: amount for amount, name in enumerate(RARE_FIELDS, 1)}
    device.model.traffic(qpn, **counts)
    count(device.model, cq_overflow=100)
    for netns, of_host in ("pod", 0), (None, 100):
        assert nonzero(device.show(netns)) == counts | {
            "packet_seq_err": 1, "cq_overflow": 10 + of_host}
    assert device.sets()[0].items() >= counts.items()
    assert device.files().keys() == usual

    # They outlast the provider, their set and the core.
    guest.run("rmmod rdmastat_mlx5")
    assert device.show().keys() == usual
    job.exit()
    wait_for(lambda: len(device.model.sets) == 1, "the set to go")
    guest.unload(keep=True)
    guest.load()
    assert device.show("pod").items() >= counts.items()
    assert (total(device), device.show()["cq_overflow"]) == (1, 110)
