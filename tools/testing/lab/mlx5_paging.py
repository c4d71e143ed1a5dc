# SPDX-License-Identifier: GPL-2.0
"""The mlx5 model with on-demand paging: UMR completions and page faults."""

import struct
import threading
from dataclasses import dataclass

from .build import Kernel
from .firmware import require
from .mlx5 import Mlx5
from .mlx5_device import PAGE, Ring

ARM_DOORBELL, SEND_DOORBELLS = 0x20, 0x800
UMR = 0x25
COMPLETION_EVENT, PAGE_FAULT_EVENT, RDMA_FAULT = 0x00, 0x0c, 1
WRITE_FAULT = 0x06
PAGING = {"pg": 1, "umr_modify_entity_size_disabled": 0, "null_mkey": 1,
          "fixed_buffer_size": 1, "umr_extended_translation_offset": 1}


@dataclass
class CompletionQueue:
    ring: Ring
    event_queue: int
    armed: bool = False


class PagingMlx5(Mlx5):
    def __init__(self, kernel: Kernel, roce: bool = False) -> None:
        super().__init__(kernel, roce, True, True, **PAGING)
        self._cqs: dict[int, CompletionQueue] = {}
        self._send_cq: dict[int, int] = {}
        self._resumed = threading.Event()
        self._fault_failed = False

    def page_fault(self, rkey: int, address: int, length: int) -> None:
        """A remote write finds its pages missing. Waits for the driver."""
        self._resumed.clear()
        with self.lock:
            queue, = self.listeners(PAGE_FAULT_EVENT)
            self.post_event(queue, PAGE_FAULT_EVENT, struct.pack(
                ">II2xHIQI", 0, rkey, 1024, length, address,
                WRITE_FAULT << 24 | 1), RDMA_FAULT)
        if not self._resumed.wait(30) or self._fault_failed:
            raise RuntimeError("the driver did not resolve the fault")

    def _page_fault_resume(self, request: bytes, reply: bytearray) -> None:
        require(not self._resumed.is_set(), "no fault is waiting")
        self._fault_failed = bool(request[8] & 0x80)
        self._resumed.set()

    def _create_cq(self, request: bytes, reply: bytearray) -> None:
        self._cqs[self._make("CQ", reply)] = CompletionQueue(
            self.read_ring(request, "create_cq_in", "cq_context",
                           "log_cq_size"),
            self.ifc.get(request,
                         "create_cq_in.cq_context.c_eqn_or_apu_element"))

    def _create_qp(self, request: bytes, reply: bytearray) -> None:
        super()._create_qp(request, reply)
        self._send_cq[int.from_bytes(reply[8:12])] = self.ifc.get(
            request, "create_qp_in.qpc.cqn_snd")

    def write_register(self, offset: int, data: bytes) -> None:
        if len(data) != 8:
            super().write_register(offset, data)
            return

        first, second = struct.unpack(">II", data)
        if offset % PAGE == ARM_DOORBELL:
            cq = self._cqs[second]
            cq.armed = True
            if (cq.ring.produced - first) & 0xffffff:
                self._notify(second)
        elif offset % PAGE >= SEND_DOORBELLS and first & 0xff == UMR:
            number = self._send_cq[second >> 8]
            self.produce(self._cqs[number].ring, bytearray(struct.pack(
                ">56xIH2x", UMR << 24 | second >> 8, first >> 8 & 0xffff)))
            self._notify(number)

    def _notify(self, number: int) -> None:
        cq = self._cqs[number]
        if cq.armed:
            cq.armed = False
            self.post_event(cq.event_queue, COMPLETION_EVENT,
                            struct.pack(">24xI", number))
