# SPDX-License-Identifier: GPL-2.0
"""ODP counters, and who sees which MR."""

import errno
import time

import pytest

from lab.device import counters
from lab.guest import wait_for
from lab.job import NEW_RDMA_CORE, Job
from lab.mlx5_paging import PagingMlx5

PAGE = 4096
NAMES = ("page_faults", "page_invalidations", "page_prefetch")
OLD_RDMA = "/opt/clients/old/usr/bin/rdma"


def rxe_with_odp(lab):
    if lab.kernel.major < 7:
        pytest.skip("this kernel's Soft-RoCE has no ODP")
    lab.need_clients()
    return lab.rxe()


@pytest.fixture(params=["mlx5", "rxe"])
def odp(request, lab):
    if request.param == "rxe":
        return rxe_with_odp(lab)
    return lab.plug(PagingMlx5(lab.kernel))


def odp_job(device, netns=None):
    return Job(device.guest, device.name, netns,
               "" if device.model else NEW_RDMA_CORE)


def mrs(device, netns=None, rdma="rdma"):
    return {record["mrn"]: counters(record) for record in device.guest.json(
        f"{rdma} -j stat show mr", netns) if record["ifname"] == device.name}


def newest(device):
    listed = mrs(device)
    return tuple(listed[max(listed)][name] for name in NAMES)


def fault(device, job, region, first, pages):
    if device.model:
        device.model.page_fault(region.rkey, region.address + first * PAGE,
                                pages * PAGE)
    else:
        job.ask("touch", region.number, first, pages, job.create())


@pytest.mark.parametrize("how", ["sync", "async"])
@pytest.mark.covered
def test_prefetch_drop_and_fault(odp, how):
    job = odp_job(odp)
    region = job.register("odp", 256)
    assert newest(odp) == (0, 0, 0)
    job.ask("prefetch", region.number, 0, 256, how)
    wait_for(lambda: newest(odp) == (0, 0, 256), "the prefetch")
    job.ask("drop", region.number, 64, 64)
    fault(odp, job, region, 64, 16)
    wait_for(lambda: newest(odp)[0], "the fault")
    assert newest(odp) == (16, 64, 256)


@pytest.mark.kernel
@pytest.mark.covered
def test_handled_pair(odp):
    job = odp_job(odp)
    region = job.register("touched", 16)
    job.ask("drop", region.number, 0, 8)
    for page in 1, 2, 3:
        fault(odp, job, region, page, 1)
    wait_for(lambda: newest(odp)[0] == 3, "the faults")
    values = list(mrs(odp).values())[-1]
    if "page_faults_handled" not in values:
        assert odp.model and odp.guest.kernel.major < 7
        pytest.skip("this kernel's mlx5_ib does not count them")
    assert values["page_faults_handled"] == 3
    assert values["page_invalidations_handled"] >= 1


def test_implicit_mr(lab):
    device = lab.plug(PagingMlx5(lab.kernel))
    job = device.job()
    region = job.register("implicit", 64)
    job.ask("prefetch", region.number, 0, 32, "sync")
    fault(device, job, region, 40, 5)
    wait_for(lambda: newest(device)[0], "the fault")
    assert newest(device) == (5, 0, 32)
    assert " size implicit " in lab.guest.run("rdmastat mr").splitlines()[0]


@pytest.mark.kernel
@pytest.mark.covered
@pytest.mark.series
def test_equals_stock_with_old_and_new_iproute2(stock):
    stock.need_clients()
    guest, device = stock.guest, stock.plug(PagingMlx5(stock.kernel))
    job = device.job()
    job.ask("prefetch", job.register("odp", 8).number, 0, 8, "sync")
    guest.load()
    job.ask("prefetch", job.register("odp", 8).number, 0, 4, "sync")
    job.register("pinned", 1)

    ours = mrs(device)
    assert [values.get("page_prefetch") for values in ours.values()][-3:] == [
        8, 4, None]
    assert mrs(device, rdma=OLD_RDMA) == ours
    assert set(ours) == {record["mrn"] for record in guest.json(
        f"{OLD_RDMA} -j res show mr")}
    for rdma in "rdma", OLD_RDMA:
        for mrn, values in ours.items():
            record, = guest.json(f"{rdma} -j stat show mr mrn {mrn}")
            assert counters(record) == values

    guest.run("rmmod rdmastat_mlx5")
    assert mrs(device) == ours
    guest.unload()
    assert mrs(device, rdma=OLD_RDMA) == ours


@pytest.mark.kernel
def test_reregistering_can_make_and_unmake_odp(lab):
    device, pod = lab.plug(PagingMlx5(lab.kernel)), lab.netns("pod")
    job = device.job(pod)
    region = job.register("pinned", 4)
    job.ask("go-home")
    for kind in "odp", "pinned":
        job.ask("reregister", region.number, kind)
        _, values = mrs(device, pod).values()
        assert bool(values) == (kind == "odp")
    job.ask("deregister", region.number)
    assert len(mrs(device, pod)) == 1


