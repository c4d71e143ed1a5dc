# SPDX-License-Identifier: GPL-2.0
"""Layouts and numbers of mlx5's commands, read from the kernel's header."""

import functools
import re
from pathlib import Path

Fields = dict[str, tuple[int, int, str | None]]  # bit offset, bits, type

TOKEN = re.compile(
    r"(?P<open>struct|union)\s*(?:mlx5_ifc_(?P<name>\w+)_bits)?\s*\{"
    r"|(?P<close>\})\s*(?P<member>\w*)\s*;"
    r"|(?:u8|(?:struct|union)\s+mlx5_ifc_(?P<type>\w+)_bits)\s+"
    r"(?P<field>\w+)\s*(?P<dimensions>(?:\[\w*\])*)\s*;")


class Scope:
    def __init__(self, is_union: bool, name: str | None) -> None:
        self.is_union, self.name = is_union, name
        self.fields: Fields = {}
        self.bits = 0

    def reserve(self, bits: int) -> int:
        offset = 0 if self.is_union else self.bits
        self.bits = max(self.bits, offset + bits)
        return offset


class Interface:
    def __init__(self, header: Path) -> None:
        text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)
        self.opcodes = {int(number, 0): name for name, number in re.findall(
            r"MLX5_CMD_OP_(\w+)\s*=\s*(0x\w+)", text)}
        self._types: dict[str, Scope] = {}
        scopes: list[Scope] = []
        for token in TOKEN.finditer(text):
            if token["open"]:
                scopes.append(Scope(token["open"] == "union", token["name"]))
            elif token["close"] and scopes:
                self._close(scopes, token["member"])
            elif token["field"] and scopes:
                self._add_field(scopes[-1], token)

    def _close(self, scopes: list[Scope], member: str) -> None:
        inner = scopes.pop()
        inner_name = inner.name or f"unnamed {len(self._types)}"
        self._types[inner_name] = inner
        if not scopes:
            return
        base = scopes[-1].reserve(inner.bits)
        members = {member: (0, inner.bits, inner_name)}
        for name, (offset, bits, kind) in (members if member
                                           else inner.fields).items():
            scopes[-1].fields[name] = (base + offset, bits, kind)

    def _add_field(self, scope: Scope, token: re.Match[str]) -> None:
        inner = self._types.get(token["type"])
        bits = inner.bits if inner else 1
        for length in re.findall(r"\[(\w*)\]", token["dimensions"]):
            bits *= int(length, 0) if length[:1].isdigit() else 0
        scope.fields[token["field"]] = (scope.reserve(bits), bits,
                                        token["type"])

    def size(self, layout: str) -> int:
        return self._types[layout].bits // 8

    def fields(self, layout: str) -> list[str]:
        return [name for name in self._types[layout].fields
                if not name.startswith("reserved")]

    @functools.cache
    def locate(self, path: str) -> tuple[int, int]:
        """The bit offset and width of "layout.field.field"."""
        first, *names = path.split(".")
        layout: str | None = first
        position = bits = 0
        for name in names:
            offset, bits, layout = self._types[layout or ""].fields[name]
            position += offset
        return position, bits

    def offset(self, path: str) -> int:
        return self.locate(path)[0] // 8

    def _span(self, path: str) -> tuple[slice, int, int]:
        position, bits = self.locate(path)
        end = position + bits
        return slice(position // 8, (end + 7) // 8), -end % 8, (1 << bits) - 1

    def get(self, data: bytes | bytearray, path: str) -> int:
        span, shift, mask = self._span(path)
        return int.from_bytes(data[span]) >> shift & mask

    def put(self, data: bytearray, path: str, value: int) -> None:
        """Store the low bits of `value`, as a register that wraps would."""
        span, shift, mask = self._span(path)
        word = int.from_bytes(data[span]) & ~(mask << shift)
        word |= (value & mask) << shift
        data[span] = word.to_bytes(span.stop - span.start)


load = functools.cache(Interface)
