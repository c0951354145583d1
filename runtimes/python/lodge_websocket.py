"""The ws that a handler gets, with the methods that it has on Fission."""

import contextlib
import socket
import threading
from typing import Any, Optional, Union

import lodge_wsgi
from lodge_contract import library

Message = Union[str, bytes]

MAX_MESSAGE_SIZE = 16 << 20
NORMAL, TOO_BIG, FAILED = 1000, 1009, 1011


class WebSocket:
    """An accepted connection. One thread may receive, and any may send."""

    def __init__(self, environ: lodge_wsgi.Environ) -> None:
        wsproto = library("wsproto", "a WebSocket handler")
        self.closed = False
        self._events = wsproto.events
        self._socket: socket.socket = environ[lodge_wsgi.SOCKET]
        self._lock = threading.RLock()
        self._protocol = wsproto.WSConnection(wsproto.ConnectionType.SERVER)
        headers = [
            (key[len("HTTP_") :].replace("_", "-").encode(), value.encode("latin-1"))
            for key, value in environ.items()
            if key.startswith(("HTTP_SEC_", "HTTP_HOST", "HTTP_UPGRADE", "HTTP_CONN"))
        ]
        try:
            self._protocol.initiate_upgrade_connection(headers, "/")
        except wsproto.utilities.RemoteProtocolError as error:
            self._write(error.event_hint)
            raise ConnectionError(error) from None
        next(self._protocol.events())  # The request itself
        self._write(self._events.AcceptConnection())

    def __enter__(self) -> "WebSocket":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.close(FAILED if failure else NORMAL)

    def receive(self) -> Optional[Message]:
        """Return the next message, or None once the connection has closed."""
        parts: list[Any] = []
        size = 0
        while not self.closed:
            with self._lock:
                event = next(self._protocol.events(), None)
            if event is None:
                self._read()
            elif isinstance(event, self._events.Ping):
                self._write(event.response())
            elif isinstance(event, self._events.CloseConnection):
                self.close(event.code)
            elif isinstance(event, self._events.Message):
                parts.append(event.data)
                size += len(event.data)
                if size > MAX_MESSAGE_SIZE:
                    self.close(TOO_BIG)
                elif event.message_finished:
                    is_text = isinstance(event.data, str)
                    return "".join(parts) if is_text else b"".join(parts)
        return None

    def send(self, message: Message) -> None:
        """Send text or bytes. A client that has left is no error of the sender's."""
        self._write(self._events.Message(data=message))

    def close(self, code: int = NORMAL) -> None:
        with self._lock:
            self._write(self._events.CloseConnection(code=code))
            self.closed = True
        # This also ends a receive on another thread.
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _read(self) -> None:
        data = b""
        with contextlib.suppress(OSError):
            data = self._socket.recv(1 << 16)
        with self._lock:
            if not data:
                self.closed = True
            elif not self.closed:
                self._protocol.receive_data(data)

    def _write(self, event: Any) -> None:
        with self._lock:
            if self.closed:
                return
            try:
                self._socket.sendall(self._protocol.send(event))
            except OSError:
                self.closed = True
