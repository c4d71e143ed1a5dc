# SPDX-License-Identifier: GPL-2.0
"""What all commands have in common: width, notes, and devices as words."""

import re

import pytest

from prometheus import promtool, value
from traffic import apply, run_job

pytestmark = pytest.mark.userspace
UID = "0f8fad5b-d9cb-469f-a165-70867728950e"
POD = ("/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod"
       f"{UID.replace('-', '_')}.slice/cri-containerd-{'ab' * 32}.scope")
WORKER = "pod/machine-learning/language-model-pretraining-worker-{}-of-job-x"


def add_pod(lab, number):
    """Returns its namespace and cgroup, as a runtime would name them."""
    uid = UID[:-2] + str(number)
    name = WORKER.format(number).removeprefix("pod/").replace("/", "_")
    lab.guest.run(f"mkdir -p /var/log/pods/{name}_{uid}")
    return lab.netns(f"cni-{uid}"), lab.cgroup(
        POD.replace(UID.replace("-", "_"), uid.replace("-", "_")))


def test_a_pods_text_fits_80_columns_without_zeros(lab):
    guest = lab.guest
    for function, number in enumerate((17, 27)):
        device = lab.mlx5()
        netns, cgroup = add_pod(lab, number)
        job, _ = run_job(device, netns, 5, cgroup)
        device.model.fail(job.dial(7))
        guest.run(f"rdma dev set {device.name} name rocep59s0f{function}")
    device.model.link.pull_cable()
    device.model.link.counts.update(symbol_error=1 << 16)

    try:
        texts = {command: guest.attempt(f"rdmastat {command}").out
                 for command in ("", "link", "netns", "owner", "qp", "mr",
                                 "failures", "status", "doctor 0.1", "top",
                                 "-a 0.1 1", "-a owner 0.1 1", "explain")}
        full, lean = (guest.run(f"rdmastat metrics {option}")
                      for option in ("", "--no-zeros"))
    finally:
        guest.run("rm -r /var/log/pods /run/rdmastat")
    for command, text in texts.items():
        print(command, text[:2000], sep="\n")
        assert 0 < max(map(len, text.splitlines())) <= 80, command
    for command in "", "link", "netns", "owner":
        assert not re.search(r" 0\b(?![.%])", texts[command]), command
    assert WORKER.format(17) in texts["netns"]

    rows = [line.split() for line in texts["top"].splitlines()[1:]
            if not line.startswith((" ", "(host"))]
    assert sorted(re.search(r"(\d7).* (rocep\S+)", " ".join(row)).groups()
                  for row in rows) == [("17", "rocep59s0f0/1"),
                                       ("27", "rocep59s0f1/1")]

    def pods_series(text):
        return set(re.findall(r"^rdmastat_(?:netns|owner)_.*", text, re.M))

    assert pods_series(lean) == {
        line for line in pods_series(full)
        if not line.endswith(" 0")} and promtool("check metrics", lean) == ""
    assert len(pods_series(lean)) < len(pods_series(full)) / 3
    assert value(lean, "port_out_of_buffer_total", device="rocep59s0f0") == 0


def test_a_device_is_a_word_of_the_command_line(lab):
    guest = lab.guest
    lab.rxe(0), lab.rxe(1)
    for words in "rxe1", "show rxe1/1", "link rxe1", "status 'r*1'":
        assert set(re.findall(r"rxe\d", guest.run(f"rdmastat {words}"))) == {
            "rxe1"}
    assert "rxe0" not in guest.run("rdmastat top port rxe1 0.1 1")
    assert [record["ifname"] for record
            in guest.json("rdmastat -j rxe1 rxe0 0.1 1")] == ["rxe0", "rxe1"]
    for word, nearest in ("rex1", "rxe1"), ("docter", "doctor"):
        result = guest.attempt(f"rdmastat {word}")
        assert result.status == 2 and f'nearest is "{nearest}"' in result.err


def test_what_matches_nothing_says_so(lab):
    guest, device = lab.guest, lab.rxe()
    run_job(device, lab.netns("trainer"), 2)
    for words, note in {
        "netns -c nosuch": 'no counter matches "nosuch"; the nearest is "',
        "owner -c SENT_PKTS": 'the nearest is "sent_pkts"',
        "-j -c sent_pkts,rcvd_pkt": 'matches "rcvd_pkt"; the nearest is "rcv',
        "metrics -c out_of_buffer": 'no counter here matches "out_of_buffer"',
        "status -d rxe0,rx0": 'matches "rx0"; the nearest is "rxe0"',
        "-d rxe0,rxe0/2": 'matches "rxe0" has a port 2',
        "owner --owner trainr": 'the nearest is "trainer"',
        "qp --peer 192.0.2.11": 'the nearest is "192.0.2.1"',
    }.items():
        result = guest.attempt(f"rdmastat {words}")
        assert (result.status, result.err.count(note)) == (0, 1), result
    assert "trainer" in guest.run("rdmastat owner -c 'sent_*' --owner 't*'")

    for line, note in {
        "*/2 lifespan 5": "no device that matches * has a port 2",
        "* optional-counters CC_RX_CE_PKTS": 'the nearest is "cc_rx_ce_pkts"',
        "* optional-counters cc_rx_ce_pkts": "has those optional-counters",
        "* owner-bytes on": "no port that matches * has owner-bytes",
        "RXE0 lifespan 5": 'the nearest is "rxe0"',
    }.items():
        complaint = apply(lab, line).err
        assert ":1: note: " in complaint and note in complaint
    assert not apply(lab, "* lifespan 10\n* owner-bytes off").err


def test_every_metric_and_word_of_status_is_explained(lab):
    guest, device = lab.guest, lab.mlx5()
    lab.mlx5(roce=True), lab.mana(), lab.rxe()
    device.model.fail(run_job(device, lab.netns("pod"), 5)[1])
    run_job(device, None, 5, lab.cgroup("/job"))
    names = re.findall(r"# TYPE (\w+)", guest.run("rdmastat metrics"))
    # Its heads, its table's titles and each family's name and state.
    names += set(re.findall(r"\b[a-z_-]{2,}\b", " ".join(
        re.sub(r"^dev \S+|(?<=provider) \S+", "", line)
        for line in guest.run("rdmastat status").splitlines()
        if re.match(r"dev |    (port|[\d-]) ", line))))
    assert {"link-eth", "healthy", "rdmastat_cgroup_out_of_buffer_total"
            } <= set(names)
    assert guest.run(f"rdmastat explain {' '.join(names)} stale unhealthy")

    entry, = guest.json(
        "rdmastat -j explain 'rdmastat_port_symbol_error_total{port=\"1\"}'")
    assert entry["name"] == "symbol_error"
    assert 'nearest is "missed_binds"' in guest.attempt(
        "rdmastat explain mised_bind").err
