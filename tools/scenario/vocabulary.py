"""The values that an entry's text can have, so that a slip in a `match` cannot pass as never."""

from collections.abc import Collection, Container, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from ...channels import boss, core, interaction
from ...channels.entry import Command, Entry
from ...channels.shipped import REASONS, SHIPPED
from ...content.content import Content
from ...content.errors import did_you_mean
from ...fsm.engine.game import Game
from ..standard import standard_game

_SECTIONS: dict[str, dict[type[Entry], str]] = {
    "skill": dict.fromkeys(
        (boss.SkillStarted, boss.SkillEnded, boss.BodySpent, boss.Countered, boss.ResourceFilled),
        "skills",
    ),
    "pattern": dict.fromkeys(
        (boss.WindupStarted, boss.HitboxActivated, boss.HitboxDeactivated), "patterns"
    ),
    "resource": dict.fromkeys((boss.ResourceChanged, boss.ResourceFilled), "resources"),
    "effect": {interaction.InteractionStarted: "effects"},
}
_OF_MACHINES = (core.MachineStarted, core.MachineStopped, core.Transitioned, core.Refused)
_IDS = ("source", "target", "player", "owner", "killer", "summon", "projectile", "item", "lantern")
_NOT_OF_ENTITIES = (core.Transitioned, boss.ArenaEvent, boss.ArenaEventReverted)


class Vocabulary:
    """What a script writes is known too, even if the rules will refuse it."""

    def __init__(self, game: Game, content: Content, script: Sequence[Command]) -> None:
        self.game = game
        self._content = content
        self._skills = {command.skill for command in script if isinstance(command, boss.UseSkill)}
        self._ids = {getattr(each, field) for each in script for field in _id_fields(type(each))}

    def objection(self, kind: type[Entry], field: str, value: Any) -> str | None:
        """Return a hint if the field cannot hold this value."""
        if section := _SECTIONS.get(field, {}).get(kind):
            known: Collection[str] | None = self._content.names[section]
        else:
            known = _words_of_machines(self.game).get(field) if kind in _OF_MACHINES else None
        # A machine of which an entity has several is logged with its key.
        name = str(value).partition("[")[0] if field == "machine" else value
        if known is None or value is None or name in known:
            return None
        return None if field == "skill" and name in self._skills else did_you_mean(value, known)

    def unscripted_ids(self, kind: type[Entry], match: dict[str, Any]) -> tuple[str, ...]:
        """Return the ids in a match that only the run can vouch for."""
        if kind in (core.Spawn, core.Spawned):
            return ()
        names = (str(match[field]) for field in _id_fields(kind) if match.get(field) is not None)
        return tuple(name for name in names if not is_known(name, self._ids))


def is_known(name: str, ids: Container[str]) -> bool:
    """A boss's shot or summon counts, as it may well never come to be."""
    return any(owner in ids for owner in accumulate(name.split("/"), "{}/{}".format))


@lru_cache(maxsize=8)
def _words_of_machines(game: Game) -> dict[str, Collection[str]]:
    tables = [game.blueprints[tag].table for tag in game.machines]
    states = {state for table in tables for state in table.nodes}
    # A game's own rules may give any reason.
    is_standard = game.blueprints.keys() <= standard_game().blueprints.keys()
    return {
        **dict.fromkeys(("state", "source", "dest"), states),
        "trigger": {trigger for table in tables for trigger in table.triggers},
        "machine": game.machines,
        "command": game.commands,
        **({"reason": REASONS} if is_standard else {}),
    }


def _id_fields(kind: type[Entry]) -> list[str]:
    """Return the fields that name an entity."""
    if kind not in SHIPPED or kind in _NOT_OF_ENTITIES:
        return ["entity"]
    return ["entity", *(name for name in _IDS if name in kind.__struct_fields__)]
