# SPDX-License-Identifier: GPL-2.0
"""What one load of the core leaves for the next."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.guest import wait_for

from traffic import (REORDERED_SETS, by_owner, bytes_of, move_bytes, run_job,
                     send, set_of, shares, total)

RELOAD = "/usr/local/libexec/rdmastat/modules reload"
LAP = 1 << 32
# As a later release would write: more records and attributes, and the counters
# in another order.
FUTURE = """
#include "/src/core/ib/keep.h"
#include <net/netlink.h>
static int version = 1;
module_param(version, int, 0);
static void add(struct list_head *to, int type, struct rdmastat_kept *old)
{
    int len = old ? nla_len(&old->record) : 0, rest;
    struct rdmastat_kept *new = kzalloc(sizeof(*new) + len + 8, GFP_KERNEL);
    struct nlattr *attr;
    void *end = nla_data(&new->record) + len + 8;
    new->record = (struct nlattr){ nla_attr_size(len + 8), type };
    *(struct nlattr *)nla_data(&new->record) = (struct nlattr){ 8, 999 };
    list_add_tail(&new->node, to);
    if (!old)
        return;
    new->counter = old->counter;
    new->files = old->files;
    new->hidden = old->hidden;
    nla_for_each_nested(attr, &old->record, rest) {
        if (nla_type(attr) == 1)
            *(u8 *)nla_data(attr) = version;
        end -= NLA_ALIGN(attr->nla_len);
        memcpy(end, attr, attr->nla_len);
    }
}
static int edit(struct ib_device *ibdev)
{
    struct rdmastat_kept *kept, *next;
    LIST_HEAD(old);
    LIST_HEAD(new);
    rdmastat_keep_take(ibdev, &old);
    list_for_each_entry_safe(kept, next, &old, node) {
        add(&new, kept->record.nla_type, kept);
        add(&new, 99, NULL);
        kfree(kept);
    }
    rdmastat_keep_put(ibdev, &new);
    return -EOPNOTSUPP;
}
static struct ib_client future = { .name = "future", .add = edit };
module_driver(future, ib_register_client, ib_unregister_client);
MODULE_DESCRIPTION("Edits what is kept");
MODULE_LICENSE("GPL");
"""


def reload(lab, device, meanwhile=lambda: None):
    lab.guest.unload(keep=True)
    meanwhile()
    lab.guest.load()
    wait_for(lambda: not any(owner["uncounted_qps"] for owner
                             in device.owners().values()), "the rescan")


@pytest.mark.kernel
@pytest.mark.parametrize("auto", ["", "type"])
def test_three_tenants_read_their_own(lab, auto):
    """They name set 0, copy an id, and use verbs."""
    guest, device = lab.guest, lab.mlx5()
    if auto:
        device.auto(f"{auto} on")
    nvshmem, ucx = device.job(lab.netns("zero")), device.job(lab.netns("ucx"))
    verbs = device.job(None, lab.cgroup("/verbs"))
    copied = ucx.learn_set()
    tenants = [(nvshmem, nvshmem.devx(), 1), (ucx, ucx.devx(copied), 100),
               (verbs, verbs.create(), 10_000)]
    assert set_of(device, tenants[1][1]) == copied

    def send_all():
        for tenant in tenants:
            send(device, *tenant)

    def check(times, **others):
        assert by_owner(device) == others | {
            "zero": times, "ucx": 100 * times, "/verbs": 10_000 * times}
        assert total(device, "ucx") == 100 * times
        assert total(device) == 10_101 * times + sum(others.values())
        assert shares(device)[0]["count"] == 0

    send_all()
    check(1)
    guest.run(RELOAD)
    send_all()
    check(2)

    # The released way to unload, with stock at work in between.
    def in_the_gap():
        send(device, *tenants[1])
        tenants[1] = ucx, ucx.devx(copied), 100
        send(device, *tenants[0])
        assert total(device) == 20_303
        device.job().create()

    reload(lab, device, in_the_gap)
    wait_for(lambda: set_of(device, tenants[2][1]), "the job's set")
    send(device, *tenants[2])
    run_job(device, lab.netns("next"), 14)
    tenants[1] = ucx, ucx.devx(copied), 100
    send_all()
    check(4, next=14)
    assert device.status()["healthy"]


@pytest.mark.lifetime
def test_a_set_is_kept_for_as_long_as_it_can_be_named(lab):
    guest, device = lab.guest, lab.mlx5()
    model = device.model
    jobs = [device.job(None, lab.cgroup(f"/job{each}")) for each in range(3)]
    numbers = [job.learn_set() for job in jobs]
    for number in numbers:
        model.sets[number]["packet_seq_err"] = 5
    reload(lab, device, jobs[0].exit)
    wait_for(lambda: numbers[0] not in model.sets, "the first set to go")
    jobs[1].exit()
    wait_for(lambda: numbers[1] not in model.sets, "the second")
    assert numbers[2] in model.sets and set(by_owner(device).values()) == {5}

    guest.unload(keep=True)
    device.auto("type on")
    device.auto("off")
    qpn = jobs[2].create()
    device.unbind(qpn, device.bind(qpn))
    assert total(device) == 15 and numbers[2] in model.sets
    guest.unload()
    assert total(device) == 15 and len(model.sets) == 1
    guest.load()
    assert not any(by_owner(device).values())


def test_stock_unbinds_what_was_bound_by_hand(lab):
    device = lab.mlx5()
    qpns = [run_job(device, netns, 0)[1] for netns in (lab.netns("pod"), None)]
    bound = [(qpn, device.bind(qpn)) for qpn in qpns]
    lab.guest.unload(keep=True)
    for qpn, cntn in reversed(bound):
        device.unbind(qpn, cntn)
    assert [entry["lqpn"] for entry in device.sets()] == [[], []]


def test_wraps_are_carried(lab):
    device = lab.mlx5()
    pod, host = run_job(device, lab.netns("pod"), 0), run_job(device, None, 0)

    def send_both(amount):
        for job in pod, host:
            send(device, *job, amount)

    for _ in range(3):
        send_both(LAP // 2 - 1)
        device.show()
    reload(lab, device, lambda: send_both(LAP // 2 + 10))
    reload(lab, device)
    each = 2 * LAP + 7
    assert (total(device, "pod"), total(device)) == (each, 2 * each)
    assert [entry["packet_seq_err"] for entry in device.sets()] == [each]
    assert shares(device)[0]["count"] == each
    lab.guest.unload()
    assert total(device) == 2 * each


def record_history(lab, device):
    """Owners that end before the unload and during it, and one that lives."""
    jobs = {name: device.job(*place) for name, place in {
        "/ended": (None, lab.cgroup("/ended")), "pod": (lab.netns("pod"),),
        "/goes": (None, lab.cgroup("/goes")), "gone": (lab.netns("gone"),),
    }.items()}
    for amount, job in enumerate(jobs.values(), 1):
        send(device, job, job.create(), 2 * amount)
    if device.model:
        device.model.fail(jobs["/ended"].dial("fe80::7"))
    else:
        lab.expect_log("non-flush error status")
        jobs["/ended"].transfer(*jobs["/ended"].create_pair(), "forbidden")
    jobs["/ended"].exit()
    lab.remove_cgroup("/ended")
    wait_for(lambda: "/ended" not in device.owners(), "the job to end")

    def end_two():
        for name in "/goes", "gone":
            jobs[name].exit()
        lab.remove_cgroup("/goes")
        lab.guest.run("ip netns delete gone")

    return end_two


def ledger(device):
    owners = device.owners("--since 1h")
    return {name: (owner["start"], owner["counters"], owner.get("comm"),
                   owner.get("failures")) for name, owner in owners.items()}


def test_owners_and_failures_stay(lab, device):
    end_two = record_history(lab, device)
    owners, report = ledger(device), device.report()["failures"]
    ended = device.owners("--since 1h")["/ended"]["end"]
    assert len(owners) == 4 and report
    reload(lab, device, end_two)
    wait_for(lambda: set(device.owners()) == {"pod"}, "the others to end")
    assert ledger(device) == owners and device.report()["failures"] == report
    assert device.owners("--since 1h")["/ended"]["end"] == ended


@pytest.mark.kernel
@pytest.mark.series
def test_settings_and_bytes_stay(lab):
    device = lab.mlx5(roce=True)
    name = "rx_vport_rdma_unicast_bytes"
    lab.guest.run(f"rdma stat set {device.link} optional-counters {name}")
    device.set_owner_bytes(True)
    job = device.job(lab.netns("pod"))
    qpns = job.devx(), job.create("rts", "ud")
    device.bind(qpns[1])
    device.model.port[name] = 77
    for qpn in qpns:
        move_bytes(device, qpn, 1)

    lab.guest.run(RELOAD)
    wait_for(lambda: all(device.model.steering.counters("rx", qpn)
                         for qpn in qpns), "their rules")
    for qpn in qpns:
        move_bytes(device, qpn, 10)
    assert bytes_of(device)["pod"] == 22_000 and device.show()[name] == 77


@pytest.mark.userspace
def test_a_later_format_is_read_as_far_as_it_is_known(lab):
    guest, device = lab.guest, lab.mlx5()
    future = lab.kernel.test_module("lab_future", FUTURE)
    record_history(lab, device)
    owners, report = ledger(device), device.report()["failures"]
    reload(lab, device, lambda: guest.run(
        f"insmod {future}; rmmod lab_future"))
    assert ledger(device) == owners and device.report()["failures"] == report

    lab.expect_log("has left format 2")
    reload(lab, device, lambda: guest.run(
        f"insmod {future} version=2; rmmod lab_future"))
    assert "/ended" not in ledger(device) and total(device) == 20


@pytest.mark.slow
@pytest.mark.everything
def test_a_long_gap_is_reported(lab):
    device, rxe = lab.mlx5(), lab.rxe()
    reload(lab, device, lambda: time.sleep(10))
    assert "lost a lap" in device.status()["notes"][0]
    assert device.status()["healthy"] and "notes" not in rxe.status()


@pytest.mark.userspace
def test_a_reload_keeps_parameters_and_needs_a_build(lab):
    guest = lab.guest
    guest.unload()
    lab.load("jobs=0 reserved_sets=3")
    guest.run("modprobe rdmastat_mlx5 devx=0")
    device = lab.mlx5()
    run_job(device, lab.netns("pod"), 4)[0].exit()
    guest.run(RELOAD)
    assert guest.run("cd /sys/module; cat rdmastat/parameters/[jr]* "
                     "rdmastat_mlx5/parameters/devx").split() == [
        "N", "N", "3", "N"]

    guest.run("mount -t tmpfs none /lib/modules")
    try:
        assert "stays loaded" in guest.attempt(RELOAD).err
    finally:
        guest.run("umount /lib/modules")
    assert total(device, "pod") == 4


def unplug_under_jobs(lab, device):
    """ib_core lets us go before it ends the jobs' QPs, so their sets stay."""
    model = device.model
    named = {qp.counter_set for qp in list(model.qps.values())}
    lab.guest.unplug(model)
    excused = lab.excuse_stock(model, "DEALLOC_Q_COUNTER")
    assert set(model.sets) <= named and sorted(excused) == sorted(
        f"DEALLOC_Q_COUNTER: set {number} still counts a QP"
        for number in model.sets)
    assert not (model.qps or model.flow_counters or model.steering.tables)
    model.sets.clear()


