# SPDX-License-Identifier: GPL-2.0
"""Each network namespace has counts of its own."""

import errno

import pytest

from lab.device import nonzero
from lab.guest import wait_for

from traffic import counter_of, run_job, send, total


@pytest.mark.kernel
@pytest.mark.covered
@pytest.mark.series
def test_each_reads_its_own(lab, device):
    red, blue = lab.netns("red"), lab.netns("blue")
    zeros = device.show(red)
    assert set(zeros.values()) == {0}
    assert not zeros.keys() & {"np_cnp_sent", "rx_icrc_encapsulated",
                               "link_downed"}

    jobs = [run_job(device, netns, amount) for netns, amount
            in ((None, 2), (red, 20), (red, 40), (blue, 200))]
    assert [total(device, netns) for netns in (red, blue, None)] == [
        60, 200, 262]
    assert [entry["lqpn"] for entry in device.sets(blue)] == [[jobs[3][1]]]
    assert len(device.sets()) == 2
    hidden = device.sets(red)[0]["cntn"]
    assert device.ask("STAT_GET", netns=blue, STAT_RES="RES_QP",
                      STAT_COUNTER_ID=hidden).errno == errno.ENOENT

    for job, _ in jobs:
        job.exit()
    assert [total(device, netns) for netns in (red, blue, None)] == [
        60, 200, 262]
    # iproute2 lets a set that has no QP through any filter on QPs.
    assert device.sets(filters="lqpn 99999") == []

    wait_for(lambda: device.status()["sets"] == 0, "the sets to go")
    assert total(device, red) == 60
    lab.guest.run("ip netns delete red")
    assert total(device) == 262
    assert total(device, lab.netns("red")) == 0


def test_generic_learns_what_sets_count(stock):
    """With no provider at any time, the driver is the only witness."""
    device = stock.mlx5(num_ports=2)
    stock.guest.load()
    run_job(device, stock.netns("pod"), 10)
    values = device.show("pod")
    assert nonzero(values) == {"packet_seq_err": 10}
    assert "out_of_buffer" in values and "np_cnp_sent" not in values


def test_total_stays_whole_under_binding(lab, device):
    pod, other = lab.netns("pod"), lab.netns("other")
    job, qpn = run_job(device, pod, 2)
    _, host_qpn = run_job(device, None, 1000)
    _, other_qpn = run_job(device, other, 2000)
    home = device.sets(pod)[0]["cntn"]

    cntn = device.bind(qpn)
    send(device, job, qpn, 4)
    for stranger in host_qpn, other_qpn:
        for target in cntn, home:
            reply = device.try_bind(stranger, target)
            assert reply.errno == errno.EINVAL
            assert "namespaces" in reply.message
    device.unbind(qpn, cntn)
    send(device, job, qpn, 8)
    assert device.try_unbind(qpn, home).errno == errno.EINVAL
    assert total(device, pod) == 14

    device.auto("type on")
    for netns in pod, other, None:
        run_job(device, netns, 100)
    assert len(device.sets(pod, "qp-type RC")) == 1
    assert len(device.sets(None, "qp-type RC")) == 3
    assert [total(device, netns) for netns in (pod, other, None)] == [
        114, 2100, 3314]


@pytest.mark.lifetime
@pytest.mark.kernel
@pytest.mark.covered
def test_running_jobs_are_taken_in(stock):
    pod = stock.netns("pod")
    jobs = {device: run_job(device, pod, 1000) for device in stock.devices()}
    late = {device: jobs[device][0].create("init") for device in jobs}
    host = {device: run_job(device, None, 0) for device in jobs}
    stock.guest.load()

    for device, (job, qpn) in jobs.items():
        early = [qpn] if device.model else [qpn, late[device]]
        wait_for(lambda: [entry["lqpn"] for entry in device.sets()] == [early],
                 "the QPs to be taken in")
        job.move(late[device], "rts")
        send(device, job, qpn, 2)
        send(device, job, late[device], 4)
        send(device, *host[device], 100)
        assert (total(device, pod), total(device)) == (6, 1106)


@pytest.mark.lifetime
@pytest.mark.kernel
@pytest.mark.parametrize("mode", ["auto", "manual"])
def test_stocks_mixed_set_is_split_at_load(stock, mode):
    device, pod = stock.mlx5(), stock.netns("pod")
    device.auto("type on" if mode == "auto" else "off")
    job, qpn = run_job(device, pod, 2)
    host, host_qpn = run_job(device, None, 0)
    if mode == "manual":
        device.bind(host_qpn, device.bind(qpn))
    send(device, host, host_qpn, 1000)
    assert len(device.sets()) == 1
    stock.guest.load()
    wait_for(lambda: len(device.sets()) == 2, "the set to be split")
    send(device, job, qpn, 4)
    send(device, host, host_qpn, 100)
    assert (total(device, pod), total(device)) == (4, 1106)


