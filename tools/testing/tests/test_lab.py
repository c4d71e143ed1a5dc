# SPDX-License-Identifier: GPL-2.0
"""The lab notices what it claims to."""

import pytest

from lab.build import Kernel
from lab.firmware import Violation
from lab.mana import RDMA, REQUEST, Mana
from lab.mlx5 import Mlx5
from lab.qemu import GuestDied


def test_kernel_complaints_are_noticed(any_lab):
    any_lab.guest.write("/dev/kmsg", "<4>something is amiss\n")
    assert any_lab.surprises() == ["something is amiss"]
    any_lab.expect_log("something is amiss")
    assert any_lab.guest.read("/proc/sys/kernel/panic_on_warn") == "1"


@pytest.mark.slow
def test_kernel_panic_is_noticed(machine):
    with pytest.raises(GuestDied, match="sysrq triggered crash"):
        machine.get().write("/proc/sysrq-trigger", "c")


def test_mlx5_model_is_strict():
    model = Mlx5(Kernel("6.12"))
    ifc = model.ifc
    model.execute("ALLOC_Q_COUNTER", b"", bytearray(16))

    def query(extra=0, **fields):
        request = bytearray(ifc.size("query_q_counter_in") + extra)
        for name, value in ({"counter_set_id": model.default_set}
                            | fields).items():
            ifc.put(request, f"query_q_counter_in.{name}", value)
        model.execute("QUERY_Q_COUNTER", bytes(request),
                      bytearray(ifc.size("query_q_counter_out")))

    query()
    for wrong in {"counter_set_id": 1}, {"clear": 1}, {"extra": 4}:
        with pytest.raises(Violation):
            query(**wrong)


def test_mana_model_is_strict():
    model, replies = Mana(), []

    def ask(kind, body, device=RDMA, room=512):
        model.errors.clear()
        model.receive(REQUEST.pack(kind, 1, 0, REQUEST.size + len(body), kind,
                                   2, room, device, 0) + body, replies.append)
        return model.errors

    assert not ask(0x30002, b"")
    handle = replies[0][32:40]
    assert not ask(0x30022, handle)
    assert ask(0x30022, bytes(8))
    assert ask(0x30022, handle + bytes(4))
    assert ask(0x30022, handle, device=2)
    assert ask(0x30022, handle, room=100)


def test_the_kernels_are_of_both_kinds():
    assert Kernel("7.x").waits_for_holders
    assert not Kernel("oldest").waits_for_holders
