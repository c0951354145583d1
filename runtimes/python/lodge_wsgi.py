"""A WSGI server that keeps connections open, which Flask's own does not.

Its name keeps it apart from the modules of a function.
"""

import socket
import socketserver
import sys
from collections.abc import Callable, Iterable
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote

from werkzeug.serving import DechunkedInput
from werkzeug.wsgi import LimitedStream

Application = Callable[[dict[str, Any], Any], Iterable[bytes]]


class Server(socketserver.ThreadingTCPServer):
    """Serves each connection on a thread of its own."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, address: tuple[str, int], application: Application) -> None:
        self.application = application
        if not address[0] and socket.has_dualstack_ipv6():
            self.address_family = socket.AF_INET6
        super().__init__(address, Connection)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # Buffered, so that the head and the body of an answer leave in one packet.
    wbufsize = -1
    server: Server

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
        answer = self.server.application(environ, self.start_response)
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

    def environ(self) -> dict[str, Any]:
        path, _, query = self.path.partition("?")
        stream: Any = self.rfile
        if self.headers.get("Transfer-Encoding", "").lower() == "chunked":
            stream = DechunkedInput(stream)
        else:
            stream = LimitedStream(stream, int(self.headers.get("Content-Length", 0)))
        environ: dict[str, Any] = {
            "wsgi.version": (1, 0),
            "wsgi.url_scheme": "http",
            "wsgi.input": stream,
            "wsgi.input_terminated": True,
            "wsgi.errors": sys.stderr,
            "wsgi.multithread": True,
            "wsgi.multiprocess": False,
            "wsgi.run_once": False,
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
            if "_" in name:
                continue
            key = name.upper().replace("-", "_")
            if key not in ("CONTENT_TYPE", "CONTENT_LENGTH"):
                key = f"HTTP_{key}"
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
