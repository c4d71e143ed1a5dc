# SPDX-License-Identifier: GPL-2.0
"""Optional counters: the driver's, and ours."""

import errno

import pytest

from lab.device import outlast_default_lifespan
from lab.mlx5 import VPORT_FIELDS

CC = ["cc_rx_ce_pkts", "cc_rx_cnp_pkts", "cc_tx_cnp_pkts"]


def switch(device, names):
    device.guest.run(
        f"rdma stat set {device.link} optional-counters {','.join(names)}"
        if names else f"rdma stat unset {device.link} optional-counters")


def listed(device, which=""):
    words = device.guest.run(f"rdma stat mode {which} {device.link}").replace(
        ",", " ").split()
    return words[words.index("optional-counters") + 1:] if words else []


@pytest.mark.kernel
@pytest.mark.covered
def test_vport_counters(lab):
    device = lab.mlx5()
    model = device.model
    model.fill()
    # The link's traffic comes from the same command, and is read at attach.
    device.cable()
    model.commands.clear()
    plain = device.show()
    assert listed(device) == []
    assert set(listed(device, "supported")) >= {*CC, *VPORT_FIELDS}
    assert not model.commands["QUERY_VPORT_COUNTER"]

    # On OFED it cannot be changed.
    if not lab.kernel.ofed:
        device.set_lifespan(10000)
    for names in list(VPORT_FIELDS), ["tx_vport_rdma_unicast_bytes"]:
        switch(device, names)
        assert listed(device) == names
        before = model.commands["QUERY_VPORT_COUNTER"]
        assert device.show() == plain | {name: model.port[name]
                                         for name in names}
        assert model.commands["QUERY_VPORT_COUNTER"] == before + 1
        assert device.files() == plain
    assert not device.show(lab.netns("pod")).keys() & VPORT_FIELDS.keys()

    switch(device, [])
    before = model.commands["QUERY_VPORT_COUNTER"]
    assert device.show() == plain
    assert model.commands["QUERY_VPORT_COUNTER"] == before


@pytest.mark.covered
def test_vport_counters_need_the_capability(lab):
    for capable in 0, 1:
        device = lab.mlx5(vport_counters=capable)
        assert device.status()["provider"] == "mlx5"
        assert set(listed(device, "supported")) & set(VPORT_FIELDS) == (
            set(VPORT_FIELDS) if capable else set())


@pytest.mark.kernel
@pytest.mark.series
def test_the_drivers_own_work_across_load_and_unload(stock):
    guest, device = stock.guest, stock.mlx5()
    model = device.model
    supported = listed(device, "supported")
    assert set(supported) >= set(CC)

    def count():
        for number, counts in model.flow_counters.items():
            counts.update(packets=number, bytes=1000 * number)

    switch(device, CC[:1])
    count()
    before = device.show()
    guest.load()
    assert device.show() == before and before[CC[0]]

    switch(device, supported)
    count()
    device.read()
    outlast_default_lifespan()
    queries = model.count_queries()
    ours = device.read()
    assert model.count_queries() == queries + 3 + len(supported)
    assert all(ours[name] for name in supported)

    guest.unload()
    assert listed(device) == supported
    assert device.show() == ours
    switch(device, [])
    assert not model.flow_counters


def test_change_is_all_or_nothing(lab):
    device = lab.mlx5()
    model = device.model
    lab.expect_log("SET_FLOW_TABLE_ENTRY")
    wanted = [CC[0], "rx_vport_rdma_unicast_bytes"]
    switch(device, wanted)
    status = device.ask("STAT_GET_STATUS").records[0]["STAT_HWCOUNTERS"]
    index = {entry["STAT_HWCOUNTER_ENTRY_NAME"]: entry["STAT_HWCOUNTER_INDEX"]
             for entry in status}
    others = [index[name] for name in (*CC[1:], "tx_vport_rdma_unicast_bytes")]

    model.allowance = {"SET_FLOW_TABLE_ENTRY": 1}
    reply = device.ask("STAT_SET", STAT_HWCOUNTERS=others)
    assert reply.errno and "none has changed" in reply.message
    assert (listed(device), len(model.flow_counters)) == (wanted, 1)

    model.heal()
    assert device.ask("STAT_SET", STAT_HWCOUNTERS=[*others, 0]).errno
    assert device.ask("STAT_SET", STAT_HWCOUNTERS=others, STAT_RES="RES_QP",
                      STAT_MODE=2, RES_LQPN=9999).errno == errno.ENOENT
    assert (listed(device), len(model.flow_counters)) == (wanted, 1)


@pytest.mark.kernel
def test_optional_counters_of_a_set(stock):
    guest, device = stock.guest, stock.mlx5()
    model = device.model
    if "rdma_tx_bytes" not in listed(device, "supported"):
        pytest.skip("this kernel counts optional counters for ports only")

    def story():
        switch(device, ["rdma_tx_packets", "rdma_tx_bytes"])
        device.auto("type on optional-counters on")
        mode = guest.run("rdma stat qp mode")
        for_port = set(model.flow_counters)
        job = device.job()
        job.create_many(2)
        for_set, = set(model.flow_counters) - for_port
        model.flow_counters[for_set].update(packets=3, bytes=300)
        entry, = device.sets()
        during = device.show()["rdma_tx_bytes"]
        job.exit()
        after = device.show()["rdma_tx_bytes"]
        device.auto("off")
        switch(device, [])
        return (mode, entry["rdma_tx_packets"], entry["rdma_tx_bytes"],
                after - during)

    expected = story()
    assert expected[1:] == (3, 300, 0)
    guest.load()
    assert story() == expected
