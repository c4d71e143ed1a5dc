# SPDX-License-Identifier: GPL-2.0
"""A module with a QP on the mlx5 model: see guest/module/lab_user.c."""

import pytest


class KernelUser:
    def __init__(self, lab):
        if lab.kernel.ofed:
            pytest.skip("the lab builds its modules for the kernel's stack")
        self.guest = lab.guest
        self.guest.run(f"insmod {lab.kernel.test_module('lab_user')}")
        self.qpn = int(self.guest.read("/sys/module/lab_user/parameters/qpn"))

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.guest.run("rmmod lab_user")
