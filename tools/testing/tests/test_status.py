# SPDX-License-Identifier: GPL-2.0
"""rdmastat status, where firmware is not at fault."""

import pytest

from lab.guest import wait_for

from traffic import run_job


@pytest.mark.userspace
def test_counts_what_the_model_counts(lab):
    device = lab.mlx5()
    run_job(device, lab.netns("pod"), 10)
    before = device.status()
    device.model.commands.clear()
    device.show()
    after = device.status("--dry-run")
    assert (after["provider"], after["sets"], after["max_sets"],
            after["missed_binds"]) == ("mlx5", 1, 126, 0)
    assert (after["families"]["ppcnt"]["commands"]
            - before["families"]["ppcnt"]["commands"]
            == device.model.commands["PPCNT"] == 1)
    assert after["families"]["vport"]["state"] == "off"

    lines = lab.guest.run("rdmastat status").splitlines()
    assert lines[0] == f"dev {device.name} provider mlx5 sets 1/126 healthy"
    assert any(line.split()[:3] == ["1", "q", "ok"] for line in lines)

    inside = device.status(netns="pod")
    assert "sets" not in inside and list(inside["families"]) == ["sets"]
    assert "commands" not in inside["families"]["sets"]


def test_says_why_a_device_has_no_provider(lab):
    bare = lab.mlx5(max_qp_cnt=0).status()
    assert (bare["provider"], bare["declined"]) == (
        "generic", "it is an SMI device or has no Q counters")
    assert bare["healthy"] and "may wrap" in " ".join(bare["notes"])

    lab.expect_log("cannot read|[Ff]ailed")
    device = lab.mana()
    device.model.refused = {"PORT_COUNTERS"}
    lab.guest.run("rmmod rdmastat_mana && modprobe rdmastat_mana")
    mana = device.status()
    assert "does not answer" in mana["declined"]
    assert "could not attach" in mana["problems"][0]

    device.model.fill()
    device.model.heal()
    wait_for(lambda: device.status()["provider"] == "mana", "another try")
    mana = device.status()
    assert mana["healthy"] and "declined" not in mana
    assert device.show()["tx_bytes"] == device.model.port["tx_bytes"]


@pytest.mark.userspace
def test_a_missed_bind_is_a_problem_while_its_namespace_lives(lab):
    lab.expect_log("no set for a QP")
    device = lab.mlx5(max_qp_cnt=17)
    lab.reserve(16)
    job, _ = run_job(device, lab.netns("pod"), 10)
    status = device.status()
    assert status["missed_binds"] == 1 and not status["healthy"]
    assert device.status(netns=lab.netns("other"))["healthy"]

    job.exit()
    lab.guest.run("ip netns delete pod")
    assert wait_for(lambda: device.status()["healthy"], "the exit")
    assert device.status()["missed_binds"] == 1
