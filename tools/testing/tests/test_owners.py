# SPDX-License-Identifier: GPL-2.0
"""Jobs and kernel users are owners, beside network namespaces."""

import errno
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.genl import Genl
from lab.guest import wait_for
from lab.job import in_cgroup
from lab.stalls import Stalls

from kernel_user import KernelUser
from traffic import (OTHER_SETS, SLURM, by_owner, run_job, send, set_of,
                     shares, total)

UNIT = "/system.slice/osd.service"


@pytest.mark.kernel
@pytest.mark.covered
def test_each_job_has_its_own_during_and_after_its_life(lab):
    guest, began = lab.guest, int(lab.guest.run("date +%s"))
    devices, jobs = lab.devices(), []
    for netns, cgroup, amount in [
        (None, "", 2), (None, lab.cgroup(f"{SLURM}/step_0"), 20),
        (None, lab.cgroup(f"{SLURM}/step_1"), 40),
        (None, lab.cgroup(UNIT), 200), (lab.netns("pod"), UNIT, 2000)
    ]:
        jobs += [run_job(device, netns, amount, cgroup)[0]
                 for device in devices]
    expected = {"slurm/7": 60, "osd.service": 200, "pod": 2000}

    for device in devices:
        assert by_owner(device, "") == expected
        assert shares(device)[0]["count"] == 2
        assert len(device.sets()) == len(device.namespaces()) == 1
        assert device.owners(netns="pod").keys() == {"pod"}
    inside = guest.json(f"{in_cgroup(UNIT)} rdma -j stat show")
    assert inside[0]["packet_seq_err"] == 2262
    assert {mr.get("owner") for mr in guest.json("rdmastat -j mr")} == {
        None, *expected}

    for job in jobs:
        job.exit()
    lab.remove_cgroup(SLURM)
    guest.run("ip netns delete pod")
    for device in devices:
        wait_for(lambda: by_owner(device, "") == {"osd.service": 200}, "ends")
        assert by_owner(device) == expected
        assert (shares(device)[0]["count"], total(device)) == (2, 2262)
    job = devices[0].owners("--since 10m")["slurm/7"]
    assert (job["kind"], job["exited"], job["cgroup"], job["comm"],
            job["user"]) == ("cgroup", True, SLURM, "verbs-job", "root")
    assert began <= job["start"] <= job["end"] <= time.time() + 5


@pytest.mark.covered
def test_a_tenant_makes_no_owners_in_its_subtree(lab):
    device = lab.mlx5()
    job = device.job()
    pod = "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-p.slice"
    owners = ["/user.slice/user-1000.slice/user@1000.service", SLURM,
              "/system.slice/n1_slurmstepd.scope/s5K1KKYAYG5D00", "/docker/c",
              pod.replace("-p.", "-pod1."), "/kubepods/besteffort/pod2", "/x"]
    for owner in owners:
        for below in "", "/a.slice/b", "/docker/slurmstepd.scope/job_8":
            job.ask("new-job", lab.cgroup(owner + below))
            job.create("init")
    job.ask("new-job", "/system.slice")
    job.create("init")
    assert {owner["cgroup"]: owner["qps"] for owner
            in device.owners().values()} == dict.fromkeys(owners, 3)


