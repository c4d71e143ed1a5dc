# SPDX-License-Identifier: GPL-2.0
"""Port counters are stock's, to the name, order, value and file."""

import errno
import random

import pytest

from lab import mana
from lab.guest import CLASS, wait_for

NO_OPTIONAL_GROUPS = dict(out_of_seq_cnt=0, retransmission_q_counters=0,
                          enhanced_error_q_counters=0, roce_accl=0,
                          cc_query_allowed=0, vport_counters=0, icrc=False)


def everything(device, ports=(1,)):
    """All that a user can see. Lists, unlike dicts, compare by order too."""
    status = device.ask("STAT_GET_STATUS").records[0]["STAT_HWCOUNTERS"]
    return {
        "netlink": [list(device.show(port=port).items()) for port in ports],
        "sysfs": [device.files(port) for port in (0, *ports)],
        "modes": device.guest.run(
            f"find {CLASS}/{device.name}/ -path '*hw_counters*' "
            "-printf '%P %m\\n' | sort"),
        "status": [entry for entry in status
                   if "_vport_" not in entry["STAT_HWCOUNTER_ENTRY_NAME"]],
    }


@pytest.mark.kernel
@pytest.mark.parametrize("options", [{}, {"roce": True}, NO_OPTIONAL_GROUPS],
                         ids=["infiniband", "roce", "old-firmware"])
@pytest.mark.covered
@pytest.mark.series
def test_mlx5_equals_stock(stock, options):
    guest, device = stock.guest, stock.mlx5(**options)
    model = device.model
    guest.load()
    assert "mlx5 provider attached" in guest.log()
    # Only now, so that nothing that stock has cached can pass for ours.
    model.fill()
    ours = everything(device)

    values = device.show()
    truth = model.sets[model.default_set] + model.port
    assert values == {name: truth[name] for name in values}
    assert len(set(values.values())) == len(values) >= 4

    guest.run("rmmod rdmastat_mlx5")
    assert everything(device) == ours
    guest.unload()
    assert everything(device) == ours


@pytest.mark.covered
def test_multiport_mlx5_equals_stock(stock):
    device = stock.mlx5(num_ports=2)
    device.model.fill()
    before = everything(device, (1, 2))
    stock.guest.load()
    assert device.status()["provider"] == "mlx5"
    assert everything(device, (1, 2)) == before


@pytest.mark.kernel
@pytest.mark.covered
@pytest.mark.series
def test_mana_shows_every_field(stock):
    guest, device = stock.guest, stock.mana(ports=2)
    model = device.model
    served = bool(guest.list(device.folder()))
    assert served == (stock.kernel.major >= 7)
    guest.load()
    model.fill()

    for port in 0, 1, 2:
        device.set_lifespan(5000, port)
    ours = everything(device, (1, 2))
    expected = [(name, model.port[name]) for name in mana.PORT_COUNTERS]
    adapter = {name: value for name, value in model.adapter.items()
               if not name.startswith("reserved")}
    assert ours["netlink"] == [expected, expected]
    assert ours["sysfs"] == [adapter, dict(expected), dict(expected)]
    assert (len(expected), len(adapter)) == (34, 6)

    guest.run("rmmod rdmastat_mana")
    if served:
        assert everything(device, (1, 2)) == ours
        guest.unload()
        assert everything(device, (1, 2)) == ours
    else:
        assert device.show() == device.files() == device.files(0) == {}


@pytest.mark.kernel
def test_old_mana_firmware_has_no_false_zeros(stock):
    device = stock.mana(version=1, device_counters=False)
    device.model.fill()
    stock_files = device.files()
    stock.guest.load()
    device.set_lifespan(5000)

    expected = {name: device.model.port[name]
                for name in mana.PORT_COUNTERS_V1}
    assert device.show() == expected
    assert device.files() == (stock_files or expected)
    assert not stock.guest.list(device.folder(0))
    status = device.ask("STAT_GET_STATUS").records[0]["STAT_HWCOUNTERS"]
    assert len(status) == 26


@pytest.mark.kernel
@pytest.mark.covered
def test_device_without_counters_hides_no_other(stock):
    stock.mana()
    later = stock.rxe()
    assert later.name not in stock.guest.attempt("rdma stat show").out
    stock.guest.load()
    records = stock.guest.json("rdma -j stat show")
    assert ({record["ifname"] for record in records}
            == set(stock.guest.list(CLASS)))
    assert "sent_pkts" in records[-1]
    for command in "stat mode", "stat mode supported", "stat qp show":
        stock.guest.run(f"rdma {command}")


@pytest.mark.kernel
@pytest.mark.covered
@pytest.mark.series
def test_rxe_equals_stock(stock):
    device = stock.rxe()
    stock.guest.load()
    job = device.job()
    job.transfer(*job.create_pair(), count=25)
    ours = everything(device)
    assert device.show()["sent_pkts"] == 50
    stock.guest.unload()
    assert everything(device) == ours


