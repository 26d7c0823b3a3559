"""The game that comes with hitstop."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module

from .channels.core.entry import Entry, UnknownEntry
from .fsm.actors.statuses import ActorStats
from .fsm.boss.system import Bosses
from .fsm.core.game import Game
from .fsm.interaction.system import Interactions
from .fsm.lantern.system import Lanterns
from .projections.actors.save_game import SaveGame
from .standard_views import Hud
from .store import store
from .tools.duel.arena.arena import Arena
from .tools.duel.bot.duellist import Duellist


@cache
def standard_game() -> Game:
    """Return bosses, lanterns, interaction and stats, with the HUD, the save and the arena."""
    return Game(
        "hitstop",
        [Bosses, Lanterns, Interactions, ActorStats],
        [Hud, SaveGame],
        host=Arena,
        bot=Duellist,
    )


def with_arena(game: Game) -> Game:
    """Return the game, with the arena as its host if it has our bosses and no host of its own."""
    if game.host or Bosses not in game.systems:
        return game
    return game.extend(game.name, version=game.version, host=Arena, bot=Duellist)


class Store(store.Store):
    """A SQLite file, a PostgreSQL URL, or with neither, memory.

    `lock_timeout` is how many seconds a call waits for another process's lock or a server.
    """

    def known_types(self) -> Iterable[type[Entry]]:
        """Return the shipped types, which can thus be read with no game at hand."""
        # Making the game would add a fifth to the time of a command such as `hitstop log`.
        modules = (import_module(name, __package__) for name in (".commands", ".events"))
        names = (getattr(module, name) for module in modules for name in module.__all__)
        return [kind for kind in names if issubclass(kind, Entry) and kind is not UnknownEntry]
