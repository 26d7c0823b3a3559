"""What an entry type says about itself, in its `traits` list, so that tools need not know it.

A trait's text may hold `{name}` for a field or property of the entry, as a `sentence` does. Its
numbers and times are the bare names of fields.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from string import Formatter
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar, get_args

from msgspec import Struct

from ...base.constants import class_constants
from ...base.errors import DeclarationError, did_you_mean

Tone: TypeAlias = Literal[
    "plain", "quiet", "notable", "good", "warning", "bad", "fatal", "milestone"
]
"""How something looks. The terminal and the viewer each have a colour for every tone."""


class Trait(Struct, frozen=True):
    """The base of every trait."""

    _field_names: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        require_tone(getattr(self, "tone", "plain"))

    def names_used(self) -> Iterator[str]:
        """Yield the fields and properties that the entry type must have."""
        for name in self.__struct_fields__:
            value = getattr(self, name)
            if isinstance(value, str):
                yield from [value] if name in self._field_names else names_in(value)


class Mark(Trait, frozen=True):
    """The entry's colour in the log, and its mark in the viewer. A `quiet` one is bookkeeping."""

    tone: Tone
    label: str = ""
    """Its name in the viewer's legend. Default: the entry's type."""


class Starts(Trait, frozen=True):
    """The entry starts a span of its entity, which an entry with `Ends` must end."""

    span: str
    key: str = ""
    """Tells apart spans of one name that are open at once."""
    label: str = ""
    tone: Tone = "plain"
    """The viewer does not draw a `quiet` span."""
    over: str = ""
    """A machine's tag. The span is then a band over that machine's lane, and has no lane."""
    captions: str = ""
    """A machine's tag. The label is then written on that machine's states, and has no lane."""
    ends_by: type | None = None
    """An event of the entity that the span may not outlast."""


class Ends(Trait, frozen=True):
    """The entry ends the span with this name and key."""

    span: str
    key: str = ""


class Lasts(Trait, frozen=True):
    """The span with this name ends, or the machine with this tag moves, within `length`."""

    name: str
    length: str
    key: str = ""
    group: str | None = None
    """The timer group whose pauses and time scales count. Default: `name`."""
    entity: str = "entity"
    """The field that names the entity which has the span or machine."""

    _field_names = ("length", "entity")


class Labels(Trait, frozen=True):
    """From the entry on, `report` times these states of a machine apart, under this label."""

    machine: str
    label: str
    """If it is an item's id, the item's `designed_times` apply."""
    states: tuple[str, ...]


class Plots(Trait, frozen=True):
    """The entry sets a point of a curve of its entity."""

    curve: str
    value: str
    maximum: str | None = None
    """Default: the maximum that an earlier point gave, if one did."""
    rate: str | None = None
    """The change a second from now on. It stops at the minimum or the maximum."""
    group: str = "*"
    """The timer group whose pauses and time scales the rate follows."""
    tone: Tone = "plain"
    """The viewer does not draw a `quiet` curve."""
    minimum: str | None = None
    """Default: 0."""
    change: str | None = None
    """If `value` is None, the curve moves by this much, within its bounds."""

    _field_names = ("value", "maximum", "rate", "minimum", "change")


class Decides(Trait, frozen=True):
    """The entry is an outcome: `diff` says if it moves, changes, or is in one run alone.

    If the command that caused an event has the same topic, the event's text becomes the outcome
    of that command.
    """

    topic: str
    text: str = ""
    """Default: the entry's sentence."""
    subject: str = "{entity}"
    rank: int = 0
    """`diff` lists lower ranks first."""


class Totals(Trait, frozen=True):
    """`diff` adds this field up for each entity, and shows the totals that differ."""

    total: str
    amount: str

    _field_names = ("amount",)


class Identity(Trait, frozen=True):
    """What makes the entry the same one in another run, beside its type, entity and order.

    Events are counted from the command that they stem from, or else within a scope.
    """

    text: str = ""
    scope: str = ""
    """The event belongs to its entity's latest scope of this name, as does a machine so tagged."""
    opens_scope: bool = False
    commanded: str | None = None
    """A field that is true if a command asked for the scope, which is then known by the command."""
    follows: str | None = None
    """A command's field that `fork` copies from the event which the command answers."""

    _field_names = ("commanded", "follows")


class Reported(Trait, frozen=True):
    """The host worked this command out, as with a contact. Any other is a player's input."""


class Imposed(Trait, frozen=True):
    """The game does this to the entity, as a trap or a cheat would. It is no move of its own.

    Unlike a `Reported` command, it may be pressed, and a rerun sends it again.
    """


R = TypeVar("R", bound=Trait)


@lru_cache(maxsize=4096)
def _traits_of(kind: type, trait: type) -> tuple[Any, ...]:
    traits = class_constants(kind).get("traits", ())
    if not (isinstance(traits, list | tuple) and all(isinstance(each, Trait) for each in traits)):
        raise DeclarationError(f"{kind.__name__}.traits is a list of Trait objects, not {traits!r}")
    return tuple(each for each in traits if isinstance(each, trait))


def traits_of(kind: type, trait: type[R]) -> tuple[R, ...]:
    """Return an entry type's traits of one class."""
    return _traits_of(kind, trait)


def trait_of(entry: object, trait: type[R]) -> R | None:
    """Return an entry's first trait of one class, or None."""
    found = traits_of(entry.__class__, trait)
    return found[0] if found else None


def require_tone(tone: str) -> None:
    """Raise `DeclarationError` unless this is one of the tones."""
    tones = get_args(Tone)
    if tone not in tones:
        raise DeclarationError(f"there is no tone {tone!r}. {did_you_mean(tone, tones)}")


def names_in(template: str) -> Iterator[str]:
    """Yield the name in each `{...}` of a text."""
    for _, used, _, _ in Formatter().parse(template):
        if used is not None:
            yield re.split(r"[.\[]", used)[0]


@lru_cache(maxsize=4096)
def _formatter(template: str) -> Callable[[object], str]:
    """Turn each `{name}` into `{0.name}`, which also finds properties."""
    return re.sub(r"\{\{|\{", lambda brace: "{0." if brace[0] == "{" else "{{", template).format


def filled(template: str, entry: object) -> str:
    """Return a trait's text with the entry's values in it."""
    return _formatter(template)(entry) if "{" in template else template


def keyed(name: str, key: str, entry: object) -> str:
    """Return `name`, or `name[key]`, which is also how the log names a machine."""
    return filled(f"{name}[{key}]" if key else name, entry)
