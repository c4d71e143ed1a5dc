# SPDX-License-Identifier: GPL-2.0
"""The debug kernel notices what it is there for."""

import pytest

from lab.guest import KMEMLEAK
from lab.qemu import GuestDied


@pytest.mark.debug
@pytest.mark.fatal
def test_planted_faults_are_caught(machine):
    """It is also the last word on the tests that this guest has run."""
    guest = machine.get()

    def plant(fault):
        guest.attempt("rmmod lab_plant")
        guest.run(f"insmod {guest.kernel.test_module('lab_plant')} "
                  f"fault={fault}")

    try:
        plant("leak")
        with pytest.raises(AssertionError, match="unreferenced object"):
            machine.check_leaks()
        for leak in guest.read(KMEMLEAK).split("unreferenced object")[1:]:
            assert "[lab_plant]" in leak, leak

        machine.check_lockdep()
        plant("inversion")
        assert "possible circular locking" in guest.log(4)
        with pytest.raises(AssertionError, match="lockdep has given up"):
            machine.check_lockdep()

        with pytest.raises(GuestDied, match="KASAN: slab-use-after-free"):
            plant("use-after-free")
    finally:
        machine.discard()
