# SPDX-License-Identifier: GPL-2.0
"""Tests share one guest for each kernel, and get devices of their own."""

import re

import pytest

from lab.build import Kernel
from lab.genl import Genl
from lab.guest import CGROUPS, CLASS, Guest, wait_for
from lab.mana import Mana
from lab.rack import Rack

WARNING = 4
PARAMETERS = "/sys/module/rdmastat/parameters"
# What stock kernels say of the lab itself. Soft-RoCE counts the repeats that
# it left out when it next logs that message, which can be in another test.
HARMLESS = ("Failed to get valid vendor specific ID|Missing eth_net_offloads|"
            "speed is unknown|taints kernel|hrtimer: interrupt took|"
            r"^(rxe_create_qp|make_send_cqe): \d+ callbacks suppressed")


class Lab(Rack):
    """A guest, and what one test has put in it."""

    def __init__(self, guest):
        super().__init__(guest)
        self.expected = [HARMLESS]
        self.spoilt = False  # quicker to restart than to clean
        self.uncleanable = False  # also on a debug kernel
        self.tuned = False  # a parameter has been set

    def mana(self, **options):
        if not self.kernel.has_mana:
            pytest.skip("this kernel has no mana_ib")
        return self.plug(Mana(**options))

    def rxe(self, number=0):
        if not self.kernel.has_rxe:
            pytest.skip("OFED has no Soft-RoCE")
        return super().rxe(number)

    def rxe_disassociates(self):
        """Or else its removal waits for its users, and it cannot be moved."""
        return not self.guest.attempt(
            "grep -qw rxe_disassociate_ucontext /proc/kallsyms").status

    def devices(self):
        """One with hardware sets and, if it can be, one with software sets."""
        return [self.mlx5()] + ([self.rxe()] if self.kernel.has_rxe else [])

    def need_clients(self):
        if self.kernel.arm64:
            pytest.skip("the lab has the other clients for x86-64 only")

    def reserve(self, sets):
        self.tuned = True
        self.guest.write(f"{PARAMETERS}/reserved_sets", sets)

    def load(self, parameters):
        self.tuned = True
        self.guest.load(parameters)

    def expect_log(self, pattern):
        self.expected.append(pattern)

    def excuse_stock(self, model, command):
        """Take back one of the model's objections for each that the driver
        has logged. The provider's commands leave no such line."""
        line = rf"mlx5_cmd_out_err.* {command}\("
        self.expect_log(line)
        excused = [error for error in model.errors if error.startswith(command)
                   ][:len(re.findall(line, self.guest.log()))]
        for error in excused:
            model.errors.remove(error)
        return excused

    def surprises(self):
        return [line for line in self.guest.log(WARNING).splitlines()
                if not re.search("|".join(self.expected), line)]

    def clean(self):
        guest = self.guest
        for model in self.models:
            model.heal()
        for pid in guest.call("running"):
            guest.call("finish", pid, True, timeout=300)
        if guest.read("/sys/module/ib_core/parameters/netns_mode") == "N":
            guest.run("ip -all netns delete")
            wait_for(lambda: not guest.attempt(
                "rdma system set netns shared").status, "shared mode")
        for model in list(guest.models.values()):
            guest.unplug(model)
        for name in guest.list(CLASS):
            guest.run(f"rdma link delete {name}")
        for name in guest.list("/sys/class/net"):
            if name != "lo":
                guest.run(f"ip link delete {name}")
        # ib_core uses freed memory if a device and a namespace go at once.
        if guest.list("/run/netns"):
            guest.run("ip -all netns delete")
        if any("." not in name or name.endswith((".slice", ".scope"))
               for name in guest.list(CGROUPS)):
            self.remove_cgroup()
        if self.tuned:
            guest.unload()
        if "rdmastat" in guest.modules():
            genl = Genl(guest)
            for gone in genl.dump("vanished-get"):
                genl.send(genl.encode("dismiss", dev_index=gone["dev-index"]))


class Machine:
    def __init__(self, kernel):
        self.kernel = kernel
        self.guest = None

    def get(self, cpus=1):
        if not (self.guest and self.guest.alive and self.guest.cpus == cpus
                and len(self.guest.free_slots) >= 4):
            self.stop()
            self.guest = Guest(self.kernel, cpus=cpus)
            self.guest.load_drivers()
        self.guest.clear_log()
        return self.guest

    def discard(self):
        if self.guest:
            self.guest.stop()
        self.guest = None

    def check_leaks(self):
        leaks = self.guest.leaks()
        assert not leaks, leaks

    def check_lockdep(self):
        assert re.search(r"debug_locks: +1", self.guest.read(
            "/proc/lockdep_stats")), "lockdep has given up"

    def stop(self):
        """The debug kernel has the last word on the tests that it ran."""
        try:
            if self.kernel.debug and self.guest and self.guest.alive:
                self.check_leaks()
                self.check_lockdep()
        finally:
            self.discard()


def pytest_runtest_logreport(report):
    """A run can take an hour, so do not keep a failure until its end."""
    if report.failed and hasattr(report, "node"):
        print(f"\n{report.nodeid}\n{report.longreprtext}", flush=True)


@pytest.fixture(scope="session")
def kernel(request):
    kernel = Kernel(request.param)
    kernel.build()
    return kernel


@pytest.fixture
def soak(request):
    return request.config.getoption("soak")


@pytest.fixture
def everything(request):
    return request.config.getoption("everything")


@pytest.fixture(scope="session")
def machine(kernel):
    machine = Machine(kernel)
    yield machine
    machine.stop()


@pytest.fixture
def any_lab(request, machine):
    smp = request.node.get_closest_marker("smp")
    lab = Lab(machine.get(2 if smp else 1))
    yield lab
    try:
        print(lab.guest.log()[-3000:])
        if not lab.spoilt or (lab.kernel.debug and not lab.uncleanable):
            lab.clean()
        surprises = lab.surprises()
    except Exception:
        machine.discard()
        raise
    if lab.spoilt:
        machine.stop()
    assert not surprises, "\n".join(surprises)
    for model in lab.models:
        assert not model.errors
        assert lab.spoilt or not getattr(model, "sets", None), "leaked sets"


@pytest.fixture
def stock(any_lab):
    """A lab without rdmastat."""
    any_lab.guest.unload()
    return any_lab


@pytest.fixture
def lab(any_lab):
    """A lab with rdmastat and all its providers."""
    wanted = {"rdmastat", "rdmastat_mlx5"}
    if any_lab.kernel.has_rxe:
        wanted.add("rdmastat_rxe")
    if any_lab.kernel.has_mana:
        wanted.add("rdmastat_mana")
    if missing := wanted - any_lab.guest.modules():
        any_lab.guest.run("modprobe -a " + " ".join(missing))
    return any_lab


@pytest.fixture(params=["mlx5", "generic", "rxe"])
def device(request, lab):
    """Each way of counting sets."""
    if request.param == "rxe":
        return lab.rxe()
    device = lab.mlx5()
    if request.param == "generic":
        lab.guest.run("rmmod rdmastat_mlx5")
    return device
