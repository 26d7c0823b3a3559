"""What the HUD keeps about each entity, and what it shows of it at a given time."""

from typing import Any

from msgspec import Struct, field

from ..channels.boss import SkillStarted, VulnerabilityOpened
from ..channels.core.clock import Clock
from ..content.boss.choices import Tag
from .core.ramp import Ramp


class Vitals(Struct):
    name: str
    health: int
    max_health: int


class PlayerPanel(Struct):
    score: int = 0
    lanterns_free: int = 0
    soul_power: int = 0
    spirit_power: int = 0
    prompt: str | None = None
    prompt_position: tuple[float, ...] | None = None
    is_interacting: bool = False
    notification: str | None = None
    turn: Ramp | None = None

    def show(self, clock: Clock, flicks: int) -> dict[str, Any]:
        return {
            "score": self.score,
            "lanterns_free": self.lanterns_free,
            "soul_power": self.soul_power,
            "spirit_power": self.spirit_power,
            "prompt": None if self.is_interacting else self.prompt,
            "prompt_position": None if self.is_interacting else self.prompt_position,
            "notification": self.notification,
            "facing": self.turn.at(clock.read("facing", flicks)) % 360 if self.turn else 0.0,
        }


class Gauge(Struct):
    name: str
    max_value: float
    value: Ramp


class BossPanel(Struct):
    phase: int = 1
    skill: SkillStarted | None = None
    progress: Ramp | None = None
    hitbox: str | None = None
    stagger: Ramp | None = None
    windows: dict[str, VulnerabilityOpened] = {}
    resources: dict[str, Gauge] = {}

    def show(self, clock: Clock, flicks: int) -> dict[str, Any]:
        skill, gauges = self.skill, self.resources.items()
        tags = skill.tags if skill else ()
        return {
            "phase": self.phase,
            "skill": skill and skill.skill,
            "skill_name": skill and skill.name,
            "category": skill and skill.category,
            "tags": tags,
            "exposes_weak_point": Tag.EXPOSES_WEAK_POINT in tags,
            "arena_hazard": Tag.ARENA_HAZARD in tags,
            "cast_progress": self.progress and self.progress.at(clock.read("skill", flicks)),
            "hitbox": self.hitbox,
            "staggered": self.stagger is not None,
            "stagger_left": self.stagger.at(clock.read("stagger", flicks)) if self.stagger else 0.0,
            "vulnerable": bool(self.windows),
            "weak_points": [
                {"weak_point": w.weak_point, "part": w.part, "multiplier": w.multiplier}
                for w in self.windows.values()
            ],
            "resources": {k: gauge.value.at(clock.read("resource", flicks)) for k, gauge in gauges},
            "gauges": {
                k: {"name": gauge.name, "max_value": gauge.max_value} for k, gauge in gauges
            },
        }


class LanternPanel(Struct):
    alpha: float
    light: float
    fade: Ramp | None = None

    def show(self, clock: Clock, flicks: int) -> dict[str, Any]:
        left = self.fade.at(clock.read("lantern", flicks)) if self.fade else 1.0
        return {"alpha": round(self.alpha * left, 12), "light": round(self.light * left, 12)}


class Row(Struct):
    kind: str
    states: dict[str, str] = {}
    clock: Clock = field(default_factory=Clock)
    vitals: Vitals | None = None
    player: PlayerPanel | None = None
    boss: BossPanel | None = None
    lantern: LanternPanel | None = None

    def show(self, flicks: int) -> dict[str, Any]:
        shown: dict[str, Any] = {"kind": self.kind}
        if vitals := self.vitals:
            shown |= {"name": vitals.name, "health": vitals.health, "max_health": vitals.max_health}
        for panel in (self.player, self.boss, self.lantern):
            if panel:
                shown |= panel.show(self.clock, flicks)
        return shown | {"states": self.states}
