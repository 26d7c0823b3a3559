"""Brings the copy of a run up to date. Wherever that stops, the copy is the run as it once was."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, takewhile

from eventsourcing.persistence import StoredEvent

from .chain import ROWS_IN_A_PAGE, Chain, paged
from .database import Database
from .errors import ConflictError, DamageError
from .format import MAX_ENTRIES_IN_A_ROW, keyframes_stream, notes_stream
from .history import keyframe_rows
from .notes import count_notes, read_note
from .session import deleted_from


def copy_rows(source: Chain, target: Database) -> bool:
    """Add the rows that the target's copy lacks. Return whether there were any."""
    run_id = source.run_id
    for stream in (run_id, notes_stream(run_id)):
        # A row's hash covers all the rows before it, so one row stands for a whole history.
        theirs, ours = source.database.last(stream), target.last(stream)
        if theirs and ours and not (source.database.holds(ours) or target.holds(theirs)):
            raise ConflictError(f"{target.name} holds run {run_id} with a different history")
    previous = Chain(target, run_id).row_at(None)
    is_changed = False
    notes = count_notes(target, run_id)
    # Asked for first, so that the commits which are copied go past it.
    keyframe = keyframe_rows(source, None, 1)
    for rows in _batches(source, previous):
        last = rows[-1] if rows else previous
        due = list(_notes_up_to(source, last, notes))
        if rows or due:
            target.insert([*rows, *due], previous)
            previous = last
            notes += len(due)
            is_changed = True
    if is_changed and keyframe:
        _copy_keyframes(source, target, keyframe[0].originator_version)
    if not source.database.holds(source.header_row):
        raise deleted_from(source.database.name, run_id)
    return is_changed


def _batches(source: Chain, after: StoredEvent) -> Iterator[list[StoredEvent]]:
    """Yield the rows that the source has now, in batches that end where a commit does."""
    end = source.row_at(None).originator_version
    rows = chain.from_iterable(source.pages(after))
    batch: list[StoredEvent] = []
    for row in takewhile(lambda row: row.originator_version <= end, rows):
        # After a full row, the same commit may go on.
        if (
            len(batch) >= ROWS_IN_A_PAGE
            and row.originator_version - batch[-1].originator_version < MAX_ENTRIES_IN_A_ROW
        ):
            yield batch
            batch = []
        batch.append(row)
    yield batch


def _copy_keyframes(source: Chain, target: Database, last: int) -> None:
    stream = keyframes_stream(source.run_id)
    # The run is whole without them.
    with suppress(DamageError, ConflictError):
        newest = target.last(stream)
        after = newest.originator_version if newest else None
        for page in paged(partial(source.database.select, stream, lte=last), after):
            target.insert(page, source.header_row)


def _notes_up_to(source: Chain, last: StoredEvent, after: int) -> Iterator[StoredEvent]:
    """Yield the notes past a number that were stored no later than the commit in `last`."""
    for page in paged(partial(source.database.select, notes_stream(source.run_id)), after):
        entries = source.holding(last.originator_version, source.reader())
        last_seq = entries[-1].seq if entries else 0
        for row in page:
            if read_note(row).seq > last_seq:
                return
            yield row
