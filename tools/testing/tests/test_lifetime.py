# SPDX-License-Identifier: GPL-2.0
"""Modules and devices come and go under traffic and readers."""

import errno

import pytest

from lab.guest import CLASS, wait_for
from lab.nldev import NETLINK_RDMA

from traffic import run_job, total

pytestmark = pytest.mark.smp


def start_readers(lab):
    loop = ("sh -c 'while :; do rdma stat show; rdma stat qp; rdmastat netns; "
            f"cat {CLASS}/*/ports/1/hw_counters/*; sleep 0.2; done' "
            ">/dev/null 2>&1")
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


def test_loading_from_inside_rdma_link_add(stock):
    guest = stock.guest
    stock.spoilt = True
    guest.run("rmmod rdma_rxe && mkdir /run/modprobe.d && echo 'softdep "
              "rdma_rxe pre: rdmastat' >/run/modprobe.d/rdmastat.conf")
    device = stock.rxe()
    wait_for(lambda: "rxe provider attached" in guest.log(), "the provider")
    run_job(device, stock.netns("pod"), 10)
    assert total(device, "pod") == 10


def test_without_ib_cores_table(stock):
    guest = stock.guest
    stock.spoilt = True
    stock.expect_log("no single nldev_cb_table|netlink stays with ib_core")
    users = guest.list("/sys/module/ib_core/holders")
    guest.run(f"modprobe -r {' '.join(reversed(users))} 2>/dev/null; "
              "for lap in 1 2; do rmmod $(ls /sys/module/ib_core/holders) "
              "ib_core; done 2>/dev/null; objcopy --redefine-sym "
              "nldev_cb_table=hidden $(modinfo -n ib_core) /tmp/ib_core.ko && "
              "modprobe -a $(modinfo -F depends ib_core | tr , ' ') dummy && "
              "insmod /tmp/ib_core.ko")
    guest.load_drivers()
    device = stock.mlx5()
    device.model.fill()
    job, qpn = run_job(device, None, 0)
    device.bind(qpn)
    device.model.traffic(qpn, out_of_buffer=5)
    before = device.show()

    guest.load()
    assert "netlink stays with ib_core" in guest.log()
    assert device.show() == device.files() == before
    assert guest.json("rdmastat -j mr")
    guest.run(f"rdma stat set {device.link} optional-counters cc_rx_ce_pkts")
    assert device.show() == before | {"cc_rx_ce_pkts": 0}
    job.exit()
    assert device.files() == before
