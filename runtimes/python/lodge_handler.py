"""Serves a function of Fission's kind: main(), or main(ws, clients) for a WebSocket."""

import inspect
import os
import socket
from collections.abc import Callable, Iterable
from typing import Any

import lodge_wsgi
from lodge_contract import METHODS, PARAMS_PREFIX, library
from lodge_websocket import WebSocket

TEXT = {"Content-Type": "text/plain; charset=utf-8"}


class Handler:
    """Calls the function on every path, inside a Flask request."""

    shape = "handler"

    def __init__(self, function: Callable[..., Any], calls: bool, sockets: bool):
        if not calls:
            library("wsproto", "a WebSocket handler")
        self.function, self.calls, self.sockets = function, calls, sockets
        self.clients: list[WebSocket] = []
        # Imported only now, so that it is the Flask which the function's code got.
        self.flask = library("flask", "a handler")
        self.app = self.flask.Flask(__name__, static_folder=None, root_path=os.getcwd())
        # With a handler of Flask's beside the root's, lines would show twice.
        self.app.logger.handlers.clear()
        self.app.url_map.merge_slashes = False
        for path in ("/", "/<path:path>"):
            self.app.add_url_rule(path, path, self.call, methods=METHODS)

    def serve(self, listener: socket.socket, ready: Callable[[], None]) -> None:
        ready()
        lodge_wsgi.serve(listener, self.respond)

    def respond(self, environ: lodge_wsgi.Environ, start: Any) -> Iterable[bytes]:
        lodge_wsgi.take_scheme(environ)
        for key, value in environ.items():
            if key.startswith(lodge_wsgi.header_key(PARAMS_PREFIX)):
                environ[key] = value.encode("latin-1").decode(errors="replace")
        if self.sockets and lodge_wsgi.is_upgrade(environ):
            return self.converse(environ)
        answer: Iterable[bytes] = self.app(environ, start)
        return answer

    def call(self, path: str = "") -> Any:
        if not self.calls:
            hint = "this function takes only WebSocket connections\n"
            return hint, 426, {**TEXT, "Upgrade": "websocket"}
        result = self.function()
        if inspect.iscoroutine(result):
            result = library("asyncio", "an async handler").run(result)
        try:
            return self.app.make_response(result)
        except TypeError:
            self.app.logger.exception("the function's result is no answer")
            return (
                f"the function returned {type(result).__name__}, which is no answer; "
                "return text, a dict, a Response or (body, status)\n",
                500,
                TEXT,
            )

    def converse(self, environ: lodge_wsgi.Environ) -> Iterable[bytes]:
        with WebSocket(environ) as ws, self.app.request_context(environ):
            self.clients.append(ws)
            try:
                self.function(ws, self.clients)
            finally:
                self.clients.remove(ws)
        return ()
