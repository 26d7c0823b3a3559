"""One bot fight, from its seed."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from ...fsm.core.game import Game
from ...fsm.core.world import World
from ...store.store import Store
from ..playback.playback import Playback
from ..playback.tuning import Tuning


class FightResult(Struct, frozen=True):
    """How one fight ended."""

    seed: int
    outcome: Literal["win", "loss", "timeout"]
    seconds: float
    stats: Mapping[str, Mapping[str, float]]
    """What the bot's `stats` returned."""
    run: str | None = None
    cause: Mapping[str, str | float] = {}
    """What the bot's `cause` returned, unless it won."""


def fight(
    game: Game, tuning: Tuning, seed: int, store: Store | None = None, commit_interval: float = 1
) -> FightResult:
    """Have the game's bot play one fight. With a store, record it."""
    world = World(game, tuning.content, store=store, seed=seed, commit_interval=commit_interval)
    if store is None:
        # A copy folds no projections, which only a snapshot would read.
        world = world.copy()
    with world:
        playback = Playback(world)
        playback.start_host(tuning, seed)
        bot = playback.bot
        assert bot
        playback.run_to(bot.settings.time_limit.flicks)
        outcome = bot.ending() or "timeout"
        cause = {} if outcome == "win" else dict(bot.cause())
        return FightResult(seed, outcome, world.now.seconds, bot.stats(), world.run_id, cause)
