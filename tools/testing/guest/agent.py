# SPDX-License-Identifier: GPL-2.0
"""Runs in a guest, and calls the functions below for the host.

Requests and replies are lines of JSON on a virtio port. Each request has a
thread to itself, so that one that blocks holds up no other.
"""

import contextlib
import errno
import json
import os
import queue
import re
import signal
import socket
import struct
import subprocess
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any

PORT = "/dev/vport2p1"
SOL_NETLINK = 270
NETLINK_ADD_MEMBERSHIP = 1
NETLINK_NO_ENOBUFS, NETLINK_CAP_ACK, NETLINK_EXT_ACK = 5, 10, 11
NLMSG_NOOP, NLMSG_ERROR, NLMSG_DONE, NLM_F_ACK = 1, 2, 3, 4
NO_SHELL = re.compile(r"(rdma|rdmastat|ip|modprobe|rmmod|mkdir) [\w /.,:=-]*")
ENVIRONMENT = dict(os.environ)

calls: dict[str, Callable[..., Any]] = {}
processes: dict[int, "subprocess.Popen[str]"] = {}
kernel_log = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
nothing = os.open(os.devnull, os.O_RDONLY)


def call(function: Callable[..., Any]) -> Callable[..., Any]:
    calls[function.__name__] = function
    return function


@contextlib.contextmanager
def inside(netns: str | None) -> Iterator[None]:
    """Move this thread to a named network namespace, and back."""
    if not netns:
        yield
        return
    with open("/proc/1/ns/net") as home, open(f"/run/netns/{netns}") as there:
        os.setns(there)
        try:
            yield
        finally:
            os.setns(home)


def read_back(descriptor: int) -> str:
    data = os.pread(descriptor, os.fstat(descriptor).st_size, 0)
    os.close(descriptor)
    return data.decode(errors="replace")


@call
def run(command: str, netns: str | None) -> tuple[int, str, str]:
    """Emulated, a shell and subprocess take as long as most commands do."""
    words = (command.split() if NO_SHELL.fullmatch(command) else
             ["sh", "-c", command])
    out, err = os.memfd_create("out"), os.memfd_create("err")
    with inside(netns):
        pid = os.posix_spawnp(words[0], words, ENVIRONMENT, file_actions=[
            (os.POSIX_SPAWN_DUP2, source, target)
            for target, source in enumerate((nothing, out, err))],
            setsigdef=[signal.SIGPIPE])
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return status, read_back(out), read_back(err)


@call
def spawn(command: str, netns: str | None) -> int:
    with inside(netns):
        process = subprocess.Popen(
            "exec " + command, shell=True, text=True, start_new_session=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    processes[process.pid] = process
    return process.pid


@call
def converse(pid: int, line: str) -> str:
    process = processes[pid]
    assert process.stdin and process.stdout
    print(line, file=process.stdin, flush=True)
    return process.stdout.readline()


@call
def finish(pid: int, kill: bool) -> tuple[int, str]:
    process = processes.pop(pid)
    if kill:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, 9)
    output = process.communicate()[0]
    return process.returncode, output


@call
def running() -> list[int]:
    return list(processes)


@call
def read_files(paths: list[str]) -> list[str]:
    contents = []
    for path in paths:
        with open(path) as file:
            contents.append(file.read())
    return contents


@call
def write_file(path: str, text: str) -> int:
    """Returns an errno, or 0."""
    try:
        with open(path, "wb", buffering=0) as file:
            file.write(text.encode())
    except OSError as error:
        return error.errno or -1
    return 0


@call
def list_directory(path: str) -> list[str]:
    return sorted(os.listdir(path)) if os.path.isdir(path) else []


@call
def make_directory(path: str) -> None:
    os.makedirs(path, exist_ok=True)


@call
def remove_directories(path: str) -> bool:
    """Those at and below `path`, but for a mount point. False if one stays."""
    try:
        for folder, _, _ in os.walk(path, topdown=False):
            if folder != path or not os.path.ismount(path):
                os.rmdir(folder)
    except OSError:
        return False
    return True


@call
def open_file(path: str) -> int:
    return os.open(path, os.O_RDONLY)


@call
def reread(descriptor: int) -> str | int | None:
    """Returns the text, or an errno."""
    try:
        return os.pread(descriptor, 4096, 0).decode()
    except OSError as error:
        return error.errno


def is_last(datagram: bytes) -> bool:
    kind = 0
    while datagram:
        length, kind = struct.unpack_from("IH", datagram)
        datagram = datagram[(length + 3) & ~3:]
    return kind in (NLMSG_ERROR, NLMSG_DONE)


