# SPDX-License-Identifier: GPL-2.0
"""The mlx5 model with subfunctions. Debian's own kernels lack them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .build import Kernel
from .device import Device
from .firmware import require
from .guest import wait_for
from .mlx5 import Counts, Mlx5
from .mlx5_device import PAGE
from .mlx5_eswitch import CAPABILITIES, SwitchMlx5
from .mlx5_functions import VirtualMlx5
from .rack import Rack

INVALID, ALLOCATED, ACTIVE, IN_USE, TEARDOWN_REQUEST = range(5)
STATE_EVENT = 0x0f
FIRST_FUNCTION, MAX_FUNCTIONS = 0x8000, 2
GENERAL = {"sf": 1, "vhca_state": 1, "sf_base_id": FIRST_FUNCTION,
           "max_num_sf": MAX_FUNCTIONS,
           "log_min_sf_size": (Mlx5.bar_size // PAGE).bit_length() - 1}
# The layouts of a function's state are in no header that modules get.
ARM, SET_NUMBER = 1, 2


class SubMlx5(VirtualMlx5):
    """It has its parent's thread, view of memory and interrupts."""

    def __init__(self, kernel: Kernel, parent: "ParentMlx5",
                 **options: Any) -> None:
        super().__init__(kernel, **options)
        self.parent, self.lock = parent, parent.lock

    def dma_read(self, address: int, size: int) -> bytes:
        return self.parent.dma_read(address, size)

    def dma_write(self, address: int, data: bytes | bytearray) -> None:
        self.parent.dma_write(address, data)

    def interrupt(self, vector: int) -> None:
        self.parent.interrupt(vector)

    def after(self, seconds: float, action: Callable[[], None]) -> None:
        self.parent.after(seconds, action)

    def _enable_hca(self, request: bytes, reply: bytearray) -> None:
        self.parent.note_use(self, True)

    def _disable_hca(self, request: bytes, reply: bytearray) -> None:
        self.parent.note_use(self, False)


@dataclass
class Slot:
    function: int
    model: SubMlx5 | None = None
    number: int = 0  # the user's
    state: int = INVALID
    seen: int = INVALID  # the state that the driver last asked for
    armed: bool = False


