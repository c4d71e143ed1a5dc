# SPDX-License-Identifier: GPL-2.0
"""Counters that wrap, and firmware that refuses or falls silent."""

import time

from lab.guest import wait_for

from traffic import run_job, send, total

BIG = 0xd0000000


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


def test_wraps_need_no_reader_and_mana_is_not_polled(lab):
    device, pod = lab.mlx5(), lab.netns("pod")
    mana = lab.mana().model if lab.kernel.has_mana else None
    jobs = run_job(device, None, 0), run_job(device, pod, 0)
    total(device)
    asked = mana and mana.count_queries()

    for job in jobs:
        send(device, *job, BIG)
    time.sleep(11)
    for job in jobs:
        send(device, *job, BIG)
    assert (total(device, pod), total(device)) == (2 * BIG, 4 * BIG)
    assert asked == (mana and mana.count_queries())


def test_restart_from_zero_and_gauges(lab):
    device = lab.mana()
    device.model.port.update(tx_bytes=1000, current_rate=100)
    device.show()
    device.model.port.update(tx_bytes=-995, current_rate=-60)
    values = device.show()
    assert (values["tx_bytes"], values["current_rate"]) == (1005, 40)


def test_mana_is_not_flooded(lab):
    device = lab.mana()
    device.set_lifespan(0)
    device.model.query_times.clear()
    for _ in range(5):
        device.read()
    times = device.model.query_times
    assert len(times) == 5
    assert min(b - a for a, b in zip(times, times[1:])) >= 0.1


def test_one_refused_family_leaves_the_others(lab):
    device = lab.mlx5()
    model = device.model
    lab.expect_log("cannot read ppcnt counters")
    model.fill()
    before = device.show()
    model.refused = {"PPCNT"}
    model.fill(1)

    during = device.show()
    assert during == device.files()
    assert [name for name in before if before[name] == during[name]] == [
        "rx_icrc_encapsulated"]
    model.heal()
    wait_for(lambda: device.show()["rx_icrc_encapsulated"]
             == model.port["rx_icrc_encapsulated"], "a fresh value", 12)
    assert lab.guest.log().count("cannot read") == 1


def test_silent_firmware_hangs_no_reader(lab):
    device, other = lab.mlx5(), lab.mlx5()
    job, qpn = run_job(device, lab.netns("pod"), 10)
    before = device.show()
    device.model.silence()
    send(device, job, qpn, 5)
    other.model.fill()

    for read in device.read, device.read, device.files:
        start = time.monotonic()
        assert read() == before
        assert time.monotonic() - start < 2
    assert device.model.unanswered <= 4
    assert all(other.read().values())

    device.model.heal()
    wait_for(lambda: total(device, "pod") == 15, "a fresh value")
