"""One bot fight, from its seed."""

from functools import lru_cache
from typing import Literal

import msgspec
from msgspec import Struct

from ....base.timing import Time
from ....content.core.content import Content
from ....fsm.core.game import Game
from ....fsm.core.world import World
from ....standard_views import Report
from ....store.store import Store
from ...app import load_game
from ..arena.arena import Arena
from ..arena.controls import BOSS, HERO, begin_duel
from .bot import Bot

STEP = Time(0.05).flicks
REPORT_INTERVAL = Time(0.2)


class Matchup(Struct, frozen=True):
    """All that a fight needs besides its seed. It travels to workers, so it is plain."""

    content: bytes
    player: str
    boss: str
    reaction: float
    accuracy: float
    time_limit: float
    app: str | None = None


class FightResult(Struct, frozen=True):
    """How one fight went."""

    seed: int
    outcome: Literal["win", "loss", "timeout"]
    seconds: float
    damage: dict[str, int]
    """To the bot, by the boss's skill."""
    windows: dict[str, tuple[int, int]]
    """How often each opened, and how often it was hit."""
    run: str | None = None


@lru_cache(maxsize=8)
def _loaded(app: str | None, content: bytes) -> tuple[Game, Content]:
    game = load_game(app)
    return game, game.catalog.trust(msgspec.json.decode(content))


def fight(
    matchup: Matchup, seed: int, store: Store | None = None, commit_interval: float = 1
) -> FightResult:
    """Have the bot fight once. With a `store`, the run is recorded."""
    game, content = _loaded(matchup.app, matchup.content)
    limit = Time(matchup.time_limit).flicks
    with World(game, content, store=store, seed=seed, commit_interval=commit_interval) as world:
        report, arena = Report(), Arena(world, REPORT_INTERVAL)
        world.subscribe(report, *Report.entry_types())
        controls = begin_duel(arena, matchup.player, matchup.boss)
        bot = world.subscribe(Bot(controls, Time(matchup.reaction), matchup.accuracy, seed))
        hero, foe = arena.scene.figures[HERO], arena.scene.figures[BOSS]
        while arena.now < limit and not (hero.is_dead or foe.is_dead):
            bot.act()
            press = bot.next_press
            arena.advance_to(min(arena.now + STEP, limit, limit if press is None else press))
    view = report.view()
    damage: dict[str, int] = {}
    for row in view["damage"]["by_skill"]:
        if row["source"] not in (HERO, "hazard"):
            name = row["skill"] if row["source"] == BOSS else "(summons)"
            damage[name] = damage.get(name, 0) + row["damage"]
    windows = {row["window"]: (row["opened"], row["hit"]) for row in view["windows"]}
    outcome: Literal["win", "loss", "timeout"] = (
        "win" if foe.is_dead else "loss" if hero.is_dead else "timeout"
    )
    return FightResult(seed, outcome, world.now.seconds, damage, windows, world.run_id)


def fight_many(matchup: Matchup, seeds: list[int]) -> list[FightResult]:
    """Fight once for each seed, and record nothing."""
    return [fight(matchup, seed) for seed in seeds]
