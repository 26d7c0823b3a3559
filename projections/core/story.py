"""How an entry looks and reads, and whether it is only bookkeeping."""

from collections.abc import Callable
from functools import lru_cache

from ...base.timing import Time
from ...channels.core.builtin import MachineStarted, Spawned, Transitioned
from ...channels.core.codec import tag_of
from ...channels.core.entry import Entry, is_command
from ...channels.core.journal import Setup
from ...channels.core.traits import Mark, traits_of

COMMAND = Mark("plain", "command")
"""The mark of a command that declares none. Tools draw it in a way of its own."""
EVENT = Mark("plain", "event")


@lru_cache(maxsize=1024)
def declared_mark(kind: type[Entry]) -> Mark | None:
    """Return the type's own mark with its label filled in, or None if it declares none."""
    marks = traits_of(kind, Mark)
    return Mark(marks[0].tone, marks[0].label or tag_of(kind)) if marks else None


def mark_of(entry: Entry) -> Mark:
    """Return the entry's mark, with its label filled in."""
    return declared_mark(entry.__class__) or (COMMAND if is_command(entry) else EVENT)


def look_of(mark: Mark) -> str:
    """Return the name under which a tool keeps the mark's colour: its tone, or `command`."""
    return "command" if mark == COMMAND else mark.tone


def is_story(entry: Entry) -> bool:
    """Say whether `--brief` shows the entry."""
    if isinstance(entry, Spawned):
        return entry.section is not None
    return mark_of(entry).tone != "quiet"


def story_test(setup: Setup) -> Callable[[Entry], bool]:
    """Return `is_story` for a run. An observed run may have no story but its changes of state."""
    if setup.is_observed:
        return lambda entry: isinstance(entry, (MachineStarted, Transitioned)) or is_story(entry)
    return is_story


def told(entry: Entry) -> str:
    """Return the entry as one line, with its time and entity."""
    return f"{entry.time}: {entry.entity or 'world'} {entry.describe()}"


def in_ms_and_frames(margin: Time) -> str:
    """Return the size of a margin, as in `50 ms (3 frames)`."""
    size = abs(margin)
    # However near a miss was, it does not read as 0.
    ms, frames = (round(n, 1) or float(f"{n:.1g}") for n in (size.seconds * 1000, size.frames))
    return f"{ms:g} ms ({frames:g} frame{'' if frames == 1 else 's'})"
