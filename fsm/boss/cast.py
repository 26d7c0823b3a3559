"""A skill's patterns, looked up when it starts, so that a reload leaves a running skill alone."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ...base.timing import ZERO, Time
from ...content.boss.attacks import Pattern, Sequence, SequenceStep
from ...content.boss.skills import Skill
from ...content.core.content import Content, per_content

Origin = Literal["command", "choice", "phase", "resource"]
"""What started a skill."""


class SkillUse(Struct, frozen=True):
    """Names one use of a skill. Its projectiles and summons keep this after the skill has ended."""

    skill: str
    """The skill's id."""
    number: int
    """Counts the skills that the boss has started."""


class Cast(Struct):
    """The running use of a skill, and how far it has come."""

    name: str
    """The skill's id."""
    skill: Skill
    """The skill's content."""
    patterns: dict[str, Pattern]
    """Every pattern that it can run, by id."""
    on_hit: Sequence | None
    """The follow-up if a window is hit."""
    on_miss: Sequence | None
    """The follow-up if none is."""
    sequence: Sequence | None
    """The body at first, and then the follow-up."""
    began: Time
    """When it started, on the executor's clock."""
    index: int = -1
    """The running step's place in `sequence`, or -1 before the first."""
    passes: int = 0
    """How many passes of `sequence` are over."""
    is_following_up: bool = False
    """True once the body and its windows are over."""
    window_was_hit: bool = False
    """True once an attack has hit one of its windows."""
    number: int = 0
    """The number of its `SkillUse`."""
    origin: Origin = "command"
    """What started it."""
    sequences: dict[str, Sequence] = {}
    """All that a branch may lead to."""
    branched_to: list[str] = []
    """Each is entered once in the body and once in the follow-up, so that branches cannot loop."""
    has_landed: bool = False
    """True if the running step's blow has got past a defence."""

    @property
    def use(self) -> SkillUse:
        """Which use this is."""
        return SkillUse(self.name, self.number)

    @property
    def steps(self) -> tuple[SequenceStep, ...]:
        """The steps of the running sequence."""
        return self.sequence.steps if self.sequence else ()

    @property
    def step(self) -> SequenceStep:
        """The running step."""
        assert self.sequence is not None
        return self.sequence.steps[self.index]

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

    def is_in_step(self, use: SkillUse | None, pattern: str) -> bool:
        """Say whether a blow with this use and pattern is the running step's."""
        return use == self.use and self.index >= 0 and self.step.pattern == pattern

    def start_follow_up(self) -> None:
        """Go from the body to `sequence_on_hit` or `sequence_on_miss`."""
        self.sequence = self.on_hit if self.window_was_hit else self.on_miss
        self.index, self.passes = -1, 0
        self.is_following_up = True
        self.branched_to = []

    def branch_to(self, name: str | None) -> None:
        """Leave the running sequence for this one, or with None, for one with no steps."""
        self.sequence = self.sequences[name] if name else Sequence()
        self.index, self.passes = -1, 0
        if name:
            self.branched_to.append(name)


def new_cast(use: SkillUse, origin: Origin, content: Content, began: Time) -> Cast:
    """Return the cast of a skill that is starting."""
    cast = replace(_unstarted(content, use.skill), number=use.number, origin=origin, began=began)
    cast.patterns = cast.patterns.copy()
    cast.sequences = cast.sequences.copy()
    cast.branched_to = []
    return cast


@per_content
def body_duration(content: Content, skill: str) -> Time:
    """Return the length of one pass of a skill's body."""
    return content[Skill][skill].body_duration(content)


@per_content
def _unstarted(content: Content, name: str) -> Cast:
    skill = content[Skill][name]
    return Cast(
        name=name,
        skill=skill,
        patterns=skill.patterns(content),
        on_hit=skill.follow_up(content, was_hit=True),
        on_miss=skill.follow_up(content, was_hit=False),
        sequence=skill.body(content),
        began=ZERO,
        sequences=skill.sequences(content),
    )
