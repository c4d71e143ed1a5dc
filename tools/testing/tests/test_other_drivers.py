# SPDX-License-Identifier: GPL-2.0
"""A driver that we have no provider for: see guest/module/lab_wide.c."""

import contextlib
import re
import textwrap

import pytest

from lab.build import CHECKOUT
from lab.device import Device

from prometheus import promtool

# From enum rdma_driver_id.
BNXT_RE, IRDMA, HFI1, IONIC = 6, 9, 15, 21


@contextlib.contextmanager
def mock(lab, parameters=""):
    lab.guest.run(f"insmod {lab.kernel.test_module('lab_wide')} {parameters}")
    try:
        yield Device(lab.guest, "wide0")
    finally:
        lab.guest.run("rmmod lab_wide")


@pytest.fixture
def wide(lab):
    with mock(lab) as device:
        yield device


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


def top_of(lab, driver, names):
    """The port's row, while each of `names` rises by the same amount."""
    with mock(lab, f"driver={driver} first={names} rising=1"):
        row, = lab.guest.json("rdmastat -j top port 0.2 1")
    return row


def twice(rate):
    """JSON has three decimals."""
    return pytest.approx(2 * rate, abs=0.002)


def test_top_knows_other_vendors_traffic_errors_and_gauges(lab):
    row = top_of(lab, BNXT_RE, "tx_bytes:rx_roce_errors:active_qps")
    rate = row["rates"]["tx_bytes"]
    assert rate > 0 and "active_qps" not in row["rates"]
    assert (row["tx"], row["errors"]) == (rate, rate)

    row = top_of(lab, IRDMA, "ip4OutOctets:ip6OutOctets")
    assert row["tx"] == twice(row["rates"]["ip4OutOctets"])

    row = top_of(lab, IONIC, "rx_rdma_ucast_bytes:resp_rx_outof_buf")
    assert row["rx"] == row["errors"] == row["rates"]["link_rx_bytes"] > 0

    row = top_of(lab, HFI1, "RcvHdrOvr12:RxICrcErr,32")
    assert row["errors"] == twice(row["rates"]["RcvHdrOvr12"])
    assert "errors" not in top_of(lab, IRDMA, "RcvHdrOvr12")


def test_other_vendors_metrics_keep_their_bare_names(lab):
    with mock(lab, f"driver={BNXT_RE} "
                   "first=rx_pkts:active_qps:rx_read_requests"):
        text = lab.guest.run("rdmastat metrics")
    types = dict(re.findall(
        r"^# TYPE rdmastat_port_((?:rx|active)_\w+) (\w+)", text, re.M))
    assert types == {"rx_pkts": "untyped", "rx_pkts_total": "counter",
                     "active_qps": "gauge",
                     "rx_read_requests_total": "counter"}
    assert promtool("check metrics", text) == ""


def test_one_name_is_explained_for_each_driver(lab):
    def explained(name):
        return {entry.get("driver"): entry["unit"]
                for entry in lab.guest.json(f"rdmastat -j explain {name}")}

    assert explained("rx_atomic_requests") == {None: "events",
                                               "bnxt_re": "packets"}
    assert explained("TxPktVL3") == {"hfi1": "packets"}
    assert explained("bad_resp_err").keys() == {None, "bnxt_re"}


@pytest.mark.debug
def test_siw_has_a_link_and_says_what_it_lacks(lab):
    """Debian's kernels have no siw."""
    guest = lab.guest
    if "RDMA_SIW" not in lab.kernel.options:
        pytest.skip("this kernel has no siw")
    guest.run("modprobe siw && ip link add soft0 up type dummy && "
              "ip address add 192.0.2.9/32 dev soft0 && "
              "rdma link add siw0 type siw netdev soft0")
    device = Device(guest, "siw0")
    job = device.job(cgroup=lab.cgroup("/job"))
    job.create("reset")
    status, cable = device.status(), device.cable()
    assert (status["provider"], status["healthy"]) == ("generic", True)
    assert "no counter sets" in status["notes"][0]
    assert (cable["state"], cable["netdev"]) == ("ACTIVE", "soft0")
    assert "link_tx_bytes" not in cable["counters"] and not device.show()
    assert device.report()["incomplete"]
    assert promtool("check metrics", guest.run("rdmastat metrics")) == ""
    job.exit()
    guest.run("rdma link delete siw0")
    assert guest.json("rdmastat -j status") == []
