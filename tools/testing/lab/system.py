# SPDX-License-Identifier: GPL-2.0
"""A guest that is a whole Debian on a disk, with systemd, udev and DKMS."""

import json
import shutil
from pathlib import Path

from .build import Kernel
from .firmware import Firmware
from .guest import Guest
from .qemu import listen

IMAGE = Path("/opt/system")


class System(Guest):
    """`model` is there from the start. `variables` turn Secure Boot on."""

    boot_timeout = 400

    def __init__(self, disk: Path, model: Firmware | None = None,
                 variables: Path | None = None) -> None:
        self._disk, self._model, self._variables = disk, model, variables
        super().__init__(Kernel("6.12"))
        if model:
            self.models[self.free_slots.pop()] = model

    def _machine(self, command_line: str) -> list[str]:
        command_line += " root=/dev/vda rw"
        arguments = ["-drive", f"file={self._disk},format=raw,if=none,id=disk",
                     "-device", "virtio-blk-pci,drive=disk,addr=1d"]
        if self._model:
            path = self.directory / "model"
            self._model.serve(listen(path))
            arguments += ["-device", json.dumps({
                "driver": "vfio-user-pci", "addr": "5",
                "socket": {"type": "unix", "path": str(path)}})]
        if self._variables:
            return arguments + self._secure_boot(command_line, self._variables)
        return [*arguments, "-machine", "pc", "-kernel", f"{IMAGE}/vmlinuz",
                "-initrd", f"{IMAGE}/initrd", "-append", command_line]

    def _secure_boot(self, command_line: str, variables: Path) -> list[str]:
        """Debian's signed chain: shim, GRUB and the kernel."""
        esp = self.directory / "esp"
        for source, target in {
                "shimx64.efi.signed": "EFI/BOOT/BOOTX64.EFI",
                "grubx64.efi.signed": "EFI/BOOT/grubx64.efi",
                "vmlinuz": "EFI/debian/vmlinuz",
                "initrd": "EFI/debian/initrd"}.items():
            (esp / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(IMAGE / source, esp / target)
        (esp / "EFI/debian/grub.cfg").write_text(
            f"linux /EFI/debian/vmlinuz {command_line}\n"
            "initrd /EFI/debian/initrd\nboot\n")
        shutil.copy(variables, self.directory / "variables")

        flash = "if=pflash,format=raw,file="
        return [
            "-machine", "q35,smm=on",
            "-global", "driver=cfi.pflash01,property=secure,value=on",
            "-drive", f"{flash}{IMAGE}/OVMF_CODE_4M.ms.fd,readonly=on",
            "-drive", f"{flash}{self.directory}/variables",
            "-drive", f"file=fat:{esp},format=raw,if=none,id=esp,readonly=on",
            "-device", "virtio-blk-pci,drive=esp,addr=1e,bootindex=0"]

    def shut_down(self) -> None:
        self.run("systemd-run --quiet --on-active=1 systemctl poweroff")
        self.process.wait(300)
