# SPDX-License-Identifier: GPL-2.0
"""The mlx5 model as a VF, and as either half of a dual-port RoCE device."""

from typing import Any

from .build import Kernel
from .device import Device
from .firmware import require
from .guest import wait_for
from .mlx5 import Mlx5
from .rack import Rack

BAD_OPERATION = 0x02
SAME_ADAPTER = 1  # a criterion of affiliation


class VirtualMlx5(Mlx5):
    """A VF, as a virtual machine sees it. The port's counters are the PF's."""

    device = 0x101e

    def __init__(self, kernel: Kernel, roce: bool = True,
                 **options: Any) -> None:
        super().__init__(kernel, roce,
                         **{"icrc": False, "max_qp_cnt": 16} | options)

    def _pcam(self, request: bytes, reply: bytearray) -> None:
        """It offers no register."""

    def _ppcnt(self, request: bytes, reply: bytearray) -> None:
        reply[0] = BAD_OPERATION


class PortMlx5(Mlx5):
    """The RoCE function of one port of an adapter.

    That of port 2 is given that of port 1 as its `sibling`.
    """

    def __init__(self, kernel: Kernel, sibling: "PortMlx5 | None" = None,
                 **options: Any) -> None:
        number = 2 if sibling else 1
        super().__init__(kernel, True, native_port_num=number, vhca_id=number,
                         **options)
        self.sibling = sibling

    def _query_nic_vport_context(self, request: bytes,
                                 reply: bytearray) -> None:
        super()._query_nic_vport_context(request, reply)
        self.ifc.put(reply, "query_nic_vport_context_out.nic_vport_context."
                     "system_image_guid", (self.sibling or self).guid)


class MasterMlx5(PortMlx5):
    """It has the RDMA device, and the QPs and sets of both its ports."""

    def __init__(self, kernel: Kernel, **options: Any) -> None:
        super().__init__(kernel, num_vhca_ports=2, **options)


class SlaveMlx5(PortMlx5):
    """It lends its port to the master, and has no RDMA device."""

    def __init__(self, kernel: Kernel, master: MasterMlx5,
                 **options: Any) -> None:
        super().__init__(kernel, master,
                         affiliate_nic_vport_criteria=SAME_ADAPTER, **options)
        self.master = master
        self.affiliated = False

    def _modify_nic_vport_context(self, request: bytes,
                                  reply: bytearray) -> None:
        def get(name: str) -> int:
            return self.ifc.get(request, f"modify_nic_vport_context_in.{name}")

        if get("field_select.affiliation"):
            wanted = (get("nic_vport_context.affiliation_criteria"),
                      get("nic_vport_context.affiliated_vhca_id"))
            require(wanted in ((0, 0), (SAME_ADAPTER,
                                        self.master.capabilities["vhca_id"])),
                    "no such master")
            self.affiliated = any(wanted)


def add_slave(rack: Rack, master: Device, **options: Any) -> SlaveMlx5:
    """Give a master's device its port 2."""
    guest, slave = rack.guest, SlaveMlx5(rack.kernel, master.model, **options)
    rack.models.append(slave)
    guest.insert(slave)
    wait_for(lambda: slave.affiliated or slave.errors, "the affiliation",
             90 if rack.kernel.debug else 30)
    guest.await_probe(slave)
    return slave
