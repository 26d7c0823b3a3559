"""Tells pydantic models from other values without importing pydantic, which a log does not need."""

from typing import TYPE_CHECKING, Any, TypeGuard

if TYPE_CHECKING:
    from pydantic import BaseModel


class ContentItem:
    """A base of `Schema`. Its instances are frozen, so copies of state share them."""

    __slots__ = ()


def is_model(kind: Any) -> TypeGuard["type[BaseModel]"]:
    """Say whether this is a class of pydantic models."""
    return isinstance(kind, type) and hasattr(kind, "model_dump")


def as_data(item: "BaseModel") -> dict[str, Any]:
    """Return plain data that loads again as the same item."""
    return item.model_dump(mode="json", by_alias=True, round_trip=True)
