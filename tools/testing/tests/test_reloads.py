# SPDX-License-Identifier: GPL-2.0
"""Unloading and loading, again and again, under traffic and readers."""

import pytest

from lab.guest import wait_for

from load import under_load


def reload_under_load(lab, cycles):
    guest = lab.guest
    lab.netns("pod")
    devices = [lab.mlx5(), lab.rxe()]
    if lab.kernel.has_mana:
        lab.mana()

    with under_load(lab, devices):
        guest.run("rmmod rdmastat_mlx5 rdmastat_rxe && "
                  "modprobe -a rdmastat_mlx5 rdmastat_rxe")
        for _ in range(cycles):
            wait_for(lambda: not guest.try_unload().status, "rmmod", 300)
            guest.load()


@pytest.mark.smp
def test_reloads_on_two_cpus(lab):
    reload_under_load(lab, 10 if lab.kernel.debug else 2)


# The debug kernel preempts, so one CPU has its races too.
@pytest.mark.debug
@pytest.mark.long
def test_two_hundred_reloads(lab):
    reload_under_load(lab, 200)
