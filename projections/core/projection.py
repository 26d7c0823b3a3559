"""The base of every projection, and of one that is made of the parts which systems declare."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import copy, deepcopy
from functools import lru_cache, reduce
from operator import or_
from typing import Any, ClassVar, Self, TypeAlias, TypeVar

from msgspec import Struct, defstruct
from msgspec.structs import asdict

from ...base.errors import DeclarationError, InputError
from ...base.garbage import collector_paused
from ...base.timing import Time, TimeLike, to_flicks
from ...channels.core.codec import tag_of
from ...channels.core.declared import require_declared
from ...channels.core.entry import Command, Entry, Event, UnknownEntry, is_command
from ...channels.core.handlers import ON, handlers_for, mark, marked
from ...channels.core.journal import RunFacts
from ...channels.core.reserved import names_of, require_fit
from ...channels.core.showing import shown
from ...channels.core.traits import Trait, traits_of

Handler: TypeAlias = Callable[[Any, Any], Any]
F = TypeVar("F", bound=Callable[..., Any])
P = TypeVar("P", bound="Projection")

ON_TRAIT = "on_trait"


def on_trait(trait: type[Trait], only: Callable[[Any], bool] | None = None) -> Callable[[F], F]:
    """Call this method of a projection with each entry that has such a trait, and the trait.

    With `only`, a trait counts only if that is true of it.
    """
    return mark(ON_TRAIT, (trait, only))


class _Handlers(dict[type[Entry], list[Handler]]):
    def __init__(self, owner: type["Projection"]) -> None:
        require_fit(owner, names_of(Projection), (ON, ON_TRAIT))
        self.owner = owner

    def __missing__(self, kind: type[Entry]) -> list[Handler]:
        handlers = self[kind] = self.owner._handlers_for(kind)
        return handlers


handlers_of: Callable[[Any], _Handlers] = lru_cache(maxsize=256)(_Handlers)


class _Unsaved:
    __slots__ = ("_handlers", "_run_id", "_start")

    _handlers: _Handlers
    _run_id: str | None
    _start: Any
    """A copy of the projection from before its first entry, which nothing changes."""


class Projection(Struct, _Unsaved, kw_only=True, tag=""):
    """Declare one with `class Kills(Projection, tag="kills")`, typed fields and `@on` methods."""

    folded_seq: int = 0
    """The `seq` of the last entry that it has taken in."""
    folded_flicks: int = 0

    # These have no value here, so that a subclass may still have a field with such a name.
    version: ClassVar[int | float | str]
    """Lets the index store its states. Change it when the same entries give another state."""
    schema_version: ClassVar[int]
    """Raise it when saved fields need `upcast` to fit today's class."""

    def __call__(self, entry: Entry) -> None:
        """Take in one entry, so that a projection can be a subscriber."""
        try:
            handlers = self._handlers
        except AttributeError:
            self.fold((entry,))
            return
        # This repeats `fold`, as a call of it for each entry would slow a replay by a tenth.
        try:
            for handler in handlers[entry.__class__]:
                handler(self, entry)
        finally:
            self.folded_seq, self.folded_flicks = entry.seq, entry.flicks

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = copy(self)
        for name, value in _attributes(self).items():
            setattr(twin, name, deepcopy(value, memo))
        if hasattr(self, "_start"):
            twin._start = self._start
        return twin

    def bind_to_run(self, run: RunFacts) -> None:
        """For the engine: note which run the next entries are of.

        Raise `InputError` if `folded_seq` counts in another run.
        """
        self._handlers = handlers_of(self.__class__)
        bound, seq, run_id = getattr(self, "_run_id", None), self.folded_seq, run.id
        if seq and run_id and bound and bound != run_id and not run.shares_history(bound, seq):
            raise InputError(
                f"this {type(self).__name__} stands at seq {seq} of run {bound}, not of {run_id}. "
                "Use a new one, or to add the runs up, set its folded_seq to 0"
            )
        self._run_id = run_id
        if not (seq and hasattr(self, "_start")):
            self._note_start()

    def _note_start(self) -> None:
        # The copy would otherwise hold on to the start before it.
        self._start = None
        # A field that cannot be copied stops only those who ask for the start.
        with suppress(Exception):
            self._start = deepcopy(self)

    def fold(self, entries: Iterable[Entry]) -> Self:
        """Pass each entry to its `@on` methods, and return the projection."""
        try:
            handlers = self._handlers
        except AttributeError:
            handlers = self._handlers = handlers_of(self.__class__)
            if not (self.folded_seq or hasattr(self, "_start")):
                self._note_start()
        entry = None
        try:
            for entry in entries:
                for handler in handlers[entry.__class__]:
                    handler(self, entry)
        finally:
            if entry is not None:
                self.folded_seq, self.folded_flicks = entry.seq, entry.flicks
        return self

    def view(self, at: TimeLike | None = None) -> Any:
        """Return plain data. Smooth values are worked out for `at`, or for the last entry."""
        flicks = self.folded_flicks if at is None else to_flicks(at)
        with collector_paused():
            return shown(self.show(Time.from_flicks(flicks)))

    def show(self, at: Time) -> Any:
        """Override it to say what `view` returns. By default, that is the fields."""
        fields = asdict(self).items()
        return {name: value for name, value in fields if name not in Projection.__struct_fields__}

    @classmethod
    def handles(cls, kind: type[Entry]) -> bool:
        """Say whether an entry of this type can change the projection."""
        return bool(handlers_of(cls)[kind]) or cls.fold is not Projection.fold

    @classmethod
    def entry_types(cls) -> list[type[Entry]]:
        """Return the types and base classes that its `@on` methods name."""
        return [kind for kind, _ in marked(cls, ON)]

    @classmethod
    def _handlers_for(cls, kind: type[Entry]) -> list[Handler]:
        handlers = handlers_for(kind, cls)
        if kind is UnknownEntry:
            # Its class is missing, but the run still says if it is a command or an event.
            for base in (Command, Event):
                others = (each for each in handlers_for(base, cls) if each not in handlers)
                handlers += [_if_command(each, base is Command) for each in others]
        for (wanted, only), name in marked(cls, ON_TRAIT):
            traits = filter(only, traits_of(kind, wanted))
            handlers += (_with_trait(getattr(cls, name), each) for each in traits)
        return handlers


