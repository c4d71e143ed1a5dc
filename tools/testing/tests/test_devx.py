# SPDX-License-Identifier: GPL-2.0
"""QPs that applications make or move with firmware commands of their own."""

import errno
import os
import random

import pytest

from lab.guest import wait_for

from traffic import by_owner, run_job, send, set_of, shares, total

COUNTER_SET = {"RST2INIT_QP": 0x24, "RTS2RTS_QP": 0x24, "CREATE_DCT": 0x1c}


def misses(device):
    return {name: owner["uncounted_qps"] for name, owner
            in device.owners().items() if owner["missed_binds"]}


@pytest.mark.kernel
@pytest.mark.lifetime
def test_each_way_counts_for_its_owner(lab):
    device = lab.mlx5()
    model = device.model
    other = set_of(device, run_job(device, lab.netns("other"), 0)[1])
    pod, job = device.job(lab.netns("pod")), device.job(None, lab.cgroup("/j"))
    host = device.job()

    for tenant in pod, job, host:
        from_reset, from_init = tenant.create("reset"), tenant.create("init")
        tenant.ask("devx-move", from_reset, "up", 0)
        tenant.ask("devx-move", from_init, "rts")
        renamed = tenant.devx()
        tenant.ask("devx-move", renamed, "set", other)
        for power, qpn in enumerate([
                tenant.devx(), tenant.devx(model.default_set),
                tenant.devx(other), tenant.devx(0, "dci"),
                tenant.devx(0, "dct"), from_reset, from_init, renamed]):
            send(device, tenant, qpn, 1 << power)

    assert by_owner(device) == {"pod": 255, "/j": 255, "other": 0}
    assert (total(device, "pod"), shares(device)[0]["count"]) == (255, 255)
    assert total(device) == 3 * 255 and device.status()["healthy"]
    assert device.owners()["pod"]["qps"] == 8

    pod.kill()
    job.exit()
    wait_for(lambda: len(model.sets) == 2, "their sets to go")
    assert by_owner(device) == {"pod": 255, "/j": 255, "other": 0}


def test_a_qp_costs_no_command_once_its_owner_has_a_set(lab):
    device = lab.mlx5()
    job = device.job(lab.netns("pod"))
    job.devx()
    device.model.transcript = []
    job.devx()
    assert [name for name, _ in device.model.transcript
            if name not in device.model.queries] == [
        "CREATE_QP", "RST2INIT_QP", "INIT2RTR_QP", "RTR2RTS_QP"]


def test_an_applications_own_set_is_left_alone(lab):
    device = lab.mlx5()
    job = device.job(lab.netns("pod"))
    own, = job.ask("devx-alloc-set")
    of_verbs = job.create("reset")
    job.ask("devx-move", of_verbs, "up", own)
    qpns = [job.devx(own), job.devx(own, "dct"), of_verbs]
    lab.guest.run("rmmod rdmastat_mlx5 && modprobe rdmastat_mlx5")
    wait_for(lambda: device.model.commands["QUERY_DCT"], "the rescan")
    assert [set_of(device, qpn) for qpn in qpns] == [own] * 3
    assert misses(device) == {"pod": 3} and not device.status()["healthy"]
    assert "packet_seq_err" not in device.show("pod")

    job.ask("devx-move", qpns[0], "reset")
    job.ask("devx-move", qpns[0], "up", 0)
    job.ask("devx-destroy", qpns[1])
    job.destroy(of_verbs)
    send(device, job, qpns[0], 5)
    assert misses(device) == {"pod": 0} and total(device, "pod") == 5


@pytest.mark.kernel
def test_a_refusal_of_our_set_fails_no_job(lab):
    device = lab.mlx5()
    job = device.job(lab.netns("pod"))
    other = set_of(device, run_job(device, lab.netns("other"), 0)[1])
    device.model.shares_sets = False
    qpns = [job.devx(other), job.devx(0, "dct")]
    assert [device.model.qps[qpn].counter_set for qpn in qpns] == [0, 0]
    assert misses(device) == {"pod": 2} and not device.status()["healthy"]


