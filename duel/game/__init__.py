"""The game that comes with hitstop."""

from functools import cache
from typing import TYPE_CHECKING

from ...fsm.actors.statuses import ActorStats
from ...fsm.boss.system import Bosses
from ...fsm.core.game import Game
from ...fsm.interaction.system import Interactions
from ...fsm.lantern.system import Lanterns
from ...projections.actors.save_game import SaveGame
from ...projections.core.hud import BaseHud
from ...projections.core.report import BaseReport

_KITS = Game("hitstop", [Bosses, Lanterns, Interactions, ActorStats])

# A type checker needs a base class that it can see.
if TYPE_CHECKING:
    _Hud = BaseHud
    _Report = BaseReport
else:
    _Hud = _KITS.views.hud
    _Report = _KITS.views.report


class Hud(_Hud, tag="hud"):
    """A row for each entity, with the shipped panels. `game.views.hud` has your own too."""


class Report(_Report, tag="report"):
    """Damage, windows, defences, souls and deaths. `game.views.report` has your own too."""


@cache
def standard_game() -> Game:
    """Return bosses, lanterns, interaction and stats, with the HUD, the save and the arena."""
    return _KITS.extend(_KITS.name, projections=[Hud, SaveGame])
