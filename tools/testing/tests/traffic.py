# SPDX-License-Identifier: GPL-2.0
"""Known amounts of traffic: real on Soft-RoCE, and modelled on mlx5."""

import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from lab.device import outlast_default_lifespan
from lab.genl import Genl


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
