# SPDX-License-Identifier: GPL-2.0
"""Each allocation of ours fails in turn: see guest/module/lab_fail.c."""

import contextlib
import errno
import re

import pytest

from lab.build import run
from lab.genl import DUMPS, Genl
from lab.guest import wait_for
from lab.job import NEW_RDMA_CORE, Job
from lab.mana import Mana

from traffic import REORDERED_SETS, run_job, send, total

PARAMETERS = "/sys/module/lab_fail/parameters"
ALLOCATORS = ("kmalloc|kvmalloc|bitmap_zalloc|alloc_skb|pcpu_alloc|"
              "alloc_workqueue|rhashtable_init|kmem_cache_(?:alloc|create)")


def call_sites(kernel):
    """Where our modules call an allocator, as a stack trace would say."""
    sites = set()
    for module in kernel.stage.glob("lib/modules/*/updates/*.ko"):
        for line in run("objdump", "-dr", module).splitlines():
            if found := re.match(r"(\w+) <(.*)>:", line):
                start = int(found[1], 16)
                # That is an alias, which kallsyms does not use.
                function = found[2].replace("init_module",
                                            f"{module.stem}_init")
            elif found := re.match(rf"\s+(\w+): R_X86_64_PLT32\s+_*"
                                   rf"({ALLOCATORS})", line):
                offset = int(found[1], 16) + 4 - start
                sites.add(f"{function}+{offset:#x} [{module.stem}]")
    return sites


class Failures:
    def __init__(self, guest):
        self.guest, self.sites, self.paths = guest, set(), 0
        self.last = ""
        guest.run(f"insmod {guest.kernel.test_module('lab_fail')}")

    def during(self, action, then=lambda: None):
        """Repeat both until `action` has no allocation left to fail."""
        while True:
            self.guest.write(f"{PARAMETERS}/path", "\n")
            self.guest.write(f"{PARAMETERS}/armed", 1)
            try:
                action()
            finally:
                self.guest.write(f"{PARAMETERS}/armed", 0)
                path = self.guest.read(f"{PARAMETERS}/path")
                print(path)
                self.last = path
            then()
            if not path:
                return
            self.paths += 1
            self.sites.add(re.sub(r"/0x\w+", "", path.split(";")[0]))


def unload_core(guest):
    wait_for(lambda: not guest.list("/sys/module/rdmastat")
             or not guest.try_unload().status, "rmmod")


def fail_readers(failures, devices):
    guest, genl = failures.guest, Genl(failures.guest)

    def requests():
        for device in devices:
            port = {"DEV_INDEX": device.index, "PORT_INDEX": 1}
            for netns in None, "pod":
                yield "STAT_GET", port | {"netns": netns}
            yield "STAT_GET_STATUS", port
            for kind in "RES_QP", "RES_MR":
                yield "STAT_GET", {"DEV_INDEX": device.index, "dump": True,
                                   "STAT_RES": kind}
            yield "STAT_GET", {"DEV_INDEX": device.index, "RES_MRN": 2,
                               "STAT_RES": "RES_MR"}

    def replies():
        """Each as an errno and what came with it."""
        for command, request in requests():
            reply = devices[0].nldev.ask(command, **request)
            yield reply.errno, reply.records
        for operation in DUMPS:
            try:
                yield 0, len(genl.dump(operation))
            except OSError as error:
                yield error.errno, None

    def read():
        try:
            for reply, whole in zip(replies(), expected):
                assert reply[0] == errno.ENOMEM or reply == whole
                refusals.append(reply[0] == errno.ENOMEM)
        except RuntimeError as error:
            # That is netlink's way to say that it had no memory for an ACK.
            assert "No buffer space available" in str(error)

    expected, refusals = list(replies()), []
    assert {error for error, _ in expected} <= {0, errno.ENOENT}
    failures.during(read)
    assert any(refusals)
    assert guest.json("rdmastat -j flow")


