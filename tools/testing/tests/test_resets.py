# SPDX-License-Identifier: GPL-2.0
"""Devices that are reset or vanish, and counters that restart."""

import json
import time

import pytest

from lab.device import Device
from lab.guest import CGROUPS, CLASS, wait_for
from lab.job import in_cgroup

from prometheus import promtool, value
from traffic import by_owner, run_job, send, shares, total

CRASH_LOG = "mlx5_core|mlx5_0|cannot read|infiniband"


def reappeared(device):
    guest = device.guest
    name = guest.device_of(device.model)
    # After a crash no probe is under way to wait for, and sysfs comes first.
    wait_for(lambda: not guest.attempt(f"rdma dev show {name}").status, name)
    return Device(guest, name, device.model)


def reload(device):
    """From a container, which cannot see the jobs' cgroups."""
    guest = device.guest
    guest.run(f"mkdir -p {CGROUPS}/tools && {in_cgroup('/tools')} unshare -C "
              f"devlink dev reload pci/{guest.pci_address(device.model)}")
    return reappeared(device)


def rebind(device):
    device.guest.unbind(device.model)
    device.guest.bind(device.model)
    return reappeared(device)


def statuses(guest, netns=None):
    return json.loads(guest.attempt("rdmastat -j status", netns).out)


@pytest.mark.kernel
def test_totals_carry_on_over_a_reload_and_a_rebind(lab):
    lab.expect_log("DEALLOC_Q_COUNTER")
    device, pod = lab.mlx5(), lab.netns("pod")
    job = lab.cgroup("/job")
    device.model.port.update(np_cnp_sent=50)
    device.model.link.counts.update(symbol_error=9)
    dead = device.job(cgroup=lab.cgroup("/dead"))
    device.model.fail(dead.dial(7))
    dead.exit()
    lab.remove_cgroup("/dead")

    for resets, reset in enumerate((reload, rebind), 1):
        # Nobody reads these counts, and their jobs are still running.
        for netns, amount, cgroup in (None, 7, ""), (pod, 70, ""), (None, 700,
                                                                    job):
            worker, qpn = run_job(device, netns, amount, cgroup)
            device.model.traffic(qpn, cq_overflow=1)
        device = reset(device)
        assert total(device) == 777 * resets
        assert total(device, pod) == 70 * resets
        assert by_owner(device) == {"pod": 70 * resets, "/job": 700 * resets,
                                    "/dead": 0}
        assert shares(device)[0]["count"] == 7 * resets
        values = device.show()
        assert (values["np_cnp_sent"], values["cq_overflow"]) == (
            50, 3 * resets)
        status = device.status()
        assert (status["resets"], status["healthy"]) == (resets, True)

    assert not any(owner["exited"] for owner in device.owners().values())
    assert device.cable()["counters"]["symbol_error"] == 9
    assert len(device.report()["failures"]) == 1
    assert value(lab.guest.run("rdmastat metrics"), "resets_total") == 2

    lab.guest.unload(keep=True)
    assert total(device) == 2 * 777
    lab.guest.load()
    assert (total(device), device.status()["resets"]) == (2 * 777, 2)
    assert device.show()["cq_overflow"] == 6


def test_firmware_that_crashes_is_missed_and_comes_back(lab):
    lab.expect_log(CRASH_LOG)
    guest, device = lab.guest, lab.mlx5()
    run_job(device, lab.netns("pod"), 777)
    device.model.port.update(np_cnp_sent=50)
    device.model.link.counts.update(link_downed=2)
    assert device.status()["healthy"]

    device.model.crash()
    gone, = wait_for(lambda: not guest.list(CLASS) and statuses(guest),
                     "the driver to notice", 90)
    assert "it vanished from" in gone["problems"][0]
    device.model.crashed = False
    device = reappeared(device)
    wait_for(lambda: not guest.attempt("rdmastat status").status, "health")
    run_job(device, "pod", 3)
    device.model.port.update(np_cnp_sent=1)
    assert (total(device), total(device, "pod")) == (780, 780)
    assert device.show()["np_cnp_sent"] == 51
    assert device.cable()["counters"]["link_downed"] == 2
    assert "it has been reset 1 time," in " ".join(device.status()["notes"])


