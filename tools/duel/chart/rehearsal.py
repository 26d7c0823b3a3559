"""Runs one skill on the real executor, beside a player who stands still."""

from ....channels import boss
from ....channels.actors import Attack
from ....channels.core.builtin import Spawn
from ....channels.core.entry import Entry
from ....content.boss.attacks import Sequence
from ....content.boss.choices import WindowTrigger
from ....content.boss.skills import Skill
from ....content.core.content import Content
from ....content.core.schema import as_data
from ....content.stats.statuses import StatusKind
from ....fsm.core.game import Game
from ....fsm.core.world import World

STAND_IN = "(sequence)"
"""The id under which the skill is run."""
_BOSS, _PLAYER = "(boss)", "(player)"
_MAX_PASSES = 100


def rehearse(game: Game, content: Content, skill: Skill, *, hit: bool) -> list[Entry]:
    """Return the boss's entries. With `hit`, the player hits each window as it opens."""
    world, log = World(game, _staged(game, content, skill)), list[Entry]()
    world.subscribe(log.append, entity=_BOSS)
    if hit:
        world.subscribe(
            lambda window: world.send(Attack(_PLAYER, _BOSS, 0, window.part or "body")),
            boss.VulnerabilityOpened,
        )
    world.send(Spawn(_PLAYER, _PLAYER))
    world.send(Spawn(_BOSS, _BOSS))
    world.send(
        boss.EnterPhase(_BOSS, 2) if _is_phase_transition(skill) else boss.UseSkill(_BOSS, STAND_IN)
    )
    world.flush()
    while (due := world.next_due) is not None:
        world.advance_to(due)
    world.flush()
    return log


def endless_in(skill: Skill, content: Content) -> dict[str, Sequence]:
    """Return the sequences that would go on while the player is near. They make one pass here."""
    return {
        name: sequence
        for name, sequence in skill.sequences(content).items()
        if sequence.repeat_if_player_in_range and not 0 < sequence.max_repeat_count <= _MAX_PASSES
    }


def _is_phase_transition(skill: Skill) -> bool:
    triggers = (window.trigger_type for window in skill.vulnerability_windows)
    return WindowTrigger.ON_PHASE_TRANSITION in triggers


def _staged(game: Game, content: Content, skill: Skill) -> Content:
    """Add a boss that can run the skill at once, and a player who stands next to it."""
    free = skill.model_dump(mode="json", exclude={"available_phase_indices", "resource_cost"})
    phases = [{"health_fraction": 0, "transition_skill": STAND_IN}]
    added = {
        "sequences": {
            name: as_data(sequence) | {"max_repeat_count": 1}
            for name, sequence in endless_in(skill, content).items()
        },
        # Ticks could kill a stand-in, or go on for ever.
        "statuses": {
            name: as_data(status) | {"period": None, "damage": 0}
            for name, status in content.sections.get(StatusKind.section, {}).items()
            if isinstance(status, StatusKind)
        },
        "skills": {STAND_IN: free},
        "bosses": {_BOSS: {"max_health": 1, "skills": [STAND_IN], "phases": phases}},
        "players": {_PLAYER: {"max_health": 1}},
    }
    return game.catalog.trust(added, content)
