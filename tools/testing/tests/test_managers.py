# SPDX-License-Identifier: GPL-2.0
"""Jobs that Slurm, podman and NVMe over fabrics have really started."""

import pytest

from lab.guest import CGROUPS, wait_for

from prometheus import value
from traffic import add_silent_peer, by_owner, shares, total

pytestmark = [pytest.mark.userspace, pytest.mark.slow]

SLURM_FILES = {
    "slurm.conf": """\
ClusterName=lab
SlurmctldHost=localhost
AuthInfo=socket=/tmp/slurm/munge
StateSaveLocation=/tmp/slurm/state
SlurmdSpoolDir=/tmp/slurm/spool
SlurmctldLogFile=/tmp/slurm/slurmctld.log
SlurmdLogFile=/tmp/slurm/slurmd.log
ProctrackType=proctrack/cgroup
MpiDefault=none
MailProg=/bin/true
MessageTimeout=60
CommunicationParameters=NoInAddrAny
SlurmdParameters=config_overrides
SelectTypeParameters=CR_CPU
NodeName=localhost CPUs=2
PartitionName=all Nodes=ALL Default=YES
""",
    "cgroup.conf": "IgnoreSystemd=yes\nEnableControllers=yes\n",
}
SLURM_HOOKS = """\
Epilog=/usr/local/libexec/rdmastat/slurm-epilog
HealthCheckProgram=/usr/local/libexec/rdmastat/slurm-health-check
HealthCheckInterval=5
"""
PODMAN = ("podman --cgroup-manager cgroupfs --storage-driver vfs "
          "--events-backend none")
# Guests cannot fetch Debian's image, so this has the same programs alone.
IMAGE = """\
mkdir -p /tmp/image/usr/bin && cd /tmp/image && ln -s usr/bin bin &&
cp /usr/local/bin/rdmastat /usr/bin/sh /usr/bin/sleep \\
    /opt/clients/other/usr/bin/prometheus-node-exporter usr/bin &&
cp --parents $(ldd usr/bin/* | grep -o ' /[^ ]*\\|\t/[^ ]*' | sort -u) . &&
tar -cf /tmp/image.tar . && rm -r /tmp/image
"""
# It sends, and runs until it is told to end. Given an address, it then calls
# that in vain.
JOB = """\
#!/bin/sh
{ echo create 1 rc rts; echo transfer last last write $1 8;
  until [ -e /tmp/managed/end ]; do sleep 1; done
  [ -z "$2" ] || { echo retries 2 0; echo create 1 rc init
    echo dial last 77 $2; echo transfer last last unanswered 1 8; }
} | verbs-job rxe0
"""


@pytest.fixture
def rxe(lab):
    device = lab.rxe()
    lab.guest.run("mkdir /tmp/managed")
    lab.guest.write("/tmp/managed/job", JOB)
    lab.guest.run("chmod 755 /tmp/managed/job && chmod 666 /dev/infiniband/*")
    yield device
    lab.guest.run("rm -r /tmp/managed")


def follow(device, expected):
    """The same counts while the jobs run, and once they have ended."""
    try:
        wait_for(lambda: by_owner(device, "") == expected, expected, 60)
    finally:
        print(device.guest.run("rdmastat -j owner --since 1h"))
    device.guest.run("touch /tmp/managed/end")
    wait_for(lambda: not device.owners(), "the jobs to end", 120)
    assert by_owner(device) == expected
    assert total(device) == sum(expected.values())
    return device.owners("--since 1h")


def check_slurms_hooks(guest, slurm):
    """The epilog tells a job's user, and only a fault drains the node."""
    def node():
        return guest.run(f"{slurm} sinfo -h -o '%T %E'")

    add_silent_peer(guest)
    guest.run("cd /tmp; setpriv --reuid daemon --regid daemon --init-groups "
              f"{slurm} sbatch -o /dev/null /tmp/managed/job 1 192.0.2.7")
    report = wait_for(lambda: guest.attempt("cat /tmp/slurm-3.rdma").out,
                      "the epilog", 90)
    assert report.startswith("== RDMA on localhost\nlink rxe0/1 owner slurm/3")
    assert "1 QP to 192.0.2.7 failed: IBV_WC_RETRY_EXC_ERR" in report
    assert "It never worked" in report and " sent_bytes " in report
    assert guest.run("stat -c %U /tmp/slurm-[123].rdma").split() == [
        "root", "daemon", "daemon"]
    assert "failed" not in guest.read("/tmp/slurm-2.rdma")

    guest.run("/usr/local/libexec/rdmastat/slurm-health-check")
    assert "drain" not in node()
    guest.run("ip link set eth0x down")
    wait_for(lambda: "drain" in node(), "the health check", 60)
    assert node().endswith(" rdmastat: The link of rxe0/1 has gone down.\n")


