# SPDX-License-Identifier: GPL-2.0
"""make demo: all three kinds of device in one guest, and their counters."""

import sys

from .build import Kernel
from .device import Device
from .guest import CGROUPS, CLASS, Guest, wait_for
from .mana import Mana
from .mlx5 import Mlx5
from .mlx5_paging import PagingMlx5

TENANTS = {"red": 100, "blue": 20}
SLURM_JOB = "/system.slice/slurmstepd.scope/job_4711"


def say(text: str) -> None:
    print(f"\r\n== {text}", end="\r\n", flush=True)


def start(series: str, shell: bool = False) -> tuple[Guest, Device, Device]:
    """Boot a guest with rdmastat loaded. Returns it, mlx5 and Soft-RoCE."""
    kernel = Kernel(series)
    say(f"Building rdmastat for Linux {kernel.release}")
    kernel.build()
    say("Booting a guest. Soft-RoCE is real; mlx5 and MANA are models")
    guest = Guest(kernel, shell)
    guest.load_drivers()

    model = PagingMlx5(kernel)
    mlx5 = Device(guest, guest.plug(model), model)
    model.port.update(np_cnp_sent=17, rp_cnp_handled=12)
    if kernel.has_mana:
        mana = Mana()
        mana.port.update(requester_timeout=3, tx_packets=5000, rx_packets=4990)
        mana.adapter.update(sent_cnps=9)
        guest.plug(mana)
    rxe = Device(guest, guest.add_rxe())

    say("modprobe rdmastat")
    guest.load()
    return guest, mlx5, rxe


def use_odp(mlx5: Device) -> None:
    job = mlx5.job("red")
    region = job.register("odp", 256)
    job.ask("prefetch", region.number, 0, 256, "sync")
    job.ask("drop", region.number, 0, 64)
    mlx5.model.page_fault(region.rkey, region.address, 16 * 4096)


def count_flow(guest: Guest) -> None:
    model = Mlx5(guest.kernel, roce=True)
    job = Device(guest, guest.plug(model), model).job("blue")
    job.ask("flow", job.create("init", "raw"), *job.ask("counters", "p0 b1"))
    for counts in model.flow_counters.values():
        counts.update(packets=1000, bytes=1_500_000)


def die_under_slurm(mlx5: Device) -> None:
    guest, folder = mlx5.guest, CGROUPS + SLURM_JOB
    guest.run(f"mkdir -p {folder}")
    job = mlx5.job(cgroup=SLURM_JOB)
    qpn = job.dial(7)
    mlx5.model.acknowledge(qpn, 1000)
    mlx5.model.traffic(qpn, local_ack_timeout_err=7)
    mlx5.model.fail(qpn, flushed=0)
    job.exit()
    wait_for(lambda: not guest.attempt(f"rmdir {folder}").status, "its end")


def main(series: str) -> None:
    guest, mlx5, rxe = start(series)

    def show(command: str) -> None:
        print(f"\n$ {command}\n{guest.run(command)}", end="", flush=True)

    say("Traffic on the host, and in two containers that share its devices")
    pingpong = "ibv_rc_pingpong -d rxe0 -g 1 -s 64 -n"
    listening = "until ss -Hltn | grep -q .; do sleep 0.1; done"
    for netns, count in [(None, 50), *TENANTS.items()]:
        if netns:
            guest.run(f"ip netns add {netns} && ip -n {netns} link set lo up")
        guest.run(f"{pingpong} {count} & {listening}; "
                  f"{pingpong} {count} 127.0.0.1 && wait $!", netns)
        qpn = mlx5.job(netns).create()
        mlx5.model.traffic(qpn, packet_seq_err=count // 10)
        print(f"{netns or 'host'}: {count} round trips on rxe0, "
              f"{count // 10} sequence errors on mlx5_0")

    say("The host sees the sum (counters at zero are left out here)")
    moving = "| grep -v '^ .* 0 *$' | grep ."
    show(f"rdma stat show {moving}")
    show(f"cd {CLASS}; grep -r '^[1-9]' --exclude=lifespan "
         "*/ports/*/hw_counters" + " */hw_counters" * guest.kernel.has_mana)

    say("Each container sees its own")
    for netns in TENANTS:
        show(f"ip netns exec {netns} rdma stat show {moving}")

    say("And the host sees who causes what")
    show("rdmastat netns")

    say("A job in red pages memory on demand, and one in blue counts a flow")
    use_odp(mlx5)
    count_flow(guest)
    show("rdma stat show mr")
    show("rdmastat mr | head -n 3")
    show("rdmastat flow")

    say("A job in Slurm's cgroup loses its peer, and dies. Afterwards:")
    die_under_slurm(mlx5)
    show("rdmastat doctor mlx5_0 1")
    show("rdmastat owner --since 10m --owner slurm/4711")
    show("rdmastat failures -d mlx5_0")
    guest.stop()


if __name__ == "__main__":
    main(sys.argv[1])