def test_without_a_set_the_host_counts(lab):
    device = lab.mlx5()
    device.model.capabilities["max_qp_cnt"] = 1
    job = device.job(lab.netns("pod"))
    send(device, job, job.devx(), 9)
    assert total(device) == 9 and misses(device) == {"pod": 1}


def test_a_parameter_turns_it_off(lab):
    lab.tuned = True
    lab.guest.run("rmmod rdmastat_mlx5 && modprobe rdmastat_mlx5 devx=0")
    device = lab.mlx5()
    qpn = device.job(lab.netns("pod")).devx()
    assert device.model.qps[qpn].counter_set == 0 and qpn not in device.qps()
    assert "devx=0" in " ".join(device.status()["notes"])


@pytest.mark.lifetime
def test_a_qp_of_verbs_is_the_applications_until_its_reset(lab):
    device = lab.mlx5()
    job = device.job(lab.netns("pod"))
    taken, late = job.create("reset"), job.create("init")
    cntn = device.bind(taken)
    job.ask("devx-move", taken, "up", 0)
    assert set_of(device, taken) == cntn
    assert device.try_unbind(taken, cntn).errno == errno.EBUSY

    # The driver would wait for ever for an RTS of its own.
    second = device.bind(late)
    job.ask("devx-move", late, "rts")
    assert set_of(device, late) == second
    device.unbind(late, second)
    own = set_of(device, late)

    job.ask("devx-move", taken, "reset")
    job.move(taken, "rts")
    assert set_of(device, taken) == own not in (None, cntn, second)
    assert device.bind(taken) == set_of(device, taken)


@pytest.mark.kernel
@pytest.mark.lifetime
def test_the_driver_never_unbinds_a_qp_without_a_port(lab):
    """Linux 6.1 would read out of bounds."""
    device = lab.mlx5()
    job = device.job(lab.netns("pod"))
    seen, unseen = job.create_many(2, "reset")
    for qpn in seen, unseen:
        job.move(qpn, "bad-init")
    job.ask("devx-move", seen, "up", 0)
    own = set_of(device, seen)
    # The driver sends nothing for this, so the QP runs on.
    job.move(seen, "reset")
    wait_for(lambda: device.qps()[seen]["state"].lower() == "rts", "the truth")
    job.move(seen, "queried")
    with pytest.raises(RuntimeError):
        job.ask("devx-move", seen, "up", 0)
    # With our set, and then as it came.
    assert device.model.errors == ["RST2INIT_QP: a QP in state 3"] * 2
    device.model.errors.clear()
    assert set_of(device, seen) == own and own

    lab.guest.run("rmmod rdmastat_mlx5")
    job.ask("devx-move", unseen, "up", 0)
    lab.guest.run("modprobe rdmastat_mlx5")
    wait_for(lambda: misses(device) == {"pod": 1}, "the rescan")
    lab.guest.unload(keep=True)
    job.exit()
    lab.guest.load()


def test_verbs_work_after_devx_as_on_stock(lab):
    device = lab.mlx5()
    job = device.job(lab.netns("pod"))
    qpn = job.create()
    own = set_of(device, qpn)
    job.ask("devx-move", qpn, "reset")
    job.ask("devx-move", qpn, "up", 0)
    assert set_of(device, qpn) == own
    job.move(qpn, "err")

    refused = job.create("reset")
    cntn = device.bind(refused)
    device.model.refused = {"RST2INIT_QP"}
    with pytest.raises(RuntimeError):
        job.ask("devx-move", refused, "up", 0)
    device.model.heal()
    job.move(refused, "rts")
    assert set_of(device, refused) == cntn


