# SPDX-License-Identifier: GPL-2.0
"""Building rdmastat and a boot image for one of the lab's kernels."""

import atexit
import contextlib
import fcntl
import functools
import os
import re
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path("/src")
BUILD = CHECKOUT / "build/lab"
GUEST_SOURCE = CHECKOUT / "tools/testing/guest"
ARM64_ROOT = Path("/opt/arm64-root")
PROGRAMS = {"verbs-job": "job", "netlink-fuzz": "fuzz",
            "stopwatch": "stopwatch"}
# Debug information takes time, and no guest reads it.
FLAGS = ("W=1", "KCFLAGS=-Werror -g0", "CONFIG_DEBUG_INFO_BTF_MODULES=")
BOOT_MODULES = ("virtio_pci", "9pnet_virtio", "9p", "virtio_console")

# Several runs may share the checkout. The processes of one share its stages.
if "LAB_RUN" not in os.environ:
    os.environ["LAB_RUN"] = str(BUILD / f"run-{uuid.uuid4().hex[:8]}")
    atexit.register(shutil.rmtree, os.environ["LAB_RUN"], ignore_errors=True)
RUN = Path(os.environ["LAB_RUN"])


def run(*command: str | Path, cwd: Path = CHECKOUT) -> str:
    done = subprocess.run(command, cwd=cwd, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}")
    return done.stdout


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def build_programs(into: Path, compiler: str = "gcc") -> None:
    for program, prefix in PROGRAMS.items():
        run(*compiler.split(), "-O2", "-Wall", "-Werror",
            f"-I{CHECKOUT}/include", *GUEST_SOURCE.glob(f"{prefix}*.c"),
            "-o", into / program, "-Wl,--as-needed", "-libverbs", "-lmlx5")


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
        return RUN / self.series

    @property
    @functools.cache
    def options(self) -> dict[str, str]:
        config = (self.home / "build/.config").read_text()
        return dict(re.findall(r'^CONFIG_(\w+)="?([^"\n]*)', config, re.M))

    @property
    def compiler(self) -> str:
        own = self.options["CC_VERSION_TEXT"].split()[0]
        return f"{CHECKOUT}/tools/testing/cc {own}"

    @property
    def arm64(self) -> bool:
        return "ARM64" in self.options

    @property
    def root(self) -> Path:
        """Of the guest's programs."""
        return ARM64_ROOT if self.arm64 else Path("/")

    @property
    def debug(self) -> bool:
        """It has the checkers of "make check-debug"."""
        return "KASAN" in self.options

    @property
    def ofed(self) -> Path | None:
        """The built OFED that its RDMA modules are from: see testing.rst."""
        return self.home / "ofed" if (self.home / "ofed").exists() else None

    @property
    def has_mana(self) -> bool:
        return "MANA_INFINIBAND" in self.options and not self.ofed

    @property
    def has_rxe(self) -> bool:
        return not self.ofed

    @property
    @functools.cache
    def waits_for_holders(self) -> bool:
        """Before ib_core destroys a QP: see core/model/pin.c."""
        symbols = (self.ofed or self.home / "build") / "Module.symvers"
        return "\trdma_restrack_begin_del\t" in symbols.read_text()

    @property
    def filters_multicasts(self) -> bool:
        symbols = self.home / "build/Module.symvers"
        return "\tnetlink_broadcast_filtered\t" in symbols.read_text()

    @property
    def major(self) -> int:
        return int(self.release.split(".")[0])

    def header(self, name: str) -> Path:
        if self.ofed or self.debug:
            return (self.ofed or self.home / "build") / "include" / name
        common = self.release.removesuffix("amd64").removesuffix("arm64")
        if common.endswith("-rt-"):
            common = common.removesuffix("rt-") + "common-rt"
        else:
            common += "common"
        return Path(f"/usr/src/linux-headers-{common}/include") / name

    def make_command(self, *arguments: str) -> list[str]:
        build = BUILD / self.series if self.ofed else BUILD
        # Ubuntu's limit is half of Debian's. The checkers pad every frame.
        limit = [] if self.debug else ["CONFIG_FRAME_WARN=1024"]
        return ["make", "-s", f"-j{os.cpu_count()}", f"BUILD={build}",
                f"KDIR={self.home}/build", f"OFA_DIR={self.ofed or ''}",
                f"CC={self.compiler}", *FLAGS, *limit, *arguments]

    def make(self, *arguments: str) -> str:
        with locked(BUILD / "lock"):
            return run(*self.make_command(*arguments))

    def build(self) -> None:
        """Install rdmastat, as a user would, beside the stock modules."""
        with locked(RUN / f"{self.series}.lock"):
            if (self.stage / "initrd").exists():
                return
            shutil.rmtree(self.stage, ignore_errors=True)
            self._install_modules()
            self._install_programs()
            self._make_initramfs()

    def test_module(self, name: str, source: str = "") -> Path:
        """One of guest/module/, or a provider, built at its first use."""
        folder = self.stage / name
        with locked(RUN / f"{self.series}.lock"):
            if not (folder / f"{name}.ko").exists():
                folder.mkdir(exist_ok=True)
                (folder / f"{name}.c").write_text(
                    source or (GUEST_SOURCE / f"module/{name}.c").read_text())
                (folder / "Kbuild").write_text(
                    f"obj-m := {name}.o\nccflags-y := -I{CHECKOUT}/include\n")
                ours = CHECKOUT / BUILD / self.release / "Module.symvers"
                run("make", "-s", "-C", self.home / "build", f"M={folder}",
                    f"KBUILD_EXTRA_SYMBOLS={ours if source else ''}", *FLAGS)
        return folder / f"{name}.ko"

    def _install_modules(self) -> None:
        self.make("modules_install", f"DESTDIR={self.stage}")
        modules = self.stage / "lib/modules" / self.release
        for stock in (self.home / "modules").iterdir():
            (modules / stock.name).unlink(missing_ok=True)
            (modules / stock.name).symlink_to(stock)
        run("depmod", "-b", self.stage, self.release)

    def _install_programs(self) -> None:
        compiler, cross = "gcc", []
        if self.arm64:
            compiler = f"aarch64-linux-gnu-gcc --sysroot={self.root}"
            cross = [f"BUILD={BUILD}/arm64", f"CC={compiler}",
                     f"PKG_CONFIG_SYSROOT_DIR={self.root}",
                     f"PKG_CONFIG_LIBDIR={self.root}"
                     "/usr/lib/aarch64-linux-gnu/pkgconfig"]
        self.make("tools_install", f"DESTDIR={self.stage}",
                  "CFLAGS=-O2 -Werror", *cross)
        build_programs(self.stage / "usr/local/bin", compiler)

    def _make_initramfs(self) -> None:
        tree = self.stage / "initramfs"
        (tree / "bin").mkdir(parents=True)
        shutil.copy(self.root / "usr/bin/busybox", tree / "bin")
        shutil.copy(GUEST_SOURCE / "init", tree)
        plan = run("modprobe", "-d", self.stage, "-S", self.release,
                   "--show-depends", "-a", *BOOT_MODULES)
        paths = dict.fromkeys(line.split()[1] for line in plan.splitlines()
                              if line.startswith("insmod"))
        for position, path in enumerate(paths):
            shutil.copy(path, tree / f"{position:02}-{Path(path).name}")
        run("sh", "-c", "find . | cpio -oH newc --quiet >../initrd", cwd=tree)


if __name__ == "__main__":
    os.execvp("make", Kernel(sys.argv[1]).make_command(*sys.argv[2:]))