@pytest.mark.kernel
@pytest.mark.lifetime
def test_kernel_users_and_xrc_targets(stock):
    guest, device = stock.guest, stock.mlx5()
    model, movable = device.model, stock.kernel.waits_for_holders
    stock.expect_log("cannot leave their owners' sets")
    old = device.job()
    old_target = old.create("rtr", "xrc")

    with KernelUser(stock) as user:
        guest.load()
        wait_for(lambda: (owner := device.owners().get("lab_user"))
                 and owner["qps" if movable else "missed_binds"], "the scan")
        assert bool(set_of(device, user.qpn)) == movable
    assert shares(device)[0]["missed-binds"] == 1
    assert not device.status()["healthy"]
    old.destroy(old_target)
    assert device.status()["healthy"]

    job = device.job(stock.netns("pod"))
    target = job.create("rtr", "xrc")
    with KernelUser(stock) as user:
        assert device.try_bind(old.create(), cntn := device.bind(
            user.qpn)).errno == errno.EINVAL, "a user's QP joined the kernel's"
        device.unbind(user.qpn, cntn)
    device.auto("pid on")
    with KernelUser(stock) as user:
        model.traffic(user.qpn, packet_seq_err=3)
        model.traffic(target, packet_seq_err=40)
        key = shares(device)[-1]["owner-id"]
        alone, = Genl(guest).dump("owner-get", owner_kind=3, owner_id=key)
        assert {"name": "packet_seq_err", "value": 3} in alone["counter"]
        assert [mr["owner"] for mr in guest.json("rdmastat -j mr")
                if mr.get("comm") == "lab_user"] == ["lab_user"]
        assert by_owner(device) == {"lab_user": 3, "pod": 40}
        guest.unload()
        assert bool(set_of(device, user.qpn)) != movable
        # ib_core's auto mode now looks at the process of each set.
        assert "pid" in guest.run(f"rdma stat qp mode {device.link}")
        old.create()
        guest.load()
        assert (total(device, "pod"), total(device)) == (40, 43)


def test_every_kind_of_qp_is_counted_or_missed(lab):
    device = lab.mlx5(roce=True, dct=1)
    job = device.job(cgroup=lab.cgroup(SLURM))
    for kind in "rc", "uc", "ud", "xrc", "xrc-send":
        assert set_of(device, job.create("init", kind))
    job.create("reset", "dct")  # which is the host's
    job.ask("flow", job.create("init", "raw"), *job.ask("counters", "p0 b1"))
    job.create("reset", "rss")
    owner = device.owners()["slurm/7"]
    assert (owner["qps"], owner["missed_binds"]) == (6, 1)
    assert lab.guest.json("rdmastat -j flow")[0]["owner"] == "slurm/7"


def test_an_rss_qp_from_before_the_load_is_missed(stock):
    device = stock.mlx5(roce=True)
    for cgroup, kind in (SLURM, "rss"), (UNIT, "rc"):
        job = device.job(cgroup=stock.cgroup(cgroup))
        job.create("reset", "ud")
        job.create("reset", kind)
    stock.guest.load()
    wait_for(lambda: len(device.owners()) == 2, "the scan")
    assert {name: owner["missed_binds"] for name, owner
            in device.owners().items()} == {"slurm/7": 1, "osd.service": 0}


def test_the_host_of_soft_roce_is_counted_beside_a_busy_owner(lab):
    device, genl = lab.rxe(), Genl(lab.guest)
    device.set_lifespan(0)
    host = run_job(device, None, 2)
    pingpong = "ibv_rc_pingpong -d rxe0 -g 1 -s 64 -e -n 100000000"
    lab.guest.run("ip link set lo up", lab.netns("pod"))
    lab.guest.call("spawn", pingpong, "pod")
    wait_for(lambda: lab.guest.run("ss -Hltn", "pod"), "the server")
    lab.guest.call("spawn", f"{pingpong} 127.0.0.1", "pod")
    wait_for(lambda: by_owner(device)["pod"], "its traffic")

    seen = []
    for _ in range(5):
        send(device, *host, 10)
        seen.append([record["count"] for record in shares(device, genl)])
    assert [host for host, _ in seen] == [12, 22, 32, 42, 52]
    assert seen[-1][1] > seen[0][1]


@pytest.mark.covered
def test_auto_mode_splits_by_owner(lab, device):
    device.auto("type on")
    for cgroup, amount in (SLURM, 2), (SLURM, 4), (UNIT, 20):
        run_job(device, None, amount, lab.cgroup(cgroup))
    assert sorted(len(entry["lqpn"]) for entry in device.sets()) == [1, 2]
    assert by_owner(device) == {"slurm/7": 6, "osd.service": 20}


