# SPDX-License-Identifier: GPL-2.0
"""The failures of many nodes, and the words for them. No guest is needed."""

import ctypes
import itertools
import json
import re
import subprocess

import pytest

from lab.build import BUILD, Kernel

RANKING = """\
192.0.2.7 on n7: 5 connections of 2 jobs, with 3 endpoints
192.0.2.1 on n1: 3 connections of 2 jobs, with 2 endpoints
192.0.2.2 on n2: 2 connections of 1 job, with 1 endpoint
192.0.2.3 on n3: 1 connection of 1 job, with 1 endpoint
192.0.2.9: 1 connection of 1 job, with 1 endpoint
"""


@pytest.fixture(scope="module")
def rdmastat(tmp_path_factory):
    Kernel("6.12").make("tools", "CFLAGS=-O2 -Werror")
    folder = tmp_path_factory.mktemp("reports")

    def run(*arguments, **files):
        for name, data in files.items():
            (folder / name).write_bytes(
                data if isinstance(data, bytes) else data.encode())
        return subprocess.run([BUILD / "tools/rdmastat", *arguments, *files],
                              cwd=folder, capture_output=True, text=True)
    return run


def report(number, *failures):
    """Laid out as the command does it."""
    lines = ",\n".join(json.dumps({
        "time": 1.5, "serial": serial, "ifindex": 0, "owner": f"slurm/{job}",
        "local": f"192.0.2.{number}", "peer": f"192.0.2.{peer}",
        "cause": "IBV_WC_RETRY_EXC_ERR"})
        for serial, (job, peer) in enumerate(failures))
    return (f'{{"rdmastat_failures":1,"node":"n{number}","incomplete":[],'
            f'"failures":[\n{lines}],"peers":[]}}\n')


NODES = {"n1": report(1, (1, 7), (2, 9)), "n2": report(2, (1, 7), (1, 7)),
         "n3": report(3, (2, 7)), "n4": report(4), "n7": report(7, (1, 1))}
PLAIN = "".join(NODES.values())
PDSH = "".join(filter(None, itertools.chain(*itertools.zip_longest(*(
    [f"{node}: {line}\n" for line in text.splitlines()]
    for node, text in NODES.items())))))
RULE = "-" * 15


@pytest.mark.parametrize("files", [
    NODES, {"all": PLAIN}, {"pdsh": PDSH}, {"twice": PDSH, "again": PLAIN},
    {"windows": "\ufeff" + PDSH.replace("\n", "\r\n") + "\r\n"},
    {"dshbak": "".join(f"{RULE}\n{node}\n{RULE}\n{text}"
                       for node, text in NODES.items())},
    {"jq": "\n".join(json.dumps(json.loads(text), indent=2, sort_keys=True)
                     for text in NODES.values())},
], ids=lambda files: next(iter(files)))
def test_every_way_of_collecting_gives_one_ranking(rdmastat, files):
    done = rdmastat("failures", "--merge", **files)
    assert (done.stdout, done.stderr, done.returncode) == (RANKING, "", 0)


@pytest.mark.parametrize("data, message", [
    (NODES["n2"][:-40], "bad:3: the report is cut short"),
    (NODES["n2"][:80] + "\n" + NODES["n4"], "bad:2: the report is cut short"),
    ("n5: " + NODES["n2"].splitlines()[0],
     "bad:1: the report is cut short: n5"),
    ("\npdsh@head: n5: ssh exited with exit code 255\n",
     "bad:2: this is not from .*: pdsh@head: n5: ssh exited"),
    ('[{"ifname":"mlx5_0"}]', "bad:1: this is not from"),
    ('{"failures":[]}', "bad:1: this is not from"),
    ('{"rdmastat_failures":2}', "bad:1: this report is of a newer"),
    ("\033[2J", r"bad:1: this is not from .*: \\x1b"),
    (NODES["n2"].encode("utf-16"), "bad:1: .*UTF-16"),
    ("", "bad:1: the file has no report"),
], ids=range(10))
def test_a_bad_file_is_named_and_the_rest_is_used(rdmastat, data, message):
    done = rdmastat("failures", "--merge", bad=data, good=PDSH)
    assert re.fullmatch(f"rdmastat: {message}.*\n", done.stderr)
    assert (done.stdout, done.returncode) == (RANKING, 1)


def test_explain_has_the_words_of_libibverbs(rdmastat):
    words = ctypes.CDLL("libibverbs.so.1").ibv_wc_status_str
    words.restype = ctypes.c_char_p
    with open("/usr/include/infiniband/verbs.h") as header:
        names = re.findall(r"IBV_WC_\w+", re.search(
            r"enum ibv_wc_status {.*?}", header.read(), re.S)[0])[1:]
    entries = json.loads(rdmastat("-j", "explain", *map(
        str, range(1, len(names) + 1))).stdout)
    assert [(entry["name"], entry["group"]) for entry in entries] == [
        (name, f"completion status {number}, {words(number).decode()}")
        for number, name in enumerate(names, 1)]

    for typed in ("IBV_WC_RETRY_EXC_ERR", "ib_wc_retry_exc_err",
                  "RETRY_EXC_ERR", "transport retry counter exceeded"):
        assert json.loads(rdmastat("-j", "explain", typed).stdout) == [
            entries[11]]
    assert rdmastat("explain", "0").returncode == 1