@pytest.mark.kernel
@pytest.mark.lifetime
@pytest.mark.parametrize("end", ["destroy", "reset", "kill"])
def test_a_failure_names_its_peer(lab, end):
    device = lab.mlx5()
    job = device.job(None, lab.cgroup("/gpu"))
    qpn, stopped = job.devx(0, "rc", 9), job.devx()
    dct = job.devx(0, "dct")
    job.ask("devx-move", stopped, "err")
    listed = device.qps()
    assert [(listed[each]["owner"], listed[each]["state"].lower(),
             listed[each].get("peer")) for each in (qpn, dct)] == [
        ("/gpu", "rts", "lid:9"), ("/gpu", "rtr", None)]

    device.model.fail(qpn)
    if end == "kill":
        job.kill()
    else:
        job.ask(*{"destroy": ["devx-destroy", qpn],
                  "reset": ["devx-move", qpn, "reset"]}[end])
    record, = device.report()["failures"]
    assert [record[key] for key in ("lqpn", "owner", "peer", "cause")] == [
        qpn, "/gpu", "lid:9", "IBV_WC_RETRY_EXC_ERR"]
    assert (record["rqpn"], record["acked"]) == (77, "never")


def test_a_responders_event_names_a_roce_peer(lab):
    device = lab.mlx5(roce=True)
    qpn = device.job().devx(0, "rc", "::ffff:192.0.2.9")
    device.model.fail(qpn, "peer's wrong rkey")
    record, = wait_for(lambda: device.report()["failures"], "the record")
    assert (record["peer"], record["cause"]) == ("192.0.2.9",
                                                 "IBV_EVENT_QP_ACCESS_ERR")


@pytest.mark.kernel
@pytest.mark.series
def test_those_from_before_the_load_are_found(stock):
    device = stock.mlx5()
    pod, host = device.job(stock.netns("pod")), device.job()
    of_verbs = pod.create("reset")
    pod.ask("devx-move", of_verbs, "up", 0)
    qpns = [pod.devx(0, "rc", 9), pod.devx(0, "dct"), of_verbs]
    host.devx(host.learn_set())
    stock.guest.load()
    wait_for(lambda: misses(device) == {"pod": 3}, "the search")
    assert device.qps()[qpns[0]]["peer"] == "lid:9"
    assert "packet_seq_err" not in device.show("pod")

    send(device, pod, pod.devx(), 6)
    device.model.fail(qpns[0])
    pod.exit()
    assert by_owner(device) == {"pod": 6}
    assert [each["lqpn"] for each in device.report()["failures"]] == qpns[:1]


def fuzz(lab, seed, count):
    """What the job and firmware saw of each command."""
    device = lab.mlx5()
    model, job = device.model, device.job("pod")
    qpns = [job.devx(), job.devx(0, "dci"), job.devx(0, "dct"),
            job.create("init")]
    model.transcript = []
    answers = job.ask("devx-fuzz", seed, count, *qpns, timeout=3600)
    # The QPs' numbers differ, since the provider makes one.
    commands = {(name, request[:9] + request[12:])
                for name, request in model.transcript
                if name.endswith(("_QP", "_DCT"))
                and not name.startswith(("QUERY", "DESTROY", "DRAIN"))}
    # These are the job's own doing, and the answers show each.
    model.errors.clear()
    job.exit()
    lab.guest.unplug(model)
    return answers, commands


@pytest.mark.stress
def test_mutated_commands_do_what_they_do_on_stock(stock, soak):
    seed = int(os.environ["RDMASTAT_SEED"] or random.randrange(1, 10**6))
    print(f"RDMASTAT_SEED={seed}")
    count = 30_000 if soak else 1000
    stock.netns("pod")
    expected, sent = fuzz(stock, seed, count)
    stock.guest.run("modprobe rdmastat_mlx5")
    answers, commands = fuzz(stock, seed, count)
    assert answers == expected
    assert min(answers.count(0), answers.count(errno.EINVAL),
               answers.count(errno.EREMOTEIO)) > count / 20

    # Only the set of a whole command may differ.
    rewritten = commands - sent
    assert len(rewritten) > count / 100
    for name, request in rewritten:
        assert len(request) + 3 >= (0x80 if name == "CREATE_DCT" else 0x110)
        at = COUNTER_SET[name] - 3
        assert (name, request[:at] + b"\0" + request[at + 1:]) in sent