def test_owners_that_are_mixed_by_hand_count_for_the_host(lab, device):
    one = run_job(device, None, 2, lab.cgroup(SLURM))
    two = run_job(device, None, 20, lab.cgroup(UNIT))
    cntn = device.bind(one[1])
    send(device, *one, 4)
    device.bind(two[1], cntn)
    for job in one, two:
        send(device, *job, 100)

    assert device.sets()[0]["lqpn"] == [one[1], two[1]]
    assert by_owner(device) == {"slurm/7": 6, "osd.service": 20}
    assert shares(device)[0]["count"] == 200
    assert {(owner["missed_binds"], owner["uncounted_qps"])
            for owner in device.owners().values()} == {(1, 1)}
    assert "rdmastat owner" in device.status()["problems"][0]

    device.unbind(two[1], cntn)
    send(device, *two, 1000)
    assert by_owner(device) == {"slurm/7": 6, "osd.service": 1020}
    assert device.try_unbind(two[1], cntn).errno == errno.EINVAL
    assert total(device) == 1226


@pytest.mark.kernel
@pytest.mark.lifetime
def test_an_unload_takes_jobs_out_of_their_sets(lab):
    guest, device = lab.guest, lab.mlx5()
    lab.expect_log("1 QPs cannot leave their owners' sets")
    job, qpn = run_job(device, None, 10, lab.cgroup(SLURM))
    stuck = job.create("rtr")
    guest.unload()
    assert f"QP {stuck} stays in set" in guest.log()
    assert [entry["lqpn"] for entry in device.sets()] == [[stuck]]

    guest.load()
    wait_for(lambda: set_of(device, qpn), "the QP to be taken in")
    job.move(stuck, "rts")
    guest.unload()
    assert device.sets() == [] and len(device.model.sets) == 1
    device.unbind(qpn, device.bind(qpn))
    device.auto("type on")
    assert total(device) == 10


def test_an_unload_follows_the_verbs_that_overtake_it(lab):
    device, stalls = lab.mlx5(), Stalls(lab.guest)
    job = device.job(cgroup=lab.cgroup(SLURM))
    qpn, symbol = job.create("rtr"), "rdmastat:rdmastat_withdraw_jobs"
    stalls.hold(symbol)
    with ThreadPoolExecutor() as pool:
        try:
            unloading = pool.submit(lab.guest.unload)
            wait_for(lambda: stalls.holds(symbol), "the unload")
            job.move(qpn, "rts")
            job.create("reset")
        finally:
            stalls.release_all()
        unloading.result()
    assert device.sets() == [] and not set_of(device, qpn)


@pytest.mark.covered
def test_a_qp_that_cannot_be_moved_yet_is_reported(stock):
    device = stock.mlx5()
    job = device.job(cgroup=stock.cgroup(SLURM))
    qpn = job.create("rtr")
    stock.guest.load()
    wait_for(lambda: not device.status()["healthy"], "the scan")
    assert device.owners()["slurm/7"]["counters"] == {}
    job.move(qpn, "rts")
    assert device.status()["healthy"] and by_owner(device) == {"slurm/7": 0}


@pytest.mark.covered
def test_jobs_0_leaves_only_namespaces(stock):
    device = stock.mlx5()
    stock.load("jobs=0")
    run_job(device, stock.netns("pod"), 2, stock.cgroup(SLURM))
    _, qpn = run_job(device, None, 10, SLURM)
    with KernelUser(stock) as user:
        assert not set_of(device, qpn) and not set_of(device, user.qpn)
    assert by_owner(device) == {"pod": 2}
    assert "jobs=0" in device.status()["notes"][0]


@pytest.mark.kernel
@pytest.mark.covered
def test_rxe_owners_have_retries_and_timeouts(lab):
    device = lab.rxe()
    lab.expect_log("non-flush error status|no qp matches")
    names = ("completer_retry_err", "retry_exceeded_err",
             "retry_rnr_exceeded_err")
    lonely = device.job(lab.netns("pod"))
    lonely.ask("retries", 3, 0)
    qpn, peer = lonely.create_pair()
    lonely.destroy(peer)
    lonely.transfer(qpn, qpn, "unanswered")

    eager, qpn = run_job(device, None, 0, lab.cgroup(SLURM))
    eager.transfer(qpn, qpn, "read", 3, 4096)
    eager.ask("retries", 0, 2)
    eager.transfer(*eager.create_pair(), "unexpected")

    assert {name: [owner["counters"][each] for each in names]
            for name, owner in device.owners().items()} == {
        "pod": [3, 1, 0], "slurm/7": [0, 0, 1]}
    assert [device.show()[name] for name in names] == [3, 1, 1]
    assert [shares(device, name=name)[0]["count"] for name in names] == [0] * 3

    # The packets after one that was not expected are out of sequence.
    eager.ask("retries", 7, 3)
    eager.transfer(*eager.create_pair(), "unexpected", 1, 4096)
    retries = device.owners()["slurm/7"]["counters"][names[0]]
    assert retries == device.show()[names[0]] - 3 > 0


