# SPDX-License-Identifier: GPL-2.0
"""make and make install, outside any guest."""

import subprocess

import pytest

from lab.build import Kernel


def test_install_honours_both_prefixes(kernel, tmp_path):
    kernel.make("install", f"DESTDIR={tmp_path}/root",
                f"INSTALL_MOD_PATH={tmp_path}/modules")
    installed = {str(path.relative_to(tmp_path)).split(".ko")[0]
                 for path in tmp_path.rglob("rdmastat*")}
    modules = ["", "_gate", "_mlx5", "_rxe"] + ["_mana"] * kernel.has_mana
    assert installed == {
        "root/usr/local/bin/rdmastat",
        "root/usr/local/share/man/man8/rdmastat.8",
        *(f"modules/lib/modules/{kernel.release}/updates/rdmastat{module}"
          for module in modules)}


@pytest.mark.parametrize("arguments, package", [
    ("modules KDIR=/nowhere", "linux-headers-"),
    ("tools CC=absent", "gcc"),
    ("tools PKG_CONFIG=absent", "pkgconf"),
    ("tools PKG_CONFIG_LIBDIR=/nowhere", "libmnl-dev"),
    ("tools RST2MAN=absent", "python3-docutils"),
])
def test_what_is_missing_is_named(tmp_path, arguments, package):
    done = subprocess.run(
        ["make", f"BUILD={tmp_path}", f"KDIR={Kernel('6.12').home}/build",
         *arguments.split()], capture_output=True, text=True)
    assert done.returncode and package in done.stderr


def test_demo():
    output = subprocess.run(["python3", "-m", "lab.demo", "7.x"], check=True,
                            stdout=subprocess.PIPE, text=True).stdout
    host, red, blue = output.split("$ ip netns exec")
    for text, packets, errors in [(host, 680, 17), (red, 400, 10),
                                  (blue, 80, 2)]:
        assert f"sent_pkts {packets} " in text
        assert f"packet_seq_err {errors} " in text
    assert "mana_0/hw_counters/sent_cnps:9" in host
    assert "link rxe0/1 netns red " in blue
    assert "page_faults 16 " in blue and "packets 1000 bytes" in blue
