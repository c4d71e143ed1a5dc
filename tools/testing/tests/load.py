# SPDX-License-Identifier: GPL-2.0
"""What goes on in the background while modules and devices come and go."""

import contextlib

from lab.guest import CLASS

from traffic import counter_of, meanwhile, run_job, send, total


def start_readers(lab):
    # The debug kernel would spend all its time on them.
    loop = ("nice " * lab.kernel.debug
            + "sh -c 'while :; do rdma stat show; rdma stat qp; "
            f"rdmastat metrics; cat {CLASS}/*/ports/1/hw_counters/*; "
            "sleep 1; done' >/dev/null 2>&1")
    for netns in None, "pod":
        lab.guest.call("spawn", loop, netns)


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
        yield
    for _, job, _ in senders[::2]:
        assert job.ask("stop-churn")[0] > 0
    assert laps
    for series in zip(*laps):
        assert list(map(int, series)) == sorted(map(int, series))
    for device in devices:
        assert total(device) == 4 * len(laps)
