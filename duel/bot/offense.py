"""Chooses an attack or a consumable, by what it gains and the answers that it would spoil."""

from typing import TYPE_CHECKING

from ...base.timing import Time
from ..arena.body import Body
from ..arena.cast import BOSS, HERO
from .answers import FOR_EVER, Payoff
from .moves import Move
from .senses import STEADY_ERROR
from .sight import Expected
from .situations import ANY_TARGET, Opening

if TYPE_CHECKING:
    from .fighter import Fighter

SECOND_THOUGHTS = Time(0.15).flicks
"""How long it waits before it looks again for a move, when none was worth it."""
HORIZON = Time(3).flicks
"""How far ahead it counts the attacks that fit in an opening."""


def best_move(bot: "Fighter", foe: Body, starts: int, is_behind: bool) -> Move | None:
    """Return the move that gains most before the next blow, less what it risks."""
    moves, style = bot.book.moves, bot.settings.style
    if style == "masher":
        return moves[0] if bot.meters.times_affordable(moves[0].costs) >= 1 else None
    deadline = starts + FOR_EVER
    for threat in bot.threats:
        if threat.answer and threat.answer.action == "attack":
            return moves[threat.answer.move]
        if threat.answer is None or threat.has_started:
            return None
        if threat.starts is not None:
            meant = threat.starts + min(threat.timing.error, 0)
            deadline = min(deadline, meant - STEADY_ERROR)
        elif threat.source.stance == "staggered":
            deadline = min(deadline, bot.sight.steady_at)
    caution = bot.caution()
    expected: dict[int | None, list[Expected]] = {}
    targets: dict[int, Opening] = {}
    best, most = None, 0.0
    for index, move in enumerate(moves):
        affordable = bot.meters.times_affordable(move.costs)
        if affordable < 1 or starts + move.duration > deadline:
            continue
        lands = starts + move.windup
        # What heals does so whatever the boss is doing.
        heals = move.reach is None and bot.book.payoff(ANY_TARGET, index).healed > 0
        if foe.id == BOSS and not heals and lands not in targets:
            targets[lands] = bot.sight.opening(lands, is_behind)
        payoff = bot.book.payoff(ANY_TARGET if heals else targets.get(lands, ANY_TARGET), index)
        gain = _gain(bot, move, payoff, caution)
        if gain <= 0:
            continue
        cut_at = lands if payoff.interrupts else None
        if cut_at not in expected:
            expected[cut_at] = bot.expected(cut_at)
        until = min(deadline, starts + HORIZON)
        for each in expected[cut_at]:
            until = min(until, each.tell + bot.book.ranked(each.blow, style, caution)[0].free_by)
        times = min((until - starts) // max(move.duration, SECOND_THOUGHTS), affordable)
        total = gain * max(times, 1)
        if total > most and (move.busy or move.costs):
            total -= sum(_loss(bot, move, starts, each, caution) for each in expected[cut_at])
        if total > most:
            best, most = move, total
    return best


def _gain(bot: "Fighter", move: Move, payoff: Payoff, caution: float) -> float:
    """Return a move's worth, or 0 if what it costs would be better kept."""
    if payoff.healed > 0:
        missing = bot.max_health[HERO] - bot.health[HERO]
        is_wasted = missing < min(payoff.healed, bot.max_health[HERO] / 2)
        return 0 if is_wasted else caution * min(payoff.healed, missing)
    is_dear = move.costs and payoff.dealt < bot.book.price(move.costs)
    if is_dear and not bot.meters.are_full(move.costs):
        return 0
    return payoff.dealt * bot.settings.accuracy


def _loss(bot: "Fighter", move: Move, starts: int, danger: Expected, caution: float) -> float:
    """Return how much worse it could answer a blow, for being busy or tired after a move."""
    will_have, unspent = bot.meters.will_have, None
    for option in bot.book.ranked(danger.blow, bot.settings.style, caution):
        wait = danger.tell + option.free_by - starts
        if unspent is None and will_have(option.needs, wait, {}):
            unspent = option.result.value(caution)
        is_free = not move.busy or move.busy <= wait
        if is_free and will_have(option.needs, wait, move.costs):
            return ((unspent or 0) - option.result.value(caution)) * danger.probability
    return 0
