"""Sets up one situation in a new world, under the game's real rules and in its real arena."""

from math import ceil
from typing import Any, NamedTuple

from ...base.exact import LARGEST
from ...base.timing import ZERO
from ...channels.boss.skills import EnterPhase, OpenWindow, UseSkill
from ...channels.core.builtin import Spawn
from ...channels.core.entry import Command
from ...channels.stats import ApplyStatus
from ...content.actors.schemas import Actor, Enemy, Player
from ...content.boss.attacks import Pattern, SequenceStep
from ...content.boss.bosses import Boss
from ...content.boss.skills import Skill
from ...content.core.content import Content
from ...content.core.models import as_data
from ...fsm.actors.health import Health
from ...fsm.core.game import Game
from ...fsm.core.world import World
from ..arena.arena import Arena
from ..arena.cast import BOSS, HERO, NO_LIMITS
from .situations import QUARTERS, Blow, Condition, EnemyBlow, Opening, sequences_of

HEALTH = LARGEST
"""Of everyone on a stage, so that nobody dies."""
_STAND_IN = "(rehearsed)"
_LONG = 3600
_OUT_OF_THE_WAY = (9, 4)
_NOTHING_ELSE: dict[str, Any] = {"sequence_on_hit": None, "arena_events": [], "summons": []}


class Stage(NamedTuple):
    """Content in which nobody dies, and the commands that start a situation with it."""

    duel: "Duel"
    content: Content
    condition: Condition
    cues: list[Command]
    boss_place: tuple[float, float] = (0, 0)
    is_mortal: bool = False
    """True if the two have their real health after all."""

    def versions(self) -> list["Stage"]:
        """Return the stages to try, until nobody dies. A game's own rules may read real health."""
        return [self._replace(is_mortal=True), self] if self.duel.has_own_rules else [self]

    def arena(self) -> Arena:
        """Return an empty arena."""
        # A copy folds no projections, which nobody would read.
        return self.duel.host(World(self.duel.game, self.content).copy(), self.duel.settings)

    def begin(self, arena: Arena, distance: float) -> None:
        """Spawn the hero at this distance from its foe, and start the situation."""
        world, settings, condition = arena.world, self.duel.settings, self.condition
        world.send(Spawn(HERO, settings.player, (-distance, 0)))
        world.send(Spawn(BOSS, settings.boss, self.boss_place))
        self._set_health(world.entities[HERO][Health], self.duel.player, condition.hero_health)
        self._set_health(world.entities[BOSS][Health], self.duel.boss, condition.boss_health)
        if condition.phase > 1:
            world.send(EnterPhase(BOSS, condition.phase))
        for status, stacks in condition.statuses:
            for _ in range(stacks):
                world.send(ApplyStatus(BOSS, status, BOSS))
        for command in self.cues:
            world.send(command)
        world.advance(0)

    def _set_health(self, health: Health, actor: Actor, quarters: int) -> None:
        """Set it to full, or to the middle of a quarter. A blow would set off other rules too."""
        health.maximum = actor.max_health if self.is_mortal else HEALTH
        share = 1 if quarters == QUARTERS else (quarters - 0.5) / QUARTERS
        health.current = ceil(health.maximum * share)


