"""What starts must end, and on time."""

from heapq import heappop, heappush
from typing import Any

from ...base.timing import Time
from ...channels import actors, boss, interaction, lantern
from ...channels.core import builtin
from ...channels.core.clock import Clock
from ...channels.core.codec import tag_of
from ...channels.core.entry import Entry
from ...channels.core.handlers import on
from ..core.invariant import Invariant

_ENDS: dict[type[Entry], type[Entry]] = {
    boss.SkillStarted: boss.SkillEnded,
    boss.HitboxActivated: boss.HitboxDeactivated,
    boss.VulnerabilityOpened: boss.VulnerabilityClosed,
    boss.StaggerStarted: boss.StaggerEnded,
    interaction.InteractionStarted: interaction.InteractionEnded,
}
_STARTS = {end: start for start, end in _ENDS.items()}


class Paired(Invariant, tag="paired"):
    """Skills, hitboxes, windows, staggers and interactions end once for each start.

    None outlasts its entity's life.
    """

    open: dict[str, dict[str, bool]] = {}
    deaths: dict[str, actors.Died] = {}

    @on(*_ENDS)
    def start(self, event: Entry) -> None:
        name, spans = _span(type(event), event), self.open.setdefault(event.entity, {})
        self.require(name not in spans, event, f"{name} comes again before its end")
        spans[name] = True

    @on(*_STARTS)
    def end(self, event: Entry) -> None:
        name, spans = _span(_STARTS[type(event)], event), self.open.get(event.entity, {})
        self.require(spans.pop(name, False), event, f"there was no {name} to end")

    @on(actors.Died)
    def die(self, event: actors.Died) -> None:
        self.deaths[event.entity] = event

    @on(builtin.Despawned, actors.Revived)
    def leave(self, event: Entry) -> None:
        self.deaths.pop(event.entity, None)
        self._require_none_open(event)

    def settle(self, at: Time) -> None:
        while self.deaths:
            self._require_none_open(self.deaths.popitem()[1])

    def _require_none_open(self, event: Entry) -> None:
        for name in self.open.pop(event.entity, ()):
            self.require(False, event, f"{name} never ended")


def _span(start: type[Entry], event: Entry) -> str:
    return f"{tag_of(start)} {getattr(event, 'window', '')}".strip()


# For each event that promises an end: its machine, which is also its timer group, and its length.
_PROMISES: dict[type[Entry], tuple[str, str]] = {
    boss.WindupStarted: ("skill", "duration"),
    boss.VulnerabilityOpened: ("window", "duration"),
    boss.StaggerStarted: ("stagger", "duration"),
    boss.StaggerExtended: ("stagger", "duration"),
    interaction.InteractionStarted: ("interaction", "duration"),
    lantern.LanternPlaced: ("lantern", "lifetime"),
    lantern.LanternRecalled: ("lantern", "fade_duration"),
    lantern.SoulsDropped: ("souls", "fly_duration"),
}


class Punctual(Invariant, tag="punctual"):
    """No windup, window, stagger, effect, lantern or soul is stuck past its stated time."""

    promises: dict[str, dict[str, Any]] = {}
    """By entity and machine: the event, its group, and when it is due on that group's clock."""
    clocks: dict[str, Clock] = {}
    alarms: list[tuple[int, str, str]] = []

    @on(*_PROMISES)
    def promise(self, event: Entry) -> None:
        group, length = _PROMISES[type(event)]
        entity = event.player if isinstance(event, lantern.SoulsDropped) else event.entity
        key = getattr(event, "window", None) or getattr(event, "drop", None)
        machine = f"{group}[{key}]" if key else group
        due = self._clock(entity).read(group, event.flicks) + getattr(event, length).flicks
        self.promises.setdefault(entity, {})[machine] = (event, group, due)
        self._set_alarm(entity, machine, event.flicks)

    @on(builtin.Transitioned)
    def keep(self, event: builtin.Transitioned) -> None:
        if event.entity in self.promises:
            self._check(event.entity, event.machine, event.flicks - 1)
            self.promises[event.entity].pop(event.machine, None)

    @on(builtin.TimersPaused, builtin.TimersResumed)
    def hold(self, event: builtin.TimersPaused | builtin.TimersResumed) -> None:
        clock = self.clocks.setdefault(event.entity, Clock())
        if isinstance(event, builtin.TimersPaused):
            clock.apply(event)
        elif event.group in clock.holds:
            clock.apply(event)
            for machine in self.promises.get(event.entity, ()):
                self._set_alarm(event.entity, machine, event.flicks)

    @on(builtin.Despawned)
    def leave(self, event: builtin.Despawned) -> None:
        self.promises.pop(event.entity, None)
        self.clocks.pop(event.entity, None)

    def settle(self, at: Time) -> None:
        while self.alarms and self.alarms[0][0] <= at.flicks:
            _, entity, machine = heappop(self.alarms)
            self._check(entity, machine, at.flicks)

    def _check(self, entity: str, machine: str, flicks: int) -> None:
        if machine in (promises := self.promises.get(entity, {})):
            event, group, due = promises[machine]
            clock = self._clock(entity)
            if not clock.is_paused(group) and due <= clock.read(group, flicks):
                self.require(False, event, f"{entity}'s {machine} outlasted the time stated here")
                del promises[machine]

    def _set_alarm(self, entity: str, machine: str, flicks: int) -> None:
        _, group, due = self.promises[entity][machine]
        left = due - self._clock(entity).read(group, flicks)
        heappush(self.alarms, (flicks + left, entity, machine))

    def _clock(self, entity: str) -> Clock:
        return self.clocks.get(entity) or Clock()
