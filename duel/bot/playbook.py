"""Rehearses each situation once, and remembers how each answer and each move did."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from ...channels.boss.player import Button
from .answers import IGNORE, SPARE_TIME, Answer, Option, Payoff, mean
from .blows import BlowRehearsal
from .moves import Amounts, moves_of
from .rehearsal import LONGEST_OPENING, WITHIN_ANY_REACH, Tally, play_stage, try_button, try_moves
from .senses import Ability, Style, typical_timings
from .situations import ANY_TARGET, QUARTERS, Blow, Condition, EnemyBlow, Opening, openers
from .stage import Duel

T = TypeVar("T")

USUAL_CAUTION, MOST_CAUTION = 4, 32
"""How many times the boss's whole health the hero's whole health is worth."""
SAFETY = 2
"""By how much it is more cautious than is best on average, as a fight is lost by bad luck."""
SCARCITY = 0.5
"""How much of the stamina that it spends would have gone into attacks, and not to waste."""
_BUTTON_OF: dict[Style, Button] = {"blocker": "block", "dodger": "dodge", "parrier": "parry"}


class Playbook:
    """What a bot of some ability knows of a duel. No result depends on what was asked before."""

    def __init__(self, duel: Duel, ability: Ability) -> None:
        self.duel, self.ability = duel, ability
        self.moves = moves_of(duel.player)
        self.longest_reach = max(move.reach or 0 for move in self.moves)
        self.speed = duel.player.move_speed
        self.even_caution = duel.boss.max_health / duel.player.max_health
        """That at which the two health bars are worth the same."""
        self.usual_caution = USUAL_CAUTION * self.even_caution
        self.timings = typical_timings(ability)
        # Each instance has caches of its own, which go when it does.
        self.ranked = cache(self._ranked)
        self._prices = cache(self._find_prices)
        self.payoff = _cache_by_health(self._payoff)
        self.caution = cache(self._caution)
        self._options = _cache_by_health(self._rehearse)
        self.edges = cache(self._edges)
        self.worth_of_break = cache(self._worth_of_break)
        self._opening_stage = cache(duel.for_opening)
        self._try_moves = cache(self._tally_of)

    def _ranked(self, blow: Blow | EnemyBlow, style: Style, caution: float) -> list[Option]:
        """Return the style's answers to a blow, best first."""
        options = self._options(blow)
        if style in _BUTTON_OF:
            # A plain style presses its button even where that is no use.
            in_vain = options[-1]._replace(answer=Answer(_BUTTON_OF[style], SPARE_TIME))
            options = [
                *(each for each in options if each.answer.action == in_vain.answer.action),
                in_vain,
            ]
        return sorted(options, key=lambda option: -option.result.value(caution))

    def price(self, costs: Amounts) -> float:
        """Return a share of the damage that these amounts would buy in plain attacks."""
        prices = self._prices()
        return SCARCITY * sum([prices.get(name, 0) * cost for name, cost in costs.items()])

    def _find_prices(self) -> Amounts:
        prices: dict[str, float] = {}
        for index, move in enumerate(self.moves):
            for name, cost in move.costs.items():
                if cost:
                    price = self.payoff(ANY_TARGET, index).dealt / cost / len(move.costs)
                    prices[name] = max(price, prices.get(name, 0))
        return prices

    def _caution(self, phase: int, condition: Condition, style: Style) -> float:
        """Return the most damage that it can deal for each point taken, over a phase's skills.

        Answers that are best at that rate of exchange win with the least health lost.
        """
        content, boss = self.duel.content, self.duel.boss
        pause = boss.ai.think_interval.flicks if boss.ai else 0
        between = self.payoff(ANY_TARGET, 0).dealt * pause / max(self.moves[0].duration, SPARE_TIME)
        skills = openers(content, self.duel.settings.boss, phase, condition)
        blows = [(each.blow, each.weight) for each in skills if each.blow]
        caution, most = self.usual_caution, MOST_CAUTION * self.even_caution
        for _ in range(3):
            best = ((self.ranked(blow, style, caution)[0].result, weight) for blow, weight in blows)
            dealt, taken = mean(best)
            dealt += between * self.ability.accuracy * sum(weight for _, weight in blows)
            caution = max(min(dealt / taken, most), self.even_caution) if taken else most
        return min(caution * SAFETY, most)

    def _payoff(self, opening: Opening, index: int) -> Payoff:
        """Return what a move gains: the move and then a plain attack, less that attack alone."""
        is_hurt = self.moves[index].reach is None
        both = self._try_moves(opening, is_hurt, index, 0)
        plain = self._try_moves(opening, is_hurt, 0)
        at_once, has_ended = both.after_each[0]
        interrupts = has_ended and opening.skill is not None
        return Payoff(
            max(both.dealt - plain.dealt, at_once), both.healed - plain.healed, interrupts
        )

    def _tally_of(self, opening: Opening, is_hurt: bool, *indices: int) -> Tally:
        moves = [self.moves[index] for index in indices]
        stages = self._opening_stage(opening).versions()
        # Real health would cut the healing short.
        for stage in stages[-1:] if is_hurt else stages:
            tally = try_moves(stage, moves, is_behind=opening.is_behind, is_hurt=is_hurt)
            if not tally.has_death:
                break
        return tally

    def _rehearse(self, blow: Blow | EnemyBlow) -> list[Option]:
        rehearsal = BlowRehearsal(self, blow)
        if not rehearsal.lands and isinstance(blow, Blow) and blow.length:
            # A branch that depends on range has cancelled it on the stage.
            return self._options(blow._replace(length=0))
        return rehearsal.options()

    def _worth_of_break(self, skill: str) -> float:
        """Return the damage that it can deal during a skill, if that skill is harmless."""
        stage = self.duel.for_whole_skill(skill)
        tally = play_stage(self, stage, WITHIN_ANY_REACH, LONGEST_OPENING, None, IGNORE).tally
        return 0 if tally.taken else tally.dealt

    def _edges(self, button: Button) -> list[int] | None:
        return try_button(self._opening_stage(ANY_TARGET), button)


def _cache_by_health(rehearse: Callable[..., T]) -> Callable[..., T]:
    """Cache a situation's result. If the lowest health gives that of full health, so does any."""

    @cache
    def cached(situation: Any, *more: int) -> T:
        def at(quarters: int) -> Any:
            condition = situation.condition._replace(hero_health=quarters, boss_health=quarters)
            return situation._replace(condition=condition)

        fit, weak = at(QUARTERS), at(1)
        if situation not in (fit, weak) and cached(fit, *more) == cached(weak, *more):
            return cached(fit, *more)
        return rehearse(situation, *more)

    return cached
