# SPDX-License-Identifier: GPL-2.0
"""The rdmastat command."""

import json
import re
import shlex
import time

import pytest

from lab.device import Device
from lab.genl import DUMPS, OPERATIONS, SETS, SPEC, Genl
from lab.guest import wait_for
from lab.job import NEW_RDMA_CORE, Job
from lab.mlx5 import RARE_FIELDS
from lab.mlx5_link import ACTIVE, DOWN

from prometheus import promtool
from traffic import announce, meanwhile, run_job, send

pytestmark = pytest.mark.userspace

# No module of the lab registers an MR. The tests of bytes, of DEVX and of
# upgrades see the others.
ELSEWHERE = {"kernel-name", "missed-rules", "ignores-direct", "gap"}


def test_plain_output_and_filters(lab):
    guest, mlx5, mana = lab.guest, lab.mlx5(), lab.mana()
    lab.rxe()
    run_job(mlx5, None, 7)
    mana.model.adapter.update(sent_cnps=9)

    def shown(options=""):
        return [" ".join(line.split())
                for line in guest.run(f"rdmastat {options}").splitlines()]

    lines = shown()
    assert lines == [
        mlx5.link, "packet_seq_err 7", "link manae_0/1", "(no counters)",
        f"dev {mana.name}", "sent_cnps 9", mana.link, "(all are zero)",
        "link rxe0/1", "(all are zero)"]
    assert len(shown(f"-a -d {mlx5.name}/1")) == 1 + len(mlx5.show())

    asked = mana.model.count_queries()
    assert shown("-d 'mlx*' -c 'packet_s*,out_of_buffer'") == [
        mlx5.link, "out_of_buffer 0", "packet_seq_err 7"]
    assert mana.model.count_queries() == asked
    record, = guest.json("rdmastat -j -d rxe0")
    assert record["counters"]["sent_pkts"] == 0 and record["port"] == 1

    for options in "-d absent", "-d rxe0/2", "-c absent":
        result = guest.attempt(f"rdmastat {options}")
        assert (result.status, result.out) == (1, "") and "match" in result.err


def test_rates(lab):
    guest, device = lab.guest, lab.mlx5()
    job, qpn = run_job(device, lab.netns("pod"), 1_000_000)
    pid = guest.call("spawn", "rdmastat -j 1 3", None)
    first, = json.loads(guest.call("converse", pid, ""))
    send(device, job, qpn, 5000)
    rest = [json.loads(guest.call("converse", pid, ""))[0]]
    status, last = guest.call("finish", pid, False)
    rest += json.loads(last)
    assert status == 0 and not any(first["rates"].values())
    assert abs(first["time"] - time.time()) < 60
    assert sum(record["rates"]["packet_seq_err"] * record["interval"]
               for record in rest) == pytest.approx(5000, 0.002)

    with meanwhile(lambda: send(device, job, qpn, 100)):
        for command, whose in ("", ""), ("netns", " netns pod\n"):
            assert re.fullmatch(
                rf"\d\d:\d\d:\d\d {device.link}{whose} +packet_seq_err +"
                r"[\d.]+ k/s\n", guest.run(f"rdmastat {command} 0.5 1"))
    assert guest.run("rdmastat 0.1 1").endswith("(no counter has moved)\n")


@pytest.mark.everything
def test_silent_devices_bend_no_rate(lab):
    guest, healthy = lab.guest, lab.mlx5()
    silent = [lab.mlx5() for _ in range(3)]
    pid = guest.call("spawn", "rdmastat -j -a -d 'mlx5_*' 1", None)

    def sample():
        return json.loads(guest.call("converse", pid, ""))

    sample()
    for device in silent:
        device.model.silence()
        device.model.port.update(np_cnp_sent=1_000_000)
    start = time.monotonic()
    first, *others = sample()
    assert time.monotonic() - start < 3.5
    assert first["ifname"] == healthy.name and "stale" not in first
    assert first["interval"] == pytest.approx(1, 0.4)
    assert all("stale" in record for record in others)

    for device in silent:
        device.model.heal()
    rates = [[record["rates"].get("np_cnp_sent") for record in sample()]
             for _ in range(4)]
    assert not any(map(any, rates))
    assert rates[-1] == [0] * 4


