"""A hash of the code behind a projection. When in doubt it differs, which only costs a fold."""

import re
import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_LOADED_AT = time.time()
_IMPORT = re.compile(rb"^[ \t]*(?:from|import) +([A-Za-z0-9_.]+)", re.MULTILINE)
_PLAIN = (str, int, float, tuple, list, dict)


@cache
def fingerprint(kind: type[Any]) -> str:
    digest = blake2b(kind.__qualname__.encode(), digest_size=8)
    sources = _sources(base.__module__ for base in kind.__mro__ if hasattr(base, "fold"))
    for name in sorted(sources):
        digest.update(sources[name])
    # A class that was typed into a prompt has no file, and a constant may come from any file.
    for member in vars(kind).values():
        if isinstance(member, FunctionType):
            digest.update(repr(list(_workings(member.__code__, member.__globals__))).encode())
    return digest.hexdigest()


def _workings(code: CodeType, names: dict[str, Any]) -> Iterator[object]:
    yield code.co_code, code.co_names
    for value in (*code.co_consts, *map(names.get, code.co_names)):
        if isinstance(value, CodeType):
            yield from _workings(value, names)
        elif isinstance(value, _PLAIN):
            yield value


def _sources(names: Iterable[str]) -> dict[str, bytes]:
    """Return the text of these modules, and of those of the same project that they import."""
    sources, waiting = dict[str, bytes](), list(names)
    while waiting:
        if (name := waiting.pop()) not in sources and (module := sys.modules.get(name)):
            sources[name] = _source(module)
            waiting += (each for each in _imports(module, sources[name]) if _is_kin(name, each))
    return sources


def _source(module: ModuleType) -> bytes:
    if not ((path := _file_of(module)) and path.is_file()):
        return b""
    text = path.read_bytes()
    # A file that was saved while this process ran may not be the code that it runs.
    return secrets.token_bytes() if path.stat().st_mtime > _LOADED_AT else text


def _imports(module: ModuleType, source: bytes) -> Iterator[str]:
    for key, value in list(vars(module).items()):
        if not isinstance(value, ModuleType):
            yield str(getattr(value, "__module__", ""))
        # A package also holds whichever of its modules this process happens to have loaded.
        elif re.search(rb"\bimport [\w\s.,(]*\b%s\b" % re.escape(key.encode()), source):
            yield value.__name__
    # A number that was imported by name does not say where it is from.
    for written in _IMPORT.findall(source):
        with suppress(ImportError):
            yield resolve_name(written.decode(), module.__package__)


def _is_kin(name: str, other: str) -> bool:
    """Say whether the other module is of the same package, or else is no library's."""
    package = other.partition(".")[0]
    if package == name.partition(".")[0]:
        return True
    if package in sys.stdlib_module_names or package == __name__.partition(".")[0]:
        return False
    path = _file_of(sys.modules.get(other))
    return bool(path and {"site-packages", "dist-packages"}.isdisjoint(path.parts))


def _file_of(module: ModuleType | None) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file) if file else None
