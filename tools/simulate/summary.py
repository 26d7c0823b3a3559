"""Statistics over many fights."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ...fsm.core.game import Game
from .fight import FightResult

Summary = dict[str, Any]
Point = dict[str, Any]
"""The swept values of one tuning, by path."""
Results = list[tuple[Point, Summary]]

Z_95 = 1.959964


def wilson(wins: int, fights: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval, which stays sound near 0 and 1."""
    rate, weight = wins / fights, Z_95 * Z_95 / fights
    middle = (rate + weight / 2) / (1 + weight)
    half = math.sqrt(weight * (rate * (1 - rate) + weight / 4)) / (1 + weight)
    return round(max(middle - half, 0), 4), round(min(middle + half, 1), 4)


def causes(results: Sequence[FightResult]) -> list[dict[str, Any]]:
    """Return a row for the losses whose causes have the same texts, commonest first.

    Its seed and its numbers are those of the fight whose length is their median.
    """
    alike: defaultdict[tuple[Any, ...], list[FightResult]] = defaultdict(list)
    for result in results:
        if result.outcome == "loss" and result.cause:
            texts = (each for each in result.cause.items() if isinstance(each[1], str))
            alike[tuple(sorted(texts))].append(result)
    rows = []
    for _, fights in sorted(alike.items(), key=lambda item: (-len(item[1]), item[0])):
        typical = sorted(fights, key=lambda each: each.seconds)[len(fights) // 2]
        rows.append({**typical.cause, "count": len(fights), "seed": typical.seed})
    return rows


def summarise(game: Game, results: Sequence[FightResult]) -> dict[str, Any]:
    """Return the win rate, the time to kill, the causes of defeat, and the bot's tables."""
    fights, outcomes = len(results), Counter(result.outcome for result in results)
    kills = sorted(result.seconds for result in results if result.outcome == "win")
    tables = game.bot.summarise([result.stats for result in results]) if game.bot else {}
    summary = {
        "fights": fights,
        "wins": outcomes["win"],
        "losses": outcomes["loss"],
        "timeouts": outcomes["timeout"],
        "win_rate": outcomes["win"] / fights,
        "win_rate_95": wilson(outcomes["win"], fights),
        "time_to_kill": _percentiles(kills) if kills else None,
        "causes": causes(results),
        "each": list(map(_row_of, results)),
    }
    return summary | {title: rows for title, rows in tables.items() if title not in summary}


def _percentiles(ordered: list[float]) -> dict[str, float]:
    shares = {"p10": 0.1, "median": 0.5, "p90": 0.9}
    return {name: round(ordered[math.ceil(p * len(ordered)) - 1], 3) for name, p in shares.items()}


def _row_of(result: FightResult) -> dict[str, Any]:
    row = {"seed": result.seed, "outcome": result.outcome, "seconds": round(result.seconds, 3)}
    return row | {name: value for name, value in result.cause.items() if name not in row}
