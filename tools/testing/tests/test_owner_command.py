# SPDX-License-Identifier: GPL-2.0
"""Owners in the command: their names, top, run and the metrics."""

import json
import re
import shlex
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.guest import wait_for
from lab.job import Job, in_cgroup
from lab.stalls import Stalls

from prometheus import promtool, value
from traffic import SLURM, by_owner, meanwhile, run_job, send, shares, total

pytestmark = pytest.mark.userspace
UID = "3f2a9c1e-0b5d-4e7a-8c11-9d0e6f4b2a77"
POD = f"/kubepods.slice/kubepods-pod{UID.replace('-', '_')}.slice"
HOST = "(host or unattributed)"


def add_pod(lab, name, uid=UID):
    lab.guest.run(f"mkdir -p /var/log/pods/{name}_{uid}")


def test_names_outlive_where_they_came_from(lab):
    guest, device = lab.guest, lab.mlx5()
    static, docker = "0123456789abcdef" * 2, "ab" * 32
    add_pod(lab, "ml_trainer-7")
    guest.run(f"set /var/lib/docker/containers/{docker} && mkdir -p $1 && "
              """echo '{"Name": "/web"}' >$1/config.v2.json""")
    run_job(device, lab.netns("cni-1"), 2, lab.cgroup(f"{POD}/cri-1.scope"))
    job, _ = run_job(device, lab.netns("red"), 4)
    for amount, cgroup in enumerate([
        f"/kubepods/burstable/pod{static}/c", f"/docker/{'cd' * 32}",
        f"/system.slice/docker-{docker}.scope",
    ], 3):
        run_job(device, None, 2 * amount, lab.cgroup(cgroup))
    expected = {"pod/ml/trainer-7": 2, "red": 4, f"pod/{static}": 6,
                "container/cdcdcdcdcdcd": 8, "container/web": 10}

    assert by_owner(device) == expected
    pod = device.owners()["pod/ml/trainer-7"]
    assert (pod["kind"], pod["pod_namespace"], pod["pod"], pod["pod_uid"],
            pod["netns"]) == ("netns", "ml", "trainer-7", UID, "cni-1")
    assert pod.keys() >= device.namespaces()[0].keys()

    guest.run("rm -r /var/log/pods /var/lib/docker && ip netns delete red")
    assert by_owner(device) == expected
    job.exit()
    wait_for(lambda: "red" not in device.owners(), "the end")
    text = guest.run("setpriv --reuid 65534 rdmastat metrics")
    assert value(text, "netns_packet_seq_err_total", netns="red") == 4
    assert value(text, "owner_info", pod="trainer-7", pod_namespace="ml") == 1
    guest.run("rm -r /run/rdmastat")
    assert by_owner(device)[f"pod/{UID}"] == 2


def test_names_stay_text(lab):
    guest, device = lab.guest, lab.mlx5()
    name, comm = '/a"b\\ \033[2J\u202e', 'x"\n\033[1m'
    guest.run(f"ln -sf /usr/local/bin/verbs-job {shlex.quote('/tmp/' + comm)}")
    job = Job(guest, device.name, launcher=in_cgroup(lab.cgroup(name))
              + " sh -c 'exec \"$0\" $2' " + shlex.quote("/tmp/" + comm))
    send(device, job, job.create(), 2)

    owner = device.owners()[name]
    assert (owner["cgroup"], owner["comm"]) == (name, comm)
    assert re.findall(r"(?m)^ *(\S+)", guest.run("rdmastat owner")) == [
        "link", "comm", "start", "packet_seq_err"]
    device.model.fail(job.create())
    run = f"{in_cgroup(name)} rdmastat run -a -- true 2>&1"
    for command in ("owner", "owner -a 0.05 1", "mr", "qp", "failures",
                    f"-V && {run}", "metrics"):
        text = guest.run(f"rdmastat {command}")
        assert "x1b[2J" in text and not set(text) & set("\033\u202e")
    assert promtool("check metrics", text) == ""
    row = guest.json("rdmastat -j top owner 0.05 1")[-1]
    assert row["who"] == f"{name} ({comm})"


