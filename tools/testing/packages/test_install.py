# SPDX-License-Identifier: GPL-2.0
"""An operator's day, on a stock Debian. The tests build on each other."""

import base64
import json
import subprocess
import urllib.parse

import pytest

from lab.build import BUILD, CHECKOUT, Kernel, build_programs
from lab.device import Device
from lab.guest import wait_for
from lab.mana import Mana
from lab.mlx5 import Mlx5
from lab.system import IMAGE, System

BUILD_TIME = 3600
BYTES = "rx_vport_rdma_unicast_bytes"
PROGRAMS = BUILD / "programs"


def new_disk(folder):
    PROGRAMS.mkdir(parents=True, exist_ok=True)
    build_programs(PROGRAMS)
    subprocess.run(["cp", "--sparse=always", IMAGE / "disk", folder],
                   check=True)
    return folder / "disk"


@pytest.fixture
def boot():
    guests = []

    def start(*arguments, **options):
        guests.append(System(*arguments, **options))
        guests[-1].run(f"cp {PROGRAMS}/* /usr/local/bin")
        return guests[-1]

    yield start
    for guest in guests:
        if guest.alive:
            print(guest.attempt("journalctl -b -p warning | tail -n 30").out)
            guest.shut_down()
        assert not any(model.errors for model in guest.models.values())


def succeed(guest, command):
    result = guest.attempt(command, timeout=BUILD_TIME)
    print(result.out, result.err)
    assert not result.status


