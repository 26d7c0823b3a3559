"""The report on one run or many: the systems' sections, and the time spent in each state."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any, NamedTuple

from msgspec import Struct

from ...base.timing import FLICKS_PER_SECOND, ZERO, Time
from ...channels.core.codec import plain
from ...channels.core.entry import UnknownEntry
from ...channels.core.observed_fields import as_known_type
from ...content.core.content import Content
from ...content.core.names import respelt
from ...content.core.spelling import spelling_in
from ...fsm.core.game import Game
from ...projections.core.report import ReportTable
from ...projections.core.tables import ShownTable, shown_tables
from ...projections.core.timing import Place, Start, Timing
from ...store.run import Run
from ..playback.scratch import batches
from .pace import Pace

DEFAULT_FPS = 60
BATCH_SIZE = 2000
MAX_LENGTHS_TOLD = 4


class Spread(Struct):
    """The shortest, the middle and the longest of some stays."""

    least: float
    median: float
    most: float

    @classmethod
    def of(cls, counts: Mapping[Any, int], unit: int = 1) -> "Spread":
        """Work it out from how often each length came up."""
        lengths = sorted(counts)
        ranks = list(accumulate(counts[length] for length in lengths))
        middle = [lengths[bisect_left(ranks, (ranks[-1] + half) // 2)] for half in (1, 2)]
        return cls(lengths[0] / unit, sum(middle) / (2 * unit), lengths[-1] / unit)


class StateTime(Struct):
    """The stays in one state."""

    kind: str
    machine: str
    label: str
    state: str
    count: int
    total: Time
    seconds: Spread
    frames: Spread
    fps: float


class Comparison(Struct):
    """A state's designed time, beside the frames that it ran for."""

    item: str
    state: str
    designed: Time
    designed_frames: float
    fps: float
    uses: int
    as_designed: int
    """The uses that were less than one real frame off."""
    ran: list[tuple[float, int]]
    """Each number of frames with its uses, the most common first."""

    def __str__(self) -> str:
        (frames, uses), *others = self.ran[:MAX_LENGTHS_TOLD]
        ran = [f"{frames:g} in {uses:,} of {self.uses:,} {'use' if self.uses == 1 else 'uses'}"]
        ran += [f"{frames:g} in {uses:,}" for frames, uses in others]
        if len(self.ran) > MAX_LENGTHS_TOLD:
            ran.append("...")
        unit = "frame" if self.designed_frames == 1 else "frames"
        designed = f"designed {self.designed_frames:g} {unit}"
        return f"{self.item} {self.state}: {designed}, ran {', '.join(ran)}"


class _Design(NamedTuple):
    item: str
    state: str
    time: Time
    frames: float