@pytest.mark.covered
def test_each_sees_its_own(stock):
    device, guest = stock.rxe(), stock.guest
    red, blue = stock.netns("red"), stock.netns("blue")
    early = device.job(red)
    guest.load()
    early.register("pinned", 1)
    device.job(blue)
    device.job()

    everything = set(mrs(device))
    reds, blues = set(mrs(device, red)), set(mrs(device, blue))
    assert (len(reds), len(blues)) == (2, 1)
    assert reds | blues < everything and not reds & blues
    assert {record["mrn"]
            for record in guest.json("rdmastat -j mr", red)} == reds
    for netns, result in (blue, errno.ENOENT), (red, 0), (None, 0):
        assert device.nldev.ask("STAT_GET", netns, DEV_INDEX=device.index,
                                STAT_RES="RES_MR",
                                RES_MRN=min(reds)).errno == result


@pytest.mark.covered
def test_the_mr_that_thrashes_is_on_top(lab, odp):
    calm, busy = odp_job(odp), odp_job(odp, lab.netns("pod"))
    fault(odp, calm, calm.register("odp", 8), 0, 2)
    fault(odp, busy, busy.register("odp", 32), 0, 9)
    calm.register("odp", 1)
    wait_for(lambda: sum(values.get("page_faults", 0)
                         for values in mrs(odp).values()) == 11, "the faults")

    records = lab.guest.json("rdmastat -j mr")
    assert [record.get("page_faults") for record in records[:4]] == [
        9, 2, 0, None]
    top = records[0]
    assert (top["pid"], top["netns"], top["size"], top["ifname"]) == (
        busy.pid, "pod", 32 * PAGE, odp.name)
    assert mrs(odp)[top["mrn"]].items() <= top.items()
    assert (records[1]["pid"], "netns" in records[1]) == (calm.pid, False)
    text = lab.guest.run("rdmastat mr").splitlines()
    assert text[0].startswith(f"dev {odp.name} mrn {top['mrn']} size 131072 "
                              "netns pod inode ")
    assert text[2].split()[:2] == ["page_faults", "9"]


@pytest.mark.covered
def test_pingpong_prefetches(lab):
    device = rxe_with_odp(lab)
    # Soft-RoCE logs this if one end is killed while a message is under way.
    lab.expect_log("non-flush error status")
    pingpong = (f"{NEW_RDMA_CORE} /opt/clients/new/usr/bin/ibv_rc_pingpong "
                "-d rxe0 -g 1 -o -P -s 65536 -n 1000000")
    lab.guest.call("spawn", f"{pingpong} >/dev/null", None)
    wait_for(lambda: lab.guest.run("ss -Hltn"), "the server")
    lab.guest.call("spawn", f"{pingpong} 127.0.0.1 >/dev/null", None)
    wait_for(lambda: device.show()["rdma_recvs"] > 4, "traffic")
    assert [tuple(values[name] for name in NAMES)
            for values in mrs(device).values() if values] == [(0, 0, 16)] * 2


def test_rxe_counts_end_with_their_provider(lab):
    device = rxe_with_odp(lab)
    job = odp_job(device)
    old = job.register("odp", 4)
    lab.guest.run("rmmod rdmastat_rxe && modprobe rdmastat_rxe")
    fault(device, job, old, 0, 4)
    assert not any(mrs(device).values())
    fault(device, job, job.register("odp", 4), 0, 2)
    assert newest(device) == (2, 0, 0)


def test_a_long_dump_has_every_mr(lab):
    device = lab.rxe()
    device.job().ask("register-many", 400)
    reply = device.nldev.ask("STAT_GET", dump=True, DEV_INDEX=device.index,
                             STAT_RES="RES_MR")
    assert len(reply.records) > 1
    assert len({mr["RES_MRN"] for record in reply.records
                for mr in record["RES_MR"]}) == 401


@pytest.mark.slow
@pytest.mark.everything
def test_hidden_mrs_cost_linear_time(lab):
    device, pod = lab.rxe(), lab.netns("pod")
    host, tenant = device.job(), device.job(pod)

    def grow(thousands):
        for _ in range(thousands):
            host.ask("register-many", 990)
            tenant.ask("register-many", 10)

    def dump():
        start = time.monotonic()
        reply = device.nldev.ask("STAT_GET", pod, dump=True,
                                 DEV_INDEX=device.index, STAT_RES="RES_MR")
        return (time.monotonic() - start,
                sum(len(record["RES_MR"]) for record in reply.records))

    grow(10)
    small, seen = min(dump() for _ in range(3))
    assert seen == 101
    grow(90)
    large, seen = min(dump() for _ in range(3))
    assert seen == 1001
    print(f"10,000 MRs: {small:.3f} s; 100,000: {large:.3f} s")
    # Ten times the work. Quadratic time would be a hundred times.
    assert large < 35 * small
