"""Finds the values that a game's code and content hold. Nothing else reads users' code."""

import dis
import gc
import sys
from collections import deque
from collections.abc import Collection, Iterator
from enum import Enum
from functools import cached_property, partial
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

from pydantic import BaseModel

from ...base.packages import OWN_PACKAGE, is_shipped, package_of
from ...fsm.core.machine import Machine
from ...fsm.core.system import System

_SET_NAMES = frozenset({"set", "frozenset", "hash", "__hash__", "keys"})
"""`a.keys() & b.keys()` is a set too."""
_SPECIAL_METHODS = ("__init__", "__post_init__", "__iter__", "__call__")
_WRAPPERS = (property, cached_property, classmethod, partial)
_HOLDERS = (list, tuple, set, frozenset, deque, MappingProxyType, SimpleNamespace, *_WRAPPERS)


def constants_of(classes: Collection[type], data: Any = ()) -> Iterator[Any]:
    """Yield the plain values in the classes, in all that their code refers to, and in `data`.

    The order may differ between processes. Other libraries' code is not looked into.
    """
    packages = {OWN_PACKAGE, *(package_of(kind.__module__) for kind in classes)}
    return (value for value, is_plain in _Walk(packages).reach(classes, data) if is_plain)


def uses_sets(classes: Collection[type]) -> bool:
    """Say whether these classes' own code makes or refers to a set, or calls `hash`."""
    packages = {package_of(kind.__module__) for kind in classes} - {OWN_PACKAGE}
    for value, _ in _Walk(packages, _SPECIAL_METHODS).reach(classes, ()):
        if isinstance(value, (set, frozenset)):
            return True
        if isinstance(value, CodeType):
            steps = {step.opname for step in dis.get_instructions(value)}
            if "BUILD_SET" in steps or not _SET_NAMES.isdisjoint(value.co_names):
                return True
    return False


class _Walk:
    def __init__(self, packages: set[str], special: Collection[str] = ()) -> None:
        """Of a class's names that begin with `__`, it looks only into the `special` ones."""
        self._special = special
        self._packages = {*packages, "__main__"}

    def reach(self, classes: Collection[type], data: Any) -> Iterator[tuple[Any, bool]]:
        """Yield all that the classes and the data lead to, each with whether it is plain."""
        bases = {base for kind in classes for base in kind.__mro__} - {*Machine.__mro__, System}
        waiting = [data, *(self._members(base) for base in bases if self.reads(base.__module__))]
        # The values are held too, so that no id is used twice.
        seen: dict[int, Any] = {}
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen[id(value)] = value
                parts = self.parts(value)
                yield value, parts is None
                waiting += parts or ()

    def reads(self, module: str | None) -> bool:
        """Say whether a module is the game's or hitstop's, and not a library's or Python's."""
        package = package_of(str(module))
        if package in (*self._packages, OWN_PACKAGE):
            return package in self._packages
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return package not in sys.stdlib_module_names and "-packages" not in file

    def parts(self, value: Any) -> Collection[Any] | None:
        """Return what a value holds or refers to, or None if it is a plain one."""
        match value:
            case dict() if is_shipped(type(value)):
                # It fills itself on use, so it would differ from one process to the next.
                return ()
            case dict():
                return *value, *value.values()
            case BaseModel():
                # Its `vars` would also have the cached properties that were asked for so far.
                return [getattr(value, name) for name in type(value).model_fields]
            case Enum():
                return value.name, value.value
            case CodeType():
                return value.co_consts
            case FunctionType():
                return list(self._used_by(value)) if self.reads(value.__module__) else ()
            case type():
                return self._members(value) if self._is_games_own(value) else ()
        if isinstance(value, _HOLDERS) or self._is_games_own(type(value)):
            return gc.get_referents(value)
        return [value.__wrapped__] if callable(value) and hasattr(value, "__wrapped__") else None

    def _members(self, kind: type) -> list[Any]:
        names = [name for name in vars(kind) if name in self._special or not name.startswith("__")]
        return [*(vars(kind)[name] for name in names), getattr(kind, "__struct_defaults__", ())]

    def _is_games_own(self, kind: type) -> bool:
        return not is_shipped(kind) and self.reads(kind.__module__)

    def _used_by(self, function: FunctionType) -> Iterator[Any]:
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield from gc.get_referents(*function.__closure__ or ())
        names, scopes = set(_names_in(function.__code__)), [function.__globals__]
        for scope in scopes:
            for value in (scope[name] for name in names if name in scope):
                if not isinstance(value, ModuleType):
                    yield value
                elif self.reads(value.__name__) and all(vars(value) is not s for s in scopes):
                    scopes.append(vars(value))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
