# SPDX-License-Identifier: GPL-2.0
"""What watching for failures costs, when there are none and when all fail."""

import statistics
import time

from lab.device import Device
from lab.job import Job

from .jobs import cycles
from .rig import Rig, report, report_ratio

QPS = 10_000


def job_of(rig: Rig, device: Device, name: str) -> Job:
    return device.job(cgroup=rig.cgroup(f"/system.slice/{name}.scope"))


def healthy_job(rig: Rig) -> None:
    device = rig.mlx5()
    model, running, windows = device.model, [], []

    def destroy() -> float:
        job = job_of(rig, device, "healthy")
        job.create_many(QPS)
        model.commands.clear()
        time.sleep(20)
        running.append(model.commands.copy())
        model.commands.clear()
        start = time.monotonic()
        job.exit()
        windows.append((time.monotonic() - start,
                        model.commands["QUERY_Q_COUNTER"]))
        total: int = model.commands.total()
        return total

    stock, ours = rig.in_turn(destroy, 1)
    # Every 10 s, against wraps: the job's set and the default one.
    polls = running[1].pop("QUERY_Q_COUNTER", 0)
    report("A healthy job's 10,000 QPs, for 20 s: commands",
           f"{running[1].total()}, and {polls} polls", "0, and at most 6",
           not running[1] and polls <= 6)
    report_ratio("Destroying them, in commands: ours / stock", ours, stock,
                 at_most=1.05, unit="commands")
    seconds, reads = windows[1]
    print(f"    one read for {QPS / reads:.1f} destroys, or for "
          f"{1000 * seconds / reads:.0f} ms", flush=True)


def storm(rig: Rig) -> None:
    device = rig.mlx5()
    model = device.model
    rig.guest.load()
    other = job_of(rig, device, "other")
    qpns = job_of(rig, device, "storm").create_many(QPS)

    def tail() -> float:
        return statistics.quantiles(cycles(other, 500), n=100)[-1]

    idle = [tail() for _ in range(5)]
    model.commands.clear()
    for qpn in qpns:
        model.fail(qpn)
    start, busy = time.monotonic(), []
    device.show()
    while model.commands["QUERY_QP"] < QPS:
        busy.append(tail())
    rate = QPS / (time.monotonic() - start)
    report_ratio("Another job's QP cycle, 99th percentile: while 10,000 QPs "
                 "that failed are asked about / idle", busy,
                 [statistics.median(idle)] * len(busy), at_most=2)
    found = sum(device.owners()["storm.scope"]["qp_failures"].values())
    report("Failures found", f"{found}, at {rate:.0f} a second", str(QPS),
           found == QPS)


def silence(rig: Rig) -> None:
    device = rig.mlx5()

    def exit_time(silent: bool) -> float:
        job = device.job()
        for number in range(8):
            job.ask("new-job", f"/silent{number}")
            job.create_many(20)
        if silent:
            device.model.silence("QUERY_Q_COUNTER", "QUERY_QP")
        start = time.monotonic()
        job.exit()
        seconds = time.monotonic() - start
        device.model.heal()
        time.sleep(3)
        return seconds

    rig.guest.load()
    added = [exit_time(True) - exit_time(False) for _ in range(3)]
    report("What silent firmware adds to the exit of a process with 160 QPs "
           "in 8 sets", f"{max(added):.2f} s at most, in 3 rounds", "2 s",
           max(added) <= 2)
