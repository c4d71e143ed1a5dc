# SPDX-License-Identifier: GPL-2.0
"""Raw requests to the rdmastat family, by way of its YAML specification."""

import struct
from typing import Any

import yaml  # type: ignore[import-untyped]

from .build import CHECKOUT
from .guest import Guest
from .nldev import ACK, DONE, DUMP, HEADER_SIZE, REQUEST, pack, unpack

NETLINK_GENERIC, CONTROLLER, GET_FAMILY = 16, 16, 3
FAMILY_ID, FAMILY_NAME, GROUPS, GROUP_ID = 1, 2, 7, 2
SIZES = {"flag": 0, "u32": 4, "u64": 8}
SPEC = yaml.safe_load(
    (CHECKOUT / "Documentation/netlink/specs/rdmastat.yaml").read_text())
OPERATIONS = {operation["name"]: operation | {"value": value}
              for value, operation in enumerate(SPEC["operations"]["list"], 1)}
DUMPS = [name for name, operation in OPERATIONS.items() if "dump" in operation]
SETS = {each["name"]: each["attributes"] for each in SPEC["attribute-sets"]}


def message(family: int, command: int, flags: int, body: bytes) -> bytes:
    return struct.pack("IHHIIBB2x", HEADER_SIZE + 4 + len(body), family,
                       REQUEST | ACK | flags, 1, 0, command, 1) + body


def decode(data: bytes, attribute_set: str) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for kind, payload in unpack(data):
        attribute = SETS[attribute_set][kind - 1]
        value: Any
        if attribute["type"] == "pad":
            continue
        elif attribute["type"] == "nest":
            value = decode(payload, attribute["nested-attributes"])
        elif attribute["type"] == "binary":
            value = payload.hex()
        elif attribute["type"] == "string":
            value = payload[:-1].decode()
        else:
            assert len(payload) == SIZES[attribute["type"]], attribute
            value = int.from_bytes(payload, "little")
        if attribute.get("multi-attr"):
            record.setdefault(attribute["name"], []).append(value)
        else:
            assert attribute["name"] not in record, attribute
            record[attribute["name"]] = value
    return record


class Genl:
    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        reply = self.send(message(CONTROLLER, GET_FAMILY, 0, pack(
            FAMILY_NAME, SPEC["name"].encode() + b"\0")))
        self._family = dict(unpack(reply[0][4:]))
        self.family = int.from_bytes(self._family[FAMILY_ID], "little")

    def join(self, netns: str | None = None, uid: int = 0) -> int:
        """Listen to the group of failures. Returns a socket, or -errno."""
        (_, group), = unpack(self._family[GROUPS])
        number = int.from_bytes(dict(unpack(group))[GROUP_ID], "little")
        descriptor: int = self.guest.call("join", NETLINK_GENERIC, number,
                                          netns, uid)
        return descriptor

    def heard(self, descriptor: int) -> list[dict[str, Any]]:
        """All that has come since join(). Closes the socket."""
        return [decode(bytes.fromhex(each)[HEADER_SIZE + 4:], "rdmastat")
                for each in self.guest.call("drain", descriptor)]

    def send(self, request: bytes, netns: str | None = None,
             uid: int = 0) -> list[bytes]:
        """The payloads of the messages before the last, which must be OK."""
        data = bytes.fromhex(self.guest.call(
            "netlink", NETLINK_GENERIC, [request.hex()], netns, uid)[0])
        payloads = []
        while data:
            length, kind = struct.unpack_from("IH", data)
            payloads.append(data[HEADER_SIZE:length])
            data = data[(length + 3) & ~3:]
        if kind > DONE or any(payloads[-1][:4]):
            raise OSError(-struct.unpack_from("i", payloads[-1])[0], "genl")
        return payloads[:-1]

    def encode(self, operation: str, **numbers: int) -> bytes:
        known = {attribute["name"].replace("-", "_"):
                 (kind, SIZES.get(attribute["type"], 0))
                 for kind, attribute in enumerate(SETS["rdmastat"], 1)}
        return message(self.family, OPERATIONS[operation]["value"],
                       DUMP if operation in DUMPS else 0,
                       b"".join(pack(known[name][0],
                                     number.to_bytes(known[name][1], "little"))
                                for name, number in numbers.items()))

    def dump(self, operation: str, **numbers: int) -> list[dict[str, Any]]:
        return [decode(payload[4:], "rdmastat")
                for payload in self.send(self.encode(operation, **numbers))]
