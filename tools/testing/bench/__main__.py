# SPDX-License-Identifier: GPL-2.0
"""Usage: python3 -m bench KERNEL [CASE...]"""

import sys

from lab.build import Kernel
from lab.guest import Guest
from lab.qemu import accelerator

from . import failures, gpu, jobs, reads, scale
from .rig import CountingGuest, Rig

# With their CPUs. One emulates faster, and leaves a core to the model.
CASES = {case.__name__: (case, cpus) for case, cpus in [
    (reads.sets, 1), (reads.port, 1), (reads.containers, 1),
    (reads.scrape, 1), (reads.by_container, 1), (reads.mrs, 1),
    (reads.readers, 2), (jobs.qps, 1), (jobs.qps_and_reader, 2),
    (jobs.packets, 1), (jobs.instructions, 1), (scale.scale, 1),
    (scale.hardware_sets, 1), (jobs.owned_qps, 1), (scale.brief_owners, 1),
    (scale.many_owners, 1), (failures.healthy_job, 1), (failures.storm, 2),
    (failures.silence, 1), (gpu.devx, 1), (gpu.upgrade, 1)]}


def main(series: str, *names: str) -> None:
    if unknown := set(names) - set(CASES):
        sys.exit(f"no case is named {', '.join(unknown)}: "
                 f"choose from {', '.join(CASES)}")
    kernel = Kernel(series)
    kernel.build()
    print(f"Linux {kernel.release} on QEMU with {accelerator()[1]}. "
          "mlx5 is a model.\n", flush=True)
    for name in names or CASES:
        case, cpus = CASES[name]
        counting = case in (jobs.instructions, jobs.owned_qps)
        kind = CountingGuest if counting else Guest
        rig = Rig(kind(kernel, cpus=cpus))
        try:
            case(rig)
        finally:
            rig.guest.stop()


main(*sys.argv[1:])
