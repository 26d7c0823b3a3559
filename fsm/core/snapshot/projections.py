"""Fits a snapshot's projections to today's classes, and the HUD to today's panels and states."""

from typing import Any

import msgspec
from msgspec import Raw

from ....channels.core.builtin import machine_tag
from ....channels.core.codec import encode
from ....channels.core.declared import declared
from ....projections.core.hud import BaseHud, panels_of
from ....projections.core.projection import Projection
from ..game import Game
from .format import SavedObject
from .upgrading import restored_state, upgraded


def panel_versions(kind: type) -> dict[str, int]:
    """Return, by tag, the `schema_version` of each of a HUD's panels that has raised its own."""
    panels = panels_of(kind).items() if issubclass(kind, BaseHud) else ()
    versions = {tag: declared(panel, "schema_version", 1) for tag, panel in panels}
    return {tag: version for tag, version in versions.items() if version != 1}


def restored_projection(game: Game, kind: type[Projection], saved: SavedObject) -> Projection:
    """Return the projection. Raise one of `MISFITS` if a field would be lost."""
    if not issubclass(kind, BaseHud):
        return upgraded(kind, saved.fields, saved.version)
    fields = msgspec.json.decode(saved.fields)
    for row in fields["rows"].values():
        row["panels"] = _panels(kind, row["panels"], saved.panel_versions)
        row["states"] = {name: _state(game, name, state) for name, state in row["states"].items()}
    fields["shared_panels"] = _panels(kind, fields["shared_panels"], saved.panel_versions)
    return upgraded(kind, Raw(encode(fields)), saved.version)


def _panels(hud: type[BaseHud], saved: dict[str, Any], versions: dict[str, int]) -> dict[str, Any]:
    """A panel that the game has dropped is left out."""
    today = panels_of(hud)
    return {
        tag: upgraded(today[tag], Raw(encode(fields)), versions.get(tag, 1))
        for tag, fields in saved.items()
        if tag in today
    }


def _state(game: Game, machine: str, saved: str) -> str:
    """Return the state in which the restore has put the machine."""
    blueprint = game.blueprints[machine_tag(machine)]
    return blueprint.table.nodes[restored_state(blueprint, saved)].innermost.name
