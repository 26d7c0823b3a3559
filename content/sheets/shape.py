"""What a field can hold. A cell has no brackets or quotes to tell a list or text by."""

import re
from functools import cache, cached_property
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from ..core.schema import Schema
from ..core.spelling import composed

Json = dict[str, Any]

_ALL_TYPES = frozenset(("null", "boolean", "integer", "number", "string", "array", "object"))


def bare(name: str) -> str:
    """Return a name without its case, spaces or underscores: "Hit Stop" matches `hit_stop`."""
    return re.sub(r"[\s_-]", "", composed(name)).casefold()


class Shape:
    """A place in an item, as its JSON Schema describes it. A union has several options."""

    def __init__(self, schemas: list[Any], definitions: Json) -> None:
        self._definitions = definitions
        self._options = [option for schema in schemas for option in self._options_of(schema)]
        self._children: dict[str | int | type, Shape] = {}

    @cached_property
    def types(self) -> frozenset[str]:
        """The JSON types that it takes."""
        if any("type" not in option for option in self._options):
            return _ALL_TYPES
        return frozenset(option["type"] for option in self._options)

    def is_only(self, name: str) -> bool:
        """Say whether it takes this JSON type and no other, apart from null."""
        return self.types - {"null"} == {name}

    @cached_property
    def takes_numbers(self) -> bool:
        """Whether a number can stand here."""
        return bool(self.types & {"integer", "number"})

    @cached_property
    def fields(self) -> dict[str, int]:
        """The names of its fields, each with its place in the schema."""
        names = (name for option in self._options for name in option.get("properties", ()))
        return {name: place for place, name in enumerate(dict.fromkeys(names))}

    def key(self, written: str) -> str | int | None:
        """Return the field, index or map key that part of a column's name stands for, if any."""
        if written in self.fields:
            return written
        if bare(written) in self._fields_by_bare_name:
            return self._fields_by_bare_name[bare(written)]
        if "array" in self.types and re.fullmatch("[0-9]{1,6}", written):
            return int(written)
        return written if written and self.child(written).types else None

    def child(self, key: str | int) -> "Shape":
        """Return the shape of a field, a map's value or a list's item."""
        # Shapes are kept for good, so all keys of a map share one, and all items of a list.
        is_declared = key < self._tuple_length if isinstance(key, int) else key in self.fields
        slot = key if is_declared else type(key)
        if slot not in self._children:
            schemas = [_child_schema(option, key) for option in self._options]
            self._children[slot] = Shape(schemas, self._definitions)
        return self._children[slot]

    @cached_property
    def _tuple_length(self) -> int:
        return max((len(option.get("prefixItems", ())) for option in self._options), default=0)

    @cached_property
    def _fields_by_bare_name(self) -> dict[str, str]:
        return {bare(name): name for name in self.fields}

    def _options_of(self, schema: Any) -> list[Json]:
        if isinstance(schema, bool):
            return [{}] if schema else []
        if "$ref" in schema:
            return self._options_of(self._definitions[schema["$ref"].rpartition("/")[2]])
        if isinstance(schema.get("type"), list):
            return [schema | {"type": name} for name in schema["type"]]
        union = schema.get("anyOf") or schema.get("oneOf")
        return [each for part in union for each in self._options_of(part)] if union else [schema]


def _child_schema(option: Json, key: str | int) -> Any:
    """Return the JSON Schema of what is under a key. It is False if nothing can be."""
    if "type" not in option:
        return True
    if option["type"] == "array" and isinstance(key, int):
        first = option.get("prefixItems", ())
        return first[key] if key < len(first) else option.get("items", True)
    if option["type"] != "object" or isinstance(key, int):
        return False
    if "properties" in option:
        return option["properties"].get(key, option.get("additionalProperties", False))
    patterns = option.get("patternProperties", {}).values()
    return next(iter(patterns), option.get("additionalProperties", True))


class _Generator(GenerateJsonSchema):
    def default_schema(self, schema: Any) -> Any:
        # Defaults are not needed, and not all of them are JSON.
        return self.generate_inner(schema["schema"])

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Any:
        return {}


@cache
def shape_of(schema: type[Schema]) -> Shape:
    """Return the shape of a section's items."""
    described = schema.model_json_schema(schema_generator=_Generator)
    return Shape([described], described.get("$defs", {}))
