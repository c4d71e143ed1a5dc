# SPDX-License-Identifier: GPL-2.0
"""A port's link: its files, rdmastat link, and node_exporter's scrape."""

import re
import time

import pytest

from lab.device import Device, nonzero, outlast_default_lifespan
from lab.guest import CLASS, wait_for
from lab.mlx5_link import ACTIVE, DOWN, ERRORS, INIT, NIBBLES
from lab.node_exporter import SCRAPE, costs_of_scrapes, node_exporter

from prometheus import promtool, value
from traffic import meanwhile, promptly

STATE_FILES = "state", "phys_state", "rate"
STATE_COMMANDS = "QUERY_HCA_VPORT_CONTEXT", "PTYS", "QUERY_NIC_VPORT_CONTEXT"


def files(device, state=STATE_FILES, port=1):
    """Those of "counters", and those of the state."""
    outlast_default_lifespan()
    folder = f"{CLASS}/{device.name}/ports/{port}"
    names = [f"counters/{name}"
             for name in device.guest.list(f"{folder}/counters")] + [*state]
    texts = device.guest.call("read_files",
                              [f"{folder}/{name}" for name in names])
    return {name.removeprefix("counters/"): text
            for name, text in zip(names, texts)}


def damage(model):
    model.fill()
    for amount, name in enumerate([*NIBBLES, *ERRORS], 3):
        model.link.counts[name] += amount


@pytest.mark.kernel
def test_the_files_are_stocks_from_one_refresh(stock):
    devices = stock.devices()
    model = devices[0].model
    damage(model)
    model.link.width, model.link.speed = 1, 1
    expected = [files(device, STATE_FILES) for device in devices]
    assert len(set(expected[0].values())) == 24
    assert expected[0]["rate"] == "2.5 Gb/sec (1X SDR)\n"
    descriptor = stock.guest.call(
        "open_file", f"{CLASS}/{devices[0].name}/ports/1/counters/link_downed")

    stock.guest.load()
    assert [files(device) for device in devices] == expected
    # On OFED the lifespan cannot be changed.
    if not stock.kernel.ofed:
        devices[0].set_lifespan(10_000)
        model.commands.clear()
        assert files(devices[0], ()).items() < expected[0].items()
        assert not model.commands
        devices[0].set_lifespan(0)

    model.link.pull_cable()
    model.link.width, model.link.speed = 2, 128
    ours = files(devices[0])
    assert ours["state"] == "1: DOWN\n"
    assert stock.guest.call("reread", descriptor) == ours["link_downed"]
    stock.guest.unload()
    assert files(devices[0]) == ours


@pytest.mark.kernel
def test_silent_firmware_leaves_the_last_values(lab):
    device = lab.mlx5()
    damage(device.model)
    before = files(device)
    device.model.silence(*device.model.queries, *STATE_COMMANDS)
    device.model.link.counts["symbol_error"] += 1
    assert promptly(files, device) == before
    assert {"link-state", "link-errors"} <= set(device.cable()["stale"])
    assert device.status()["families"]["link-errors"]["state"] == "silent"

    device.model.heal()
    wait_for(lambda: files(device)["symbol_error"] != before["symbol_error"],
             "a fresh value")
    assert device.status()["healthy"]


@pytest.mark.covered
def test_a_refusal_fails_the_state_and_not_the_counters(lab):
    lab.expect_log("cannot read link|mlx5_cmd_out_err")
    device = lab.mlx5()
    damage(device.model)
    before = files(device, ())
    device.model.refused = {"PPCNT", "PTYS"}
    assert files(device, ()) == before
    assert lab.guest.attempt(f"cat {CLASS}/{device.name}/ports/1/state").status


