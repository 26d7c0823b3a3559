"""A hash of the code behind a projection. When in doubt it differs, which only costs a fold."""

import ast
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

import msgspec

_LOADED_AT = time.time()
_PLAIN = (str, int, float, tuple, list, dict)


@cache
def fingerprint(kind: type[Any], *parts: type[Any]) -> str:
    digest = blake2b(" ".join(each.__qualname__ for each in (kind, *parts)).encode(), digest_size=8)
    bases = [base for base in kind.__mro__ if hasattr(base, "fold")]
    sources = _sources(each.__module__ for each in (*bases, *parts))
    for name in sorted(sources):
        digest.update(sources[name])
    # A class that was typed into a prompt has no file, and a constant may come from any file.
    for member in (member for each in (kind, *parts) for member in vars(each).values()):
        if isinstance(member, FunctionType):
            digest.update(b"\0".join(_workings(member.__code__, member.__globals__)))
    return digest.hexdigest()


def _workings(code: CodeType, names: dict[str, Any]) -> Iterator[bytes]:
    yield code.co_code + " ".join(code.co_names).encode()
    for value in (*code.co_consts, *map(names.get, code.co_names)):
        if isinstance(value, CodeType):
            yield from _workings(value, names)
        elif isinstance(value, _PLAIN):
            # Not its repr, which for a function in a table would differ in each process.
            with suppress(TypeError, ValueError, RecursionError):
                yield msgspec.json.encode(value, enc_hook=lambda _: None)


def _sources(names: Iterable[str]) -> dict[str, bytes]:
    """Return the text of these modules, and of those of the same project that they import."""
    sources, waiting = dict[str, bytes](), list(names)
    while waiting:
        module = sys.modules.get(name := waiting.pop())
        if name in sources or not (module and (path := _file_of(module)) and path.is_file()):
            continue
        text = path.read_bytes()
        # A file that was saved while this process ran may not be the code that it runs.
        sources[name] = secrets.token_bytes() if path.stat().st_mtime > _LOADED_AT else text
        waiting += (each for each in _imports(text, module.__package__) if _is_kin(name, each))
    return sources


def _imports(text: bytes, package: str | None) -> Iterator[str]:
    """Yield each name that may be a module. One that is compiled has no text to parse."""
    with suppress(SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield (base := resolve_name("." * node.level + (node.module or ""), package))
                yield from (f"{base}.{alias.name}" for alias in node.names)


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
