# SPDX-License-Identifier: GPL-2.0
"""One QEMU process, and the line to the agent inside it."""

import itertools
import json
import os
import re
import socket
import subprocess
import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from .build import CHECKOUT, Kernel

# Emulation makes self-tests, modules' types and grace periods dear.
QUICKER = ("cryptomgr.notests initcall_blacklist=btf_module_init "
           "rcupdate.rcu_expedited=1 ")
# The checkers make each timer interrupt and MAD buffer dear.
QUICKER_DEBUG = "highres=off ib_core.recv_queue_size=64 "
# Where devices can be plugged in.
SLOTS = range(5, 32)
REPORT = re.compile("WARNING:|BUG:|Oops:|panic -")


class GuestDied(Exception):
    pass


def accelerator() -> list[str]:
    """A /dev/kvm without VMX or SVM runs only paravirtual kernels."""
    flags = Path("/proc/cpuinfo").read_text()
    if (os.access("/dev/kvm", os.R_OK | os.W_OK)
            and re.search(r"\b(vmx|svm)\b", flags)):
        return ["-accel", "kvm", "-cpu", "host"]
    return ["-accel", "tcg,thread=multi", "-cpu", "Nehalem"]


def listen(path: Path) -> socket.socket:
    server = socket.socket(socket.AF_UNIX)
    server.bind(str(path))
    server.listen()
    return server


