# SPDX-License-Identifier: GPL-2.0
"""Putting devices and namespaces into a guest."""

from typing import Any

from .device import Device
from .firmware import Firmware
from .guest import Guest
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