def fill_ccache(guest):
    succeed(guest, "tar -C /var/cache -xf /src/build/ccache.tar")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A disk on which the packages were installed while a device was there."""
    disk = new_disk(tmp_path_factory.mktemp("debs"))
    guest = System(disk, Mlx5(Kernel("6.12")))
    version = (CHECKOUT / "include/version").read_text().strip()
    fill_ccache(guest)
    succeed(guest, f"apt-get -y install /src/build/rdmastat*_{version}_*.deb")
    assert guest.json("rdmastat -j status")[0]["provider"] == "mlx5"
    assert guest.attempt("systemctl is-enabled rdmastat-metrics.timer"
                         ).out == "disabled\n"
    guest.run(f"printf '%s\\n' 'mlx5_* optional-counters {BYTES}' "
              "'* lifespan 20' 'fast0 auto pid' >>/etc/rdmastat.conf")
    guest.shut_down()
    return disk


def main_job(guest):
    """Two containers each read their own of real traffic."""
    guest.run("modprobe dummy numdummies=0")
    device = Device(guest, guest.add_rxe())
    for netns, count in ("red", 5), ("blue", 20):
        guest.run(f"ip netns add {netns}")
        device.show(netns)
        job = device.job(netns)
        qpn = job.create()
        job.transfer(qpn, qpn, "write", count)
        job.exit()
    assert [device.show(netns)["sent_pkts"]
            for netns in ("red", "blue", None)] == [10, 40, 50]
    assert guest.run("cd / && rdmastat doctor rxe0 1").startswith("healthy: ")
    return device


def test_a_reboot_comes_up_attached_and_set(installed, boot):
    model = Mlx5(Kernel("6.12"))
    guest = boot(installed, model)
    device = Device(guest, guest.device_of(model), model)

    def settled():
        return (BYTES in device.show()
                and guest.read(f"{device.folder()}/lifespan") == "20")

    wait_for(settled, "the settings")
    assert device.status()["provider"] == "mlx5"
    main_job(guest)

    # A device that appears loads the modules, and gets its settings.
    guest.run("rmmod mlx5_ib")
    guest.unload()
    guest.run("modprobe mlx5_ib")
    device = Device(guest, guest.device_of(model), model)
    wait_for(settled, "the settings")
    mana = Device(guest, guest.plug(Mana()))
    wait_for(lambda: "lifespan" in guest.list(mana.folder()) and guest.read(
        f"{mana.folder()}/lifespan") == "20", "MANA's settings")

    guest.run(f"rdma dev set {device.name} name fast0")
    wait_for(lambda: "auto pid" in guest.run(
        "rdma stat qp mode link fast0/1"), "the new name's settings")


def test_prometheus_scrapes_two_containers(installed, boot):
    model = Mlx5(Kernel("6.12"))
    guest = boot(installed, model)
    device = Device(guest, guest.device_of(model), model)
    main_job(guest)
    for netns, errors in ("red", 3), ("blue", 70):
        model.traffic(device.job(netns).create(), packet_seq_err=errors)
    succeed(guest, "echo 'rule_files: [/usr/share/rdmastat/alerts.yml]' "
            ">/tmp/rules && sed -i -e '/^rule_files:/r /tmp/rules' "
            "-e '/^rule_files:/d' /etc/prometheus/prometheus.yml && "
            "systemctl start prometheus prometheus-node-exporter "
            "rdmastat-metrics.timer")

    def query(expression, label):
        answer = guest.attempt("curl -sf localhost:9090/api/v1/query?query="
                               + urllib.parse.quote(expression))
        return not answer.status and {
            series["metric"][label]: float(series["value"][1])
            for series in json.loads(answer.out)["data"]["result"]}

    assert wait_for(lambda: query("rdmastat_netns_packet_seq_err_total",
                                  "netns"), "a scrape", 300) == {
        "red": 3, "blue": 70}
    assert query("rdmastat_netns_sent_pkts_total", "netns") == {
        "red": 10, "blue": 40}

    # This collector fails on any Soft-RoCE device, with stock too.
    guest.run("rdma link delete rxe0")
    wait_for(lambda: query("node_scrape_collector_success",
                           "collector")["infiniband"], "its success", 120)
    assert guest.modules() >= {"rdmastat", "rdmastat_mlx5"}
    assert device.name in query("node_infiniband_info", "device")
    assert query("node_textfile_scrape_error", "job") == {"node": 0}
    assert query('node_textfile_mtime_seconds{file=~"(.*/)?rdmastat.prom"}',
                 "job")
    assert "RdmastatDown" in guest.run("curl -sf localhost:9090/api/v1/rules")


def test_secure_boot_needs_the_key_enrolled(installed, boot, tmp_path):
    guest = boot(installed, variables=IMAGE / "OVMF_VARS_4M.ms.fd")
    assert guest.run("mokutil --sb-state") == "SecureBoot enabled\n"
    assert "Key was rejected" in guest.attempt("modprobe rdmastat").err

    # This leaves what "mokutil --import" and its dialogue at boot would.
    succeed(guest, "virt-fw-vars -i /usr/share/OVMF/OVMF_VARS_4M.ms.fd -o "
            "/tmp/vars --add-mok 605dab50-e046-4300-abb6-3dd810dd8b23 "
            "/var/lib/dkms/mok.pub")
    enrolled = tmp_path / "vars"
    enrolled.write_bytes(base64.b64decode(guest.run("base64 /tmp/vars")))
    guest.shut_down()

    guest = boot(installed, variables=enrolled)
    assert guest.run("mokutil --sb-state") == "SecureBoot enabled\n"
    assert guest.read("/sys/module/rdmastat/taint") == "O"
    main_job(guest)


def test_an_upgrade_loses_nothing(installed, boot):
    model = Mlx5(Kernel("6.12"))
    guest = boot(installed, model)
    device = Device(guest, guest.device_of(model), model)
    rxe = main_job(guest)
    job = device.job("red")
    qpn = job.devx(job.learn_set())
    model.traffic(qpn, packet_seq_err=100)
    loaded = "stat -c %i /sys/module/rdmastat"
    before = guest.run(loaded)

    succeed(guest, "dpkg -i /src/build/rdmastat-dkms_*.deb")
    model.traffic(qpn, packet_seq_err=14)
    assert guest.run(loaded) != before
    assert device.show("red")["packet_seq_err"] == 114
    assert rxe.show("blue")["sent_pkts"] == 40 and BYTES in device.show()
    job.exit()


def test_removal_gives_stock_back(installed, boot):
    guest = boot(installed)
    device = main_job(guest)
    guest.run("systemctl --quiet enable --now rdmastat-metrics.timer")
    wait_for(lambda: "rdmastat.prom" in guest.list(
        "/var/lib/prometheus/node-exporter"), "the timer", 120)
    succeed(guest, "apt-get -y purge rdmastat rdmastat-dkms")
    assert guest.attempt("systemctl is-active rdmastat-metrics.timer").status
    assert not guest.modules() and not guest.list("/sys/module/rdmastat_keep")
    assert device.show("red")["sent_pkts"] == 50
    assert guest.run("find /etc /usr /var/lib/dkms /var/lib/prometheus "
                     "-name '*rdmastat*'") == ""


def test_dkms_from_a_git_clone(boot, tmp_path):
    guest = boot(new_disk(tmp_path))
    fill_ccache(guest)
    succeed(guest, "mkdir /srv/rdmastat && cd /srv/rdmastat && "
            "tar -C /src -c --exclude=./build --exclude=./.git . | "
            "tar -x --no-same-owner && git init -q && git add . && "
            "git -c user.name=lab -c user.email= commit -qm Copy")
    succeed(guest, "git clone -q file:///srv/rdmastat /root/rdmastat && "
            "cd /root/rdmastat && dkms install . && "
            "make -s -j2 tools_install && modprobe rdmastat")
    assert main_job(guest).status()["provider"] == "rxe"
