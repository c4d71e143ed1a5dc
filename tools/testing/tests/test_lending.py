# SPDX-License-Identifier: GPL-2.0
"""A device has few sets, so owners have them only while they need them."""

import pytest

from lab.guest import wait_for

from traffic import by_owner, run_job, send, set_of, total


@pytest.mark.slow
@pytest.mark.everything
def test_idle_owners_keep_their_totals_and_cost_nothing(lab):
    device = lab.mlx5()
    job, model = device.job(), device.model
    for number in range(1, 201):
        job.ask(*(["new-job", f"/job{number}"] if number <= 100
                  else ["new-tenant"]))
        qpn = job.create("init")
        send(device, job, qpn, number)
        job.destroy(qpn)
        if number % 50 == 0:
            job.ask("reopen")
    wait_for(lambda: len(model.sets) == 1, "the sets to come back")

    device.read()
    model.commands.clear()
    assert sorted(by_owner(device, "").values()) == list(range(1, 201))
    assert model.count_queries() == 3
    assert set_of(device, run_job(device, lab.netns("busy"), 2)[1])


@pytest.mark.kernel
@pytest.mark.lifetime
@pytest.mark.parametrize("how", ["owner", "auto", "by hand", "xrc",
                                 "xrc by hand"])
@pytest.mark.covered
def test_an_open_context_keeps_its_set(lab, how):
    """As UCX does, the job goes on counting in a set whose QP has gone."""
    device = lab.mlx5()
    model = device.model
    if how == "auto":
        device.auto("type on")
    job = device.job(cgroup=lab.cgroup("/ucx"))
    qpn = job.create("rtr", "xrc") if "xrc" in how else job.create()
    number = device.bind(qpn) if "by hand" in how else set_of(device, qpn)
    send(device, job, qpn, 2)
    job.destroy(qpn)
    device.read()

    assert set_of(device, run_job(device, lab.netns("next"), 4)[1]) != number
    model.sets[number]["packet_seq_err"] += 100
    assert by_owner(device) == {"/ucx": 102, "next": 4}
    job.ask("reopen")
    wait_for(lambda: number not in model.sets, "the set to go")
    assert by_owner(device) == {"/ucx": 102, "next": 4}


def test_binds_by_hand_do_not_use_up_the_device(lab):
    device = lab.mlx5(max_qp_cnt=3)
    job, qpn = run_job(device, None, 0)
    _, visitor = run_job(device, None, 0)
    for amount in 1000, 200, 30, 4:
        cntn = device.bind(qpn)
        assert not device.try_unbind(visitor, device.bind(visitor, cntn)).errno
        send(device, job, qpn, amount)
        assert [entry["packet_seq_err"] for entry in device.sets()] == [amount]
        send(device, job, qpn, amount)
        assert not device.try_unbind(qpn, cntn).errno
    assert device.bind(run_job(device, None, 0)[1]) != cntn
    assert total(device) == 2468


@pytest.mark.covered
def test_a_set_that_others_free_is_found(lab):
    lab.expect_log("no set for a QP|ALLOC_Q_COUNTER")
    device = lab.mlx5()
    # As if Ethernet had all the others.
    device.model.capabilities["max_qp_cnt"] = 1
    _, qpn = run_job(device, lab.netns("pod"), 0)
    assert not set_of(device, qpn)
    device.model.capabilities["max_qp_cnt"] = 2
    wait_for(lambda: set_of(device, qpn), "another try", 15)


@pytest.mark.covered
def test_a_small_device_serves_namespaces_first(lab):
    lab.expect_log("no set for a QP")
    device = lab.mlx5(max_qp_cnt=16)
    model, job = device.model, device.job()
    leavers = [run_job(device, None, 0, lab.cgroup(f"/leaver{number}"))[0]
               for number in range(3)]

    def fill(*command):
        """Returns how many got a set, and the QP that did not."""
        for count in range(16):
            job.ask(*command, f"/job{count}")
            if not set_of(device, qpn := job.create()):
                return count, qpn

    (jobs, waiting_job), (tenants, waiting_tenant) = (fill("new-job"),
                                                      fill("new-tenant"))
    assert (len(leavers) + jobs, tenants) == (11, 2)

    leavers.pop().exit()
    wait_for(lambda: set_of(device, waiting_tenant), "the namespace's turn")
    assert not set_of(device, waiting_job)

    # Nobody asks firmware about a QP that goes on waiting.
    model.commands.clear()
    leavers.pop().exit()
    wait_for(lambda: len(model.sets) == 13, "the set to go")
    assert not set_of(device, waiting_job) and not model.commands["QUERY_QP"]

    lab.reserve(0)
    wait_for(lambda: set_of(device, waiting_job), "the job's turn")
    assert not any(owner["uncounted_qps"]
                   for owner in device.owners().values())


def test_an_owners_total_comes_before_its_groups(lab):
    device = lab.mlx5(max_qp_cnt=5)
    lab.reserve(0)
    device.auto("type,pid on")
    lab.netns("forks")
    jobs = [run_job(device, "forks", 2) for _ in range(3)]
    run_job(device, lab.netns("late"), 20)
    assert len(device.model.sets) == 5

    send(device, jobs[0][0], jobs[0][0].create(kind="ud"), 100)
    assert by_owner(device) == {"forks": 106, "late": 20}
    assert ["pid" in entry for entry in device.sets("forks")] == [
        True, True, False]
    assert device.status()["healthy"] and total(device) == 126