def fail_binding(failures, device):
    """No verb fails, and the host counts all traffic. Returns how much."""
    sent = []

    def new_tenant():
        job.ask("new-tenant")
        qpn = job.create()
        send(device, job, qpn, 2)
        sent.append(2)
        if not (reply := device.try_bind(qpn)).errno:
            device.try_unbind(qpn, reply.records[0]["STAT_COUNTER_ID"])
            device.try_bind(qpn)
        job.destroy(qpn)
        job.ask("deregister", job.register("pinned", 1).number)

    job = device.job()
    failures.during(new_tenant)
    return sum(sent)


def fail_recording(failures, device):
    """A QP's failure is recorded, or else reported as dropped."""
    genl, job, qpns = Genl(failures.guest), device.job(), []

    def connect():
        job.ask("new-tenant")
        qpns.append(job.dial(7))

    def die():
        device.model.fail(qpns[-1])
        job.destroy(qpns[-1])

    listener = genl.join()
    connect()
    failures.during(die, connect)
    with pytest.raises(RuntimeError, match="No buffer space available"):
        genl.heard(listener)
    report = device.report()
    lost = len(qpns) - 1 - len(report["failures"])
    assert report["incomplete"] == [
        f"{device.name}: records of failures that were dropped: {lost}"]


def fail_steering(failures, device):
    """No DEVX command fails, whatever becomes of its record and its rules."""
    job = device.job()

    def switch_on():
        with contextlib.suppress(OSError):
            device.set_owner_bytes(True)

    def new_tenant():
        job.ask("new-tenant")
        job.ask("devx-destroy", job.devx())

    failures.during(switch_on, lambda: device.set_owner_bytes(False))
    device.set_owner_bytes(True)
    failures.during(new_tenant)
    job.exit()
    device.set_owner_bytes(False)


def fail_upgrading(lab, failures):
    """Whatever is lost of owners on the way, the host loses no count."""
    guest, device = lab.guest, lab.mlx5()
    job, sent = device.job(), []

    def make_history():
        guest.load()
        job.ask("new-tenant")
        qpn = job.dial(7)
        for _ in range(2):
            cntn = device.bind(qpn)
            send(device, job, qpn, 2)
            sent.append(2)
            assert not device.try_unbind(qpn, cntn).errno
        device.model.fail(qpn)
        job.move(qpn, "reset")
        job.destroy(qpn)
        assert device.read()["packet_seq_err"] == sum(sent)

    def unload():
        unload_core(guest)

    def load():
        guest.attempt("modprobe rdmastat && rdma stat mode")

    def check_and_unload():
        assert device.read()["packet_seq_err"] == sum(sent)
        unload()
        # Most failures leave what is kept as it was.
        if re.search("restore|usage|ident|failure|hold|set_", failures.last):
            make_history()
            unload()

    make_history()
    failures.during(unload, make_history)
    unload()
    failures.during(load, check_and_unload)
    job.exit()
    guest.unplug(device.model)

    device = lab.rxe()
    other = lab.kernel.test_module("reordered_sets", REORDERED_SETS)
    guest.load()

    def count_and_leave():
        guest.run("rmmod reordered_sets 2>/dev/null; modprobe rdmastat_rxe")
        run_job(device, None, 2, lab.cgroup("/job"))[0].exit()
        guest.run("rmmod rdmastat_rxe")

    count_and_leave()
    failures.during(lambda: guest.run(f"insmod {other}"), count_and_leave)
    guest.run(f"rdma link delete {device.name} && ip link delete eth0x")
    guest.unload()


def fail_paging(failures, rxe):
    """From arming the provider's probes until they have idled out."""
    guest = failures.guest
    job = Job(guest, rxe.name, "pod", NEW_RDMA_CORE)
    seen_armed = []

    def armed():
        return "rdma_rxe" in guest.read("/sys/kernel/debug/kprobes/list")

    def register():
        mr = job.register("odp", 1)
        seen_armed.append(armed())
        job.ask("deregister", mr.number)
        wait_for(lambda: not armed(), "the probes to go")

    failures.during(register)
    assert seen_armed[-1]


