"""A skill's patterns, looked up when it starts, so that a reload leaves a running skill alone."""

from typing import Self

from msgspec import Struct

from ...base.timing import Time
from ...content.boss.attacks import Pattern, Sequence, Step
from ...content.boss.skills import Skill
from ...content.core.content import Content


class SkillUse(Struct, frozen=True):
    """Names one use of a skill. Its projectiles and summons keep this after the skill has ended."""

    skill: str
    """The skill's id."""
    number: int
    """Counts the skills that the boss has started."""


class Cast(Struct):
    """The running use of a skill, and how far it has come."""

    name: str
    skill: Skill
    patterns: dict[str, Pattern]
    on_hit: Sequence | None
    on_miss: Sequence | None
    sequence: Sequence | None
    """The body at first, and then the follow-up."""
    began: Time
    index: int = -1
    passes: int = 0
    is_following_up: bool = False
    window_was_hit: bool = False
    number: int = 0

    @classmethod
    def of(cls, use: SkillUse, content: Content, began: Time) -> Self:
        """Look up the skill and all that it can run."""
        skill = content[Skill][use.skill]
        return cls(
            name=use.skill,
            number=use.number,
            skill=skill,
            patterns=skill.patterns(content),
            on_hit=skill.follow_up(content, was_hit=True),
            on_miss=skill.follow_up(content, was_hit=False),
            sequence=skill.body(content),
            began=began,
        )

    @property
    def use(self) -> SkillUse:
        """Which use this is."""
        return SkillUse(self.name, self.number)

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps of the running sequence."""
        return self.sequence.steps if self.sequence else ()

    @property
    def step(self) -> Step:
        """The running step."""
        return self.steps[self.index]

    @property
    def pattern(self) -> Pattern:
        """The running step's pattern."""
        return self.patterns[self.step.pattern]

    @property
    def is_on_last_step(self) -> bool:
        """True if no step follows in this pass."""
        return self.index == len(self.steps) - 1

    @property
    def may_repeat(self) -> bool:
        """True if the sequence repeats, and has passes left."""
        if not (self.sequence and self.sequence.repeat_if_player_in_range):
            return False
        return not self.sequence.max_repeat_count or self.passes < self.sequence.max_repeat_count

    def start_follow_up(self) -> None:
        """Go from the body to `sequence_on_hit` or `sequence_on_miss`."""
        self.sequence = self.on_hit if self.window_was_hit else self.on_miss
        self.index, self.passes, self.is_following_up = -1, 0, True
