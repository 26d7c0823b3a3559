"""What entries name of the bosses' content. Reading a log imports this, and no schema."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..core.content import Content

ARENA_OBJECTS = "(arena objects)"
"""The objects that arena events name. No section defines them."""


def window_ids(content: "Content") -> Iterator[str]:
    """Yield the id by which the log names each window, as in `cleave.0`."""
    for name, skill in content.sections["skills"].items():
        yield from (f"{name}.{index}" for index in range(len(skill.vulnerability_windows)))
