"""The python runtime: loads one function on request, then passes it every call."""

import importlib
import importlib.machinery
import importlib.util
import io
import logging
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

try:
    import flask
    from flask.typing import ResponseReturnValue
except ImportError:
    sys.exit(f"the python runtime needs Flask: {sys.executable} -m pip install flask")

import lodge_wsgi

Handler = Callable[[], ResponseReturnValue]

ROOT = os.environ.get("LODGE_ROOT", "")
METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
TEXT = {"Content-Type": "text/plain; charset=utf-8"}


class EntryPointError(Exception):
    """The code lacks what the entry point names."""


def load(code: str, entry: str) -> Handler:
    """Return the handler that entry names: "module.function", "function" or ""."""
    name, _, function = entry.rpartition(".")
    name, function = name or "main", function or "main"
    module = import_from(code, name) if os.path.isdir(code) else run_file(code)
    handler: Handler | None = getattr(module, function, None)
    if not callable(handler):
        found = [key for key, value in vars(module).items() if callable(value)]
        raise EntryPointError(
            f'the code has no function "{function}"; it has: {listing(found)}'
        )
    return handler


def import_from(folder: str, name: str) -> Any:
    # The package comes first, so that its modules may have any name.
    sys.path.insert(0, folder)
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        found = listing(os.listdir(folder))
        raise EntryPointError(
            f'the package has no module "{name}"; it holds: {found}'
        ) from None


def run_file(path: str) -> Any:
    # The file has no extension, so its loader must be named.
    loader = importlib.machinery.SourceFileLoader("main", path)
    spec = importlib.machinery.ModuleSpec("main", loader, origin=path)
    spec.has_location = True
    module = sys.modules["main"] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def listing(names: list[str]) -> str:
    return ", ".join(sorted(names)[:20]) or "nothing"


def describe(error: BaseException) -> str:
    """Return the error with only the frames of the function's own code."""
    if isinstance(error, EntryPointError):
        return f"{error}\n"
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if frame.filename != __file__ and "importlib" not in frame.filename
    ]
    return "".join(report.format())


class Runtime(flask.Flask):
    """Serves the function on every path but those of the runtime's protocol."""

    def __init__(self) -> None:
        super().__init__(__name__, static_folder=None)
        self.handler: Handler | None = None
        self.loading = threading.Lock()
        self.logger.setLevel(logging.INFO)
        self.url_map.merge_slashes = False
        for path in ("/specialize", "/v2/specialize"):
            self.add_url_rule(path, path, self.specialize, methods=["POST"])
        self.add_url_rule("/healthz", "healthz", lambda: "")
        for path in ("/", "/<path:path>"):
            self.add_url_rule(path, path, self.call, methods=METHODS)

    def specialize(self) -> ResponseReturnValue:
        order: Any = {"filepath": "/userfunc/user"}
        if flask.request.path == "/v2/specialize":
            order = flask.request.get_json(force=True)
        code = order["filepath"]
        if not code.startswith(f"{ROOT}/"):
            code = ROOT + code
        with self.loading:
            if self.handler:
                return "a function is loaded already\n", 400, TEXT
            try:
                self.handler = load(code, order.get("functionName") or "")
            except (Exception, SystemExit) as error:
                cause = describe(error)
                sys.stderr.write(cause)
                return cause, 500, TEXT
        return ""

    def call(self, path: str = "") -> ResponseReturnValue:
        if not self.handler:
            return "no function is loaded\n", 500, TEXT
        return self.handler()


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    # The pod has drained by the time the signal comes.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
    mapped = re.search(r"(?:^|,)8888=(\d+)", os.environ.get("LODGE_PORTS", ""))
    address = ("127.0.0.1", int(mapped[1])) if mapped else ("", 8888)
    lodge_wsgi.Server(address, Runtime()).serve_forever()


if __name__ == "__main__":
    main()
