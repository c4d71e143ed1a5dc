# SPDX-License-Identifier: GPL-2.0
"""A guest as tests and the demo see it: commands, files and devices."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from .build import Kernel
from .firmware import Firmware
from .qemu import SLOTS, Qemu, listen

T = TypeVar("T")
CLASS = "/sys/class/infiniband"
CGROUPS = "/sys/fs/cgroup"
KMEMLEAK = "/sys/kernel/debug/kmemleak"
PROVIDERS = {"mlx5": "rdmastat_mlx5", "mana": "rdmastat_mana",
             "rxe": "rdmastat_rxe"}


def wait_for(condition: Callable[[], T], what: str, timeout: float = 30) -> T:
    deadline = time.monotonic() + timeout
    while True:
        start = time.monotonic()
        if result := condition():
            return result
        if start > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        # Asking takes a slow guest's time from what we are waiting for.
        time.sleep(min(0.03 + 5 * (time.monotonic() - start), 0.4))


@dataclass
class Result:
    status: int
    out: str
    err: str


class Guest(Qemu):
    def __init__(self, kernel: Kernel, shell: bool = False,
                 cpus: int = 2) -> None:
        super().__init__(kernel, shell, cpus)
        self.models: dict[int, Firmware] = {}  # by PCI slot
        self.free_slots = list(reversed(SLOTS))
        self._unplugged: dict[int, Firmware] = {}
        self._log: list[tuple[int, str]] = []

    def attempt(self, command: str, netns: str | None = None,
                timeout: float = 90) -> Result:
        return Result(*self.call("run", command, netns, timeout=timeout))

    def run(self, command: str, netns: str | None = None,
            timeout: float = 90) -> str:
        """Run a shell command, which must succeed without a complaint."""
        result = self.attempt(command, netns, timeout)
        if result.status or result.err:
            raise RuntimeError(f"{command}: status {result.status}\n"
                               f"{result.out}{result.err}")
        return result.out

    def json(self, command: str, netns: str | None = None) -> Any:
        return json.loads(self.run(command, netns))

    def list(self, path: str) -> list[str]:
        names: list[str] = self.call("list_directory", path)
        return names

    def read(self, path: str) -> str:
        text: str = self.call("read_files", [path])[0]
        return text.strip()

    def write(self, path: str, value: object) -> None:
        if errno := self.call("write_file", path, str(value)):
            raise OSError(errno, f"cannot write {value} to {path}")

    def log(self, level: int = 7) -> str:
        """The kernel's lines since clear_log(), down to `level`."""
        self._log += self.call("new_log_lines")
        return "".join(f"{text}\n" for at, text in self._log if at <= level)

    def clear_log(self) -> None:
        self.log()
        self._log.clear()

    def drain_slabs(self) -> None:
        """Their caches keep free objects, and stale pointers to live ones."""
        self.run("for file in /sys/kernel/slab/*/shrink; do echo 1 >$file; "
                 "done")

    def leaks(self) -> str:
        """What kmemleak finds, once our modules can hold nothing."""
        self.unload()
        # It reports an object that is 5 s old, at its second sight of it.
        for pause in 0, 5:
            time.sleep(pause)
            self.drain_slabs()
            self.run(f"echo scan >{KMEMLEAK}", timeout=600)
        return self.read(KMEMLEAK)

    def plug(self, model: Firmware) -> str:
        """Hot-plug a model, and return the name of its RDMA device."""
        self.insert(model)
        return self.device_of(model)

    def insert(self, model: Firmware) -> None:
        """Hot-plug a model, which need not have an RDMA device."""
        for slot, old in reversed(self._unplugged.items()):
            if (old.vendor, old.device) == (model.vendor, model.device):
                self._unplugged.pop(slot).hand_over(model)
                self.models[slot] = model
                # A scan of all buses unnumbers each bridge for a moment, and
                # interrupts from the functions behind it are lost.
                bus = self.address_of(slot).rpartition(":")[0]
                self.write(f"/sys/class/pci_bus/{bus}/rescan", 1)
                return

        slot = self.free_slots.pop()
        path = self.directory / f"model{slot}"
        self.models[slot] = model
        model.serve(listen(path))
        self.add_device(slot, driver="vfio-user-pci",
                        socket={"type": "unix", "path": str(path)})

    def pci_address(self, model: Firmware) -> str:
        return self.address_of(self._slot_of(model))

    def _slot_of(self, model: Firmware) -> int:
        return next(n for n, other in self.models.items() if other is model)

    def device_of(self, model: Firmware) -> str:
        """Wait until the drivers have finished with a model's RDMA device."""
        function = f"/sys/bus/pci/devices/{self.pci_address(model)}"

        def names() -> list[str]:
            if model.errors:
                raise RuntimeError("\n".join(model.errors))
            return [name for name in self.list(f"{function}/infiniband")
                    if not name.startswith("manae")]

        name = wait_for(names, "the driver to bind",
                        90 if self.kernel.debug else 30)[0]
        self.await_probe(model)
        return name

    def await_probe(self, model: Firmware) -> None:
        address = self.pci_address(model)
        # This fails, but only after waiting for the probe that is under way.
        self.call("write_file", f"/sys/bus/pci/devices/{address}/driver/bind",
                  address)

    def unbind(self, model: Firmware) -> None:
        address = self.pci_address(model)
        self.write(f"/sys/bus/pci/devices/{address}/driver/unbind", address)

    def bind(self, model: Firmware) -> None:
        self.write("/sys/bus/pci/drivers_probe", self.pci_address(model))

    def unplug(self, model: Firmware) -> None:
        """The guest's half of a hot-unplug. QEMU aborts in device_del."""
        self.write(f"/sys/bus/pci/devices/{self.pci_address(model)}/remove", 1)
        model.present = False
        slot = self._slot_of(model)
        self._unplugged[slot] = self.models.pop(slot)

    def add_rxe(self, number: int = 0) -> str:
        self.run(f"ip link add eth{number}x up type dummy && "
                 f"ip address add 192.0.2.{number + 1}/32 dev eth{number}x && "
                 f"rdma link add rxe{number} type rxe netdev eth{number}x")
        wait_for(lambda: self.read(f"{CLASS}/rxe{number}/ports/1/gids/1")
                 .endswith(f"{number + 1:02x}"), "an IPv4 GID")
        return f"rxe{number}"

    def load_drivers(self) -> None:
        # The default profile would fill a cache with thousands of MRs. The
        # checkers make its cache of commands dear too, which 3 lacks.
        profile = 3 if self.kernel.debug and self.kernel.major >= 7 else 0
        self.run("modprobe dummy numdummies=0 && ip link set lo up && "
                 f"modprobe mlx5_core prof_sel={profile} && "
                 "modprobe -a ib_uverbs mlx5_ib"
                 + " rdma_rxe" * self.kernel.has_rxe
                 + " mana_ib" * self.kernel.has_mana)

    def modules(self) -> set[str]:
        """Ours that are loaded, but for those that outlast a core."""
        live = re.findall(r"^(rdmastat\w*) .* Live ",
                          self.read("/proc/modules"), re.M)
        return set(live) - {"rdmastat_gate", "rdmastat_keep"}

    def load(self, parameters: str = "") -> None:
        """modprobe rdmastat. A request waits until its provider is there."""
        self.run(f"modprobe rdmastat {parameters} && rdma stat mode")
        wait_for(lambda: self.modules() >= {
            module for prefix, module in PROVIDERS.items()
            if any(name.startswith(prefix) for name in self.list(CLASS))
        }, "the providers")

    def try_unload(self) -> Result:
        """A dump, or a provider that is being loaded, holds the core."""
        return self.attempt("cd /sys/module/rdmastat/holders; set -- *; "
                            "[ -e $1 ] || shift; rmmod $@ rdmastat")

    def unload(self, keep: bool = False) -> None:
        """With `keep`, the next load goes on from where this one ends."""
        loaded = sorted(self.modules(), reverse=True)
        if not keep and "rdmastat_keep" in self.list("/sys/module"):
            loaded.append("rdmastat_keep")
        if loaded:
            self.run("rmmod " + " ".join(loaded))
