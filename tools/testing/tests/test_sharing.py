# SPDX-License-Identifier: GPL-2.0
"""How many firmware commands readers cause, at the default lifespan."""

import time

import pytest

from lab.device import outlast_default_lifespan
from lab.guest import wait_for

from traffic import one_file, run_job, send


def commands_of(device, action):
    device.read()
    outlast_default_lifespan()
    before = device.model.count_queries()
    action()
    return device.model.count_queries() - before


@pytest.mark.slow
def test_a_walk_of_the_files_is_one_refresh(lab):
    device = lab.mlx5()
    job = device.job()
    device.model.delay = 0.001
    for tenants in range(1, 111):
        job.ask("new-tenant")
        job.create("init")
        if tenants in (33, 110):
            # The poll for wraps, or a pause of the emulator, can add some.
            assert tenants + 3 in (commands_of(device, lambda: lab.guest.run(
                f"cat {device.folder()}/*")) for _ in range(20))


@pytest.mark.covered
def test_a_walk_hides_no_later_count(lab):
    """It ends at a pause, at a file that it has had, and with its process."""
    device = lab.mlx5()
    job = run_job(device, lab.netns("pod"), 0)
    one_file(device, "rx_write_requests")
    send(device, *job, 2)
    outlast_default_lifespan()
    assert one_file(device) == 2

    files = " ".join(f"{device.folder()}/{name}" for name in (
        "rx_write_requests", "rx_read_requests", "packet_seq_err"))
    lab.guest.call("spawn", f"sh -c 'while :; do cat{f' {files}' * 300}; "
                   "done >/dev/null'", None)
    before = device.model.count_queries()
    time.sleep(1)
    assert device.model.count_queries() - before > 10


@pytest.mark.covered
def test_readers_of_a_file_share_a_slow_refresh(lab):
    device = lab.mlx5()
    device.model.delay = 0.4
    # Each waits for its start, so that all come within those 400 ms.
    readers = ("exec 3<>/tmp/start; for n in 1 2 3 4 5 6 7 8; do (read go <&3;"
               f" read value <{device.folder()}/np_cnp_sent) & done; "
               "sleep 0.3; printf '\\n\\n\\n\\n\\n\\n\\n\\n' >&3; wait")
    lab.guest.run("[ -p /tmp/start ] || mkfifo /tmp/start")
    device.model.commands.clear()
    lab.guest.run(readers)
    assert device.model.commands["QUERY_CONG_STATISTICS"] == 1


@pytest.mark.smp
@pytest.mark.slow
def test_four_queries_in_flight_on_any_number_of_nodes(lab):
    guest, device = lab.guest, lab.mlx5()
    assert guest.read("/sys/devices/system/node/has_cpu") == "0-1"
    pods = lab.netns("first"), lab.netns("second")
    for pod in pods:
        for qpn in device.job(pod).create_many(5):
            device.bind(qpn)
    device.read()

    device.model.silence()
    for cpu, pod in enumerate(pods):
        guest.run(f"taskset -c {cpu} rdma stat show {device.link}", pod)
    wait_for(lambda: device.model.unanswered >= 4, "the queries")
    assert device.model.unanswered == 4
