# SPDX-License-Identifier: GPL-2.0
"""Running the command on a recording of lab/record.py, with no guest."""

import os
import struct
import subprocess

from lab.genl import FAMILY_ID, OPERATIONS, SETS, SIZES
from lab.nldev import DONE, HEADER_SIZE, NESTED, pack

FAMILY, MAX_ATTRIBUTE = 40, 5
DEV_INDEX, DEV_NAME, PORT_INDEX = 1, 2, 3


def encode(record, attribute_set="rdmastat"):
    attributes = {each["name"]: (kind, each)
                  for kind, each in enumerate(SETS[attribute_set], 1)}
    data = b""
    for name, values in record.items():
        kind, attribute = attributes[name]
        if name == "counter":
            values = [{"name": name, "value": value}
                      for name, value in values.items()]
        for value in values if attribute.get("multi-attr") else [values]:
            if attribute["type"] == "nest":
                data += pack(kind | NESTED,
                             encode(value, attribute["nested-attributes"]))
            elif attribute["type"] == "string":
                data += pack(kind, os.fsencode(value) + b"\0")
            else:
                data += pack(kind, value.to_bytes(SIZES[attribute["type"]],
                                                  "little"))
    return data


def dump(bodies):
    return b"".join(
        struct.pack("IHHII", HEADER_SIZE + len(body), kind, 0, 0, 0) + body
        for kind, body in [*((FAMILY, body) for body in bodies),
                           (DONE, bytes(4))])


def files_of(recording):
    yield "devices", dump(
        pack(DEV_INDEX, struct.pack("I", index))
        + pack(DEV_NAME, os.fsencode(name) + b"\0")
        + pack(PORT_INDEX, struct.pack("I", ports))
        for index, name, ports in recording["devices"])
    for number, sample in enumerate(recording["samples"]):
        yield f"family-{number}", dump(
            [bytes(4) + pack(FAMILY_ID, struct.pack("H", FAMILY))
             + pack(MAX_ATTRIBUTE, struct.pack("I", len(SETS["rdmastat"])))
             * ("owner-get" in sample)])
        for name, records in sample.items():
            command = OPERATIONS[name]["value"]
            yield f"dump-{number}-{command}", dump(
                struct.pack("B3x", command) + encode(record)
                for record in records)

    yield "proc/self/ns/net", b"1"
    yield "proc/self/cgroup", recording.get("cgroup", "0::/").encode()
    for name, inode in recording["names"].items():
        yield f"run/netns/{name}", b"%d" % inode
    # One process for each namespace, since only /proc lists them in order.
    for inode, pid in {process["inode"]: pid for pid, process
                       in reversed(recording["processes"].items())}.items():
        yield f"proc/{pid}/ns/net", b"%d" % inode
    for pid, process in recording["processes"].items():
        for name in "comm", "cgroup":
            yield f"proc/{pid}/{name}", os.fsencode(process[name]) + b"\n"


def replay(programs, folder, recording, arguments):
    """What a terminal would show. `programs` has rdmastat and replay.so."""
    for name, data in files_of(recording):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    done = subprocess.run(
        [programs / "rdmastat", *arguments.split()], cwd=folder,
        env={"LD_PRELOAD": programs / "replay.so", "TZ": "UTC"},
        capture_output=True, encoding="utf-8")
    return (f"$ rdmastat {arguments}\n{done.stdout}{done.stderr}"
            + f"[status {done.returncode}]\n" * bool(done.returncode))
