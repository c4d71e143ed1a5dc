# SPDX-License-Identifier: GPL-2.0
"""Other network namespaces get nothing of the host's."""

import errno

import pytest

from lab.device import MANUAL, nonzero
from lab.guest import CLASS, wait_for

from traffic import run_job, total

FOLDERS = f"find {CLASS}/*/ -maxdepth 3 -name hw_counters"


def busy_devices(lab):
    devices = lab.devices()
    devices[0].model.fill()
    for device in devices:
        run_job(device, None, 10)
    if lab.kernel.has_mana:
        devices.append(lab.mana())
        devices[-1].model.fill()
    return devices


@pytest.mark.kernel
@pytest.mark.covered
def test_shared_mode_hides_the_host(stock):
    guest = stock.guest
    stock.netns("before")
    devices = busy_devices(stock)
    assert nonzero(devices[0].show("before")), "stock should hand them over"
    guest.load()
    stock.netns("after")
    devices[0].bind(devices[0].job().create())

    assert len(guest.run(FOLDERS).split()) >= len(devices)
    for netns in "before", "after":
        inside = f"ip netns exec {netns}"
        assert devices[0].name in guest.run(f"{inside} ls {CLASS}")
        assert not guest.run(f"{inside} {FOLDERS}")
        for device in devices:
            assert nonzero(device.show())
            assert not nonzero(device.show(netns))
        assert len(guest.json("rdma -j stat show", netns)) >= len(devices)
        assert guest.json("rdma -j stat qp show", netns) == []
        assert not devices[0].ask("STAT_GET", netns=netns, dump=True,
                                  STAT_RES="RES_MR").records
        guest.run("rdma stat mode supported && rdma stat qp mode", netns)


@pytest.mark.covered
def test_bind_mount_of_the_hosts_sysfs_works(lab):
    lab.netns("pod")
    devices = busy_devices(lab)
    for device in devices:
        name, value = next(iter(nonzero(device.show()).items()))
        path = f"{device.folder()}/{name}".removeprefix("/sys")
        assert int(lab.guest.run(
            "unshare -m sh -c 'mount --bind /sys /mnt && "
            f"ip netns exec pod cat /mnt{path}'")) == value


def test_exclusive_owner_sees_everything(lab):
    guest = lab.guest
    wait_for(lambda: not guest.attempt(
        "rdma system set netns exclusive").status, "exclusive mode")
    devices = [lab.mlx5()] + ([lab.mana()] if lab.kernel.has_mana else [])
    lab.netns("owner")
    lab.netns("other")

    for device in devices:
        device.model.fill()
        values = device.show()
        guest.run(f"rdma dev set {device.name} netns owner")
        assert device.show("owner") == values
        name = next(iter(values))
        assert int(guest.run(f"ip netns exec owner cat {device.folder()}/"
                             f"{name}")) == values[name]
        for netns in None, "other":
            assert device.ask("STAT_GET", netns=netns).errno

    mlx5 = devices[0]
    before = total(mlx5, "owner")
    run_job(mlx5, "owner", 10)
    assert total(mlx5, "owner") == before + 10
    assert mlx5.sets("owner") == []


@pytest.mark.covered
def test_netns_0_is_stocks_netlink(stock):
    device = stock.mlx5()
    device.model.fill()
    stock.load("netns=0")
    run_job(device, stock.netns("pod"), 10)
    assert device.sets() == []
    device.bind(device.job().create())
    assert device.show("pod") == device.show()
    assert device.sets("pod") == device.sets() != []


def test_root_in_a_container_changes_only_its_own(lab, device):
    red, blue = lab.netns("red"), lab.netns("blue")
    own, theirs, hosts = (device.job(netns).create()
                          for netns in (red, blue, None))
    bound = device.job(blue).create()
    hidden = device.bind(bound)

    def ask(command="STAT_SET", **request):
        reply = device.ask(command, netns=red, **request)
        return reply.errno, reply.message

    def bind(qpn, command="STAT_SET", **request):
        return ask(command, STAT_RES="RES_QP", STAT_MODE=MANUAL, RES_LQPN=qpn,
                   **request)

    def settings():
        return lab.guest.run("rdma stat mode; rdma stat qp mode; rdma stat qp")

    before = settings()
    assert bind(99999)[0] == errno.ENOENT
    assert bind(theirs) == bind(hosts) == bind(99999)
    assert bind(bound, "STAT_DEL", STAT_COUNTER_ID=hidden) == bind(99999)
    assert bind(own, STAT_COUNTER_ID=hidden) == bind(own, STAT_COUNTER_ID=999)
    assert ask(STAT_RES="RES_QP", STAT_MODE=1)[0] == errno.EPERM
    assert ask(STAT_HWCOUNTERS=[])[0] == errno.EPERM
    assert settings() == before
    assert not bind(own)[0]