@pytest.mark.covered
def test_all_files_cost_three_commands(stock):
    guest, device = stock.guest, stock.mlx5()
    names = list(device.files())
    shuffler = random.Random(1)

    def cost(readers, lifespan):
        device.show()
        device.set_lifespan(lifespan)
        before = device.model.count_queries()
        guest.run(f"cd {device.folder()}; " + "".join(
            f"cat {' '.join(shuffler.sample(names, len(names)))} & "
            for _ in range(readers)) + "wait")
        return device.model.count_queries() - before

    # Stock keeps what it read for its first counter, so that one comes last.
    device.set_lifespan(0)
    before = device.model.count_queries()
    backwards = " ".join(reversed(device.show()))
    guest.run(f"cd {device.folder()}; cat {backwards}")
    assert device.model.count_queries() - before == 3 + 3 * len(names)

    guest.load()
    device.model.delay = 0.05
    assert [cost(1, 9000), cost(1, 10000), cost(8, 9000)] == [3, 3, 3]
    guest.run("rmmod rdmastat_mlx5")
    assert cost(8, 10000) == 3


@pytest.mark.covered
def test_one_file_queries_only_its_family(lab):
    device = lab.mlx5()
    device.set_lifespan(0)
    device.show()
    device.model.commands.clear()
    lab.guest.read(f"{device.folder()}/np_cnp_sent")
    assert device.model.commands == {"QUERY_CONG_STATISTICS": 1}


@pytest.mark.parametrize("kind", ["mlx5", "mana"])
@pytest.mark.covered
def test_lifespan_holds_for_both_readers(lab, kind):
    device = getattr(lab, kind)()
    name = {"mlx5": "np_cnp_sent", "mana": "tx_packets"}[kind]
    path = f"{device.folder()}/{name}"

    def both():
        return int(lab.guest.read(path)), device.read()[name]

    device.set_lifespan(0)
    for value in range(1, 4):
        device.model.port[name] = value
        assert both() == (value, value)

    device.set_lifespan(10000)
    assert device.read()[name] == 3
    device.model.port[name] = 4
    assert both() == (3, 3)


@pytest.mark.covered
def test_no_value_is_older_than_the_lifespan(lab):
    """ib_core's cache must not add a second lifespan on top of ours."""
    device = lab.mlx5()
    path = f"{device.folder()}/rx_write_requests"
    device.set_lifespan(2000)
    device.read()
    device.model.sets[device.model.default_set]["rx_write_requests"] = 1
    assert lab.guest.run(f"sleep 1.2; cat {path}; sleep 0.9; cat {path}"
                         ).split()[1] == "1"


@pytest.mark.covered
def test_lifespan_refuses_nonsense(lab):
    device = lab.mana()
    for port in 0, 1:
        device.set_lifespan(200, port)
        for text in "-1", "10001", "soon":
            with pytest.raises(OSError) as refusal:
                device.set_lifespan(text, port)
            assert refusal.value.errno == errno.EINVAL
        assert lab.guest.read(f"{device.folder(port)}/lifespan") == "200"


@pytest.mark.covered
def test_modprobe_loads_the_providers_that_are_needed(stock):
    guest = stock.guest
    stock.rxe()
    guest.load()
    assert guest.modules() == {"rdmastat", "rdmastat_rxe"}

    device = stock.mlx5()
    wait_for(lambda: "mlx5 provider attached" in guest.log(), "the provider")
    supported = f"rdma stat mode supported {device.link}"
    assert "vport" in guest.run(supported)
    guest.run("rmmod rdmastat_mlx5")
    assert "vport" not in guest.run(supported)
    guest.run("modprobe rdmastat_mlx5")
    assert "vport" in guest.run(supported)


@pytest.mark.kernel
@pytest.mark.covered
def test_first_request_after_modprobe_is_answered_in_full(stock):
    device = stock.mana()
    record, = stock.guest.json(
        f"modprobe rdmastat && rdma -j stat show {device.link}")
    assert "rx_packets" in record


@pytest.mark.covered
def test_devices_come_and_go(lab):
    first, second = lab.mlx5(), lab.mlx5(roce=True)
    first.model.fill()
    second.model.fill()
    values = second.show()
    assert first.show() != values

    lab.guest.run(f"rdma dev set {second.name} name renamed")
    second.name = "renamed"
    assert second.show() == second.files() == values
    assert second.ask("STAT_GET").records[0]["DEV_NAME"] == "renamed"

    lab.guest.unplug(first.model)
    assert first.ask("STAT_GET").errno == errno.EINVAL
    assert second.show() == values
    assert set(lab.mlx5().show().values()) == {0}
