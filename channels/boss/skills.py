"""A boss's skills, windows, staggers, phases and resources."""

from collections.abc import Container
from typing import Annotated, Literal, TypeAlias

from ...base.timing import Time
from ...content.boss.choices import Category, CounterType, SkillType, Tag, WeakPoint
from ...content.boss.names import window_ids
from ...content.core.names import Names
from ..actors import Died, EntityId
from ..core.entry import Command, Event, Name
from ..core.traits import Decides, Ends, Identity, Imposed, Labels, Lasts, Mark, Plots, Starts

ENTRY_NAMESPACE = "hitstop"

EndReason: TypeAlias = Literal[
    "completed",
    "phase_change",
    "forced",
    "countered",
    "poise_broken",
    "resource_full",
    "died",
    "removed",
]
SkillRef: TypeAlias = Annotated[str, Names("skills")]
_PatternId: TypeAlias = Annotated[str, Names("patterns")]
_ResourceId: TypeAlias = Annotated[str, Names("resources")]
_WindowId: TypeAlias = Annotated[str, Names(window_ids)]


def is_boss(section: str | None, machines: Container[str]) -> bool:
    """Say whether an entity is one of this kit's bosses. A game may have `bosses` of its own."""
    return section == "bosses" and "stagger" in machines


class UseSkill(Command, tag="use_skill"):
    """Asks a boss to start a skill. With `force`, it interrupts the running skill."""

    skill: Annotated[Name, Names("skills")]
    force: bool = False

    def describe(self) -> str:
        return f"{'force' if self.force else 'use'} {self.skill}"


class EnterPhase(Command, tag="enter_phase"):
    """Moves a boss on to a later phase."""

    phase: int
    sentence = "enter phase {phase}"
    traits = [Imposed()]


class OpenWindow(Command, tag="open_window"):
    """Arms the running skill's manual vulnerability windows."""

    traits = [Imposed()]


class SkillStarted(Event, tag="skill_started"):
    """A boss has started a skill."""

    skill: SkillRef
    name: str
    category: Category
    skill_type: SkillType
    tags: tuple[Tag, ...]
    body_duration: Time
    """The length of one pass of its body."""
    origin: Literal["command", "choice", "phase", "resource"]
    forced: bool = False
    sentence = "starts {skill}"
    traits = [
        Mark("notable", "skill"),
        Starts("skill", label="{name}", captions="skill", ends_by=Died),
        Labels("skill", "{skill}", ("casting",)),
        Identity("{skill} {origin}", scope="skill", opens_scope=True, commanded="is_commanded"),
    ]

    @property
    def is_commanded(self) -> bool:
        """True if a `use_skill` asked for it."""
        return self.origin == "command"


class SkillEnded(Event, tag="skill_ended"):
    """A skill has run to its end, or was cut short."""

    skill: SkillRef
    reason: EndReason
    cooldown: Time
    sentence = "ends {skill} ({reason})"
    traits = [Ends("skill"), Identity(scope="skill")]


class WindupStarted(Event, tag="windup_started"):
    """A swing's windup has begun. Its hitbox comes on after `duration`."""

    pattern: _PatternId
    duration: Time
    aoe_radius: float = 0.0
    aoe_offset: tuple[float, float] = (0.0, 0.0)
    projectiles: int = 0
    tags: tuple[Tag, ...] | None = None
    """The pattern's own tags. None if the skill's apply."""
    reach: float | None = None
    """From the boss's centre to the target's edge. None if the game loop decides."""
    sentence = "winds up {pattern} for {duration}"
    traits = [
        Lasts("skill", "duration"),
        Labels("skill", "{pattern}", ("windup", "active", "recovery")),
        Identity("{pattern}", scope="skill"),
    ]


class HitboxActivated(Event, tag="hitbox_activated"):
    """A swing can now hit. The game loop reports each contact with a `strike`."""

    pattern: _PatternId
    aoe_radius: float
    aoe_offset: tuple[float, float]
    resumed: bool
    """True if a stagger had paused this same swing."""
    sentence = "hitbox on: {pattern}"
    traits = [
        Starts("hitbox", label="{pattern}", tone="quiet", ends_by=Died),
        Identity("{pattern} {resumed}", scope="skill"),
    ]