class Duel(NamedTuple):
    """Who fights whom, by which rules. It makes the stages."""

    game: Game
    content: Content
    host: type[Arena]
    settings: Any
    """The host's."""
    has_own_rules: bool
    """True if the game has rules or a host besides the shipped ones."""

    @property
    def player(self) -> Player:
        """The hero's content."""
        return self.content[Player][self.settings.player]

    @property
    def boss(self) -> Boss:
        """The boss's content."""
        return self.content[Boss][self.settings.boss]

    def for_blow(self, blow: Blow, steps: list[SequenceStep]) -> Stage:
        """Return a stage on which the skill starts at the blow's windup, and runs these steps."""
        skill = self.content[Skill][blow.skill]
        changes: dict[str, Any] = {"attack_patterns": [], "sequence_on_miss": _STAND_IN}
        data = as_data(skill) | _NOTHING_ELSE | changes
        if skill.poise_window:
            before = sequences_of(self.content, blow.skill)[blow.sequence].steps[: blow.step]
            passed = sum((self.content[Pattern][each.pattern].duration for each in before), ZERO)
            for edge in ("start", "end"):
                time = getattr(skill.poise_window, edge)
                data["poise_window"][edge] = max(time - passed, ZERO).seconds
        written = [as_data(step) for step in steps]
        written[0]["delay_before_step"] = 0
        sequences = {_STAND_IN: {"steps": written}}
        return self._for_skill(blow.skill, data, blow.condition, {"sequences": sequences})

    def for_whole_skill(self, name: str) -> Stage:
        """Return a stage on which the boss uses a skill as it is."""
        return self._for_skill(name, as_data(self.content[Skill][name]), Condition(), {})

    def for_opening(self, opening: Opening) -> Stage:
        """Return a stage on which the boss holds still, with the windows open for good."""
        skills = self.content[Skill]
        skill = skills[opening.skill] if opening.skill else Skill.model_construct()
        windows = []
        for window in opening.windows:
            name, _, index = window.rpartition(".")
            # A reload may have taken an open window away.
            known = skills[name].vulnerability_windows
            if int(index) < len(known):
                opened = {"trigger_type": "manual", "trigger_delay": 0, "duration": _LONG}
                windows.append(as_data(known[int(index)]) | opened)
        data = as_data(skill) | _NOTHING_ELSE
        # Those that an attack arms stay as they are.
        data["vulnerability_windows"] = windows + [
            each for each in data["vulnerability_windows"] if each["trigger_type"] != "manual"
        ]
        data |= {"attack_patterns": [_STAND_IN], "sequence_on_miss": None}
        poise = data["poise_window"] if opening.is_poised else None
        data["poise_window"] = poise and poise | {"start": 0, "end": _LONG}
        pose = {"patterns": {_STAND_IN: {"windup_duration": _LONG}}}
        stage = self._for_skill(opening.skill or _STAND_IN, data, opening.condition, pose)
        return stage._replace(cues=[*stage.cues, OpenWindow(BOSS)])

    def for_enemy(self, blow: EnemyBlow) -> Stage:
        """Return a stage on which an enemy has this one attack, and the boss stands aside."""
        enemy: dict[str, Any] = as_data(self.content[Enemy][blow.kind]) | {"max_health": HEALTH}
        enemy["attacks"] = {blow.attack: enemy["attacks"][blow.attack]}
        boss = {"move_speed": 0, "resources": []}
        content = self._staged({"enemies": {blow.kind: enemy}}, boss, blow.condition)
        return Stage(self, content, blow.condition, [Spawn("foe", blow.kind)], _OUT_OF_THE_WAY)

    def _for_skill(
        self, name: str, skill: dict[str, Any], condition: Condition, items: dict[str, Any]
    ) -> Stage:
        # The statuses that it gives itself are among those of the condition.
        skills = {name: {**skill, **NO_LIMITS, "max_range": None, "self_statuses": []}}
        content = self._staged(items | {"skills": skills}, {"skills": [name]}, condition)
        return Stage(self, content, condition, [UseSkill(BOSS, name)])

    def _staged(self, items: dict[str, Any], boss: dict[str, Any], condition: Condition) -> Content:
        phases = [{"health_fraction": 0}] * (condition.phase - 1)
        tame: dict[str, Any] = {"max_health": HEALTH, "ai": None, "phases": phases}
        cast = {
            "bosses": {self.settings.boss: as_data(self.boss) | tame | boss},
            "players": {self.settings.player: as_data(self.player) | {"max_health": HEALTH}},
        }
        return self.game.catalog.trust(items | cast, self.content)
