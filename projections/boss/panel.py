"""A boss's phase, skill, stagger, windows and resources, on the HUD."""

from collections.abc import Iterator
from typing import Any

from ...base.timing import Time
from ...channels.boss.skills import (
    HitboxActivated,
    HitboxDeactivated,
    PhaseChanged,
    ResourceChanged,
    SkillEnded,
    SkillStarted,
    StaggerEnded,
    StaggerExtended,
    StaggerStarted,
    VulnerabilityClosed,
    VulnerabilityOpened,
    is_boss,
)
from ...channels.core.handlers import on
from ...content.boss.choices import Tag
from ..core.panel import Chip, HudRow, Meter, Panel
from ..core.ramp import Ramp


class BossPanel(Panel, tag="boss_status"):
    """What a boss is doing, and where it is open to attack."""

    phase: int = 1
    skill: SkillStarted | None = None
    progress: Ramp | None = None
    hitbox: str | None = None
    stagger: Ramp | None = None
    windows: dict[str, VulnerabilityOpened] = {}
    resources: dict[str, tuple[ResourceChanged, Ramp]] = {}

    section = "bosses"

    @classmethod
    def fits(cls, row: HudRow[Any]) -> bool:
        return is_boss(row.section, row.states)

    def show(self, at: Time) -> dict[str, Any]:
        skill, resources, read = self.skill, self.resources.items(), self.clock.read
        tags, now = skill.tags if skill else (), at.flicks
        return {
            "phase": self.phase,
            "skill": skill and skill.skill,
            "skill_name": skill and skill.name,
            "category": skill and skill.category,
            "tags": tags,
            "exposes_weak_point": Tag.EXPOSES_WEAK_POINT in tags,
            "arena_hazard": Tag.ARENA_HAZARD in tags,
            "cast_progress": self.progress and self.progress.at(read("skill", now)),
            "hitbox": self.hitbox,
            "staggered": self.stagger is not None,
            "stagger_left": self.stagger.at(read("stagger", now)) if self.stagger else 0.0,
            "vulnerable": bool(self.windows),
            "weak_points": [
                {"weak_point": w.weak_point, "part": w.part, "multiplier": w.multiplier}
                for w in self.windows.values()
            ],
            "resources": {k: ramp.at(read("resource", now)) for k, (_, ramp) in resources},
            "gauges": {k: {"name": e.name, "max_value": e.max_value} for k, (e, _) in resources},
        }

    def widgets(self, at: Time) -> Iterator[Meter | Chip]:
        shown = self.show(at)
        for name, (event, _) in self.resources.items():
            value = shown["resources"][name]
            yield Meter(event.name, value, event.max_value, text=f"{value:.0f}")
        if self.skill:
            state = self.row.states.get("skill", "")
            yield Meter(self.skill.name, shown["cast_progress"], 1, "notable", state)
        yield Chip(f"phase {self.phase}")
        if self.hitbox:
            yield Chip("hitbox on", "bad")
        if self.stagger:
            yield Chip(f"staggered, {shown['stagger_left']:.1f} s left", "warning")
        yield from (Chip(f"vulnerable: {each.summary}", "good") for each in self.windows.values())
        if shown["arena_hazard"]:
            yield Chip("watch the arena", "bad")

    @on(SkillStarted)
    def on_skill_started(self, event: SkillStarted) -> None:
        self.skill = event
        self.progress = Ramp.over(0, 1, self.clock.read("skill", event.flicks), event.body_duration)

    @on(SkillEnded)
    def on_skill_ended(self, event: SkillEnded) -> None:
        self.skill = self.progress = None

    @on(HitboxActivated, HitboxDeactivated)
    def on_hitbox(self, event: HitboxActivated | HitboxDeactivated) -> None:
        self.hitbox = event.pattern if isinstance(event, HitboxActivated) else None

    @on(VulnerabilityOpened)
    def on_opened(self, event: VulnerabilityOpened) -> None:
        self.windows[event.window] = event

    @on(VulnerabilityClosed)
    def on_closed(self, event: VulnerabilityClosed) -> None:
        self.windows.pop(event.window, None)

    @on(StaggerStarted, StaggerExtended)
    def on_stagger(self, event: StaggerStarted | StaggerExtended) -> None:
        began = self.clock.read("stagger", event.flicks)
        self.stagger = Ramp.over(event.duration.seconds, 0, began, event.duration)

    @on(StaggerEnded)
    def on_stagger_ended(self, event: StaggerEnded) -> None:
        self.stagger = None

    @on(PhaseChanged)
    def on_phase(self, event: PhaseChanged) -> None:
        self.phase = event.phase

    @on(ResourceChanged)
    def on_resource(self, event: ResourceChanged) -> None:
        began = self.clock.read("resource", event.flicks)
        ramp = Ramp.at_rate(event.value, event.rate, event.max_value, began)
        self.resources[event.resource] = (event, ramp)
