"""Each race measures hitstop and the peer on the same work, in a folder of its own."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from . import crowd, peer

Runner = Callable[[Path, int], float]


class Race(NamedTuple):
    unit: str
    ours: Runner
    theirs: Runner
    """Each takes a store's path and a number of frames."""


def _record(path: Path, frames: int) -> float:
    return crowd.record(path, frames, timed=True)


def _record_commands(path: Path, frames: int) -> float:
    return crowd.record(path, frames, timed=False)


def _replay(path: Path, frames: int) -> float:
    _record(path, frames)
    return crowd.replay(path)


def _peer_record(path: Path, frames: int) -> float:
    log = peer.open_log(path)
    try:
        return peer.record(log, frames)
    finally:
        log.close()


def _peer_replay(path: Path, frames: int) -> float:
    _peer_record(path, frames)
    log = peer.open_log(path)
    try:
        return peer.replay(log)
    finally:
        log.close()


def _size(record: Runner) -> Runner:
    def measure(path: Path, frames: int) -> float:
        record(path, frames)
        return path.stat().st_size / (frames * peer.ACTORS)

    return measure


RACES = {
    "record": Race("transitions/s", _record, _peer_record),
    "record_commands": Race("transitions/s", _record_commands, _peer_record),
    "replay": Race("events/s", _replay, _peer_replay),
    "size": Race("bytes/event", _size(_record), _size(_peer_record)),
}
