"""What a player has seen of the boss, and what one who knows its moves expects next."""

from math import prod

from msgspec import Struct

from ...channels.boss import skills
from ...channels.core.builtin import WHOLE_ENTITY
from ...channels.core.handlers import on
from ...channels.stats import StatusChanged, StatusEnded, StatusStarted
from ...content.boss.attacks import Pattern
from ...content.boss.bosses import Boss
from ...content.boss.skills import Skill
from ...content.core.content import Content
from ..arena.arena import Arena
from ..arena.cast import BOSS, HERO
from ..arena.geometry import length
from .situations import (
    Blow,
    Condition,
    Opener,
    Opening,
    blow_at,
    body_of,
    openers,
    place_of,
    repeats,
    sequences_of,
)

_SLOWEST_PACE = 0.01


class Expected(Struct, frozen=True):
    """A blow that may come next."""

    blow: Blow
    tell: int
    """When its windup would begin, in flicks."""
    probability: float


class Sight:
    """Follows the boss by its events. Times are in flicks."""

    def __init__(self, arena: Arena, content: Content) -> None:
        self._arena = arena
        self.content = content
        """The fight's, and not that of a stage."""
        self.phase = 1
        self.condition = Condition()
        self.blow: Blow | None = None
        """The latest swing of the running skill."""
        self._skill_began = 0
        """By the clock of the boss's skill."""
        self.steady_at = 0
        """When the boss's stagger ends."""
        self._free_since = 0
        self._ready_at: dict[str, int] = {}

    def identify(self, skill: str, pattern: str, most: int) -> Blow | None:
        """Return the blow that a swing seems to be, with `most` steps. A reload may leave none."""
        place = place_of(self.content, skill, pattern, self.blow)
        return place and blow_at(self.content, skill, *place, self.condition, most)

    def opening(self, at: int, is_behind: bool) -> Opening:
        """Return the boss as an attack would find it that lands at this time."""
        arena = self._arena
        opened = arena.bodies[BOSS].windows
        windows = tuple([name for name in opened if at < self._closes(opened[name])])
        running = arena.scene.skills.get(BOSS)
        poise = running and self.content[Skill][running.skill].poise_window
        is_poised = False
        if poise:
            passed = self._own_time() + at - arena.now - self._skill_began
            is_poised = poise.start.flicks <= passed < poise.end.flicks
        skill = running.skill if running else None
        return Opening(skill, windows, is_poised, is_behind, self.condition)

    def windows_close(self) -> int:
        """Return when the last open window closes, or 0 if none is open."""
        return max([0, *map(self._closes, self._arena.bodies[BOSS].windows.values())])

    def next_in_skill(self, most: int) -> tuple[list[Expected], int | None]:
        """Return the blows that the running skill may go on with, and when it may end instead."""
        arena, content, last = self._arena, self.content, self.blow
        running, swing = arena.scene.skills.get(BOSS), arena.scene.swings.get(BOSS)
        if running is None:
            return [], self._free_since
        skill, sequences = content[Skill][running.skill], sequences_of(content, running.skill)
        body = body_of(skill)
        expected = []

        def expect(name: str | None, step: int, after: int, probability: float = 1) -> None:
            if name is not None and name in sequences:
                delay = sequences[name].steps[step].delay_before_step.flicks
                blow = blow_at(content, running.skill, name, step, self.condition, most)
                expected.append(Expected(blow, after + self._stretched(delay), probability))

        if last and swing:
            pattern = content[Pattern][swing.tell.pattern]
            ends = self._when(swing.began + pattern.duration.flicks)
            sequence = sequences[last.sequence]
            for branch in sequence.steps[last.step].branches:
                if branch.after == "recovery":
                    expect(branch.sequence, 0, ends, float(branch.chance))
            if last.step + 1 < len(sequence.steps):
                expect(last.sequence, last.step + 1, ends)
                return expected, None
            ends += self._stretched(sequence.repeat_delay.flicks)
            if repeats(sequence):
                expect(last.sequence, 0, ends)
        elif body in sequences:
            expect(body, 0, self._when(self._skill_began))
            return expected, None
        else:
            ends = self._when(self._skill_began + skill.cast_duration.flicks)
        ends = max(ends, self.windows_close())
        follow_ups = (
            skill.sequence_on_hit,
            skill.sequence_on_miss if skill.attack_patterns else None,
        )
        if not (last and last.sequence in follow_ups):
            for name in follow_ups:
                expect(name, 0, ends)
        return expected, ends

    def next_skills(self, free_at: int) -> list[Expected]:
        """Return the first blows of the skills that the boss may choose, once it is free."""
        arena, content = self._arena, self.content
        boss = arena.bodies[BOSS]
        ai = content[Boss][boss.kind].ai
        if ai is None:
            return []
        distance = length(arena.bodies[HERO].place - boss.place)
        thinks = max(free_at, self.steady_at) + self._stretched(ai.think_interval.flicks)
        ready_at, running = self._ready_at, arena.scene.skills.get(BOSS)
        if running:
            cooldown = content[Skill][running.skill].cooldown.flicks
            ready_at = ready_at | {running.skill: free_at + self._stretched(cooldown)}
        earliest = max(thinks, arena.now)
        first, choices = 0, list[Opener]()
        for each in openers(content, boss.kind, self.phase, self.condition):
            if not each.min_range <= distance <= each.max_range:
                continue
            starts = max(earliest, ready_at.get(each.skill, 0))
            if starts < first or not choices:
                first, choices = starts, [each]
            elif starts == first:
                choices.append(each)
        total = sum([each.weight for each in choices])
        return [Expected(each.blow, first, each.weight / total) for each in choices if each.blow]

    def _own_time(self) -> int:
        return self._arena.scene.clock_of(BOSS).read("skill", self._arena.now)

    def _when(self, own_time: int) -> int:
        """Return when the clock of the boss's skill reaches a time."""
        return max(self._arena.now, self.steady_at) + self._stretched(own_time - self._own_time())

    def _stretched(self, flicks: int) -> int:
        """Return how long so much of the boss's time takes, at the pace that it has now."""
        clock = self._arena.scene.clocks.get(BOSS)
        scales = clock and clock.scales.get(WHOLE_ENTITY)
        return round(flicks / max(prod(map(float, scales)), _SLOWEST_PACE)) if scales else flicks

    def _closes(self, window: skills.VulnerabilityOpened) -> int:
        return window.flicks + self._stretched(window.duration.flicks)

    @on(skills.SkillStarted)
    def on_skill_started(self, event: skills.SkillStarted) -> None:
        self.blow = None
        self._skill_began = self._arena.scene.clock_of(BOSS).read("skill", event.flicks)

    @on(skills.SkillEnded)
    def on_skill_ended(self, event: skills.SkillEnded) -> None:
        self._free_since = event.flicks
        self._ready_at[event.skill] = event.flicks + self._stretched(event.cooldown.flicks)

    @on(skills.StaggerStarted, skills.StaggerExtended)
    def on_staggered(self, event: skills.StaggerStarted | skills.StaggerExtended) -> None:
        self.steady_at = event.flicks + self._stretched(event.duration.flicks)

    @on(skills.StaggerEnded)
    def on_steady(self, event: skills.StaggerEnded) -> None:
        self.steady_at = event.flicks

    @on(skills.PhaseChanged)
    def on_phase_changed(self, event: skills.PhaseChanged) -> None:
        self.phase = event.phase

    @on(StatusStarted, StatusChanged, StatusEnded)
    def on_status(self, event: StatusStarted | StatusChanged | StatusEnded) -> None:
        if event.entity != BOSS:
            return
        others = [each for each in self.condition.statuses if each[0] != event.status]
        if not isinstance(event, StatusEnded) and event.source == BOSS:
            others.append((event.status, event.stacks))
        self.condition = self.condition._replace(statuses=tuple(sorted(others)))
