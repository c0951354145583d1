"""The python runtime: loads one function on request, then passes it every call.

Until then it answers the fetcher by itself. The server that suits the function takes
over the same listening socket, by which the fetcher knows the process. The other
modules are named lodge_*, which keeps them apart from those of a function.
"""

import contextlib
import json
import logging
import os
import re
import signal
import socket
import sys
import traceback
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

try:
    import flask  # noqa: F401  (A spare has time for the import; a cold call has none.)
except ImportError:
    sys.exit(f"the python runtime needs Flask: {sys.executable} -m pip install flask")

import lodge_code
import lodge_command
import lodge_output
import lodge_shape
from lodge_contract import LoadError, Service

ROOT = os.environ.get("LODGE_ROOT", "")
HERE = os.path.dirname(os.path.abspath(__file__))


def load(order: dict[str, Any]) -> Service:
    """Carry out a request to specialize."""
    code = order["filepath"]
    if not code.startswith(f"{ROOT}/"):
        code = ROOT + code
    for name, value in (order.get("variables") or {}).items():
        try:
            os.environ[name] = value
        except (ValueError, OSError) as error:
            raise LoadError(f'variable "{name}" cannot be set: {error}') from None
    enter(code)
    if order.get("command"):
        return lodge_command.Program(order["command"])
    entry = lodge_code.Entry.parse(order.get("functionName") or "")
    return lodge_shape.service(lodge_code.load(code, entry), entry)


def enter(code: str) -> None:
    """Make the code's folder the working directory.

    Handlers once started in the root, so a relative path to one of the pod's
    volumes that the code spells out is kept working by a link.
    """
    before, path = Path.cwd(), Path(code)
    scripts = list(path.glob("*.py")) if path.is_dir() else [path]
    os.chdir(path if path.is_dir() else path.parent)
    text = b"".join(script.read_bytes() for script in scripts if script.is_file())
    for volume in ("secrets", "configs", "userfunc"):
        named = re.search(rf"""["'](\./)?{volume}[/"']""".encode(), text)
        if named and (before / volume).exists():
            # The package may have that name itself, or be read-only.
            with contextlib.suppress(OSError):
                os.symlink(before / volume, volume)


def describe(error: BaseException) -> str:
    """Return the error with only the frames of the function's own code."""
    if isinstance(error, LoadError):
        return f"{error}\n"
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if os.path.dirname(frame.filename) != HERE and "importlib" not in frame.filename
    ]
    return "".join(report.format())


class Spare(BaseHTTPRequestHandler):
    """Takes one request on the main thread, where code expects to be imported."""

    # A silent connection keeps the fetcher's waiting.
    timeout = 2
    server: Any

    def do_GET(self) -> None:
        if self.path == "/healthz":
            self.answer(200)
        else:
            self.answer(500, "no function is loaded\n")

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/specialize":
            body = b'{"filepath": "/userfunc/user"}'
        elif self.path != "/v2/specialize":
            return self.answer(500, "no function is loaded\n")
        self.loaded = False
        try:
            service = load(json.loads(body))
            service.serve(self.server, lambda: self.confirm(service))
        except (Exception, SystemExit) as error:
            if self.loaded:
                traceback.print_exc()
                os._exit(1)
            cause = describe(error)
            sys.stderr.write(cause)
            return self.answer(500, cause)
        os._exit(0)  # The function's threads must not keep a stopped runtime.

    def confirm(self, service: Service) -> None:
        self.loaded = True
        self.answer(200, shape=service.shape)

    def answer(self, status: int, text: str = "", shape: str = "") -> None:
        body = text.encode(errors="replace")
        self.send_response_only(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        if shape:
            self.send_header("X-Lodge-Shape", shape)
        self.end_headers()
        self.wfile.write(body)
        self.connection.shutdown(socket.SHUT_WR)


def listen() -> socket.socket:
    mapped = re.search(r"(?:^|,)8888=(\d+)", os.environ.get("LODGE_PORTS", ""))
    both = not mapped and socket.has_dualstack_ipv6()
    listener = socket.create_server(
        ("127.0.0.1", int(mapped[1])) if mapped else ("", 8888),
        family=socket.AF_INET6 if both else socket.AF_INET,
        dualstack_ipv6=both,
        backlog=1024,
    )
    # Connections inherit it, whichever server accepts them.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def show_logs() -> None:
    """Show logging.info without a handler, which would make basicConfig do nothing."""
    lodge_output.install()
    logging.getLogger().setLevel(logging.INFO)
    if logging.lastResort:
        logging.lastResort.setLevel(logging.NOTSET)
        logging.lastResort.setFormatter(logging.Formatter(logging.BASIC_FORMAT))


def main() -> None:
    show_logs()
    # The pod has drained by the time the signal comes.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
    listener: Any = listen()
    while True:
        try:
            connection, address = listener.accept()
            with connection:
                Spare(connection, address, listener)
        except (OSError, ValueError) as error:
            print(f"a request before the load failed: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
