"""The game that comes with hitstop."""

from functools import cache

from ..fsm.boss.system import Bosses
from ..fsm.core.game import Game
from ..fsm.interaction.system import Interactions
from ..fsm.lantern.system import Lanterns
from ..projections.hud import Hud
from ..projections.save_game import SaveGame


@cache
def standard_game() -> Game:
    """Return bosses, lanterns and interaction, with the HUD and the save game."""
    return Game("hitstop", [Bosses, Lanterns, Interactions], [Hud, SaveGame])
