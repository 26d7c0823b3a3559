"""The base of every projection."""

from collections.abc import Callable, Iterable
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import asdict

from ...base.errors import InputError
from ...base.timing import Time, TimeLike, to_flicks
from ...channels.core.codec import plain, tag_of
from ...channels.core.entry import Entry
from ...channels.core.handlers import ON, handlers_for, marked


class _Handlers(dict[type[Entry], list[Callable[..., Any]]]):
    def __init__(self, owner: type) -> None:
        self.owner = owner

    def __missing__(self, kind: type[Entry]) -> list[Callable[..., Any]]:
        handlers = self[kind] = handlers_for(kind, self.owner)
        return handlers


class _Unsaved:
    __slots__ = ("_handlers", "_run_id")

    _handlers: _Handlers
    _run_id: str | None


class Projection(Struct, _Unsaved, kw_only=True, tag=""):
    """Declare one with `class Kills(Projection, tag="kills")`, typed fields and `@on` methods."""

    folded_seq: int = 0
    folded_flicks: int = 0

    def __call__(self, entry: Entry) -> None:
        self.fold((entry,))

    def bind_to_run(self, run_id: str | None, shares: Callable[[str, int], bool]) -> None:
        """Note whose entries come next. `folded_seq` is a place in one history, and in no other."""
        bound, seq = getattr(self, "_run_id", None), self.folded_seq
        if seq and run_id and bound and bound != run_id and not shares(bound, seq):
            raise InputError(
                f"this {type(self).__name__} stands at seq {seq} of run {bound}, not of {run_id}. "
                "Use a new one, or to add the runs up, set its folded_seq to 0"
            )
        self._run_id = run_id

    def fold(self, entries: Iterable[Entry]) -> Self:
        try:
            handlers = self._handlers
        except AttributeError:
            handlers = self._handlers = _Handlers(type(self))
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
        return plain(self.show(Time.from_flicks(flicks)))

    def show(self, at: Time) -> Any:
        """Override it to say what `view` returns. By default, that is the fields."""
        fields = asdict(self).items()
        return {name: value for name, value in fields if name not in Projection.__struct_fields__}

    @classmethod
    def entry_types(cls) -> list[type[Entry]]:
        """Return the types that it handles, a base's subclasses first, for reading a store."""
        named = [kind for kind, _ in marked(cls, ON)]
        kinds = (*(heir for kind in named for heir in _heirs(kind)), *named)
        return [kind for kind in kinds if tag_of(kind).isidentifier()]


def _heirs(kind: type[Entry]) -> list[type[Entry]]:
    return [each for child in kind.__subclasses__() for each in (child, *_heirs(child))]
