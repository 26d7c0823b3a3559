"""The design rules that boss content must keep in order to load."""

from collections.abc import Iterator
from fractions import Fraction

from ...base.timing import Time
from ..actors.schemas import Player
from ..core.content import Content, id_of
from ..core.findings import KeyPath
from ..core.rules import Objection, rule
from ..core.schema import Schema
from ..stats.attributes import StatSheet
from .attacks import Pattern, Sequence
from .choices import SkillType, WeakPoint
from .loop_rules import LOOP_RULES
from .skills import Skill

FAIR_OPENING = Time(0.5)
SHORTEST_WINDOW = Time(0.1)
LOWEST_MULTIPLIER = Fraction(1, 10)
MAX_REPEATS = 10


@rule(Skill)
def skill_without_window(skill: Skill, content: Content) -> Iterator[Objection]:
    """Every skill gives the player an opening."""
    if not skill.vulnerability_windows:
        yield Objection(
            "the skill has no vulnerability window",
            "Add one: vulnerability_windows: [{duration: 0.5}].",
        )


@rule(Skill)
def no_fair_opening(skill: Skill, content: Content) -> Iterator[Objection]:
    """One of a skill's windows is long enough to use, or has a weak point."""
    windows = skill.vulnerability_windows
    if windows and all(
        window.weak_point_type is WeakPoint.FULL_BODY and window.duration < FAIR_OPENING
        for window in windows
    ):
        yield Objection(
            f"every window is full_body and shorter than {FAIR_OPENING}",
            f"Lengthen one to {FAIR_OPENING}, or give one a weak point.",
            ("vulnerability_windows", 0, "duration"),
        )


@rule(Skill)
def window_too_short(skill: Skill, content: Content) -> Iterator[Objection]:
    """A window lasts long enough to be hit."""
    for index, window in enumerate(skill.vulnerability_windows):
        if window.duration < SHORTEST_WINDOW:
            yield Objection(
                f"the window lasts {window.duration}",
                f"Make it {SHORTEST_WINDOW} or longer.",
                ("vulnerability_windows", index, "duration"),
            )


@rule(Skill)
def multiplier_too_low(skill: Skill, content: Content) -> Iterator[Objection]:
    """A hit on a window does some damage."""
    for index, window in enumerate(skill.vulnerability_windows):
        if window.damage_multiplier < LOWEST_MULTIPLIER:
            yield Objection(
                f"the multiplier is {float(window.damage_multiplier):g}",
                f"Make it {float(LOWEST_MULTIPLIER)} or more.",
                ("vulnerability_windows", index, "damage_multiplier"),
            )


@rule(Skill)
def damaging_transition(skill: Skill, content: Content) -> Iterator[Objection]:
    """A phase transition does no damage."""
    if skill.skill_type is SkillType.PHASE_TRANSITION:
        for name, pattern in skill.patterns(content).items():
            if pattern.damage:
                yield Objection(
                    f"a phase_transition skill does {pattern.damage} damage with {name!r}",
                    "Remove that pattern, or choose another skill_type.",
                    ("skill_type",),
                )


@rule(Sequence)
def repeat_count_out_of_range(sequence: Sequence, content: Content) -> Iterator[Objection]:
    """A sequence repeats only a few times, or without limit."""
    if not 0 <= sequence.max_repeat_count <= MAX_REPEATS:
        yield Objection(
            f"max_repeat_count is {sequence.max_repeat_count}",
            f"Write 1 to {MAX_REPEATS}, or 0 for no limit.",
            ("max_repeat_count",),
        )


def statuses_need_stats(item: Skill | Pattern | Player, content: Content) -> Iterator[Objection]:
    """Only the `Stats` system can apply a status."""
    if StatSheet.section in content.sections:
        return
    parts: dict[KeyPath, Schema] = {(): item}
    if isinstance(item, Player):
        parts = {("attacks", name): attack for name, attack in item.attacks.items()}
    for path, part in parts.items():
        for field in ("statuses", "self_statuses", "target_statuses"):
            if getattr(part, field, ()):
                fix = "Add ActorStats to its systems."
                yield Objection("this game has no statuses", fix, (*path, field))


@rule(Player)
def cost_without_attribute(player: Player, content: Content) -> Iterator[Objection]:
    """A player has each attribute that its attacks cost."""
    kind = id_of(player, content)
    sheet = content[StatSheet].get(kind) if StatSheet.section in content.sections else None
    for name, attack in player.attacks.items():
        for attribute in attack.costs:
            if not (sheet and attribute in sheet.attributes):
                yield Objection(
                    f"{name!r} costs {attribute}, which this player does not have",
                    f"List it in stat_sheets.{kind}.attributes. That needs the ActorStats system.",
                    ("attacks", name, "costs"),
                )


ERRORS = (
    cost_without_attribute,
    skill_without_window,
    no_fair_opening,
    window_too_short,
    multiplier_too_low,
    damaging_transition,
    repeat_count_out_of_range,
    rule(Skill)(statuses_need_stats),
    rule(Pattern)(statuses_need_stats),
    rule(Player)(statuses_need_stats),
    *LOOP_RULES,
)
