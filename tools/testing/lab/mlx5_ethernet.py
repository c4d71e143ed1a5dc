# SPDX-License-Identifier: GPL-2.0
"""The mlx5 model with a netdev, so that its RoCE port is active, and bonds."""

import struct
from dataclasses import dataclass
from ipaddress import IPv6Address
from typing import Any

from . import mlx5_caps
from .build import Kernel
from .device import Device
from .firmware import require
from .guest import CLASS, wait_for
from .mlx5 import SHARED_UID
from .mlx5_device import PAGE, Ring
from .mlx5_functions import PortMlx5
from .rack import Rack

ARM_DOORBELL, SEND_DOORBELLS = 0x20, 0x800
COMPLETION_EVENT = 0x00
OFFLOADS_CAPABILITIES, ROCE_CAPABILITIES = 1, 4
GENERAL = {
    "eth_net_offloads": 1, "cq_moderation": 1, "log_max_rqt_size": 8,
    "log_max_current_uc_list": 7, "log_max_current_mc_list": 7,
    "log_max_vlan_list": 7, "log_max_tir": 16,
}
OFFLOADS = {"csum_cap": 1, "vlan_cap": 1, "max_lso_cap": 18,
            "rss_ind_tbl_cap": 8, "self_lb_en_modifiable": 1,
            "wqe_inline_mode": 2}
# Only v2, so that the first address is GID 1, as jobs know it from Soft-RoCE.
ROCE = mlx5_caps.ROCE | {"roce_version": 4, "roce_address_table_size": 16}
LAG = {"vport_group_manager": 1, "lag_master": 1, "num_lag_ports": 2,
       "eswitch_manager": 1, "log_max_l2_table": 7}
# What 6.1 warns of for each netdev.
ETHERNET_LOG = "mlx5e_tc_post_act_init.* firmware level support is missing"


@dataclass
class Completions:
    number: int
    ring: Ring
    event_queue: int
    armed: bool = False


class EthernetMlx5(PortMlx5):
    """Its link is up. What the netdev sends is completed, and goes nowhere.

    The netdev has the first two of the `sets`.
    """

    # These succeed with a reply of zeros.
    accepted = frozenset({"MODIFY_TIR", "MODIFY_RQT"})

    def __init__(self, kernel: Kernel, sibling: PortMlx5 | None = None,
                 **options: Any) -> None:
        super().__init__(kernel, sibling, **GENERAL | options)
        self._mtu = 0
        self._completions: dict[int, Completions] = {}  # by CQ
        self._senders: dict[int, Completions] = {}  # by SQ
        self._more_capabilities = {
            OFFLOADS_CAPABILITIES: ("per_protocol_networking_offload_caps",
                                    OFFLOADS),
            ROCE_CAPABILITIES: ("roce_cap", ROCE)}

    def execute(self, name: str, request: bytes, reply: bytearray) -> None:
        if name in self.accepted:
            return
        super().execute(name, request, reply)
        if name == "CREATE_CQ":
            number = int.from_bytes(reply[8:12])
            self._completions[number] = Completions(
                number, self.read_ring(request, "create_cq_in", "cq_context",
                                       "log_cq_size"),
                self.ifc.get(request,
                             "create_cq_in.cq_context.c_eqn_or_apu_element"))
        elif name == "DESTROY_CQ":
            del self._completions[int.from_bytes(request[9:12])]

    def _query_hca_cap(self, request: bytes, reply: bytearray) -> None:
        super()._query_hca_cap(request, reply)
        kind = self.ifc.get(request, "query_hca_cap_in.op_mod") >> 1
        if kind in self._more_capabilities:
            self._put_all(reply, 16, *self._more_capabilities[kind])

    def _alloc_q_counter(self, request: bytes, reply: bytearray) -> None:
        """The netdev's sets come first, but it does not share them."""
        super()._alloc_q_counter(request, reply)
        self.default_sets = [number for number in self.sets
                             if self._set_uids[number] == SHARED_UID][:1]

    def _query_nic_vport_context(self, request: bytes,
                                 reply: bytearray) -> None:
        super()._query_nic_vport_context(request, reply)
        context = "query_nic_vport_context_out.nic_vport_context"
        vport = self.ifc.get(request,
                             "query_nic_vport_context_in.vport_number")
        self.ifc.put(reply, f"{context}.permanent_address",
                     2 << 40 | vport << 24 | self.guid & 0xffffff)
        self.ifc.put(reply, f"{context}.mtu", self._mtu)

    def _modify_nic_vport_context(self, request: bytes,
                                  reply: bytearray) -> None:
        layout = "modify_nic_vport_context_in"
        if self.ifc.get(request, f"{layout}.field_select.mtu"):
            self._mtu = self.ifc.get(request,
                                     f"{layout}.nic_vport_context.mtu")

    def _query_vport_state(self, request: bytes, reply: bytearray) -> None:
        self.ifc.put(reply, "query_vport_state_out.admin_state", 1)
        self.ifc.put(reply, "query_vport_state_out.state", 1)

    def _create_sq(self, request: bytes, reply: bytearray) -> None:
        cq = self.ifc.get(request, "create_sq_in.ctx.cqn")
        require(cq in self._completions, f"no CQ {cq:#x}")
        self._senders[self._make("SQ", reply)] = self._completions[cq]

    def _destroy_sq(self, request: bytes, reply: bytearray) -> None:
        del self._senders[self._unmake("SQ", request)]

    def write_register(self, offset: int, data: bytes) -> None:
        if len(data) != 8 or not self._rings_for_netdev(offset % PAGE, data):
            super().write_register(offset, data)

    def _rings_for_netdev(self, doorbell: int, data: bytes) -> bool:
        """A packet that is not completed would set off the watchdog."""
        first, second = struct.unpack(">II", data)
        if doorbell >= SEND_DOORBELLS and second >> 8 in self._senders:
            cq = self._senders[second >> 8]
            self.produce(cq.ring, bytearray(struct.pack(
                ">56xIH2x", (first & 0xff) << 24 | second >> 8,
                first >> 8 & 0xffff)))
            unseen = True
        elif doorbell == ARM_DOORBELL and second in self._completions:
            cq = self._completions[second]
            # The first time, its SQ is yet to be made.
            cq.armed = True
            if cq not in self._senders.values():
                return False
            unseen = bool((cq.ring.produced - first) & 0xffffff)
        else:
            return False
        if unseen and cq.armed:
            cq.armed = False
            self.post_event(cq.event_queue, COMPLETION_EVENT,
                            struct.pack(">24xI", cq.number))
        return True