def fail_leaving(lab, failures):
    """In exclusive mode a device may be back, so its owners are saved."""
    guest = lab.guest
    guest.load()
    wait_for(lambda: not guest.attempt(
        "rdma system set netns exclusive").status, "exclusive mode")
    lab.rxe(1)
    # Stock Soft-RoCE cannot make its GSI QP a second time.
    lab.expect_log("rxe1: (rxe_create_qp|Couldn't)")
    guest.run("ip netns add pod && ip netns attach home 1")
    failures.during(lambda: guest.run("rdma dev set rxe1 netns pod"),
                    lambda: guest.run("rdma dev set rxe1 netns home", "pod"))
    guest.run("rdma link delete rxe1 && ip -all netns delete")
    wait_for(lambda: not guest.attempt("rdma system set netns shared").status,
             "shared mode")
    guest.unload()


def fail_vanishing(lab, failures):
    """A function that is reset gets its device back, if not its totals."""
    guest, model = lab.guest, lab.mlx5().model

    def come_back():
        guest.bind(model)
        guest.run(f"rdma stat show link {guest.device_of(model)}/1")

    failures.during(lambda: guest.unbind(model), come_back)


@pytest.mark.debug
@pytest.mark.long
def test_each_allocation_fails_in_turn(stock):
    guest = stock.guest
    stock.expect_log(r"rdmastat.*(\(-12\)|no memory)")
    failures = Failures(guest)
    fail_leaving(stock, failures)
    fail_upgrading(stock, failures)
    mlx5, roce, rxe = stock.mlx5(), stock.mlx5(roce=True), stock.rxe()
    # Stock then makes no files for the device, and leaves that to us.
    stock.plug(Mana(device_counters=False)).model.device_counters = True
    stock.netns("pod")
    for device in mlx5, rxe:
        run_job(device, "pod", 10)
    mlx5.bind(run_job(mlx5, None, 0)[1])

    def reload():
        guest.attempt("modprobe rdmastat && rdma stat mode && modprobe -a "
                      "rdmastat_mlx5 rdmastat_mana rdmastat_rxe")

    def check_and_unload():
        assert mlx5.read()["packet_seq_err"] == rxe.read()["sent_pkts"] == 10
        unload_core(guest)
        guest.unload()

    failures.during(reload, check_and_unload)
    guest.load()

    sent = {device: 10 + fail_binding(failures, device)
            for device in (mlx5, rxe)}
    assert "memory ran out" in " ".join(mlx5.status()["problems"])

    fail_paging(failures, rxe)
    fail_recording(failures, mlx5)

    flows = roce.job()
    qpn = flows.create("init", "raw")
    failures.during(
        lambda: flows.ask("flow", qpn, *flows.ask("counters", "p0 b1")))
    # Only an MR that has counters needs memory for a copy of them.
    Job(guest, rxe.name, "pod", NEW_RDMA_CORE).register("odp", 1)
    fail_readers(failures, (mlx5, rxe))
    # Its tenants end in their own time, which would change what readers see.
    fail_steering(failures, roce)

    last = mlx5.ask("STAT_GET_STATUS").records[0]["STAT_HWCOUNTERS"][-1]
    failures.during(lambda: mlx5.ask(
        "STAT_SET", STAT_HWCOUNTERS=[last["STAT_HWCOUNTER_INDEX"]]))

    failures.during(guest.unload, guest.load)
    fail_vanishing(stock, failures)

    for device, amount in sent.items():
        assert total(device) == amount
    guest.run("rmmod lab_fail")
    print(f"{failures.paths} paths through {len(failures.sites)} call sites")
    assert len(call_sites(stock.kernel)) > 30
    assert call_sites(stock.kernel) - failures.sites == set()
