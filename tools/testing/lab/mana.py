# SPDX-License-Identifier: GPL-2.0
"""A model of MANA firmware: its messages and counters."""

import collections
import itertools
import struct
import time
import zlib
from collections.abc import Callable

from .firmware import require
from .mana_device import TEST_EVENT, ManaDevice, Ring

PORT_COUNTERS = """
    requester_timeout requester_oos_nak requester_rnr_nak responder_rnr_nak
    responder_oos responder_dup_request requester_implicit_nak
    requester_readresp_psn_mismatch nak_inv_req nak_access_error nak_opp_error
    nak_inv_read responder_local_len_error requestor_local_prot_error
    responder_rem_access_error responder_local_qp_error responder_malformed_wqe
    general_hw_error requester_rnr_nak_retries_exceeded
    requester_retries_exceeded total_fatal_error received_cnps
    num_qps_congested rate_inc_events num_qps_recovered current_rate
    dup_rx_requests tx_bytes rx_bytes rx_send_requests rx_write_requests
    rx_read_requests tx_packets rx_packets""".split()
PORT_COUNTERS_V1 = PORT_COUNTERS[:26]
DEVICE_WORDS = """sent_cnps received_ecns reserved1 received_cnp_count
    qp_congested_events qp_recovered_events rate_inc_events
    reserved2""".split()

MESSAGES = {
    1: "VERIFY_VERSION", 2: "MAX_RESOURCES", 3: "LIST_DEVICES",
    4: "REGISTER_DEVICE", 5: "DEREGISTER_DEVICE", 10: "TEST_EVENT",
    12: "CREATE_QUEUE", 13: "DISABLE_QUEUE", 25: "CREATE_REGION",
    27: "DESTROY_REGION", 29: "CREATE_PD", 30: "DESTROY_PD", 31: "CREATE_MR",
    32: "DESTROY_MR", 0x20001: "DEVICE_CONFIG", 0x20002: "ETHERNET_STATS",
    0x20008: "VPORT_CONFIG", 0x2000a: "LINK_CONFIG", 0x30001: "ADAPTER_CAP",
    0x30002: "CREATE_ADAPTER", 0x30003: "DESTROY_ADAPTER",
    0x30004: "CONFIG_IP", 0x30005: "CONFIG_MAC", 0x30006: "CREATE_UD_QP",
    0x30007: "DESTROY_UD_QP", 0x30008: "CREATE_CQ", 0x30009: "DESTROY_CQ",
    0x3000b: "DESTROY_QP", 0x3000d: "SET_QP_STATE", 0x30022: "PORT_COUNTERS",
    0x30023: "DEVICE_COUNTERS",
}
# Type, version, id and size of the request, then of the reply that it wants.
REQUEST = struct.Struct("<4xIHHI4xIH2xIII")
REPLY = struct.Struct("<4xIHHIIII4x")
ETHERNET, RDMA = 2, 3 | 5 << 16
DEVICE_COUNTERS_FEATURE, MULTI_PORT_FEATURE = 1 << 5, 1 << 6
FAILURE = 0x31


