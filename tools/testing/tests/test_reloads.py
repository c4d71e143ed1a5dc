# SPDX-License-Identifier: GPL-2.0
"""Unloading and loading, again and again, under traffic and readers."""

import pytest

from lab.guest import wait_for

from load import under_load


def reload_under_load(lab, cycles):
    guest = lab.guest
    lab.netns("pod")
    devices = lab.devices()
    if lab.kernel.has_mana:
        lab.mana()

    with under_load(lab, devices):
        providers = " ".join(guest.modules() - {"rdmastat"})
        guest.run(f"rmmod {providers} && modprobe -a {providers}")
        for _ in range(cycles):
            wait_for(lambda: not guest.try_unload().status, "rmmod", 300)
            guest.load()


@pytest.mark.kernel
@pytest.mark.lifetime
@pytest.mark.smp
def test_reloads_on_two_cpus(lab, soak):
    reload_under_load(lab, 20 if soak else 4 if lab.kernel.debug else 2)


# The debug kernels preempt, so one CPU has its races too.
@pytest.mark.debug
@pytest.mark.long
@pytest.mark.stress
@pytest.mark.covered
def test_reloads_on_one_cpu(lab):
    reload_under_load(lab, 200)