def test_a_vanished_device_is_a_problem_until_it_is_dismissed(lab):
    guest, device = lab.guest, lab.mlx5()
    function = guest.pci_address(device.model)
    lab.rxe()
    guest.run("rdma link delete rxe0")
    run_job(device, None, 777)[0].exit()
    guest.unbind(device.model)

    result = guest.attempt(f"rdmastat status -d {device.name}")
    assert result.status == 4
    assert f"problem: it vanished from {function} at " in result.out
    gone, = statuses(guest)
    assert (gone["ifname"], gone["function"]) == (device.name, function)
    text = guest.run("rdmastat metrics")
    assert promtool("check metrics", text) == ""
    assert (value(text, "vanished", function=function),
            value(text, "healthy")) == (1, 0)
    assert statuses(guest, lab.netns("pod")) == []

    dismiss = f"rdmastat dismiss {device.name}"
    assert "not permitted" in guest.attempt(
        f"setpriv --reuid 65534 {dismiss}").err
    guest.run(dismiss)
    assert statuses(guest) == []
    guest.bind(device.model)
    device = reappeared(device)
    assert (total(device), device.status()["resets"]) == (0, 0)


@pytest.mark.covered
def test_another_adapter_in_the_slot_starts_from_zero(lab):
    device = lab.mlx5()
    run_job(device, None, 777)[0].exit()
    lab.guest.unplug(device.model)
    device = lab.mlx5()
    status, = statuses(lab.guest)
    assert (total(device), status["resets"], status["healthy"]) == (0, 0, True)


def test_a_reset_takes_a_device_from_the_pod_that_had_it(lab):
    guest = lab.guest
    wait_for(lambda: not guest.attempt(
        "rdma system set netns exclusive").status, "exclusive mode")
    device, pod = lab.mlx5(), lab.netns("pod")
    run_job(device, None, 7)[0].exit()
    guest.run(f"rdma dev set {device.name} netns pod")
    run_job(device, pod, 70)[0].exit()
    assert [status["resets"] for status in statuses(guest)] == [0]

    device = rebind(device)
    assert [(record["count"], "ended" in record)
            for record in shares(device)] == [(7, False), (70, True)]
    assert total(device) == 77


@pytest.mark.covered
def test_mana_carries_on_over_a_rebind(lab):
    device = lab.mana()
    device.model.port.update(tx_bytes=1000)
    device.model.adapter.update(sent_cnps=3 << 30)
    lab.guest.unbind(device.model)
    device.model.port.clear()
    device.model.adapter.clear()
    lab.guest.bind(device.model)
    device = reappeared(device)
    device.model.port.update(tx_bytes=1)
    assert device.show()["tx_bytes"] == 1001
    assert device.files(0)["sent_cnps"] == 3 << 30
    assert all(status["healthy"] for status in statuses(lab.guest))


@pytest.mark.parametrize("provider", [True, False])
def test_a_restart_is_no_wrap(lab, provider):
    device, pod = lab.mlx5(), lab.netns("pod")
    jobs = run_job(device, None, 5), run_job(device, pod, 1 << 28)
    device.model.traffic(jobs[1][1], rx_write_requests=3 << 30)
    assert total(device) == 5 + (1 << 28)
    if not provider:
        lab.guest.run("rmmod rdmastat_mlx5")

    # The time tells of the second count, and that tells of the third.
    for counts in device.model.sets.values():
        counts.clear()
    send(device, *jobs[0], 2)
    assert total(device) == 7 + (1 << 28)
    assert device.show()["rx_write_requests"] == 3 << 30


@pytest.mark.slow
@pytest.mark.everything
def test_after_a_long_time_only_other_counters_can_tell(lab):
    alone, together = lab.mana(), lab.mana()
    for device, names in (alone, ["sent_cnps"]), (
            together, ["sent_cnps", "received_ecns"]):
        device.model.adapter.update(dict.fromkeys(names, 1 << 28))
        device.files(0)
        device.model.adapter.clear()
    time.sleep(9)
    assert alone.files(0)["sent_cnps"] == 1 << 32
    assert together.files(0)["sent_cnps"] == 1 << 28
