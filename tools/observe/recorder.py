"""Records a Python game that has rules of its own."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from math import isfinite
from operator import attrgetter
from threading import RLock, Thread
from typing import Any, Self, TypeVar
from weakref import WeakSet

import msgspec

from ...base.errors import HitstopError, InputError
from ...base.logger import logger
from ...base.timing import LONGEST_SECONDS, Time, TimeLike
from ...channels.core.codec import plain
from ...channels.core.observed_fields import Line
from ...content.core.content import Content
from ...content.core.loader import Source
from ...fsm.core.game import Game
from ...projections.core.timing import LINES_DROPPED
from ...store.errors import StoreError
from ...store.store import Store
from ..apps.loading import default_game
from .following import Followed, Getter
from .game_clock import TimeError
from .observer import DEFAULT_MACHINE, Observer

SECONDS_TO_COMMIT = 0.1
MAX_UNSTORED = 2000
MAX_UNSTORED_SAMPLES = 100_000
"""`sample` never waits for the store, so it drops lines past this many entries."""

M = TypeVar("M")

_EVENT_KEYS = ("entity", "type")
_STATE_KEYS = ("entity", "type", "machine", "state")
_INPUT_KEYS = ("entity", "type", "state", "input")

_TIME_WARNING = "a line has no usable time, and gets that of the line before"

_recorders: WeakSet["Recorder"] = WeakSet()


class Recorder:
    """Records an observed run. Any thread may call it.

    `clock` returns the game's time in seconds. By default, it is the real time since the start.
    `game` gives the known types, and `content` the designed times for `report`.
    Lines are stored in the background within a tenth of a second.
    In a forked process, it carries on in a new run.

    No time makes a call raise. A clock that goes back begins a new scene. If the clock fails, or
    gives something that is no time, the line gets the last line's time, with a warning.
    """

    def __init__(
        self,
        store: Store,
        *,
        clock: Callable[[], TimeLike] | None = None,
        game: Game | None = None,
        content: Content | Source | None = None,
    ) -> None:
        if not isinstance(store, Store):
            raise InputError("the store must be a Store: pass Store(path)")
        game, start = game or default_game(), time.perf_counter()
        if not (content is None or isinstance(content, Content)):
            content = game.load_content(content)
        self._begin = partial(Observer.begin, game, store, content)
        self._observer = self._begin()
        self._clock = clock or (lambda: time.perf_counter() - start)
        self._origin: float | None = None
        self._lock = RLock()
        self._has_thread = False
        self._is_parents_run = False
        self._dropped_lines = 0
        self._followed: list[Followed] = []
        self._entity_counts: Counter[str] = Counter()
        self._frame = 0
        _recorders.add(self)

    @property
    def run_id(self) -> str:
        """The id of the run that it records."""
        return self._observer.writer.run_id

    def state(
        self,
        entity: str,
        machine: str,
        state: str | Enum,
        /,
        *,
        t: TimeLike | None = None,
        label: str = "",
        trigger: str = "",
        **fields: Any,
    ) -> int:
        """Record that a machine enters a state. Return a number that a later `cause=` can name.

        Raise `InputError` for a bad name or field, and `StoreError` if the store keeps refusing.
        """
        line = _as_json(fields, _STATE_KEYS) if fields else fields
        name = state.name if isinstance(state, Enum) else state
        line["entity"], line["machine"], line["state"] = entity, machine, name
        if label != "":
            line["label"] = label
        if trigger != "":
            line["trigger"] = trigger
        return self._add(line, t)

    def event(self, entity: str, type: str, /, *, t: TimeLike | None = None, **fields: Any) -> int:
        """Record an event of any type. It returns and raises as `state` does."""
        return self._add(_as_json(fields, _EVENT_KEYS) | {"entity": entity, "type": type}, t)

    def input(
        self, entity: str, input: str | Enum, /, *, t: TimeLike | None = None, **fields: Any
    ) -> int:
        """Record a player's input, such as a press. It returns and raises as `state` does."""
        name = input.name if isinstance(input, Enum) else input
        return self._add(_as_json(fields, _INPUT_KEYS) | {"entity": entity, "input": name}, t)

    def watch(
        self, machine: M, entity: str | Callable[[Any], str], name: str = DEFAULT_MACHINE
    ) -> M:
        """Record each state that a `transitions` machine enters from now on, and return it.

        For a machine with several models, `entity` is a function that gives a model's id.
        A transition never fails because of its recording: that state is left out, with a warning.
        Raises `InputError` if the machine has several models and `entity` is no function.
        """
        stock: Any = machine
        set_state = stock.set_state

        def record(model: Any) -> None:
            if self._observer.is_closed:
                return
            if isinstance(entity, str) and any(other is not model for other in stock.models):
                raise InputError("the machine has several models: pass entity=lambda model: ...")
            state = _name_of(getattr(model, stock.model_attribute))
            self.state(entity if isinstance(entity, str) else entity(model), name, state)

        # Callbacks would not do: one that triggers another transition ends after that one's.
        def set_and_record(state: Any, model: Any = None) -> None:
            set_state(state, model)
            given = model if isinstance(model, (list, tuple)) else [model]
            for each in stock.models if model is None else given:
                try:
                    record(each)
                except HitstopError as error:
                    self._drop_line("a watched machine's state is left out", error)

        for model in stock.models:
            record(model)
        stock.set_state = set_and_record
        return machine

    def follow(
        self,
        source: Any,
        /,
        *attributes: str,
        entity: str | Getter | None = None,
        kind: str | Getter | None = None,
        **computed: Getter,
    ) -> None:
        """Have each `sample` record what has changed in these attributes.

            recorder.follow(player, "status", "health", entity="hero")
            recorder.follow(enemies, "status", health=lambda enemy: enemy.hp)

        `source` is an object, a group of them, or a function that returns either.
        `entity` and `kind` are text, or a function of the object. By default, the kind is the
        class's name, and the id is the kind with a number.
        Raises `InputError` if there is no attribute, or one is not given as a name or a function.
        """
        are_names = all(isinstance(name, str) for name in attributes)
        if not ((attributes or computed) and are_names and all(map(callable, computed.values()))):
            raise InputError('name what to follow: follow(hero, "status", health=lambda h: h.hp)')
        if isinstance(source, Iterator):
            raise InputError("an iterator can be read only once: follow a function that returns it")
        getters = {name: attrgetter(name) for name in attributes} | computed
        with self._lock:
            self._followed.append(Followed(source, getters, entity, kind, self._entity_counts))

    def sample(self, *, t: TimeLike | None = None) -> None:
        """Record what has changed in all that is followed. Call it once at the end of each frame.

        It never raises, and never waits for the store. What it cannot record gets a warning.
        """
        with self._lock:
            if self._observer.is_closed or (self._is_parents_run and not self._begin_own_run()):
                return
            observer = self._observer
            self._frame += 1
            try:
                observer.advance_to(self._time_of(t))
            except TimeError as error:
                observer.warnings.add(_TIME_WARNING, error)
            for followed in self._followed:
                try:
                    for line in followed.changes(observer):
                        self._add_sampled(line)
                except Exception as error:
                    observer.warnings.add("a followed group cannot be read", error)
            observer.warnings.log_new()
            if observer.unstored and not self._has_thread:
                self._start_thread()

    def flush(self) -> None:
        """Store all lines so far, and wait. After a `StoreError`, this is the retry."""
        with self._lock:
            if not self._is_parents_run:
                self._observer.commit()

    def close(self) -> None:
        """End the run, and store it."""
        with self._lock:
            if self._is_parents_run:
                return
            if self._dropped_lines and not self._observer.is_closed:
                self._mark_gap()
            self._observer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _add(self, line: Line, t: TimeLike | None) -> int:
        with self._lock:
            if self._is_parents_run and not self._begin_own_run():
                return 0
            observer = self._observer
            if len(observer.unstored) >= MAX_UNSTORED:
                observer.commit(wait=False)
            if self._dropped_lines:
                self._mark_gap()
            try:
                line["t"] = self._time_of(t)
                observer.add(line)
            except TimeError as error:
                observer.warnings.add(_TIME_WARNING, error)
                self._add_at_latest_time(line)
            if observer.warnings.unlogged:
                observer.warnings.log_new()
            if not self._has_thread:
                self._start_thread()
            return observer.number

    def _add_sampled(self, line: Line) -> None:
        if len(self._observer.unstored) >= MAX_UNSTORED_SAMPLES:
            self._drop_line("the store is too far behind, so new lines are dropped")
            return
        if self._dropped_lines:
            self._mark_gap()
        try:
            self._add_at_latest_time(line | {"frame": self._frame})
        except InputError as error:
            self._drop_line("a followed attribute's change is left out", error)

    def _mark_gap(self) -> None:
        self._add_at_latest_time({"type": LINES_DROPPED, "count": self._dropped_lines})
        self._dropped_lines = 0

    def _start_thread(self) -> None:
        # Python waits for it at exit, so a game that never calls `close` loses nothing.
        Thread(target=self._commit_while_busy, name="hitstop recorder", daemon=False).start()
        self._has_thread = True

    def _time_of(self, given: TimeLike | None) -> TimeLike:
        try:
            t = self._clock() if given is None else given
            if type(t) is not float:
                if isinstance(t, (Time, str, bool)):
                    return t
                # Such as a whole number, or one of numpy's.
                t = float(t)
        except Exception as error:
            raise TimeError(repr(error)) from None
        if self._origin is None:
            if not isfinite(t):
                return t
            # A clock such as `time.time` counts from 1970, which is past a run's limit.
            self._origin = t if t > LONGEST_SECONDS else 0.0
        return t - self._origin

    def _add_at_latest_time(self, line: Line) -> None:
        self._observer.add(line | {"t": Time.from_flicks(self._observer.clock.latest)})

    def _drop_line(self, warning: str, error: HitstopError | None = None) -> None:
        with self._lock:
            self._dropped_lines += 1
            self._observer.warnings.add(warning, error)
            self._observer.warnings.log_new()

    def _begin_own_run(self) -> bool:
        try:
            observer = self._begin()
        except StoreError as error:
            logger.error("a line of this forked process is not recorded: %s", error)
            return False
        # So that a `cause=` from before the fork names no line of the new run.
        observer.number = self._observer.number
        self._observer = observer
        self._is_parents_run = False
        return True

    def _commit_while_busy(self) -> None:
        observer, seq = self._observer, 0
        while True:
            time.sleep(SECONDS_TO_COMMIT)
            with self._lock:
                if observer.seq == seq or observer.is_closed:
                    self._has_thread = False
                    return
                # Waiting here would hold the lock, and so stall the game.
                if observer.writer.would_wait:
                    continue
                seq = observer.seq
                try:
                    if observer.unstored:
                        observer.commit(wait=False)
                except StoreError as error:
                    logger.warning("run %s is not stored yet: %s", self.run_id, error)


def _after_fork_in_child() -> None:
    """A fork copies no thread, and a run has one writer."""
    for recorder in _recorders:
        recorder._lock = RLock()
        recorder._has_thread = False
        recorder._is_parents_run = not recorder._observer.is_closed


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork_in_child)


def _as_json(fields: dict[str, Any], own_keys: tuple[str, ...]) -> Line:
    """Copy the fields as a line would hold them, so that the game may go on changing its own.

    A field with the name of one of the line's own keys gets a trailing underscore.
    """
    fields = {f"{key}_" if key in own_keys else key: value for key, value in fields.items()}
    try:
        line: Line = plain(fields)
    except (msgspec.MsgspecError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"the fields cannot be written as JSON: {error}") from None
    return line


def _name_of(state: Any) -> str:
    if isinstance(state, (list, tuple)):
        return "+".join(map(_name_of, state))
    return state.name if isinstance(state, Enum) else str(state)
