"""Every entry type that comes with hitstop, for reading a log without a game."""

from . import actors, boss, interaction, lantern
from .core import builtin
from .core.codec import tag_of
from .core.entry import Entry

SHIPPED: tuple[type[Entry], ...] = tuple(
    member
    for module in (builtin, actors, boss, lantern, interaction)
    for member in vars(module).values()
    if isinstance(member, type) and issubclass(member, Entry) and tag_of(member)
    if member.__module__ == module.__name__
)
