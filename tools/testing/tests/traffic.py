# SPDX-License-Identifier: GPL-2.0
"""Known amounts of traffic: real on Soft-RoCE, and modelled on mlx5."""

import contextlib
import shlex
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from lab.device import outlast_default_lifespan
from lab.genl import Genl
from lab.guest import wait_for
from lab.mlx5_link import ACTIVE

SLURM = "/system.slice/slurmstepd.scope/job_7"
# A provider for Soft-RoCE with another counter, and one with only rcvd_pkts.
OTHER_SETS = """
#include <rdmastat/provider.h>
static const struct rdmastat_counter one = { .name = "one", .width = 64 };
static const struct rdmastat_family family = {
    .name = "other", .counters = &one, .num_counters = 1 };
static void *create(void *priv) { return (void *)&one; }
static void destroy(void *priv, void *state) {}
static int query(void *priv, u32 id, void *state, u64 *values)
{ return *values = 1; }
static const struct rdmastat_set_ops sets = {
    .family = &family, .create = create, .destroy = destroy, .query = query };
static int attach(struct ib_device *ibdev, struct rdmastat_attachment *att)
{ att->max_sets = 64; return 0; }
static const struct rdmastat_provider provider = { .name = "other",
    .driver_id = RDMA_DRIVER_RXE, .sets = &sets, .attach = attach };
module_rdmastat_provider(provider);
MODULE_DESCRIPTION("Sets with another counter");
MODULE_LICENSE("GPL");
"""
REORDERED_SETS = OTHER_SETS.replace('"one"', '"rcvd_pkts"')


def counter_of(device):
    """What send() raises, in ports and in sets."""
    return "packet_seq_err" if device.model else "sent_pkts"


def send(device, job, qpn, amount):
    """On Soft-RoCE a message and its ACK make 2, so `amount` must be even."""
    if device.model:
        device.model.traffic(qpn, packet_seq_err=amount)
    else:
        assert amount % 2 == 0
        job.transfer(qpn, qpn, "write", amount // 2)


def run_job(device, netns, amount, cgroup=""):
    job = device.job(netns, cgroup)
    qpn = job.create()
    send(device, job, qpn, amount)
    return job, qpn


def announce(device, *states):
    """Have an mlx5 link drop or return, and wait until that is dated."""
    for state in states:
        device.model.announce(state)
        wait_for(lambda: [bool(date) for date in device.outage()]
                 == [True, state == ACTIVE], "the event")


def add_silent_peer(guest):
    """Soft-RoCE can then send to 192.0.2.7, which never answers."""
    guest.run("ip route add 192.0.2.0/24 dev eth0x && ip neighbour add "
              "192.0.2.7 lladdr 02:00:00:00:00:07 dev eth0x")


def set_of(device, qpn):
    """Where the model counts a QP. None for the default set."""
    number = device.model.qps[qpn].counter_set
    return None if number == device.model.default_set else number


def total(device, netns=None):
    value = device.show(netns)[counter_of(device)]
    if not netns:
        assert device.files()[counter_of(device)] == value
    return value


def by_owner(device, options="--since 1h"):
    return {name: owner["counters"].get(counter_of(device))
            for name, owner in device.owners(options).items()}


def move_bytes(device, qpn, packets):
    """Of 1,000 bytes out, and twice as many of 64 in."""
    device.model.packets(qpn, "tx", packets, 1000)
    device.model.packets(qpn, "rx", 2 * packets, 64)


def traffic_of(counters):
    return {name: value for name, value in counters.items()
            if name.startswith(("rdma_tx_", "rdma_rx_"))}


def bytes_of(device):
    """What each owner has sent, if that is shown. The host's if it has any."""
    sent = {name: owner["counters"].get("rdma_tx_bytes")
            for name, owner in device.owners("--since 1h").items()}
    sent["host"] = shares(device, name="rdma_tx_bytes")[0]["count"] or None
    return {name: value for name, value in sent.items() if value is not None}


def rules_of(device):
    """How many of the model's steering rules count."""
    return sum(bool(rule.counters) for table
               in list(device.model.steering.tables.values())
               for rule in list(table.rules.values()))


def apply(lab, text, status=0):
    lab.guest.run(f"echo {shlex.quote(text)} >/tmp/rdmastat.conf")
    result = lab.guest.attempt("rdmastat apply --file /tmp/rdmastat.conf")
    assert result.status == status, result
    return result


def shares(device, genl=None, name=None):
    """The host's record, and then all owners', each with its `count`."""
    if not genl:
        outlast_default_lifespan()
    records = (genl or Genl(device.guest)).dump(
        "owner-get", dev_index=device.index, since=10**9)
    return [record | {"count": sum(
        counter["value"] for counter in record.get("counter", [])
        if counter["name"] == (name or counter_of(device)))}
        for record in records]


@contextlib.contextmanager
def meanwhile(action, pause=0.01):
    """Repeat `action` during the block. Gives the list of its results."""
    results, done = [], threading.Event()

    def repeat():
        while not done.wait(pause):
            results.append(action())

    with ThreadPoolExecutor() as pool:
        future = pool.submit(repeat)
        try:
            yield results
        finally:
            done.set()
        future.result()


def one_file(device, name=None):
    return int(device.guest.read(
        f"{device.folder()}/{name or counter_of(device)}"))


def promptly(read, *arguments):
    start = time.monotonic()
    result = read(*arguments)
    assert time.monotonic() - start < 2
    return result
