# SPDX-License-Identifier: GPL-2.0
"""rdmastat selftest."""

import json
import re

import pytest

from lab.guest import CGROUPS
from lab.mlx5_ethernet import EthernetMlx5, bring_up
from lab.mlx5_loopback import Loopback

from traffic import meanwhile, rules_of, run_job, total

HARMLESS_CHECKS = "reads", "owners", "port", "driver"
FAILURE_CHECKS = "failure", "cause", "acked", "flushes"


def selftest(device, options=""):
    """The checks by their result, and then the whole report."""
    result = device.guest.attempt(
        f"rdmastat -j selftest {options} {device.name}")
    print(result)
    trial, = json.loads(result.out)["devices"]
    results = {}
    for check in trial["checks"]:
        results.setdefault(check["result"], []).append(check["name"])
    assert result.status == (4 if "fail" in results else 0)
    return results, result.out


def assert_nothing_is_left(device):
    assert not device.owners("--since 1h")
    assert not device.report()["failures"]
    assert not any("pid" in qp for qp in device.qps().values())
    assert not any("selftest" in name for name in device.guest.list(CGROUPS))
    status = device.status()
    assert status["healthy"] and not status["sets"]


@pytest.mark.kernel
def test_it_passes_on_soft_roce(lab):
    lab.expect_log("non-flush error status")
    device = lab.rxe()
    results, report = selftest(device, "--intrusive")
    assert results == {"pass": ["reads", "owners", "port", "failure", "cause",
                                "acked"], "skipped": ["driver", "flushes"]}
    assert "192.0.2" not in report
    assert_nothing_is_left(device)


def test_it_passes_on_the_models(lab):
    device = lab.plug(Loopback(lab.kernel))
    device.model.fill()
    results, _ = selftest(device, "--intrusive")
    assert results == {"pass": [*HARMLESS_CHECKS, *FAILURE_CHECKS, "devx"],
                       "skipped": ["bytes"]}
    assert_nothing_is_left(device)

    mana = lab.mana()
    mana.model.fill()
    # Before 7.x, mana_ib has no counters to compare with.
    assert selftest(mana)[0]["pass"] == ["reads"] + ["driver"] * (
        lab.kernel.major >= 7)
    text = lab.guest.run("rdmastat selftest")
    assert "    pass    owners   two owners made 100 and 14 writes" in text
    assert max(map(len, text.splitlines())) <= 80


class RoceLoopback(Loopback, EthernetMlx5):
    pass


@pytest.mark.userspace
def test_on_roce_it_checks_owners_bytes_too(lab):
    device = lab.plug(RoceLoopback(lab.kernel))
    assert "no port is active" in selftest(device)[1]
    bring_up(device)
    results, report = selftest(device, "--intrusive")
    assert results == {
        "pass": [*HARMLESS_CHECKS, *FAILURE_CHECKS, "devx", "bytes"]}
    assert "100 packets and 13800 bytes" in report and "198.51" not in report
    assert not rules_of(device)
    assert_nothing_is_left(device)


@pytest.mark.userspace
def test_a_running_job_is_left_alone_and_unnamed(lab):
    device = lab.plug(Loopback(lab.kernel))
    job, qpn = run_job(device, None, 10, lab.cgroup("/secret"))
    before = device.model.qps[qpn].counter_set
    # As one that was killed would leave it.
    lab.cgroup("/rdmastat-selftest-1")
    with meanwhile(lambda: device.model.traffic(qpn, rx_write_requests=1)):
        results, report = selftest(device, "--intrusive")
    assert results["pass"] == [*HARMLESS_CHECKS] and "fail" not in results
    assert "a job is using the device" in report
    assert not re.search(r"secret|verbs-job|lid:|0000:", report)
    assert device.model.qps[qpn].counter_set == before
    assert list(device.owners("--since 1h")) == ["/secret"]
    assert total(device) == 10


@pytest.mark.userspace
def test_it_fails_on_a_model_that_misbehaves(lab):
    device = lab.plug(Loopback(lab.kernel, syndromes=False))
    lab.expect_log("no set for a QP|cannot read|mlx5_cmd_out_err")

    def failing(*misbehaves, options=""):
        device.model.misbehaves = misbehaves
        return selftest(device, options)[0]["fail"]

    assert failing("sets", "values") == ["owners", "driver"]
    assert failing("flushes", options="--intrusive") == ["cause", "flushes"]
    device.model.shares_sets = False
    assert "devx" in failing(options="--intrusive")
    device.model.refused = {"QUERY_CONG_STATISTICS"}
    assert failing()[0] == "reads"


@pytest.mark.userspace
def test_it_says_why_it_cannot_run(lab):
    guest = lab.guest
    assert "no RDMA device" in guest.attempt("rdmastat selftest").err
    device = lab.mlx5(max_qp_cnt=3)
    assert "jobs may need the counter sets" in selftest(device)[1]
    for launcher, netns, why in (
            ("setpriv --reuid 65534", None, "needs root"),
            ("", lab.netns("pod"), "initial network namespace"),
            (f"flock {CGROUPS}", None, "another self-test")):
        result = guest.attempt(f"{launcher} rdmastat selftest", netns)
        assert result.status == 1 and why in result.err
