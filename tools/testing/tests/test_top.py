# SPDX-License-Identifier: GPL-2.0
"""rdmastat top, in a real terminal."""

import re
import shlex

import pytest

from lab.guest import wait_for
from lab.mlx5_paging import PagingMlx5

from traffic import meanwhile, run_job, send

pytestmark = pytest.mark.userspace


class Terminal:
    def __init__(self, guest, command):
        self.guest = guest
        self.tmux("new-session -d -x 110 -y 24 "
                  + shlex.quote(f"{command}; echo status $?; sleep 600"))

    def tmux(self, command):
        return self.guest.run(f"tmux -u {command}")

    def shows(self, pattern, options=""):
        def match():
            self.screen = self.tmux(f"capture-pane -p {options}")
            return re.search(pattern, self.screen, re.M)

        try:
            return wait_for(match, pattern)
        finally:
            print(self.screen)


def test_top_names_the_culprit(lab):
    guest, device = lab.guest, lab.plug(PagingMlx5(lab.kernel))
    device.auto("pid on")
    quiet = run_job(device, lab.netns("quiet"), 0)
    noisy = run_job(device, lab.netns("noisy"), 0)
    region = noisy[0].register("odp", 16)
    guest.run("cd /run/netns && name=$(printf 'a\\033[2J\\n漢') && "
              'touch "$name" && mount --bind quiet "$name" && '
              "ip netns delete quiet")

    def traffic():
        send(device, *noisy, 1000)
        device.model.traffic(quiet[1], rx_write_requests=100_000)
        device.model.page_fault(region.rkey, region.address, 4096)

    with meanwhile(traffic, 0.1):
        rows = guest.json("rdmastat -j top container 0.5 1")
        assert [(row["who"][:5], row["errors"] > 1000) for row in rows] == [
            ("noisy", True), ("a\033[2J", False), ("(host", False)]

        terminal = Terminal(guest, "rdmastat top 0.5")
        terminal.shows(r"\[5 owner\].*\nOWNER .*\nnoisy \(verbs-job\) +mlx5_0")
        terminal.tmux("send-keys 2")
        terminal.shows(r"^CONTAINER .*\nnoisy \(verbs-job\) +mlx5_0/1 +"
                       r"[\d.]+ k .* [▁-█]{2,} packet_seq_err\n"
                       r"a\\x1b\[2J\\x0a漢 .* rx_write_requests$")
        assert "Check for packet loss" in " ".join(terminal.screen.split())
        terminal.shows(r"\x1b\[31m[^\n]*noisy", "-e")
        terminal.tmux("send-keys Down Down")
        terminal.shows("^rx_write_requests: RDMA write")

        for key, row in {
            "1": r"^PORT .*\nmlx5_0/1 +[\d.]+ k",
            "3": rf"^PROCESS .*\nverbs-job {noisy[0].pid} .* [\d.]+ k",
            "Tab": rf"^MR .*\nmrn \d+ verbs-job {noisy[0].pid} .* 65.5 kB",
        }.items():
            terminal.tmux(f"send-keys {key}")
            terminal.shows(row)

        terminal.tmux("send-keys 2 ';' resize-window -x 30 -y 6")
        terminal.shows(r"^CONTAINER +ERR/s\nnoisy \(verbs-job\) +[\d.]+ k$")
        terminal.tmux("resize-window -x 3 -y 2")
        terminal.shows(r"\A 1\n")
        terminal.tmux("resize-window -x 130 -y 24")
        terminal.shows("^CONTAINER .* CONG/s +TX +RX")

    device.model.silence()
    terminal.shows("^noisy .* STALE")
    terminal.tmux("send-keys q")
    terminal.shows("^status 0")
    terminal.tmux("kill-server")
    assert re.search(r"\AOWNER (.*\n)+noisy \(verbs-job\) +mlx5_0/1 +STALE",
                     guest.run("rdmastat top"))


def test_top_shows_an_owners_failures(lab):
    device = lab.mlx5()
    job = device.job(cgroup=lab.cgroup("/job"))
    device.model.fail(job.dial(7))
    job.exit()
    terminal = Terminal(lab.guest, "rdmastat top 0.2")
    try:
        terminal.shows("^/job")
        terminal.tmux("send-keys Down Down")
        terminal.shows("^1 QP to lid:7 failed: IBV_WC_RETRY_EXC_ERR")
    finally:
        terminal.tmux("kill-server")
