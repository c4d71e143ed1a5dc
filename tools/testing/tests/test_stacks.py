# SPDX-License-Identifier: GPL-2.0
"""Finding the RDMA stack to build for, outside any guest."""

import os
import platform
import subprocess

import pytest

from lab.build import CHECKOUT, Kernel

KERNEL = Kernel("6.12")
HEADERS = KERNEL.home / "build"
ALL_MODULES = ["rdmastat", "rdmastat_gate", "rdmastat_keep", "rdmastat_mlx5",
               "rdmastat_mana", "rdmastat_rxe"]


def put(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def symbols_without(name):
    lines = (HEADERS / "Module.symvers").read_text().splitlines(True)
    return "".join(line for line in lines if f"\t{name}\t" not in line)


class System:
    """The /lib and /usr of a machine."""

    def __init__(self, root):
        self.root = root
        self.modules = root / "lib/modules" / KERNEL.release

    def add_ofed_module(self, folder="updates/dkms"):
        return put(self.modules / folder / "ib_core.ko.xz")

    def add_ofed_headers(self, place):
        """The kernel's own stack, as a vendor would ship it."""
        ofed = self.root / "usr/src" / place
        put(ofed / "Module.symvers",
            symbols_without("rdma_restrack_begin_del"))
        put(ofed / "compat/config.h", "#define FROM_OFED 1\n")
        put(ofed / "include/rdma/ib_verbs.h",
            "#include_next <rdma/ib_verbs.h>\n_Static_assert(FROM_OFED);\n")
        return str(ofed)

    def run(self, *command, **environment):
        return subprocess.run(
            command, capture_output=True, text=True, cwd=CHECKOUT,
            env=os.environ | {"RDMASTAT_ROOT": str(self.root)} | environment)

    def stack(self, *arguments, kdir=HEADERS):
        return self.run("include/compat/stack", KERNEL.release, kdir,
                        *arguments)

    def dkms(self, variable, kdir=HEADERS):
        return self.run(
            "bash", "-c", f'. ./dkms.conf; echo "${{{variable}[@]}}"',
            kernelver=KERNEL.release, kernel_source_dir=str(kdir),
            dkms_tree=f"{self.root}/dkms").stdout.split()


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


@pytest.mark.parametrize("place", [
    "ofa_kernel/{machine}/{release}", "ofa_kernel-dkms/{machine}/{release}",
    "ofa_kernel/{release}", "ofa_kernel/default"])
def test_ofed_is_found_while_its_modules_are_there(system, place):
    ofed = system.add_ofed_headers(
        place.format(machine=platform.machine(), release=KERNEL.release))
    assert system.stack().stdout == ""
    assert system.dkms("BUILT_MODULE_NAME") == ALL_MODULES
    system.add_ofed_module()
    assert system.stack().stdout == f"{ofed}\n"
    assert system.dkms("BUILT_MODULE_NAME") == ALL_MODULES[:4]


def test_a_weak_update_leads_to_the_kernel_that_it_was_built_for(system):
    system.add_ofed_headers("ofa_kernel/default")
    ofed = system.add_ofed_headers(f"ofa_kernel/{platform.machine()}/older")
    link = system.add_ofed_module("weak-updates")
    link.unlink()
    link.symlink_to(put(system.root / "lib/modules/older/extra/ib_core.ko"))
    assert system.stack().stdout == f"{ofed}\n"


def test_ofed_without_its_headers_is_refused(system):
    system.add_ofed_module()
    done = system.run("make", "modules", f"KDIR={HEADERS}",
                      f"BUILD={system.root}/out")
    assert done.returncode and "or set OFA_DIR" in done.stderr
    assert "no configured and built OFED" in system.stack("/tmp").stderr


def test_probes_ask_ofed_and_not_the_kernel(system):
    ofed = system.add_ofed_headers("anywhere")
    # This ends the build at its first object.
    put(system.root / "usr/src/anywhere/include/uapi/rdmastat.h",
        "#error OFED comes first")
    done = system.run("make", "modules", f"KDIR={HEADERS}",
                      f"BUILD={system.root}/out", f"OFA_DIR={ofed}",
                      f"CC={KERNEL.compiler}")
    assert "#error OFED comes first" in done.stderr
    assert KERNEL.waits_for_holders
    config = (system.root / "out" / KERNEL.release
              / "include/compat/config.h").read_text()
    assert "HAVE_BASELINE" in config and "BEGIN_DEL" not in config


def test_dkms_builds_ofed_first(system):
    assert system.dkms("BUILD_DEPENDS") == []
    put(system.root / "dkms/mlnx-ofed-kernel/25.10/source")
    assert system.dkms("BUILD_DEPENDS") == ["mlnx-ofed-kernel"]


def test_a_stack_before_5_16_gets_one_sentence(system):
    kdir = system.root / "build"
    put(kdir / "Module.symvers",
        symbols_without("rdma_alloc_hw_stats_struct"))
    done = system.stack(kdir=kdir)
    sentence, = done.stderr.splitlines()
    assert done.returncode and "HWE kernel" in sentence and "OFED" in sentence
    assert system.dkms("BUILD_EXCLUSIVE_KERNEL", kdir) == ["^$"]

    system.add_ofed_module()
    ofed = system.add_ofed_headers("ofa_kernel/default")
    assert system.stack(kdir=kdir).stdout == f"{ofed}\n"
    assert system.dkms("BUILD_EXCLUSIVE_KERNEL", kdir) == []
