# SPDX-License-Identifier: GPL-2.0
"""Raw nldev requests, for what `rdma` cannot send or does not show."""

import functools
import re
import struct
from dataclasses import dataclass, field
from typing import Any

from .build import Kernel
from .guest import Guest

NETLINK_RDMA, NLDEV = 20, 5
REQUEST, ACK, DUMP = 0x001, 0x004, 0x300
ERROR, DONE, HEADER_SIZE = 2, 3, 16
NESTED, EXTACK_MESSAGE = 0x8000, 1

TABLES = {"STAT_HWCOUNTERS", "STAT_COUNTER", "RES_QP", "RES_MR"}


@functools.cache
def enumeration(kernel: Kernel, name: str) -> dict[str, int]:
    text = kernel.header("uapi/rdma/rdma_netlink.h").read_text()
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    body = text.split(f"enum {name} {{")[1].split("}")[0]
    values: dict[str, int] = {}
    value = -1
    for member, given in re.findall(r"(\w+)\s*(?:=\s*(\w+))?\s*,", body):
        if given:
            value = values[given] if given in values else int(given, 0)
        else:
            value += 1
        values[member] = value
    return {re.sub("^RDMA_NLDEV_(ATTR|CMD)_", "", member): value
            for member, value in values.items()}


def pack(kind: int, payload: bytes) -> bytes:
    return (struct.pack("HH", 4 + len(payload), kind) + payload
            + bytes(-len(payload) % 4))


def unpack(data: bytes) -> list[tuple[int, bytes]]:
    attributes = []
    while data:
        length, kind = struct.unpack_from("HH", data)
        attributes.append((kind & ~NESTED, data[4:length]))
        data = data[(length + 3) & ~3:]
    return attributes


@dataclass
class Reply:
    errno: int = 0
    message: str = ""
    records: list[dict[str, Any]] = field(default_factory=list)


class Nldev:
    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        self.commands = enumeration(guest.kernel, "rdma_nldev_command")
        self.attributes = enumeration(guest.kernel, "rdma_nldev_attr")
        self._names = {number: name
                       for name, number in self.attributes.items()}

    def encode(self, command: str, dump: bool = False, tail: bytes = b"",
               **attributes: int | str | bytes | list[int]) -> bytes:
        """A string names an attribute, and a list holds counter indexes."""
        body = b""
        for name, value in attributes.items():
            kind = self.attributes[name]
            if isinstance(value, str):
                value = self.attributes[value]
            if isinstance(value, int):
                value = struct.pack("I", value)
            elif isinstance(value, list):
                kind |= NESTED
                value = b"".join(pack(self.attributes["STAT_HWCOUNTER_INDEX"],
                                      struct.pack("I", i)) for i in value)
            body += pack(kind, value)
        body += tail
        return struct.pack("IHHII", HEADER_SIZE + len(body),
                           NLDEV << 10 | self.commands[command],
                           REQUEST | ACK | DUMP * dump, 1, 0) + body

    def _record(self, data: bytes) -> dict[str, Any]:
        record: dict[str, Any] = {}
        for kind, payload in unpack(data):
            name = self._names[kind]
            if name in TABLES:
                record[name] = [self._record(entry)
                                for _, entry in unpack(payload)]
            elif name.endswith("NAME"):
                record[name] = payload.rstrip(b"\0").decode()
            elif kind:
                record[name] = int.from_bytes(payload, "little")
        return record

    def decode(self, data: bytes) -> Reply:
        reply = Reply()
        while data:
            length, kind, flags = struct.unpack_from("IHH", data)
            body, data = data[HEADER_SIZE:length], data[(length + 3) & ~3:]
            if kind not in (ERROR, DONE):
                reply.records.append({"type": kind, "flags": flags}
                                     | self._record(body))
                continue
            reply.errno = -struct.unpack_from("i", body)[0]
            extack = dict(unpack(body[4 + HEADER_SIZE * (kind == ERROR):]))
            reply.message = extack.get(EXTACK_MESSAGE, b"\0")[:-1].decode()
        return reply

    def send(self, requests: list[bytes], netns: str | None = None,
             uid: int = 0) -> list[Reply]:
        replies = self.guest.call("netlink", NETLINK_RDMA,
                                  [request.hex() for request in requests],
                                  netns, uid)
        return [self.decode(bytes.fromhex(reply)) for reply in replies]

    def ask(self, command: str, netns: str | None = None, uid: int = 0,
            **request: Any) -> Reply:
        return self.send([self.encode(command, **request)], netns, uid)[0]
