# SPDX-License-Identifier: GPL-2.0
"""Applications' flow counters."""

import errno

import pytest

from lab.device import outlast_default_lifespan
from lab.guest import wait_for

PACKETS, BYTES = 7, 9000


@pytest.fixture
def mlx5(lab):
    return lab.mlx5(roce=True)


def listed(device, netns=None):
    outlast_default_lifespan()
    return device.guest.json("rdmastat -j flow", netns)


def values(device):
    record, = listed(device)
    return {name: record[name] for name in ("packets", "bytes")
            if name in record}


def count(device):
    for counts in device.model.flow_counters.values():
        counts.update(packets=PACKETS, bytes=BYTES)


def counted_flow(device, slots, netns=None):
    job = device.job(netns)
    qpn = job.create("init", "raw")
    counters, = job.ask("counters", slots)
    flow, = job.ask("flow", qpn, counters)
    return job, qpn, counters, flow


@pytest.mark.covered
def test_slots_in_any_arrangement(mlx5):
    both = {"packets": PACKETS, "bytes": BYTES}
    for slots, expected in {
        "p0 b1": both, "b0 p1": both, "p900 b5": both, "p0 p3 b1 b2": both,
        "p1 b0 p1": both, "p1023": {"packets": PACKETS},
        "b2": {"bytes": BYTES}, "p0 b0": {}, "p0 b1 b0": {}, "p0 b1024": {},
    }.items():
        job, _, counters, _ = counted_flow(mlx5, slots)
        count(mlx5)
        own = [0] * 1025
        for word in slots.split():
            own[int(word[1:])] += PACKETS if word[0] == "p" else BYTES

        before = mlx5.model.commands["QUERY_FLOW_COUNTER"]
        assert values(mlx5) == expected, slots
        assert (mlx5.model.commands["QUERY_FLOW_COUNTER"] - before
                == bool(expected))
        assert job.ask("read-counters", counters, 1025) == own
        job.exit()


def test_one_object_and_many_flows(lab, mlx5):
    job = mlx5.job(lab.netns("pod"))
    first, second = job.create_many(2, "init", "raw")
    counters, = job.ask("counters", "p0 b1")
    assert (listed(mlx5)[0]["flows"], values(mlx5)) == (0, {})

    flows = [job.ask("flow", qpn, counters)[0]
             for qpn in (second, first, second)]
    count(mlx5)
    record, = listed(mlx5)
    assert record.items() >= {
        "ifname": mlx5.name, "pid": job.pid, "comm": "verbs-job",
        "netns": "pod", "lqpn": [first, second], "qps": 2, "flows": 3}.items()
    assert [record["packets"], record["bytes"]] == job.ask(
        "read-counters", counters, 2) == [PACKETS, BYTES]
    assert lab.guest.run("rdmastat flow").endswith(
        f" lqpn {first},{second} flows 3 packets {PACKETS} bytes {BYTES}\n")

    for flow in flows:
        assert values(mlx5)
        job.ask("destroy-flow", flow)
    before = mlx5.model.commands["QUERY_FLOW_COUNTER"]
    assert (listed(mlx5)[0]["lqpn"], values(mlx5)) == ([], {})
    assert mlx5.model.commands["QUERY_FLOW_COUNTER"] == before

    flow, = job.ask("flow", first, counters)
    assert values(mlx5) == {"packets": PACKETS, "bytes": BYTES}
    job.ask("destroy-flow", flow)
    job.ask("destroy-counters", counters)
    assert listed(mlx5) == []


def test_flow_that_the_driver_does_not_count(mlx5):
    job = mlx5.job()
    counters, = job.ask("counters", "p0 b1")
    job.ask("flow", job.create("init", "raw"), counters, "sniffer")
    assert (listed(mlx5)[0]["flows"], values(mlx5)) == (0, {})


@pytest.mark.kernel
@pytest.mark.covered
@pytest.mark.series
def test_each_sees_its_own(lab, mlx5):
    pids = {netns: counted_flow(mlx5, "p0", netns)[0].pid
            for netns in (None, lab.netns("red"), lab.netns("blue"))}
    assert [record["pid"] for record in listed(mlx5)] == list(pids.values())
    before = mlx5.model.commands["QUERY_FLOW_COUNTER"]
    assert [record["pid"] for record in listed(mlx5, "red")] == [pids["red"]]
    assert mlx5.model.commands["QUERY_FLOW_COUNTER"] == before + 1


@pytest.mark.kernel
@pytest.mark.covered
def test_bad_binding_data_gets_the_drivers_error(stock):
    device = stock.mlx5(roce=True)

    def attempts():
        job = device.job()
        qpn = job.create("init", "raw")
        job.ask("counters", "")
        # The kernel hands out the lowest free handle.
        handle = job.ask("next-handle")[0] - 1
        return job, qpn, handle, [
            job.ask("raw-flow", qpn, handle, *data)[0]
            for data in ((2, 1, 0), (1, 9000, 0), (1, 1, 2), (0, 0, 0),
                         (0, 1, 0), (1, 2**32 - 1, 0))]

    job, _, _, expected = attempts()
    assert set(expected) == {errno.EINVAL, errno.EOPNOTSUPP}
    job.exit()
    stock.guest.load()
    job, qpn, handle, errors = attempts()
    assert errors == expected
    assert (listed(device)[0]["flows"], values(device)) == (0, {})
    assert not device.model.flow_counters

    assert job.ask("raw-flow", qpn, handle, 1, 1, 0) == [0]
    count(device)
    assert values(device) == {"packets": PACKETS}


@pytest.mark.covered
def test_without_the_provider_nothing_is_guessed(lab, mlx5):
    lab.guest.run("rmmod rdmastat_mlx5")
    counted_flow(mlx5, "p0 b1")
    assert (listed(mlx5)[0]["flows"], values(mlx5)) == (1, {})


@pytest.mark.smp
@pytest.mark.parametrize("ending", ["destroy-flow", "exit"])
def test_last_flow_goes_during_a_read(lab, mlx5, ending):
    guest, model = lab.guest, mlx5.model
    job, _, _, flow = counted_flow(mlx5, "p0 b1")
    model.silence()
    assert values(mlx5) == {}
    assert model.unanswered == 1
    model.after(0.5, model.heal)
    job.exit() if ending == "exit" else job.ask(ending, flow)
    assert not model.unanswered

    mlx5.set_lifespan(0)
    model.delay = 0.005
    guest.call("spawn", "sh -c 'while :; do rdmastat flow; done' "
               ">/dev/null 2>&1", None)
    for _ in range(3):
        job, qpn, counters, flow = counted_flow(mlx5, "p0 b1")
        for _ in range(10):
            job.ask("destroy-flow", flow)
            flow, = job.ask("flow", qpn, counters)
        job.exit()
    wait_for(lambda: not any(r["flows"] for r in listed(mlx5)), "the exit")
