# SPDX-License-Identifier: GPL-2.0
"""The stock drivers bind to each shape of mlx5, and show its counts."""

import pytest

from lab.device import nonzero
from lab.guest import CLASS, wait_for
from lab.mlx5 import RTS
from lab.mlx5_eswitch import SWITCHDEV_LOG, switchdev
from lab.mlx5_ethernet import ETHERNET_LOG, EthernetMlx5, bond, bring_up
from lab.mlx5_functions import MasterMlx5, VirtualMlx5, add_slave
from lab.mlx5_subfunctions import FIRST_FUNCTION, ParentMlx5, add_subfunction

pytestmark = pytest.mark.kernel


@pytest.fixture
def ethernet(stock):
    if stock.kernel.debug:
        pytest.skip("the debug kernels have no mlx5e")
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


def test_vf(stock):
    device = stock.plug(VirtualMlx5(stock.kernel))
    count(device.model, out_of_buffer=3)
    device.model.port.update(np_cnp_sent=4, tx_vport_rdma_unicast_packets=5)
    assert nonzero(device.show()) == {"out_of_buffer": 3, "np_cnp_sent": 4}
    assert "rx_icrc_encapsulated" not in device.show()
    assert not device.model.commands["PPCNT"]

    folder = f"{CLASS}/{device.name}/ports/1/counters"
    assert stock.guest.read(f"{folder}/port_xmit_packets") == "5"
    stock.expect_log(r"ACCESS_REG\(0x805\).* bad operation")
    assert stock.guest.attempt(f"cat {folder}/symbol_error").status


def test_dual_port(stock):
    device = stock.plug(MasterMlx5(stock.kernel))
    master = device.model
    first, second = master.sets.values()
    first["out_of_buffer"], second["out_of_buffer"] = 1, 2
    master.port.update(np_cnp_sent=3, rx_icrc_encapsulated=4)
    # Stock reads the master's ICRC errors for both ports.
    alone = {"out_of_buffer": 2, "rx_icrc_encapsulated": 4}
    assert nonzero(device.show(port=2)) == alone

    slave = add_slave(stock, device)
    slave.port.update(np_cnp_sent=5, rx_icrc_encapsulated=6)
    assert stock.guest.list(CLASS) == [device.name]
    assert nonzero(device.show()) == {"out_of_buffer": 1, "np_cnp_sent": 3,
                                      "rx_icrc_encapsulated": 4}
    # OFED reads the master's congestion counters for both too.
    joined = alone | {"np_cnp_sent": 3 if stock.kernel.ofed else 5}
    assert nonzero(device.show(port=2)) == joined

    stock.guest.unplug(slave)
    assert not slave.affiliated
    # What the slave last said stays in stock's buffer.
    assert nonzero(device.show(port=2)) == joined


def test_dual_port_master_goes_first(stock):
    device = stock.plug(MasterMlx5(stock.kernel))
    slave = add_slave(stock, device)
    stock.guest.unplug(device.model)
    assert not slave.affiliated


def test_ethernet(ethernet):
    device = ethernet.plug(EthernetMlx5(ethernet.kernel))
    bring_up(device)
    qpn = device.job().dial("198.51.100.7")
    assert device.model.qps[qpn].state == RTS
    assert device.model.qps[qpn].peer_gid == 0xffff_c633_6407
    device.model.traffic(qpn, packet_seq_err=3)
    count(device.model, out_of_buffer=4)
    assert nonzero(device.show()) == {"packet_seq_err": 3, "out_of_buffer": 4}


def test_bond(bonding):
    device, second = bond(bonding)
    bring_up(device, netdev="bond0")
    assert bonding.guest.list(CLASS) == ["mlx5_bond_0"]
    assert device.model.bonded
    device.model.traffic(device.job().create(), packet_seq_err=3)
    device.model.port.update(np_cnp_sent=10, rx_icrc_encapsulated=1)
    second.port.update(np_cnp_sent=20, rx_icrc_encapsulated=2)
    # Stock sums the functions' congestion counters, and no others.
    assert nonzero(device.show()) == {"packet_seq_err": 3, "np_cnp_sent": 30,
                                      "rx_icrc_encapsulated": 1}


def test_switchdev(switch):
    device = switchdev(switch, vfs=2)
    model = device.model
    count(model, out_of_buffer=3)
    model.port["np_cnp_sent"] = 4
    assert nonzero(device.files(0)) == {"out_of_buffer": 3, "np_cnp_sent": 4}
    links = switch.guest.json("rdma -j link")
    assert [switch.guest.read(f"/sys/class/net/{link['netdev']}/"
                              "phys_port_name")
            for link in links[:3] + links[-1:]
            ] == ["c1pf0", "c1pf0vf0", "c1pf0vf1", "p0"]
    if not model.other_vport:
        return

    for vport, counts in model.vports.items():
        counts["packet_seq_err"] = 10 + vport
    for vport in model.vports:
        assert nonzero(device.show(port=vport + 1)) == {
            "vport_packet_seq_err": 10 + vport}
    assert not nonzero(device.show(port=len(links)))


def test_switchdev_without_counters_of_vports(switch):
    device = switchdev(switch, other_vport=False)
    count(device.model, out_of_buffer=3)
    assert nonzero(device.files(0)) == {"out_of_buffer": 3}
    for port in switch.guest.list(f"{CLASS}/{device.name}/ports"):
        assert not switch.guest.list(device.folder(port))


def test_subfunctions(switch):
    if not (switch.kernel.ofed or "MLX5_SF_MANAGER" in switch.kernel.options):
        pytest.skip("this kernel has no subfunctions")
    parent = switchdev(switch, ParentMlx5)
    first, port = add_subfunction(switch, parent, 1)
    second, _ = add_subfunction(switch, parent, 2)
    assert switch.guest.run(f"readlink -f {CLASS}/{first.name}/device/"
                            "subsystem") == "/sys/bus/auxiliary\n"
    first.model.traffic(first.job().create("init"), packet_seq_err=3)
    count(second.model, out_of_buffer=4)
    parent.model.vports[FIRST_FUNCTION + 1]["out_of_buffer"] = 5
    assert nonzero(first.show()) == {"packet_seq_err": 3}
    assert nonzero(second.show()) == {"out_of_buffer": 4}
    assert nonzero(parent.show(port=4)) == {"vport_out_of_buffer": 5}

    # The second goes with its parent.
    switch.guest.run(f"devlink port del {port}")
    wait_for(lambda: FIRST_FUNCTION not in parent.model.vports, "its release")
    assert first.name not in switch.guest.list(CLASS)
