"""What entries name of the statuses. Reading a log imports this, and no schema."""

from enum import auto
from typing import TYPE_CHECKING

from ..core.names import Choice

if TYPE_CHECKING:
    from ..core.content import Content


class StatusClock(Choice):
    """Whose time a status's duration and period are counted in."""

    WORLD = auto()
    ENTITY = auto()


def status_tags(content: "Content") -> list[str]:
    """Return every tag that a status has."""
    statuses = content.sections["statuses"].items()
    return [tag for name, status in statuses for tag in (name, *status.tags)]
