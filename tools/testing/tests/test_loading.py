# SPDX-License-Identifier: GPL-2.0
"""Loading at an awkward moment, or beside another ib_core than expected."""

import pytest

from lab.guest import wait_for

from traffic import run_job, total

REBUILD = 'run "dkms remove rdmastat/'


def test_loading_from_inside_rdma_link_add(stock):
    guest = stock.guest
    guest.run("rmmod rdma_rxe && mkdir /run/modprobe.d && echo 'softdep "
              "rdma_rxe pre: rdmastat' >/run/modprobe.d/rdmastat.conf")
    try:
        device = stock.rxe()
    finally:
        guest.run("rm -r /run/modprobe.d")
    wait_for(lambda: "rxe provider attached" in guest.log(), "the provider")
    run_job(device, stock.netns("pod"), 10)
    assert total(device, "pod") == 10


def remove_users_of_ib_core(guest):
    guest.run("cd /sys/module/ib_core/holders; for lap in 1 2 3; do "
              "rmmod $(ls | grep -v rdmastat); done 2>/dev/null; true")


@pytest.fixture
def replace_ib_core(stock):
    """Loads what the shell command `change` makes of $1 in $2."""
    guest = stock.guest

    def replace(change):
        remove_users_of_ib_core(guest)
        guest.run("rmmod ib_core && set $(modinfo -n ib_core) /tmp/ib_core.ko "
                  f"&& {change} && objcopy $2 && insmod $2")

    yield replace
    stock.clean()
    guest.unload()
    remove_users_of_ib_core(guest)
    guest.run("rmmod ib_core")
    guest.load_drivers()


def test_without_ib_cores_table(stock, replace_ib_core):
    guest = stock.guest
    stock.expect_log("no single nldev_cb_table|netlink stays with ib_core")
    replace_ib_core("objcopy --redefine-sym nldev_cb_table=hidden $1 $2")
    guest.load_drivers()
    device = stock.mlx5()
    device.model.fill()
    job, qpn = run_job(device, None, 0)
    device.bind(qpn)
    device.model.traffic(qpn, out_of_buffer=5)
    before = device.show()

    guest.load()
    assert "netlink stays with ib_core" in guest.log()
    problem, = device.status()["problems"]
    assert "table was not found" in problem and "KALLSYMS_ALL" in problem
    assert device.show() == device.files() == before
    assert guest.json("rdmastat -j mr")
    guest.run(f"rdma stat set {device.link} optional-counters cc_rx_ce_pkts")
    assert device.show() == before | {"cc_rx_ce_pkts": 0}
    job.exit()
    assert device.files() == before


def test_another_stacks_ib_core_is_refused(stock, replace_ib_core):
    guest = stock.guest
    if stock.kernel.ofed:
        pytest.skip("this disguises the kernel's ib_core as OFED's")
    stock.expect_log("built for the in-tree RDMA stack")
    replace_ib_core("sed s/intree=Y/intrex=Y/ <$1 >$2")
    refusal = guest.attempt("modprobe rdmastat")
    assert refusal.status and not guest.modules()
    assert REBUILD in guest.log()
    assert "the OFED one is still loaded: reboot" in refusal.err

    # Now it is also the one that is installed.
    guest.run("mount --bind /tmp/ib_core.ko $(modinfo -n ib_core)")
    refusal = guest.attempt("modprobe rdmastat")
    guest.run("umount $(modinfo -n ib_core)")
    assert refusal.status and REBUILD in refusal.err


@pytest.mark.kernel
@pytest.mark.covered
def test_the_stack_can_be_unloaded_from_under_us(lab):
    """As "openibd stop" does it: modprobe -r, from the drivers down."""
    guest, device = lab.guest, lab.mlx5()
    run_job(device, lab.netns("pod"), 10)[0].exit()
    guest.run("modprobe -r mlx5_ib && modprobe -r mlx5_core")
    assert "rdmastat" in guest.modules()
    remove_users_of_ib_core(guest)
    guest.run("modprobe -r ib_core")
    assert not guest.modules() and not guest.list("/sys/module/ib_core")
    # What cannot be unloaded holds nothing else.
    assert guest.run("modinfo -F depends rdmastat_gate") == "\n"
    guest.unplug(device.model)
    guest.load_drivers()
