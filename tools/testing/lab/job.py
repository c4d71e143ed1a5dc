# SPDX-License-Identifier: GPL-2.0
"""A verbs application in a guest: see guest/job.c."""

import shlex
from typing import NamedTuple

from .guest import CGROUPS, Guest

# Debian 13's rdma-core cannot prefetch on Soft-RoCE. This runs a program with
# Debian unstable's.
NEW_LIBRARIES = "/opt/clients/new/usr/lib/x86_64-linux-gnu"
NEW_RDMA_CORE = (f"{NEW_LIBRARIES}/ld-linux-x86-64.so.2 --library-path "
                 f"{NEW_LIBRARIES}:{NEW_LIBRARIES}/libibverbs")


def in_cgroup(path: str) -> str:
    """A launcher: it goes before a command."""
    return ("sh -c 'echo $$ >\"$0\" && exec \"$@\"' "
            + shlex.quote(f"{CGROUPS}{path}/cgroup.procs"))


class Region(NamedTuple):
    number: int
    rkey: int
    address: int


class Job:
    def __init__(self, guest: Guest, device: str, netns: str | None = None,
                 launcher: str = "") -> None:
        self.guest = guest
        self.pid: int = guest.call(
            "spawn", f"{launcher} /usr/local/bin/verbs-job {device}", netns)
        self.ask()

    def ask(self, *words: object, timeout: float = 90) -> list[int]:
        line = " ".join(map(str, words))
        reply = self.guest.call("converse", self.pid, line, timeout=timeout)
        if not reply.endswith(" ok\n"):
            raise RuntimeError(f"verbs-job: {line}:{reply[-200:]}")
        return [int(word) for word in reply.split()[:-1]]

    def create_many(self, count: int, state: str = "rts",
                    kind: str = "rc") -> list[int]:
        return self.ask("create", count, kind, state, timeout=90 + count / 20)

    def create(self, state: str = "rts", kind: str = "rc") -> int:
        """A QP that is connected, if at all, to itself."""
        return self.create_many(1, state, kind)[0]

    def create_pair(self) -> tuple[int, int]:
        first, second = self.create_many(2, "init")
        self.ask("connect", first, second)
        return first, second

    def dial(self, address: object = "", peer_qpn: int = 77) -> int:
        """A new QP, whose peer is at that LID, GID or IPv4 address."""
        qpn = self.create("init")
        self.ask("dial", qpn, peer_qpn, address)
        return qpn

    def devx(self, counter_set: int = 0, kind: str = "rc",
             address: object = "") -> int:
        """A QP or DCT that is made through DEVX, and names that set."""
        return self.ask("devx-create", kind, counter_set, address)[0]

    def learn_set(self) -> int:
        """As UCX does, from a QP of verbs that it then destroys."""
        qpn = self.create("init")
        number, = self.ask("devx-set-of", qpn)
        self.destroy(qpn)
        return number

    def kill(self) -> None:
        self.guest.call("finish", self.pid, True, timeout=300)

    def move(self, qpn: int, state: str) -> None:
        self.ask("move", qpn, state)

    def destroy(self, qpn: int) -> None:
        self.ask("destroy", qpn)

    def transfer(self, source: int, target: int, kind: str = "send",
                 count: int = 1, size: int = 8) -> None:
        self.ask("transfer", source, target, kind, count, size)

    def register(self, kind: str, pages: int) -> Region:
        return Region(*self.ask("register", kind, pages))

    def exit(self) -> None:
        self.guest.call("finish", self.pid, False, timeout=300)
