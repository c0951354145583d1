"""Serves WSGI and ASGI apps, which see each request as the caller made it."""

import importlib.util
import inspect
import logging
import socket
import sys
from collections.abc import Callable, Iterable
from typing import Any, Optional
from urllib.parse import unquote
from wsgiref.util import is_hop_by_hop

import lodge_output
import lodge_wsgi
from lodge_contract import (
    IDLE_SECONDS,
    METHODS,
    PATH_HEADER,
    SCHEME_HEADER,
    LoadError,
    library,
)

# As many as the calls that an app gets in a pod by default.
THREADS = 100
MAX_CONNECTIONS = 4096
STOP_SECONDS = 1
# Waitress keeps a larger body in a file, for which a pod may have no place.
MAX_BUFFER_BYTES = 1 << 30


class WSGI:
    """Runs on waitress, where that is installed."""

    shape = "app"

    def __init__(self, app: lodge_wsgi.Application) -> None:
        self.app = app

    def serve(self, listener: socket.socket, ready: Callable[[], None]) -> None:
        # Django reports an error to nobody unless the root logger has a handler.
        logging.basicConfig()
        # Flask-Sock and Flask-SocketIO take the connection over.
        needs_socket = "simple_websocket" in sys.modules
        if needs_socket or not importlib.util.find_spec("waitress"):
            ready()
            return lodge_wsgi.serve(listener, self.respond)
        # It warns of a queue whenever a thread is slow to wake.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = library("waitress", "a WSGI app").create_server(
            lodge_wsgi.marked(self.respond),
            sockets=[listener],
            threads=THREADS,
            connection_limit=MAX_CONNECTIONS,
            asyncore_use_poll=True,
            channel_timeout=IDLE_SECONDS,
            inbuf_overflow=MAX_BUFFER_BYTES,
            outbuf_overflow=MAX_BUFFER_BYTES,
            clear_untrusted_proxy_headers=False,
        )
        ready()
        server.run()

    def respond(self, environ: lodge_wsgi.Environ, start: Any) -> Iterable[bytes]:
        lodge_wsgi.take_scheme(environ)
        if path := environ.get(lodge_wsgi.header_key(PATH_HEADER)):
            environ["PATH_INFO"] = unquote(path, "latin-1")
            query = environ["QUERY_STRING"]
            environ["REQUEST_URI"] = f"{path}?{query}" if query else path

        # WSGI forbids such headers, yet many a stream says "Connection: keep-alive".
        def start_plainly(status: str, headers: Any, *error: Any) -> Any:
            return start(
                status, [h for h in headers if not is_hop_by_hop(h[0])], *error
            )

        return self.app(environ, start_plainly)


class ASGI:
    """Runs on uvicorn. The load lasts until the app's lifespan has started."""

    def __init__(self, app: Callable[..., Any], shape: str = "app") -> None:
        self.app, self.shape = app, shape
        self.failure = ""

    def serve(self, listener: socket.socket, ready: Callable[[], None]) -> None:
        import asyncio  # Handlers do without its memory.

        uvicorn = library("uvicorn", "an ASGI app")
        logging.basicConfig()
        config = uvicorn.Config(
            self.respond,
            interface="asgi3",
            log_config=None,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=IDLE_SECONDS,
        )
        server = uvicorn.Server(config)
        start, stop = server.startup, server.shutdown

        async def start_and_tell(sockets: Optional[list[socket.socket]]) -> None:
            try:
                await start(sockets=sockets)
            except SystemExit:
                pass  # Some versions exit where others return.
            if not server.started:
                raise LoadError(f"the app's startup failed:\n{self.failure.strip()}")
            ready()

        def cancel_calls() -> None:
            for task in list(server.server_state.tasks):
                task.cancel()

        # The pod has drained, and a call that never ends must not hold up the lifespan.
        async def stop_soon(sockets: Optional[list[socket.socket]]) -> None:
            asyncio.get_running_loop().call_later(STOP_SECONDS, cancel_calls)
            await stop(sockets=sockets)

        server.startup, server.shutdown = start_and_tell, stop_soon
        server.run(sockets=[listener])

    async def respond(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan":
            return await self.live(scope, receive, send)
        headers = dict(scope["headers"])
        if headers.get(SCHEME_HEADER.encode()) == b"https":
            scope["scheme"] = "wss" if scope["type"] == "websocket" else "https"
        path = headers.get(PATH_HEADER.encode())
        if path and self.shape == "app":
            scope["raw_path"], scope["path"] = path, unquote(path)
        request_id = headers.get(lodge_output.ID_HEADER.encode(), b"")
        lodge_output.begin_call(request_id.decode("latin-1"))
        try:
            await self.app(scope, receive, send)
        finally:
            lodge_output.end_call()

    async def live(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def note_failure(message: dict[str, Any]) -> None:
            if message["type"] == "lifespan.startup.failed":
                self.failure = message.get("message", "")
            await send(message)

        await self.app(scope, receive, note_failure)


def fastapi_handler(function: Callable[[Any], Any]) -> ASGI:
    """Serve main(request), the handler of Fission's python-fastapi runtime."""
    fastapi = library("fastapi", "a handler that takes the request")

    async def call(request: Any) -> Any:
        if inspect.iscoroutinefunction(function):
            return await function(request)
        threads = library("fastapi.concurrency", "a handler that takes the request")
        return await threads.run_in_threadpool(function, request)

    # FastAPI tells by the annotation what to pass.
    call.__annotations__ = {"request": fastapi.Request}
    app = fastapi.FastAPI(openapi_url=None)
    app.add_api_route("/{path:path}", call, methods=METHODS)
    return ASGI(app, shape="handler")