@pytest.mark.kernel
@pytest.mark.covered
def test_totals_survive_a_reload(lab):
    device, pod = lab.mlx5(), lab.netns("pod")
    job, qpn = run_job(device, pod, 10)
    for reload in (lambda: lab.guest.run("rmmod rdmastat_mlx5"),
                   lambda: lab.guest.run("modprobe rdmastat_mlx5"),
                   lambda: (lab.guest.unload(), lab.guest.load())):
        expected = total(device, pod) + 2
        reload()
        send(device, job, qpn, 2)
        assert total(device, pod) == total(device) == expected
    device.auto("type on")


@pytest.mark.covered
def test_qp_outlives_its_namespace(lab, device):
    job, qpn = run_job(device, lab.netns("pod"), 2)
    job.ask("go-home")
    lab.guest.run("ip netns delete pod")
    wait_for(lambda: "inode" not in device.namespaces()[0], "the exit")
    send(device, job, qpn, 4)
    assert device.namespaces()[0]["counters"][counter_of(device)] == 6
    job.exit()
    wait_for(lambda: not device.namespaces(), "the account to close")
    assert total(device) == 6


@pytest.mark.parametrize("limit", ["reserve", "firmware"])
@pytest.mark.covered
def test_running_out_of_sets(lab, limit):
    lab.expect_log("no set for a QP|ALLOC_Q_COUNTER")
    device = lab.mlx5(max_qp_cnt=18)
    lab.reserve(16)
    model = device.model
    first, _ = run_job(device, lab.netns("first"), 2)
    if limit == "firmware":
        lab.reserve(0)
        model.capabilities["max_qp_cnt"] = 2

    job, qpn = run_job(device, lab.netns("second"), 10)
    assert (total(device, "first"), total(device)) == (2, 12)
    assert device.show("second") == {}
    missed, = (entry for entry in device.namespaces()
               if entry["netns"] == "second")
    assert (missed["missed_binds"], missed["uncounted_qps"],
            missed["counters"]) == (1, 1, {})
    assert "missed_binds 1" in lab.guest.run("rdmastat netns")

    if limit == "reserve":
        admin = device.job()
        for spare in admin.create_many(16):
            device.bind(spare)
        assert device.try_bind(admin.create()).errno == errno.ENOMEM
        admin.exit()

    first.exit()
    wait_for(lambda: model.qps[qpn].counter_set != model.default_set,
             "the set to be lent on")
    send(device, job, qpn, 4)
    assert device.show("second") == {"packet_seq_err": 4}
    assert (total(device, "first"), total(device)) == (2, 16)


@pytest.mark.slow
def test_port_read_costs_a_command_a_set(stock):
    device = stock.mlx5(max_qp_cnt=255)
    model = device.model
    pod = stock.netns("pod")
    job = device.job()
    for qpn in job.create_many(127):
        device.bind(qpn)
    device.bind(device.job(pod).create())

    def cost(netns=None):
        before = model.count_queries()
        values = device.read(netns)
        return model.count_queries() - before, len(values)

    commands, length = cost()
    assert commands == 3 + 128 * length
    stock.guest.load()
    device.set_lifespan(0)
    device.read()
    assert cost() == (131, length)
    assert cost(pod)[0] == 1


@pytest.mark.parametrize("kind", ["netns", "cgroup"])
@pytest.mark.covered
def test_a_counted_qp_costs_no_further_command(stock, kind):
    device = stock.mlx5()
    job = (device.job(stock.netns("pod")) if kind == "netns"
           else device.job(cgroup=stock.cgroup("/job")))
    cycles = 20

    def cost():
        job.create()
        device.model.commands.clear()
        job.ask("time-cycles", cycles)
        commands = device.model.commands.copy()
        # The poll for wraps may fall in here, but not into every cycle.
        for query in device.model.queries:
            assert commands.pop(query, 0) < cycles
        return commands

    stocks = cost()
    assert stocks["CREATE_QP"] == stocks["DESTROY_QP"] == cycles
    stock.guest.load()
    assert cost() == stocks
    assert [owner["qps"] for owner in device.owners().values()] == [2]


@pytest.mark.slow
@pytest.mark.parametrize("kind", [
    "rxe", pytest.param("mlx5", marks=pytest.mark.everything)])
def test_ten_thousand_qps_in_one_set(lab, kind):
    device = getattr(lab, kind)()
    lab.spoilt = kind == "mlx5"
    job, first = run_job(device, lab.netns("pod"), 10)
    qpns = [first] + job.create_many(9999, "init")
    entries = device.sets()
    assert sorted(qpn for entry in entries for qpn in entry["lqpn"]) == sorted(
        qpns)
    assert len({entry["cntn"] for entry in entries}) == 1
    assert sum(entry.get(counter_of(device), 0) for entry in entries) == 10