@pytest.mark.userspace
def test_a_bad_cable(lab):
    guest, device = lab.guest, lab.mlx5()
    link, port = device.model.link, {"device": device.name, "port": 1}
    device.model.port.update(tx_vport_rdma_unicast_bytes=4000,
                             tx_vport_rdma_multicast_bytes=400)
    assert guest.run("rdmastat link").splitlines()[:3] == [
        f"link {device.name}/1 state ACTIVE physical_state LINK_UP "
        "rate 100 Gb/s",
        f"    infiniband pci {guest.pci_address(device.model)}",
        "    tx <1 kb/s (0%) rx <1 kb/s (0%)"]
    assert device.status()["healthy"]

    link.counts.update(link_downed=11, symbol_error=4000)
    link.pull_cable()
    cable = device.cable()
    assert (cable["state"], cable["lost"], "rate" in cable) == (
        "DOWN", True, False)
    assert nonzero(cable["counters"]) == {
        "link_downed": 12, "symbol_error": 4000, "port_xmit_data": 1100,
        "link_tx_bytes": 4400}
    problem, = device.status()["problems"]
    assert problem.startswith("port 1 has lost its link and is DOWN")
    text = guest.run("rdmastat metrics")
    assert promtool("check metrics", text) == ""
    assert [value(text, name, **port) for name in (
        "port_link_downed_total", "port_symbol_error_total",
        "link_tx_bytes_total", "link_rx_bytes_total", "link_up", "link_lost"
    )] == [12, 4000, 4400, 0, 0, 1]
    assert "cable" in guest.run("rdmastat explain symbol_error")

    inside = device.cable(netns=lab.netns("pod"))
    assert (inside["state"], inside["counters"]) == ("DOWN", {})
    assert guest.attempt(f"rdmastat dismiss {device.name}", "pod").status == 1
    guest.run(f"rdmastat dismiss {device.name}/1")
    assert device.status()["healthy"]
    assert guest.attempt(f"rdmastat dismiss {device.name}").status == 1
    link.state = ACTIVE
    assert device.status()["healthy"]
    link.pull_cable()
    assert not device.status()["healthy"]


@pytest.mark.kernel
def test_an_outage_is_dated_with_no_reader(lab):
    guest = lab.guest
    lab.expect_log("Port: 1 Link|set down")

    def now():
        return float(guest.run("date +%s.%3N"))

    for device in lab.devices():
        def enter(state):
            if device.model:
                device.model.announce(state)
            elif state != INIT:
                guest.run("ip link set eth0x "
                          + ("down" if state == DOWN else "up"))
            time.sleep(0.5)
            return now()

        assert device.outage() == (None, None)
        before, down, _, up = now(), enter(DOWN), enter(INIT), enter(ACTIVE)
        dropped, returned = device.outage()
        assert before <= dropped <= down <= returned <= up

        guest.unload(keep=True)
        guest.load()
        assert device.outage() == (dropped, returned)
        enter(DOWN)
        again, returned = device.outage()
        assert again > up and returned is None

        if device.model:
            # A read makes up for an event that never came.
            device.model.link.enter(ACTIVE)
            outlast_default_lifespan()
            assert device.outage()[1] > again


@pytest.mark.userspace
def test_a_counter_at_its_ceiling_is_not_quiet(lab):
    guest, device = lab.guest, lab.mlx5()
    counts = device.model.link.counts
    counts.update(symbol_error=70_000, port_xmit_wait=1 << 32)
    cable = device.cable()
    assert cable["saturated"] == ["symbol_error", "port_xmit_wait"]
    assert "symbol_error" not in cable["rates"]
    assert re.search(r"symbol_error +65535 or more: stuck at its ceiling",
                     guest.run("rdmastat link"))
    problem, = device.status()["problems"]
    assert problem.startswith("symbol_error of port 1 is stuck")
    assert value(guest.run("rdmastat metrics"), "link_counter_saturated",
                 counter="symbol_error") == 1

    # As a subnet manager would. The file follows, and the total goes on.
    counts["symbol_error"] = 5
    assert files(device)["symbol_error"] == "5\n"
    guest.unload(keep=True)
    guest.load()
    assert device.cable()["counters"]["symbol_error"] == 65540
    assert device.status()["healthy"]


@pytest.mark.userspace
def test_throughput_and_errors_are_in_link_and_top(lab):
    device = lab.mlx5()
    model, start = device.model, time.monotonic()

    def run_at_half_the_rate():
        model.port["rx_vport_rdma_unicast_bytes"] = int(
            (time.monotonic() - start) * 6.25e9)
        model.link.counts.update(symbol_error=1, port_xmit_wait=1000)

    with meanwhile(run_at_half_the_rate, 0.002):
        share = re.search(r"rx [\d.]+ Gb/s \((\d+)%\)",
                          lab.guest.run("rdmastat link 1 1"))
        port, = lab.guest.json("rdmastat -j top port 0.3 1")
        host, = lab.guest.json("rdmastat -j top owner 0.3 1")
    assert 25 < int(share[1]) < 100
    assert port["rx"] > 1e9 and "rx" not in host
    for row in port, host:
        assert row["errors"] == row["rates"]["symbol_error"] > 0
        assert (row["mostly"], row["congestion"]) == ("symbol_error", 0)


