# SPDX-License-Identifier: GPL-2.0
"""A driver that we have no provider for: see guest/module/lab_wide.c."""

import re
import textwrap

import pytest

from lab.build import CHECKOUT
from lab.device import Device


@pytest.fixture
def wide(lab):
    lab.guest.run(f"insmod {lab.kernel.test_module('lab_wide')}")
    yield Device(lab.guest, "wide0")
    lab.guest.run("rmmod lab_wide")


@pytest.mark.covered
def test_337_counters_are_shown(lab, wide):
    lab.rxe()
    ports = {record["ifname"]: record["counters"]
             for record in lab.guest.json("rdmastat -j -a")}
    assert list(ports["wide0"].values()) == list(range(337))
    assert "sent_pkts" in ports["rxe0"]
    assert wide.read() == wide.files() == ports["wide0"]
    status, = wide.ask("STAT_GET_STATUS").records
    assert len(status["STAT_HWCOUNTERS"]) == 337
    assert "a_long_counter_name_336" in lab.guest.run("rdmastat metrics")


@pytest.mark.covered
def test_the_example_provider_shows_all_that_it_declares(lab, wide):
    page = (CHECKOUT / "Documentation/providers.rst").read_text()
    source = textwrap.dedent(
        re.search(r"code-block:: text\n((?:\n| {4}.*\n)+)", page)[1])
    declared = set(re.findall(r'\{ \.name = "(\w+)"', source))
    assert len(declared) > 1

    lab.guest.run(f"insmod {lab.kernel.test_module('example', source)}")
    try:
        assert wide.status()["provider"] == "efa"
        status = wide.ask("STAT_GET_STATUS").records[0]["STAT_HWCOUNTERS"]
        assert not wide.ask("STAT_SET", STAT_HWCOUNTERS=[
            entry["STAT_HWCOUNTER_INDEX"] for entry in status[337:]]).errno
        assert declared <= wide.read().keys()
    finally:
        lab.guest.run("rmmod example")