class ParentMlx5(SwitchMlx5):
    """Each subfunction that is made takes the first model of `waiting`.

    It has a vport from FIRST_FUNCTION on, and an RDMA port after the VFs'.
    """

    device = 0xa2dc
    second_bar_size = MAX_FUNCTIONS * Mlx5.bar_size

    def __init__(self, kernel: Kernel, **options: Any) -> None:
        super().__init__(kernel, **GENERAL | options)
        self.waiting: list[SubMlx5] = []
        self._slots = [Slot(FIRST_FUNCTION + i) for i in range(MAX_FUNCTIONS)]

    def _behind(self, offset: int) -> SubMlx5:
        model = self._slots[offset // self.bar_size - 1].model
        assert model, "the registers of a subfunction that is not there"
        return model

    def read_register(self, offset: int, size: int) -> bytes:
        if offset < self.bar_size:
            return super().read_register(offset, size)
        return self._behind(offset).read_register(offset % self.bar_size, size)

    def write_register(self, offset: int, data: bytes) -> None:
        if offset < self.bar_size:
            super().write_register(offset, data)
        else:
            self._behind(offset).write_register(offset % self.bar_size, data)

    def _query_hca_cap(self, request: bytes, reply: bytearray) -> None:
        """The host's functions have no subfunctions of their own."""
        super()._query_hca_cap(request, reply)
        if self._asks_of_other(request):
            for name in GENERAL:
                self.ifc.put(reply, f"{CAPABILITIES}.{name}", 0)

    def _is_for_slot(self, request: bytes) -> bool:
        return 0 <= int.from_bytes(request[10:12]) - FIRST_FUNCTION < len(
            self._slots)

    def _slot(self, request: bytes, *states: int) -> Slot:
        require(self._is_for_slot(request), "no such subfunction")
        slot = self._slots[int.from_bytes(request[10:12]) - FIRST_FUNCTION]
        require(not states or slot.state in states,
                f"a subfunction in state {slot.state}")
        return slot

    def _enter(self, slot: Slot, state: int) -> None:
        slot.state = state
        if slot.armed and state != slot.seen:
            slot.armed = False
            for queue in self.listeners(STATE_EVENT):
                self.post_event(queue, STATE_EVENT, slot.function.to_bytes(4))

    def note_use(self, model: SubMlx5, used: bool) -> None:
        slot, = (each for each in self._slots if each.model is model)
        require(slot.state in ((ACTIVE,) if used
                               else (IN_USE, TEARDOWN_REQUEST)),
                f"a subfunction in state {slot.state}")
        self._enter(slot, IN_USE if used
                    else ACTIVE if slot.state == IN_USE else ALLOCATED)

    def _alloc_sf(self, request: bytes, reply: bytearray) -> None:
        slot = self._slot(request, INVALID)
        require(self.waiting, "the test has no model for it")
        slot.model = self.waiting.pop(0)
        self.vports[slot.function] = Counts()
        self._enter(slot, ALLOCATED)

    def _dealloc_sf(self, request: bytes, reply: bytearray) -> None:
        slot = self._slot(request, ALLOCATED)
        del self.vports[slot.function]
        self._enter(slot, INVALID)

    def _enable_hca(self, request: bytes, reply: bytearray) -> None:
        if self._is_for_slot(request):
            self._enter(self._slot(request, ALLOCATED), ACTIVE)

    def _disable_hca(self, request: bytes, reply: bytearray) -> None:
        if self._is_for_slot(request):
            slot = self._slot(request, ACTIVE, IN_USE)
            self._enter(slot, TEARDOWN_REQUEST if slot.state == IN_USE
                        else ALLOCATED)

    def _query_vhca_state(self, request: bytes, reply: bytearray) -> None:
        slot = self._slot(request)
        reply[17] = slot.seen = slot.state
        reply[20:24] = slot.number.to_bytes(4)

    def _modify_vhca_state(self, request: bytes, reply: bytearray) -> None:
        slot = self._slot(request)
        if request[15] & SET_NUMBER:
            slot.number = int.from_bytes(request[20:24])
        if request[15] & ARM:
            slot.armed = bool(request[16] & 0x80)
            self._enter(slot, slot.state)


def add_subfunction(rack: Rack, parent: Device, number: int = 1,
                    **options: Any) -> tuple[Device, str]:
    """`parent` is in switchdev mode. Returns devlink's port too."""
    guest, model = rack.guest, SubMlx5(rack.kernel, parent.model, **options)
    address = guest.pci_address(parent.model)
    function = f"/sys/bus/pci/devices/{address}"
    rack.models.append(model)
    parent.model.waiting.append(model)
    port = guest.run(f"devlink port add pci/{address} flavour pcisf pfnum 0 "
                     f"sfnum {number}").partition(": ")[0]
    guest.run(f"devlink port function set {port} state active")

    name, = wait_for(lambda: [
        name for name in guest.list(function) if ".sf." in name
        and guest.read(f"{function}/{name}/sfnum") == str(number)
        and not guest.attempt(f"devlink dev show auxiliary/{name}").status
    ], "the subfunction")
    # A local one starts with no devices of its own.
    if not guest.list(f"{function}/{name}/infiniband"):
        for feature in "roce", "rdma":
            guest.run(f"devlink dev param set auxiliary/{name} name "
                      f"enable_{feature} value true cmode driverinit")
        guest.run(f"devlink dev reload auxiliary/{name} >/dev/null")
    device, = guest.list(f"{function}/{name}/infiniband")
    return Device(guest, device, model), port
