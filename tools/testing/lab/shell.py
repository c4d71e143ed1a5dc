# SPDX-License-Identifier: GPL-2.0
"""make shell: the demo's guest, with a prompt."""

import sys

from .demo import say, start

if __name__ == "__main__":
    guest, _, _ = start(sys.argv[1], shell=True)
    say("Try 'rdma stat show'. 'exit' stops the guest")
    guest.write("/run/prompt", "")
    guest.process.wait()
