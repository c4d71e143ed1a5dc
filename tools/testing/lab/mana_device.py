# SPDX-License-Identifier: GPL-2.0
"""The transport of a MANA adapter: its hardware channel and event queues."""

import collections
import struct
from collections.abc import Callable
from dataclasses import dataclass, field

from .firmware import Firmware

PAGE = 4096
SHARED, SHARED_SIZE, DOORBELLS = 0x1000, 32, 0x2000
REGISTERS = struct.pack("<QQQQ", 0, DOORBELLS, PAGE, SHARED)
SQ_BELL, RQ_BELL, EQ_BELL = 0x000, 0x400, 0xff8
ESTABLISH, RESPONSE = 1, 0x80

COMPLETION, TEST_EVENT, INIT_EQ, INIT_DATA, INIT_DONE = 3, 64, 129, 130, 131
CHANNEL_EQ, CHANNEL_CQ, CHANNEL_RQ, CHANNEL_SQ = 1, 2, 3, 4
# Queue ids, depth, message sizes, number of CQs, PD and memory key.
CHANNEL_DATA = (CHANNEL_CQ, CHANNEL_RQ, CHANNEL_SQ, 1, PAGE, PAGE, 1024, 1, 1)


@dataclass
class Ring:
    """Its entries end in three bits that count laps, from 1."""

    pages: list[int]
    entry_size: int
    vector: int = 0
    produced: int = 0

    @property
    def entries(self) -> int:
        return len(self.pages) * PAGE // self.entry_size


@dataclass
class Channel:
    completions: Ring
    receive_queue: int
    send_queue: int
    sent: int = 0
    posted: int = 0
    buffers: collections.deque[int] = field(default_factory=collections.deque)


class ManaDevice(Firmware):
    vendor, device, bar_size = 0x1414, 0x00ba, 1 << 20

    def __init__(self) -> None:
        super().__init__()
        self.event_queues: dict[int, Ring] = {}
        self._shared = bytearray(SHARED_SIZE)
        self._channel = Channel(Ring([], 64), 0, 0)

    def receive(self, request: bytes, reply: Callable[[bytes], None]) -> None:
        raise NotImplementedError

    def read_register(self, offset: int, size: int) -> bytes:
        space = self._shared if offset >= SHARED else REGISTERS
        return bytes(space[offset % SHARED:][:size]).ljust(size, b"\0")

    def write_register(self, offset: int, data: bytes) -> None:
        if offset >= DOORBELLS:
            self._ring_doorbell(offset % PAGE, *struct.unpack("<II", data))
        elif offset >= SHARED:
            self._shared[offset - SHARED:offset - SHARED + len(data)] = data
            if offset == SHARED + SHARED_SIZE - 4:
                self._handshake()

    def _handshake(self) -> None:
        kind = self._shared[28] & 7
        self._shared[28:] = bytes([kind | RESPONSE, 0, 0, 0])
        if kind != ESTABLISH:
            return
        eq, cq, rq, sq = (
            int.from_bytes(self._shared[i:i + 6], "little") * PAGE
            for i in range(0, 24, 6))
        vector = struct.unpack_from("<H", self._shared, 26)[0]
        self.event_queues = {CHANNEL_EQ: Ring([eq], 16, vector)}
        self._channel = Channel(Ring([cq], 64), rq, sq)
        self.post_event(CHANNEL_EQ, INIT_EQ, CHANNEL_EQ)
        for kind, value in enumerate(CHANNEL_DATA, 1):
            self.post_event(CHANNEL_EQ, INIT_DATA, kind << 24 | value)
        self.post_event(CHANNEL_EQ, INIT_DONE, 0)

    def _produce(self, ring: Ring, body: bytes, info: int) -> None:
        lap, index = divmod(ring.produced, ring.entries)
        page, offset = divmod(index * ring.entry_size, PAGE)
        self.dma_publish(ring.pages[page] + offset,
                         body.ljust(ring.entry_size - 4, b"\0")
                         + struct.pack("<I", info | (lap + 1) % 8 << 29))
        ring.produced += 1

    def post_event(self, number: int, kind: int, detail: int) -> None:
        queue = self.event_queues[number]
        self._produce(queue, struct.pack("<I", detail), kind)
        self.interrupt(queue.vector)

    def _ring_doorbell(self, bell: int, number: int, tail: int) -> None:
        channel = self._channel
        number &= 0xffffff
        if bell == EQ_BELL and number in self.event_queues:
            # The driver takes five events for each interrupt.
            queue = self.event_queues[number]
            if (queue.produced - tail) % queue.entries:
                self.interrupt(queue.vector)
        elif bell == RQ_BELL and number == CHANNEL_RQ:
            while channel.posted % PAGE != tail % PAGE:
                channel.buffers.append(channel.posted % PAGE)
                channel.posted += 32
        elif bell == SQ_BELL and number == CHANNEL_SQ:
            while channel.sent % PAGE != tail % PAGE:
                entry = channel.send_queue + channel.sent % PAGE
                channel.sent += 64
                self.receive(self.dma_read(*self._buffer(entry + 32)),
                             self._reply)

    def _buffer(self, element: int) -> tuple[int, int]:
        address, size = struct.unpack("<Q4xI", self.dma_read(element, 16))
        return address, size

    def _reply(self, message: bytes) -> None:
        channel = self._channel
        entry = channel.buffers.popleft()
        address, _ = self._buffer(channel.receive_queue + entry + 16)
        self.dma_write(address, message)
        self._produce(channel.completions,
                      struct.pack("<12xI8xI", entry, len(message)), CHANNEL_RQ)
        self.post_event(CHANNEL_EQ, COMPLETION, CHANNEL_CQ)
