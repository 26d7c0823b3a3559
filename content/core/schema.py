"""The base and the field types from which content schemas are built."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Self, TypeAlias, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
    PlainSerializer,
    model_validator,
)
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from ...base.errors import did_you_mean
from ...base.exact import as_written
from ...base.timing import Time
from .spelling import spelling_in

Word = TypeVar("Word", bound=str)

LARGEST = 10**15
KINDS = "kinds"
"""Stands for every section whose items can be spawned."""
COMMAND_TYPES = "game's commands"
"""Stands for the types of a game's commands."""
ENTITIES = "(entities)"
"""Stands for the ids of a world's entities."""

Group: TypeAlias = str | Callable[[Any], Iterable[str]]


class Schema(BaseModel):
    """Something that a designer writes. With a `section`, it is an item of that section."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    section: ClassVar[str]
    id_field: ClassVar[str | None] = None
    """A key under which an item may repeat its own id."""
    misplaced: ClassVar[dict[str, tuple[str, str]]] = {}
    """Keys that belong elsewhere, each with the rule that it breaks and how to mend it."""

    unity_class: ClassVar[str | None] = None
    """The ScriptableObject class whose assets are items of this section."""
    unity_fields: ClassVar[dict[str, str | None]] = {}
    """By a Unity field's name or dotted path, the field that takes it. `None` passes it over."""

    def designed_times(self, content: Any) -> Mapping[str, Time]:
        """Override it to say how long states last for this item, by their names, for `report`."""
        return {}

    @model_validator(mode="before")
    @classmethod
    def _blank_is_left_out(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = cls.model_fields
        return {
            key: value
            for key, value in data.items()
            if value is not None or key not in fields or _takes_null(fields[key].annotation)
        }


def as_data(item: BaseModel) -> dict[str, Any]:
    """Return plain data that loads again as the same item."""
    return item.model_dump(mode="json", by_alias=True, round_trip=True)


def added_later(default: Any) -> Any:
    """Return a field that is not stored while it has its default: `armor: Whole = added_later(0)`.

    Content that does not use the field keeps its hash, so its stored runs still verify.
    """
    return Field(default=default, exclude_if=lambda value: value == default)


def _takes_null(annotation: Any) -> bool:
    return annotation is Any or type(None) in getattr(annotation, "__args__", ())


def respelt(written: str, choices: Iterable[Word]) -> Word | None:
    """Return the choice that differs only in case and underscores."""
    spelt = written.replace("_", "").lower()
    return next((choice for choice in choices if choice.replace("_", "").lower() == spelt), None)


class Choice(StrEnum):
    """An enum that also reads its values in C# spelling: `OnAttackRecovery`, `AoE`."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return respelt(str(value), cls)


@dataclass(frozen=True)
class Ref:
    """Marks text as an id in a section, or as the name of a plug-in: `Ref("patterns")`."""

    section: str
    any_spelling: bool = False
    """Whether `TurnToTarget` may stand for `turn_to_target`."""

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.with_info_after_validator_function(self._check, handler(source))

    def _check(self, name: str, info: core_schema.ValidationInfo) -> str:
        known = None if info.context is None else info.context.get(self.section)
        if known is None or (name := spelling_in(known, name)) in known:
            return name
        if self.any_spelling and (meant := respelt(name, known)):
            return str(meant)
        context = {"section": self.section, "fix": did_you_mean(name, known)}
        raise PydanticCustomError("unknown_id", "not one of the {section}", context)


class Names:
    """Says what a text field names, and refuses nothing: `Annotated[str, Names("skills")]`.

    A group is a section, `ENTITIES`, a function that lists names in the content, or a label of your
    own. What content or a scenario's script writes in such a field joins the group, and a
    scenario's `match` on the field must name a member. With `is_open`, rules that have no
    `vocabulary` may put other text there too.
    """

    def __init__(self, *groups: Group, is_open: bool = False) -> None:
        self.groups = groups
        self.is_open = is_open


def markers_in(annotation: Any) -> Iterator[Ref | Names]:
    """Yield each `Ref` and `Names` of a type, also where it is optional or a list."""
    if isinstance(annotation, (Ref, Names)):
        yield annotation
    for argument in get_args(annotation):
        yield from markers_in(argument)


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise PydanticCustomError("number_type", "Input should be a number")
    return value


def _digits_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _exact(**bounds: float) -> GetPydanticSchema:
    written = Annotated[
        float,
        Field(**{"ge": -LARGEST, "le": LARGEST, **bounds}),
        BeforeValidator(_not_a_flag),
        AfterValidator(as_written),
        PlainSerializer(float),
    ]
    return GetPydanticSchema(lambda _, handler: handler(written))


Text: TypeAlias = Annotated[str, BeforeValidator(_digits_as_text)]
"""A field of text. Digits without quotes count as text too."""
Number: TypeAlias = Annotated[float, BeforeValidator(_not_a_flag)]
Size: TypeAlias = Annotated[float, Field(ge=0), BeforeValidator(_not_a_flag)]
Whole: TypeAlias = Annotated[int, Field(ge=0, le=LARGEST), BeforeValidator(_not_a_flag)]
"""A field that holds a whole number of 0 or more."""
Natural: TypeAlias = Annotated[int, Field(ge=1, le=LARGEST), BeforeValidator(_not_a_flag)]
"""A field that holds a whole number of 1 or more."""
Integer: TypeAlias = Annotated[int, BeforeValidator(_not_a_flag)]
Exact: TypeAlias = Annotated[Fraction, _exact()]
"""A decimal, held exactly as it was written."""
Quantity: TypeAlias = Annotated[Fraction, _exact(ge=0)]
Share: TypeAlias = Annotated[Fraction, _exact(ge=0, le=1)]
