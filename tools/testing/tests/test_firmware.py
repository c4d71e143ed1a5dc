# SPDX-License-Identifier: GPL-2.0
"""Counters that wrap, and firmware that refuses or falls silent."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.guest import wait_for
from lab.mlx5 import Mlx5

from traffic import meanwhile, one_file, promptly, run_job, send, total

BIG = 0xd0000000


@pytest.mark.covered
def test_wraps_are_carried_and_handed_back(lab):
    device, pod = lab.mlx5(), lab.netns("pod")
    host, tenant = run_job(device, None, 0), run_job(device, pod, 0)
    for lap in range(1, 4):
        total(device)
        send(device, *host, BIG)
        send(device, *tenant, BIG)
        assert total(device, pod) == lap * BIG
        assert total(device) == 2 * lap * BIG

    send(device, *host, BIG)
    lab.guest.unload()
    assert total(device) == 7 * BIG
    tenant[0].exit()
    assert total(device) == 7 * BIG


@pytest.mark.slow
def test_wraps_need_no_reader_and_mana_is_not_polled(lab, everything):
    device, pod = lab.mlx5(), lab.netns("pod")
    mana = lab.mana().model if lab.kernel.has_mana else None
    jobs = run_job(device, None, 0), run_job(device, pod, 0)
    asked = mana and mana.count_queries()

    # Two laps cross a wrap. One kernel shows that four add up.
    laps = 4 if everything and lab.kernel.major >= 7 else 2
    for lap in range(laps):
        time.sleep(11 * bool(lap))
        for job in jobs:
            send(device, *job, BIG)
    assert device.sets()[0]["packet_seq_err"] == laps * BIG
    assert (total(device, pod), total(device)) == (laps * BIG, 2 * laps * BIG)
    assert asked == (mana and mana.count_queries())


@pytest.mark.covered
def test_wraps_are_carried_without_the_provider(lab):
    device, pod = lab.mlx5(), lab.netns("pod")
    job = run_job(device, pod, BIG)
    total(device)
    lab.guest.run("rmmod rdmastat_mlx5")
    send(device, *job, BIG)
    assert total(device, pod) == total(device) == 2 * BIG


@pytest.mark.covered
def test_restart_from_zero_and_gauges(lab):
    device = lab.mana()
    device.model.port.update(tx_bytes=1000, current_rate=100)
    device.show()
    device.model.port.update(tx_bytes=-995, current_rate=-60)
    values = device.show()
    assert (values["tx_bytes"], values["current_rate"]) == (1005, 40)


@pytest.mark.covered
def test_mlx5_restart_from_zero(lab):
    device = lab.mlx5()
    device.model.port.update(np_cnp_sent=1 << 40)
    device.read()
    device.model.port["np_cnp_sent"] = 5
    assert device.show()["np_cnp_sent"] == (1 << 40) + 5
    lab.guest.unload()
    assert device.files()["np_cnp_sent"] == (1 << 40) + 5


def read_as_a_user(device, count):
    request = device.nldev.encode("STAT_GET", DEV_INDEX=device.index,
                                  PORT_INDEX=1)
    replies = device.nldev.send([request] * count, uid=65534)
    assert not any(reply.errno for reply in replies)


@pytest.mark.covered
def test_a_loop_of_reads_costs_one_refresh_a_lifespan(lab):
    device = lab.mlx5()
    device.set_lifespan(500)
    device.model.commands.clear()
    start = time.monotonic()
    read_as_a_user(device, 200)
    lab.guest.run("setpriv --reuid 65534 cat" + f" {device.folder()}/r*" * 5)
    lifespans = (time.monotonic() - start) // 0.5
    assert 1 <= device.model.commands["PPCNT"] <= lifespans + 1


@pytest.mark.covered
def test_readers_at_once_share_their_refreshes(lab):
    device = lab.mlx5()
    device.set_lifespan(500)
    device.model.delay = 0.05
    device.model.commands.clear()
    start = time.monotonic()
    with ThreadPoolExecutor(32) as pool:
        assert all(pool.map(lambda _: device.read(), range(64)))
    lifespans = (time.monotonic() - start) // 0.5
    assert 1 <= device.model.commands["PPCNT"] <= lifespans + 1


@pytest.mark.covered
def test_mana_is_not_flooded(lab):
    device = lab.mana()
    device.set_lifespan(0)
    device.model.query_times.clear()
    read_as_a_user(device, 5)
    times = device.model.query_times
    assert len(times) == 5
    assert min(b - a for a, b in zip(times, times[1:])) >= 0.1


@pytest.mark.covered
def test_one_refused_family_leaves_the_others(lab):
    device = lab.mlx5()
    model = device.model
    lab.expect_log("cannot read ppcnt counters")
    model.fill()
    before = device.show()
    device.cable()
    lab.guest.clear_log()
    model.commands.clear()
    model.refused = {"PPCNT"}
    model.fill(1)

    start = time.monotonic()
    during = device.show()
    assert during == device.files()
    assert [name for name in before if before[name] == during[name]] == [
        "rx_icrc_encapsulated"]
    while time.monotonic() < start + 2:
        device.read()
    # The pauses double from 0.1 s.
    assert 0.1 * (2 ** (model.commands["PPCNT"] - 1) - 1) < (
        time.monotonic() - start)

    # The link's errors are in that register too, so they are not asked for.
    status = device.status("--dry-run")
    assert [(name, family["state"], family["errors"] > 0)
            for name, family in status["families"].items()
            if family["state"] != "off"] == [
        ("q", "ok", False), ("congestion", "ok", False),
        ("ppcnt", "failing", True), ("link-state", "ok", False),
        ("link-errors", "ok", False), ("link-data", "ok", False)]
    assert status["families"]["ppcnt"]["age_ms"] >= 2000
    assert "ppcnt counters are stale" in status["problems"][0]

    model.heal()
    wait_for(lambda: device.read()["rx_icrc_encapsulated"]
             == model.port["rx_icrc_encapsulated"], "a fresh value", 11)
    assert device.status()["healthy"]
    assert len(lab.guest.log().splitlines()) == 1


@pytest.mark.covered
def test_firmware_that_comes_and_goes_does_not_flood_the_log(lab):
    device = lab.mlx5()
    lab.expect_log("cannot read")
    device.set_lifespan(0)
    lab.guest.clear_log()
    for refused in [{"PPCNT", "QUERY_CONG_STATISTICS"}, set()] * 6:
        device.model.refused = refused
        device.read()
        time.sleep(0.12)
    assert device.status()["families"]["ppcnt"]["errors"] == 6
    assert 1 <= len(lab.guest.log().splitlines()) <= 5


@pytest.mark.covered
def test_what_was_never_read_is_absent(stock):
    stock.expect_log("cannot read|ACCESS_REG")
    device = stock.mlx5()
    model = device.model
    model.refused = {"PPCNT"}
    stock.guest.load()
    values = device.show()
    assert "rx_icrc_encapsulated" not in values and "np_cnp_sent" in values
    assert device.files()["rx_icrc_encapsulated"] == 0
    assert "age_ms" not in device.status()["families"]["ppcnt"]

    model.refused = {"QUERY_Q_COUNTER"}
    run_job(device, stock.netns("pod"), 10)
    assert device.show("pod") == {}
    assert "packet_seq_err" not in device.sets()[0]
    model.heal()
    wait_for(lambda: device.read("pod").get("packet_seq_err") == 10, "a value")


@pytest.mark.covered
def test_silent_firmware_hangs_no_reader(lab):
    device, other = lab.mlx5(), lab.mlx5()
    job, qpn = run_job(device, lab.netns("pod"), 10)
    before = device.show()
    device.model.silence()
    send(device, job, qpn, 5)
    other.model.fill()

    for read in device.read, device.read, device.files:
        assert promptly(read) == before
    assert promptly(device.read, "pod")["packet_seq_err"] == 10
    assert device.model.unanswered <= 4
    assert all(other.read().values()) and other.status()["healthy"]
    assert device.status()["families"]["q"]["state"] == "silent"
    assert not device.status(netns="pod")["healthy"]
    assert device.namespaces()[0]["stale"] == ["sets"]
    assert "STALE q,congestion,ppcnt,sets" in lab.guest.run("rdmastat")

    device.model.heal()
    wait_for(lambda: device.read("pod")["packet_seq_err"] == 15, "a value")
    assert total(device) == 15 and device.status()["healthy"]


@pytest.mark.covered
def test_silent_mana_hangs_no_reader(lab):
    device = lab.mana()
    device.model.fill()
    before = device.show()
    device.model.silence()
    device.model.fill(1)
    for read in device.files, device.read, device.read:
        assert promptly(read) == before
    assert device.model.unanswered == 1
    device.model.heal()
    wait_for(lambda: device.read()["tx_bytes"]
             == device.model.port["tx_bytes"], "a fresh value")


@pytest.mark.kernel
@pytest.mark.parametrize("provider", [True, False], ids=["mlx5", "generic"])
@pytest.mark.covered
def test_silence_while_a_bound_qp_is_destroyed(lab, provider):
    device = lab.mlx5()
    model = device.model
    if not provider:
        lab.guest.run("rmmod rdmastat_mlx5")
    job, qpn = run_job(device, lab.netns("pod"), 0)
    device.bind(qpn)
    send(device, job, qpn, 10)
    before = device.show()

    model.silence(*model.queries, "RTS2RTS_QP", "2RST_QP", "DESTROY_QP",
                  "DEALLOC_Q_COUNTER")
    destroying = threading.Thread(target=job.destroy, args=[qpn])
    destroying.start()
    wait_for(lambda: model.unanswered, "the QP's command")
    assert promptly(one_file, device) == 10
    assert promptly(device.read) == before
    assert promptly(device.read, "pod")["packet_seq_err"] == 10

    model.heal()
    destroying.join()
    assert total(device) == total(device, "pod") == 10


def test_provider_unload_in_silence_holds_up_nobody(lab):
    device = lab.mlx5()
    job, _ = run_job(device, lab.netns("pod"), 10)
    before = device.show()
    device.model.silence()
    device.show()
    rmmod = lab.guest.call("spawn", "rmmod rdmastat_mlx5", None)
    wait_for(lambda: "rdmastat_mlx5" not in lab.guest.modules(), "rmmod")
    assert promptly(device.read) == before
    promptly(job.create)
    assert not device.status()["healthy"]
    device.model.heal()
    assert lab.guest.call("finish", rmmod, False)[0] == 0


@pytest.mark.covered
@pytest.mark.everything
def test_timeouts_leave_the_driver_its_command_slots(lab):
    lab.expect_log("timeout|cannot read|No done completion|Recovered|eq_rec")
    model = Mlx5(lab.kernel)
    model.timeout_ms = 1000
    device = lab.plug(model)
    job = device.job()
    qpns = job.create_many(40)
    for qpn in qpns:
        device.bind(qpn)
    device.show()

    model.silence()
    model.traffic(qpns[0], packet_seq_err=3)
    wait_for(lambda: device.status()["families"]["sets"]["errors"] >= 40,
             "every set to fail", 60)
    assert model.unanswered <= 12
    job.create()
    model.heal()
    wait_for(lambda: device.read()["packet_seq_err"] == 3, "a fresh value")


@pytest.mark.smp
def test_totals_never_fall_while_sets_go(lab):
    device, pod = lab.mlx5(), lab.netns("pod")
    model, job = device.model, device.job(pod)
    lab.expect_log("cannot read")
    device.set_lifespan(0)
    model.delay = 0.02
    sent = 0

    def read():
        seen = (device.read().get("packet_seq_err"), one_file(device),
                device.read(pod).get("packet_seq_err"))
        return seen, sent

    with meanwhile(read) as readings:
        for lap in range(20):
            qpn = job.create()
            device.bind(qpn)
            sent += 1000
            send(device, job, qpn, 1000)
            model.refused = {"QUERY_Q_COUNTER"} if lap % 5 == 3 else set()
            job.destroy(qpn)
            job.ask("reopen")
            time.sleep(0.05)
    assert len(readings) > 3
    for reader in range(3):
        values = [seen[reader] for seen, _ in readings
                  if seen[reader] is not None]
        assert values == sorted(values)
    assert all((value or 0) <= most for seen, most in readings
               for value in seen)
    wait_for(lambda: len(model.sets) == 1, "the sets to go")
    assert total(device) == total(device, pod) == sent


@pytest.mark.covered
def test_a_set_that_was_failing_gets_all_its_last_tries(lab):
    device = lab.mlx5()
    lab.expect_log("cannot read")
    job, qpn = run_job(device, None, 0)
    cntn = device.bind(qpn)

    def errors():
        return device.status()["families"]["sets"]["errors"]

    device.model.refused = {"QUERY_Q_COUNTER"}
    send(device, job, qpn, 10)
    while errors() < 4:
        device.ask("STAT_GET", STAT_RES="RES_QP", STAT_COUNTER_ID=cntn)
    job.exit()
    wait_for(lambda: errors() > 4, "a last query")
    device.model.heal()
    wait_for(lambda: len(device.model.sets) == 1, "the set to go")
    wait_for(lambda: device.read()["packet_seq_err"] == 10, "its count", 15)
    assert device.status()["healthy"]
