# SPDX-License-Identifier: GPL-2.0
"""make and make install, outside any guest."""

import re
import subprocess

import pytest

from lab.build import CHECKOUT, Kernel


@pytest.mark.slow
def test_install_honours_both_prefixes(kernel, tmp_path):
    kernel.make("install", f"DESTDIR={tmp_path}/root", "CFLAGS=-O2 -Werror",
                f"INSTALL_MOD_PATH={tmp_path}/modules")
    installed = {str(path.relative_to(tmp_path)).split(".ko")[0]
                 for path in tmp_path.rglob("*rdmastat*")}
    modules = ["", "_gate", "_keep", "_mlx5", "_rxe"]
    modules += ["_mana"] * kernel.has_mana
    assert installed == {
        "root/usr/local/bin/rdmastat",
        "root/etc/rdmastat.conf",
        "root/usr/local/lib/modprobe.d/50-rdmastat.conf",
        "root/usr/local/libexec/rdmastat",
        "root/usr/local/lib/modules-load.d/rdmastat.conf",
        "root/usr/local/lib/systemd/system/rdmastat-metrics.service",
        "root/usr/local/lib/systemd/system/rdmastat-metrics.timer",
        "root/usr/local/lib/udev/rules.d/90-rdmastat.rules",
        "root/usr/local/share/bash-completion/completions/rdmastat",
        "root/usr/local/share/man/man5/rdmastat.conf.5",
        "root/usr/local/share/man/man8/rdmastat.8",
        "root/usr/local/share/rdmastat",
        *(f"modules/lib/modules/{kernel.release}/updates/rdmastat{module}"
          for module in modules)}

    settings = tmp_path / "root/etc/rdmastat.conf"
    settings.write_text("* lifespan 5\n")
    kernel.make("tools_install", f"DESTDIR={tmp_path}/root")
    assert settings.read_text() == "* lifespan 5\n"


def make_modules(tmp_path):
    return subprocess.run(
        ["make", "modules", f"BUILD={tmp_path}/out", f"KDIR={tmp_path}/build"],
        capture_output=True, text=True)


def test_a_kernel_without_rdma_is_refused(tmp_path):
    headers = (Kernel("6.12").home / "build").resolve()
    subprocess.run(["cp", "-aL", headers, tmp_path / "build"], check=True)
    config = tmp_path / "build/include/generated/autoconf.h"
    config.write_text(config.read_text().replace("CONFIG_INFINIBAND_MODULE",
                                                 "CONFIG_ABSENT"))
    done = make_modules(tmp_path)
    assert done.returncode and "CONFIG_INFINIBAND is needed" in done.stderr
    assert "this kernel is not supported" in done.stderr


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


@pytest.mark.slow
def test_demo(kernel):
    output = subprocess.run(["python3", "-m", "lab.demo", kernel.series],
                            check=True, stdout=subprocess.PIPE,
                            text=True).stdout
    host, red, blue = output.split("$ ip netns exec")
    for text, packets, errors in [(host, 680, 17), (red, 400, 10),
                                  (blue, 80, 2)]:
        # A pause of the emulator can outlast ibv_rc_pingpong's timeout.
        sent = int(re.search(r"sent_pkts (\d+)", text)[1])
        assert sent == packets or (sent > packets and "retry_err" in host)
        assert f"packet_seq_err {errors} " in text
    assert ("mana_0/hw_counters/sent_cnps:9" in host) == kernel.has_mana
    assert "link rxe0/1 netns red " in blue
    assert "page_faults 16 " in blue and "packets 1000 bytes" in blue
    assert re.search(r"owner slurm/4711 .*\n +start .* end .*\n"
                     r" +1 QP to lid:7 failed.*\n +local_ack_timeout_err +7",
                     blue)
    assert "slurm/4711 lost the peer lid:7" in blue
    assert "IBV_WC_RETRY_EXC_ERR (12)" in blue
    assert blue.endswith("1 connection of 1 job to lid:7\n")


@pytest.mark.everything
def test_rpms_hold_what_make_install_gives(tmp_path):
    def output(*command):
        return subprocess.run(command, check=True, stdout=subprocess.PIPE,
                              text=True).stdout

    output("make", "rpm", f"BUILD={tmp_path}")
    names = {output("rpm", "-qp", "--qf", "%{name}.%{sourcerpm}", path)
             .split("-0")[0]: path for path in tmp_path.glob("*.rpm")}
    assert names.keys() == {"rdmastat.rdmastat", "rdmastat-dkms.rdmastat",
                            "rdmastat.(none)"}
    packaged = {name.removesuffix(".gz") for name in output(
        "rpm", "-qlp", *names.values()).split()}
    root = tmp_path / "root"
    Kernel("6.12").make("tools_install", f"DESTDIR={root}", "PREFIX=/usr",
                        "CFLAGS=-O2 -Werror")
    assert packaged >= {f"/{path.relative_to(root)}"
                        for path in root.rglob("*") if path.is_file()}

    # EL 9 has json-c 0.14 and glibc 2.34. Newer headers rename strtol().
    imports = re.findall(r"(\w+)@(?:GLIBC_2|JSONC_0)\.(\d+)", output(
        "nm", "-Du", root / "usr/bin/rdmastat"))
    assert len(imports) > 50
    assert [name for name, minor in imports if "isoc23" not in name
            and int(minor) > (14 if name.startswith("json") else 34)] == []


def test_versions_agree():
    version = (CHECKOUT / "include/version").read_text().strip()
    assert f"PACKAGE_VERSION={version}\n" in (
        CHECKOUT / "dkms.conf").read_text()
    assert (CHECKOUT / "tools/packaging/debian/changelog").read_text(
        ).startswith(f"rdmastat ({version}) ")
    assert f"\nVersion:        {version}\n" in (
        CHECKOUT / "tools/packaging/rdmastat.spec").read_text()