class ReportBuilder:
    """Add runs to it. `content` and `fps` stand in for what the runs themselves say.

    It keeps the first `most_stays` stays of each length that is not as designed.
    """

    def __init__(
        self,
        game: Game,
        content: Content | None = None,
        fps: float | None = None,
        most_stays: int = 0,
    ) -> None:
        self._most_stays = most_stays
        self._odd_stays: list[tuple[Start, _Design, float]] = []
        self.sections = game.views.report()
        self.duration = ZERO
        self._game, self._content, self._fps = game, content, fps
        self._flicks: defaultdict[tuple[Place, float], Counter[int]] = defaultdict(Counter)
        self._frames: defaultdict[tuple[Place, float], Counter[float]] = defaultdict(Counter)
        self._ran: defaultdict[tuple[_Design, float], Counter[float]] = defaultdict(Counter)
        self._as_designed: Counter[tuple[_Design, float]] = Counter()

    def add(self, run: Run) -> "ReportBuilder":
        """Read a run. Between two runs, call `keep_totals`."""
        timing, entries = Timing(most_starts=self._most_stays), run.entries(self._game)
        if run.setup.is_observed:
            types = self._game.registry.types
            entries = (as_known_type(e, types) if type(e) is UnknownEntry else e for e in entries)
        self.sections.begin(run.setup.content)
        for batch in batches(entries, BATCH_SIZE):
            self.sections.fold(batch)
            timing.fold(batch)
        self.duration += Time.from_flicks(timing.folded_flicks)
        pace = Pace(self._fps or frame_rate(timing), timing.lengths.values())
        content = self._content or self._content_of(run)
        for key, lengths in timing.lengths.items():
            place = Place(*key)
            design = _design_of(place, content, pace) if content else None
            verdicts = pace.compare(lengths, design.time) if design else {}
            for length, count in lengths.items():
                self._flicks[place, pace.fps][length[0]] += count
                self._frames[place, pace.fps][pace.frames_of(length)] += count
                if design:
                    frames, is_as_designed = verdicts[length]
                    self._ran[design, pace.fps][frames] += count
                    self._as_designed[design, pace.fps] += count * is_as_designed
                    starts = [] if is_as_designed else timing.starts.get((key, length), [])
                    self._odd_stays += [(start, design, frames) for start in starts]
        return self

    def keep_totals(self) -> None:
        """Drop what the sections know of one run alone."""
        self.sections = self.sections.totals()

    def view(self) -> dict[str, Any]:
        """Return plain data. A section that has a key of the same name keeps it."""
        sections = self.sections.view() | {"duration": self.duration.seconds}
        timing = plain({"timing": self._state_times(), "designed": self.comparisons()})
        return dict(sections | timing | sections)

    def timing_tables(self) -> Iterator[ReportTable]:
        """Yield the tables of times, for each frame rate that the runs have."""
        times, comparisons = self._state_times(), self.comparisons()
        rates = dict.fromkeys(each.fps for each in times)
        for fps in rates:
            told = [[str(each)] for each in comparisons if each.fps == fps]
            yield ReportTable(f"Designed times, in frames at {fps:g} Hz", [""], told)
        yield self._odd_stays_table()
        for fps in rates:
            yield ReportTable(
                f"Time in each state, in seconds and in frames at {fps:g} Hz",
                ("kind", "state", "count", "least", "median", "most"),
                [_row(each) for each in times if each.fps == fps],
            )

    def _odd_stays_table(self) -> ReportTable:
        rows = []
        for start, design, frames in sorted(self._odd_stays)[: self._most_stays]:
            state, at = f"{design.item} {design.state}", Time.from_flicks(start.flicks)
            rows.append((start.seq, at, start.entity, state, f"{design.frames:g}f", f"{frames:g}f"))
        columns = ("seq", "time", "entity", "state", "designed", "ran")
        count = sum(each.uses - each.as_designed for each in self.comparisons())
        listed = f"{count:,}" if count == len(rows) else f"the first {len(rows):,} of {count:,}"
        return ReportTable(f"Stays that did not run as designed ({listed})", columns, rows)

    def _content_of(self, run: Run) -> Content | None:
        """A run that our rules played ran as designed, so only an observed one is compared."""
        setup = run.setup
        if not (setup.is_observed and setup.content and setup.game == self._game.name):
            return None
        return self._game.catalog.trust(setup.content)

    def _state_times(self) -> list[StateTime]:
        return [
            StateTime(
                *place,
                count=counts.total(),
                total=Time.from_flicks(sum(flicks * count for flicks, count in counts.items())),
                seconds=Spread.of(counts, FLICKS_PER_SECOND),
                frames=Spread.of(self._frames[place, fps]),
                fps=fps,
            )
            # A label's states stay in the order in which they first ran.
            for (place, fps), counts in sorted(self._flicks.items(), key=lambda x: x[0][0][:3])
        ]

    def comparisons(self) -> list[Comparison]:
        """Return the states that have a designed time. Those that ran otherwise come first."""
        found = []
        for (design, fps), ran in self._ran.items():
            as_designed = self._as_designed[design, fps]
            found.append(Comparison(*design, fps, ran.total(), as_designed, ran.most_common()))
        return sorted(found, key=lambda each: (each.as_designed == each.uses, each.item))


def frame_rate(timing: Timing) -> int:
    """Return the frames a second, by the game's frame numbers if it gave any."""
    return round(Spread.of(timing.rates).median) if timing.rates else DEFAULT_FPS


def report_tables(
    game: Game, run: Run, most: int, content: Content | None = None, fps: float | None = None
) -> list[ShownTable]:
    """Return the report's tables that have rows, with up to `most` rows each."""
    summary = ReportBuilder(game, content, fps, most).add(run)
    return shown_tables([*summary.sections.tables(), *summary.timing_tables()], most)


def _design_of(place: Place, content: Content, pace: Pace) -> _Design | None:
    for items in content.sections.values():
        name = spelling_in(items, place.label or place.kind)
        times = items[name].designed_times(content) if name in items else {}
        state = respelt(place.state, times) or respelt(place.state.split(".")[-1], times)
        if state:
            return _Design(name, state, times[state], pace.in_frames(times[state].flicks))
    return None


def _row(time: StateTime) -> list[Any]:
    state = " ".join(filter(None, (f"{time.machine}:", time.label, time.state)))
    cells = (
        f"{getattr(time.seconds, name):.3f} {round(getattr(time.frames, name), 1):g}f"
        for name in Spread.__struct_fields__
    )
    return [time.kind, state, f"{time.count:,}", *cells]