def test_slurm(lab, rxe, everything):
    """The hooks wait for Slurm's timers, and so are left to check-all."""
    guest = rxe.guest
    lab.expect_log("non-flush error status")
    guest.run("hostname localhost && mkdir -p /tmp/slurm/state "
              "/tmp/slurm/spool /sys/fs/cgroup/system.slice")
    for name, text in SLURM_FILES.items():
        guest.write(f"/tmp/slurm/{name}",
                    text + SLURM_HOOKS * (everything and name == "slurm.conf"))
    slurm = "env SLURM_CONF=/tmp/slurm/slurm.conf"
    # The health check gets no environment, and looks here without one.
    guest.run("mkdir -p /run/slurm && ln -sfn /tmp/slurm /run/slurm/conf")
    guest.run("mungekey -k /tmp/slurm/key")
    guest.call("spawn", "munged --foreground --force --key-file /tmp/slurm/key"
               " --socket /tmp/slurm/munge --pid-file /tmp/slurm/pid "
               "--seed-file /tmp/slurm/seed 2>/dev/null", None)
    wait_for(lambda: "munge" in guest.list("/tmp/slurm"), "munged")
    try:
        for daemon in "slurmctld", "slurmd":
            guest.call("spawn", f"{slurm} {daemon} -D 2>/dev/null", None)
        for user, count in ("root", 5), ("daemon", 30):
            wait_for(lambda: not guest.attempt(
                f"cd /tmp; setpriv --reuid {user} --regid {user} --init-groups"
                f" {slurm} sbatch -o {user}.out /tmp/managed/job {count}"
            ).status, "slurmctld", 60)
        owners = follow(rxe, {"slurm/1": 10, "slurm/2": 60})
        if everything:
            check_slurms_hooks(guest, slurm)
    finally:
        print(guest.attempt("tail /tmp/*.out /tmp/slurm/slurm*.log").out)
        guest.write(f"{CGROUPS}/system.slice/cgroup.kill", 1)
    assert {(owner["slurm_job"], owner["user"], owner["comm"])
            for owner in owners.values()} == {
        ("1", "root", "verbs-job"), ("2", "daemon", "verbs-job")}


def prepare_for_podman(guest):
    guest.run("mkdir -p /dev/shm && mount -t tmpfs tmpfs /var/tmp && "
              "mount -t tmpfs tmpfs /var/cache")


@pytest.mark.everything
def test_podman(rxe):
    guest = rxe.guest
    prepare_for_podman(guest)
    guest.run("mkdir /tmp/root && cd /tmp/root && ln -s usr/bin usr/lib "
              "usr/lib64 .")
    for name, network, count in ("web", "host", 5), ("db", "none", 30):
        result = guest.attempt(
            f"{PODMAN} run -d --rm --name {name} --no-hosts "
            f"--network {network} --device /dev/infiniband/uverbs0 "
            "-v /usr:/usr -v /etc/libibverbs.d:/etc/libibverbs.d -v "
            "/tmp/managed:/tmp/managed --ulimit memlock=-1 --rootfs /tmp/root "
            f"/tmp/managed/job {count}", timeout=180)
        assert not result.status, result
    owners = follow(rxe, {"container/web": 10, "container/db": 60})
    assert {owner["container"]: owner["kind"] for owner in owners.values()
            } == {"web": "cgroup", "db": "netns"}