class LagMlx5(EthernetMlx5):
    """One of two that can be bonded. The first then has the RDMA device."""

    accepted = EthernetMlx5.accepted | {
        "CREATE_VPORT_LAG", "DESTROY_VPORT_LAG", "SET_L2_TABLE_ENTRY",
        "DELETE_L2_TABLE_ENTRY"}

    def __init__(self, kernel: Kernel, sibling: PortMlx5 | None = None,
                 **options: Any) -> None:
        super().__init__(kernel, sibling, **LAG | options)
        self.bonded = False

    def _create_lag(self, request: bytes, reply: bytearray) -> None:
        require(not self.bonded, "a second bond")
        self.bonded = True

    def _modify_lag(self, request: bytes, reply: bytearray) -> None:
        require(self.bonded, "no bond")

    def _destroy_lag(self, request: bytes, reply: bytearray) -> None:
        require(self.bonded, "no bond")
        self.bonded = False


def netdev_of(device: Device) -> str:
    address = device.guest.pci_address(device.model)
    return device.guest.list(f"/sys/bus/pci/devices/{address}/net")[0]


def bring_up(device: Device, address: str = "198.51.100.1",
             netdev: str = "") -> None:
    """The address becomes GID 1. No peer in its /24 needs to answer ARP."""
    guest, port = device.guest, f"{CLASS}/{device.name}/ports/1"
    netdev = netdev or netdev_of(device)
    gid = IPv6Address(f"::ffff:{address}")
    guest.run(f"ip address add {address}/24 dev {netdev} && "
              f"ip link set {netdev} arp off up")
    wait_for(lambda: "ACTIVE" in guest.read(f"{port}/state"), "an active port")
    wait_for(lambda: IPv6Address(guest.read(f"{port}/gids/1")) == gid,
             "an IPv4 GID")


def bond(rack: Rack, mode: str = "active-backup",
         **options: Any) -> tuple[Device, LagMlx5]:
    """Enslave two functions to bond0. Returns its device, and the second."""
    guest = rack.guest
    first = LagMlx5(rack.kernel, **options)
    second = LagMlx5(rack.kernel, first, **options)
    netdevs = [netdev_of(rack.plug(model)) for model in (first, second)]
    # With a slave's address, the bond would warn as it lets that one go.
    guest.run(f"ip link add bond0 address 02:ff:00:00:00:01 type bond "
              f"mode {mode}" + "".join(f" && ip link set {name} master bond0"
                                       for name in netdevs))
    wait_for(lambda: not guest.attempt("rdma dev show mlx5_bond_0").status,
             "the bond's device")
    return Device(guest, "mlx5_bond_0", first), second