def test_ethernet_has_pauses_discards_and_fec(lab):
    device = lab.mlx5(roce=True)
    link = device.model.link
    link.priorities[0].update(rx_pause=1, tx_pause_duration=1 << 40)
    link.priorities[7].update(rx_pause=20, tx_pause=3, rx_pause_duration=400)
    link.counts.update(
        if_in_discards=5, if_out_discards=6, a_frame_check_sequence_errors=7,
        rs_fec_corrected_blocks=80, fc_fec_corrected_blocks_lane3=8,
        rs_fec_uncorrectable_blocks=9, link_down_events=10)
    assert nonzero(device.cable()["counters"]) == {
        "rx_pause_frames": 21, "tx_pause_frames": 3, "rx_pause_duration": 400,
        "tx_pause_duration": 1 << 40, "rx_discards_phy": 5,
        "tx_discards_phy": 6, "rx_crc_errors_phy": 7,
        "fec_corrected_blocks": 88, "fec_uncorrectable_blocks": 9,
        "link_down_events_phy": 10}
    status = device.status()
    assert status["healthy"] and "port 1 is DOWN" in status["notes"]


@pytest.mark.userspace
def test_other_vendors_ethernet_is_asked_through_ethtool(lab):
    guest = lab.guest
    guest.run(f"insmod {lab.kernel.test_module('lab_ethernet')} && "
              "ip link set lossy0 up && "
              "rdma link add rxe0 type rxe netdev lossy0")
    try:
        cable = Device(guest, "rxe0").cable()
    finally:
        guest.run("rdma link delete rxe0 && rmmod lab_ethernet")
    assert (cable["netdev"], cable["rate"]) == ("lossy0", 100 * 10**9)
    assert nonzero(cable["counters"]) == {
        "rx_pause_frames": 11, "fec_corrected_blocks": 22,
        "fec_uncorrectable_blocks": 33, "rx_discards_phy": 44,
        "rx_crc_errors_phy": 55}
    assert "tx_pause_frames" not in cable["counters"]


@pytest.mark.kernel
def test_mana_gets_the_standard_files_that_it_can_fill(lab):
    device = lab.mana()
    device.model.port.update(tx_bytes=4001, rx_bytes=80, tx_packets=3,
                             rx_packets=5)
    assert files(device, ()) == {
        "port_xmit_data": "1000\n", "port_rcv_data": "20\n",
        "port_xmit_packets": "3\n", "port_rcv_packets": "5\n"}
    assert device.cable()["counters"]["link_tx_bytes"] == 4001
    lab.guest.run("rmmod rdmastat_mana")
    assert files(device, ()) == {}
    lab.guest.unload()
    assert "counters" not in lab.guest.list(f"{CLASS}/{device.name}/ports/1")


@pytest.mark.userspace
def test_node_exporter(lab):
    guest, mlx5, mana = lab.guest, lab.mlx5(), lab.mana()
    mlx5.model.port.update(tx_vport_rdma_unicast_bytes=4000)
    mana.model.port.update(tx_bytes=800)
    expected = {mlx5.name: "4000", mana.name: "800", lab.rxe().name: "0"}

    def sent():
        return dict(re.findall(
            r'^node_infiniband_port_data_transmitted_bytes_total'
            r'{device="(\w+)",port="1"} (\d+)', guest.run(SCRAPE), re.M))

    with node_exporter(guest):
        assert sent() == expected
        # A pause of the emulator's in a scrape adds a refresh.
        assert costs_of_scrapes(guest, mlx5.model, 8)[0] <= 8
        mlx5.model.silence(*mlx5.model.queries, *STATE_COMMANDS)
        assert sent() == expected
        mlx5.model.heal()
        guest.unload()
        assert sent() == {}
