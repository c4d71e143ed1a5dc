# SPDX-License-Identifier: GPL-2.0
"""A verbs application in a guest: see guest/job.c."""

from .guest import Guest


class Job:
    def __init__(self, guest: Guest, device: str, netns: str | None = None,
                 launcher: str = "") -> None:
        self.guest = guest
        self.pid: int = guest.call("spawn", f"{launcher} verbs-job {device}",
                                   netns)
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

    def move(self, qpn: int, state: str) -> None:
        self.ask("move", qpn, state)

    def destroy(self, qpn: int) -> None:
        self.ask("destroy", qpn)

    def transfer(self, source: int, target: int, kind: str = "send",
                 count: int = 1, size: int = 8) -> None:
        self.ask("transfer", source, target, kind, count, size)

    def exit(self) -> None:
        self.guest.call("finish", self.pid, False, timeout=300)
