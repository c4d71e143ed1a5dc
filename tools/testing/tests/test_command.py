# SPDX-License-Identifier: GPL-2.0
"""The rdmastat command."""

import json
import shlex

from lab.job import Job

from traffic import run_job


def test_netns_names_the_namespace(lab):
    guest, device = lab.guest, lab.rxe()
    assert guest.json("rdmastat -j netns") == []
    job, _ = run_job(device, lab.netns("tenant"), 10)
    guest.run("mkdir -p /sys/fs/cgroup/pod && "
              f"echo {job.pid} >/sys/fs/cgroup/pod/cgroup.procs")
    nameless = Job(guest, device.name, launcher="unshare -n")
    nameless.create()

    other, named = sorted(device.namespaces(), key=len)
    inode = int(guest.run("stat -c %i /run/netns/tenant"))
    assert named.pop("counters") == device.show("tenant")
    assert named.pop("cookie") != other["cookie"]
    assert named == {
        "ifindex": device.index, "ifname": "rxe0", "port": 1, "inode": inode,
        "netns": "tenant", "pid": job.pid, "comm": "verbs-job",
        "cgroup": "/pod", "sets": 1, "qps": 1, "uncounted_qps": 0,
        "missed_binds": 0}
    assert "netns" not in other and other["pid"] == nameless.pid

    lines = guest.run("rdmastat netns").splitlines()
    assert lines[0] == (f"link rxe0/1 netns tenant inode {inode} pid {job.pid}"
                        " comm verbs-job cgroup /pod sets 1 qps 1")
    assert lines[1].split() == ["sent_pkts", "10"]

    assert [entry["inode"] for entry in device.namespaces("tenant")] == [inode]
    assert device.namespaces(lab.netns("empty")) == []
    unprivileged = guest.json("setpriv --reuid 65534 rdmastat -j netns")
    assert unprivileged[0]["counters"]["sent_pkts"] == 10


def test_strange_names_stay_text(lab):
    guest, device = lab.guest, lab.rxe()
    run_job(device, lab.netns("plain"), 2)
    name = "\"$(printf " + shlex.quote(r'a"b\n\033[2J\377\302\233é') + ")\""
    guest.run(f"cd /run/netns && touch {name} && mount --bind plain {name} && "
              "ip netns delete plain")

    assert json.loads(guest.run("rdmastat -j netns"))[0]["netns"] == (
        'a"b\n\033[2J\ufffd\x9bé')
    assert ('netns a"b\\x0a\\x1b[2J\ufffd\\u009bé inode'
            in guest.run("rdmastat netns"))


def test_exit_codes(stock):
    attempt = stock.guest.attempt
    missing = attempt("rdmastat netns")
    assert missing.status == 3 and "modprobe rdmastat" in missing.err
    for words in "nonsense", "--nonsense", "netns extra":
        wrong = attempt(f"rdmastat {words}")
        assert (wrong.status, wrong.out) == (2, "") and wrong.err
    assert "netns" in stock.guest.run("rdmastat --help")
    assert stock.guest.run("rdmastat --version").startswith("rdmastat 0.")
