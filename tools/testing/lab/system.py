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
        arguments = [
            "-kernel", f"{IMAGE}/vmlinuz", "-initrd", f"{IMAGE}/initrd",
            "-append", f"{command_line} root=/dev/vda rw",
            "-drive", f"file={self._disk},format=raw,if=none,id=disk",
            "-device", "virtio-blk-pci,drive=disk,addr=1e"]
        if self._model:
            path = self.directory / "model"
            self._model.serve(listen(path))
            arguments += ["-device", json.dumps({
                "driver": "vfio-user-pci", "addr": "5",
                "socket": {"type": "unix", "path": str(path)}})]
        if not self._variables:
            return [*arguments, "-machine", "pc"]

        flash = "if=pflash,format=raw,file="
        return [*arguments, "-machine", "q35,smm=on",
                "-global", "cfi.pflash01.secure=on",
                "-drive", f"{flash}{IMAGE}/OVMF_CODE_4M.ms.fd,readonly=on",
                "-drive", flash + shutil.copy(str(self._variables),
                                              str(self.directory)),
                "-shim", f"{IMAGE}/shimx64.efi.signed"]

    def shut_down(self) -> None:
        self.run("systemd-run --quiet --on-active=1 systemctl poweroff")
        self.process.wait(300)
