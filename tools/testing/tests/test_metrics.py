# SPDX-License-Identifier: GPL-2.0
"""rdmastat metrics, and the alert rules."""

import re
import time

import pytest

from lab.job import Job

from prometheus import promtool, value
from traffic import run_job, send

pytestmark = pytest.mark.userspace
RULES = "tools/packaging/prometheus"


def test_metrics(lab):
    guest = lab.guest
    mlx5, mana, rxe = lab.mlx5(), lab.mana(), lab.rxe()
    for netns, amount in {None: 2, lab.netns("red"): 40,
                          lab.netns("blue"): 600}.items():
        for device in mlx5, rxe:
            run_job(device, netns, amount)
    nameless = Job(guest, mlx5.name, launcher="unshare -n")
    send(mlx5, nameless, nameless.create(), 8000)
    mlx5.model.fail(nameless.dial(7))
    assert mlx5.report()["failures"]
    mana.model.port.update(current_rate=50)
    mana.model.adapter.update(sent_cnps=9)
    lab.expect_log("cannot read (ppcnt|link-errors)|ACCESS_REG")
    mlx5.model.link.counts.update(symbol_error=1 << 16)
    assert lab.mlx5(roce=True).cable() and mlx5.cable()
    mlx5.model.refused = {"PPCNT"}

    text = guest.run("rdmastat metrics")
    assert promtool("check metrics", text) == ""
    port = {"device": mlx5.name, "port": 1}
    assert value(text, "port_packet_seq_err_total", **port) == 8642
    assert [value(text, "netns_packet_seq_err_total", netns=netns, **port)
            for netns in ("red", "blue", guest.run(
                f"readlink /proc/{nameless.pid}/ns/net").strip())] == [
        40, 600, 8000]
    assert value(text, "netns_sent_pkts_total", netns="blue") == 600
    assert value(text, "device_sent_cnps_total", device=mana.name) == 9
    assert value(text, "port_current_rate") == 50
    assert "# TYPE rdmastat_port_current_rate gauge\n" in text
    assert [value(text, "family_stale", family=family, **port)
            for family in ("q", "ppcnt")] == [0, 1]
    assert value(text, "healthy", device=mlx5.name) == 0
    assert value(text, "missed_binds_total", device="rxe0") == 0

    with open(f"{RULES}/alerts.yml") as rules:
        for name in re.findall(r"rdmastat_\w+", rules.read()):
            assert f"# TYPE {name} " in text
    as_json = guest.json("rdmastat -j metrics")
    assert [metric["name"] for metric in as_json] == re.findall(
        r"# TYPE (\w+)", text)


def test_a_command_for_each_set_and_five_more(lab):
    device = lab.mlx5()
    job = device.job()
    for _ in range(20):
        job.ask("new-tenant")
        job.create("init")
    device.set_lifespan(100)
    device.read()
    time.sleep(0.1)
    device.model.commands.clear()
    device.model.delay = 0.05
    text = lab.guest.run("rdmastat metrics")
    assert device.model.count_queries() == value(text, "sets") + 5


def test_output_replaces_the_file_in_one_step(lab):
    guest = lab.guest
    folder = guest.run("mktemp -d").strip()
    guest.run(f"cd {folder} && echo old >a.prom && chmod 640 a.prom && "
              "ln a.prom before && rdmastat metrics -o a.prom && "
              "rdmastat metrics --output b.prom")
    assert guest.read(f"{folder}/before") == "old"
    assert value(guest.read(f"{folder}/a.prom"), "up") == 1
    assert guest.run(f"stat -c %a {folder}/?.prom").split() == ["640", "644"]

    guest.run(f"mkdir {folder}/full && mount -t tmpfs -o size=4k none "
              f"{folder}/full && echo old >{folder}/full/a.prom")
    for path in f"{folder}/full/a.prom", f"{folder}/no/a.prom", "/dev/null":
        result = guest.attempt(f"rdmastat metrics -o {path}")
        assert result.status == 1 and path in result.err
    assert guest.run(f"cd {folder}/full; ls; cat *") == "a.prom\nold\n"


def test_alert_rules():
    assert "SUCCESS" in promtool(f"check rules {RULES}/alerts.yml")
    assert "SUCCESS" in promtool(f"test rules {RULES}/alerts_test.yml")
