# SPDX-License-Identifier: GPL-2.0
"""Putting devices, namespaces and cgroups into a guest."""

from typing import Any

from .device import Device
from .firmware import Firmware
from .guest import CGROUPS, Guest, wait_for
from .mlx5 import Mlx5


class Rack:
    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        self.kernel = guest.kernel
        self.models: list[Firmware] = []

    def plug(self, model: Firmware) -> Device:
        self.models.append(model)
        return Device(self.guest, self.guest.plug(model), model)

    def mlx5(self, **options: Any) -> Device:
        return self.plug(Mlx5(self.kernel, **options))

    def rxe(self, number: int = 0) -> Device:
        return Device(self.guest, self.guest.add_rxe(number))

    def netns(self, name: str) -> str:
        self.guest.run(f"ip netns add {name}")
        return name

    def cgroup(self, path: str) -> str:
        self.guest.call("make_directory", CGROUPS + path)
        return path

    def remove_cgroup(self, path: str = "") -> None:
        """With all below it. The last process may take a moment to leave."""
        wait_for(lambda: self.guest.call("remove_directories", CGROUPS + path),
                 "the cgroup to empty")