def test_soft_roce_owners_outlive_the_provider(lab):
    guest, device = lab.guest, lab.rxe()
    run_job(device, None, 10, lab.cgroup(SLURM))[0].exit()
    lab.remove_cgroup(SLURM)
    job = run_job(device, lab.netns("pod"), 200)
    guest.run("rmmod rdmastat_rxe")
    send(device, *job, 4)
    guest.run("modprobe rdmastat_rxe")
    wait_for(device.sets, "the QP to be taken in")
    send(device, *job, 1000)
    assert by_owner(device) == {"slurm/7": 10, "pod": 1200}
    assert (shares(device)[0]["count"], total(device)) == (4, 1214)

    # What was counted means nothing to a provider with other counters.
    other = lab.kernel.test_module("other_sets", OTHER_SETS)
    guest.run(f"rmmod rdmastat_rxe && insmod {other}")
    try:
        wait_for(device.sets, "the QP to be taken in")
        assert {name: owner["counters"] for name, owner
                in device.owners("--since 1h").items()} == {"pod": {"one": 1}}
    finally:
        guest.run("rmmod other_sets")


@pytest.mark.parametrize("kind", ["mlx5", "rxe"])
def test_a_move_leaves_each_holder_its_own(lab, kind):
    guest = lab.guest
    wait_for(lambda: not guest.attempt(
        "rdma system set netns exclusive").status, "exclusive mode")
    device = getattr(lab, kind)()
    if kind == "rxe" and not lab.rxe_disassociates():
        pytest.skip("this kernel's Soft-RoCE cannot change its namespace")
    # Stock Soft-RoCE cannot make its GSI QP a second time.
    lab.expect_log("rxe0: (rxe_create_qp|Couldn't)")
    device.set_lifespan(5000)
    run_job(device, None, 2)[0].exit()
    run_job(device, None, 10, lab.cgroup(SLURM))[0].exit()
    job, qpn = run_job(device, None, 0)

    move = f"rdma dev set {device.name} netns "
    if device.model:
        # ib_core ends the job's QP after it has removed us.
        device.model.silence("2RST_QP")
        moving = guest.call("spawn", move + lab.netns("pod"), None)
        wait_for(lambda: device.model.unanswered, "the QP's end")
        send(device, job, qpn, 100)
        device.model.heal()
        assert guest.call("finish", moving, False)[0] == 0
    else:
        send(device, job, qpn, 100)
        job.exit()
        guest.run(move + lab.netns("pod"))
    assert by_owner(device) == {"slurm/7": 10, "pod": 0}

    guest.run("ip netns attach home 1")
    guest.run(move + "home", "pod")
    assert by_owner(device) == {"slurm/7": 10, "pod": 0}
    assert (shares(device)[0]["count"], total(device)) == (102, 112)


def test_the_last_1024_ended_owners_are_kept(lab):
    device = lab.rxe()
    run_job(device, None, 10, lab.cgroup(SLURM))[0].exit()
    lab.remove_cgroup(SLURM)
    assert by_owner(device) == {"slurm/7": 10}

    job = device.job()
    job.ask("brief-jobs", 1023, "mr", timeout=300)
    assert by_owner(device)["slurm/7"] == 10
    job.ask("brief-jobs", 1)
    wait_for(lambda: "slurm/7" not in by_owner(device), "the oldest to go")
    host, *owners = shares(device)
    assert (len(owners), host["count"], total(device)) == (1024, 0, 10)
