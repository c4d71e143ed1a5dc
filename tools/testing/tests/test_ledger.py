# SPDX-License-Identifier: GPL-2.0
"""Whatever happens, in whatever order, the totals equal a separate ledger."""

import collections
import errno
import os
import random

from traffic import counter_of, send

SEED = int(os.environ["RDMASTAT_SEED"] or 1)
ROUNDS = 4
ORDER = ["reset", "init", "rtr", "rts"]


class World:
    def __init__(self, lab, device):
        self.lab, self.device = lab, device
        self.random = random.Random(SEED)
        self.jobs = {None: device.job()}
        self.qps = {}  # by number: [namespace, state]
        self.ledger = collections.Counter()
        self.auto = False
        self.done = collections.Counter()
        self.serial = 0

    def pick(self, states=(*ORDER, "err")):
        fitting = [qpn for qpn, qp in self.qps.items() if qp[1] in states]
        return self.random.choice(fitting) if fitting else None

    def job_of(self, qpn):
        return self.jobs[self.qps[qpn][0]]

    def sets(self):
        reply = self.device.ask("STAT_GET", STAT_RES="RES_QP", dump=True)
        return {entry["STAT_COUNTER_ID"]:
                (entry, [qp["RES_LQPN"] for qp in entry["RES_QP"]])
                for record in reply.records
                for entry in record["STAT_COUNTER"]}

    def enter(self):
        if len(self.jobs) < 4:
            self.serial += 1
            netns = self.lab.netns(f"pod{self.serial}")
            self.jobs[netns] = self.device.job(netns)
            return True

    def leave(self):
        if netns := self.random.choice(list(self.jobs)[1:] or [None]):
            self.lab.guest.run(f"ip netns delete {netns}")
            self.jobs.pop(netns).exit()
            self.qps = {qpn: qp for qpn, qp in self.qps.items()
                        if qp[0] != netns}
            return True

    def create(self):
        netns = self.random.choice(list(self.jobs))
        state = self.random.choice(ORDER + ["rts"] * 3)
        self.qps[self.jobs[netns].create(state)] = [netns, state]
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

    def traffic(self):
        states = ORDER[1:] + ["err"] if self.device.model else ["rts"]
        if qpn := self.pick(states):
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
        for netns in filter(None, self.jobs):
            assert device.read(netns)[name] == self.ledger[netns]
        for _, qpns in self.sets().values():
            assert len({self.qps[qpn][0] for qpn in qpns}) <= 1


def test_totals_equal_the_ledger(lab, device):
    device.set_lifespan(0)
    world = World(lab, device)
    weights = {world.enter: 2, world.leave: 1, world.create: 6,
               world.destroy: 3, world.modify: 6, world.traffic: 14,
               world.bind: 7, world.unbind: 4, world.change_mode: 1}
    steps = list(collections.Counter(weights).elements()) * ROUNDS
    world.random.shuffle(steps)
    for step in steps:
        world.done[step.__name__] += bool(step())
        world.audit()
    assert min(world.done[step.__name__] for step in weights) > 0
