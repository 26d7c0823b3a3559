"""A run as lanes: for each entity, its machines' states, its marks and its curves."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from heapq import heappop, heappush
from typing import Any

from ...channels import actors, boss
from ...channels.core import builtin
from ...channels.core.clock import Clock
from ...channels.core.entry import Command, Entry, UnknownEntry
from ...channels.core.handlers import on
from .lanes import Bars, Curve, Label, Marks, Span
from .projection import Projection
from .story import BOOKKEEPING

_MARKS: dict[str | None, tuple[type[Entry], ...]] = {
    None: (
        *BOOKKEEPING,
        builtin.Move,
        builtin.MoveMany,
        builtin.RunClosed,
        builtin.Spawn,
        builtin.Spawned,
    ),
    "hit": (actors.Damaged,),
    "death": (actors.Died, builtin.Faulted),
    "refusal": (builtin.Refused, boss.DefenseFailed),
    "defense": (boss.DefenseSucceeded, boss.Countered),
    "phase": (boss.PhaseChanged,),
    "command": (Command,),
}


@cache
def mark_of(kind: type[Entry]) -> str | None:
    return next((mark for mark, kinds in _MARKS.items() if issubclass(kind, kinds)), "event")


class Track:
    """One entity. Machines with keys, such as windows, take turns on as few lanes as will do."""

    def __init__(self, first: int) -> None:
        self.kind = ""
        self.first = first
        self.last: int | None = None
        self.skill = ""
        self.clock = Clock()
        self.lanes: dict[tuple[str, int], Bars] = {}
        self.in_use: dict[str, tuple[str, int]] = {}
        self._free: dict[str, list[int]] = {}
        """By tag, a heap of the numbers of free lanes. The highest has not been used yet."""
        self.openings: defaultdict[str, Bars] = defaultdict(Bars)
        self.marks: defaultdict[str, Marks] = defaultdict(Marks)
        self.curves: defaultdict[str, Curve] = defaultdict(Curve)

    def lane_for(self, machine: str) -> Bars:
        if machine not in self.in_use:
            tag = machine.partition("[")[0]
            free = self._free.setdefault(tag, [0])
            self.in_use[machine] = (tag, number := heappop(free))
            if not free:
                self.lanes[tag, number] = Bars()
                free.append(number + 1)
        return self.lanes[self.in_use[machine]]

    def lanes_by_machine(self) -> Iterator[tuple[str, int]]:
        for tag, free in self._free.items():
            yield from ((tag, number) for number in range(max(free)))

    def release(self, machine: str, event: Entry) -> None:
        if lane := self.in_use.pop(machine, None):
            self.lanes[lane].push(event.flicks, event.seq, None)
            tag, number = lane
            heappush(self._free[tag], number)

    def is_within(self, span: Span) -> bool:
        return self.first <= span.end and (self.last is None or self.last >= span.start)

    def show(self, lane: tuple[str, int] | None, span: Span, run_end: int) -> dict[str, Any]:
        """Return a machine's lane, or with None, the entity's own."""
        end = run_end if self.last is None else self.last
        if lane is None:
            return {
                "marks": {kind: marks.show(span) for kind, marks in self.marks.items()},
                "curves": {name: curve.show(span, end) for name, curve in self.curves.items()},
            }
        openings = self.openings.values() if lane == ("skill", 0) else ()
        return {
            "bars": self.lanes[lane].show(span, end) if lane in self.lanes else [],
            "windows": [bar for opening in openings for bar in opening.show(span, end)],
        }


class Timeline(Projection, tag="timeline"):
    """It is kept in memory, at about 30 bytes an entry, and is not meant to be stored."""

    tracks: dict[str, Any] = {}
    labels: dict[tuple[str, str], Label] = {}
    edges: dict[str, dict[tuple[str, str], None]] = {}
    """By machine, the transitions seen, for drawing one whose table is not at hand."""

    def track(self, entry: Entry) -> Track:
        if entry.entity not in self.tracks:
            self.tracks[entry.entity] = Track(entry.flicks)
        return self.tracks[entry.entity]  # type: ignore[no-any-return]

    def lanes(self, span: Span, wanted: str) -> Iterator[tuple[str, tuple[str, int] | None]]:
        """Yield the lanes of the entities that are there in the span, and whose id or kind fits."""
        for entity, track in self.tracks.items():
            if track.is_within(span) and wanted in f"{entity or 'world'} {track.kind}".casefold():
                yield entity, None
                yield from ((entity, lane) for lane in track.lanes_by_machine())

    @on(Entry)
    def mark(self, entry: Entry) -> None:
        if kind := mark_of(entry.__class__):
            kind = "command" if isinstance(entry, UnknownEntry) and entry.is_command else kind
            self.track(entry).marks[kind].push(entry.flicks, entry.seq)

    @on(builtin.Spawned)
    def appear(self, event: builtin.Spawned) -> None:
        track = self.track(event)
        track.kind, track.last, track.clock = event.kind, None, Clock()

    @on(builtin.Despawned)
    def vanish(self, event: builtin.Despawned) -> None:
        track = self.track(event)
        track.last = event.flicks
        for machine in list(track.in_use):
            track.release(machine, event)
        for curve in track.curves.values():
            curve.push(event.flicks, 0, 0)

    @on(builtin.MachineStarted)
    def start(self, event: builtin.MachineStarted) -> None:
        self._enter(self.track(event), event.machine, event.state, event)

    @on(builtin.Transitioned)
    def move(self, event: builtin.Transitioned) -> None:
        if not event.internal:
            self._enter(self.track(event), event.machine, event.dest, event)
            edges = self.edges.setdefault(event.machine.partition("[")[0], {})
            edges[event.source, event.dest] = None

    @on(builtin.MachineStopped)
    def stop(self, event: builtin.MachineStopped) -> None:
        self.track(event).release(event.machine, event)

    @on(boss.SkillStarted)
    def name_skill(self, event: boss.SkillStarted) -> None:
        self.track(event).skill = event.name

    @on(boss.VulnerabilityOpened, boss.VulnerabilityClosed)
    def expose(self, event: boss.VulnerabilityOpened | boss.VulnerabilityClosed) -> None:
        label = None
        if isinstance(event, boss.VulnerabilityOpened):
            label = ("open", f"{event.part or 'full body'} x{event.multiplier:g}")
        self.track(event).openings[event.window].push(event.flicks, event.seq, label)

    @on(actors.HealthSet, actors.Damaged, actors.Healed, actors.Revived)
    def plot_health(
        self, event: actors.HealthSet | actors.Damaged | actors.Healed | actors.Revived
    ) -> None:
        curve = self.track(event).curves["health"]
        curve.most = max(curve.most, getattr(event, "max_health", 0))
        curve.push(event.flicks, event.health, 0)

    @on(boss.ResourceChanged)
    def plot_resource(self, event: boss.ResourceChanged) -> None:
        track = self.track(event)
        curve = track.curves[event.resource]
        curve.most, curve.rate = event.max_value, event.rate
        curve.push(
            event.flicks, event.value, 0 if track.clock.is_paused("resource") else event.rate
        )

    @on(builtin.TimersPaused, builtin.TimersResumed)
    def hold(self, event: builtin.TimersPaused | builtin.TimersResumed) -> None:
        track = self.track(event)
        track.clock.apply(event)
        for curve in track.curves.values():
            rate = 0 if track.clock.is_paused("resource") else curve.rate
            curve.push(event.flicks, curve.at(event.flicks), rate)

    def _enter(self, track: Track, machine: str, state: str, event: Entry) -> None:
        note = ""
        if machine[-1] == "]":
            if state == "closed" and machine.startswith("window["):
                track.release(machine, event)
                return
            note = machine.partition("[")[2][:-1]
        elif machine == "skill" and state != "idle":
            note = track.skill
        label = self.labels.setdefault((state, note), (state, note))
        track.lane_for(machine).push(event.flicks, event.seq, label)
