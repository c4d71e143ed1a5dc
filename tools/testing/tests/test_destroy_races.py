# SPDX-License-Identifier: GPL-2.0
"""A QP is moved from outside while it is destroyed: see core/model/pin.c."""

import errno
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.guest import wait_for
from lab.mlx5 import ERROR
from lab.stalls import Stalls

from traffic import run_job, send, total

pytestmark = [pytest.mark.kernel, pytest.mark.lifetime]
DRIVER_BIND = "mlx5_ib:mlx5_ib_counter_bind_qp"
DRIVER_UNBIND = "mlx5_ib:mlx5_ib_counter_unbind_qp"
DRIVER_DESTROY = "mlx5_ib:mlx5_ib_destroy_qp"
UNBIND_HOOK = "rdmastat:counter_unbind_qp"
DESTROY_HOOK = "rdmastat:destroy_qp"


class Race(Stalls):
    def __init__(self, guest):
        super().__init__(guest)
        self.pool = ThreadPoolExecutor()

    def start(self, symbol, action, *arguments):
        """Run `action` as far as `symbol`."""
        self.hold(symbol)
        future = self.pool.submit(action, *arguments)
        wait_for(lambda: self.holds(symbol), symbol)
        return future

    def start_destroy(self, symbol, job, qpn):
        """Where ib_core waits for a mover itself, it gets no further."""
        if not self.guest.kernel.waits_for_holders:
            return self.start(symbol, job.destroy, qpn)
        self.hold(symbol)
        return self.start_blocked_destroy(job, qpn)

    def start_blocked_destroy(self, job, qpn):
        future = self.pool.submit(job.destroy, qpn)
        wait_for(lambda: "ib_destroy_qp_user" in self.guest.read(
            f"/proc/{job.pid}/stack"), "the destroy to wait")
        time.sleep(0.1)
        assert not future.done()
        return future


@pytest.fixture
def race(any_lab):
    race = Race(any_lab.guest)
    yield race
    race.release_all()
    race.pool.shutdown()


def ready_qp(job, kind):
    """An XRC target has no uobject, like the kernel's own QPs."""
    return job.create("rts" if kind == "rc" else "reset", kind)


def assert_nothing_is_left(device, *jobs):
    """Once these have closed their contexts."""
    for job in jobs:
        job.ask("reopen")
    wait_for(lambda: len(device.model.sets) == 1, "the sets to go")
    assert device.status()["sets"] == 0


def assert_stock_has_no_set(device):
    device.guest.unload()
    assert len(device.model.sets) == 1
    # ib_core refuses this while it has one counter.
    device.auto("type on")


@pytest.mark.covered
def test_binds_against_destroys(lab, race):
    """ib_core saw the QP in no set, and so unbinds nothing."""
    device = lab.mlx5()
    job = device.job()
    for kind in "rc", "xrc":
        qpn = ready_qp(job, kind)
        binding = race.start(DRIVER_BIND, device.bind, qpn)
        destroying = race.start_destroy(DESTROY_HOOK, job, qpn)
        race.release(DRIVER_BIND)
        wait_for(lambda: len(device.model.sets) == 2, "the new set")
        race.release(DESTROY_HOOK)
        binding.result(), destroying.result()
        assert_nothing_is_left(device, job)
    assert_stock_has_no_set(device)


@pytest.mark.covered
def test_a_destroy_waits_for_a_bind(lab, race):
    for device in lab.devices():
        job, qpn = run_job(device, None, 0)
        symbol = "rdmastat:rdmastat_set_get_or_create"
        binding = race.start(symbol, device.bind, qpn)
        destroying = race.start_blocked_destroy(job, qpn)
        assert not device.model or qpn in device.model.qps
        race.release(symbol)
        binding.result(), destroying.result()
        job.exit()
        wait_for(lambda: device.status()["sets"] == 0, "the set to go")


@pytest.mark.parametrize("provider", [True, False], ids=["mlx5", "generic"])
@pytest.mark.covered
def test_unbinds_against_destroys(lab, race, provider):
    """ib_core has locked a counter whose last QP is then taken from it."""
    device, pod = lab.mlx5(), lab.netns("pod")
    if not provider:
        lab.guest.run("rmmod rdmastat_mlx5")
    jobs = {netns: device.job(netns) for netns in (None, pod)}
    for netns, kind in (None, "rc"), (None, "xrc"), (pod, "rc"):
        job = jobs[netns]
        qpn = ready_qp(job, kind)
        cntn = device.bind(qpn)
        if kind == "rc":
            send(device, job, qpn, 10)

        # With the provider, one command takes a QP back to its namespace.
        driver = DRIVER_BIND if netns and provider else DRIVER_UNBIND
        unbinding = race.start(driver, device.try_unbind, qpn, cntn)
        destroying = race.start_destroy(UNBIND_HOOK, job, qpn)
        race.release(driver)
        # Nothing else keeps the set of an XRC target that has stayed in RESET.
        wait_for(lambda: cntn not in device.model.sets if kind == "xrc"
                 else not any(entry["cntn"] == cntn
                              for entry in device.sets()), "the QP to leave")
        race.release(UNBIND_HOOK)
        assert not unbinding.result().errno
        destroying.result()
        assert_nothing_is_left(device, job)
    assert (total(device, pod), total(device)) == (10, 20)
    assert_stock_has_no_set(device)


