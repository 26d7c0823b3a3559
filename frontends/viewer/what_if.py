"""Finds the number that sets a bar's length, and the value that puts its end at a time."""

from collections.abc import Callable
from typing import NamedTuple

from ...base.errors import InputError
from ...base.timing import FLICKS_PER_FRAME, ZERO, Time
from ...fsm.core.table.table import SEPARATOR
from ...projections.core.lanes import Viewport
from ...projections.core.timeline import SPAN_SUFFIX
from .drawing import nodes_of
from .library import Library
from .numbers import Number, distance, names_around, numbers_in, written
from .open_run import OpenRun
from .queries import Changes, Stretch

MAX_NUMBERS_TRIED = 8
MAX_CORRECTIONS = 4
TOLERANCE = Time("0.5ms")


class Stretched(NamedTuple):
    """The changes that move a bar's end, and what the user should know of them."""

    changes: Changes
    note: str = ""


class _Bar(NamedTuple):
    start: Time
    end: Time
    seq: int
    label: tuple[str, str]

    @property
    def length(self) -> Time:
        return self.end - self.start


class _Trial(NamedTuple):
    """A value of a number, and the dragged bar in the fork that has it."""

    value: Time
    bar: _Bar


async def stretched(library: Library, query: Stretch) -> Stretched:
    """Return the changes, with one more that moves a bar's end. Raises `InputError` if none does.

    The content's times are tried, the likeliest first, until a fork shows that the bar's length
    follows one. A pause or a slow may lie in between, so more forks then correct the value.
    """
    shown = await library.shown(query)
    bars = await _bars(shown, query)
    bar = next((each for each in bars if each.seq == query.seq), None)
    if bar is None:
        raise InputError(f"no bar of this lane starts at seq {query.seq}")
    if abs(query.end - bar.end) <= TOLERANCE:
        return Stretched(query.values())
    turn = [each for each in bars if each.label == bar.label].index(bar)
    refusal = None
    for number in _likely_times(shown, query, bar)[:MAX_NUMBERS_TRIED]:
        search = _Search(library, query, number, bar, turn)
        try:
            found = await search.run()
        except InputError as error:
            refusal = refusal or error
            continue
        if found:
            return found
    raise refusal or InputError(
        f"no time in the content was found to move the end of this {bar.label[0]}. "
        "Something else may have ended it. The What if tab has every number"
    )


class _Search:
    """Tries values of one number. The bar is the lane's `turn`th with its label."""

    def __init__(
        self, library: Library, query: Stretch, number: Number, bar: _Bar, turn: int
    ) -> None:
        self._library, self._query, self._path, self._turn = library, query, number.path, turn
        self._old = _Trial(Time(number.value), bar)

    async def run(self) -> Stretched | None:
        """Return None if the bar's length does not follow the number."""
        bar, end = self._old.bar, self._query.end
        first = await self._try(self._first_guess())
        if first is None or first.bar.length == bar.length:
            return None
        if (first.bar.length > bar.length) != (end > bar.end):
            return None
        found = await self._correct(first, lambda each: each.end - end)
        if found is None and first.bar.start != bar.start:
            found = await self._correct(first, lambda each: each.length - (end - bar.start))
        if found is None:
            raise InputError(
                f"{self._path} moves the end of this {bar.label[0]}, but no value was found that "
                f"puts it at {end}. With {written(first.value)}, it ends at {first.bar.end}"
            )
        note = (
            f"{self._path} also moves the start of this {bar.label[0]}. "
            f"It now runs from {found.bar.start} to {found.bar.end}."
        )
        return Stretched(self._changes(found.value), "" if found.bar.start == bar.start else note)

    def _first_guess(self) -> Time:
        value, bar = self._old
        length = self._query.end - bar.start
        guess = value + length - bar.length
        if guess <= ZERO:
            return _rounded(value * (length / bar.length))
        # If something cuts the bar short, only a time below its length shortens it.
        return _rounded(min(guess, length) if length < bar.length else guess)

    async def _correct(self, trial: _Trial, miss: Callable[[_Bar], Time]) -> _Trial | None:
        """Bring the miss to nothing, by the secant method."""
        before = self._old
        for _ in range(MAX_CORRECTIONS):
            gained = miss(trial.bar) - miss(before.bar)
            if abs(miss(trial.bar)) <= TOLERANCE or not gained:
                break
            value = trial.value - (trial.value - before.value) * (miss(trial.bar) / gained)
            following = await self._try(_rounded(value)) if value > ZERO else None
            if following is None:
                break
            before, trial = trial, following
        return trial if abs(miss(trial.bar)) <= TOLERANCE else None

    async def _try(self, value: Time) -> _Trial | None:
        """Return None if the fork does not have the bar."""
        forked = await self._library.tried(self._query.run, self._changes(value))
        bars = await _bars(forked, self._query)
        alike = [each for each in bars if each.label == self._old.bar.label]
        return _Trial(value, alike[self._turn]) if self._turn < len(alike) else None

    def _changes(self, value: Time) -> Changes:
        return self._query.values() | {self._path: written(value)}


def _rounded(time: Time) -> Time:
    """Return whole frames if the time is all but that, and else whole hundredths of a ms."""
    frames = Time.from_flicks(round(time.frames) * FLICKS_PER_FRAME)
    return frames if abs(frames - time) < Time("0.01ms") else Time(round(time.seconds, 5))


async def _bars(opened: OpenRun, query: Stretch) -> list[_Bar]:
    timeline = await opened.read_all()
    track = timeline.tracks.get(query.entity)
    if track is None:
        return []
    end = timeline.folded_flicks
    lane = track.show((query.machine, query.number), Viewport(0, end, 0), end)
    drawn = [*lane["bars"], *(bar for _, band in lane["bands"] for bar in band)]
    return [
        _Bar(Time(start), Time(until), seq, (state, note))
        for start, until, seq, state, note in drawn
    ]


def _likely_times(opened: OpenRun, query: Stretch, bar: _Bar) -> list[Number]:
    """A time is likely if it is the bar's length, is named like it, or its item is at work."""
    names, state = names_around(opened, bar.seq), bar.label[0]
    words = [state.rpartition(SEPARATOR)[2], query.machine.removesuffix(SPAN_SUFFIX)]
    nodes = nodes_of(opened.game, query.machine)
    timeout = nodes[state].timeout_label if state in nodes else ""

    def signs(number: Number) -> tuple[bool, ...]:
        field = ".".join(number.keys[2:])
        is_named = any(each in field for each in words) or f".{number.keys[-1]} " in timeout
        is_at_work = distance(number, names) < len(names)
        return is_named, Time(number.value) == bar.length, is_at_work

    def rank(number: Number) -> tuple[int, ...]:
        is_named, is_as_long, _ = signs(number)
        return -sum(signs(number)), not is_named, not is_as_long, distance(number, names)

    times = [each for each in numbers_in(opened.content) if each.is_time and each.value]
    return sorted((each for each in times if any(signs(each))), key=rank)
