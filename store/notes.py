"""Notes: bytes of a host's own that are stored with a commit, outside the run's hash chain.

A run's notes are a stream of rows, numbered from 1. Each holds the `seq` that the run had reached
when it was stored, and then the host's bytes.
"""

from typing import NamedTuple

from eventsourcing.persistence import StoredEvent

from .database import Database
from .errors import DamageError
from .format import seal_extra, unseal_extra

_SEQ_BYTES = 8


class Note(NamedTuple):
    seq: int
    data: bytes


def notes_stream(run_id: str) -> str:
    return f"{run_id}/notes"


def seal_note(run_id: str, number: int, note: Note) -> StoredEvent:
    return seal_extra(notes_stream(run_id), number, note.seq.to_bytes(_SEQ_BYTES) + note.data)


def read_note(row: StoredEvent) -> Note:
    try:
        text = unseal_extra(row)
    except DamageError:
        raise DamageError(
            f"{row.originator_id}: note {row.originator_version} is damaged"
        ) from None
    return Note(int.from_bytes(text[:_SEQ_BYTES]), text[_SEQ_BYTES:])


def count_notes(database: Database, run_id: str) -> int:
    rows = database.select(notes_stream(run_id), desc=True, limit=1)
    return rows[0].originator_version if rows else 0
