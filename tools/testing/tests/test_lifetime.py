# SPDX-License-Identifier: GPL-2.0
"""Modules and devices come and go under traffic and readers."""

import errno
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.device import Device
from lab.genl import NETLINK_GENERIC, Genl
from lab.guest import CLASS, wait_for
from lab.nldev import NETLINK_RDMA

from load import start_readers, under_load
from traffic import one_file, promptly, run_job, send, total

pytestmark = pytest.mark.smp
BIG = 0xd0000000
GSI_OF_PORT_1 = 1 << 24 | 1


@pytest.mark.covered
@pytest.mark.everything
def test_rename_under_load(lab):
    lab.netns("pod")
    devices = lab.devices()
    with under_load(lab, devices) as laps:
        for lap, name in enumerate(["first", "second", "third"]):
            # Or all the renames could end before the first lap.
            wait_for(lambda: len(laps) > lap, "a lap of traffic", 120)
            for device in devices:
                lab.guest.run(f"rdma dev set {device.name} name "
                              f"{name}{device.index}")
                device.name = f"{name}{device.index}"
    for device in devices:
        assert total(device) == 2 * total(device, "pod")


def test_drivers_go_under_load(lab):
    guest = lab.guest
    lab.netns("pod")
    mlx5, rxe = lab.mlx5(), lab.rxe()
    mana = lab.mana() if lab.kernel.has_mana else None
    jobs = [run_job(device, "pod", 10)[0] for device in (mlx5, rxe)]
    files = [guest.call("open_file", f"{device.folder()}/lifespan")
             for device in (mlx5, rxe, mana) if device]
    start_readers(lab)

    drivers = "mlx5_ib rdma_rxe" + " mana_ib" * bool(mana)
    jobs[1].exit()
    guest.run(f"rdma link delete {rxe.name} && rmmod {drivers}")
    assert guest.json("rdmastat -j") == []
    assert {guest.call("reread", file) for file in files} == {errno.ENODEV}

    guest.run(f"modprobe -a {drivers}")
    mlx5 = Device(guest, guest.device_of(mlx5.model), mlx5.model)
    run_job(mlx5, "pod", 4)
    # To the function, that was a reset.
    assert total(mlx5, "pod") == 14 and mlx5.status()["provider"] == "mlx5"


def test_totals_move_with_the_device(lab):
    guest = lab.guest
    wait_for(lambda: not guest.attempt(
        "rdma system set netns exclusive").status, "exclusive mode")
    mlx5, pod = lab.mlx5(), lab.netns("pod")
    job, qpn = run_job(mlx5, None, 0)
    for lap in range(4):
        if lap == 2:
            mlx5.bind(qpn)
        send(mlx5, job, qpn, BIG)
        total(mlx5)
    held = guest.call("open_file", f"{mlx5.folder()}/packet_seq_err")
    mana = lab.mana() if lab.kernel.has_mana else None
    for _ in range(2 * bool(mana)):
        mana.model.adapter.update(sent_cnps=BIG)
        mana.files(0)
    start_readers(lab)

    for device in mlx5, mana:
        if device:
            guest.run(f"rdma dev set {device.name} netns {pod}")
    assert total(mlx5, pod) == 4 * BIG
    assert guest.call("reread", held) in (f"{4 * BIG}\n", errno.ENODEV)
    if mana:
        assert int(guest.run(f"ip netns exec {pod} cat {mana.folder(0)}/"
                             "sent_cnps")) == 2 * BIG

    for pid in guest.call("running"):
        guest.call("finish", pid, True)
    guest.run(f"ip netns delete {pod}")
    wait_for(lambda: mlx5.name in guest.list(CLASS)
             and not mlx5.ask("STAT_GET").errno, "the device to come home")
    assert one_file(mlx5) == 4 * BIG


def test_namespace_exits_under_load(lab):
    lab.netns("pod")
    devices = lab.devices()
    start_readers(lab)
    lab.netns("brief")
    jobs = [run_job(device, "brief", 2) for device in devices]
    for job, _ in jobs:
        job.ask("go-home")
        job.ask("churn", 20)
    lab.guest.run("ip netns delete brief")
    for device, (job, qpn) in zip(devices, jobs):
        wait_for(lambda: "inode" not in device.namespaces()[0], "the exit")
        send(device, job, qpn, 4)
        job.ask("stop-churn")
        job.exit()
        assert total(device) == 6