class Qemu:
    boot_timeout = 120

    def __init__(self, kernel: Kernel, shell: bool = False,
                 cpus: int = 2) -> None:
        self.kernel, self.cpus = kernel, cpus
        self.directory = Path(tempfile.mkdtemp())
        self._console = self.directory / "console"
        self._console.touch()
        self._serials = itertools.count(1)
        self._pending: dict[int, Future[Any]] = {0: Future()}
        self._lock = threading.Lock()
        booted = self._pending[0]

        with (listen(self.directory / "agent") as agent,
              listen(self.directory / "qmp") as qmp,
              self._console.open("a") as complaints):
            self.process = subprocess.Popen(
                self._command(shell), stderr=complaints,
                stdin=None if shell else subprocess.DEVNULL)
            agent.settimeout(self.boot_timeout)
            qmp.settimeout(self.boot_timeout)
            try:
                self._agent = agent.accept()[0]
                self._qmp = qmp.accept()[0]
            except TimeoutError:
                raise self._death("QEMU did not start") from None
        self._qmp.settimeout(self.boot_timeout)
        self._qmp_replies = self._qmp.makefile()
        self._alive = True
        threading.Thread(target=self._receive, daemon=True).start()
        self.monitor("qmp_capabilities")
        self._result(booted, self.boot_timeout)

    def _processor(self) -> list[str]:
        if self.kernel.arm64:
            return ["-accel", "tcg,thread=multi", "-cpu", "neoverse-n1"]
        return accelerator()

    def _nodes(self) -> list[str]:
        """A second CPU is on a NUMA node of its own, as in a server."""
        if self.cpus == 1 or self.kernel.arm64:
            return ["-machine", "memory-backend=ram"]
        return ["-numa", "node,cpus=0,memdev=ram", "-numa", "node,cpus=1"]

    def _machine(self, command_line: str) -> list[str]:
        """The board, and what it boots. Devices here follow the agent's."""
        board = ["-machine", "pc"]
        if self.kernel.arm64:
            # Its root bus has no hot-plugging, so each slot gets a port.
            board = ["-machine", "virt,gic-version=3"]
            for slot in SLOTS:
                board += ["-device", f"pcie-root-port,id=slot{slot},"
                          f"addr={slot:x},chassis={slot}"]
            # A scan of a port's bus would not wake the port.
            command_line += (" console=ttyAMA0 pci=hpmmiosize=16M,hpiosize=0"
                             " pcie_port_pm=off")
        return [*board, "-kernel", f"{self.kernel.home}/vmlinuz",
                "-initrd", f"{self.kernel.stage}/initrd",
                "-append", command_line]

    def _command(self, shell: bool) -> list[str]:
        def share(tag: str, path: str | Path) -> list[str]:
            return ["-virtfs", f"local,path={path},mount_tag={tag},"
                    "security_model=none,readonly=on,multidevs=remap"]

        boot = ("console=ttyS0 panic=-1 oops=panic panic_on_warn=1 "
                "mitigations=off ibt=off no_timer_check tsc=reliable "
                "log_buf_len=4M "
                f"lab_stage={self.kernel.stage} lab_root={self.kernel.root} "
                + QUICKER + QUICKER_DEBUG * self.kernel.debug
                + ("loglevel=3 lab_shell=1" if shell else "loglevel=5"))
        return [
            "qemu-system-" + ("aarch64" if self.kernel.arm64 else "x86_64"),
            *self._processor(), "-smp", f"sockets={self.cpus}", "-m", "2G",
            "-object", "memory-backend-memfd,id=ram,size=2G,share=on",
            *self._nodes(), "-nodefaults", "-no-reboot",
            "-display", "none", "-nic", "none",
            "-chardev", "stdio,id=console,signal=off" if shell
            else f"file,id=console,append=on,path={self._console}",
            "-serial", "chardev:console",
            *share("root", "/lab/root"), *share("src", CHECKOUT),
            "-chardev", f"socket,id=agent,path={self.directory}/agent",
            "-device", "virtio-serial-pci",
            "-device", "virtserialport,chardev=agent,name=agent",
            "-qmp", f"unix:{self.directory}/qmp",
            *self._machine(boot),
        ]

    def _receive(self) -> None:
        try:
            for line in self._agent.makefile():
                serial, result, error = json.loads(line)
                future = self._pending.pop(serial)
                if error:
                    future.set_exception(RuntimeError(error))
                else:
                    future.set_result(result)
        except (OSError, ValueError):
            pass
        with self._lock:
            self._alive = False
            for future in self._pending.values():
                future.set_exception(self._death("the guest stopped"))

    def _death(self, why: str) -> GuestDied:
        lines = [line for line
                 in self._console.read_text(errors="replace").splitlines()
                 if " ? " not in line]
        start = next((i for i, line in enumerate(lines)
                      if REPORT.search(line)), len(lines))
        # The first report is the likely cause, but a later one can be fatal.
        return GuestDied("\n".join([f"{why}; from its console:",
                                    *lines[max(0, start - 15):start + 50],
                                    *filter(REPORT.search,
                                            lines[start + 50:])]))

    def add_device(self, slot: int, **properties: Any) -> None:
        where = ({"bus": f"slot{slot}"} if self.kernel.arm64
                 else {"addr": f"{slot:x}"})
        self.monitor("device_add", **where, **properties)

    def address_of(self, slot: int) -> str:
        if self.kernel.arm64:
            return f"0000:{SLOTS.index(slot) + 1:02x}:00.0"
        return f"0000:00:{slot:02x}.0"

    def _result(self, future: Future[Any], timeout: float) -> Any:
        try:
            return future.result(timeout)
        except TimeoutError:
            death = self._death(f"no answer in {timeout} s")
            self.stop()
            raise death from None

    @property
    def alive(self) -> bool:
        return self._alive and self.process.poll() is None

    def call(self, name: str, *arguments: Any, timeout: float = 90) -> Any:
        """Call a function of guest/agent.py."""
        future: Future[Any] = Future()
        with self._lock:
            if not self._alive:
                raise self._death("the guest has stopped")
            serial = next(self._serials)
            self._pending[serial] = future
            self._agent.sendall(
                json.dumps([serial, name, arguments]).encode() + b"\n")
        return self._result(future, timeout)

    def monitor(self, command: str, **arguments: Any) -> None:
        self._qmp.sendall(
            json.dumps({"execute": command, "arguments": arguments}).encode())
        for line in self._qmp_replies:
            reply = json.loads(line)
            if "error" in reply:
                raise RuntimeError(reply["error"]["desc"])
            if "return" in reply:
                return
        raise self._death(f"the guest stopped during {command}")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
