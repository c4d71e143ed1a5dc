# SPDX-License-Identifier: GPL-2.0
"""A model of mlx5 firmware: its objects, QPs and counters."""

import collections
import itertools
import zlib
from dataclasses import dataclass

from . import mlx5_caps, mlx5_ifc
from .build import Kernel
from .firmware import require
from .mlx5_device import Mlx5Device
from .mlx5_link import CHANGES, PORT_CHANGE, Link
from .mlx5_steering import Steering

Counts = collections.Counter[str]

RESET, INIT, RTR, RTS, SEND_ERROR, ERROR = 0, 1, 2, 3, 4, 6
UNRELIABLE = {1, 2}  # UC and UD
TRANSITIONS = {
    "RST2INIT_QP": (RESET, INIT), "INIT2INIT_QP": (INIT, INIT),
    "INIT2RTR_QP": (INIT, RTR), "RTR2RTS_QP": (RTR, RTS),
    "RTS2RTS_QP": (RTS, RTS), "2ERR_QP": (None, ERROR),
    "2RST_QP": (None, RESET), "SQERR2RTS_QP": (SEND_ERROR, RTS),
}
CHANGE_COUNTER_SET = 1 << 25
DC_TARGET, DCT_DRAINED = 6, 0x1c
SHARED_UID = 0xffff
EXTENDED_ETHERNET_GROUP = 5
EXCEEDS_LIMIT, BAD_RESOURCE, BAD_QP_STATE = 0x08, 0x05, 0x10
# Older headers lack these: qpc_extension and qp_error_syndrome among the
# capabilities, and the vendor's and the CQE's syndrome in QUERY_QP's reply.
SYNDROME_CAPABILITIES, SYNDROMES = (0x122, 0x273), 0x11e
# What each way of failing leaves: a syndrome, the counters that rise beside
# that of CQEs, and for a responder an event.
FAILURES = {
    "retries": (0x15, ["req_transport_retries_exceeded"], 0),
    "not ready": (0x16, ["req_rnr_retries_exceeded"], 0),
    "wrong rkey": (0x13, ["req_remote_access_errors"], 0),
    "wrong lkey": (0x04, [], 0),
    "peer's wrong rkey": (0x13, ["resp_remote_access_errors"], 0x11),
}
VENDOR_SYNDROME = 0x81
# Not from 1, so that nobody gets by with guessing the default set.
SET_IDS = [*range(7, 256), *range(1, 7)]

# These need no more than an id, which is in the third word both ways.
OBJECTS = {"UAR", "PD", "XRCD", "TRANSPORT_DOMAIN", "MKEY", "CQ", "UMEM",
           "TIS", "TIR", "SQ", "RQ", "SRQ", "RMP", "XRC_SRQ", "UCTX", "RQT"}
SHARED_NUMBERS = {"RMP": "SRQ", "XRC_SRQ": "SRQ", "SQ": "QP", "RQ": "QP",
                  "DCT": "QP"}
# These succeed with a reply of zeros.
TRIVIAL = {
    "ENABLE_HCA", "DISABLE_HCA", "SET_ISSI", "QUERY_PAGES", "INIT_HCA",
    "TEARDOWN_HCA", "SET_HCA_CAP", "QUERY_ADAPTER", "ACCESS_REG", "NOP",
    "QUERY_SPECIAL_CONTEXTS", "MODIFY_NIC_VPORT_CONTEXT", "SET_ROCE_ADDRESS",
    "MODIFY_SQ", "MODIFY_RQ", "MODIFY_TIS",
    "MAD_IFC", "MANAGE_PAGES", "MODIFY_CQ",
}
# The fields of a set that no driver shows.
RARE_FIELDS = """req_local_length_error resp_local_qp_error
    local_operation_error resp_local_protection req_local_protection
    req_mw_binding req_bad_response resp_remote_invalid_request
    req_remote_operation_errors cq_overflow""".split()
