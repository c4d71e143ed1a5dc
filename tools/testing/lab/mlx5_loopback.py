# SPDX-License-Identifier: GPL-2.0
"""A data path for the mlx5 model: RDMA writes between QPs of one adapter.

No data moves. A write is counted, and gets its completion.
"""

import struct
from dataclasses import dataclass
from typing import Any

from .firmware import require
from .mlx5 import ERROR, FAILURES, RTR, RTS, VENDOR_SYNDROME, Mlx5
from .mlx5_device import PAGE, Ring

SEND_DOORBELLS, RDMA_WRITE = 0x800, 0x08
REQUEST_ERROR, FLUSHED = 13, 0x05
HEADERS = 74  # of a write in one packet of RoCE v2


@dataclass
class SendQueue:
    ring: Ring
    record: int
    cq: int
    user_index: int


class Loopback(Mlx5):
    """`misbehaves` may have "sets", which counts all in the default set;
    "flushes", which leaves those out of the errors; and "values", which makes
    up one of the port's at every other query."""

    misbehaves: frozenset[str] = frozenset()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._user_cqs: dict[int, Ring] = {}
        self._sends: dict[int, SendQueue] = {}

    def _create_cq(self, request: bytes, reply: bytearray) -> None:
        self._user_cqs[self._make("CQ", reply)] = self.read_ring(
            request, "create_cq_in", "cq_context", "log_cq_size")

    def _create_qp(self, request: bytes, reply: bytearray) -> None:
        def field(name: str) -> int:
            return self.ifc.get(request, f"create_qp_in.qpc.{name}")

        super()._create_qp(request, reply)
        # A user's, whose buffer begins with its send queue.
        if any(request[2:4]) and field("rq_type") and not field("no_sq"):
            self._sends[int.from_bytes(reply[8:12])] = SendQueue(
                self.read_ring(request, "create_qp_in", "qpc", "log_sq_size"),
                field("dbr_addr"), field("cqn_snd"), field("user_index"))

    def _forget(self, number: int) -> None:
        super()._forget(number)
        self._sends.pop(number, None)

    def _query_cong_statistics(self, request: bytes, reply: bytearray) -> None:
        if "values" in self.misbehaves:
            self.port["np_cnp_sent"] ^= 1
        super()._query_cong_statistics(request, reply)

    def write_register(self, offset: int, data: bytes) -> None:
        super().write_register(offset, data)
        if offset % PAGE < SEND_DOORBELLS:
            return

        for qpn, queue in self._sends.items():
            posted = int.from_bytes(self.dma_read(queue.record + 6, 2))
            while queue.ring.produced & 0xffff != posted:
                self._write(qpn, queue)
                queue.ring.produced += 1

    def _write(self, qpn: int, queue: SendQueue) -> None:
        opcode, size = struct.unpack(">3xB28xI28x", self.dma_read(
            queue.ring.address(queue.ring.produced), 64))
        require(opcode == RDMA_WRITE, "a request that is no write")
        qp = self.qps[qpn]
        peer, syndrome = self.qps.get(qp.peer_qpn), 0
        if qp.state == ERROR:
            syndrome = FLUSHED
            self._counts_of(qp).update(
                req_cqe_flush_error=1,
                req_cqe_error="flushes" not in self.misbehaves)
        elif peer and peer.state in (RTR, RTS):
            self.acknowledge(qpn)
            self.packets(qpn, "tx", 1, size + HEADERS)
            self.sets[self.default_set if "sets" in self.misbehaves
                      else peer.counter_set]["rx_write_requests"] += 1
        else:
            syndrome = FAILURES["retries"][0]
            self.fail(qpn, flushed=0)
        self.produce(self._user_cqs[queue.cq], bytearray(struct.pack(
            ">32xI18xBBIHxB", queue.user_index,
            VENDOR_SYNDROME * bool(syndrome), syndrome, opcode << 24 | qpn,
            queue.ring.produced & 0xffff,
            REQUEST_ERROR * bool(syndrome) << 4)))
