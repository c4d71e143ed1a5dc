# SPDX-License-Identifier: GPL-2.0
"""The debug kernel notices what it is there for."""

import pytest

from lab.qemu import GuestDied

pytestmark = pytest.mark.debug


@pytest.fixture
def plant(machine):
    guest = machine.get()
    yield lambda fault: guest.run(
        f"insmod {guest.kernel.test_module('lab_plant')} fault={fault}")
    machine.discard()


def test_leak(machine, plant):
    plant("leak")
    with pytest.raises(AssertionError, match='comm "insmod"'):
        machine.stop()


def test_use_after_free(plant):
    with pytest.raises(GuestDied, match="KASAN: slab-use-after-free"):
        plant("use-after-free")


def test_lock_inversion(machine, plant):
    plant("inversion")
    assert "possible circular locking" in machine.guest.log(4)
    with pytest.raises(AssertionError, match="lockdep has given up"):
        machine.stop()
