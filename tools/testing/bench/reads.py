# SPDX-License-Identifier: GPL-2.0
"""What reading costs."""

import time

from lab.device import Device, outlast_default_lifespan
from lab.mlx5 import Mlx5
from lab.mlx5_ethernet import EthernetMlx5
from lab.node_exporter import costs_of_scrapes, node_exporter

from .rig import Rig, port_read, queries, report, report_ratio

CONTAINERS = 200


def cold_queries(device: Device, netns: str | None = None) -> int:
    """The first read keeps the poll for wraps out of the second."""
    device.read()
    outlast_default_lifespan()
    return queries(device, lambda: device.read(netns))


def sets(rig: Rig) -> None:
    device = rig.mlx5(max_qp_cnt=255)
    for qpn in device.job().create_many(128):
        device.bind(qpn)
    stock, ours = rig.in_turn(lambda: rig.time(
        port_read(device), 15 if rig.guest.modules() else 1), 5)
    report_ratio("Port read, 128 sets: stock / ours", stock, ours, at_least=60)
    stock, ours = rig.in_turn(lambda: cold_queries(device), 1)
    report("The same, in commands", f"{ours[0]}, and stock {stock[0]}", "131",
           ours == [131])


def port(rig: Rig) -> None:
    device = rig.mlx5()
    report_ratio("Walk of hw_counters: stock / ours", *rig.in_turn(
        lambda: rig.time(f"files {device.folder()}", 15), 7), at_least=10)
    report_ratio("Port read, no sets: stock / ours", *rig.in_turn(
        lambda: rig.time(port_read(device), 30), 7), at_least=1)


def scrape(rig: Rig) -> None:
    guest = rig.guest
    for name, kind in {"InfiniBand": Mlx5, "RoCE": EthernetMlx5}.items():
        model = rig.plug(kind(rig.kernel)).model
        guest.unload()
        with node_exporter(guest):
            stock = costs_of_scrapes(guest, model, 5)
            guest.load()
            ours = costs_of_scrapes(guest, model, 21)
        report(f"node_exporter's scrape, {name}, in commands",
               f"{ours[10]} ({ours[0]} to {ours[-1]}), and stock {stock[2]}",
               "at most 8", ours[10] <= 8)
        guest.unplug(model)


def containers(rig: Rig) -> None:
    guest, alone, crowded = rig.guest, rig.mlx5(), rig.mlx5(max_qp_cnt=255)
    guest.load()
    pod = rig.netns("pod")
    for device in alone, crowded:
        device.job(pod).create()
    others = crowded.job()
    for _ in range(CONTAINERS - 1):
        others.ask("new-tenant")
        others.create()

    times = [[rig.time(port_read(device), 30, pod)
              for device in (crowded, alone)] for _ in range(7)]
    report_ratio(f"A container's read: among {CONTAINERS} / alone",
                 [pair[0] for pair in times], [pair[1] for pair in times],
                 at_most=1.2)
    count = cold_queries(crowded, pod)
    report("The same, in commands", str(count), "1", count == 1)

    guest.unplug(alone.model)
    crowded.show()
    count = queries(crowded, lambda: guest.run("rdmastat metrics"))
    in_use = crowded.status()["sets"]
    report(f"rdmastat metrics, {CONTAINERS} containers",
           f"{count} commands for {in_use} sets", "S + 5", count == in_use + 5)


def by_container(rig: Rig) -> None:
    """What the host's reads pay for it. Stock has no set, and no such view."""
    device, tenants = rig.mlx5(), 0
    job = device.job()
    works = {"Port read": port_read(device),
             "Walk of hw_counters": f"files {device.folder()}"}
    stock = {name: [rig.time(work, 9) for _ in range(5)]
             for name, work in works.items()}
    rig.guest.load()
    for wanted in 33, 110:
        for tenants in range(tenants + 1, wanted + 1):
            job.ask("new-tenant")
            job.create("init")
        for name, work in works.items():
            report_ratio(f"{name}: ours with {tenants} containers / stock",
                         [rig.time(work, 9) for _ in range(5)], stock[name])
        count = cold_queries(device)
        report("The port read, in commands", str(count), "S + 3",
               count == tenants + 3)


def mrs(rig: Rig) -> None:
    guest, device = rig.guest, rig.rxe()
    guest.load()
    device.job().ask("register-many", 20_000, timeout=600)

    def seconds(command: str) -> float:
        start = time.monotonic()
        guest.run(f"{command} >/dev/null")
        return time.monotonic() - start

    commands = "rdmastat mr", "rdma stat show mr"
    for command in commands:
        assert guest.run(command).count(" mrn ") > 20_000
    ours, theirs = zip(*[map(seconds, commands) for _ in range(7)])
    report_ratio("20,000 MRs: " + " / ".join(commands), ours, theirs,
                 at_most=1.5)


def readers(rig: Rig) -> None:
    guest, device = rig.guest, rig.mlx5()
    guest.load()
    device.set_lifespan(100)
    pids = [guest.call("spawn", f"stopwatch 0 1000 {port_read(device)}", None)
            for _ in range(32)]
    start = time.monotonic()
    refreshes = queries(device, lambda: time.sleep(5)) / 3
    lifespans = (time.monotonic() - start) / 0.1
    for pid in pids:
        assert guest.call("finish", pid, True)[0] == -9, "a reader has failed"
    report("32 readers at once",
           f"{refreshes:.0f} refreshes in {lifespans:.0f} lifespans",
           "one a lifespan", refreshes <= lifespans + 1)
