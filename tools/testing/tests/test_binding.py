# SPDX-License-Identifier: GPL-2.0
"""Every form of `rdma stat qp`."""

import errno
import time

import pytest

from lab.device import counters, nonzero
from lab.guest import wait_for

from traffic import counter_of, run_job, send, total

AUTO = 1


def binding_story(device):
    """Good and bad requests, and the raw replies to them."""
    job = device.job()
    a, b, c = job.create_many(3)
    idle = job.create("reset")
    replies = []

    def note(reply):
        assert not reply.errno or reply.message or not device.guest.modules()
        replies.append((reply.errno, reply.records))
        return reply

    def look():
        time.sleep(0.025)
        note(device.ask("STAT_GET"))
        note(device.ask("STAT_GET", STAT_RES="RES_QP", STAT_MODE=2))
        note(device.ask("STAT_GET", STAT_RES="RES_QP", dump=True))

    def auto(mask):
        note(device.ask("STAT_SET", STAT_RES="RES_QP", STAT_MODE=AUTO,
                        STAT_AUTO_MODE_MASK=mask))
        look()

    look()
    first = note(device.try_bind(a)).records[0]["STAT_COUNTER_ID"]
    for qpn, cntn in ((b, first), (b, first), (idle, first), (1, first),
                      (c, None)):
        note(device.try_bind(qpn, cntn))
    device.model.traffic(a, out_of_buffer=5)
    device.model.traffic(c, duplicate_request=7)
    note(device.ask("STAT_GET", STAT_RES="RES_QP", STAT_COUNTER_ID=first))
    auto(1)
    for qpn, cntn in (c, first), (a, first), (a, first), (b, first):
        note(device.try_unbind(qpn, cntn))
    note(device.try_bind(a, first))
    job.destroy(c)
    look()
    for qpn in a, b, idle:
        job.destroy(qpn)
    job.ask("reopen")
    wait_for(lambda: len(device.model.sets) == 1, "the sets to go")

    loose = job.create()
    auto(3)
    made = job.create_many(2) + [job.create(kind="ud")]
    device.model.traffic(made[2], out_of_buffer=11)
    note(device.try_bind(loose))
    note(device.try_unbind(made[0], first))
    for mask in 3, 1, 0:
        auto(mask)
    note(device.try_unbind(made[0], device.model.qps[made[0]].counter_set))
    look()
    job.exit()
    look()

    # This comes last, as older kernels then count one set too many for good.
    twice = device.job().create()
    device.bind(twice)
    note(device.try_bind(twice))
    return anonymous(replies, device, job, a)


def anonymous(value, device, job, first_qpn):
    """Without what differs between two runs on two devices."""
    if isinstance(value, (list, tuple)):
        return [anonymous(item, device, job, first_qpn) for item in value]
    if not isinstance(value, dict):
        return value
    base = {"DEV_INDEX": device.index, "RES_PID": job.pid,
            "RES_LQPN": first_qpn}
    return {key: item - base[key] if key in base
            else anonymous(item, device, job, first_qpn)
            for key, item in value.items() if key != "DEV_NAME"}


@pytest.mark.kernel
@pytest.mark.series
def test_replies_match_stock(stock):
    expected = binding_story(stock.mlx5())
    assert {reply[0] for reply in expected} == {
        0, errno.EINVAL, errno.ENOMEM, errno.ENOENT, errno.EBUSY}
    stock.guest.load()
    assert binding_story(stock.mlx5()) == expected
    device = stock.mlx5()
    stock.guest.run("rmmod rdmastat_mlx5")
    assert binding_story(device) == expected


@pytest.mark.covered
def test_by_hand(device):
    guest, name = device.guest, counter_of(device)
    job = device.job()
    a, b, c = job.create_many(3)
    send(device, job, a, 2)

    guest.run(f"rdma stat qp bind {device.link} lqpn {a}")
    cntn = device.sets()[0]["cntn"]
    for qpn in b, c:
        guest.run(f"rdma stat qp bind {device.link} lqpn {qpn} cntn {cntn}")
        send(device, job, qpn, 10)
    device.unbind(c, cntn)
    send(device, job, c, 100)
    only, = device.sets()
    assert (only["lqpn"], only[name]) == ([a, b], 20)

    # iproute2 takes its sequence numbers from the clock, and mixes them up
    # if a second ends during this command.
    guest.run("until date +%N | grep -q '^[0-3]'; do :; done; "
              f"rdma stat qp unbind {device.link} cntn {cntn}")
    assert device.sets() == []
    assert total(device) == 122


@pytest.mark.kernel
@pytest.mark.covered
def test_auto_mode_and_filters(device):
    mode = f"rdma -j stat qp mode {device.link}"
    device.auto("type,pid on")
    assert "type,pid" in device.guest.json(mode)[0]["mode"]
    one, two = device.job(), device.job()
    rc, ud = one.create_many(2), one.create(kind="ud")
    other = two.create()
    send(device, one, rc[0], 4)
    send(device, one, rc[1], 6)

    def listed(filters=""):
        return sorted(entry["lqpn"] for entry in device.sets(None, filters))

    assert listed() == [rc, [ud], [other]]
    assert listed(f"pid {two.pid}") == [[other]]
    assert listed("qp-type UD") == listed(f"lqpn {ud}") == [[ud]]
    entry, = device.sets(None, f"pid {one.pid} qp-type RC")
    assert (entry["comm"], entry[counter_of(device)]) == ("verbs-job", 10)
    assert listed(f"cntn {entry['cntn']}") == [rc]

    device.auto("off")
    assert "off" in device.guest.json(mode)[0]["mode"]
    one.create()
    assert len(listed()) == 3
    one.exit()
    two.exit()
    assert (listed(), total(device)) == ([], 10)
    device.auto("pid on")


