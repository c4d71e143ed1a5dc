# SPDX-License-Identifier: GPL-2.0
"""Firmware refuses a bind. Older mlx5 drivers then free the set."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.guest import wait_for
from lab.stalls import Stalls

from traffic import run_job, send, total

# The model does not free a set that still counts a QP.
REFUSALS = {"RTS2RTS_QP", "DEALLOC_Q_COUNTER"}


class Once(set):
    def __contains__(self, name):
        found = super().__contains__(name)
        self.discard(name)
        return found


class AfterBinds:
    """Refusals that wait until the model has had so many binds or unbinds."""

    def __init__(self, model, binds, refused):
        self.model, self.binds, self.refused = model, binds, refused

    def __contains__(self, name):
        return (self.model.commands["RTS2RTS_QP"] > self.binds
                and name in self.refused)


class Pod:
    """A QP has counted 10 in its namespace's set, and then left that."""

    def __init__(self, lab):
        lab.expect_log("RTS2RTS_QP|DEALLOC_Q_COUNTER|no set for a QP")
        self.device = device = lab.mlx5()
        self.job, self.qpn = run_job(device, lab.netns("pod"), 10)
        self.home = device.model.qps[self.qpn].counter_set
        self.away = device.bind(self.qpn)
        assert device.read("pod")["packet_seq_err"] == 10

    def fail_to_return(self, refused):
        self.device.model.refused = refused
        self.device.try_unbind(self.qpn, self.away)
        assert self.device.model.commands["RTS2RTS_QP"] > 1


@pytest.mark.kernel
@pytest.mark.covered
def test_a_refused_bind_spoils_no_later_qp(lab):
    pod = Pod(lab)
    device = pod.device
    pod.fail_to_return({"RTS2RTS_QP"})
    device.model.heal()
    assert device.status()["healthy"] == (pod.home in device.model.sets)

    run_job(device, lab.netns("other"), 100)
    send(device, pod.job, pod.job.create(), 4)
    assert [total(device, netns) for netns in ("pod", "other", None)] == [
        14, 100, 114]


@pytest.mark.parametrize("query", ["rdmastat_mlx5:mlx5_stat_query_set",
                                   "rdmastat:hw_set_read"])
def test_its_id_is_reused_at_once(lab, query):
    """While the old set is being read, and before ib_core has forgotten it."""
    pod, stalls = Pod(lab), Stalls(lab.guest)
    device, forget = pod.device, "rdmastat:rdmastat_ibcounter_unpublish"
    device.model.allowance = {"RTS2RTS_QP": 0}
    if "mlx5" not in query:
        lab.guest.run("rmmod rdmastat_mlx5")
        # The QP is then unbound first, and only a refused bind loses a set.
        device.model.allowance = {"RTS2RTS_QP": 1}
    other = device.job(lab.netns("other"))
    stalls.hold(query)
    stalls.hold(forget)
    with ThreadPoolExecutor() as pool:
        try:
            pool.submit(device.ask, "STAT_GET", STAT_RES="RES_QP",
                        STAT_COUNTER_ID=pod.home)
            wait_for(lambda: stalls.holds(query), "the query")
            failing = pool.submit(pod.fail_to_return, set())
            wait_for(lambda: failing.done() or stalls.holds(forget), "a bind")
            device.model.heal()
            lost = pod.home not in device.model.sets
            qpn = other.create()
            send(device, other, qpn, 2)
            assert (device.model.qps[qpn].counter_set == pod.home) == lost
        finally:
            stalls.release_all()
        failing.result()
    # Its QP may be left with no set, and that withholds the pod's totals.
    pod.job.exit()
    assert (total(device, "pod"), total(device)) == (10, 12)
    lab.guest.unload()
    assert total(device) == 12


