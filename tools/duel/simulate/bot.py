"""A player with a set reaction time and accuracy. It sees only what a person would."""

from heapq import heappop, heappush
from itertools import count
from typing import Literal

from ....base.exact import draw
from ....base.timing import FLICKS_PER_SECOND, Time
from ....channels import boss
from ....channels.core.handlers import on
from ....content.boss.choices import PARRY_TAGS, Tag
from ..arena.arena import RUSH_SPEED
from ..arena.controls import BOSS, Controls, counter_skill
from ..arena.geometry import length
from ..arena.scene import RUSHES

Button = Literal["parry", "dodge"]

LEADS: dict[Button, int] = {"parry": Time(0.05).flicks, "dodge": Time(0.15).flicks}
"""How long before the blow it means to press."""
STEADY_ERROR, FUMBLED_ERROR = Time(0.03).flicks, Time(0.4).flicks


class Bot:
    """Plays through `Controls`. Subscribe it to the world, and call `act` at each step."""

    def __init__(self, controls: Controls, reaction: Time, accuracy: float, seed: int) -> None:
        self._controls = controls
        self._arena = controls.arena
        self._reaction = reaction.flicks
        self._accuracy = accuracy
        self._seed = seed
        self._rolls = count()
        self._presses: list[tuple[int, Button]] = []
        self._special: str | None = None
        self._next_lantern = 0

    @property
    def next_press(self) -> int | None:
        """When it plans to press a defence button next, in flicks."""
        return self._presses[0][0] if self._presses else None

    def act(self) -> None:
        """Press the buttons that are due, steer, and attack if it is safe."""
        controls, arena = self._controls, self._arena
        while self._presses and self._presses[0][0] <= arena.now:
            controls.defend(heappop(self._presses)[1])
        place = controls.body.place
        if (name := arena.scene.nearest(place, "bosses", "enemies")) is None:
            return
        foe = controls.foe_in_reach()
        controls.steer(0j if foe else arena.bodies[name].place - place)
        if name != BOSS and self._next_lantern <= arena.now:
            self._next_lantern = arena.now + 3 * FLICKS_PER_SECOND
            controls.place_lantern()
        is_rested = arena.now >= controls.body.cooldowns.get("attack", 0)
        if foe and is_rested and (foe.id != BOSS or self._sees_an_opening()):
            skill = self._special if foe.id == BOSS else None
            if controls.attack(skill, misses=not self._is_accurate()) and skill:
                self._special = None

    def _sees_an_opening(self) -> bool:
        arena, seen_before = self._arena, self._arena.now - self._reaction
        if any(window.flicks <= seen_before for window in arena.windows.get(BOSS, {}).values()):
            return True
        return BOSS not in arena.scene.swings or arena.bodies[BOSS].stance == "staggered"

    @on(boss.SkillStarted)
    def on_skill_started(self, event: boss.SkillStarted) -> None:
        self._special = counter_skill(self._arena.world.content, event.skill)

    @on(boss.WindupStarted)
    def on_windup(self, event: boss.WindupStarted) -> None:
        arena = self._arena
        if not (swing := arena.scene.swings.get(event.entity)) or event.projectiles:
            return
        blow = event.flicks + event.duration.flicks
        if swing.skill.skill_type in RUSHES:
            blow += self._flight(arena.bodies[event.entity].place, RUSH_SPEED, 2.5)
        self._plan(event.flicks, blow, swing.skill.tags)

    @on(boss.HitboxActivated)
    def on_hitbox(self, event: boss.HitboxActivated) -> None:
        swing = self._arena.scene.swings.get(event.entity)
        shot = next(reversed(self._arena.scene.shots.values()), None)
        if swing and shot and shot.fired == event.flicks and (speed := length(shot.velocity)):
            blow = event.flicks + self._flight(shot.origin, speed, 0.5)
            self._plan(swing.tell.flicks, blow, shot.tags)

    def _flight(self, start: complex, speed: float, head_start: float) -> int:
        distance = max(length(self._controls.body.place - start) - head_start, 0)
        return int(distance / speed * FLICKS_PER_SECOND)

    def _plan(self, tell: int, blow: int, tags: tuple[Tag, ...]) -> None:
        button: Button = "parry" if any(tag in tags for tag in PARRY_TAGS) else "dodge"
        spread = STEADY_ERROR if self._is_accurate() else FUMBLED_ERROR
        press = blow - LEADS[button] + self._roll(2 * spread + 1) - spread
        heappush(self._presses, (max(press, tell + self._reaction, self._arena.now), button))

    def _is_accurate(self) -> bool:
        return self._roll(10**6) < self._accuracy * 10**6

    def _roll(self, below: int) -> int:
        return draw(below, self._seed, "bot", next(self._rolls))
