"""Checks what a class declares under hitstop's names, so that nothing is dropped in silence.

A name is reserved by a `ClassVar` of a base class, whose annotation says what fits. A field or a
method of that name is the class's own.
"""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from inspect import get_annotations
from types import UnionType
from typing import Any, ClassVar, NamedTuple, Union, get_args, get_origin

from ...base.constants import class_constants
from ...base.errors import DeclarationError
from .codec import fields_of
from .handlers import is_marked, roles_in

_CLASS_VAR: Any = ClassVar


class Reserved(NamedTuple):
    """A name's meaning: the class on which it is declared, and the type of its value."""

    home: type
    annotation: Any


def names_of(*homes: type) -> list[tuple[str, Reserved]]:
    """Return the names that these classes themselves reserve."""
    return [
        (name, Reserved(home, get_args(annotation)[0]))
        for home in homes
        for name, annotation in get_annotations(home).items()
        if get_origin(annotation) is _CLASS_VAR and not name.startswith("_")
    ]


def require_fit(kind: Any, reserved: list[tuple[str, Reserved]], roles: Collection[str]) -> None:
    """Raise `DeclarationError` if a class has a wrong or misplaced declaration.

    `roles` are those of the decorators that work on this class, such as `on`.
    """
    own = {name: each.annotation for name, each in reserved if issubclass(kind, each.home)}
    homes = {name: each.home for name, each in reserved if issubclass(kind, each.home)}
    foreign = {name: each for name, each in reserved if name not in own}
    _require_working_marks(kind, roles)
    for name, field in fields_of(kind).items():
        if name in own and _names_classes(own[name]):
            if resembles(field.default, own[name]):
                raise DeclarationError(f"{kind.__name__}.{name} is a field: drop its annotation")
            if hasattr(homes[name], name):
                raise DeclarationError(
                    f"{kind.__name__}.{name}: {homes[name].__name__} uses that name itself. "
                    "Rename the field, or drop the annotation"
                )
    for name, value in class_constants(kind).items():
        where = f"{kind.__name__}.{name}"
        if name in own:
            if not _fits(value, own[name]):
                raise DeclarationError(f"{where} is {_in_words(own[name])}, not {value!r}")
        elif name in foreign:
            if resembles(value, foreign[name].annotation):
                home = foreign[name].home.__name__
                raise DeclarationError(
                    f"{where} would do nothing here: it belongs on a subclass of {home}"
                )
        else:
            for meant in own:
                # A class may well keep a second list beside the one that it declares.
                is_unset = getattr(kind, meant, None) is getattr(homes[meant], meant, None)
                if is_unset and _is_typo(name, value, meant, own[meant]):
                    raise DeclarationError(f"{where} would do nothing. Did you mean {meant!r}?")


def _is_typo(name: str, value: Any, meant: str, annotation: Any) -> bool:
    """The less the value tells, the more alike the names must be."""
    if resembles(value, annotation):
        cutoff = 0.8 if _names_classes(annotation) else 0.9
    elif "_" in meant and annotation in (int, str) and _fits(value, annotation):
        cutoff = 0.9
    else:
        return False
    return bool(get_close_matches(name, [meant], cutoff=cutoff))


def _require_working_marks(kind: type, roles: Collection[str]) -> None:
    for base in kind.__mro__:
        problem = _problem_with_marks(base, tuple(roles))
        if problem:
            raise DeclarationError(f"{kind.__name__}.{problem}")


@lru_cache(maxsize=4096)
def _problem_with_marks(base: type, roles: tuple[str, ...]) -> str | None:
    for name, member in vars(base).items():
        is_wrapped = isinstance(member, staticmethod | classmethod)
        if is_wrapped and is_marked(member.__func__) and not is_marked(member):
            return f"{name} would never be called: make it a plain method"
        for role in roles_in(member):
            if role not in roles:
                return f"{name}: @{role} does nothing on this kind of class"
    return None


def _fits(value: Any, annotation: Any) -> bool:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return any(_fits(value, each) for each in inner)
    if origin is type:
        return isinstance(value, type) and issubclass(value, inner[0])
    if origin is Mapping:
        return isinstance(value, Mapping) and all(
            _fits(key, inner[0]) and _fits(item, inner[1]) for key, item in value.items()
        )
    if origin is not None:
        return _is_list(value) and all(_fits(item, inner[0]) for item in value)
    return annotation is Any or isinstance(
        value, int | float if annotation is float else annotation
    )


def resembles(value: Any, annotation: Any) -> bool:
    """Say whether a value is surely meant as this list or map. A mere number or text is not."""
    if _names_classes(annotation):
        items = value if _is_list(value) else [value]
        return any(_fits(item, get_args(annotation)[0]) for item in items)
    is_collection = _is_list(value) or isinstance(value, Mapping)
    return is_collection and bool(value) and _fits(value, annotation)


def _names_classes(annotation: Any) -> bool:
    """Say whether it is a list of hitstop's classes or objects, which nothing else would hold."""
    if get_origin(annotation) is not Sequence:
        return False
    return get_args(annotation)[0] not in (Any, str)


def _is_list(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping | type)


def _in_words(annotation: Any) -> str:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return " or ".join(map(_in_words, inner))
    if origin is Mapping:
        return f"a dict from {_in_words(inner[0])} to {_in_words(inner[1])}"
    if origin is None:
        return "None" if annotation is type(None) else annotation.__name__
    if get_origin(inner[0]) is type:
        return f"a list of {get_args(inner[0])[0].__name__} classes"
    return f"a list of {_in_words(inner[0])} objects"
