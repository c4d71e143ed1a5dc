# SPDX-License-Identifier: GPL-2.0
"""rdma-core's own tests cannot tell that we are there."""

import re

import pytest


def verdicts(guest, device, prefix=""):
    result = guest.attempt(
        f"cd /opt/rdma-core/tests && PYTHONPATH=.. {prefix} python3 "
        f"run_tests.py -v --dev {device.name} --gid 1 "
        "-k tests.test_qp. -k tests.test_mr. -k tests.test_srq.", timeout=400)
    return dict(re.findall(
        r"^test\w+ \((\S+)\)(?:\n.*?)?? \.\.\. .*?(ok|skipped|FAIL|ERROR)",
        result.err, re.M | re.S))


@pytest.mark.slow
@pytest.mark.everything
def test_same_verdicts(stock):
    device = stock.rxe()
    stock.expect_log("rdma_rxe|rxe0")
    expected = verdicts(stock.guest, device)
    assert list(expected.values()).count("ok") >= 20

    stock.guest.load()
    device.auto("type,pid on")
    assert verdicts(stock.guest, device) == expected
