# SPDX-License-Identifier: GPL-2.0
"""A physical port of the mlx5 model: its state, and its groups of counters."""

import collections
from dataclasses import dataclass, field

from .firmware import require
from .mlx5_ifc import Interface

DOWN, INIT, ACTIVE = 1, 2, 4
POLLING, LINK_UP = 2, 5
# The subtype of the event that announces each state.
PORT_CHANGE, CHANGES = 0x09, {DOWN: 1, ACTIVE: 4, INIT: 5}
FOUR_LANES, EDR = 4, 32
INFINIBAND_GROUP, PRIORITY_GROUP = 0x20, 0x10
# The files of "counters", with their fields. They stop at all ones.
ERRORS = {
    "symbol_error": "symbol_error_counter",
    "link_error_recovery": "link_error_recovery_counter",
    "link_downed": "link_downed_counter",
    "VL15_dropped": "vl_15_dropped",
} | {name: name for name in """port_rcv_errors port_rcv_remote_physical_errors
    port_rcv_switch_relay_errors port_xmit_discards port_xmit_wait
    port_xmit_constraint_errors port_rcv_constraint_errors""".split()}
# These share a byte.
NIBBLES = "local_link_integrity_errors", "excessive_buffer_overrun_errors"
ETHERNET_GROUPS = {
    0x00: "eth_802_3_cntrs_grp_data_layout",
    0x01: "eth_2863_cntrs_grp_data_layout",
    0x02: "eth_2819_cntrs_grp_data_layout",
    PRIORITY_GROUP: "eth_per_prio_grp_data_layout",
    0x12: "phys_layer_cntrs",
}


@dataclass
class Link:
    """`counts` has the names of ERRORS and NIBBLES, and for Ethernet those of
    the registers' fields. `priorities` has those that are per priority."""

    state: int = ACTIVE
    phys_state: int = LINK_UP
    width: int = FOUR_LANES
    speed: int = EDR
    counts: collections.Counter[str] = field(
        default_factory=collections.Counter)
    priorities: list[collections.Counter[str]] = field(
        default_factory=lambda: [collections.Counter() for _ in range(8)])

    def pull_cable(self) -> None:
        self.state, self.phys_state = DOWN, POLLING
        self.counts["link_downed"] += 1

    def enter(self, state: int) -> None:
        if state == DOWN:
            self.pull_cable()
        else:
            self.state, self.phys_state = state, LINK_UP

    def _infiniband(self, ifc: Interface) -> bytearray:
        layout = "ib_port_cntrs_grp_data_layout"
        data = bytearray(ifc.size(layout))
        for name, member in ERRORS.items():
            bits = ifc.locate(f"{layout}.{member}")[1]
            ifc.put(data, f"{layout}.{member}",
                    min(self.counts[name], (1 << bits) - 1))
        high, low = (min(self.counts[name], 15) for name in NIBBLES)
        ifc.put(data, f"{layout}.link_overrun_errors", high << 4 | low)
        return data

    def group(self, ifc: Interface, number: int, priority: int) -> bytearray:
        if number == INFINIBAND_GROUP:
            return self._infiniband(ifc)
        if number not in ETHERNET_GROUPS:
            return bytearray()

        require(priority < 8, "no such priority")
        layout = ETHERNET_GROUPS[number]
        counts = (self.priorities[priority] if number == PRIORITY_GROUP
                  else self.counts)
        data = bytearray(ifc.size(layout))
        for member in ifc.fields(layout):
            name = member.removesuffix("_high").removesuffix("_low")
            ifc.put(data, f"{layout}.{member}",
                    counts[name] >> 32 * member.endswith("_high"))
        return data
