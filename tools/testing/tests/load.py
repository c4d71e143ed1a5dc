# SPDX-License-Identifier: GPL-2.0
"""What goes on in the background while modules and devices come and go."""

import contextlib
import re

from lab.guest import CLASS, wait_for

from traffic import counter_of, meanwhile, run_job, send, total


READERS = ["rdma stat show", "rdma stat qp", "rdmastat metrics",
           f"cat {CLASS}/*/ports/1/hw_counters/*"]
# What a reader may hear while a module, a device or its name comes or goes.
EXCUSES = ("No such (file|device|RDMA device)|not loaded|unloaded during|"
           "Stale file handle|being attached or removed|resource busy|"
           "Invalid argument")


def start_readers(lab):
    """Each logs what it complains of, and its exit status."""
    laps = "".join(f"{reader} >/dev/null; echo {number} $?; "
                   for number, reader in enumerate(READERS))
    for netns in None, "pod":
        # The debug kernel would spend all its time on them.
        lab.guest.call("spawn", "nice " * lab.kernel.debug
                       + f"sh -c 'while :; do {laps}sleep 1; done' "
                       f">/tmp/readers-{netns} 2>&1", netns)


def check_readers(lab):
    """None has failed without an excuse, and all work again by now."""
    for netns in None, "pod":
        def log():
            return lab.guest.read(f"/tmp/readers-{netns}").splitlines()

        seen = len(log())
        wait_for(lambda: {f"{number} 0" for number in range(len(READERS))}
                 <= set(log()[seen:]), "a good lap of the readers", 120)
        lines = log()
        for before, line in zip(["", *lines], lines):
            if re.fullmatch(r"\d [1-9]\d*", line):
                assert re.search(EXCUSES, before), lines


@contextlib.contextmanager
def under_load(lab, devices):
    """Traffic, QP churn and readers. No verb fails, and no count is lost."""
    senders = [(device, *run_job(device, netns, 0))
               for device in devices for netns in ("pod", None)]
    # The debug kernel would spend all its time on these, and none on the test.
    churn_ms, lap_pause = (1000, 3) if lab.kernel.debug else (20, 0.2)
    for _, job, _ in senders[::2]:
        job.ask("churn", churn_ms)
    start_readers(lab)

    def lap():
        for sender in senders:
            send(*sender, 2)
        return [lab.guest.call("reread", file) for file in files]

    files = [lab.guest.call("open_file",
                            f"{device.folder()}/{counter_of(device)}")
             for device in devices]
    with meanwhile(lap, lap_pause) as laps:
        yield laps
    for _, job, _ in senders[::2]:
        assert job.ask("stop-churn")[0] > 0
    assert laps
    for series in zip(*laps):
        assert list(map(int, series)) == sorted(map(int, series))
    for device in devices:
        assert total(device) == 4 * len(laps)
    check_readers(lab)

    # Software sets start again with each load, once the QP has been found.
    for device, job, qpn in senders[::2]:
        wait_for(lambda: any(qpn in entry["lqpn"]
                             for entry in device.sets("pod")), "its set")
        before = total(device, "pod")
        assert before == 2 * len(laps) if device.model else (
            before <= 2 * len(laps))
        for sender in senders:
            if sender[0] is device:
                send(*sender, 2)
        assert total(device, "pod") == before + 2
