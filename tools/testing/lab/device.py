# SPDX-License-Identifier: GPL-2.0
"""One RDMA device in a guest, as its users see it."""

import json
import time
from typing import Any

from .genl import Genl
from .guest import CLASS, Guest
from .job import Job, in_cgroup
from .nldev import Nldev, Reply

Counters = dict[str, int]
NOT_COUNTERS = {"ifindex", "ifname", "port", "cntn", "lqpn", "pid", "comm",
                "qp-type", "mrn"}
MANUAL = 2


def counters(record: dict[str, Any]) -> Counters:
    return {name: value for name, value in record.items()
            if name not in NOT_COUNTERS}


def nonzero(values: Counters) -> Counters:
    return {name: value for name, value in values.items() if value}


def outlast_default_lifespan() -> None:
    time.sleep(0.025)


class Device:
    """`model` is its firmware, if it has any."""

    def __init__(self, guest: Guest, name: str, model: Any = None) -> None:
        self.guest, self.name, self.model = guest, name, model
        self.nldev = Nldev(guest)
        self.index = next(
            record["DEV_INDEX"]
            for record in self.nldev.ask("GET", dump=True).records
            if record["DEV_NAME"] == name)

    @property
    def link(self) -> str:
        return f"link {self.name}/1"

    def folder(self, port: int = 1) -> str:
        return (f"{CLASS}/{self.name}" + f"/ports/{port}" * bool(port)
                + "/hw_counters")

    def show(self, netns: str | None = None, port: int = 1) -> Counters:
        """What `rdma stat show` says, in its order."""
        outlast_default_lifespan()
        record, = self.guest.json(
            f"rdma -j stat show link {self.name}/{port}", netns)
        return counters(record)

    def files(self, port: int = 1) -> Counters:
        outlast_default_lifespan()
        names = [name for name in self.guest.list(self.folder(port))
                 if name != "lifespan"]
        texts = self.guest.call(
            "read_files", [f"{self.folder(port)}/{name}" for name in names])
        return dict(zip(names, map(int, texts)))

    def sets(self, netns: str | None = None,
             filters: str = "") -> list[dict[str, Any]]:
        outlast_default_lifespan()
        records: list[dict[str, Any]] = self.guest.json(
            f"rdma -j stat qp show {self.link} {filters}", netns)
        return records

    def namespaces(self, netns: str | None = None) -> list[dict[str, Any]]:
        outlast_default_lifespan()
        return [record
                for record in self.guest.json("rdmastat -j netns", netns)
                if record["ifname"] == self.name]

    def owners(self, options: str = "",
               netns: str | None = None) -> dict[str, dict[str, Any]]:
        """`rdmastat owner`, by name."""
        outlast_default_lifespan()
        return {record["owner"]: record for record
                in self.guest.json(f"rdmastat -j owner {options}", netns)
                if record["ifindex"] == self.index}

    def qps(self, options: str = "", netns: str | None = None,
            launcher: str = "") -> dict[int, dict[str, Any]]:
        """`rdmastat qp`, by number."""
        outlast_default_lifespan()
        return {record["lqpn"]: record for record in self.guest.json(
            f"{launcher} rdmastat -j qp -d {self.name} {options}", netns)}

    def report(self, options: str = "", netns: str | None = None,
               launcher: str = "") -> dict[str, Any]:
        """`rdmastat failures`."""
        outlast_default_lifespan()
        report: dict[str, Any] = self.guest.json(
            f"{launcher} rdmastat -j failures -d {self.name} {options}", netns)
        return report

    def status(self, options: str = "",
               netns: str | None = None) -> dict[str, Any]:
        """`rdmastat status`, with the families of port 1 by name."""
        outlast_default_lifespan()
        result = self.guest.attempt(
            f"rdmastat -j status -d {self.name} {options}", netns)
        record: dict[str, Any]
        record, = json.loads(result.out)
        assert result.status == (0 if record["healthy"] else 4), result
        return record | {"families": {
            family["name"]: family for family in record["families"]
            if family["port"] == 1}}

    def cable(self, options: str = "",
              netns: str | None = None) -> dict[str, Any]:
        """`rdmastat link`, of port 1."""
        record: dict[str, Any]
        record, = self.guest.json(
            f"rdmastat -j link -d {self.name}/1 {options}", netns)
        return record

    def outage(self) -> tuple[float | None, float | None]:
        """When the link last dropped, and when it returned."""
        cable = self.cable("0.01 1")
        return cable.get("last_drop"), cable.get("last_return")

    def set_lifespan(self, milliseconds: int, port: int = 1) -> None:
        self.guest.write(f"{self.folder(port)}/lifespan", milliseconds)

    def set_owner_bytes(self, on: bool, netns: str | None = None,
                        uid: int = 0) -> None:
        genl = Genl(self.guest)
        genl.send(genl.encode("port-set", dev_index=self.index, port=1,
                              owner_bytes=on), netns, uid)

    def ask(self, command: str, **request: Any) -> Reply:
        return self.nldev.ask(
            command, **{"DEV_INDEX": self.index, "PORT_INDEX": 1} | request)

    def read(self, netns: str | None = None) -> Counters:
        """Like show(), without the time that it takes to start `rdma`."""
        reply = self.ask("STAT_GET", netns=netns)
        assert not reply.errno, reply
        return {entry["STAT_HWCOUNTER_ENTRY_NAME"]:
                entry["STAT_HWCOUNTER_ENTRY_VALUE"]
                for entry in reply.records[0]["STAT_HWCOUNTERS"]}

    def try_bind(self, qpn: int, cntn: int | None = None,
                 command: str = "STAT_SET") -> Reply:
        existing = {} if cntn is None else {"STAT_COUNTER_ID": cntn}
        return self.ask(command, STAT_RES="RES_QP", STAT_MODE=MANUAL,
                        RES_LQPN=qpn, **existing)

    def try_unbind(self, qpn: int, cntn: int) -> Reply:
        return self.try_bind(qpn, cntn, "STAT_DEL")

    def bind(self, qpn: int, cntn: int | None = None) -> int:
        reply = self.try_bind(qpn, cntn)
        assert not reply.errno, reply
        number: int = reply.records[0]["STAT_COUNTER_ID"]
        return number

    def unbind(self, qpn: int, cntn: int) -> None:
        self.guest.run(f"rdma stat qp unbind {self.link} cntn {cntn} "
                       f"lqpn {qpn}")

    def auto(self, how: str) -> None:
        self.guest.run(f"rdma stat qp set {self.link} auto {how}")

    def job(self, netns: str | None = None, cgroup: str = "") -> Job:
        return Job(self.guest, self.name, netns,
                   in_cgroup(cgroup) if cgroup else "")