def start_of(projection: P) -> P:
    """Return what a projection was before its first entry. Nothing may change that.

    Raises `InputError` if it could not be copied.
    """
    start: P | None = projection._start
    if start is None:
        raise InputError(f"this {type(projection).__name__} has a field that cannot be copied")
    return start


def set_start(projection: P, start: P) -> None:
    """Note what a projection was before its first entry."""
    projection._start = start


def take_state(projection: Projection, other: Projection) -> None:
    """Give a projection the state of another, which is not to be used again."""
    getattr(projection, "__dict__", {}).clear()
    for name, value in _attributes(other).items():
        setattr(projection, name, value)


def classes_of(kind: type[Projection]) -> tuple[type, ...]:
    """Return a projection's class, and those of its parts."""
    return kind, *getattr(kind, "_part_classes", ())


def version_of(kind: type) -> int | float | str | None:
    """Return the `version` that the class itself declares. A field or a method is no version."""
    version = vars(kind).get("version")
    return version if isinstance(version, int | float | str) else None


def _attributes(projection: Projection) -> dict[str, Any]:
    return asdict(projection) | getattr(projection, "__dict__", {})


def _if_command(method: Handler, wanted: bool) -> Handler:
    return lambda self, entry: is_command(entry) is wanted and method(self, entry)


def _with_trait(method: Callable[..., Any], trait: Trait) -> Handler:
    return lambda self, entry: method(self, entry, trait)


class Composite(Projection):
    """A projection that passes entries on to parts, such as the HUD's panels."""

    _part_classes: ClassVar[tuple[Any, ...]] = ()

    @classmethod
    def including(cls, parts: Iterable[type[Struct]]) -> type[Self]:
        """Return a subclass that has these parts too, or this class if it has them all.

        Raises `DeclarationError` if two parts clash.
        """
        by_tag = {tag_of(part): part for part in cls._part_classes}
        for part in parts:
            # A part may extend another, and then takes its place.
            tag = require_declared(part)
            other = by_tag.setdefault(tag, part)
            if issubclass(part, other):
                by_tag[tag] = part
            elif not issubclass(other, part):
                clash = f"{other.__name__} and {part.__name__} share the tag {tag!r}"
                raise DeclarationError(clash)
        every = tuple(by_tag.values())
        if every == cls._part_classes:
            return cls
        # The fields name the parts' classes, so that a stored state can be read back.
        types = cls._fields_for(reduce(or_, every))
        fields: list[Any] = [(name, kind, {}) for name, kind in types.items()]
        # A `version` is not inherited, but adding parts should not take it away.
        own = {} if version_of(cls) is None else {"version": version_of(cls)}
        return defstruct(  # type: ignore[return-value]
            cls.__name__,
            fields,
            bases=(cls,),
            module=cls.__module__,
            namespace={"_part_classes": every, "__doc__": cls.__doc__, **own},
            tag=tag_of(cls),
            kw_only=True,
        )

    @classmethod
    def entry_types(cls) -> list[type[Entry]]:
        """Return the types and base classes that it and its parts handle."""
        of_parts = (kind for part in cls._part_classes for kind, _ in marked(part, ON))
        return list(dict.fromkeys((*super().entry_types(), *of_parts)))

    @classmethod
    def _handlers_for(cls, kind: type[Entry]) -> list[Handler]:
        passed_on = [each for part in cls._part_classes for each in cls._part_handlers(part, kind)]
        return [*passed_on, *super()._handlers_for(kind)]

    @classmethod
    def _fields_for(cls, part: Any) -> dict[str, Any]:
        """Return the type of each dict that holds parts of this type."""
        raise NotImplementedError

    @classmethod
    def _part_handlers(cls, part: Any, kind: type[Entry]) -> Iterable[Handler]:
        raise NotImplementedError