@pytest.mark.lifetime
@pytest.mark.kernel
def test_unload_while_rdma_link_delete_is_blocked(lab):
    guest, device = lab.guest, lab.rxe()
    if lab.rxe_disassociates():
        pytest.skip("this kernel's Soft-RoCE does not wait for its users")
    other = lab.mlx5()
    job, _ = run_job(device, lab.netns("pod"), 10)
    deleting = guest.call("spawn", f"rdma link delete {device.name}", None)
    wait_for(lambda: "ib_uverbs_remove_one" in guest.read(
        f"/proc/{deleting}/stack"), "the delete to wait for the job")

    refusal = guest.try_unload()
    assert refusal.status and "rdmastat is in use" in refusal.err
    assert other.read()
    job.exit()
    assert guest.call("finish", deleting, False)[0] == 0
    guest.unload()


@pytest.mark.lifetime
@pytest.mark.kernel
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
    # We leave first, and stock then frees a set before it hides it from sysfs.
    lab.excuse_stock(devices[0].model, "QUERY_Q_COUNTER")


@pytest.mark.lifetime
@pytest.mark.kernel
def test_loading_while_a_bound_qp_is_destroyed(stock):
    guest, device = stock.guest, stock.mlx5()
    job, qpn = run_job(device, None, 0)
    device.bind(qpn)
    send(device, job, qpn, 10)
    assert total(device) == 10

    device.model.silence("RTS2RTS_QP")
    with ThreadPoolExecutor() as pool:
        destroying = pool.submit(job.destroy, qpn)
        try:
            wait_for(lambda: device.model.unanswered, "the QP's unbind")
            guest.run("modprobe rdmastat && rdma stat mode")
            assert device.read()["packet_seq_err"] == 10
        finally:
            device.model.heal()
        destroying.result()
    wait_for(lambda: len(device.model.sets) == 1, "the set to go")
    assert total(device) == 10


def test_stock_is_not_left_to_match_a_kernel_set_by_pid(lab):
    guest, device = lab.guest, lab.mlx5()
    lab.expect_log("cannot read|QUERY_Q_COUNTER|auto mode ends")
    guest.run("rmmod $(ls /sys/module/rdmastat/holders)")
    cntn = device.bind(GSI_OF_PORT_1)
    # The set outlives its QP's unbind while its last query is retried.
    device.model.refused = {"QUERY_Q_COUNTER"}
    assert not device.try_unbind(GSI_OF_PORT_1, cntn).errno
    device.auto("pid on")
    guest.unload()
    assert "auto mode ends" in guest.log()
    device.model.heal()
    device.job().create()
    assert device.sets() == []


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


@pytest.mark.lifetime
@pytest.mark.parametrize("command", ["CREATE_MKEY", "CREATE_QP"])
def test_reads_go_on_while_rmmod_waits_for_a_verb(lab, command):
    guest, device = lab.guest, lab.mlx5()
    job, _ = run_job(device, lab.netns("pod"), 10)
    device.model.silence(command)
    with ThreadPoolExecutor() as pool:
        try:
            verb = (pool.submit(job.create) if command == "CREATE_QP" else
                    pool.submit(job.register, "pinned", 1))
            wait_for(lambda: device.model.unanswered, "the verb")
            rmmod = pool.submit(guest.unload)
            wait_for(lambda: not guest.modules(), "rmmod")
            for _ in range(5):
                assert promptly(device.read)["packet_seq_err"] == 10
                assert promptly(one_file, device) == 10
                time.sleep(0.1)
            assert not rmmod.done()
        finally:
            device.model.heal()
        verb.result()
        rmmod.result()
    assert total(device) == 10


def test_a_reader_that_stops_in_our_dump_holds_the_module(lab):
    guest = lab.guest
    lab.rxe().job().ask("register-many", 200)
    reader = guest.call("begin_dump", NETLINK_GENERIC,
                        Genl(guest).encode("mr-get").hex(), False)
    assert "in use" in guest.try_unload().err
    guest.call("finish_dump", reader)
    guest.unload()
