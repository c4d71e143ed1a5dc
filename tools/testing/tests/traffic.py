# SPDX-License-Identifier: GPL-2.0
"""Known amounts of traffic: real on Soft-RoCE, and modelled on mlx5."""

import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor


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


def run_job(device, netns, amount):
    job = device.job(netns)
    qpn = job.create()
    send(device, job, qpn, amount)
    return job, qpn


def total(device, netns=None):
    value = device.show(netns)[counter_of(device)]
    if not netns:
        assert device.files()[counter_of(device)] == value
    return value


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
