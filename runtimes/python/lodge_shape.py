"""Tells what kind of function a module holds, and so what serves it."""

import inspect
from types import ModuleType
from typing import Any, NamedTuple

import lodge_apps
import lodge_handler
from lodge_code import DEFAULT, Entry, listing, only_starts_server
from lodge_contract import LoadError, Service

APPS = ("app", "application")
FACTORIES = ("create_app", "make_app")
OWN_SERVER = "or deploy it with a command that listens on $PORT"


class Parameters(NamedTuple):
    """What a callable takes by position."""

    names: tuple[str, ...]
    required: int
    open_ended: bool

    @classmethod
    def of(cls, target: Any) -> "Parameters":
        try:
            # A decorator may supply arguments, so it is the wrapper that counts.
            found = inspect.signature(target, follow_wrapped=False).parameters.values()
        except (TypeError, ValueError):
            return cls((), 0, True)
        kinds = (
            inspect.Parameter.POSITIONAL_ONLY,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
        )
        positional = [p for p in found if p.kind in kinds]
        return cls(
            tuple(p.name for p in positional),
            sum(p.default is p.empty for p in positional),
            any(p.kind is p.VAR_POSITIONAL for p in found),
        )

    def takes(self, count: int) -> bool:
        has_room = self.open_ended or count <= len(self.names)
        return has_room and self.required <= count


def service(module: ModuleType, entry: Entry) -> Service:
    """Return what serves the entry. In place of a main(), that may be an app."""
    target = getattr(module, entry.name, None)
    is_script = entry.name == DEFAULT and is_launcher(target)
    if callable(target) and not is_script:
        if entry.names_app or entry.name in FACTORIES:
            return app(target, entry.name)
        return function(target, entry.name)

    if entry.name == DEFAULT:
        for name in APPS + FACTORIES:
            if callable(getattr(module, name, None)):
                return app(getattr(module, name), name)
    if is_script:
        raise LoadError(
            "main() starts a server of its own, so it would never answer a call; "
            f'define "app" at the top of the module, {OWN_SERVER}'
        )
    found = listing(name for name, value in vars(module).items() if callable(value))
    hint = '\nA WSGI or ASGI app is found as "app", "application" or "create_app".'
    raise LoadError(f'the code has no function "{entry.name}"; it has: {found}{hint}')


def is_launcher(main: Any) -> bool:
    return Parameters.of(main).takes(0) and only_starts_server(main)


def function(target: Any, name: str) -> Service:
    """Serve what may be a handler or an app."""
    parameters = Parameters.of(target)
    is_object = not inspect.isroutine(target)
    named_as_app = name in APPS or parameters.names[1:2] == ("start_response",)
    if parameters.takes(0):
        return lodge_handler.Handler(target, calls=True, sockets=parameters.takes(2))
    if is_object or named_as_app or parameters.required == 3:
        return app(target, name)
    if parameters.required == 1:
        return lodge_apps.fastapi_handler(target)
    if parameters.required == 2 and parameters.names[0] != "event":
        return lodge_handler.Handler(target, calls=False, sockets=True)
    raise LoadError(
        f"{name}({', '.join(parameters.names)}) cannot be called: a handler takes no "
        "arguments and reads flask.request, or takes (ws, clients) for a WebSocket"
    )


def app(target: Any, name: str) -> Service:
    """Serve a WSGI or ASGI app, or what a factory makes."""
    parameters = Parameters.of(target)
    plain_function = inspect.isfunction(target) and not parameters.open_ended
    if name in FACTORIES or plain_function:
        if parameters.takes(0):
            target, name = target(), f"what {name}() returns"
            parameters = Parameters.of(target)
        elif name in FACTORIES:
            raise LoadError(
                f'{name} needs arguments; add "app = {name}(...)" to its module'
            )

    if callable(target):
        is_async = any(map(inspect.iscoroutinefunction, (target, target.__call__)))
        takes_scope = is_async or parameters.required == 3
        if takes_scope and parameters.takes(3):
            return lodge_apps.ASGI(target)
        if not is_async and parameters.takes(2):
            return lodge_apps.WSGI(target)
    raise LoadError(
        f"{name} (of type {type(target).__name__}) is neither a WSGI nor an ASGI app; "
        f"name one as the entry point, {OWN_SERVER}"
    )
