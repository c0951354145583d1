"""What the parts of the runtime agree on, with each other and with the router."""

import importlib
import socket
import sys
from collections.abc import Callable
from typing import Any, Protocol

# The whole path that the caller asked for, still escaped.
PATH_HEADER = "x-lodge-path"
SCHEME_HEADER = "x-forwarded-proto"
PARAMS_PREFIX = "x-fission-params-"

METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
# The router closes the connections that it no longer needs.
IDLE_SECONDS = 24 * 60 * 60


class LoadError(Exception):
    """Says why the code cannot serve, and needs no traceback."""


class Service(Protocol):
    """A loaded function."""

    # "app" or "handler"
    shape: str

    def serve(self, listener: socket.socket, ready: Callable[[], None]) -> None:
        """Take calls until told to stop. An error before ready fails the load."""


def library(name: str, purpose: str) -> Any:
    """Import what only some functions need, or say how to get it."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        raise LoadError(
            f"{purpose} needs {name}: add it to requirements.txt, "
            f"or install it for {sys.executable}"
        ) from None
