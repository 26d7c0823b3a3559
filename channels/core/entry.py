"""The lines of the log: commands from the host, and the events that follow from them."""

from typing import Annotated, Any, ClassVar, Self, TypeAlias, dataclass_transform

from msgspec import Meta, Struct, field
from msgspec.structs import asdict, replace

from ...base.timing import FLICKS_PER_SECOND, Time
from ...content.core.schema import LARGEST
from .codec import plain

Name: TypeAlias = Annotated[str, Meta(min_length=1)]
Amount: TypeAlias = Annotated[int, Meta(ge=0, le=LARGEST)]

STAMP = ("seq", "flicks", "cause")
ENVELOPE = ("entity", *STAMP)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class _Frozen(Struct, frozen=True, array_like=True, tag=""):
    """Tells type checkers what msgspec does anyway: subclasses of a frozen struct are frozen."""


class _Stamped(_Frozen, kw_only=True):
    seq: int = 0
    flicks: int = 0
    cause: int | None = None


class Entry(_Stamped):
    """One line of the log. The world fills in `seq`, `flicks` and `cause`."""

    entity: str
    """Whom it concerns. Empty for the world as a whole."""

    schema_version: ClassVar[int] = 1
    sentence: ClassVar[str] = ""
    """How it reads in a timeline, after the entity's id, with `{field}` for a value."""

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def time(self) -> Time:
        return Time.from_flicks(self.flicks)

    @classmethod
    def upcast(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Turn the fields that an older `schema_version` stored into today's."""
        return fields

    def concerns(self, entity: str) -> bool:
        """Say whether one who subscribes by this id hears the entry."""
        return self.entity == entity

    def details(self) -> dict[str, Any]:
        """Return the fields that are particular to this type."""
        names = self.__struct_fields__
        return {name: getattr(self, name) for name in names if name not in ENVELOPE}

    def describe(self) -> str:
        if self.sentence:
            return self.sentence.format_map(asdict(self))
        values = (f"{name}={value}" for name, value in self.details().items() if value is not None)
        return " ".join((self.type, *values))

    def to_dict(self) -> dict[str, Any]:
        """Return the flat form that `--json` prints, with times in seconds."""
        return {
            "seq": self.seq,
            "t": self.flicks / FLICKS_PER_SECOND,
            "type": self.type,
            "entity": self.entity or None,
            "cause": self.cause,
            **plain(self.details()),
        }


class Event(Entry):
    """Something that happened. Declare one with `class Fired(Event, tag="fired")`."""


class Command(Entry, kw_only=True):
    """Something that the host asks for or reports. `entity` is who acts."""

    answers: Annotated[int, Meta(ge=1)] | None = None
    """The `seq` of the event to which this is a reaction, if there is one."""

    def quantised(self) -> Self:
        """Return the command as it is to be logged."""
        return self


class WorldCommand(Command, kw_only=True):
    """A command in which no entity acts."""

    entity: str = ""


class UnknownEntry(Entry, tag="(unknown)"):
    """A stored entry whose type the reader's game does not declare."""

    stored_type: str
    fields: dict[str, Any]
    is_command: bool

    @property
    def type(self) -> str:
        return self.stored_type

    def details(self) -> dict[str, Any]:
        return self.fields


def as_sent(command: Command) -> Command:
    """Return the command without what a world fills in."""
    return replace(command, seq=0, flicks=0, answers=None)
