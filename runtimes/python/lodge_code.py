"""Finds and imports the module that an entry point names."""

import ast
import glob
import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import sys
import textwrap
from collections.abc import Iterable
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from lodge_contract import LoadError

DEFAULT = "main"
# Flask and what it imports.
PRELOADED = "flask werkzeug jinja2 markupsafe itsdangerous click blinker dotenv".split()
# The calls with which a script starts its own server.
SERVER_STARTS = ("app.run", "application.run", "socketio.run", "uvicorn.run")
SERVER_FUNCTIONS = ("serve", "serve_forever", "run_simple")


class Entry(NamedTuple):
    """An entry point: "module.name", "module:app", "name" or ""."""

    module: str
    name: str
    # The colon is how Python's servers name an app, so it never means a handler.
    names_app: bool

    @classmethod
    def parse(cls, text: str) -> "Entry":
        names_app = ":" in text
        module, _, name = text.rpartition(":" if names_app else ".")
        return cls(module or DEFAULT, name.removesuffix("()") or DEFAULT, names_app)


def load(code: str, entry: Entry) -> ModuleType:
    """Import the entry's module from a folder, or else the one file that code is."""
    if not os.path.isdir(code):
        # The file has no extension, so its loader must be named.
        loader = EntryLoader(DEFAULT, code)
        single = importlib.machinery.ModuleSpec(DEFAULT, loader, origin=code)
        single.has_location = True
        return execute(single)

    prefer(code)
    name = module_name(entry)
    try:
        spec = importlib.util.find_spec(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        spec = None
    if not spec:
        found = listing(os.listdir(code))
        raise LoadError(f'the package has no module "{name}"; it holds: {found}')
    is_source = isinstance(spec.loader, importlib.machinery.SourceFileLoader)
    if name in sys.modules or not is_source:
        return importlib.import_module(name)
    spec.loader = EntryLoader(name, str(spec.origin))
    return execute(spec)


def prefer(folder: str) -> None:
    """Put the package first, also before the libraries that the runtime has in use."""
    sources = os.path.join(folder, "src")
    sys.path.insert(0, folder)
    if os.path.isdir(sources):
        sys.path.append(sources)
    importlib.invalidate_caches()
    own = [name for name in PRELOADED if os.path.isfile(f"{folder}/{name}/__init__.py")]
    for name in list(sys.modules):
        if name.partition(".")[0] in own:
            del sys.modules[name]


def module_name(entry: Entry) -> str:
    """Return the entry's module, or where frameworks keep the app if it has none."""
    no_main = entry.module == DEFAULT and not importlib.util.find_spec(DEFAULT)
    django = entry[:2] == ("manage", DEFAULT)
    if no_main or django:
        for pattern in ("app.py", "wsgi.py", "asgi.py", "*/wsgi.py", "*/asgi.py"):
            found = [path for path in glob.glob(pattern) if is_own_app(path)]
            if len(found) == 1:
                return found[0].removesuffix(".py").replace(os.sep, ".")
    return entry.module


def is_own_app(path: str) -> bool:
    """Tell a Django project's wsgi.py from that of an installed library."""
    folder = os.path.dirname(path)
    return not folder or os.path.exists(os.path.join(folder, "urls.py"))


def execute(spec: importlib.machinery.ModuleSpec) -> ModuleType:
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        sys.modules.pop(spec.name, None)
        raise
    parent, _, child = spec.name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)
    return module


class EntryLoader(importlib.machinery.SourceFileLoader):
    """Leaves out a last statement that starts a server, as it would never return."""

    def get_code(self, fullname: str) -> CodeType:
        tree = ast.parse(self.get_data(self.path), self.path)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr) and starts_server(last.value):
            note = f"line {last.lineno} is left out, since Lodge serves the app"
            print(note, file=sys.stderr)
            tree.body.pop()
        return compile(tree, self.path, "exec", dont_inherit=True)


def starts_server(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    callee = ast.unparse(node.func)
    return callee in SERVER_STARTS or callee.rpartition(".")[2] in SERVER_FUNCTIONS


def only_starts_server(function: Any) -> bool:
    """Report whether a function starts a server, and has no answer to return."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, TypeError, SyntaxError):
        return False
    nodes = list(ast.walk(tree))
    results = [n.value for n in nodes if isinstance(n, ast.Return) and n.value]
    answers = any(not is_app_run(result) for result in results)
    return not answers and any(map(starts_server, nodes))


def is_app_run(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in SERVER_STARTS


def listing(names: Iterable[str]) -> str:
    return ", ".join(sorted(names)[:20]) or "nothing"
