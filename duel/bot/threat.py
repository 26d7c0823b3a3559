"""A blow as the bot sees it coming: when it is due, where it lands, and the plan for it."""

import math
from dataclasses import dataclass, field

from ...base.timing import FLICKS_PER_SECOND
from ...content.boss.attacks import Pattern
from ...content.boss.choices import SkillType
from ..arena.arena import Arena
from ..arena.body import Body
from ..arena.geometry import Capsule, dot, inside, length, unit
from ..arena.numbers import RUSH_SPEED
from ..arena.scene import RUSHES, SHOT_RADIUS, Shot, Swing
from .answers import Answer
from .senses import Timing
from .situations import Blow, EnemyBlow

KEYS = {unit(key): key for key in (1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j)}
"""By direction, what a keyboard gives for it."""
_ACROSS_THE_ARENA = 30.0
_CLEARANCE = 0.05


@dataclass(slots=True, eq=False)
class Threat:
    """A blow whose tell has begun. The times are in flicks."""

    source: Body
    blow: Blow | EnemyBlow
    began: int
    release: int
    """When the bot believes that the windup ends, by the source's own clock."""
    timing: Timing
    swing: Swing | None = None
    """None for an enemy's attack."""
    pattern: Pattern | None = None
    reach: float = 0.0
    """That of an enemy's attack."""
    shots: list[str] = field(default_factory=list)
    answer: Answer | None = None
    """None until the tell is noticed."""
    starts: int | None = None
    """When it now plans to start the answer. None if that is not needed, or will not come."""
    has_started: bool = False

    @property
    def noticed(self) -> int:
        """The earliest time at which the bot can answer."""
        return self.began + self.timing.reaction

    def is_over(self, arena: Arena) -> bool:
        """Say whether the blow can no longer land."""
        if self.source.figure.is_dead:
            return True
        if self.shots:
            return not any(name in arena.scene.shots for name in self.shots)
        swing = self.swing
        if swing is None:
            return self.source.attack_state not in ("windup", "active")
        if arena.scene.swings.get(self.source.id) is not swing:
            return True
        return swing.has_begun and (not swing.is_active or bool(self.source.touching))

    def drop_spent_shots(self, arena: Arena) -> bool:
        """Forget the shots that are no longer in the air. Say whether there were any."""
        count = len(self.shots)
        self.shots = [name for name in self.shots if name in arena.scene.shots]
        return len(self.shots) < count

    def due(self, arena: Arena, hero: Body, speed: float) -> int | None:
        """Return when the blow seems due. None if it is paused, or will miss as things stand."""
        now, swing, pattern = arena.now, self.swing, self.pattern
        # What moves is found to touch only at the next update.
        lag = arena.step.flicks // 2
        if self.shots:
            shots = filter(None, map(arena.scene.shots.get, self.shots))
            flights = (_flight(shot, now, hero, speed) for shot in shots)
            return min((now + each + lag for each in flights if each is not None), default=None)
        clock = arena.scene.clocks.get(self.source.id)
        release = clock.when("skill", self.release, now) if clock else self.release
        area = self.area()
        if release is None or (area and not area.touches(hero.place, hero.radius)):
            return None
        if swing and pattern and swing.tell.projectiles:
            gap = length(hero.place - self.source.place) - SHOT_RADIUS - hero.radius
            return release + travel(gap, pattern.projectile_speed) + lag
        shape = swing and swing.skill.skill_type in RUSHES and swing.shape(self.source.place)
        if swing and shape:
            gap = length(hero.place - shape.end) - shape.radius - hero.radius
            start = now if swing.is_active else release
            return start + travel(gap, RUSH_SPEED) + (lag if gap > 0 else 0)
        return release

    def area(self) -> Capsule | None:
        """Return all the ground that the blow will cover, or None for projectiles."""
        swing, place = self.swing, self.source.place
        if swing is None:
            return Capsule(place, place, self.reach)
        skill_type = swing.skill.skill_type
        is_leaping = skill_type is SkillType.LEAP_SLAM and not swing.has_begun
        if is_leaping and length(swing.target - place) > 1:
            place = swing.target - swing.aim
        shape = swing.shape(place)
        if shape and self.pattern and skill_type in RUSHES:
            run = RUSH_SPEED * self.pattern.active_duration.seconds
            return shape._replace(end=shape.end + swing.aim * run)
        return shape


def nearest_way(gap: complex) -> complex:
    """Return the direction among the `KEYS` that leads most along a vector."""
    x, y = gap.real, gap.imag
    best, most = 0j, -math.inf
    for way in KEYS:
        along = way.real * x + way.imag * y
        if along > most:
            best, most = way, along
    return best


def way_out(area: Capsule, hero: Body, margin: float) -> tuple[complex, float]:
    """Return the keys that lead out of an area and its margin soonest, and how far that is."""
    offset, radius = area.offset_of(hero.place), area.radius + margin + _CLEARANCE
    best = (0j, math.inf)
    for way, keys in KEYS.items():
        along = dot(offset, way)
        distance = math.sqrt(max(along * along + radius * radius - dot(offset, offset), 0)) - along
        if distance < best[1]:
            end = inside(hero.place + way * distance, hero.radius)
            if not area.touches(end, margin):
                best = (keys, distance)
    return best


def travel(distance: float, speed: float) -> int:
    """Return the flicks that a distance takes. One that cannot be covered takes an hour."""
    seconds = max(distance, 0) / speed if speed else math.inf
    return int(min(seconds, 3600) * FLICKS_PER_SECOND)


def _flight(shot: Shot, now: int, hero: Body, speed: float) -> int | None:
    place, course = shot.at(now), unit(shot.velocity)
    path = Capsule(place, place + course * _ACROSS_THE_ARENA, SHOT_RADIUS)
    if not path.touches(hero.place, hero.radius):
        return None
    closing = length(shot.velocity) - dot(hero.steering, course) * speed
    gap = length(hero.place - place) - SHOT_RADIUS - hero.radius
    return travel(gap, closing) if closing > 0 else None
