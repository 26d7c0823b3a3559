"""The situations that the bot rehearses, named by what a player can see of them."""

from typing import NamedTuple

from ...content.boss.attacks import Sequence, SequenceStep
from ...content.boss.bosses import Boss
from ...content.boss.skills import Skill
from ...content.core.content import Content, per_content

MAX_STEPS = 5
"""How many swings of a combo one rehearsal has."""
BODY = ""
"""Stands for a skill's `attack_patterns`, among the ids of its sequences."""

QUARTERS = 4


class Condition(NamedTuple):
    """The state of the fight. Phase and health are followed only if the game has its own rules."""

    statuses: tuple[tuple[str, int], ...] = ()
    """What the boss has given itself, such as an enrage: each id with its stacks."""
    phase: int = 1
    hero_health: int = QUARTERS
    """In quarters of the maximum, rounded up."""
    boss_health: int = QUARTERS


class Blow(NamedTuple):
    """A swing at its place in a skill."""

    skill: str
    sequence: str
    step: int
    length: int
    """How many steps are rehearsed, from this one. 0 is this one alone, without its branches."""
    condition: Condition

    def is_foreseen(self, content: Content) -> bool:
        """Say whether it always follows the swing before it, so that it needs no reaction."""
        steps = sequences_of(content, self.skill)[self.sequence].steps
        return self.step > 0 and not steps[self.step - 1].branches

    def steps(self, content: Content) -> list[SequenceStep]:
        """Return the steps that are rehearsed."""
        sequence = sequences_of(content, self.skill)[self.sequence]
        if not self.length:
            return [sequence.steps[self.step].model_copy(update={"branches": ()})]
        first = sequence.steps[0]
        again = first.model_copy(
            update={"delay_before_step": first.delay_before_step + sequence.repeat_delay}
        )
        return [*sequence.steps[self.step :], again, *sequence.steps[1:]][: self.length]


class EnemyBlow(NamedTuple):
    """One of a plain enemy's attacks."""

    kind: str
    attack: str
    condition: Condition


class Opening(NamedTuple):
    """The boss as a target."""

    skill: str | None
    windows: tuple[str, ...]
    is_poised: bool
    """True within the skill's `poise_window`."""
    is_behind: bool
    condition: Condition


ANY_TARGET = Opening(None, (), False, False, Condition())
"""A foe with no skill and no window."""


class Opener(NamedTuple):
    """A skill that the boss may choose."""

    skill: str
    weight: float
    min_range: float
    max_range: float
    blow: Blow | None
    """Its first, if it has a swing."""


@per_content
def openers(content: Content, boss: str, phase: int, condition: Condition) -> list[Opener]:
    """Return the skills that a boss's `ai` may choose in a phase."""
    found = []
    for name in content[Boss][boss].skills:
        skill = content[Skill][name]
        if skill.is_available_in(phase) and skill.weight:
            body = body_of(skill)
            has_swing = body in sequences_of(content, name)
            blow = blow_at(content, name, body, 0, condition, MAX_STEPS) if has_swing else None
            most = float("inf" if skill.max_range is None else skill.max_range)
            found.append(Opener(name, float(skill.weight), float(skill.min_range), most, blow))
    return found


def body_of(skill: Skill) -> str:
    """Return the key in `sequences_of` of what the skill runs first."""
    return BODY if skill.attack_patterns else skill.sequence_on_miss or BODY


@per_content
def sequences_of(content: Content, name: str) -> dict[str, Sequence]:
    """Return each sequence that has steps and that the skill can run, with its body first."""
    skill = content[Skill][name]
    body = skill.body(content)
    found = {BODY: body} if body and skill.attack_patterns else {}
    if skill.sequence_on_miss:
        found[skill.sequence_on_miss] = content[Sequence][skill.sequence_on_miss]
    return {key: each for key, each in (found | skill.sequences(content)).items() if each.steps}


@per_content
def blow_at(
    content: Content, skill: str, sequence: str, step: int, condition: Condition, most: int
) -> Blow:
    """Return the blow at this place, with `most` steps or all that follow it."""
    found = sequences_of(content, skill)[sequence]
    passes = 2 if repeats(found) else 1
    length = min(len(found.steps) * passes - step, most)
    is_alone = length == 1 and not found.steps[step].branches
    return Blow(skill, sequence, step, 0 if is_alone else length, condition)


@per_content
def place_of(
    content: Content, skill: str, pattern: str, last: Blow | None
) -> tuple[str, int] | None:
    """Return the sequence and the step that a swing seems to be, after the skill's last one."""
    sequences = sequences_of(content, skill)
    starts = [(name, 0) for name in sequences]
    if last:
        steps = sequences[last.sequence].steps
        branches = (each.sequence for each in steps[last.step].branches)
        starts = [
            (last.sequence, last.step + 1),
            *((name, 0) for name in branches if name in sequences),
            *starts[::-1],
        ]
    places = [
        (name, index)
        for name, sequence in sequences.items()
        for index, step in enumerate(sequence.steps)
        if step.pattern == pattern
    ]
    return next((each for each in starts + places if each in places), None)


def repeats(sequence: Sequence) -> bool:
    """Say whether a player who stays near gets more than one pass."""
    return sequence.repeat_if_player_in_range and sequence.max_repeat_count != 1
