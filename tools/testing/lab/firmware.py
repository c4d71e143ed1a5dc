# SPDX-License-Identifier: GPL-2.0
"""What tests can do to any firmware model: count, delay, refuse, silence."""

import collections
import time
from collections.abc import Callable

from .vfio_user import PciFunction

WIDTH = 4  # how many delayed queries are worked on at once


class Violation(Exception):
    """The driver sent something that firmware would not accept."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Violation(complaint)


class Firmware(PciFunction):
    """Commands are known by name. Violations pile up in `errors`."""

    queries: frozenset[str]  # the commands that read counters

    def __init__(self) -> None:
        super().__init__()
        self.commands: collections.Counter[str] = collections.Counter()
        self.delay = 0.0  # of each query, in seconds
        self.refused: set[str] = set()
        self.allowance: dict[str, int] = {}  # how many more will succeed
        self._silenced: frozenset[str] = frozenset()
        self._held: list[Callable[[], None]] = []
        self._ends = collections.deque[float](maxlen=WIDTH)

    def count_queries(self) -> int:
        with self.lock:
            return sum(self.commands[name] for name in self.queries)

    def silence(self, *names: str) -> None:
        """Hold back the answers to these commands, or to all queries."""
        self._silenced = frozenset(names) or self.queries

    @property
    def unanswered(self) -> int:
        return len(self._held)

    def heal(self) -> None:
        """Answer what was held back, and all else at once from now on."""
        with self.lock:
            self.delay = 0
            self.refused = set()
            self.allowance = {}
            self._silenced = frozenset()
            while self._held:
                self.after(0, self._held.pop(0))

    def submit(self, name: str, complete: Callable[[], None]) -> None:
        self.commands[name] += 1
        if name in self._silenced:
            self._held.append(complete)
        elif self.delay and name in self.queries:
            now = time.monotonic()
            free = self._ends[0] if len(self._ends) == WIDTH else now
            self._ends.append(max(now, free) + self.delay)
            self.after(self._ends[-1] - now, complete)
        else:
            complete()

    def attempt(self, name: str, execute: Callable[[], None]) -> bool:
        """Returns whether the command succeeded."""
        if name in self.refused or self.allowance.get(name) == 0:
            return False
        if name in self.allowance:
            self.allowance[name] -= 1
        try:
            execute()
        except Violation as violation:
            self.errors.append(f"{name}: {violation}")
            return False
        return True
