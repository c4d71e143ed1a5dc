# SPDX-License-Identifier: GPL-2.0
"""The transport of an mlx5 adapter: its command queue and event queues."""

import struct
import time
from dataclasses import dataclass

from .firmware import Firmware, require
from .mlx5_ifc import Interface

REVISION, QUEUE_HIGH, QUEUE_LOW, DOORBELL = 0x04, 0x10, 0x14, 0x18
COMMAND_TIMEOUT, INIT_TIMEOUT, HEALTH_COUNTER = 0x0ff8, 0x0ffc, 0x1010
LOG_SLOTS, LOG_SLOT_SIZE = 5, 6
INLINE, BLOCK, NEXT_BLOCK = 16, 512, 560
COMMAND_EVENT = 0x0a
BAD_PARAMETER = 0x03
PAGE = 4096

REGISTER_NAMES = {0x5003: "PMTU", 0x5004: "PTYS", 0x5008: "PPCNT",
                  0x500f: "PVLC", 0x507f: "PCAM", 0xc00e: "DTOR"}


@dataclass
class Ring:
    """64-byte entries, whose last bit flips with each lap."""

    pages: list[int]
    page_size: int
    entries: int
    produced: int = 0

    def address(self, index: int) -> int:
        page, offset = divmod(index % self.entries * 64, self.page_size)
        return self.pages[page] + offset


@dataclass
class EventQueue:
    ring: Ring
    vector: int
    events: int


class Mlx5Device(Firmware):
    vendor, device, bar_size = 0x15b3, 0x101d, 8 << 20

    def __init__(self, ifc: Interface) -> None:
        super().__init__()
        self.ifc = ifc
        self.event_queues: dict[int, EventQueue] = {}
        self.timeout_ms = 0  # that it asks for; without one, a minute
        self._queue = 0
        self.crashed = False

    def execute(self, name: str, request: bytes, reply: bytearray) -> None:
        raise NotImplementedError

    def forget_all(self) -> None:
        raise NotImplementedError

    def crash(self) -> None:
        """Lose everything, and read as all ones while `crashed` is set."""
        with self.lock:
            self.crashed = True
            self.event_queues.clear()
            self.forget_all()

    def read_register(self, offset: int, size: int) -> bytes:
        if self.crashed:
            return bytes([0xff] * size)
        value = {0: 42 << 16 | 22,
                 REVISION: 5 << 16,
                 QUEUE_LOW: LOG_SLOTS << 4 | LOG_SLOT_SIZE,
                 COMMAND_TIMEOUT: self.timeout_ms,
                 INIT_TIMEOUT: self.timeout_ms,
                 HEALTH_COUNTER: int(time.monotonic() * 10) & 0xffffff}
        return value.get(offset, 0).to_bytes(4).ljust(size, b"\0")[:size]

    def write_register(self, offset: int, data: bytes) -> None:
        value = int.from_bytes(data)
        if offset == QUEUE_HIGH:
            self._queue = value << 32
        elif offset == QUEUE_LOW:
            self._queue = self._queue >> 32 << 32 | value & ~0xfff
        elif offset == DOORBELL and not self.crashed:
            for slot in range(1 << LOG_SLOTS):
                if value >> slot & 1:
                    self._start(slot)

    def _blocks(self, address: int, size: int) -> list[int]:
        blocks = []
        for _ in range(INLINE, size, BLOCK):
            blocks.append(address)
            address = int.from_bytes(self.dma_read(address + NEXT_BLOCK, 8))
        return blocks

    def _name(self, request: bytes) -> str:
        opcode = int.from_bytes(request[:2])
        name: str = self.ifc.opcodes.get(opcode, hex(opcode))
        if name != "ACCESS_REG":
            return name
        register: int = self.ifc.get(request, "access_register_in.register_id")
        return REGISTER_NAMES.get(register, name)

    def _start(self, slot: int) -> None:
        entry = self._queue + (slot << LOG_SLOT_SIZE)
        in_size, in_address, request, out_address, out_size = struct.unpack(
            ">4xIQ16s16xQI4x", self.dma_read(entry, 64))
        for block in self._blocks(in_address, in_size):
            request += self.dma_read(block, BLOCK)
        request = request[:in_size]
        name = self._name(request)
        started = time.monotonic()

        def complete() -> None:
            listeners = self.listeners(COMMAND_EVENT)
            reply = bytearray(out_size)
            # At its timeout the driver frees the mailboxes, and their pool
            # keeps its free list in them. Give up well before that.
            held_ms = 1000 * (time.monotonic() - started)
            late = self.timeout_ms and held_ms > self.timeout_ms / 2
            if late or not self.attempt(
                    name, lambda: self.execute(name, request, reply)):
                reply = bytearray([BAD_PARAMETER]).ljust(INLINE, b"\0")
            for i, block in enumerate(self._blocks(out_address, len(reply))):
                self.dma_write(block, reply[INLINE + i * BLOCK:][:BLOCK])
            self.dma_write(entry + 32, reply[:INLINE])
            self.dma_write(entry + 63, b"\0")
            # The commands that make and destroy this queue are polled for.
            for number in listeners & self.listeners(COMMAND_EVENT):
                self.post_event(number, COMMAND_EVENT, (1 << slot).to_bytes(4))

        self.submit(name, complete)

    def listeners(self, event: int) -> set[int]:
        return {number for number, queue in self.event_queues.items()
                if queue.events >> event & 1}

    def produce(self, ring: Ring, entry: bytearray) -> None:
        entry[63] |= ring.produced // ring.entries & 1
        self.dma_publish(ring.address(ring.produced), entry)
        ring.produced += 1

    def post_event(self, number: int, event: int, data: bytes,
                   subtype: int = 0) -> None:
        entry = bytearray(64)
        entry[1], entry[3] = event, subtype
        entry[32:32 + len(data)] = data
        self.produce(self.event_queues[number].ring, entry)
        self.interrupt(self.event_queues[number].vector)

    def read_ring(self, request: bytes, layout: str, context: str,
                  log_entries: str) -> Ring:
        def field(name: str) -> int:
            return self.ifc.get(request, f"{layout}.{context}.{name}")

        pages = request[self.ifc.offset(f"{layout}.pas"):]
        require(len(pages) % 8 == 0, "a page list with a stray end")
        return Ring([page for page, in struct.iter_unpack(">Q", pages)],
                    PAGE << field("log_page_size"), 1 << field(log_entries))

    def create_event_queue(self, number: int, request: bytes) -> None:
        mask = self.ifc.offset("create_eq_in.event_bitmask")
        self.event_queues[number] = EventQueue(
            self.read_ring(request, "create_eq_in", "eq_context_entry",
                           "log_eq_size"),
            self.ifc.get(request, "create_eq_in.eq_context_entry.intr"),
            int.from_bytes(request[mask:mask + 8]))
