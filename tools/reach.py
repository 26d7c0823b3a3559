"""Lists the values that a game's rules can reach from their code, without running it.

The walk starts at classes. It follows their attributes and field types, and from each function the
constants, globals, closure and defaults. Where it cannot see further, it yields `OPAQUE`.
"""

import dis
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property, lru_cache, partial, partialmethod
from inspect import isbuiltin, isgetsetdescriptor, ismemberdescriptor, ismethoddescriptor
from pathlib import PurePath
from random import Random
from re import Pattern
from types import (
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from msgspec import NODEFAULT, Struct
from pydantic import BaseModel

from ..channels.core.codec import fields_of
from ..fsm.core.game import Game

OPAQUE = object()
"""Stands for code or an object that may hold state which the walk cannot see."""

MAX_STEPS = 200_000

_HITSTOP = __name__.partition(".")[0]
_SCALARS = (str, bytes, int, float, complex, Fraction, Decimal, range, Pattern, type(None))
_MAPS = (dict, MappingProxyType)
_CONTAINERS = (tuple, list, set, frozenset, deque, bytearray)
_STATELESS = frozenset({
    "_bisect", "_functools", "_heapq", "_operator", "abc", "bisect", "builtins", "cmath",
    "collections", "contextlib", "copy", "dataclasses", "enum", "fractions", "functools", "heapq",
    "itertools", "json", "math", "msgspec", "operator", "pydantic", "pydantic_core", "re",
    "statistics", "string", "types", "typing",
})  # fmt: skip
_WAYS_OUT = frozenset({"__import__", "eval", "exec", "globals", "id", "input", "open", "vars"})


class Reached(NamedTuple):
    """A value, with the name of the nearest variable or function that holds it."""

    holder: str
    value: Any


def is_hitstops(thing: Any) -> bool:
    """Say whether a class or function comes with hitstop."""
    return _package(thing) == _HITSTOP


def classes_of(game: Game) -> list[type]:
    """Return the classes whose code a step can run."""
    components = (blueprint.kind for blueprint in game.blueprints.values())
    return [*components, *game.registry, *game.catalog.schemas.values()]


def reach(
    roots: Iterable[type], skips: Callable[[Any], bool] = is_hitstops, max_steps: int = MAX_STEPS
) -> Iterator[Reached]:
    """Yield plain values, classes, generators of `random` and the sizes of containers.

    The walk does not enter a class or function that `skips` is true of, nor a library.
    """
    waiting = [Reached(root.__name__, root) for root in roots]
    walk = _Walk({_package(root) for _, root in waiting} | {_HITSTOP}, skips)
    seen: dict[int, Any] = {}
    for _ in range(max_steps):
        if not waiting:
            return
        holder, value = reached = waiting.pop()
        if value is OPAQUE or (isinstance(value, _SCALARS) and not isinstance(value, Enum)):
            yield reached
        elif id(value) not in seen:
            seen[id(value)] = value
            if isinstance(value, (type, Random)):
                yield reached
            waiting += walk.inside(holder, value)
    yield Reached("", OPAQUE)


class _Walk(NamedTuple):
    packages: set[str]
    skips: Callable[[Any], bool]

    def inside(self, holder: str, value: Any) -> Iterator[Reached]:
        if get_origin(value) or not isinstance(value, (type, FunctionType)):
            yield from (Reached(holder, part) for part in self._parts(value))
        elif self.skips(value) or _package(value) in _STATELESS:
            # A decorator from a library still runs the game's function.
            yield Reached(holder, None if isinstance(value, type) else vars(value))
        elif self._is_library(_package(value)):
            yield Reached(holder, OPAQUE)
        elif isinstance(value, type):
            yield from _in_class(value)
        else:
            yield from self._in_function(value)

    def _is_library(self, package: str) -> bool:
        if package in self.packages:
            return False
        folders = PurePath(getattr(sys.modules.get(package), "__file__", None) or "").parts
        is_installed = not {"site-packages", "dist-packages"}.isdisjoint(folders)
        return is_installed or package in sys.stdlib_module_names

    def _parts(self, value: Any) -> Iterable[Any]:
        if get_origin(value) is Annotated:
            return get_args(value)[:1]
        if origin := get_origin(value):
            return (origin if isinstance(origin, type) else None, *get_args(value))
        if isinstance(value, (*_MAPS, *_CONTAINERS)):
            values = value.values() if isinstance(value, _MAPS) else ()
            extra = getattr(value, "default_factory", None), getattr(value, "__dict__", None)
            return (len(value), *value, *values, type(value), *extra)
        if (parts := _in_callable(value)) is not None:
            return parts
        if isinstance(value, Enum):
            return value.name, value.value, type(value)
        kind = type(value)
        if value is Ellipsis or kind is object or self.skips(kind) or _package(kind) == "typing":
            return ()
        if _package(kind) in _STATELESS or self._is_library(_package(kind)):
            return OPAQUE, getattr(value, "__wrapped__", None)
        members = (item for base in kind.__mro__ for item in vars(base).items())
        slots = (name for name, member in members if ismemberdescriptor(member))
        attributes = list(getattr(value, "__dict__", {}).values())
        return kind, *attributes, *(getattr(value, name, None) for name in slots)

    def _in_function(self, function: FunctionType) -> Iterator[Reached]:
        name, code = function.__qualname__, _read_code(function.__code__)
        if code.imports or not _WAYS_OUT.isdisjoint(code.globals):
            yield Reached(name, OPAQUE)
        own = (*code.constants, function.__defaults__, function.__kwdefaults__, vars(function))
        yield from (Reached(name, value) for value in own)
        named = [(each, function.__globals__.get(each)) for each in code.globals]
        named += ((each, sys.modules.get(each)) for each in code.imports)
        for each, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            try:
                named.append((each, cell.cell_contents))
            except ValueError:
                named.append((each, None))
        modules = set()
        while named:
            holder, value = named.pop()
            if not isinstance(value, ModuleType):
                yield Reached(holder, value)
            elif value not in modules:
                modules.add(value)
                members = vars(value)
                used = [each for each in code.names if each in members]
                named += ((f"{holder}.{each}", members[each]) for each in used)
                package = value.__name__.partition(".")[0]
                is_library = package not in _STATELESS and self._is_library(package)
                if is_library or not used or "getattr" in code.globals:
                    yield Reached(holder, OPAQUE)


def _in_class(kind: type) -> Iterator[Reached]:
    name = kind.__name__
    yield from (Reached(name, base) for base in kind.__bases__)
    for key, member in vars(kind).items():
        is_pythons = key.startswith("_") and (key.endswith("_") or key == "_abc_impl")
        if isinstance(member, FunctionType) or not is_pythons:
            yield Reached(f"{name}.{key}", member)
    if issubclass(kind, Struct):
        for field in fields_of(kind).values():
            parts = (field.type, field.default, field.default_factory)
            yield from (Reached(name, part) for part in parts if part is not NODEFAULT)
    elif issubclass(kind, BaseModel):
        yield from (Reached(name, each.annotation) for each in kind.model_fields.values())
    elif issubclass(kind, Enum):
        yield from (Reached(name, member) for member in kind)


def _in_callable(value: Any) -> Iterable[Any] | None:
    """Return what a method or a wrapper of a function holds, or None if the value is neither."""
    if isinstance(value, MethodType):
        return value.__self__, value.__func__
    if isinstance(value, (staticmethod, classmethod)):
        return (value.__func__,)
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return (value.func,)
    if isinstance(value, (partial, partialmethod)):
        return value.func, value.args, value.keywords
    if isbuiltin(value) or isinstance(value, MethodWrapperType):
        owner = value.__self__
        if owner is not None and not isinstance(owner, ModuleType):
            return (owner,)
        return () if _package(value) in _STATELESS else (OPAQUE,)
    is_slot = ismemberdescriptor(value) or isgetsetdescriptor(value)
    return () if is_slot or (ismethoddescriptor(value) and hasattr(value, "__objclass__")) else None


class _Code(NamedTuple):
    constants: tuple[Any, ...]
    names: tuple[str, ...]
    globals: tuple[str, ...]
    imports: tuple[str, ...]


@lru_cache(maxsize=4096)
def _read_code(code: CodeType) -> _Code:
    """Return what a function's code mentions, with that of the functions inside it."""
    steps = list(dis.get_instructions(code))
    own = _Code(
        tuple(each for each in code.co_consts if not isinstance(each, CodeType)),
        code.co_names,
        tuple(each.argval for each in steps if each.opname.endswith("_GLOBAL")),
        tuple(each.argval for each in steps if each.opname == "IMPORT_NAME"),
    )
    inner = (_read_code(each) for each in code.co_consts if isinstance(each, CodeType))
    return _Code(*(sum(column, ()) for column in zip(own, *inner, strict=True)))


def _package(thing: Any) -> str:
    # A wrapper takes the `__module__` of what it wraps, but its globals are its own.
    names = thing.__globals__ if isinstance(thing, FunctionType) else {}
    return str(names.get("__name__") or getattr(thing, "__module__", "")).partition(".")[0]
