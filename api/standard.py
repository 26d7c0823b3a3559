"""The game that comes with hitstop."""

from collections.abc import Iterable
from functools import cache

from .channels.core.entry import Entry
from .fsm.actors.statuses import ActorStats
from .fsm.boss.system import Bosses
from .fsm.core.game import Game
from .fsm.interaction.system import Interactions
from .fsm.lantern.system import Lanterns
from .projections.actors.save_game import SaveGame
from .standard_views import Hud
from .store import store


@cache
def standard_game() -> Game:
    """Return bosses, lanterns, interaction and stats, with the HUD and the save game."""
    return Game("hitstop", [Bosses, Lanterns, Interactions, ActorStats], [Hud, SaveGame])


class Store(store.Store):
    """A SQLite file, a PostgreSQL URL, or with neither, memory.

    `lock_timeout` is how many seconds a call waits for another process's lock or a server.
    """

    def known_types(self) -> Iterable[type[Entry]]:
        """Return the shipped types, which can thus be read with no game at hand."""
        return standard_game().registry