@pytest.mark.covered
def test_a_set_is_retained_for_both_kinds_of_qp(lab, race):
    """An owner's set has XRC targets beside the QPs that have a uobject."""
    device = lab.mlx5()
    job, qpn = run_job(device, lab.netns("pod"), 10)
    target = job.create("init", "xrc")
    job.move(target, "reset")
    device.bind(target)

    binding = race.start(DRIVER_BIND, device.try_bind, qpn)
    destroying = race.start_destroy(UNBIND_HOOK, job, qpn)
    race.release(DRIVER_BIND)
    wait_for(lambda: len(device.model.sets) == 4 or binding.done(), "its set")
    race.release(UNBIND_HOOK)
    binding.result(), destroying.result()
    job.exit()
    assert_nothing_is_left(device)
    assert total(device, "pod") == 10


@pytest.mark.covered
def test_an_unload_waits_for_a_raced_destroy(lab, race):
    if lab.kernel.waits_for_holders:
        pytest.skip("this kernel starts no destroy during a move")
    device = lab.mlx5()
    job, qpn = run_job(device, lab.netns("pod"), 10)
    lab.guest.run("rmmod $(ls /sys/module/rdmastat/holders)")

    binding = race.start(DRIVER_BIND, device.bind, qpn)
    # No probe can be set on a module that is going.
    race.hold(DESTROY_HOOK)
    rmmod = lab.guest.call("spawn", "rmmod rdmastat", None)
    wait_for(lambda: not lab.guest.modules(), "rmmod to begin")
    # Without the provider, the QP is in no set at this point.
    destroying = race.pool.submit(job.destroy, qpn)
    wait_for(lambda: race.holds(DESTROY_HOOK), "the destroy")
    race.release(DRIVER_BIND)
    time.sleep(1)
    assert not binding.done() and lab.guest.list("/sys/module/rdmastat")
    race.release(DESTROY_HOOK)
    binding.result(), destroying.result()
    assert lab.guest.call("finish", rmmod, False)[0] == 0
    assert total(device) == 10
    assert_stock_has_no_set(device)


@pytest.mark.covered
def test_a_dying_qp_is_not_moved(lab, race):
    device = lab.mlx5()
    job = device.job()
    for kind, point in ("rc", UNBIND_HOOK), ("xrc", DESTROY_HOOK):
        qpn = ready_qp(job, kind)
        cntn = device.bind(qpn)
        destroying = race.start(point, job.destroy, qpn)
        assert device.try_unbind(qpn, cntn).errno == errno.ENOENT
        assert device.try_bind(qpn).errno == errno.ENOENT
        race.release(point)
        destroying.result()
        assert_nothing_is_left(device, job)


@pytest.mark.covered
def test_a_load_against_destroys(stock, race):
    """One destroy is older than our hooks, and one meets the load's move."""
    device, pod = stock.mlx5(), stock.netns("pod")
    early, late = run_job(device, pod, 2), run_job(device, pod, 4)
    host = device.job()
    target = ready_qp(host, "xrc")
    device.bind(target)

    destroys = [race.start(DRIVER_DESTROY, early[0].destroy, early[1]),
                race.start(DRIVER_UNBIND, host.destroy, target)]
    race.start(DRIVER_BIND, stock.guest.run, "modprobe rdmastat")
    destroys.append(race.start_destroy(DESTROY_HOOK, *late))
    race.release_all()
    for destroy in destroys:
        destroy.result()
    stock.guest.load()
    assert_nothing_is_left(device, late[0])
    assert device.namespaces()[0]["qps"] == 0
    assert total(device) == 6
    assert_stock_has_no_set(device)


def test_a_qp_outlives_a_failed_destroy(lab, race):
    device = lab.mlx5()
    job, qpn = run_job(device, None, 0)
    device.bind(qpn)
    race.fail(DRIVER_DESTROY)
    with pytest.raises(RuntimeError, match="Input/output error"):
        job.destroy(qpn)

    listed, = lab.guest.json(f"rdma -j res show qp {device.link} lqpn {qpn}")
    assert listed["pid"] == job.pid
    device.bind(qpn)
    send(device, job, qpn, 10)
    assert device.sets()[0]["packet_seq_err"] == 10
    job.destroy(qpn)
    assert_nothing_is_left(device, job)


def test_a_kernel_qps_old_sets_are_not_used_up(lab):
    device = lab.mlx5(max_qp_cnt=3)
    qpn = ready_qp(device.job(), "xrc")
    for _ in range(5):
        assert not device.try_unbind(qpn, device.bind(qpn)).errno
        wait_for(lambda: len(device.model.sets) == 1, "the set to go")
    assert_stock_has_no_set(device)


@pytest.mark.covered
def test_a_qp_that_has_failed_unseen_can_be_moved(lab):
    """If that bind failed, some drivers would free the namespace's set."""
    device, pod = lab.mlx5(), lab.netns("pod")
    job, qpn = run_job(device, pod, 10)
    cntn = device.bind(qpn)
    device.model.qps[qpn].state = ERROR
    device.unbind(qpn, cntn)
    send(device, job, job.create(), 4)
    assert total(device, pod) == 14 and device.status()["healthy"]


@pytest.mark.smp
@pytest.mark.covered
def test_moves_against_churn(lab):
    device = lab.mlx5()
    job = device.job(lab.netns("pod"))
    job.ask("churn", 0)
    moves = 0
    while device.model.commands["DESTROY_QP"] < 40 or moves < 10:
        qpn = max(device.model.qps.copy())
        reply = device.try_bind(qpn)
        if not reply.errno:
            moves += 1
            device.try_unbind(qpn, reply.records[0]["STAT_COUNTER_ID"])
    assert job.ask("stop-churn")[0] > 0
    assert_nothing_is_left(device, job)
    assert_stock_has_no_set(device)
