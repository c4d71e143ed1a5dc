# SPDX-License-Identifier: GPL-2.0
"""Building rdmastat and a boot image for one of the lab's kernels."""

import atexit
import fcntl
import os
import shutil
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path("/src")
BUILD = CHECKOUT / "build/lab"
GUEST_SOURCE = CHECKOUT / "tools/testing/guest"
# Several runs may share the checkout, and what is built in it.
RUN = uuid.uuid4().hex[:8]
SERIES = ("6.1", "6.12", "7.x")
PROGRAMS = {"verbs-job": "job", "netlink-fuzz": "fuzz",
            "stopwatch": "stopwatch"}
BOOT_MODULES = ("virtio_pci", "9pnet_virtio", "9p", "virtio_console")


def run(*command: str | Path, cwd: Path = CHECKOUT) -> str:
    done = subprocess.run(command, cwd=cwd, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}")
    return done.stdout


def build_programs(into: Path) -> None:
    for program, prefix in PROGRAMS.items():
        run("gcc", "-O2", "-Wall", "-Werror", f"-I{CHECKOUT}/include",
            *GUEST_SOURCE.glob(f"{prefix}*.c"), "-o", into / program,
            "-Wl,--as-needed", "-libverbs")


@dataclass(frozen=True)
class Kernel:
    series: str

    @property
    def home(self) -> Path:
        return Path("/opt/kernels") / self.series

    @property
    def release(self) -> str:
        return (self.home / "release").read_text().strip()

    @property
    def stage(self) -> Path:
        """What the guest gets as /lib/modules and /usr/local."""
        return BUILD / f"stage-{RUN}-{self.series}"

    @property
    def has_mana(self) -> bool:
        config = (self.home / "build/.config").read_text()
        return "CONFIG_MANA_INFINIBAND=m" in config

    @property
    def debug(self) -> bool:
        """It is 7.x again, with the checkers of "make check-debug"."""
        return self.series == "debug"

    @property
    def major(self) -> int:
        return int(self.release.split(".")[0])

    def header(self, name: str) -> Path:
        if self.debug:
            return self.home / "build/include" / name
        common = self.release.removesuffix("amd64") + "common"
        return Path(f"/usr/src/linux-headers-{common}/include") / name

    def make(self, *arguments: str) -> str:
        BUILD.mkdir(parents=True, exist_ok=True)
        with (BUILD / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            return run("make", "-s", f"-j{os.cpu_count()}", f"BUILD={BUILD}",
                       f"KDIR={self.home}/build", "W=1", "KCFLAGS=-Werror",
                       *arguments)

    def build(self) -> None:
        """Install rdmastat, as a user would, beside the stock modules."""
        if self.stage.exists():
            return
        atexit.register(shutil.rmtree, self.stage, ignore_errors=True)
        self.make("install", f"DESTDIR={self.stage}", "INSTALL_MOD_STRIP=1")
        modules = self.stage / "lib/modules" / self.release
        for stock in (self.home / "modules").iterdir():
            (modules / stock.name).unlink(missing_ok=True)
            (modules / stock.name).symlink_to(stock)
        run("depmod", "-b", self.stage, self.release)
        build_programs(self.stage / "usr/local/bin")
        if self.debug:
            shutil.copytree(GUEST_SOURCE / "module", self.stage / "module")
            run("make", "-s", "-C", self.home / "build", "KCFLAGS=-Werror",
                f"M={self.stage}/module")
        self._make_initramfs()

    def _make_initramfs(self) -> None:
        tree = self.stage / "initramfs"
        (tree / "bin").mkdir(parents=True)
        shutil.copy("/usr/bin/busybox", tree / "bin")
        shutil.copy(GUEST_SOURCE / "init", tree)
        plan = run("modprobe", "-d", self.stage, "-S", self.release,
                   "--show-depends", "-a", *BOOT_MODULES)
        paths = dict.fromkeys(line.split()[1] for line in plan.splitlines()
                              if line.startswith("insmod"))
        for position, path in enumerate(paths):
            shutil.copy(path, tree / f"{position:02}-{Path(path).name}")
        run("sh", "-c", "find . | cpio -oH newc --quiet >../initrd", cwd=tree)
