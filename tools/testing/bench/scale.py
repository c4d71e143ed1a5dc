# SPDX-License-Identifier: GPL-2.0
"""How time and memory grow with the number of things."""

import time
from collections.abc import Callable

from lab.device import Device
from lab.genl import NETLINK_GENERIC, Genl
from lab.job import Job
from lab.nldev import NETLINK_RDMA

from .rig import Rig, netlink, report, report_ratio

ROUNDS = 5
QP_CACHE = "/sys/kernel/slab/rdmastat_qp"


def in_own_cache(rig: Rig) -> int:
    """The kernel may merge it with another, so slabinfo need not name it."""
    if not rig.guest.modules():
        return 0
    objects, size = (int(rig.guest.read(f"{QP_CACHE}/{name}").split()[0])
                     for name in ("objects", "slab_size"))
    return objects * size


def kernel_memory(rig: Rig) -> int:
    """Live objects of kmalloc and our cache, larger ones, and vmalloc."""
    time.sleep(2)
    rig.guest.drain_slabs()
    slabs, summary = rig.guest.call("read_files",
                                    ["/proc/slabinfo", "/proc/meminfo"])
    caches = [line.split() for line in slabs.splitlines()[2:]]
    info = {line.split(":")[0]: int(line.split()[1]) * 1024
            for line in summary.splitlines()}
    in_slabs = sum(int(cache[5]) * int(cache[14]) * 4096 for cache in caches)
    return info["Slab"] - in_slabs + info["VmallocUsed"] + sum(
        int(cache[1]) * int(cache[3]) for cache in caches
        if cache[0].startswith("kmalloc-")) + in_own_cache(rig)


def freed_by_unloading(rig: Rig) -> int:
    before = kernel_memory(rig)
    rig.guest.unload()
    return before - kernel_memory(rig)


def make_sets(device: Device, job: Job, count: int) -> None:
    requests = [device.nldev.encode(
        "STAT_SET", DEV_INDEX=device.index, PORT_INDEX=1, STAT_RES="RES_QP",
        STAT_MODE=2, RES_LQPN=qpn) for qpn in job.create_many(count, "init")]
    assert not any(reply.errno for reply in device.nldev.send(requests))


def make_qps(device: Device, job: Job, count: int) -> None:
    job.create_many(count, "init")


def make_mrs(device: Device, job: Job, count: int) -> None:
    job.ask("register-many", count, timeout=600)


def make_namespaces(device: Device, job: Job, count: int) -> None:
    for _ in range(count):
        job.ask("new-tenant")
        job.create("init")


def scale(rig: Rig) -> None:
    guest, device, pod = rig.guest, rig.rxe(), rig.netns("pod")

    def nldev_dump(kind: str) -> str:
        return netlink(NETLINK_RDMA, device.nldev.encode(
            "STAT_GET", dump=True, DEV_INDEX=device.index, STAT_RES=kind))

    def measure(make: Callable[[Device, Job, int], None], count: int,
                dump: Callable[[], str]) -> tuple[list[float], int]:
        guest.load()
        job = device.job(pod)
        job.create("init")
        make(device, job, count)
        times = [rig.time(dump(), 5) for _ in range(ROUNDS)]
        memory = freed_by_unloading(rig)
        job.exit()
        return times, memory

    fixed = measure(make_qps, 0, lambda: nldev_dump("RES_QP"))[1]
    for name, make, few, limit, dump in [
        ("sets", make_sets, 400, 4096, lambda: nldev_dump("RES_QP")),
        ("QPs", make_qps, 1000, 256, lambda: nldev_dump("RES_QP")),
        ("MRs", make_mrs, 3000, 0, lambda: nldev_dump("RES_MR")),
        ("namespaces", make_namespaces, 100, 0, lambda: netlink(
            NETLINK_GENERIC, Genl(guest).encode("netns-get"))),
    ]:
        small, large = measure(make, few, dump), measure(make, few * 10, dump)
        report_ratio(f"Dump of {few * 10} {name} / of {few}", large[0],
                     small[0], at_most=12)
        ratio = (large[1] - fixed) / (small[1] - fixed)
        each = (large[1] - fixed) / (few * 10)
        report("The same, in memory", f"{ratio:.1f}x, {each:.0f} bytes each",
               "at most 12x" + f" and {limit} bytes" * bool(limit),
               ratio <= 12 and each <= (limit or each))


def hardware_sets(rig: Rig) -> None:
    """These stay when we are unloaded, so see what making them takes."""
    device = rig.mlx5(max_qp_cnt=255)
    rig.guest.load()
    qpns = device.job().create_many(250)
    before = kernel_memory(rig)
    for qpn in qpns:
        device.bind(qpn)
    each = (kernel_memory(rig) - before) / len(qpns)
    report("Memory of an mlx5 set, ib_core's part included",
           f"{each:.0f} bytes", "at most 4096", each <= 4096)


def time_metrics(rig: Rig) -> float:
    start = time.monotonic()
    rig.guest.run("rdmastat metrics >/dev/null")
    return time.monotonic() - start


def many_owners(rig: Rig) -> None:
    """A tenth of them first, and then all."""
    device = rig.mlx5()
    rig.guest.load()
    brief, live = device.job(), device.job()
    times, sizes = [], []
    for num_live, num_ended in (11, 100), (99, 900):
        brief.ask("brief-jobs", num_ended, timeout=1200)
        for _ in range(num_live):
            live.ask("new-tenant")
            live.create()
        time.sleep(3)
        times.append([time_metrics(rig) for _ in range(ROUNDS)])
        sizes.append([int(rig.guest.run(f"rdmastat metrics {option} | "
                                        "grep -vc '^#'"))
                      for option in ("", "--no-zeros")])
    owners = device.owners("--since 1h").values()
    assert sum(owner["exited"] for owner in owners) == 1000
    report_ratio("rdmastat metrics with 110 live and 1,000 ended owners, "
                 "over that with a tenth", times[1], times[0], at_most=10)
    print("    {} series, and {} with --no-zeros".format(*sizes[1]))


def brief_owners(rig: Rig) -> None:
    """The list of those that have ended is full before the first figure."""
    device = rig.rxe()
    rig.guest.load()
    job, used = device.job(), []
    for count in 2000, 4000, 4000:
        job.ask("brief-jobs", count, timeout=1200)
        # A cgroup is noticed to have gone within 2 s, and freed after that.
        time.sleep(3)
        used.append(kernel_memory(rig))
    assert len(device.owners("--since 1h")) == 1024
    each = (used[-1] - used[0]) / 8000
    report("Memory after 2,000, 6,000 and 10,000 owners have come and gone",
           ", ".join(f"{(now - used[0]) / 1024:+.0f} KiB" for now in used)
           + f": {each:.0f} bytes an owner", "flat, at most 32", each <= 32)