VPORT_FIELDS = {
    f"{way}_vport_rdma_{cast}_{unit}": f"{traffic}_ib_{cast}.{field}"
    for cast in ("unicast", "multicast")
    for way, traffic in (("rx", "received"), ("tx", "transmitted"))
    for unit, field in (("packets", "packets"), ("bytes", "octets"))
}


@dataclass
class QueuePair:
    service: int
    state: int = RESET
    counter_set: int = 0
    peer_lid: int = 0
    peer_gid: int = 0
    peer_qpn: int = 0
    acked_psn: int = 0
    syndrome: int = 0


class Mlx5(Mlx5Device):
    """`port` and each of `sets` hold counts, by the names that users see.

    An InfiniBand port is active, so QPs can reach RTS. A RoCE port is down,
    so only those of DEVX can. `qps` has the DCTs too.
    """

    queries = frozenset({"QUERY_Q_COUNTER", "QUERY_CONG_STATISTICS", "PPCNT",
                         "QUERY_VPORT_COUNTER", "QUERY_FLOW_COUNTER"})
    _guids = itertools.count(0x0002c90300000010, 0x10)

    def __init__(self, kernel: Kernel, roce: bool = False, icrc: bool = True,
                 syndromes: bool = True, **capabilities: int) -> None:
        super().__init__(mlx5_ifc.load(kernel.header("linux/mlx5/mlx5_ifc.h")))
        self.capabilities = (mlx5_caps.GENERAL | {"port_type": int(roce)}
                             | capabilities)
        self.icrc, self.syndromes = icrc, syndromes
        self._gone_qps: set[int] = set()
        self.guid = next(self._guids)
        self.port: Counts = collections.Counter()
        self.sets: dict[int, Counts] = {}
        self.flow_counters: dict[int, Counts] = {}
        self.qps: dict[int, QueuePair] = {}
        self.objects: dict[str, set[int]] = collections.defaultdict(set)
        self.default_sets: list[int] = []  # by port, from the first
        self.links = collections.defaultdict[int, Link](Link)
        self._set_uids: dict[int, int] = {}
        self.shares_sets = True  # or a user's command may name only its own
        self.steering = Steering(self.ifc)
        self.transcript: list[tuple[str, bytes]] | None = None
        self._ids = collections.defaultdict[str, "itertools.count[int]"](
            lambda: itertools.count(0x10))
        self.q_fields = self.ifc.fields("query_q_counter_out")[2:]
        self.congestion_fields = [
            name.removesuffix("_high")
            for name in self.ifc.fields("query_cong_statistics_out")
            if name.endswith("_high")]

    @property
    def default_set(self) -> int:
        return self.default_sets[0]

    @property
    def link(self) -> Link:
        return self.links[1]

    def forget_all(self) -> None:
        for objects in (self.sets, self.qps, self.objects, self.flow_counters,
                        self.port, self.links):
            objects.clear()
        self.steering = Steering(self.ifc)

    def fill(self, salt: int = 0) -> None:
        """Raise each counter that a driver shows, by an amount of its own."""
        def amount(name: str) -> int:
            return zlib.crc32(f"{self.guid} {salt} {name}".encode()) >> 8

        with self.lock:
            for name in set(self.q_fields) - set(RARE_FIELDS):
                self.sets[self.default_set][name] += amount(name)
            for name in [*self.congestion_fields, *VPORT_FIELDS,
                         "rx_icrc_encapsulated"]:
                self.port[name] += amount(name) * 0x10001

    def traffic(self, qpn: int, **counts: int) -> None:
        """Charge events to whichever set the hardware has for a QP."""
        with self.lock:
            assert self.qps[qpn].state != RESET
            self._counts_of(self.qps[qpn]).update(counts)

    def packets(self, qpn: int, way: str, count: int, size: int) -> None:
        """Have a QP send ("tx") or receive ("rx") through the flow tables."""
        with self.lock:
            assert self.qps[qpn].state != RESET
            for number in self.steering.counters(way, qpn):
                self.flow_counters[number].update(packets=count,
                                                  bytes=count * size)

    def _counts_of(self, qp: QueuePair) -> Counts:
        """Set 0 is none."""
        return (self.sets[qp.counter_set] if qp.counter_set
                else collections.Counter())

    def announce(self, state: int, port: int = 1) -> None:
        """Change a link's state, and tell the driver."""
        with self.lock:
            self.links[port].enter(state)
            for queue in self.listeners(PORT_CHANGE):
                self.post_event(queue, PORT_CHANGE,
                                bytes([0] * 8 + [port << 4]), CHANGES[state])

    def acknowledge(self, qpn: int, packets: int = 1) -> None:
        with self.lock:
            self.qps[qpn].acked_psn += packets

    def fail(self, qpn: int, how: str = "retries", flushed: int = 3) -> None:
        """Put a QP in error. Each request after the bad one is flushed."""
        syndrome, counters, event = FAILURES[how]
        side = "resp" if event else "req"
        with self.lock:
            qp = self.qps[qpn]
            assert qp.state in (RTR, RTS)
            qp.syndrome = syndrome
            qp.state = (SEND_ERROR if qp.service in UNRELIABLE and not event
                        else ERROR)
            self._counts_of(qp).update(dict.fromkeys(counters, 1) | {
                f"{side}_cqe_error": flushed + (not event),
                f"{side}_cqe_flush_error": flushed})
            for queue in self.listeners(event) if event else ():
                self.post_event(queue, event, bytes(24) + qpn.to_bytes(4))

    def execute(self, name: str, request: bytes, reply: bytearray) -> None:
        verb, _, kind = name.partition("_")
        handler = (getattr(self, f"_{name.lower()}", None)
                   or getattr(self.steering, name.lower(), None))
        if self.transcript is not None:
            self.transcript.append((name, request))
        if name in TRANSITIONS:
            self._modify_qp(name, request, reply)
        elif handler:
            handler(request, reply)
        elif verb in ("ALLOC", "CREATE") and kind in OBJECTS:
            self._make(kind, reply)
        elif verb in ("DEALLOC", "DESTROY") and kind in OBJECTS:
            self._unmake(kind, request)
        else:
            require(name in TRIVIAL, "an unknown command")

    def _make(self, kind: str, reply: bytearray) -> int:
        number = next(self._ids[SHARED_NUMBERS.get(kind, kind)])
        self.objects[kind].add(number)
        reply[8:12] = number.to_bytes(4)
        return number

    def _find(self, kind: str, request: bytes, offset: int = 8) -> int:
        number = int.from_bytes(request[offset + 1:offset + 4])
        require(number in self.objects[kind], f"no {kind} {number:#x}")
        return number

    def _unmake(self, kind: str, request: bytes, offset: int = 8) -> int:
        number = self._find(kind, request, offset)
        self.objects[kind].remove(number)
        return number

    def _check_query(self, layout: str, request: bytes,
                     reply: bytearray) -> None:
        require(len(request) == self.ifc.size(f"{layout}_in")
                and len(reply) == self.ifc.size(f"{layout}_out"),
                "a request or reply of the wrong size")
        require(not self.ifc.get(request, f"{layout}_in.clear"),
                "the counters would be cleared")

    def _put_all(self, reply: bytearray, start: int, layout: str,
                 values: dict[str, int]) -> None:
        part = bytearray(self.ifc.size(layout))
        for name, value in values.items():
            self.ifc.put(part, f"{layout}.{name}", value)
        reply[start:start + len(part)] = part

    def _query_issi(self, request: bytes, reply: bytearray) -> None:
        self.ifc.put(reply, "query_issi_out.supported_issi_dw0", 2)

    def _query_hca_cap(self, request: bytes, reply: bytearray) -> None:
        kind = self.ifc.get(request, "query_hca_cap_in.op_mod") >> 1
        tables = {0: ("cmd_hca_cap", self.capabilities)} | mlx5_caps.OTHERS
        if kind in tables:
            self._put_all(reply, 16, *tables[kind])
        for bit in SYNDROME_CAPABILITIES * (self.syndromes and not kind):
            reply[16 + bit // 8] |= 0x80 >> bit % 8

    def _query_nic_vport_context(self, request: bytes,
                                 reply: bytearray) -> None:
        self._put_all(reply, 16, "nic_vport_context",
                      {"node_guid": self.guid, "system_image_guid": self.guid})

    def _query_hca_vport_context(self, request: bytes,
                                 reply: bytearray) -> None:
        link = self.links[self.ifc.get(
            request, "query_hca_vport_context_in.port_num") or 1]
        self._put_all(reply, 16, "hca_vport_context", {
            "node_guid": self.guid, "port_guid": self.guid, "lid": 1,
            "port_physical_state": link.phys_state, "vport_state": link.state})

    def _query_hca_vport_pkey(self, request: bytes, reply: bytearray) -> None:
        if not self.ifc.get(request, "query_hca_vport_pkey_in.pkey_index"):
            reply[18:20] = b"\xff\xff"

    def _query_hca_vport_gid(self, request: bytes, reply: bytearray) -> None:
        if not self.ifc.get(request, "query_hca_vport_gid_in.gid_index"):
            reply[16:32] = (0xfe80 << 112 | self.guid).to_bytes(16)

    def _pcam(self, request: bytes, reply: bytearray) -> None:
        self._put_all(reply, 16, "pcam_reg", {
            "feature_cap_mask.enhanced_features.rx_icrc_encapsulated_counter":
            self.icrc,
            "port_access_reg_cap_mask.regs_5000_to_507f.ppcnt": 1})

    def _dtor(self, request: bytes, reply: bytearray) -> None:
        """Every other timeout, a word each."""
        reply[16:] = self.timeout_ms.to_bytes(4) * (len(reply) // 4 - 4)

    def _pmtu(self, request: bytes, reply: bytearray) -> None:
        self._put_all(reply, 16, "pmtu_reg", dict.fromkeys(
            ("max_mtu", "admin_mtu", "oper_mtu"), 4096))

    def _pvlc(self, request: bytes, reply: bytearray) -> None:
        self._put_all(reply, 16, "pvlc_reg", {"vl_hw_cap": 1})

    def _ptys(self, request: bytes, reply: bytearray) -> None:
        link = self.links[self.ifc.get(request[16:], "ptys_reg.local_port")]
        self._put_all(reply, 16, "ptys_reg", {
            "ib_link_width_oper": link.width, "ib_proto_oper": link.speed,
            "eth_proto_oper": 1 << 22})

    def _create_eq(self, request: bytes, reply: bytearray) -> None:
        self.create_event_queue(self._make("EQ", reply), request)

    def _destroy_eq(self, request: bytes, reply: bytearray) -> None:
        del self.event_queues[self._unmake("EQ", request)]

    def _may_name(self, number: int, request: bytes, reply: bytearray) -> bool:
        """A user's command may name a set of its own uid, or a shared one."""
        if not number:
            return True
        require(number in self.sets, f"no set {number}")
        uid = int.from_bytes(request[2:4])
        if not uid or self._set_uids[number] == uid:
            return True
        require(self._set_uids[number] == SHARED_UID, "another's set")
        if not self.shares_sets:
            reply[0] = BAD_RESOURCE
        return self.shares_sets

    def _create_dct(self, request: bytes, reply: bytearray) -> None:
        require(len(request) >= self.ifc.size("create_dct_in"), "too short")
        wanted = self.ifc.get(
            request, "create_dct_in.dct_context_entry.counter_set_id")
        if self._may_name(wanted, request, reply):
            self.qps[self._make("DCT", reply)] = QueuePair(DC_TARGET, RTR,
                                                           wanted)

    def _query_dct(self, request: bytes, reply: bytearray) -> None:
        if not self._is_gone(request, reply):
            self.ifc.put(reply,
                         "query_dct_out.dct_context_entry.counter_set_id",
                         self.qps[self._find("DCT", request)].counter_set)

    def _drain_dct(self, request: bytes, reply: bytearray) -> None:
        number = self._find("DCT", request)
        for queue in self.listeners(DCT_DRAINED):
            self.post_event(queue, DCT_DRAINED, bytes(24) + number.to_bytes(4))

    def _destroy_dct(self, request: bytes, reply: bytearray) -> None:
        self._forget(self._unmake("DCT", request))

    def _create_qp(self, request: bytes, reply: bytearray) -> None:
        self.qps[self._make("QP", reply)] = QueuePair(
            self.ifc.get(request, "create_qp_in.qpc.st"))

    def _destroy_qp(self, request: bytes, reply: bytearray) -> None:
        self._forget(self._unmake("QP", request))

    def _forget(self, number: int) -> None:
        del self.qps[number]
        self._gone_qps.add(number)

    def _is_gone(self, request: bytes, reply: bytearray) -> bool:
        gone = int.from_bytes(request[9:12]) in self._gone_qps
        if gone:
            reply[0] = BAD_RESOURCE
        return gone

    def _modify_qp(self, name: str, request: bytes, reply: bytearray) -> None:
        qp = self.qps[self._find("QP", request)]
        before, after = TRANSITIONS[name]
        require(before is None
                or len(request) >= self.ifc.size("rts2rts_qp_in"), "too short")
        if qp.syndrome and before == RTS:
            # The driver cannot know that the QP has failed.
            reply[0] = BAD_QP_STATE
            return
        require(before in (None, qp.state), f"a QP in state {qp.state}")
        optional = self.ifc.get(request, "rts2rts_qp_in.opt_param_mask")
        if before == RESET or (before == RTS
                               and optional & CHANGE_COUNTER_SET):
            wanted = self.ifc.get(request, "rts2rts_qp_in.qpc.counter_set_id")
            if not self._may_name(wanted, request, reply):
                return
            qp.counter_set = wanted
        elif after == RESET:
            qp.counter_set = qp.syndrome = 0
        elif before == SEND_ERROR:
            qp.syndrome = 0

        def field(name: str) -> int:
            return self.ifc.get(request, f"rts2rts_qp_in.qpc.{name}")

        if after == RTR:
            qp.peer_lid = field("primary_address_path.rlid")
            qp.peer_gid = field("primary_address_path.rgid_rip")
            qp.peer_qpn = field("remote_qpn")
        elif before == RTR:
            qp.acked_psn = field("next_send_psn") - 1
        qp.state = after

    def _query_qp(self, request: bytes, reply: bytearray) -> None:
        if self._is_gone(request, reply):
            return
        qp = self.qps[self._find("QP", request)]
        for name, value in {
                "state": qp.state, "counter_set_id": qp.counter_set,
                "st": qp.service,
                "primary_address_path.rgid_rip": qp.peer_gid,
                "primary_address_path.rlid": qp.peer_lid,
                "primary_address_path.vhca_port_num": 1,
                "remote_qpn": qp.peer_qpn,
                "last_acked_psn": qp.acked_psn}.items():
            self.ifc.put(reply, f"query_qp_out.qpc.{name}", value)
        if request[8] & 0x80:
            require(self.syndromes, "an extension that is not offered")
            require(len(reply) > SYNDROMES + 1, "no room for the extension")
            if qp.syndrome:
                reply[SYNDROMES:SYNDROMES + 2] = VENDOR_SYNDROME, qp.syndrome

    def _alloc_q_counter(self, request: bytes, reply: bytearray) -> None:
        if len(self.sets) >= self.capabilities["max_qp_cnt"]:
            reply[0] = EXCEEDS_LIMIT
            return
        number = next(each for each in SET_IDS if each not in self.sets)
        if not self.sets:
            self.default_sets = []
        if len(self.default_sets) < max(
                self.capabilities["num_ports"],
                self.capabilities.get("num_vhca_ports", 0)):
            self.default_sets.append(number)
        self.sets[number] = collections.Counter()
        self._set_uids[number] = int.from_bytes(request[2:4])
        self.ifc.put(reply, "alloc_q_counter_out.counter_set_id", number)

    def _dealloc_q_counter(self, request: bytes, reply: bytearray) -> None:
        number = self.ifc.get(request, "dealloc_q_counter_in.counter_set_id")
        require(number in self.sets, f"no set {number}")
        require(all(qp.counter_set != number for qp in self.qps.values()),
                f"set {number} still counts a QP")
        del self.sets[number]

    def _query_q_counter(self, request: bytes, reply: bytearray) -> None:
        self._check_query("query_q_counter", request, reply)
        number = self.ifc.get(request, "query_q_counter_in.counter_set_id")
        require(number in self.sets, f"no set {number}")
        for name, count in self.sets[number].items():
            if name in self.q_fields:
                self.ifc.put(reply, f"query_q_counter_out.{name}", count)
            else:
                # Older headers have it as reserved.
                assert name == "req_rnr_retries_exceeded"
                end = self.ifc.offset(
                    "query_q_counter_out.resp_local_length_error")
                reply[end - 4:end] = count.to_bytes(4)

    def _put_wide(self, data: bytearray, path: str, count: int) -> None:
        self.ifc.put(data, f"{path}_high", count >> 32)
        self.ifc.put(data, f"{path}_low", count)

    def _query_cong_statistics(self, request: bytes, reply: bytearray) -> None:
        self._check_query("query_cong_statistics", request, reply)
        require(self.capabilities["cc_query_allowed"], "not allowed")
        for name in self.congestion_fields:
            self._put_wide(reply, f"query_cong_statistics_out.{name}",
                           self.port[name])

    def _ppcnt(self, request: bytes, reply: bytearray) -> None:
        register = bytearray(request[16:])
        require(len(request) == len(reply)
                and len(register) == self.ifc.size("ppcnt_reg"),
                "a register of the wrong size")
        require(self.ifc.get(request, "access_register_in.op_mod")
                and not self.ifc.get(register, "ppcnt_reg.clr"),
                "the counters would be written or cleared")
        port, group, priority = (self.ifc.get(register, f"ppcnt_reg.{name}")
                                 for name in ("local_port", "grp", "prio_tc"))
        require(1 <= port <= self.capabilities["num_ports"], "no such port")
        counters = self.links[port].group(self.ifc, group, priority)
        register[8:8 + len(counters)] = counters
        if group == EXTENDED_ETHERNET_GROUP:
            require(self.icrc, "a group that PCAM does not offer")
            self._put_wide(register, "ppcnt_reg.counter_set."
                           "eth_extended_cntrs_grp_data_layout."
                           "rx_icrc_encapsulated",
                           self.port["rx_icrc_encapsulated"])
        reply[16:] = register

    def _query_vport_counter(self, request: bytes, reply: bytearray) -> None:
        self._check_query("query_vport_counter", request, reply)
        require(self.capabilities["vport_counters"], "not offered")
        for name, field in VPORT_FIELDS.items():
            self.ifc.put(reply, f"query_vport_counter_out.{field}",
                         self.port[name])

    def _alloc_flow_counter(self, request: bytes, reply: bytearray) -> None:
        number = self._make("FLOW_COUNTER", reply)
        self.flow_counters[number] = collections.Counter()

    def _dealloc_flow_counter(self, request: bytes, reply: bytearray) -> None:
        number = self._unmake("FLOW_COUNTER", request)
        require(all(number not in rule.counters
                    for table in self.steering.tables.values()
                    for rule in table.rules.values()), "a rule counts there")
        del self.flow_counters[number]

    def _query_flow_counter(self, request: bytes, reply: bytearray) -> None:
        offset = self.ifc.offset("query_flow_counter_in.flow_counter_id")
        counts = self.flow_counters[self._find("FLOW_COUNTER", request,
                                               offset)]
        self._put_all(reply, 16, "traffic_counter", {
            "packets": counts["packets"], "octets": counts["bytes"]})
