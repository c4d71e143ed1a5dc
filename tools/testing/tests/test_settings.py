# SPDX-License-Identifier: GPL-2.0
"""rdmastat apply, and its file."""

import base64

import pytest

pytestmark = pytest.mark.userspace
BYTES = "rx_vport_rdma_unicast_bytes"
GOOD = f"""\
# Für alle
*  lifespan 1000
mlx5_* optional-counters {BYTES}, cc_rx_ce_pkts

mlx5_0/1\tauto  type,pid   # by process
mlx5_0/1 lifespan 2000
later_0 auto pid
"""


def apply(guest, text, options=""):
    data = text if isinstance(text, bytes) else text.encode()
    return guest.attempt(
        f"echo {base64.b64encode(data).decode()} | base64 -d >/tmp/conf && "
        f"rdmastat apply -f /tmp/conf {options}")


def state(guest):
    return guest.run("rdma stat mode; rdma stat qp mode; cat /sys/class/"
                     "infiniband/*/ports/*/hw_counters/lifespan")


def test_settings_are_applied_in_any_spelling(lab):
    guest, mlx5, mana = lab.guest, lab.mlx5(), lab.mana()
    before = state(guest)
    planned = apply(guest, GOOD, "--dry-run")
    assert "conf:7: note: no device is named later_0" in planned.err
    for text in (GOOD.replace("\n", "\r\n"), GOOD.replace("\n", "\r"),
                 "\ufeff" + GOOD, GOOD.replace(" ", " \t ").strip()):
        assert apply(guest, text, "--dry-run") == planned
    assert state(guest) == before

    assert apply(guest, GOOD) == planned
    assert f"{mlx5.link} auto type,pid (was off)\n" in planned.out
    assert {BYTES, "cc_rx_ce_pkts"} <= set(mlx5.show())
    assert "auto type,pid on" in guest.run(f"rdma stat qp mode {mlx5.link}")
    assert [guest.read(f"{folder}/lifespan") for folder in (
        mlx5.folder(), mana.folder(), mana.folder(0))] == [
        "2000", "1000", "1000"]
    assert apply(guest, GOOD).out == ""
    lacking = lab.mlx5(vport_counters=0)
    guest.run(f"rdma stat set {lacking.link} optional-counters cc_rx_ce_pkts")
    assert not apply(guest, f"* optional-counters {BYTES}").status
    assert "cc_rx_ce_pkts" in lacking.show()

    assert not apply(guest, "* optional-counters none\n* auto off").status
    assert BYTES not in mlx5.show()
    assert "auto off" in guest.run(f"rdma stat qp mode {mlx5.link}")


def test_a_bad_line_changes_nothing(lab):
    guest, device = lab.guest, lab.mlx5()
    device.bind(device.job().create())
    before = state(guest)
    for line, complaint in {
        "mlx5_0": "after the device", "mlx5_0 lifspan 5": "after the device",
        "mlx5_0/x auto off": "DEVICE/PORT", "* lifespan 10001": "0 to 10000",
        "* lifespan 1,000": "one number", "* lifespan -1": "one number",
        "* auto": "auto takes", "* auto type on": "auto takes",
        "*\u00a0auto off": "ASCII", "mlx5_0/2 auto off": "no port 2",
        "* optional-counters typo": 'no optional counter "typo"',
        "mlx5_0 optional-counters out_of_buffer": "no optional counter",
        "* auto pid": "while QPs are bound",
    }.items():
        result = apply(guest, f"* lifespan 500\r\n\r\n{line}\r\n")
        assert (result.status, result.out) == (1, ""), line
        assert "/tmp/conf:3: " in result.err and complaint in result.err
    assert "UTF-16" in apply(guest, GOOD.encode("utf-16")).err
    assert guest.attempt("rdmastat apply -f /absent").status == 1
    assert state(guest) == before


def test_a_refusal_takes_back_what_came_before(lab):
    guest, device = lab.guest, lab.mlx5()
    lab.expect_log("SET_FLOW_TABLE_ENTRY")
    before = state(guest)
    device.model.refused = {"SET_FLOW_TABLE_ENTRY"}
    result = apply(guest, GOOD)
    assert result.status == 1 and "conf:3: cannot set" in result.err
    assert state(guest) == before