@pytest.mark.covered
def test_its_qps_move_on(lab):
    pod = Pod(lab)
    device, qpn = pod.device, pod.job.create()
    device.bind(pod.job.create(), pod.away)
    # That set keeps a QP, so that only the driver can ask for a release.
    pod.fail_to_return(Once(REFUSALS))
    if device.model.commands["DEALLOC_Q_COUNTER"]:
        wait_for(lambda: device.model.qps[qpn].counter_set != pod.home, "it")
        del device.model.sets[pod.home]
    device.model.heal()
    send(device, pod.job, qpn, 4)
    assert total(device) == 14


@pytest.mark.covered
def test_a_qp_that_was_refused_once_moves_on_too(lab):
    pod = Pod(lab)
    device, model = pod.device, pod.device.model
    pod.fail_to_return({"RTS2RTS_QP"})
    model.heal()
    device.unbind(pod.qpn, pod.away)
    home, second = model.qps[pod.qpn].counter_set, pod.job.create()
    away = device.bind(second)
    device.bind(pod.job.create(), away)

    model.refused = Once(REFUSALS)
    device.try_unbind(second, away)
    if not model.refused:
        wait_for(lambda: model.qps[pod.qpn].counter_set != home, "it", 10)
        del model.sets[home]
    model.heal()
    send(device, pod.job, pod.qpn, 4)
    assert total(device) == 14


@pytest.mark.covered
def test_its_counts_are_handed_back(lab):
    pod = Pod(lab)
    device = pod.device
    pod.job.create()
    pod.fail_to_return(REFUSALS)
    lab.guest.unload()
    assert total(device) == 10

    # ib_core asks for set 0 when it releases such a counter.
    lab.expect_log("QUERY_Q_COUNTER")
    device.model.refused = {"QUERY_Q_COUNTER"}
    refusals = device.model.commands["DEALLOC_Q_COUNTER"]
    pod.job.exit()
    # The rescan may have lost a second set to the same refusals.
    lost = set(device.model.sets) - {device.model.default_set}
    assert len(lost) == refusals and (not lost or pod.home in lost)
    for cntn in lost:
        del device.model.sets[cntn]


@pytest.mark.covered
def test_one_that_stock_has_lost_is_reported(stock):
    stock.expect_log("RTS2RTS_QP|DEALLOC_Q_COUNTER")
    device = stock.mlx5()
    job, qpn = run_job(device, None, 4)
    cntn = device.bind(qpn)
    device.model.refused = REFUSALS
    assert device.try_bind(job.create(), cntn).errno
    lost = device.model.commands["DEALLOC_Q_COUNTER"]
    device.model.heal()

    stock.guest.load()
    assert total(device) == 4
    assert device.status()["healthy"] == (not lost)
    if lost:
        job.exit()
        del device.model.sets[cntn]


@pytest.mark.covered
def test_one_that_stock_has_lost_gives_up_its_id(stock):
    stock.expect_log("RTS2RTS_QP|QUERY_Q_COUNTER")
    device = stock.mlx5()
    job = device.job()
    cntn = device.bind(job.create("init"))
    device.model.refused = {"RTS2RTS_QP"}
    assert device.try_bind(job.create(), cntn).errno
    device.model.heal()

    stock.guest.load()
    run_job(device, stock.netns("pod"), 2)
    stock.guest.unload()
    assert total(device) == 2
    device.model.refused = {"QUERY_Q_COUNTER"}
    job.exit()


@pytest.mark.covered
def test_a_loss_at_load_strands_no_qp(stock):
    def binds():
        return model.commands["RTS2RTS_QP"]

    stock.expect_log("RTS2RTS_QP|DEALLOC_Q_COUNTER|no set for a QP")
    device = stock.mlx5()
    model, job = device.model, device.job(stock.netns("pod"))
    first, _ = job.create_many(2)
    model.refused = AfterBinds(model, 1, Once(REFUSALS))
    stock.guest.load()
    wait_for(lambda: not device.status()["healthy"], "the refusal")
    if model.commands["DEALLOC_Q_COUNTER"]:
        wait_for(lambda: binds() > 2, "a new set", 10)
    model.heal()
    send(device, job, first, 4)
    assert total(device) == 4
    for lost in set(model.sets) - {model.default_set,
                                   model.qps[first].counter_set}:
        del model.sets[lost]
