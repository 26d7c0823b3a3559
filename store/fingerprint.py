"""A hash of the code behind a projection or a game. When in doubt it differs, which costs time."""

import ast
import secrets
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache, partial
from hashlib import blake2b
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import msgspec

from ..base.timing import Time

_LOADED_AT = time.time()
_NOT_READ = {*sys.stdlib_module_names, __name__.partition(".")[0], "msgspec", "pydantic"}
_OWN_LAYERS = ("base", "channels", "content", "fsm", "projections")
_CONSTANT = (str, bytes, int, float, Fraction, Time, tuple, frozenset)


@lru_cache(maxsize=256)
def fingerprint(*kinds: type[Any]) -> str:
    """Hash the classes' source files, and the code and values that they reach, as they are now."""
    digest = blake2b(_own_sources(), digest_size=8)
    digest.update(" ".join(kind.__qualname__ for kind in kinds).encode())
    modules = {base.__module__ for kind in kinds for base in kind.__mro__}
    roots = set(filter(_is_read, modules))
    sources = _sources(roots)
    for name in sorted(sources):
        digest.update(sources[name])
    # A class that was typed into a prompt has no file, and a constant may come from any file.
    for part in _workings(kinds, {*roots, *sources}):
        digest.update(part + b"\0")
    return digest.hexdigest()


def _workings(kinds: Iterable[type[Any]], modules: set[str]) -> Iterator[bytes]:
    """Yield the code and the data that can be reached from the classes, within these modules."""
    waiting: list[Any] = list(kinds)
    seen: dict[int, Any] = {}
    while waiting:
        if id(value := waiting.pop()) in seen and not isinstance(value, _CONSTANT):
            continue
        seen[id(value)] = value
        if isinstance(value, (*_CONSTANT, list, dict, set)):
            # Not its repr, which for a function in a table would differ in each process.
            encode = partial(msgspec.json.encode, value, enc_hook=partial(_defer, waiting))
            with suppress(TypeError, ValueError, RecursionError):
                try:
                    yield encode(order="sorted")
                except TypeError:
                    yield encode()
        elif isinstance(value, CodeType):
            yield value.co_code + " ".join(value.co_names).encode()
            waiting += value.co_consts
        else:
            waiting += _members(value, modules)


def _defer(waiting: list[Any], value: Any) -> str | None:
    if isinstance(value, (Fraction, Time)):
        return repr(value)
    waiting.append(value)
    return None


def _members(value: Any, modules: set[str]) -> Iterator[Any]:
    if isinstance(value, (staticmethod, classmethod, property)):
        yield value.fget if isinstance(value, property) else value.__func__
    elif isinstance(value, FunctionType) and value.__module__ in (None, *modules):
        yield from (code := value.__code__, value.__defaults__)
        yield from _named(value.__globals__, list(_names(code)))
        for cell in value.__closure__ or ():
            with suppress(ValueError):
                yield cell.cell_contents
    elif type(value).__module__ in modules:
        yield from _public(getattr(value, "__dict__", {}))
        yield type(value)
    elif isinstance(value, type) and value.__module__ in modules:
        yield from _public(vars(value))
        yield from (*value.__bases__, *getattr(value, "__struct_defaults__", ()))


def _public(members: Mapping[str, Any]) -> list[Any]:
    return [member for name, member in members.items() if not name.startswith("__")]


def _named(scope: dict[str, Any], names: list[str]) -> Iterator[Any]:
    """Yield what the names mean in the scope, and in each module that they name."""
    scopes = [scope]
    for each in scopes:
        for value in map(each.get, names):
            if not isinstance(value, ModuleType):
                yield value
            elif _is_read(value.__name__) and all(vars(value) is not known for known in scopes):
                scopes.append(vars(value))


def _is_read(module: str) -> bool:
    return module.partition(".")[0] not in _NOT_READ


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


@cache
def _own_sources() -> bytes:
    folder = Path(__file__).parents[1]
    paths = sorted(path for layer in _OWN_LAYERS for path in (folder / layer).rglob("*.py"))
    return blake2b(b"".join(map(_text, paths))).digest()


def _text(path: Path) -> bytes:
    # A file that was saved while this process ran may not be the code that it runs.
    return secrets.token_bytes() if path.stat().st_mtime > _LOADED_AT else path.read_bytes()


def _sources(names: Iterable[str]) -> dict[str, bytes]:
    """Return the text of these modules, and of those of the same project that they import."""
    sources, waiting = dict[str, bytes](), list(names)
    while waiting:
        module = sys.modules.get(name := waiting.pop())
        if name in sources or not (module and (path := _file_of(module)) and path.is_file()):
            continue
        sources[name] = _text(path)
        imported = _imports(path.read_bytes(), module.__package__)
        waiting += (each for each in imported if _is_kin(name, each))
    return sources


@lru_cache(maxsize=1024)
def _imports(text: bytes, package: str | None) -> list[str]:
    """Return each name that may be a module. One that is compiled has no text to parse."""
    names: list[str] = []
    with suppress(SyntaxError, ValueError, ImportError):
        for node in _statements(ast.parse(text)):
            if isinstance(node, ast.Import):
                names += (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names.append(base := resolve_name("." * node.level + (node.module or ""), package))
                names += (f"{base}.{alias.name}" for alias in node.names)
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield every statement. No import is inside an expression, and those are most of a tree."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield child
            yield from _statements(child)


def _is_kin(name: str, other: str) -> bool:
    """Say whether the other module is of the same package, or else is no library's."""
    package = other.partition(".")[0]
    if package == name.partition(".")[0]:
        return True
    if not _is_read(package):
        return False
    path = _file_of(sys.modules.get(other))
    return bool(path and {"site-packages", "dist-packages"}.isdisjoint(path.parts))


def _file_of(module: ModuleType | None) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file) if file else None