class Mana(ManaDevice):
    """`port` and `adapter` hold counts, by the names that users see."""

    queries = frozenset({"PORT_COUNTERS", "DEVICE_COUNTERS"})
    _serials = itertools.count(1)

    def __init__(self, ports: int = 1, version: int = 2,
                 device_counters: bool = True) -> None:
        super().__init__()
        self.ports, self.version = ports, version
        self.device_counters = device_counters
        self.port: collections.Counter[str] = collections.Counter()
        self.adapter: collections.Counter[str] = collections.Counter()
        self.query_times: list[float] = []
        self._serial = next(self._serials)
        self._adapter_handle = 0xada9_7e50_0000_0000 + self._serial
        self._ids = itertools.count(16)
        self._regions: dict[int, list[int]] = {}

    def fill(self, salt: int = 0) -> None:
        """Raise every counter, each by an amount of its own."""
        def amount(name: str) -> int:
            return zlib.crc32(f"{self._serial} {salt} {name}".encode()) >> 8

        with self.lock:
            for name in PORT_COUNTERS:
                self.port[name] += amount(name) * 0x10001
            for name in DEVICE_WORDS:
                self.adapter[name] += amount(f"device {name}")

    def receive(self, request: bytes, reply: Callable[[bytes], None]) -> None:
        (kind, _, serial, size, reply_kind, version, limit, device,
         activity) = REQUEST.unpack_from(request)
        name = MESSAGES.get(kind, hex(kind))
        if name in self.queries:
            self.query_times.append(time.monotonic())
        if name == "PORT_COUNTERS":
            version = min(version, self.version)
        body = bytearray()

        def execute() -> None:
            require(kind in MESSAGES, "an unknown message")
            require(size == len(request) and reply_kind == kind,
                    "a wrong size or reply type")
            require(device == RDMA or kind < 0x30000, "a wrong device id")
            handler = getattr(self, f"_{name.lower()}", None)
            if handler:
                body.extend(handler(request[REQUEST.size:], version))
            if name in self.queries:
                require(REPLY.size + len(body) <= limit, "no room to reply")
            else:
                room = limit - REPLY.size
                body[:] = body.ljust(room, b"\0")[:room]

        def complete() -> None:
            status = 0 if self.attempt(name, execute) else FAILURE
            reply(REPLY.pack(kind, version, serial, REPLY.size + len(body),
                             device, activity, status) + body)

        self.submit(name, complete)

    def _check_adapter(self, body: bytes) -> None:
        require(body == struct.pack("<Q", self._adapter_handle),
                "a wrong adapter handle or size")

    def _port_counters(self, body: bytes, version: int) -> bytes:
        self._check_adapter(body)
        names = PORT_COUNTERS if version >= 2 else PORT_COUNTERS_V1
        return b"".join(struct.pack("<Q", self.port[name]) for name in names)

    def _device_counters(self, body: bytes, version: int) -> bytes:
        self._check_adapter(body)
        require(self.device_counters, "a feature that was not offered")
        return b"".join(struct.pack("<I", self.adapter[name] & 0xffffffff)
                        for name in DEVICE_WORDS)

    def _max_resources(self, body: bytes, version: int) -> bytes:
        return struct.pack("<10I", 0, *[64] * 8, 16)

    def _list_devices(self, body: bytes, version: int) -> bytes:
        return struct.pack("<IIII", 2, 0, ETHERNET, RDMA)

    def _register_device(self, body: bytes, version: int) -> bytes:
        return struct.pack("<III", 1, 1, 1)

    def _create_region(self, body: bytes, version: int) -> bytes:
        handle = next(self._ids)
        self._regions[handle] = [
            page for page, in struct.iter_unpack("<Q", body[24:])]
        return struct.pack("<Q", handle)

    def _create_queue(self, body: bytes, version: int) -> bytes:
        region, vector = struct.unpack_from("<16xQ12xI", body)
        require(region in self._regions, "no such region")
        number = next(self._ids)
        self.event_queues[number] = Ring(self._regions.pop(region), 16, vector)
        return struct.pack("<I", number)

    def _test_event(self, body: bytes, version: int) -> bytes:
        number = struct.unpack("<I", body)[0]
        require(number in self.event_queues, "no such queue")
        self.post_event(number, TEST_EVENT, 0)
        return b""

    def _device_config(self, body: bytes, version: int) -> bytes:
        return struct.pack("<32xH2xIH", self.ports, 64, 1514)

    def _vport_config(self, body: bytes, version: int) -> bytes:
        index = struct.unpack_from("<I", body)[0]
        require(index < self.ports, "no such vport")
        address = bytes([2, 0, 0, 0, self._serial % 256, index])
        return struct.pack("<III4x6s2xQ", 2, 2, 64, address, index + 1)

    def _link_config(self, body: bytes, version: int) -> bytes:
        return struct.pack("<I4xI", 100_000, 100_000)

    def _adapter_cap(self, body: bytes, version: int) -> bytes:
        features = MULTI_PORT_FEATURE
        if self.device_counters:
            features |= DEVICE_COUNTERS_FEATURE
        limits = [1024] * 11 + [1 << 20] * 4 + [8, 8, 0]
        return struct.pack("<18IQ", *limits, features if version >= 4 else 0)

    def _create_adapter(self, body: bytes, version: int) -> bytes:
        return struct.pack("<Q", self._adapter_handle)

    def _destroy_adapter(self, body: bytes, version: int) -> bytes:
        self._check_adapter(body)
        return b""

    def _create_object(self, body: bytes, version: int) -> bytes:
        """A handle, and then up to two ids."""
        return struct.pack("<QII", *itertools.islice(self._ids, 3))

    _create_pd = _create_mr = _create_cq = _create_ud_qp = _create_object
