"""The fight report: damage, windows, defences, souls and deaths."""

from typing import Any

from msgspec import Struct, field

from ..base.timing import Time
from ..channels import actors, boss, lantern
from ..channels.core import builtin
from ..channels.core.entry import Entry
from ..channels.core.handlers import on
from .boss.defenses import Defenses
from .core.projection import Projection

HITS_IN_A_RECAP = 5


class Blow(Struct, frozen=True):
    seq: int
    at: Time
    source: str
    skill: str
    amount: int
    health: int


class Death(Struct, frozen=True):
    seq: int
    at: Time
    entity: str
    killer: str
    last_hits: list[Blow]


class WindowTally(Struct):
    boss: str
    window: str
    weak_point: str
    opened: int = 0
    hit: int = 0
    missed: int = 0


class SoulTally(Struct):
    player: str
    drops: int = 0
    dropped: int = 0
    collected: int = 0
    in_flight: int = 0
    score: int = 0


class Report(Projection, tag="report"):
    damage: dict[str, dict[str, dict[str, Any]]] = {}
    windows: dict[str, WindowTally] = {}
    souls: dict[str, SoulTally] = {}
    deaths: list[Death] = []
    defenses: Defenses = field(default_factory=Defenses)
    phases: dict[str, int] = {}
    skills: dict[str, str] = {}
    """By boss, its latest skill. By projectile or lantern, what its damage counts as."""
    recent: dict[str, list[Blow]] = {}

    def show(self, at: Time) -> dict[str, Any]:
        def ranked(table: str) -> list[dict[str, Any]]:
            return sorted(self.damage.get(table, {}).values(), key=lambda row: -row["damage"])

        by_phase = sorted(ranked("phase"), key=lambda row: (row["boss"], row["phase"]))
        return {
            "duration": at,
            "damage": {
                "by_source": ranked("source"),
                "by_skill": ranked("skill"),
                "by_phase": by_phase,
            },
            "windows": list(self.windows.values()),
            "defenses": self.defenses.attempts,
            "presses": self.defenses.presses,
            "souls": list(self.souls.values()),
            "deaths": self.deaths,
        }

    @on(*Defenses.entry_types())
    def watch_defenses(self, entry: Entry) -> None:
        self.defenses(entry)

    @on(builtin.Spawned)
    def enter(self, event: builtin.Spawned) -> None:
        if event.section == "bosses":
            self.phases[event.entity] = 1
        elif event.section == "lanterns":
            self.skills[event.entity] = "lantern"

    @on(builtin.Despawned, actors.Revived)
    def forget(self, event: Entry) -> None:
        for memory in (self.phases, self.skills, self.recent):
            memory.pop(event.entity, None)

    @on(boss.PhaseChanged)
    def set_phase(self, event: boss.PhaseChanged) -> None:
        self.phases[event.entity] = event.phase

    @on(boss.SkillStarted)
    def set_skill(self, event: boss.SkillStarted) -> None:
        self.skills[event.entity] = event.skill

    @on(boss.ProjectileFired)
    def trace(self, event: boss.ProjectileFired) -> None:
        self.skills[event.projectile] = self.skills.get(event.entity, "projectile")

    @on(actors.Damaged)
    def count_damage(self, event: actors.Damaged) -> None:
        source, target, skill = event.source or "hazard", event.entity, self._skill_of(event)
        self._add("source", event.amount, source=source, target=target)
        self._add("skill", event.amount, source=source, skill=skill)
        for name, side in ((source, "dealt"), (target, "taken")):
            if name in self.phases:
                self._add("phase", event.amount, boss=name, phase=self.phases[name], side=side)
        blow = Blow(event.seq, event.time, source, skill, event.amount, event.health)
        self.recent[target] = [*self.recent.get(target, ()), blow][-HITS_IN_A_RECAP:]

    @on(actors.Died)
    def recap(self, event: actors.Died) -> None:
        hits = self.recent.pop(event.entity, [])
        self.deaths.append(
            Death(event.seq, event.time, event.entity, event.source or "hazard", hits)
        )

    @on(boss.VulnerabilityOpened)
    def open_window(self, event: boss.VulnerabilityOpened) -> None:
        tally = WindowTally(event.entity, event.window, event.weak_point)
        self.windows.setdefault(repr((event.entity, event.window)), tally).opened += 1

    @on(boss.VulnerabilityClosed)
    def close_window(self, event: boss.VulnerabilityClosed) -> None:
        tally = self.windows[repr((event.entity, event.window))]
        tally.hit += event.was_hit
        tally.missed += not event.was_hit

    @on(lantern.SoulsDropped)
    def drop_souls(self, event: lantern.SoulsDropped) -> None:
        tally = self.souls.setdefault(event.player, SoulTally(event.player))
        tally.drops += 1
        tally.dropped += event.count
        tally.in_flight += event.count

    @on(lantern.SoulsCollected)
    def collect_souls(self, event: lantern.SoulsCollected) -> None:
        tally = self.souls[event.entity]
        tally.collected += event.count
        tally.in_flight -= event.count
        tally.score = event.score

    def _skill_of(self, event: actors.Damaged) -> str:
        strike = self.defenses.strike
        if strike and event.cause == strike.seq:
            return self.skills.get(strike.projectile or strike.entity, "strike")
        if strike and event.via is not None and event.via == strike.projectile:
            return "reflection"
        if self.skills.get(event.via or "") == "lantern":
            return "lantern"
        return event.via or ("attack" if event.source else "hazard")

    def _add(self, table: str, amount: int, **keys: Any) -> None:
        rows = self.damage.setdefault(table, {})
        row = rows.setdefault(repr(keys), {**keys, "damage": 0, "hits": 0})
        row["damage"] += amount
        row["hits"] += 1
