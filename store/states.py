"""Stored states of a projection, which are of use only to the code that made them."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeVar, cast

from eventsourcing.persistence import StoredEvent
from msgspec import Struct

from ..base.errors import DeclarationError
from ..channels.core.codec import class_decoder, tag_of
from ..channels.core.entry import Entry
from ..channels.core.journal import RunFacts
from ..channels.core.losses import exact_json
from .fingerprint import fingerprint
from .format import unseal_extra


class Fold(Protocol):
    """A projection, as the store sees it."""

    @property
    def folded_seq(self) -> int:
        """The `seq` of the last entry that it has taken in."""

    @property
    def folded_flicks(self) -> int:
        """That entry's time."""

    def bind_to_run(self, run: RunFacts) -> None:
        """Note which run the next entries are of."""

    @classmethod
    def entry_types(cls) -> Iterable[type[Entry]]:
        """Return the types that it handles."""

    def fold(self, entries: Iterable[Entry]) -> Any:
        """Take in entries."""


F = TypeVar("F", bound=Fold)
_OWN_MODULES = __name__.partition(".")[0] + "."


def dump_state(projection: Fold) -> bytes:
    """Return a projection's JSON, or raise if it would not come back as it is."""
    try:
        return exact_json(cast("Struct", projection))
    except TypeError as error:
        raise DeclarationError(f"{type(projection).__name__} cannot be stored: {error}") from None


def load_state(row: StoredEvent, kind: type[F]) -> F:
    """Return the projection that a row holds."""
    return class_decoder(kind).decode(unseal_extra(row))  # type: ignore[no-any-return]


def state_name(kind: Any) -> str:
    """Return a name that changes with the code and the `version`, which retires older states."""
    classes = (*kind.__mro__, *_parts(kind))
    versions = (f"/{version}" for version in map(_version, classes) if version is not None)
    return f"{tag_of(kind)}/{fingerprint(kind, *_parts(kind))}{''.join(versions)}"


def can_be_indexed(kind: type[Any]) -> bool:
    """Say whether the index may stand in for a fold.

    No hash of the code sees all that a projection depends on, such as a data file. So it must be
    one of hitstop's own, or its class must declare a `version`. A subclass inherits neither.
    The same goes for each of its parts, such as the HUD's panels.
    """
    classes = (kind, *_parts(kind))
    return all(c.__module__.startswith(_OWN_MODULES) or _version(c) is not None for c in classes)


def _parts(kind: type[Any]) -> tuple[Any, ...]:
    return getattr(kind, "_part_classes", ())


def _version(kind: type[Any]) -> str | None:
    version = vars(kind).get("version")
    # A field or a method of that name is no version.
    return repr(version) if isinstance(version, int | float | str) else None
