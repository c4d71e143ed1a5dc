# SPDX-License-Identifier: GPL-2.0
"""The mlx5 model's flow tables: which rule a QP's packets meet first."""

from dataclasses import dataclass, field

from .firmware import require
from .mlx5_ifc import Interface

TABLE_TYPES = {"rx": 7, "tx": 8}  # of RDMA
QP_FIELDS = {"rx": "bth_dst_qp", "tx": "source_sqn"}
ALLOW, COUNT = 1, 8
GO_TO_TABLE = 1


@dataclass
class Rule:
    group: int
    value: bytes
    action: int
    counters: list[int]


@dataclass
class Table:
    kind: int
    size: int
    next: int | None = None
    masks: dict[int, bytes] = field(default_factory=dict)  # by group
    rules: dict[int, Rule] = field(default_factory=dict)  # by index


class Steering:
    """Each public method but `counters` is the command of its name."""

    def __init__(self, ifc: Interface) -> None:
        self.ifc = ifc
        self.tables: dict[int, Table] = {}
        self.roots: dict[int, int] = {}  # by type
        self._made = 0

    def _number(self, reply: bytearray) -> int:
        self._made += 1
        reply[8:12] = self._made.to_bytes(4)
        return self._made

    def _table(self, request: bytes) -> Table:
        number = self.ifc.get(request, "set_fte_in.table_id")
        require(number in self.tables, f"no table {number}")
        return self.tables[number]

    def _match(self, request: bytes, path: str) -> bytes:
        start = self.ifc.offset(path)
        return request[start:start + self.ifc.size("fte_match_param")]

    def _link(self, table: Table, request: bytes, layout: str) -> None:
        context = f"{layout}.flow_table_context.table_miss"
        goes_on = self.ifc.get(request, f"{context}_action") == GO_TO_TABLE
        table.next = (self.ifc.get(request, f"{context}_id") if goes_on
                      else None)

    def create_flow_table(self, request: bytes, reply: bytearray) -> None:
        layout = "create_flow_table_in"
        table = Table(
            self.ifc.get(request, f"{layout}.table_type"), 1 << self.ifc.get(
                request, f"{layout}.flow_table_context.log_size"))
        self._link(table, request, layout)
        self.tables[self._number(reply)] = table

    def modify_flow_table(self, request: bytes, reply: bytearray) -> None:
        self._link(self._table(request), request, "modify_flow_table_in")

    def destroy_flow_table(self, request: bytes, reply: bytearray) -> None:
        require(not self._table(request).masks, "a table that has groups")
        del self.tables[self.ifc.get(request, "set_fte_in.table_id")]

    def set_flow_table_root(self, request: bytes, reply: bytearray) -> None:
        kind = self.ifc.get(request, "set_fte_in.table_type")
        self.roots[kind] = self.ifc.get(request, "set_fte_in.table_id")

    def create_flow_group(self, request: bytes, reply: bytearray) -> None:
        layout, table = "create_flow_group_in", self._table(request)
        require(self.ifc.get(request, f"{layout}.end_flow_index") < table.size,
                "a group beyond its table")
        mask = bytearray(self._match(request, f"{layout}.match_criteria"))
        parts = self.ifc.get(request, f"{layout}.match_criteria_enable")
        for start in range(0, len(mask), 64):
            require(parts >> start // 64 & 1 or not any(mask[start:][:64]),
                    "criteria that are not enabled")
        table.masks[self._number(reply)] = bytes(mask)

    def destroy_flow_group(self, request: bytes, reply: bytearray) -> None:
        table = self._table(request)
        number = self.ifc.get(request, "destroy_flow_group_in.group_id")
        require(all(rule.group != number for rule in table.rules.values()),
                "a group that has rules")
        del table.masks[number]

    def set_flow_table_entry(self, request: bytes, reply: bytearray) -> None:
        def get(name: str) -> int:
            return self.ifc.get(request, f"set_fte_in.flow_context.{name}")

        table = self._table(request)
        require(get("group_id") in table.masks, "no such group")
        # The counters come last.
        start = len(request) - 8 * get("flow_counter_list_size")
        table.rules[self.ifc.get(request, "set_fte_in.flow_index")] = Rule(
            get("group_id"),
            self._match(request, "set_fte_in.flow_context.match_value"),
            get("action"),
            [int.from_bytes(request[start + 8 * i:][:4])
             for i in range(get("flow_counter_list_size"))])

    def delete_flow_table_entry(self, request: bytes,
                                reply: bytearray) -> None:
        index = self.ifc.get(request, "delete_fte_in.flow_index")
        require(self._table(request).rules.pop(index, None), "no such rule")

    def counters(self, way: str, qpn: int) -> list[int]:
        """Those that count a plain packet, which must then get through."""
        fields = bytearray(self.ifc.size("fte_match_param"))
        self.ifc.put(fields, "fte_match_param.misc_parameters."
                     + QP_FIELDS[way], qpn)
        packet = int.from_bytes(fields)
        table = self.tables.get(self.roots.get(TABLE_TYPES[way], 0))
        while table:
            for _, rule in sorted(table.rules.items()):
                mask = int.from_bytes(table.masks[rule.group])
                if packet & mask == int.from_bytes(rule.value) & mask:
                    assert rule.action & ALLOW, "the packet is lost"
                    return rule.counters if rule.action & COUNT else []
            table = self.tables.get(table.next or 0)
        return []
