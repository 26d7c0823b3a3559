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


REASONS = (
    "already_collected", "already_hit", "already_playing", "busy", "cooldown", "dead",
    "duplicate_entity", "hitbox_off", "ignored", "in_use", "no_slot", "no_target", "no_window",
    "not_cancellable", "not_dead", "recalled", "resource", "staggered", "unknown_entity",
    "unknown_skill", "wrong_kind", "wrong_phase", "wrong_state",
)  # fmt: skip
"""Why the shipped rules refuse."""
