# SPDX-License-Identifier: GPL-2.0
"""Holding a guest's tasks at kernel functions: see module/lab_stall.c."""

from .guest import Guest

CONTROL = "/sys/module/lab_stall/parameters/control"


class Stalls:
    """A symbol is "module:function". Each trap catches one call."""

    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        self._armed: list[str] = []
        if not guest.list("/sys/module/lab_stall"):
            guest.run(f"insmod {guest.kernel.test_module('lab_stall')}")

    def hold(self, symbol: str) -> None:
        self._arm("hold", symbol)

    def fail(self, symbol: str) -> None:
        self._arm("fail", symbol)

    def _arm(self, verb: str, symbol: str) -> None:
        self.guest.write(CONTROL, f"{verb} {symbol}")
        self._armed.append(symbol)

    def holds(self, symbol: str) -> bool:
        return symbol in self.guest.read(CONTROL).split()

    def release(self, symbol: str) -> None:
        self._armed.remove(symbol)
        self.guest.write(CONTROL, f"release {symbol}")

    def release_all(self) -> None:
        while self._armed:
            self.release(self._armed[0])
