"""The base and the field types from which content schemas are built."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Self, TypeAlias

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    model_validator,
)
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from ...base.exact import LARGEST, as_written
from ...base.timing import Time
from .frozen import fields_to_freeze, freeze_fields
from .models import ContentItem


class Schema(BaseModel, ContentItem):
    """Something that a designer writes. With a `section`, it is an item of that section."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    section: ClassVar[str]
    id_field: ClassVar[str | None] = None
    """A key under which an item may repeat its own id."""
    misplaced: ClassVar[dict[str, tuple[str, str]]] = {}
    """Keys that belong elsewhere, each with the rule that it breaks and how to fix it."""

    unity_class: ClassVar[str | None] = None
    """The ScriptableObject class whose assets are items of this section."""
    unity_fields: ClassVar[dict[str, str | None]] = {}
    """By a Unity field's name or dotted path, the field that takes it. `None` skips it."""
    unity_arrays: ClassVar[dict[str, str]] = {}
    """By field, the C# type of an array's items, for where the project's C# does not show it."""

    @classmethod
    def from_unity(cls, fields: dict[str, Any]) -> None:
        """Override it to change an asset's fields in place, where Unity means them otherwise."""

    def designed_times(self, content: Any) -> Mapping[str, Time]:
        """Override it to return how long this item's states last, by their names, for `report`."""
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

    @model_validator(mode="after")
    def _freeze(self) -> Self:
        freeze_fields(self, fields_to_freeze(type(self)))
        return self


def added_later(default: Any) -> Any:
    """Return a field that is not stored while it has its default: `armor: Whole = added_later(0)`.

    Content that does not use the field keeps its hash, so its stored runs still verify.
    """
    return Field(default=default, exclude_if=lambda value: value == default)


def _takes_null(annotation: Any) -> bool:
    return annotation is Any or type(None) in getattr(annotation, "__args__", ())


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise PydanticCustomError("number_type", "Input should be a number")
    return value


def _digits_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _exact(least: int, most: int) -> GetPydanticSchema:
    def schema(*_: object) -> CoreSchema:
        number = core_schema.float_schema(ge=least, le=most)
        return core_schema.no_info_after_validator_function(
            as_written,
            core_schema.no_info_before_validator_function(_not_a_flag, number),
            serialization=core_schema.plain_serializer_function_ser_schema(float),
        )

    return GetPydanticSchema(schema)


Text: TypeAlias = Annotated[str, BeforeValidator(_digits_as_text)]
"""A field of text. Digits without quotes count as text too."""
Number: TypeAlias = Annotated[float, BeforeValidator(_not_a_flag)]
Size: TypeAlias = Annotated[float, Field(ge=0), BeforeValidator(_not_a_flag)]
Whole: TypeAlias = Annotated[int, Field(ge=0, le=LARGEST), BeforeValidator(_not_a_flag)]
"""A field that holds a whole number of 0 or more."""
Natural: TypeAlias = Annotated[int, Field(ge=1, le=LARGEST), BeforeValidator(_not_a_flag)]
"""A field that holds a whole number of 1 or more."""
Integer: TypeAlias = Annotated[int, BeforeValidator(_not_a_flag)]
Exact: TypeAlias = Annotated[Fraction, _exact(-LARGEST, LARGEST)]
"""A decimal, held exactly as it was written."""
Quantity: TypeAlias = Annotated[Fraction, _exact(0, LARGEST)]
Share: TypeAlias = Annotated[Fraction, _exact(0, 1)]
