# SPDX-License-Identifier: GPL-2.0
"""Record two samples of a busy machine, for tests/test_output.py."""

import json
import sys
from typing import Any

from . import demo
from .device import Device
from .genl import DUMPS, Genl
from .guest import Guest
from .job import Job
from .mlx5 import Mlx5
from .nldev import Nldev


def sample(guest: Guest) -> dict[str, Any]:
    dumps = {name: Genl(guest).dump(name) for name in DUMPS}
    for records in dumps.values():
        for record in records:
            if "counter" in record:
                record["counter"] = {counter["name"]: counter["value"]
                                     for counter in record["counter"]}
    return dumps


def processes(guest: Guest, jobs: list[Job]) -> dict[int, Any]:
    return {job.pid: {
        "comm": guest.read(f"/proc/{job.pid}/comm"),
        "cgroup": guest.read(f"/proc/{job.pid}/cgroup"),
        "inode": int(guest.run(f"stat -Lc %i /proc/{job.pid}/ns/net")),
    } for job in jobs}


def main(series: str) -> None:
    guest, mlx5, rxe = demo.start(series)
    names = "red", "blue"
    for name in names:
        guest.run(f"ip netns add {name}")
    model = Mlx5(guest.kernel, roce=True, max_qp_cnt=2)
    full = Device(guest, guest.plug(model), model)
    rxe.auto("pid on")

    red, soft, blue = mlx5.job("red"), rxe.job("blue"), full.job("blue")
    nameless = Job(guest, mlx5.name, launcher="unshare -n")
    red_qp, soft_qp, nameless_qp = (job.create()
                                    for job in (red, soft, nameless))
    blue.ask("flow", blue.create("init", "raw"),
             *blue.ask("counters", "p0 b1"))
    red.register("pinned", 2)
    red.register("odp", 8)
    region = red.register("odp", 64)

    samples = []
    for amount in 10, 3000:
        mlx5.model.traffic(red_qp, packet_seq_err=amount)
        mlx5.model.traffic(nameless_qp, rx_write_requests=900 * amount)
        mlx5.model.port.update(np_cnp_sent=7 * amount)
        mlx5.model.page_fault(region.rkey, region.address + amount // 1000
                              * 16 * 4096, 16 * 4096)
        soft.transfer(soft_qp, soft_qp, "write", amount // 10)
        for counts in model.flow_counters.values():
            counts.update(packets=amount, bytes=1500 * amount)
        samples.append(sample(guest))
        model.refused = {"PPCNT"}

    recording = {
        "devices": [[each[key] for key in ("DEV_INDEX", "DEV_NAME",
                                           "PORT_INDEX")]
                    for each in Nldev(guest).ask("GET", dump=True).records],
        "names": {name: int(guest.run(f"stat -c %i /run/netns/{name}"))
                  for name in names},
        "processes": processes(guest, [red, soft, blue, nameless]),
        "samples": samples,
    }
    guest.stop()
    with open(sys.argv[2], "w") as file:
        print(json.dumps(recording, indent=0), file=file)


if __name__ == "__main__":
    main(sys.argv[1])
