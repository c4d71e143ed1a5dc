# SPDX-License-Identifier: GPL-2.0
"""The mlx5 model as the manager of a switch, which has representors."""

import collections
from typing import Any

from .build import Kernel
from .device import Device
from .firmware import require
from .mlx5 import Counts
from .mlx5_ethernet import EthernetMlx5
from .rack import Rack

INITIALIZING, EMBEDDED_CPU = 0x1fc, 1 << 23
FIRST_OTHER_VHCA = 0x10
TABLE_CAPABILITIES = 8
CAPABILITIES = "query_hca_cap_out.capability.cmd_hca_cap"
# What stock warns of on any change to switchdev mode.
# For representors, Linux 6.1.195 leaves its MR cache in the root of debugfs.
SWITCHDEV_LOG = ("MPFS/FDB active|Dropping C-tag vlan stripping|"
                 "Disabling HW_VLAN CTAG FILTERING|Tc chains and priorities|"
                 "Disabling HW MACsec offload|"
                 r"debugfs: Directory '\d+' with parent '/' already present")
GENERAL = {"eswitch_manager": 1, "vport_group_manager": 1,
           "log_max_l2_table": 7}
TABLES = {
    f"flow_table_properties_{table}.{field}": value
    for table in ("nic_esw_fdb", "esw_acl_ingress", "esw_acl_egress")
    for field, value in {
        "ft_support": 1, "flow_counter": 1, "flow_modify_en": 1,
        "modify_root": 1, "identified_miss_table_mode": 1,
        "flow_table_modify": 1, "table_miss_action_domain": 1,
        "log_max_ft_size": 16, "max_ft_level": 255,
    }.items()
}


class SwitchMlx5(EthernetMlx5):
    """A BlueField as its own cores see it, since that needs no SR-IOV.

    `vports` holds the counts of the host's PF, which is 0, and of its VFs.
    Vport N is RDMA port N + 1, and the uplink is the last port.
    """

    device = 0xa2d6
    accepted = EthernetMlx5.accepted | {
        "SET_L2_TABLE_ENTRY", "DELETE_L2_TABLE_ENTRY", "MODIFY_VPORT_STATE",
        "MODIFY_ESW_VPORT_CONTEXT"}

    def __init__(self, kernel: Kernel, vfs: int = 1, other_vport: bool = True,
                 **options: Any) -> None:
        super().__init__(kernel, **GENERAL | options)
        self.vfs = vfs
        self.vports: dict[int, Counts] = {
            number: collections.Counter() for number in range(vfs + 1)}
        # 6.1 knows nothing of it.
        self.other_vport = other_vport and (
            "q_counter_other_vport" in self.ifc.fields("cmd_hca_cap"))
        if self.other_vport:
            self.capabilities |= {"q_counter_other_vport": 1,
                                  "q_counter_aggregation": 1}
        self._more_capabilities[TABLE_CAPABILITIES] = (
            "flow_table_eswitch_cap", TABLES)

    def read_register(self, offset: int, size: int) -> bytes:
        if offset == INITIALIZING:
            return EMBEDDED_CPU.to_bytes(4)
        return super().read_register(offset, size)

    def _asks_of_other(self, request: bytes) -> bool:
        """For the general capabilities of another function."""
        return bool(self.ifc.get(request, "query_hca_cap_in.other_function")
                    and self.ifc.get(request, "query_hca_cap_in.op_mod") < 2)

    def _query_hca_cap(self, request: bytes, reply: bytearray) -> None:
        super()._query_hca_cap(request, reply)
        if self._asks_of_other(request):
            function = self.ifc.get(request, "query_hca_cap_in.function_id")
            self.ifc.put(reply, f"{CAPABILITIES}.vhca_id",
                         FIRST_OTHER_VHCA + function)

    def _query_esw_functions(self, request: bytes, reply: bytearray) -> None:
        self._put_all(reply, 16, "host_params_context", {
            "host_num_of_vfs": self.vfs, "host_total_vfs": self.vfs})

    def _query_q_counter(self, request: bytes, reply: bytearray) -> None:
        layout = "query_q_counter"
        # 6.1 has this bit as reserved.
        if not request[8] & 0x80:
            super()._query_q_counter(request, reply)
            return
        self._check_query(layout, request, reply)
        require(self.other_vport, "another vport, which is not offered")
        require(self.ifc.get(request, f"{layout}_in.aggregate"),
                "one set of another vport")
        number = self.ifc.get(request, f"{layout}_in.vport_number")
        require(number in self.vports, f"no vport {number:#x}")
        for name, count in self.vports[number].items():
            self.ifc.put(reply, f"{layout}_out.{name}", count)


def switchdev(rack: Rack, kind: type[SwitchMlx5] = SwitchMlx5,
              **options: Any) -> Device:
    """The device of the representors, which replaces the function's own."""
    guest, model = rack.guest, kind(rack.kernel, **options)
    rack.plug(model)
    guest.run(f"devlink dev eswitch set pci/{guest.pci_address(model)} "
              "mode switchdev")
    return Device(guest, guest.device_of(model), model)
