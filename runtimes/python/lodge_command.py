"""Serves a command that listens on $PORT, such as "gunicorn app:app"."""

import collections
import contextlib
import functools
import os
import signal
import socket
import socketserver
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, Optional

import lodge_wsgi
from lodge_contract import PATH_HEADER, LoadError

TIMEOUT_VARIABLE = "LISTEN_TIMEOUT"
LISTEN_SECONDS = 60
OUTPUT_SECONDS = 2
TAIL_LINES = 12
MAX_HEAD_LINES = 1000
CHUNK_BYTES = 1 << 16


class Program:
    """Runs the command, and ends the runtime with it."""

    shape = "app"

    def __init__(self, command: str) -> None:
        seconds = os.environ.get(TIMEOUT_VARIABLE) or str(LISTEN_SECONDS)
        if not seconds.isdecimal():
            raise LoadError(f'{TIMEOUT_VARIABLE} is "{seconds}", not seconds')
        self.patience = int(seconds)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.process = subprocess.Popen(
            command,
            shell=True,
            env=environment(self.port),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            preexec_fn=os.setpgrp,
        )
        self.tail: collections.deque[bytes] = collections.deque(maxlen=TAIL_LINES)
        self.copier = threading.Thread(target=self.copy_output, daemon=True)
        self.copier.start()

    def copy_output(self) -> None:
        assert self.process.stdout
        while line := self.process.stdout.readline(CHUNK_BYTES):
            self.tail.append(line)
            sys.stderr.buffer.write(line)
            sys.stderr.buffer.flush()

    def serve(self, listener: socket.socket, ready: Callable[[], None]) -> None:
        address = self.await_listening()
        stopping = threading.Event()

        def stop(*_: object) -> None:
            stopping.set()
            self.signal(signal.SIGTERM)

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        server = lodge_wsgi.Server(listener, functools.partial(Relay, address))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        ready()
        code = self.process.wait()
        # A shell ends at once, while its children may still be shutting down.
        self.copier.join(timeout=OUTPUT_SECONDS)
        self.end()
        if not stopping.is_set():
            code = code if code >= 0 else 128 - code
            print(f"the program exited with code {code}", file=sys.stderr)
            os._exit(code)

    def await_listening(self) -> tuple[str, int]:
        deadline = time.monotonic() + self.patience
        while self.process.poll() is None and time.monotonic() < deadline:
            for host in ("127.0.0.1", "::1"):
                with contextlib.suppress(OSError):
                    socket.create_connection((host, self.port), timeout=1).close()
                    return host, self.port
            time.sleep(0.02)
        cause = (
            f"exited with code {self.process.returncode} before it listened on $PORT"
        )
        if self.process.returncode is None:
            cause = (
                f"did not listen on $PORT within {self.patience}s ({TIMEOUT_VARIABLE})"
            )
        self.end()
        output = b"".join(self.tail).decode(errors="replace").strip() or "none"
        raise LoadError(f"the program {cause}; its last output:\n{output}")

    def signal(self, number: int) -> None:
        # The whole group, since a shell passes no signal on.
        with contextlib.suppress(OSError):
            os.killpg(self.process.pid, number)

    def end(self) -> None:
        self.signal(signal.SIGKILL)
        self.process.wait()
        self.copier.join(timeout=OUTPUT_SECONDS)


def environment(port: int) -> dict[str, str]:
    """Return the variables under which the package's libraries and tools are found."""

    def first(name: str, *folders: str) -> str:
        return os.pathsep.join(filter(None, [*folders, os.environ.get(name)]))

    folder = os.getcwd()
    return {
        "PYTHONUNBUFFERED": "1",
        **os.environ,
        "PORT": str(port),
        "PATH": first("PATH", f"{folder}/bin", os.path.dirname(sys.executable)),
        "PYTHONPATH": first("PYTHONPATH", folder),
    }


class Relay(socketserver.StreamRequestHandler):
    """Passes one call on, with its whole path.

    A connection carries one call, so that only heads need reading: bodies, streams and
    WebSockets are bytes. A check for a stuck pod thus reaches the program too.
    """

    def __init__(self, address: tuple[str, int], *arguments: Any) -> None:
        self.address = address
        super().__init__(*arguments)

    def handle(self) -> None:
        head = read_head(self.rfile)
        if not head:
            return
        words, path = head[0].split(b" "), header(head, PATH_HEADER)
        if path and len(words) == 3:
            _, mark, query = words[1].partition(b"?")
            head[0] = b" ".join([words[0], path + mark + query, words[2]])
        with socket.create_connection(self.address) as program:
            program.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            program.sendall(wire(head, last=not header(head, "upgrade")))
            upload = threading.Thread(target=self.upload, args=[program], daemon=True)
            upload.start()
            try:
                self.download(program)
            finally:
                # The upload holds rfile, which could not be closed meanwhile.
                with contextlib.suppress(OSError):
                    self.connection.shutdown(socket.SHUT_RDWR)
                upload.join()

    def upload(self, program: socket.socket) -> None:
        source: Any = self.rfile
        with contextlib.suppress(OSError):
            while chunk := source.read1(CHUNK_BYTES):
                program.sendall(chunk)
            program.shutdown(socket.SHUT_RDWR)  # The caller has left.

    def download(self, program: socket.socket) -> None:
        with program.makefile("rb") as answer:
            while head := read_head(answer):
                status = head[0].partition(b" ")[2]
                final = not status.startswith(b"1")
                self.connection.sendall(wire(head, last=final))
                if final or status.startswith(b"101"):
                    break
            while chunk := answer.read1(CHUNK_BYTES):
                self.connection.sendall(chunk)


def read_head(stream: Any) -> list[bytes]:
    lines: list[bytes] = []
    while line := stream.readline(CHUNK_BYTES).rstrip(b"\r\n"):
        lines.append(line)
        if len(lines) > MAX_HEAD_LINES:
            raise ValueError(f"a head has more than {MAX_HEAD_LINES} lines")
    return lines


def header(head: list[bytes], name: str) -> Optional[bytes]:
    for line in head[1:]:
        key, _, value = line.partition(b":")
        if key.lower() == name.encode():
            return value.strip()
    return None


def wire(head: list[bytes], last: bool) -> bytes:
    """Return a head to send, which says so if it is its connection's last."""
    if last:
        head = [line for line in head if not line.lower().startswith(b"connection:")]
        head.append(b"Connection: close")
    return b"\r\n".join([*head, b"", b""])