def test_metrics_of_owners(lab):
    guest, device = lab.guest, lab.mlx5()
    job, qpn = run_job(device, None, 30, lab.cgroup(SLURM))
    device.model.traffic(qpn, local_ack_timeout_err=5, rx_read_requests=900)
    job.exit()
    lab.remove_cgroup(SLURM)
    run_job(device, None, 2, lab.cgroup(SLURM))

    text = guest.run("rdmastat metrics")
    assert promtool("check metrics", text) == ""
    first, second = (record["owner-id"] for record in shares(device)[1:])
    assert [value(text, "cgroup_packet_seq_err_total", cgroup=SLURM, id=each)
            for each in (first, second)] == [30, 2]
    assert value(text, "owner_errors_total", kind="cgroup", id=first) == 35
    assert value(text, "owner_info", id=first, owner="slurm/7", slurm_job=7,
                 user="root", comm="verbs-job") == 1
    assert value(text, "owner_end_time_seconds") > 0
    assert value(text, "sees_node") == 1

    time.sleep(2)
    assert len(guest.json("rdmastat -j owner --since 1m30s")) == 2
    assert len(guest.json("rdmastat -j owner --since 1")) == 1
    for wrong in "''", "m", "1h30", "-5s", "5w", "'1 h'":
        assert guest.attempt(f"rdmastat owner --since {wrong}").status == 2

    blind = guest.attempt("rdmastat metrics", lab.netns("exporter"))
    assert "not the initial network namespace" in blind.err
    assert value(blind.out, "sees_node") == value(blind.out, "healthy") == 0
    assert "rdmastat_port_" not in blind.out


def watch(guest, view, action):
    """The errors of each row of top, in all, while `action` runs."""
    top = guest.call("spawn", f"rdmastat -j top {view} 0.2", None)
    guest.call("converse", top, "")
    action()
    time.sleep(1)
    errors = {}
    for line in guest.call("finish", top, True)[1].splitlines()[:-1]:
        for row in json.loads(line):
            name = row.get("owner") or row["who"]
            errors[name] = errors.get(name, 0) + row.get("errors", 0)
    return errors


@pytest.mark.parametrize("view", ["owner", "container"])
def test_top_blames_the_host_for_nothing_of_others(lab, view):
    guest, device = lab.guest, lab.mlx5()
    busy = run_job(device, lab.netns("busy"), 0)
    device.model.delay = 0.005

    def die():
        job, qpn = run_job(device, lab.netns("brief"), 0)
        device.owners()
        send(device, job, qpn, 5000)
        job.exit()
        guest.run("ip netns delete brief")

    with (meanwhile(lambda: send(device, *busy, 100), 0.002),
          meanwhile(device.read)):
        errors = watch(guest, view, die)
    assert errors.pop(HOST) == 0
    assert sum(count for name, count in errors.items()
               if not name.startswith("busy")) > 5000

    host = run_job(device, None, 0, lab.cgroup(SLURM) * (view != "owner"))
    assert watch(guest, view, lambda: send(device, *host, 10))[HOST] > 0


def test_top_by_process_blames_the_host_for_nothing_either(lab):
    guest, device = lab.guest, lab.mlx5()
    device.auto("pid on")
    busy, stalls = run_job(device, None, 0), Stalls(guest)
    sets = "rdmastat:rdmastat_refresh_sets"

    def overtake():
        """Another reader refreshes the set while top is about to read it."""
        wait_for(lambda: stalls.holds(sets), "top")
        send(device, *busy, 1000)
        device.show()
        stalls.release(sets)

    def overtake_again():
        stalls.hold(sets)
        overtake()

    stalls.hold(sets)
    with ThreadPoolExecutor() as pool:
        at_first = pool.submit(overtake)
        errors = watch(guest, "process", overtake_again)
        at_first.result()
    assert errors.pop(HOST) < 0.01 and sum(errors.values()) > 0

    device.auto("off")
    host = run_job(device, None, 0)
    assert watch(guest, "process", lambda: send(device, *host, 10))[HOST] > 0


def test_soft_roce_gives_the_host_none_of_a_busy_owners(lab):
    device = lab.rxe()
    device.set_lifespan(0)
    run_job(device, None, 6)
    job, qpn = run_job(device, lab.netns("pod"), 0)
    with (meanwhile(lambda: send(device, job, qpn, 400), 0),
          meanwhile(device.read)):
        seen = [shares(device) for _ in range(15)]
    assert seen[-1][1]["count"] > seen[0][1]["count"]
    assert max(records[0]["count"] for records in seen) <= 6
    assert shares(device)[0]["count"] == 6