def test_every_counter_is_explained_and_every_message_specified(lab):
    guest = lab.guest
    mlx5, rxe = lab.mlx5(roce=True), lab.rxe()
    lab.mana()
    pulled = lab.mlx5()
    announce(pulled, DOWN, ACTIVE)
    pulled.model.link.pull_cable()
    pulled.model.sets[pulled.model.default_set].update(RARE_FIELDS)
    guest.run(f"devlink dev reload pci/{guest.pci_address(mlx5.model)}")
    mlx5 = Device(guest, guest.device_of(mlx5.model), mlx5.model)
    guest.unplug(lab.mlx5().model)
    rxe.auto("pid on")
    job = Job(guest, rxe.name, lab.netns("pod"), NEW_RDMA_CORE)
    job.create()
    job.register("odp", 1)
    lab.expect_log("non-flush error status")
    job = rxe.job(cgroup=lab.cgroup("/job"))
    job.transfer(*job.create_pair(), "unexpected")
    job = mlx5.job(cgroup="/job")
    job.ask("flow", job.create("init", "raw"), *job.ask("counters", "p0 b1"))
    rxe.job(lab.netns("gone")).exit()
    guest.run("ip netns delete gone")
    wait_for(lambda: len(rxe.owners()) == 2, "the namespace to end")

    names = {entry["STAT_HWCOUNTER_ENTRY_NAME"] for entry
             in mlx5.ask("STAT_GET_STATUS").records[0]["STAT_HWCOUNTERS"]}
    # test_failures.py has the other two.
    for name in set(DUMPS) - {"qp-get", "failure-get"}:
        operation = OPERATIONS[name]
        records = Genl(guest).dump(name, since=60_000)
        assert {key for record in records for key in record} == set(
            operation["dump"]["reply"]["attributes"]) - ELSEWHERE, name
        names |= {counter["name"] for record in records
                  for counter in record.get("counter", [])}
    names |= pulled.cable()["counters"].keys()
    assert names == {entry["name"]
                     for entry in guest.json("rdmastat -j explain")
                     if "driver" not in entry}

    text = guest.run("rdmastat explain out_of_buffer")
    assert text.startswith("out_of_buffer (mlx5 ports and sets): error, "
                           "unit: events\n") and "Check that" in text
    assert guest.attempt("rdmastat explain absent").status == 1


def test_the_specification_has_the_headers_names():
    def constants(prefix, entries):
        return [f"RDMASTAT_{prefix}_{entry['name']}".upper().replace("-", "_")
                for entry in entries]

    with open("include/uapi/rdmastat.h") as header:
        declared = re.findall(r"^\t(RDMASTAT_\w+)(?:,|\t)", header.read(),
                              re.M)
    assert [name for name in declared if "UNSPEC" not in name] == [
        *constants("CMD", OPERATIONS.values()),
        *constants("A", SETS["rdmastat"]),
        *constants("A_COUNTER", SETS["counter"]),
        *constants("A_FAMILY", SETS["family"]),
        *(name for each in SPEC["definitions"]
          for name in constants(each["name"], each["entries"]))]


def test_completion(lab):
    device = lab.rxe()
    for name in "/trainer", "/two words":
        run_job(device, None, 2, lab.cgroup(name))

    def complete(line):
        words = line.split(" ")
        return lab.guest.run("bash -c " + shlex.quote(
            ". /usr/local/share/bash-completion/completions/rdmastat; "
            f"COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}; "
            f"_rdmastat rdmastat {shlex.join(words[:-3:-1])}; "
            "echo ${COMPREPLY[*]}")).split()

    assert complete("rdmastat -j m") == ["mr", "metrics"]
    assert complete("rdmastat top p") == ["port", "process"]
    assert complete("rdmastat -d ") == ["rxe0"]
    assert complete("rdmastat explain out_of_b") == ["out_of_buffer"]
    usage = lab.guest.run("rdmastat --help")
    commands, options = usage.split("Examples")[0].split("Options")
    assert complete("rdmastat ") == [
        *re.findall(r"^  ([a-z]+) ", commands, re.M), "rxe0"]
    assert complete("rdmastat --") == re.findall(r"--[a-z-]+", options)
    assert complete("rdmastat qp --f") == ["--failing"]
    assert complete("rdmastat doctor r") == ["rxe0"]
    assert complete("rdmastat help d") == ["doctor", "dismiss"]
    assert complete("rdmastat failures --owner /t") == [
        "/trainer", "/two\\", "words"]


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

    assert " ".join(guest.run("rdmastat netns").split()).startswith(
        f"link rxe0/1 netns tenant inode {inode} pid {job.pid} comm verbs-job "
        "cgroup /pod sets 1 qps 1 sent_pkts 10 ")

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
    assert "\x9b" not in guest.run("rdmastat -j netns")
    assert (r'netns="a\"b\n\\x1b[2J' + "\ufffd" + r'\\u009bé"'
            in guest.run("rdmastat metrics"))
    assert promtool("check metrics", guest.run("rdmastat metrics")) == ""


def test_exit_codes(stock):
    attempt = stock.guest.attempt
    for words in "", "netns", "status", "top", "doctor", "metrics":
        missing = attempt(f"rdmastat {words}")
        assert missing.status == 3 and "modprobe rdmastat" in missing.err
    assert missing.out.endswith("\nrdmastat_up 0\n")
    for words in ("nonsense", "--nonsense", "netns extra", "0", "1 0", "1 2 3",
                  "top sideways", "-d a/b", "status -c x", "1 -o /tmp/x"):
        wrong = attempt(f"rdmastat {words}")
        assert (wrong.status, wrong.out) == (2, "") and wrong.err
    assert "netns" in stock.guest.run("rdmastat --help")
    assert stock.guest.run("rdmastat --version").startswith("rdmastat 0.")