@pytest.mark.kernel
@pytest.mark.lifetime
@pytest.mark.smp
def test_jobs_are_killed_and_devices_go_in_the_middle(lab, soak):
    guest = lab.guest
    devices = [lab.mlx5(roce=True) for _ in range(2)]
    lab.netns("pod")

    def start(device):
        job = device.job("pod")
        qpns = job.devx(job.learn_set()), job.devx(0, "dct")
        job.ask("cycle-with", "devx")
        job.ask("churn", 300 if lab.kernel.debug else 20)
        return job, qpns

    device = devices[0]
    steady, qpns = start(device)
    start(devices[1])
    laps = 20 if soak else 3 if lab.kernel.debug else 1
    for lap in range(laps):
        victims = [start(device)[0] for _ in range(2)]
        with ThreadPoolExecutor() as pool:
            switch = pool.submit(device.set_owner_bytes, not lap % 2)
            victims[0].kill()
            switch.result()
            upgrade = pool.submit(guest.run, RELOAD, timeout=600)
            wait_for(lambda: upgrade.done() or not guest.modules(), "rmmod",
                     300)
            victims[1].kill()
            upgrade.result()
        for qpn in qpns:
            send(device, steady, qpn, 1)
    assert steady.ask("stop-churn")[0] > 0
    assert total(device, "pod") == total(device) == 2 * laps

    steady.ask("churn", 20)
    device.set_owner_bytes(True)
    unplug_under_jobs(lab, device)
    guest.unload(keep=True)
    unplug_under_jobs(lab, devices[1])


def test_a_providers_counters_are_found_by_name(lab):
    guest, device = lab.guest, lab.rxe()
    job = device.job(None, lab.cgroup("/job"))
    job.transfer(*job.create_pair(), "write", 1, 4096)
    job.exit()
    before = device.owners()["/job"]["counters"]
    assert list(before).index("rcvd_pkts") and before["rcvd_pkts"] == 5

    other = lab.kernel.test_module("reordered_sets", REORDERED_SETS)
    guest.unload(keep=True)
    guest.load()
    guest.run(f"rmmod rdmastat_rxe && insmod {other}")
    try:
        assert device.owners()["/job"]["counters"] == {"rcvd_pkts": 5}
    finally:
        guest.run("rmmod reordered_sets")
