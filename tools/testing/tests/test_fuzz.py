# SPDX-License-Identifier: GPL-2.0
"""Mutated requests to both netlink parsers, from three kinds of sender."""

import json
import os
import random

import pytest

from lab.genl import DUMPS, NETLINK_GENERIC, Genl
from lab.nldev import NETLINK_RDMA

from traffic import run_job, total

SECRET = 0x5ec2e7a1
SENDERS = {"root": (None, ""), "user": (None, "setpriv --reuid 65534"),
           "container": ("pod", "unshare --user --map-root-user")}
AUTO, MANUAL = 1, 2


def nldev_corpus(device, qpn, cntn):
    encode = device.nldev.encode
    dev = {"DEV_INDEX": device.index}
    port = dev | {"PORT_INDEX": 1}
    qp = port | {"STAT_RES": "RES_QP"}
    bind = qp | {"STAT_MODE": MANUAL, "RES_LQPN": qpn}
    status = device.ask("STAT_GET_STATUS").records[0]["STAT_HWCOUNTERS"]
    return [
        encode("STAT_GET", **port),
        encode("STAT_GET_STATUS", **port),
        encode("STAT_GET", dump=True, **qp),
        encode("STAT_GET", STAT_COUNTER_ID=cntn, **qp),
        encode("STAT_GET", STAT_MODE=0, **qp),
        encode("STAT_GET", dump=True, STAT_RES="RES_MR", **dev),
        encode("STAT_GET", STAT_RES="RES_MR", RES_MRN=2, **dev),
        encode("STAT_SET", STAT_MODE=AUTO, STAT_AUTO_MODE_MASK=0, **qp),
        encode("STAT_SET", **bind),
        encode("STAT_SET", STAT_COUNTER_ID=cntn, **bind),
        encode("STAT_DEL", STAT_COUNTER_ID=cntn, **bind),
        encode("STAT_SET", **port, STAT_HWCOUNTERS=[
            entry["STAT_HWCOUNTER_INDEX"] for entry in status[-2:]]),
    ]


def settings(guest):
    return guest.run("rdma stat mode; rdma stat qp mode; rdma stat qp")


@pytest.mark.stress
@pytest.mark.parametrize("sender", SENDERS)
def test_mutated_requests(lab, sender, soak):
    guest = lab.guest
    lab.expect_log("netlink: |callbacks suppressed")
    devices = [lab.mlx5(), lab.rxe()]
    lab.netns("pod")
    corpora = {NETLINK_RDMA: [], NETLINK_GENERIC: []}
    genl = Genl(guest)
    for device in devices:
        job, qpn = run_job(device, None, SECRET if device.model else 10)
        run_job(device, "pod", 2)
        device.set_lifespan(1000)
        corpora[NETLINK_RDMA] += nldev_corpus(device, qpn,
                                              device.bind(job.create()))
        corpora[NETLINK_GENERIC] += [
            genl.encode(operation, dev_index=device.index, max_age=5)
            for operation in DUMPS] + [
            genl.encode("owner-get", owner_kind=1, owner_id=2, since=9000),
            genl.encode("failure-get", owner_kind=0, since=9, ask_driver=0),
            genl.encode("owner-get", no_counters=0),
            genl.encode("port-set", dev_index=device.index, port=1,
                        owner_bytes=0),
            genl.encode("raw-get", ask_driver=0),
            genl.encode("dismiss", dev_index=device.index, port=1),
            genl.encode("dismiss", dev_index=device.index, owner_kind=1,
                        owner_id=2)]
    before = settings(guest)

    netns, launcher = SENDERS[sender]
    seed = int(os.environ["RDMASTAT_SEED"] or random.randrange(1, 10**6))
    print(f"RDMASTAT_SEED={seed}")
    seed = seed * 3 + list(SENDERS).index(sender)
    # Three senders make a million, 30,000 and 12,000.
    counts = ((267_000, 67_000) if soak else
              (8000, 2000) if lab.kernel.debug else (3000, 1000))
    for (protocol, corpus), count in zip(corpora.items(), counts):
        outcome = json.loads(guest.run(
            f"{launcher} netlink-fuzz {protocol} {seed} {count} {SECRET + 2} "
            + " ".join(request.hex() for request in corpus), netns, 3600))
        print(outcome)
        assert outcome["ok"] > count / 20 and outcome["EINVAL"] > count / 20
        assert (outcome["secrets"] > 0) == (sender != "container")
        assert protocol == NETLINK_GENERIC or (
            ("EPERM" in outcome) == (sender != "root"))

    assert sender == "root" or settings(guest) == before
    assert [total(device) for device in devices] == [SECRET + 2, 12]
    assert [total(device, "pod") for device in devices] == [2, 2]