@pytest.mark.kernel
@pytest.mark.series
def test_what_rxe_headers_tell(lab):
    device = lab.rxe()
    lab.expect_log("non-flush error status")
    job = device.job()
    pairs = [job.create_pair() for _ in range(3)]
    asking, answering = device.bind(pairs[0][0]), device.bind(pairs[0][1])
    for source, target in pairs[1:]:
        device.bind(source, asking)
        device.bind(target, answering)

    job.transfer(*pairs[0], "send", 5, 2048)
    job.transfer(*pairs[0], "write", 4, 100)
    job.transfer(*pairs[0], "read", 3, 100)
    job.transfer(*pairs[0], "atomic", 2, 8)
    job.transfer(*pairs[1], "forbidden", 1, 8)
    job.transfer(*pairs[2], "unexpected", 1, 8)

    # IP, UDP, BTH and checksum; then extension headers and payload.
    base = 20 + 8 + 12 + 4
    out = 21 * base + 5 * 2048 + 4 * 116 + 3 * 16 + 2 * 28 + 24 + 8
    back = 16 * base + 16 * 4 + 3 * 100 + 2 * 8
    requests = {"pkts": 21, "bytes": out, "sends": 6, "writes": 5, "reads": 3,
                "atomics": 2}
    answers = {"pkts": 16, "bytes": back, "naks": 1}

    def named(way, counts):
        return {f"{way}_{name}": count for name, count in counts.items()}

    first, second = (nonzero(counters(entry)) for entry in device.sets())
    assert first == (named("sent", requests) | named("rcvd", answers)
                     | {"rcvd_rnr_err": 1, "retry_rnr_exceeded_err": 1})
    assert second == (named("rcvd", requests) | named("sent", answers)
                      | {"send_rnr_err": 1})

    port = device.show()
    for name in port.keys() & (first.keys() | second.keys()):
        assert port[name] == first.get(name, 0) + second.get(name, 0), name


@pytest.mark.covered
def test_rxe_packet_probes_are_armed_only_for_a_set(lab):
    def armed():
        hooked = lab.guest.read("/sys/kernel/tracing/enabled_functions")
        return sum("_pkt " in line or "_packet " in line
                   for line in hooked.splitlines() if "[rdma_rxe]" in line)

    device = lab.rxe()
    job, qpn = run_job(device, None, 2)
    assert armed() == 0
    device.bind(qpn)
    assert armed() >= 3
    job.exit()
    wait_for(lambda: armed() == 0, "the probes to go")


@pytest.mark.parametrize("provider", [True, False], ids=["mlx5", "generic"])
@pytest.mark.parametrize("ending", ["rts", "reset", "destroy"])
@pytest.mark.covered
def test_set_stays_while_hardware_counts_in_it(lab, provider, ending):
    device = lab.mlx5()
    model = device.model
    if not provider:
        lab.guest.run("rmmod rdmastat_mlx5")
    job = device.job()
    qpn = job.create("reset")
    cntn = device.bind(qpn)
    job.move(qpn, "rtr")

    device.unbind(qpn, cntn)
    assert device.sets() == []
    assert model.qps[qpn].counter_set == cntn
    send(device, job, qpn, 6)
    assert total(device) == 6
    assert device.bind(job.create()) != cntn
    send(device, job, qpn, 4)

    if ending == "destroy":
        job.destroy(qpn)
    else:
        job.move(qpn, ending)
    assert device.bind(job.create()) == cntn
    job.exit()
    wait_for(lambda: cntn not in model.sets, "the set to go")
    assert total(device) == 10


@pytest.mark.covered
def test_bind_before_rts_takes_effect_there(lab):
    device = lab.mlx5()
    job = device.job()
    qpn = job.create("rtr")
    device.bind(qpn)
    send(device, job, qpn, 6)
    job.move(qpn, "rts")
    send(device, job, qpn, 4)
    assert (device.sets()[0]["packet_seq_err"], total(device)) == (4, 10)


@pytest.mark.kernel
@pytest.mark.covered
def test_refused_bind_changes_nothing(lab):
    device = lab.mlx5()
    lab.expect_log("RTS2RTS_QP")
    job, qpn = run_job(device, lab.netns("pod"), 2)
    before = device.sets()
    device.model.refused = {"RTS2RTS_QP"}
    assert device.try_bind(qpn).errno == errno.ENOMEM
    send(device, job, qpn, 2)
    assert [entry["lqpn"] for entry in device.sets()] == [before[0]["lqpn"]]
    assert total(device, "pod") == 4
    assert len(device.model.sets) == 2


@pytest.mark.lifetime
@pytest.mark.kernel
@pytest.mark.covered
def test_sets_and_mode_pass_between_stock_and_us(stock):
    guest, device = stock.guest, stock.mlx5()
    device.auto("type,pid on")
    run_job(device, None, 2)[0].exit()
    job, qpn = run_job(device, None, 10)

    def seen():
        return (device.sets(), device.show(), device.files(),
                guest.run("rdma stat qp mode"))

    before = seen()
    guest.load()
    assert seen() == before
    assert [entry["lqpn"] for entry in device.sets()] == [[qpn]]
    second = job.create()
    assert [entry["lqpn"] for entry in device.sets()] == [[qpn, second]]
    run_job(device, None, 100)[0].exit()
    ours, _ = run_job(device, None, 1000)

    before = seen()
    guest.unload()
    assert seen() == before
    ours.create()
    assert len(device.sets()) == 2
    job.exit()
    ours.exit()
    assert (device.sets(), total(device)) == ([], 1112)
    device.auto("type on")
