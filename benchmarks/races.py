"""Each race measures hitstop beside a peer, a budget, or itself on less work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import harmonic_mean
from typing import NamedTuple

from . import (
    crowd,
    fight_size,
    huds,
    learn,
    lists,
    long_run,
    machines,
    observe,
    peer,
    slow_stores,
    worlds,
)
from .servers import find_postgres

Runner = Callable[[Path, int], float]


class Race(NamedTuple):
    unit: str
    ours: Runner
    theirs: Runner
    """Each takes a store's path and a number of frames."""
    against: str = "the peer"


def _record(path: Path, frames: int, actors: int = peer.ACTORS) -> float:
    return crowd.record(path, frames, actors, timed=True)


def _record_commands(path: Path, frames: int) -> float:
    return crowd.record(path, frames, timed=False)


def _replay(path: Path, frames: int) -> float:
    _record(path, frames)
    return crowd.replay(path)


def _peer_record(path: Path, frames: int, actors: int = peer.ACTORS) -> float:
    log = peer.open_log(path)
    try:
        return peer.record(log, frames, actors)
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


def _sparse(record: Callable[[Path, int, int], float]) -> Runner:
    return lambda path, frames: harmonic_mean(
        [record(path.with_suffix(f".{actors}"), frames, actors) for actors in (1, 3, 5)]
    )


def _in_memory(theirs: Callable[[int], float], against: str, *, nested: bool = False) -> Race:
    return Race(
        "transitions/s",
        lambda _, frames: machines.hitstop(frames, nested=nested),
        lambda _, frames: theirs(frames),
        against,
    )


def _in_a_quarter_frame(measure: Runner) -> Race:
    return Race("ms at p99", measure, lambda *_: 1000 / 60 / 4, "a quarter frame")


def _growth(unit: str, measure: Runner, entities_per_frame: int) -> Race:
    return Race(
        unit,
        lambda path, frames: measure(path, entities_per_frame * frames),
        lambda path, frames: measure(path, entities_per_frame * frames // 10),
        "a tenth of the entities",
    )


def _growing(item: type) -> Race:
    return Race(
        "µs/command",
        lambda _, frames: lists.command_time(item, 10 * frames),
        lambda _, frames: lists.command_time(item, 10 * frames // 4),
        "a quarter of the commands",
    )


def _after_an_hour(call: str) -> Race:
    after = partial(long_run.call_time, call)
    return Race("ms", partial(after, 1), partial(after, 0.1), "a tenth of the run")


RACES = {
    "record": Race("transitions/s", _record, _peer_record),
    "record_commands": Race("transitions/s", _record_commands, _peer_record),
    "observe": Race("transitions/s", observe.imported, _peer_record),
    "observe_recorder": Race("transitions/s", observe.recorded, _peer_record),
    "observe_recorder_flush": Race(
        "transitions/s", partial(observe.recorded, flush=True), _peer_record
    ),
    "replay": Race("events/s", _replay, _peer_replay),
    "size": Race("bytes/event", _size(_record), _size(_peer_record)),
    "size_fight": Race("bytes/event", fight_size.ours, fight_size.theirs),
    "sparse": Race("transitions/s", _sparse(_record), _sparse(_peer_record)),
    "memory_only": _in_memory(partial(machines.stock, nested=False), "transitions"),
    "memory_only_nested": _in_memory(
        partial(machines.stock, nested=True), "HierarchicalMachine", nested=True
    ),
    "memory_only_statemachine": _in_memory(machines.python_statemachine, "python-statemachine"),
    "frame": _in_a_quarter_frame(worlds.slow_frame),
    "frame_melee": _in_a_quarter_frame(partial(worlds.slow_frame, melee=True)),
    "collector": Race("ms", worlds.longest_collection, lambda *_: 1000 / 60, "a frame"),
    "collector_tuned": Race(
        "ms", partial(worlds.longest_collection, tuned=True), lambda *_: 1000 / 60, "a frame"
    ),
    "frame_idle": _growth("µs/frame", worlds.idle_frame, 10),
    "spawn": _growth("µs/entity", worlds.spawn_time, 250),
    "spawn_memory": _growth("kB at peak", worlds.spawn_memory, 250),
    "growing_list": _growing(int),
    "growing_list_records": _growing(lists.Blow),
    "copy": Race(
        "ms",
        lambda _, frames: worlds.copy_time(frames),
        lambda _, frames: worlds.save_and_restore_time(frames),
        "a snapshot and a restore",
    ),
    "slow_disk": Race(
        "ms at p99",
        slow_stores.slow_disk,
        lambda _, frames: slow_stores.p99_at_60_hz(None, frames),
        "a world with no store",
    ),
    "long_run": _after_an_hour("resume"),
    **{f"long_run_{call}": _after_an_hour(call) for call in ("recover", "restore", "close")},
    **{call: _after_an_hour(call) for call in ("verify", "fork")},
    "long_run_frame": Race(
        "ms at p99",
        partial(long_run.frame_p99, keyframes=True),
        partial(long_run.frame_p99, keyframes=False),
        "no keyframes",
    ),
    "learn": Race("s a million lines", learn.seconds, lambda *_: 10, "the budget"),
    "learn_growth": Race(
        "s a million lines",
        learn.seconds,
        lambda path, frames: learn.seconds(path, frames // 10),
        "a tenth of the lines",
    ),
    "huds": Race(
        "ms a reply",
        partial(huds.reply_time, huds=100),
        partial(huds.reply_time, huds=0),
        "a driver alone",
    ),
}
if find_postgres():
    RACES["postgres"] = Race("frames/s", slow_stores.postgres, lambda *_: 60, "a game at 60 Hz")
