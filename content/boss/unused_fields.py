"""Warnings of fields that do nothing, because their other half is missing."""

from collections.abc import Iterator

from ..core.content import Content
from ..core.rules import Objection, rule
from .attacks import Pattern
from .choices import CounterType, Tag, WeakPoint, WindowTrigger
from .skills import CounterResponse, Skill, VulnerabilityWindow


@rule(Skill, "warning")
def field_has_no_effect(skill: Skill, content: Content) -> Iterator[Objection]:
    """A field of a skill needs another field to do anything."""
    if skill.summons and not skill.summons_minions:
        yield Objection("these are never summoned", "Set skill_type: summon_minion.", ("summons",))
    if skill.cast_duration and skill.body(content):
        fix = "For a wait before a swing, lengthen its windup_duration."
        yield Objection("only a skill without patterns casts", fix, ("cast_duration",))
    if skill.poise_window and skill.poise_window.start == skill.poise_window.end:
        yield Objection("the poise window lasts no time", "Give it an end.", ("poise_window",))
    for index, window in enumerate(skill.vulnerability_windows):
        for message, fix in _unused_in_window(window):
            yield Objection(message, fix, ("vulnerability_windows", index))
    for index, response in enumerate(skill.counter_responses):
        for message, fix in _unused_in_response(response, skill):
            yield Objection(message, fix, ("counter_responses", index))


def _unused_in_window(window: VulnerabilityWindow) -> Iterator[tuple[str, str]]:
    if (window.weak_point_type is WeakPoint.CUSTOM_POINT) != bool(window.part):
        yield (
            "custom_point and part work only together",
            "Write both: weak_point_type: custom_point, part: tail.",
        )
    if window.force_stagger != bool(window.stagger_duration):
        yield "force_stagger and stagger_duration work only together", "Write both, or neither."


def _unused_in_response(response: CounterResponse, skill: Skill) -> Iterator[tuple[str, str]]:
    counter = response.counter_type
    if counter is CounterType.SPECIFIC_SKILL and not response.required_skill_id:
        yield (
            "no attack can match this specific_skill response",
            "Name the player's skill in required_skill_id.",
        )
    if counter is CounterType.DODGE_THROUGH and Tag.DODGE_WINDOW not in skill.interaction_tags:
        yield "no dodge can match this response", "Add dodge_window to interaction_tags."
    triggers = [window.trigger_type for window in skill.vulnerability_windows]
    if response.open_vuln_window and WindowTrigger.MANUAL not in triggers:
        yield "open_vuln_window finds no window to arm", "Add one with trigger_type: manual."


@rule(Skill, "warning")
def arena_event_too_late(skill: Skill, content: Content) -> Iterator[Objection]:
    """An arena event is due after its skill has ended."""
    if skill.sequences or not skill.arena_events:
        return
    waits = (window.trigger_delay + window.duration for window in skill.vulnerability_windows)
    longest = sum(waits, skill.body_duration(content))
    for index, event in enumerate(skill.arena_events):
        if event.delay > longest:
            yield Objection(
                f"it is due at {event.delay}, and is dropped as the skill ends, by {longest}",
                "Shorten the delay, or lengthen the skill.",
                ("arena_events", index, "delay"),
            )


@rule(Pattern, "warning")
def pattern_cannot_hit(pattern: Pattern, content: Content) -> Iterator[Objection]:
    """A pattern has damage or projectiles that can never hit."""
    if pattern.projectile_prefab:
        return
    if pattern.projectile_count > 1:
        fix = "Name a projectile_prefab."
        yield Objection("nothing is fired", fix, ("projectile_count",))
    elif pattern.damage and not pattern.active_duration:
        fix = "Give it an active_duration."
        yield Objection("it has damage, but its hitbox is never on", fix, ("active_duration",))


UNUSED_FIELD_RULES = (field_has_no_effect, arena_event_too_late, pattern_cannot_hit)
