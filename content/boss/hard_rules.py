"""The design rules that boss content must keep in order to load."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from ...base.timing import Time
from ..actors.schemas import Enemy, Player
from ..core.content import Content, id_of
from ..core.findings import KeyPath
from ..core.rules import Objection, rule
from ..core.schema import Schema
from ..stats.attributes import StatSheet
from ..stats.statuses import Aspect, StatusKind
from .attacks import Pattern, Sequence
from .choices import SkillType, WeakPoint
from .loop_rules import LOOP_RULES
from .skills import Skill

FAIR_OPENING = Time(0.5)
SHORTEST_WINDOW = Time(0.1)
LOWEST_MULTIPLIER = Fraction(1, 10)
MAX_REPEATS = 10

_STATUS_FIELDS = (
    "statuses", "self_statuses", "target_statuses", "hit_statuses", "guard_break_statuses",
)  # fmt: skip
_COST_FIELDS = ("costs", "dodge_costs", "parry_costs", "block_costs", "block_costs_per_damage")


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


def statuses_need_stats(item: Schema, content: Content) -> Iterator[Objection]:
    """Only the `Stats` system can apply a status."""
    if StatSheet.section in content.sections:
        return
    for path, _ in _written(item, _STATUS_FIELDS):
        yield Objection("this game has no statuses", "Add ActorStats to its systems.", path)


def cost_without_attribute(actor: Schema, content: Content) -> Iterator[Objection]:
    """A player or an enemy has each attribute that it has to pay."""
    kind = id_of(actor, content)
    sheet = content[StatSheet].get(kind) if StatSheet.section in content.sections else None
    for path, costs in _written(actor, _COST_FIELDS):
        for attribute in costs:
            if not (sheet and attribute in sheet.attributes):
                yield Objection(
                    f"this costs {attribute}, which {kind!r} does not have",
                    f"List it in stat_sheets.{kind}.attributes. That needs the ActorStats system.",
                    path,
                )


def modifier_does_not_fit(actor: Schema, content: Content) -> Iterator[Objection]:
    """What a status adds to a value is never used up, so it would pay for a cost without end."""
    statuses = content[StatusKind] if StatusKind.section in content.sections else {}
    for path, costs in _written(actor, _COST_FIELDS):
        for name, status in statuses.items():
            for modifier in status.modifiers:
                if modifier.of is Aspect.VALUE and modifier.attribute in costs:
                    yield Objection(
                        f"this costs {modifier.attribute}, whose value {name!r} modifies",
                        "Give that modifier `of: maximum` or `of: regen_rate`, or use `changes`.",
                        path,
                    )


@rule(Player)
def endless_stun(player: Player, content: Content) -> Iterator[Objection]:
    """A stun from a blow must end by itself."""
    kinds = content[StatusKind] if StatusKind.section in content.sections else {}
    for field in ("hit_statuses", "guard_break_statuses"):
        for index, name in enumerate(getattr(player, field)):
            kind = kinds.get(name)
            if kind and kind.duration is None and (kind.freezes or "defend" in kind.blocks):
                message = f"{name!r} stuns the player, and never ends"
                yield Objection(message, "Give the status a duration.", (field, index))


def _written(item: Schema, fields: Iterable[str]) -> Iterator[tuple[KeyPath, Any]]:
    """Yield those of these fields that are set, on the item and on its attacks and consumables."""
    parts: dict[KeyPath, Schema] = {(): item}
    for group in ("attacks", "consumables"):
        parts |= {(group, name): part for name, part in getattr(item, group, {}).items()}
    for path, part in parts.items():
        for field in fields:
            if field in type(part).model_fields and getattr(part, field):
                yield (*path, field), getattr(part, field)


ERRORS = (
    *(rule(schema)(cost_without_attribute) for schema in (Player, Enemy)),
    *(rule(schema)(modifier_does_not_fit) for schema in (Player, Enemy)),
    endless_stun,
    skill_without_window,
    no_fair_opening,
    window_too_short,
    multiplier_too_low,
    damaging_transition,
    repeat_count_out_of_range,
    *(rule(schema)(statuses_need_stats) for schema in (Skill, Pattern, Player, Enemy)),
    *LOOP_RULES,
)
