# SPDX-License-Identifier: GPL-2.0
"""Whatever happens, in whatever order, the totals equal a separate ledger."""

import collections
import contextlib
import errno
import os
import random

import pytest

from lab.genl import Genl

from kernel_user import KernelUser
from traffic import counter_of, send, shares

SEED = int(os.environ["RDMASTAT_SEED"] or 1)
ROUNDS = 4
ORDER = ["reset", "init", "rtr", "rts"]


def is_netns(owner):
    return owner and owner.startswith("pod")


class World:
    """An owner is None for the host, or a namespace, cgroup or module."""

    def __init__(self, lab, device, scarce):
        self.lab, self.device, self.scarce = lab, device, scarce
        self.genl = Genl(lab.guest)
        self.names = {}  # of owners, by kind and id
        self.random = random.Random(SEED)
        self.jobs = {None: device.job()}
        self.qps = {}  # by number: [owner, state]
        self.ledger = collections.Counter()
        self.auto = False
        self.done = collections.Counter()
        self.serial = 0
        self.module = contextlib.ExitStack()

    def pick(self, states=(*ORDER, "err")):
        fitting = [qpn for qpn, qp in self.qps.items() if qp[1] in states]
        return self.random.choice(fitting) if fitting else None

    def job_of(self, qpn):
        return self.jobs.get(self.qps[qpn][0])

    def sets(self):
        reply = self.device.ask("STAT_GET", STAT_RES="RES_QP", dump=True)
        return {entry["STAT_COUNTER_ID"]:
                (entry, [qp["RES_LQPN"] for qp in entry["RES_QP"]])
                for record in reply.records
                for entry in record["STAT_COUNTER"]}

    def shares(self):
        return {(record["owner-kind"], record["owner-id"]): record
                for record in shares(self.device, self.genl)}

    def enter(self):
        if len(self.jobs) < 6:
            self.serial += 1
            if self.serial % 2:
                owner = self.lab.cgroup(f"/job{self.serial}")
                self.jobs[owner] = self.device.job(cgroup=owner)
            else:
                owner = self.lab.netns(f"pod{self.serial}")
                self.jobs[owner] = self.device.job(owner)
            self.learn(owner)
            return True

    def learn(self, owner):
        new, = (key for key in self.shares() if key not in self.names
                and key[0] != 0)
        self.names[new] = owner

    def load_or_unload(self):
        if qpn := self.pick(["kernel"]):
            self.module.close()
            return self.qps.pop(qpn)
        qpn = self.module.enter_context(KernelUser(self.lab)).qpn
        self.qps[qpn] = ["lab_user", "kernel"]
        if "lab_user" not in self.names.values():
            self.learn("lab_user")
        return self.traffic(qpn)

    def leave(self):
        if owner := self.random.choice(list(self.jobs)[1:] or [None]):
            if is_netns(owner):
                self.lab.guest.run(f"ip netns delete {owner}")
            self.jobs.pop(owner).exit()
            if not is_netns(owner):
                self.lab.remove_cgroup(owner)
            self.qps = {qpn: qp for qpn, qp in self.qps.items()
                        if qp[0] != owner}
            return True

    def rest(self):
        """An owner closes its context, and so gives its set back."""
        owner = self.random.choice(list(self.jobs))
        for qpn in [qpn for qpn, qp in self.qps.items() if qp[0] == owner]:
            self.jobs[owner].destroy(qpn)
            del self.qps[qpn]
        self.jobs[owner].ask("reopen")
        return True

    def create(self):
        owner = self.random.choice(list(self.jobs))
        state = self.random.choice(ORDER + ["rts"] * 3)
        self.qps[self.jobs[owner].create(state)] = [owner, state]
        return True

    def destroy(self):
        if qpn := self.pick():
            self.job_of(qpn).destroy(qpn)
            return self.qps.pop(qpn)

    def modify(self):
        if qpn := self.pick():
            state = self.qps[qpn][1]
            onward = ORDER[ORDER.index(state) + 1:] if state in ORDER else []
            state = self.random.choice(
                onward * 2 + ["reset"] + ["err"] * (state != "reset"))
            self.job_of(qpn).move(qpn, state)
            self.qps[qpn][1] = state
            return True

    def traffic(self, qpn=None):
        states = [*ORDER[1:], "err", "kernel"]
        if qpn := qpn or self.pick(states if self.device.model else ["rts"]):
            amount = 2 * self.random.randint(1, 5)
            send(self.device, self.job_of(qpn), qpn, amount)
            self.ledger[self.qps[qpn][0]] += amount
            return True

    def bind(self):
        if qpn := self.pick():
            cntn = self.random.choice([None, None, *self.sets()])
            reply = self.device.try_bind(qpn, cntn)
            assert reply.errno in (0, errno.EINVAL, errno.ENOMEM, errno.ENOENT)
            return not reply.errno

    def unbind(self):
        bound = [(qpn, cntn) for cntn, (entry, qpns) in self.sets().items()
                 for qpn in qpns if entry["STAT_MODE"] == 2
                 or entry.keys() & {"RES_TYPE", "RES_PID"}]
        if bound and not self.auto:
            assert not self.device.try_unbind(*self.random.choice(bound)).errno
            return True

    def change_mode(self):
        mask = 0 if self.auto else self.random.randint(1, 3)
        while mask and self.unbind():
            pass
        assert not self.device.ask("STAT_SET", STAT_RES="RES_QP", STAT_MODE=1,
                                   STAT_AUTO_MODE_MASK=mask).errno
        self.auto = bool(mask)
        return True

    def audit(self):
        device, name = self.device, counter_of(self.device)
        everyone = sum(self.ledger.values())
        assert device.read()[name] == everyone
        assert device.guest.read(f"{device.folder()}/{name}") == str(everyone)
        records = self.shares()
        assert sum(each["count"] for each in records.values()) == everyone
        for key, owner in self.names.items():
            self.audit_owner(owner, records[key])
        for _, qpns in self.sets().values():
            assert len({is_netns(self.qps[qpn][0]) and self.qps[qpn][0] or None
                        for qpn in qpns}) <= 1

    def audit_owner(self, owner, record):
        if record["missed-binds"]:
            assert self.scarce or not is_netns(owner)
            assert record["count"] <= self.ledger[owner]
            self.done["miss"] += 1
            return
        assert record["count"] == self.ledger[owner]
        if is_netns(owner) and owner in self.jobs:
            assert self.device.read(owner)[counter_of(self.device)] == (
                self.ledger[owner])


def play(lab, device, scarce=False):
    device.set_lifespan(0)
    world = World(lab, device, scarce)
    weights = {world.enter: 2, world.leave: 1, world.rest: 1, world.create: 7,
               world.destroy: 3, world.modify: 6, world.traffic: 14,
               world.bind: 7, world.unbind: 4, world.change_mode: 1}
    if device.model and not lab.kernel.ofed:
        weights[world.load_or_unload] = 1
    steps = list(collections.Counter(weights).elements()) * ROUNDS
    world.random.shuffle(steps)
    with world.module:
        for step in steps:
            world.done[step.__name__] += bool(step())
            world.audit()
    assert min(world.done[step.__name__] for step in weights) > 0
    return world


@pytest.mark.covered
@pytest.mark.parametrize("device", [
    "mlx5", *(pytest.param(kind, marks=pytest.mark.everything)
              for kind in ("generic", "rxe"))], indirect=True)
def test_totals_equal_the_ledger(lab, device):
    play(lab, device)


def test_totals_equal_the_ledger_when_sets_are_scarce(lab):
    lab.expect_log("no set for a QP|ALLOC_Q_COUNTER")
    assert play(lab, lab.mlx5(max_qp_cnt=4), scarce=True).done["miss"]