def open_netlink(protocol: int) -> socket.socket:
    sock = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, protocol)
    sock.setsockopt(SOL_NETLINK, NETLINK_CAP_ACK, 1)
    sock.setsockopt(SOL_NETLINK, NETLINK_EXT_ACK, 1)
    return sock


def receive_reply(sock: socket.socket) -> str:
    def receive() -> bytes:
        """Dumps come in the largest size that was asked for: keep it small."""
        size = sock.recv_into(bytearray(1), 1,
                              socket.MSG_PEEK | socket.MSG_TRUNC)
        return sock.recv(size)

    datagrams = [receive()]
    while not is_last(datagrams[-1]):
        datagrams.append(receive())
    return b"".join(datagrams).hex()


@call
def begin_dump(protocol: int, request: str, when_full: bool) -> int:
    """Ask for a dump and leave it unread. With no room, it does not start."""
    sock = open_netlink(protocol)
    if when_full:
        sock.setsockopt(SOL_NETLINK, NETLINK_NO_ENOBUFS, 1)
        for _ in range(64):
            sock.send(struct.pack("IHHII", 16, NLMSG_NOOP, NLM_F_ACK, 0, 0))
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 0)
    sock.send(bytes.fromhex(request))
    return sock.detach()


@call
def join(protocol: int, group: int, netns: str | None, uid: int) -> int:
    with inside(netns):
        os.seteuid(uid)
        try:
            sock = open_netlink(protocol)
            sock.bind((0, 0))
            sock.setsockopt(SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, group)
        except OSError as error:
            return -(error.errno or errno.EIO)
        finally:
            os.seteuid(0)
    return sock.detach()


@call
def drain(descriptor: int) -> list[str]:
    messages = []
    with socket.socket(fileno=descriptor) as sock:
        sock.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            while True:
                message, (_, groups) = sock.recvfrom(4096)
                assert groups == sock.getsockname()[1], "not a multicast"
                messages.append(message.hex())
    return messages


@call
def finish_dump(descriptor: int) -> str:
    with socket.socket(fileno=descriptor) as sock:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 17)
        sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        while not struct.unpack_from("8xI", sock.recv(16, socket.MSG_PEEK))[0]:
            sock.recv(4096)
        return receive_reply(sock)


@call
def netlink(protocol: int, requests: list[str], netns: str | None,
            uid: int) -> list[str]:
    """Send each request in turn, and return all that answers it, in hex."""
    if uid:
        return as_user(uid, netns, netlink, protocol, requests, None, 0)
    with inside(netns):
        sock = open_netlink(protocol)
    replies = []
    with sock:
        for request in requests:
            sock.send(bytes.fromhex(request))
            replies.append(receive_reply(sock))
    return replies


def as_user(uid: int, netns: str | None, function: Callable[..., list[str]],
            *arguments: Any) -> list[str]:
    reader, writer = os.pipe()
    with inside(netns):
        child = os.fork()
        if not child:
            try:
                os.setuid(uid)
                with open(writer, "w") as pipe:
                    json.dump(function(*arguments), pipe)
            finally:
                os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        result: list[str] = json.load(pipe)
    os.waitpid(child, 0)
    return result


@call
def new_log_lines() -> list[tuple[int, str]]:
    """The level and text of what the kernel has logged since the last call."""
    lines = []
    with contextlib.suppress(BlockingIOError):
        while True:
            record = os.read(kernel_log, 8192).decode()
            prefix, text = record.split(";", 1)
            lines.append((int(prefix.split(",")[0]) & 7, text.split("\n")[0]))
    return lines


def serve() -> None:
    while not os.path.exists(PORT):
        time.sleep(0.02)
    port = os.open(PORT, os.O_RDWR)
    writer = open(port, "w", closefd=False)
    lock = threading.Lock()

    def answer(serial: int, name: str, arguments: list[Any]) -> None:
        try:
            reply = [serial, calls[name](*arguments), None]
        except Exception:
            reply = [serial, None, traceback.format_exc()]
        with lock:
            print(json.dumps(reply), file=writer, flush=True)

    # Starting a thread takes an emulated CPU longer than most requests do.
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    idle = threading.Semaphore(0)

    def work() -> None:
        while True:
            answer(*json.loads(requests.get()))
            idle.release()

    answer(0, "running", [])
    for line in open(port):
        requests.put(line)
        if not idle.acquire(blocking=False):
            threading.Thread(target=work, daemon=True).start()


if __name__ == "__main__":
    serve()
