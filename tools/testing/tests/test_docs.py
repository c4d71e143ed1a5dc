# SPDX-License-Identifier: GPL-2.0
"""The examples of the manual and of the help."""

import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.build import BUILD, CHECKOUT
from lab.demo import SLURM_JOB
from lab.mlx5_loopback import Loopback

from traffic import meanwhile

pytestmark = pytest.mark.userspace
PAGES = {path.stem: path.read_text() for path in [
    CHECKOUT / "README.md", *CHECKOUT.glob("Documentation/**/*.rst")]}
ENDLESS = re.compile(r"--follow|^rdmastat (?!.*(doctor|explain)).* 1$")


def transcripts_of(page):
    """Each "$ rdmastat" line's command, and the output that follows it."""
    return [(command, re.sub(r"(?m)^    ", "", output).strip())
            for command, output in re.findall(
                r"^    \$ (?:sudo )?(rdmastat.*)\n((?:    .*\n|\n)*)",
                PAGES[page], re.M)]


def commands_of(text):
    """Those on indented lines, but for prose and messages."""
    return [command.partition(" #")[0].strip() for command in re.findall(
        r"^ +(?:sudo |srun )?(rdmastat(?: .*)?)$", text, re.M)
        if not re.match("rdmastat (is|has) ", command)]


def without_numbers(text):
    return re.sub(r"\d[\d.]*( [kMG])?(?=[ /]|$)| [kMG](?=[bB]/s)|\d+", "N",
                  re.sub(r"\s+", " ", text.strip())).replace("NN", "N")


def test_what_the_pages_show_is_what_is_printed(lab):
    guest, device = lab.guest, lab.plug(Loopback(lab.kernel))
    model = device.model
    left = {page: transcripts_of(page) for page in PAGES}
    shown, printed = [], []

    def replay(*pages):
        for page in pages:
            command, output = left[page].pop(0)
            shown.append((page, command, output))
            printed.append((page, command, guest.attempt(command).out))

    replay("selftest", "first-hour")

    job = device.job(cgroup=lab.cgroup(SLURM_JOB))
    qpn = job.dial(7)
    with meanwhile(lambda: model.traffic(qpn, rx_write_requests=5000)):
        replay("first-hour")

    model.acknowledge(qpn, 1000)
    model.traffic(qpn, local_ack_timeout_err=7)
    model.fail(qpn, flushed=0)
    job.exit()
    lab.remove_cgroup(SLURM_JOB)
    replay("first-hour", "first-hour", "first-hour", "README", "failures")

    with meanwhile(lambda: model.link.counts.update(symbol_error=15)):
        replay("first-hour")
    model.link.counts.update(link_downed=255)
    with meanwhile(lambda: model.port.update(
            tx_vport_rdma_unicast_packets=22_000,
            tx_vport_rdma_unicast_bytes=22_000 * 4096)):
        replay("links")

    (BUILD / "docs.json").write_text(json.dumps(printed))
    assert not any(left.values())
    assert [(*each[:2], without_numbers(each[2])) for each in shown] == [
        (*each[:2], without_numbers(each[2])) for each in printed]


def test_each_example_runs(lab):
    guest, device, spare = lab.guest, lab.mlx5(), lab.mlx5()
    lab.rxe(), lab.mana()
    job = device.job(cgroup=lab.cgroup(SLURM_JOB))
    device.model.fail(job.dial(7))
    folder = guest.run("mktemp -d").strip()
    guest.run(f"cd {folder} && ln -s /bin/true train && "
              "rdmastat -j failures | tee node.json >failures.txt")

    names = re.findall(r"^  ([a-z]+)  ", guest.run("rdmastat help"), re.M)
    helps = guest.run("; ".join(f"rdmastat help {name}" for name in names))
    assert helps == guest.run("; ".join(f"rdmastat {name} --help"
                                        for name in names))
    assert max(map(len, helps.splitlines())) <= 80
    assert len(re.findall("Examples:\n  rdmastat", helps)) == len(names) > 15
    commands = {command for text in [*PAGES.values(), helps]
                for command in commands_of(text)}
    assert len(commands) > 40

    def run(command):
        line = f"cd {folder}; "
        if ENDLESS.search(command):
            line += f"timeout 3 {command}; [ $? = 124 ]"
        else:
            line += command
        result = guest.attempt(f"sh -c {shlex.quote(line)}")
        assert not result.status and "matches" not in result.err, (
            command, result)

    # The self-test on mlx5 needs another model: the last test has run it.
    last = {command for command in commands
            if re.search("dismiss|selftest", command)}
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, commands - last))
    job.exit()
    for command in sorted(last, key=lambda command: "mlx5_0" in command):
        if "mlx5_1" in command:
            spare.model.link.pull_cable()
        if "mlx5_0" in command:
            guest.unbind(device.model)
        run(command + " rxe0" * command.endswith("selftest"))
