# SPDX-License-Identifier: GPL-2.0
"""What being counted costs a job."""

import re
import statistics
import time

from lab.device import Device
from lab.job import Job

from .rig import Rig, port_read, report, report_ratio

PERFTEST = "/opt/clients/other/usr"
PROBES = "/sys/kernel/tracing/enabled_functions"


def busy_job(rig: Rig) -> tuple[Device, Job]:
    device = rig.mlx5()
    rig.guest.load()
    job = device.job(rig.netns("pod"))
    job.create_many(10_000, "init")
    return device, job


def cycles(job: Job, count: int) -> list[float]:
    return [each / 1e9 for each in job.ask("time-cycles", count)]


def qps(rig: Rig) -> None:
    device, job = busy_job(rig)

    def commands() -> float:
        device.read()
        device.model.commands.clear()
        cycles(job, 20)
        count: int = (device.model.commands.total()
                      - device.model.count_queries())
        return count / 20

    stock, ours = rig.in_turn(
        lambda: statistics.median(cycles(job, 200)), 21)
    report_ratio("QP create, RTS and destroy, 10,000 live: ours / stock",
                 ours, stock, at_most=1.05)
    stock, ours = rig.in_turn(commands, 1)
    report("The same, in commands other than reads of counters",
           f"{ours[0]:g}, and stock {stock[0]:g}", "no more", ours <= stock)


def qps_and_reader(rig: Rig) -> None:
    guest, (device, job) = rig.guest, busy_job(rig)

    def tail() -> float:
        return statistics.quantiles(cycles(job, 500), n=100)[-1]

    idle, busy = [], []
    for _ in range(9):
        idle.append(tail())
        reader = guest.call("spawn", f"stopwatch 0 0 {port_read(device)}",
                            None)
        busy.append(tail())
        assert guest.call("finish", reader, True)[0] == -9
    report_ratio("QP cycle, 99th percentile: a reader in a loop / idle",
                 busy, idle, at_most=2)


def perftest(rig: Rig, program: str, options: str) -> float:
    """The client's one number. Both ends sleep, as they share a CPU."""
    rig.guest.run("ip link set lo up", "pod")
    command = (f"LD_LIBRARY_PATH={PERFTEST}/lib/x86_64-linux-gnu "
               f"{PERFTEST}/bin/{program} -d rxe0 -x 1 -F -e {options}")
    result = rig.guest.attempt(
        f"{command} >/dev/null & until ss -Hltn | grep -q .; do sleep 0.05; "
        f"done; {command} 127.0.0.1 && wait $!", "pod", 300)
    assert not result.status, result
    return float(result.out.split()[-1])


def message_time(rig: Rig) -> float:
    return 1e-6 / perftest(rig, "ib_send_bw",
                           "-s 4096 -n 5000 --output=message_rate")


def latency(rig: Rig) -> float:
    return 1e-6 * perftest(rig, "ib_send_lat", "-n 3000 --output=latency")


def packets(rig: Rig) -> None:
    guest, device = rig.guest, rig.rxe()
    guest.load()
    device.job().create()
    time.sleep(1.5)
    armed = len(re.findall(r"rxe_\w+_(?:pkt|packet) ", guest.read(PROBES)))
    report("Probes on Soft-RoCE's packets while no set exists", str(armed),
           "0", not armed)
    rig.netns("pod")

    for name, measure in (("ib_send_bw, time a message", message_time),
                          ("ib_send_lat", latency)):
        stock, ours = rig.in_turn(lambda: measure(rig), 15)
        assert device.show("pod")["sent_pkts"], "it was not counted"
        report_ratio(f"{name}: counted / stock", ours, stock, at_most=1.05)


def executed(rig: Rig) -> int:
    """By tasks, and so not while all of them wait for the model."""
    line, = (line for line in rig.guest.read("/proc/schedstat").splitlines()
             if line.startswith("cpu0 "))
    return int(line.split()[7])


def instructions_a_cycle(rig: Rig, job: Job, count: int) -> float:
    start = executed(rig)
    job.ask("time-cycles", count)
    return (executed(rig) - start) / count


def owned_qps(rig: Rig) -> None:
    """In a CountingGuest: a job under Slurm, which has its set."""
    device = rig.mlx5()
    cgroup = rig.cgroup(
        "/system.slice/slurmstepd.scope/job_1/step_0/user/task_0")
    job = device.job(cgroup=cgroup)
    commands: list[float] = []

    def measure() -> float:
        cycles(job, 20)
        assert not rig.guest.modules() or device.owners()["slurm/1"]["sets"]
        device.model.commands.clear()
        figure = instructions_a_cycle(rig, job, 2000)
        commands.append((device.model.commands.total()
                         - device.model.count_queries()) / 2000)
        return figure

    def set_up() -> float:
        other = device.job(cgroup=cgroup)
        start = executed(rig)
        other.create_many(1000)
        figure = (executed(rig) - start) / 1000
        other.exit()
        return figure

    stock, ours = rig.in_turn(set_up, 9)
    report_ratio("A job's QP create and RTS, in instructions: ours / stock",
                 ours, stock, at_most=1.02, unit="instructions")
    # Destroys share a read of the set, and may cost that much more.
    stock, ours = rig.in_turn(measure, 3)
    report_ratio("With its destroy", ours, stock, at_most=1.05,
                 unit="instructions")
    report("The same, in commands other than those reads", " or ".join(
        f"{count:g}" for count in set(commands)), "as on stock",
        len(set(commands)) == 1)


def instructions(rig: Rig) -> None:
    """The same in a CountingGuest, as a few percent are lost in noise."""
    rxe, job = rig.rxe(), busy_job(rig)[1]

    for name, measure in (
            ("QP create, RTS and destroy",
             lambda: instructions_a_cycle(rig, job, 1000)),
            ("ib_send_bw, a message", lambda: message_time(rig) * 1e9),
            ("ib_send_lat", lambda: latency(rig) * 1e9)):
        stock, ours = rig.in_turn(measure, 3)
        report_ratio(f"{name}, in instructions: ours / stock", ours, stock,
                     at_most=1.05, unit="instructions")
    assert rxe.show("pod")["sent_pkts"], "it was not counted"
