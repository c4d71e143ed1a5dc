# SPDX-License-Identifier: GPL-2.0
"""A PCI function with BARs of registers and MSI-X, served over vfio-user."""

import heapq
import itertools
import json
import mmap
import os
import select
import socket
import struct
import threading
import time
import traceback
from collections.abc import Callable

(VERSION, DMA_MAP, DMA_UNMAP, GET_INFO, GET_REGION_INFO, _, GET_IRQ_INFO,
 SET_IRQS, REGION_READ, REGION_WRITE, _, _, RESET) = range(1, 14)
REPLY, NO_REPLY = 0x01, 0x10
HEADER = struct.Struct("<HHIII")

REGISTERS, MORE_REGISTERS, MSIX_TABLE, CONFIG, NUM_REGIONS = 0, 2, 4, 7, 9
MSIX_IRQ, NUM_IRQS, NUM_VECTORS = 2, 5, 16
IRQ_DATA_EVENTFD = 0x04


class PciFunction:
    """Subclasses run in one thread, with `lock` held."""

    vendor: int
    device: int
    bar_size: int
    second_bar_size = 0  # its offsets follow those of the first

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.errors: list[str] = []
        self.present = True  # to a scan of the bus
        self._memory: dict[int, mmap.mmap] = {}
        self._vectors: dict[int, int] = {}
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._wakeup = os.eventfd(0)
        self._config = self._make_config()
        self._successor: PciFunction | None = None

    def read_register(self, offset: int, size: int) -> bytes:
        raise NotImplementedError

    def write_register(self, offset: int, data: bytes) -> None:
        raise NotImplementedError

    def _locate(self, address: int, size: int) -> tuple[mmap.mmap, slice]:
        for base, memory in self._memory.items():
            if base <= address <= base + len(memory) - size:
                return memory, slice(address - base, address - base + size)
        raise ValueError(f"DMA outside the guest's memory at {address:#x}")

    def dma_read(self, address: int, size: int) -> bytes:
        memory, where = self._locate(address, size)
        return memory[where]

    def dma_write(self, address: int, data: bytes | bytearray) -> None:
        memory, where = self._locate(address, len(data))
        memory[where] = data

    def dma_publish(self, address: int, entry: bytes | bytearray) -> None:
        """Write an entry whose last byte hands it to the driver."""
        self.dma_write(address, entry[:-1])
        self.dma_write(address + len(entry) - 1, entry[-1:])

    def interrupt(self, vector: int) -> None:
        if vector in self._vectors:
            os.eventfd_write(self._vectors[vector], 1)

    def after(self, seconds: float, action: Callable[[], None]) -> None:
        with self.lock:
            heapq.heappush(self._timers, (time.monotonic() + seconds,
                                          next(self._order), action))
        os.eventfd_write(self._wakeup, 1)

    def serve(self, server: socket.socket) -> None:
        """Serve one connection, in the background."""
        threading.Thread(target=self._serve, args=(server,),
                         daemon=True).start()

    def hand_over(self, successor: "PciFunction") -> None:
        """Let a model of the same kind answer on this one's connection."""
        successor._memory, successor._vectors = self._memory, self._vectors
        with self.lock:
            self._memory, self._vectors = {}, {}
            self._successor = successor
        os.eventfd_write(self._wakeup, 1)

    def _serve(self, server: socket.socket) -> None:
        function = self
        with server, server.accept()[0] as peer:
            try:
                while function._step(peer):
                    function = function._successor or function
            except ConnectionError:
                pass
            except Exception:
                function.errors.append(traceback.format_exc())
                traceback.print_exc()
        with function.lock:
            for descriptor in function._vectors.values():
                os.close(descriptor)
            function._vectors.clear()
            function._memory.clear()

    def _step(self, peer: socket.socket) -> bool:
        with self.lock:
            while self._timers and self._timers[0][0] <= time.monotonic():
                heapq.heappop(self._timers)[2]()
            timeout = (max(0, self._timers[0][0] - time.monotonic())
                       if self._timers else None)
        ready = select.select([peer.fileno(), self._wakeup], [], [],
                              timeout)[0]
        if self._wakeup in ready:
            os.eventfd_read(self._wakeup)
        if peer.fileno() not in ready or self._successor:
            return True

        header, fds, _, _ = socket.recv_fds(peer, HEADER.size, NUM_VECTORS,
                                            socket.MSG_WAITALL)
        if not header:
            return False
        serial, command, size, flags, _ = HEADER.unpack(header)
        size -= HEADER.size
        body = peer.recv(size, socket.MSG_WAITALL) if size else b""
        with self.lock:
            reply = self._handle(command, body, fds)
        if not flags & NO_REPLY:
            peer.sendall(HEADER.pack(serial, command, HEADER.size + len(reply),
                                     REPLY, 0) + reply)
        return True

    def _make_config(self) -> bytearray:
        config = bytearray(256)
        struct.pack_into("<HHHH", config, 0, self.vendor, self.device, 0, 0x10)
        config[0x0b] = 0x02  # a network controller
        config[0x34] = 0x40  # whose only capability is MSI-X
        struct.pack_into("<BBHII", config, 0x40, 0x11, 0, NUM_VECTORS - 1,
                         MSIX_TABLE, 0x800 | MSIX_TABLE)
        return config

    def _handle(self, command: int, body: bytes, fds: list[int]) -> bytes:
        if command in (REGION_READ, REGION_WRITE):
            return body[:16] + self._access(command, body)
        if command == VERSION:
            limits = {"capabilities": {"max_msg_fds": NUM_VECTORS}}
            return body[:4] + json.dumps(limits).encode() + b"\0"
        if command == GET_INFO:
            return struct.pack("<IIII", 16, 3, NUM_REGIONS, NUM_IRQS)
        if command == GET_REGION_INFO:
            index = struct.unpack_from("<I", body, 8)[0]
            size = {REGISTERS: self.bar_size, MSIX_TABLE: 4096,
                    MORE_REGISTERS: self.second_bar_size,
                    CONFIG: len(self._config)}.get(index, 0)
            return struct.pack("<IIIIQQ", 32, 3 if size else 0, index, 0,
                               size, 0)
        if command == GET_IRQ_INFO:
            index = struct.unpack_from("<I", body, 8)[0]
            return struct.pack("<IIII", 16, 1, index,
                               NUM_VECTORS if index == MSIX_IRQ else 0)
        if command == DMA_UNMAP:
            self._memory.pop(struct.unpack_from("<Q", body, 8)[0], None)
            return body
        if command == DMA_MAP:
            offset, address, size = struct.unpack_from("<QQQ", body, 8)
            for descriptor in fds:
                self._memory[address] = mmap.mmap(descriptor, size,
                                                  offset=offset)
                os.close(descriptor)
        elif command == SET_IRQS:
            self._set_irqs(body, fds)
        elif command != RESET:
            raise ValueError(f"vfio-user command {command}")
        return b""

    def _set_irqs(self, body: bytes, fds: list[int]) -> None:
        flags, index, start, count = struct.unpack_from("<IIII", body, 4)
        if index != MSIX_IRQ or (count and not flags & IRQ_DATA_EVENTFD):
            return
        for vector in range(start, start + (count or NUM_VECTORS)):
            if vector in self._vectors:
                os.close(self._vectors.pop(vector))
        self._vectors.update(enumerate(fds, start))

    def _access(self, command: int, body: bytes) -> bytes:
        offset, region, size = struct.unpack_from("<QII", body)
        if region == MORE_REGISTERS:
            offset, region = self.bar_size + offset, REGISTERS
        if command == REGION_READ:
            if region == CONFIG and not self.present:
                return bytes([0xff] * size)
            if region == CONFIG:
                return bytes(self._config[offset:offset + size])
            if region == REGISTERS:
                return self.read_register(offset, size)
            return bytes(size)
        if region == REGISTERS:
            self.write_register(offset, body[16:])
        elif region == CONFIG and offset == 4:
            self._config[4:6] = body[16:18]
        return b""
