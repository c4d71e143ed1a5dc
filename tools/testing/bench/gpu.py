# SPDX-License-Identifier: GPL-2.0
"""What DEVX QPs, owners' bytes and an upgrade cost, in firmware commands."""

import time

from lab.device import Device
from lab.guest import wait_for
from lab.job import Job

from .rig import Rig, queries, report

CYCLES = 200
RELOAD = "/usr/local/libexec/rdmastat/modules reload"


def commands_a_life(device: Device, job: Job, kind: str) -> float:
    """Without the reads of counters, which destroys share."""
    job.ask("cycle-with", kind)
    job.ask("time-cycles", 1)
    device.model.commands.clear()
    job.ask("time-cycles", CYCLES)
    count: int = device.model.commands.total() - device.model.count_queries()
    return count / CYCLES


def devx(rig: Rig) -> None:
    device = rig.mlx5(roce=True)
    job = device.job(rig.netns("pod"))
    stock, ours = rig.in_turn(lambda: commands_a_life(device, job, "devx"), 1)
    reads = device.model.count_queries() / CYCLES
    report("A DEVX QP's life, in commands, once its owner has a set",
           f"{ours[0]:g}, and stock {stock[0]:g}; and {reads:.2f} reads for "
           "its failure", "no more", ours <= stock)

    def read() -> None:
        device.show("pod")

    for kind, name in ("devx", "DEVX"), ("init", "verbs"):
        figures = []
        for on in False, True:
            device.set_owner_bytes(on)
            figures.append(commands_a_life(device, job, kind))
        more = figures[1] - figures[0]
        report(f"With owner-bytes, a {name} QP's life",
               f"{more:g} more commands", "at most 4", more <= 4)

    job.devx()
    counts = []
    for on in False, True:
        device.set_owner_bytes(on)
        counts.append(min(queries(device, read) for _ in range(3)))
    report("With owner-bytes, an owner's read",
           f"{counts[1] - counts[0]} more commands", "at most 2",
           counts[1] - counts[0] <= 2)


def upgrade(rig: Rig) -> None:
    device = rig.mlx5(roce=True)
    rig.guest.load()
    job = device.job()
    job.ask("brief-jobs", 1000, "mr")
    for number in range(90):
        job.ask("new-job", f"/job{number}")
        for _ in range(50):
            job.devx()
    before = device.owners("--since 1h")
    device.model.commands.clear()

    start = time.monotonic()
    rig.guest.run(RELOAD, timeout=600)
    took = time.monotonic() - start
    wait_for(lambda: device.model.commands["QUERY_QP"] >= 4500, "the QPs", 600)
    kept = device.owners("--since 1h").keys() & before.keys()
    report("A reload under 90 jobs with 4,500 DEVX QPs, and 1,000 ended",
           f"{took:.1f} s, {device.model.commands.total()} commands, "
           f"{len(kept)} owners kept", f"all {len(before)}",
           len(kept) == len(before))