@pytest.mark.everything
def test_the_daemonset_serves_the_nodes_pods_and_peers(lab):
    guest, device = lab.guest, lab.mlx5()
    uid = "0f8fad5b-d9cb-469f-a165-70867728950e"
    guest.run(f"hostname node && mkdir -p /var/log/pods/ml_trainer_{uid}")
    job = device.job(lab.netns("cni-1"), lab.cgroup(f"/kubepods/pod{uid}/c"))
    device.model.fail(job.dial(7))
    job.exit()

    prepare_for_podman(guest)
    guest.run(IMAGE)
    guest.write("/tmp/containers.conf",
                '[engine]\ninfra_image = "localhost/rdmastat"\n')
    podman = f"CONTAINERS_CONF_OVERRIDE=/tmp/containers.conf {PODMAN}"
    manifest = "/usr/local/share/rdmastat/daemonset.yaml"
    lab.spoilt = True
    result = guest.attempt(
        f"{podman} import -c 'ENTRYPOINT [\"sleep\", \"1d\"]' /tmp/image.tar "
        f"localhost/rdmastat && {podman} kube play --no-hosts {manifest}",
        timeout=300)
    assert not result.status, result
    # The kubelet makes an emptyDir so, and podman does not.
    guest.run("chmod 777 /var/lib/containers/storage/volumes/*/_data")

    def scrape():
        text = guest.attempt("busybox wget -qO- 127.0.0.1:9717/metrics").out
        return "rdmastat_up" in text and text

    try:
        text = wait_for(scrape, "the metrics", 60)
    finally:
        print(guest.attempt(f"{podman} ps -a; {podman} pod logs rdmastat-pod"))
    assert value(text, "sees_node") == value(text, "healthy") == 1
    assert value(text, "owner_info", owner="pod/ml/trainer") == 1
    assert value(text, "peer_qp_failures", peer="lid:7") == 1
    assert guest.run("grep -h ^CapEff /proc/$(pgrep -of 'sh -c trap exi[t]')"
                     "/status /proc/$(pgrep ^prometheus)/status"
                     ).split()[1::2] == [f"{1 << 12:016x}", "0" * 16]


@pytest.fixture
def nvme_target(lab, rxe):
    guest = lab.guest
    lab.expect_log("nvme")
    guest.run("""modprobe -a nvmet_rdma nvme_rdma &&
        mount -t configfs configfs /sys/kernel/config &&
        truncate -s 8M /tmp/disk && cd /sys/kernel/config/nvmet &&
        mkdir subsystems/disk subsystems/disk/namespaces/1 ports/1 &&
        (cd subsystems/disk && echo 1 >attr_allow_any_host &&
         cd namespaces/1 && echo /tmp/disk >device_path &&
         echo 1 >buffered_io && echo 1 >enable) &&
        cd ports/1 && echo rdma >addr_trtype && echo ipv4 >addr_adrfam &&
        echo 192.0.2.1 >addr_traddr && echo 4420 >addr_trsvcid &&
        ln -s ../../subsystems/disk subsystems""")
    yield
    guest.attempt("nvme disconnect -n disk; rmmod nvme_rdma")
    guest.run("""cd /sys/kernel/config/nvmet && rm ports/1/subsystems/disk &&
        rmdir ports/1 subsystems/disk/namespaces/1 subsystems/disk &&
        rmmod nvmet_rdma rdma_cm ib_cm iw_cm""")


def test_nvme_over_soft_roce(rxe, nvme_target):
    guest = rxe.guest
    connected = guest.attempt("nvme connect -t rdma -a 192.0.2.1 -s 4420 "
                              "-n disk --keep-alive-tmo 600")
    assert not connected.status, connected
    wait_for(lambda: "nvme0n1" in guest.list("/dev"), "the disk")

    def counters():
        owners = rxe.owners()
        assert {owner["kind"] for owner in owners.values()} == {"kernel"}
        return [owners[name]["counters"]
                for name in ("nvme_rdma", "nvmet_rdma")]

    def read_blocks(count):
        guest.run("dd if=/dev/nvme0n1 of=/dev/null bs=4k iflag=direct "
                  f"status=none count={count}")

    read_blocks(1)
    before, hosts = counters(), shares(rxe)[0]["count"]
    read_blocks(50)
    # A command goes one way, and its data and completion the other.
    assert [(now["sent_sends"] - old["sent_sends"],
             now["sent_writes"] - old["sent_writes"])
            for now, old in zip(counters(), before)] == [(50, 0), (50, 50)]
    assert shares(rxe)[0]["count"] == hosts
    assert "nvme_rdma" in {mr.get("owner")
                           for mr in guest.json("rdmastat -j mr")}
    text = guest.run("rdmastat metrics")
    assert 'rdmastat_kernel_sent_pkts_total{device="rxe0",port="1",' \
        'module="nvme_rdma"}' in text

    guest.run("nvme disconnect -n disk && rmmod nvme_rdma")
    wait_for(lambda: not rxe.status()["sets"], "the sets to go")
    assert rxe.report()["failures"] == []
    initiator, target = counters()
    assert initiator["sent_sends"] == target["rcvd_sends"] > 50
    assert sum(each["count"] for each in shares(rxe)) == total(rxe)
