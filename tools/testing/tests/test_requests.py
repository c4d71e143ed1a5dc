# SPDX-License-Identifier: GPL-2.0
"""Bad requests get stock's errno, a message, and change nothing."""

import errno
import struct

import pytest

from lab.nldev import pack

AUTO, MANUAL = 1, 2
NOBODY = 65534


def malformed(device, qpn):
    encode = device.nldev.encode
    port = {"DEV_INDEX": device.index, "PORT_INDEX": 1}
    qp = port | {"STAT_RES": "RES_QP"}
    valid = {
        "STAT_GET": port,
        "STAT_GET_STATUS": port,
        "STAT_SET": qp | {"STAT_MODE": MANUAL, "RES_LQPN": qpn},
        "STAT_DEL": qp | {"STAT_COUNTER_ID": 99, "RES_LQPN": qpn},
    }
    cases = {}
    for command, good in valid.items():
        for name in good:
            rest = {key: good[key] for key in good if key != name}
            cases[command, "no", name] = encode(command, **rest)
            cases[command, "short", name] = encode(command, **rest,
                                                   **{name: b"\1"})
        for name, value in (("DEV_INDEX", 9999), ("PORT_INDEX", 0),
                            ("PORT_INDEX", 2), ("PORT_INDEX", 2**32 - 1),
                            ("NODE_GUID", b"\1"), ("DEV_NAME", b"no end")):
            cases[command, name, value] = encode(command,
                                                 **good | {name: value})

    for number, (command, request) in enumerate([
        ("STAT_GET", port | {"STAT_RES": "RES_CQ"}),
        ("STAT_GET", qp),
        ("STAT_GET", qp | {"STAT_COUNTER_ID": 99}),
        ("STAT_GET", port | {"STAT_RES": "RES_MR"}),
        ("STAT_GET", {"DEV_INDEX": device.index, "STAT_RES": "RES_MR",
                      "RES_MRN": 9999}),
        ("STAT_GET", port | {"dump": True}),
        ("STAT_GET", {"dump": True, "STAT_RES": "RES_QP"}),
        ("STAT_GET", qp | {"dump": True, "PORT_INDEX": 7}),
        ("STAT_GET", qp | {"dump": True, "DEV_INDEX": 9999}),
        ("STAT_GET", port | {"dump": True, "STAT_RES": "RES_PD"}),
        ("STAT_SET", port),
        ("STAT_SET", qp | {"STAT_MODE": AUTO, "STAT_AUTO_MODE_MASK": 4}),
        ("STAT_SET", valid["STAT_SET"] | {"RES_LQPN": 9999}),
        ("STAT_SET", valid["STAT_SET"] | {"STAT_COUNTER_ID": 99}),
        ("STAT_SET", valid["STAT_SET"] | {"STAT_RES": "RES_MR"}),
        ("STAT_SET", valid["STAT_SET"] | {"tail": pack(1000, b"")}),
        ("STAT_SET", valid["STAT_SET"] | {"tail": b"\xff\0\1\0"}),
        ("STAT_SET", valid["STAT_SET"] | {"RES_LQPN": struct.pack("Q", qpn)}),
        ("STAT_SET", port | {"STAT_HWCOUNTERS": [0]}),
        ("STAT_SET", port | {"STAT_HWCOUNTERS": [9999]}),
        ("STAT_SET", port | {"STAT_HWCOUNTERS": b""}),
        ("STAT_DEL", valid["STAT_DEL"]),
        ("STAT_DEL", valid["STAT_DEL"] | {"RES_LQPN": 9999}),
    ]):
        cases[command, number] = encode(command, **request)
    return cases


def state(device):
    return device.guest.run("rdma stat mode; rdma stat qp mode; rdma stat qp")


@pytest.mark.kernel
def test_malformed_requests(stock):
    device = stock.mlx5()
    stock.expect_log("attribute type .* has an invalid length|bytes leftover|"
                     "callbacks suppressed")
    cases = malformed(device, device.job().create())

    def replies():
        return dict(zip(cases, device.nldev.send(list(cases.values()))))

    expected = {case: reply.errno for case, reply in replies().items()}
    assert all(expected.values())
    stock.guest.load()
    before = state(device)
    ours = replies()
    assert {case: reply.errno for case, reply in ours.items()} == expected
    assert [case for case, reply in ours.items() if not reply.message] == []
    assert state(device) == before


@pytest.mark.kernel
@pytest.mark.covered
def test_queries_are_as_lenient_as_stock(stock):
    device = stock.rxe()
    stock.expect_log("bytes leftover|invalid length|callbacks suppressed")

    def errnos():
        return [device.ask(command, **odd).errno
                for command in ("STAT_GET", "STAT_GET_STATUS")
                for odd in ({"tail": pack(1000, b"")}, {"tail": b"\xff\0\1\0"},
                            {"PORT_INDEX": struct.pack("Q", 1)})]

    expected = errnos()
    stock.guest.load()
    assert errnos() == expected


@pytest.mark.covered
def test_changes_need_privilege(lab):
    device = lab.mlx5()
    job = device.job()
    free, bound = job.create_many(2)
    cntn = device.bind(bound)
    before = state(device)
    qp = {"STAT_RES": "RES_QP", "uid": NOBODY}

    assert not device.ask("STAT_GET", uid=NOBODY).errno
    for reply in (
        device.ask("STAT_SET", STAT_MODE=MANUAL, RES_LQPN=free, **qp),
        device.ask("STAT_SET", STAT_MODE=AUTO, STAT_AUTO_MODE_MASK=1, **qp),
        device.ask("STAT_SET", STAT_HWCOUNTERS=[], uid=NOBODY),
        device.ask("STAT_DEL", STAT_COUNTER_ID=cntn, RES_LQPN=bound, **qp),
    ):
        assert reply.errno == errno.EPERM
    refusal = lab.guest.attempt(
        f"unshare -Urn rdma stat qp bind {device.link} lqpn {free}")
    assert "not permitted" in refusal.err
    assert state(device) == before