class HitboxDeactivated(Event, tag="hitbox_deactivated"):
    """A swing can no longer hit."""

    pattern: _PatternId
    sentence = "hitbox off: {pattern}"
    traits = [Mark("quiet"), Ends("hitbox"), Identity("{pattern}", scope="skill")]


class SequenceBranched(Event, tag="sequence_branched"):
    """A skill has left its sequence by a branch."""

    skill: SkillRef
    sequence: Annotated[str | None, Names("sequences")]
    """The sequence that it goes on with. None if it only ends the one that it was in."""
    traits = [Identity("{sequence}", scope="skill")]

    def describe(self) -> str:
        return f"branches to {self.sequence}" if self.sequence else "breaks off its sequence"


class BodySpent(Event, tag="body_spent"):
    """The last pattern of a skill's body enters recovery, or a body without patterns ends."""

    skill: SkillRef
    sentence = "recovers from {skill}"
    traits = [Mark("quiet"), Identity(scope="skill")]


class VulnerabilityOpened(Event, tag="vulnerability_opened"):
    """A window has opened, in which damage to the boss is multiplied."""

    multiplier: float
    weak_point: WeakPoint
    part: str | None
    """The part that it covers. None means all."""
    duration: Time
    window: _WindowId
    """The skill's id and the window's index in it, as in `cleave.0`."""
    sentence = "is vulnerable for {duration}: {weak_point}, damage x{multiplier:g}"
    traits = [
        Mark("notable", "opening"),
        Starts("window", "{window}", "vulnerable: {summary}", "good", over="skill", ends_by=Died),
        Lasts("window", "duration", "{window}"),
        Identity("{window}", scope="skill"),
    ]

    @property
    def summary(self) -> str:
        """The part and the multiplier, as in `head x2`."""
        return f"{self.part or 'full body'} x{self.multiplier:g}"


class VulnerabilityClosed(Event, tag="vulnerability_closed"):
    """A vulnerability window has closed."""

    was_hit: bool
    window: _WindowId
    traits = [Ends("window", "{window}"), Identity("{window}")]

    def describe(self) -> str:
        return f"is no longer vulnerable ({'hit' if self.was_hit else 'missed'})"


class Countered(Event, tag="countered"):
    """A player has set off one of the skill's counter responses."""

    counter: CounterType
    skill: SkillRef
    player: EntityId | None
    sentence = "is countered in {skill} ({counter})"
    traits = [Mark("good", "defence")]


class StaggerStarted(Event, tag="stagger_started"):
    """A boss is staggered: it starts nothing, and its skill is paused."""

    duration: Time
    sentence = "staggers for {duration}"
    traits = [Starts("stagger", tone="quiet", ends_by=Died), Lasts("stagger", "duration")]


class StaggerExtended(Event, tag="stagger_extended"):
    """A longer stagger has replaced the running one."""

    duration: Time
    """The time that is now left."""
    sentence = "staggers on, for {duration} from now"
    traits = [Lasts("stagger", "duration")]


class StaggerEnded(Event, tag="stagger_ended"):
    """A boss is no longer staggered."""

    sentence = "is steady again"
    traits = [Ends("stagger")]


class PhaseChanged(Event, tag="phase_changed"):
    """A boss has entered its next phase."""

    phase: int
    sentence = "enters phase {phase}"
    traits = [
        Mark("milestone", "phase"),
        Plots("phase", "phase", tone="quiet"),
        Decides("phase", "begins", "{entity}'s phase {phase}", rank=2),
        Identity("{phase}"),
    ]


class ResourceChanged(Event, tag="resource_changed"):
    """From now on the value moves by `rate` a second, between 0 and `max_value`."""

    resource: _ResourceId
    name: str
    value: float
    rate: float
    max_value: float
    sentence = "has {value:g} of {max_value:g} {resource}"
    traits = [Mark("quiet"), Plots("{resource}", "value", "max_value", "rate", "resource")]


class ResourceFilled(Event, tag="resource_filled"):
    """A resource has reached its maximum, so its skill is due."""

    resource: _ResourceId
    skill: SkillRef
    sentence = "is full of {resource}: {skill} is due"