def test_a_pod_owns_the_device_that_it_is_given(lab):
    guest = lab.guest
    wait_for(lambda: not guest.attempt(
        "rdma system set netns exclusive").status, "exclusive mode")
    device = lab.mlx5()
    run_job(device, None, 2)[0].exit()
    run_job(device, None, 10, lab.cgroup(SLURM))
    device.model.port["np_cnp_sent"] += 1
    add_pod(lab, "ml_sriov")
    guest.run(f"rdma dev set {device.name} netns {lab.netns('pod')}")
    job, _ = run_job(device, "pod", 100, lab.cgroup(POD))
    device.model.port["np_cnp_sent"] += 7
    expected = {"slurm/7": 10, "pod/ml/sriov": 100}

    assert by_owner(device) == expected
    assert device.owners(f"-d {device.name}")["pod/ml/sriov"]["counters"][
        "np_cnp_sent"] == 7
    assert len(device.owners("--since 1h", "pod")) == 1
    text = guest.run("rdmastat metrics")
    assert value(text, "port_packet_seq_err_total",
                 ifindex=device.index) == 112
    assert value(text, "netns_packet_seq_err_total", netns="pod") == 100
    assert value(text, "healthy") == 1
    elsewhere = guest.attempt("rdmastat metrics", lab.netns("exporter"))
    assert value(elsewhere.out, "sees_node") == 0

    job.exit()
    guest.run("ip netns delete pod")
    wait_for(lambda: guest.list("/sys/class/infiniband")
             and by_owner(device, "") == {"slurm/7": 10}, "the device")
    assert by_owner(device) == expected
    assert (shares(device)[0]["count"], total(device)) == (2, 112)
    guest.run("rm -r /var/log/pods /run/rdmastat")


def test_run_prints_what_its_owner_gains(lab):
    guest, device = lab.guest, lab.rxe()
    device.set_lifespan(1000)
    other = run_job(device, None, 0, lab.cgroup("/other"))
    run_job(device, None, 100, lab.cgroup(SLURM))
    guest.run("chmod 666 /dev/infiniband/*")
    user = f"{in_cgroup(SLURM)} setpriv --reuid 65534"
    pingpong = "ibv_rc_pingpong -d rxe0 -g 1 -s 64 -n 5"
    script = (f"{pingpong} & until ss -Hltn | grep -q .; do sleep 0.1; done; "
              f"{pingpong} 127.0.0.1; wait; exit 3")

    with meanwhile(lambda: send(device, *other, 2), 0.2):
        result = guest.attempt(f"{user} rdmastat run -j -- sh -c '{script}'")
    gained, = json.loads(result.err)
    assert (result.status, gained["owner"]) == (3, "slurm/7")
    # Only a pause of the emulator can make it send again.
    assert (gained["counters"]["sent_pkts"] == 20
            or gained["counters"]["completer_retry_err"])
    assert result.out.count("5 iters") == 2

    inside = guest.attempt("rdmastat run -- true", lab.netns("pod"))
    assert (inside.status, inside.out) == (0, "")
    assert "used no RDMA device" in inside.err


def test_run_ends_as_its_command_does(stock):
    guest = stock.guest
    result = guest.attempt("echo in | rdmastat run -- sh -c 'cat; exit 9'")
    assert (result.status, result.out) == (9, "in\n")
    assert "not loaded" in result.err
    for command, status in {"run -- absent": 127, "run -- /etc": 126, "run": 2,
                            "run ls -a": 2, "run ls -- x": 2}.items():
        assert guest.attempt(f"rdmastat {command}").status == status

    guest.load()
    assert guest.attempt("exec rdmastat run -- sh -c 'kill -ALRM $$'"
                         ).status == -14
    pid = guest.call("spawn", "rdmastat run -- sh -c 'trap \"exit 5\" TERM; "
                     "echo ready; while :; do sleep 0.1; done' 2>&1", None)
    assert guest.call("converse", pid, "") == "ready\n"
    guest.run(f"kill {pid}")
    assert guest.call("finish", pid, False)[0] == 5
