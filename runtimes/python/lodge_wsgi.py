"""A WSGI server that needs only Flask, and can hand a connection to a WebSocket.

Flask's own does not keep connections open, and waitress gives none away.
"""

import functools
import socket
import socketserver
import sys
from collections.abc import Callable, Iterable
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote

from werkzeug.serving import DechunkedInput
from werkzeug.wsgi import LimitedStream

import lodge_output
from lodge_contract import PARAMS_PREFIX, SCHEME_HEADER

Environ = dict[str, Any]
Application = Callable[[Environ, Any], Iterable[bytes]]

# Where libraries for WebSockets look for the connection.
SOCKET = "werkzeug.socket"


class Server(socketserver.ThreadingTCPServer):
    """Serves each connection on a thread of its own."""

    daemon_threads = True

    def __init__(self, listener: socket.socket, handler: Any) -> None:
        socketserver.BaseServer.__init__(self, listener.getsockname(), handler)
        self.socket = listener

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


def serve(listener: socket.socket, application: Application) -> None:
    connection = functools.partial(Connection, marked(application))
    Server(listener, connection).serve_forever()


def header_key(name: str) -> str:
    key = name.upper().replace("-", "_")
    return key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"


def marked(application: Application) -> Application:
    """Return the application with its output marked by the call that wrote it."""
    key = header_key(lodge_output.ID_HEADER)

    def respond(environ: Environ, start: Any) -> Iterable[bytes]:
        lodge_output.begin_call(environ.get(key, ""))
        try:
            return application(environ, start)
        finally:
            lodge_output.end_call()

    return respond


def take_scheme(environ: Environ) -> None:
    if environ.get(header_key(SCHEME_HEADER)) == "https":
        environ["wsgi.url_scheme"] = "https"


def is_upgrade(environ: Environ) -> bool:
    return str(environ.get("HTTP_UPGRADE", "")).lower() == "websocket"


class Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # Buffered, so that the head and the body of an answer leave in one packet.
    wbufsize = -1
    server: Server

    def __init__(self, application: Application, *arguments: Any) -> None:
        self.application = application
        super().__init__(*arguments)

    def __getattr__(self, name: str) -> Callable[[], None]:
        # The base class looks for do_GET, do_POST and so on.
        if name.startswith("do_"):
            return self.serve
        raise AttributeError(name)

    def serve(self) -> None:
        self.wfile.flush()  # A "100 Continue" may be waiting.
        self.chunked = False
        environ = self.environ()
        body = environ["wsgi.input"]
        # After a WebSocket, the connection is no longer one for HTTP.
        self.close_connection |= is_upgrade(environ)
        answer = self.application(environ, self.start_response)
        try:
            for chunk in answer:
                self.write(chunk)
        finally:
            if hasattr(answer, "close"):
                answer.close()
        if self.chunked:
            self.wfile.write(b"0\r\n\r\n")
        self.wfile.flush()
        # What the function left unread would be taken for the next request.
        while body.read(1 << 16):
            pass

    def environ(self) -> Environ:
        path, _, query = self.path.partition("?")
        stream: Any = self.rfile
        if self.headers.get("Transfer-Encoding", "").lower() == "chunked":
            stream = DechunkedInput(stream)
        else:
            stream = LimitedStream(stream, int(self.headers.get("Content-Length", 0)))
        environ: Environ = {
            "wsgi.version": (1, 0),
            "wsgi.url_scheme": "http",
            "wsgi.input": stream,
            "wsgi.input_terminated": True,
            "wsgi.errors": sys.stderr,
            "wsgi.multithread": True,
            "wsgi.multiprocess": False,
            "wsgi.run_once": False,
            SOCKET: self.connection,
            "REQUEST_METHOD": self.command,
            "SCRIPT_NAME": "",
            "PATH_INFO": unquote(path, "latin-1"),
            "QUERY_STRING": query,
            "REMOTE_ADDR": self.client_address[0],
            "SERVER_NAME": "localhost",
            "SERVER_PORT": str(self.server.server_address[1]),
            "SERVER_PROTOCOL": self.request_version,
        }
        for name, value in self.headers.items():
            # A name with an underscore could pose as one with a hyphen.
            # Only the router names parameters.
            if "_" in name and not name.lower().startswith(PARAMS_PREFIX):
                continue
            key = header_key(name)
            environ[key] = f"{environ[key]},{value}" if key in environ else value
        return environ

    def start_response(
        self, status: str, headers: list[tuple[str, str]], _error: object = None
    ) -> Callable[[bytes], None]:
        code, _, reason = status.partition(" ")
        self.send_response_only(int(code), reason)
        for name, value in headers:
            self.send_header(name, value)
        sized = any(name.lower() == "content-length" for name, _ in headers)
        if not (sized or self.command == "HEAD" or code in ("204", "304")):
            self.chunked = True
            self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        return self.write

    def write(self, chunk: bytes) -> None:
        if chunk and self.chunked:
            chunk = b"%x\r\n%b\r\n" % (len(chunk), chunk)
        self.wfile.write(chunk)
        self.wfile.flush()
