# SPDX-License-Identifier: GPL-2.0
"""What the cases share: a guest, the stopwatch, and how to report."""

import statistics
import time
from collections.abc import Callable, Sequence

from lab.device import Device
from lab.firmware import Firmware
from lab.guest import Guest
from lab.nldev import NETLINK_RDMA
from lab.rack import Rack

QUERY_TIME = 0.001
# Longer than the default lifespan, so that the cache is cold.
COLD_US = 25_000
Measure = Callable[[], float]


class CountingGuest(Guest):
    """Its nanosecond is an instruction, whatever else this machine does."""

    def _processor(self) -> list[str]:
        return ["-accel", "tcg", "-cpu", "Nehalem", "-icount", "shift=0"]


class Rig(Rack):
    def __init__(self, guest: Guest) -> None:
        super().__init__(guest)
        self.guest.load_drivers()

    def plug(self, model: Firmware) -> Device:
        device = super().plug(model)
        model.delay = QUERY_TIME
        return device

    def time(self, work: str, count: int, netns: str | None = None) -> float:
        """The median, in seconds. One more warms up the emulator."""
        output = self.guest.run(f"stopwatch {count + 1} {COLD_US} {work}",
                                netns, 600)
        return statistics.median(map(int, output.split()[1:])) / 1e9

    def settle(self) -> None:
        """A load goes on to ask for each QP's peer, which is not measured."""
        def asked() -> int:
            return sum(model.commands["QUERY_QP"] for model in self.models)

        before = None
        while before != asked():
            before = asked()
            time.sleep(0.5)

    def in_turn(self, measure: Measure,
                rounds: int) -> tuple[list[float], list[float]]:
        """Stock's figures and ours. Each goes first in every other round."""
        figures: dict[bool, list[float]] = {False: [], True: []}
        for lap in range(rounds):
            for ours in (bool(lap % 2), not lap % 2):
                if ours:
                    self.guest.load()
                else:
                    self.guest.unload()
                self.settle()
                figures[ours].append(measure())
        return figures[False], figures[True]


def port_read(device: Device) -> str:
    return netlink(NETLINK_RDMA, device.nldev.encode(
        "STAT_GET", DEV_INDEX=device.index, PORT_INDEX=1))


def netlink(protocol: int, request: bytes) -> str:
    return f"netlink {protocol} {request.hex()}"


def queries(device: Device, action: Callable[[], object]) -> int:
    before: int = device.model.count_queries()
    action()
    after: int = device.model.count_queries()
    return after - before


def report(what: str, figure: str, target: str, met: bool) -> None:
    print(f"{what}\n    {figure}\n    target: {target}: "
          f"{'met' if met else 'MISSED'}", flush=True)


def report_ratio(what: str, above: Sequence[float], below: Sequence[float],
                 at_least: float = 0, at_most: float = 0,
                 unit: str = "ms") -> None:
    """The median of the rounds' ratios, and their range."""
    ratios = [a / b for a, b in zip(above, below)]
    ratio = statistics.median(ratios)
    scale = 1e3 if unit == "ms" else 1
    figure = (f"{ratio:.3f}x ({min(ratios):.3f} to {max(ratios):.3f} in "
              f"{len(ratios)} rounds): {statistics.median(above) * scale:.6g} "
              f"and {statistics.median(below) * scale:.6g} {unit}")
    if not at_least and not at_most:
        print(f"{what}\n    {figure}", flush=True)
        return
    report(what, figure,
           f"at least {at_least}x" if at_least else f"at most {at_most}x",
           ratio >= at_least if at_least else ratio <= at_most)
