# SPDX-License-Identifier: GPL-2.0
"""Modules and devices come and go under traffic and readers."""

import errno

from lab.guest import CLASS, wait_for
from lab.nldev import NETLINK_RDMA

from traffic import run_job, total


def start_readers(lab):
    loop = ("sh -c 'while :; do rdma stat show; rdma stat qp; rdmastat netns; "
            f"cat {CLASS}/*/ports/1/hw_counters/*; done >/dev/null 2>&1'")
    for netns in None, "pod":
        lab.guest.call("spawn", loop, netns)


def start_churn(lab, device):
    """A job that makes and destroys QPs until told to stop."""
    job = device.job("pod")
    job.ask("churn")
    return job


def test_reloads_under_load(lab):
    lab.netns("pod")
    devices = [lab.mlx5(), lab.rxe()]
    for device in devices:
        run_job(device, "pod", 10)
    churners = [start_churn(lab, device) for device in devices]
    start_readers(lab)

    for _ in range(2):
        lab.guest.run("rmmod rdmastat_mlx5 rdmastat_rxe && "
                      "modprobe -a rdmastat_mlx5 rdmastat_rxe")
        wait_for(lambda: not lab.guest.attempt(
            "rmmod rdmastat_mana rdmastat_mlx5 rdmastat_rxe 2>/dev/null; "
            "rmmod rdmastat").status, "rmmod")
        lab.guest.load()
    for job in churners:
        assert job.ask("stop-churn")[0] > 0
    assert [total(device) for device in devices] == [10, 10]


def test_unplug_under_load(lab):
    lab.netns("pod")
    devices = [lab.mlx5()] + ([lab.mana()] if lab.kernel.has_mana else [])
    devices[0].bind(run_job(devices[0], "pod", 10)[1])
    run_job(devices[0], "pod", 10)
    start_readers(lab)
    for device in devices:
        device.show()
        lab.guest.unplug(device.model)
    assert lab.guest.json("rdma -j stat show") == []


def test_open_files_outlive_us(lab):
    guest = lab.guest
    device = lab.mlx5()
    run_job(device, None, 10)
    stocks = guest.call("open_file", f"{device.folder()}/packet_seq_err")
    assert guest.call("reread", stocks) == "10\n"
    guest.unload()
    assert guest.call("reread", stocks) == "10\n"
    guest.load()
    assert guest.call("reread", stocks) == "10\n"
    guest.unplug(device.model)
    assert guest.call("reread", stocks) == errno.ENODEV


def test_half_read_dump_outlives_us(lab):
    guest, device = lab.guest, lab.rxe()
    device.job(lab.netns("pod")).create_many(1000, "init")
    request = device.nldev.encode("STAT_GET", dump=True, STAT_RES="RES_QP",
                                  DEV_INDEX=device.index).hex()
    sockets = [guest.call("begin_dump", NETLINK_RDMA, request, full)
               for full in (False, False, True)]

    def rest(number):
        return device.nldev.decode(bytes.fromhex(
            guest.call("finish_dump", sockets[number])))

    guest.unload()
    assert rest(0).errno == errno.ESTALE
    assert not rest(2).errno
    guest.load()
    assert rest(1).errno == errno.ESTALE
