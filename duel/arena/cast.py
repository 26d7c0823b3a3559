"""Who is in a duel, where they start, and what a drill leaves of the boss."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from ...base.errors import InputError, did_you_mean
from ...channels.core.builtin import Spawn
from ...content.actors.schemas import Enemy, Player
from ...content.boss.bosses import Boss
from ...content.boss.skills import Skill
from ...content.core.content import Content
from ...content.interaction import InteractableKind

HERO, BOSS = "hero", "boss"
DRILL_REST_SECONDS = 1
NO_LIMITS: dict[str, Any] = {"available_phase_indices": [], "resource_cost": None, "min_range": 0}
"""The fields that let a skill start in any phase, at no cost and at close range."""


def choose_kind(content: Content, schema: type[Player | Boss], wanted: str | None) -> str:
    """Return the id asked for, or the section's first."""
    items = list(content.sections.get(schema.section, ()))
    if not items:
        raise InputError(f"a duel needs a player and a boss, and there are no {schema.section}")
    if wanted is not None and wanted not in items:
        raise InputError(f"no {wanted!r} among the {schema.section}. {did_you_mean(wanted, items)}")
    return wanted or items[0]


def with_ai(content: Content, boss_kind: str) -> Content | dict[str, Any]:
    """Return the content, with the default `ai` for a boss that has none."""
    if content[Boss][boss_kind].ai:
        return content
    data = content.data()
    data["bosses"][boss_kind]["ai"] = {}
    return data


def drill(content: Content, boss_kind: str, skill: str | None, phase: int | None) -> dict[str, Any]:
    """Return content in which the boss stays in one phase, and perhaps repeats one skill."""
    last_phase, skills = content[Boss][boss_kind].last_phase, content[Skill]
    if phase is not None and not 1 <= phase <= last_phase:
        raise InputError(f"{boss_kind} has no phase {phase}: its last is {last_phase}")
    if skill is not None and skill not in skills:
        raise InputError(f"no {skill!r} among the skills. {did_you_mean(skill, skills)}")
    data = content.data()
    boss = data["bosses"][boss_kind]
    boss |= {"phases": boss["phases"][: (phase or 1) - 1], "ai": boss["ai"] or {}}
    if skill is not None:
        boss |= {"skills": [skill], "ai": {"think_interval": DRILL_REST_SECONDS}}
        data["skills"][skill] |= NO_LIMITS | {"cooldown": 0, "weight": 1}
    return data


def props(content: Content, player: str) -> Iterator[Spawn]:
    """Yield things to pick up, and for a player who has lanterns, two enemies."""
    for index, kind in enumerate(islice(content.sections.get(InteractableKind.section, ()), 6)):
        yield Spawn(f"{kind}/1", kind, (-8.0, 2.5 - index * 1.4))
    if not content[Player][player].lantern_slots:
        return
    for kind in islice(content.sections.get(Enemy.section, ()), 1):
        for index, side in enumerate((-3.5, 3.5), 1):
            yield Spawn(f"{kind}/{index}", kind, (-4.0, side))
