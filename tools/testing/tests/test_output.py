# SPDX-License-Identifier: GPL-2.0
"""What the command prints, byte for byte, for recorded netlink replies.

A file in recorded/ is a transcript. To add a case, add its "$ rdmastat" line,
and copy in what the failing test has written to build/.
"""

import json
import re
from pathlib import Path

import pytest

from lab.build import BUILD, CHECKOUT, Kernel, run

from replay import replay

HERE = Path(__file__).parent


def busy(recording):
    """The second sample has a stale family."""
    del recording["samples"][0]


def moving(recording):
    pass


def empty(recording):
    recording["devices"] = []
    for sample in recording["samples"]:
        for records in sample.values():
            records.clear()


def odd(recording):
    """What is hard to bring about in a guest."""
    recording["names"]['a"b\\\n\033[2J\udcff\x9bé\u202e'] = (
        recording["names"].pop("red"))
    recording["devices"].append([77, "unattached", 1])
    for process in recording["processes"].values():
        process.update(comm="%s\t\x7f", cgroup="2:cpu:/old\n0::/a:b")

    for number, sample in enumerate(recording["samples"]):
        port = sample["port-get"][0]
        port["counter"] = {"Other-Driver": 2**64 - 2 + number,
                           "current_rate": 9 - number,
                           "rdma_tx_bytes": 5000 * number,
                           "tx_vport_rdma_unicast_bytes": 7000 * number,
                           "out_of_buffer": 5 - number}
        del sample["netns-get"][-1]["netns-inode"]

        kernel, implicit, gone = sample["mr-get"][:3]
        sample["mr-get"][0] = {
            "kernel-name" if key == "pid" else key:
            "nvme" if key == "pid" else value for key, value in kernel.items()}
        implicit["length"] = 2**64 - 1
        gone["pid"] = 99999
        sample["flow-get"][0]["qps"] = 300

        device, first_port = sample["status-get"][:2]
        device.update({"provider": "generic", "faults": 15})
        first_port["family"][-1]["state"] = 3
        sample["status-get"][-2].update({"declined": "no answer", "error": 5})


def owners(recording):
    """The other cases are of a module that knows only namespaces."""
    recording["cgroup"] = "1:name=systemd:/"
    for number, sample in enumerate(recording["samples"]):
        def owner(kind, errors, **more):
            return {"dev-index": 0, "dev-name": "mlx5_0", "port": 1,
                    "netns-cookie": 1, "owner-kind": kind, "owner-id": 70,
                    "started": 1_800_000_400_000, "sets": 1, "qps": 2,
                    "counter": {"packet_seq_err": errors, "out_of_buffer": 0}
                    } | {key.replace("_", "-"): more[key] for key in more}

        job = {"cgroup": "/system.slice/slurmstepd.scope/job_7", "uid": 0,
               "comm": "python3"}
        end = {"ended": 1_800_001_000_500, "sets": 0, "qps": 0}
        sample["caller-get"] = [{"sees-node": 0, "jobs-are-owners": 0}]
        sample["owner-get"] = [
            owner(0, 1 + number, whole_port=0),
            owner(1, 10 + 20 * number, netns_cookie=11, owner_id=11, uid=0,
                  netns_inode=recording["names"]["red"], comm="server"),
            owner(2, 5000 * number, **job, **(end if number else {})),
            owner(3, 3, kernel_name="nvme_rdma", missed_binds=1,
                  uncounted_qps=1)]
        sample["link-get"] = sample["vanished-get"] = []
        sample["mr-get"] = [sample["mr-get"][0], sample["mr-get"][0] | {
            "id": 9, "netns-cookie": 1, "netns-inode": 1, "owner-kind": 2,
            "owner-id": 70}]
        sample["status-get"][0]["incomplete-jobs"] = 1


def links(recording):
    """One that is busy and damaged, one that is lost, and a device gone."""
    owners(recording)
    for number, sample in enumerate(recording["samples"]):
        good = {"dev-index": 0, "dev-name": "mlx5_0", "port": 1,
                "link-state": 4, "phys-state": 5, "rate": 200_000,
                "pci": "0000:3b:00.0", "counter": {
                    "symbol_error": 4000 + 3 * number, "link_downed": 0,
                    "port_xmit_data": 10**9 * number, "port_rcv_data": 5}}
        sample["link-get"] = [good, good | {
            "dev-index": 4, "dev-name": "mlx5_1", "link-state": 1,
            "phys-state": 3, "link-lost": 0, "ethernet": 0,
            "netdev": "eth\033[2J", "counter": {}}]
        sample["vanished-get"] = [{
            "dev-index": 9, "dev-name": "mlx5_2", "function": "0000:5e:00.0",
            "ended": 1_800_000_900_000}]
        for record in sample["status-get"][-2:]:
            record["driver"] = 1
        sample["status-get"][0] |= {"function": "0000:3b:00.0", "resets": 2,
                                    "time": 1_800_000_500_000}


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    Kernel("6.12").make("tools", "CFLAGS=-O2 -Werror")
    (folder / "rdmastat").symlink_to(BUILD / "tools/rdmastat")
    run("gcc", "-Wall", "-Werror", "-shared", "-fPIC", HERE / "replay.c",
        "-o", folder / "replay.so", "-lmnl")
    return folder


@pytest.mark.parametrize("case", [busy, moving, empty, odd, owners, links])
def test_transcript(programs, tmp_path, case):
    recording = json.loads((HERE / "recorded/machine.json").read_text())
    case(recording)
    name = f"{case.__name__}.txt"
    expected = (HERE / "recorded" / name).read_text()
    commands = re.findall(r"^\$ rdmastat (.*)", expected, re.M)
    printed = "".join(replay(programs, tmp_path, recording, arguments)
                      for arguments in commands)
    (BUILD / name).write_text(printed)
    assert commands and printed.splitlines() == expected.splitlines()


def test_the_page_of_counters_is_made_from_the_catalog(programs):
    page = run("sh", "-c", f"{programs}/rdmastat -j explain | "
               "python3 tools/rdmastat/counters_page.py")
    assert page == (CHECKOUT / "Documentation/counters.rst").read_text(), (
        'run "make counters"')
