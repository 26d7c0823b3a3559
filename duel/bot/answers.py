"""What the bot can do about a blow, and what its rehearsals have shown of that."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ...base.timing import Time
from ...channels.boss.player import Button
from .moves import Amounts

FOR_EVER = 2**62
SPARE_TIME = Time(0.2).flicks
"""How long before a blow it means to have its guard up, or to be out of reach."""


class Result(NamedTuple):
    """The health that the two sides lose."""

    dealt: float
    taken: float

    def value(self, caution: float) -> float:
        """Return its worth, if a point of the hero's health is worth `caution` of the boss's."""
        return self.dealt - caution * self.taken


def mean(weighted: Iterable[tuple[Result, float]]) -> Result:
    """Return the mean of results whose probabilities add up to 1."""
    dealt = taken = 0.0
    for result, probability in weighted:
        dealt += result.dealt * probability
        taken += result.taken * probability
    return Result(dealt, taken)


class Answer(NamedTuple):
    """One way to meet a blow. The times are in flicks."""

    action: Button | Literal["run", "attack", "ignore"]
    lead: int = 0
    """How long before the blow it means to press, or to be out of reach."""
    covers: int = FOR_EVER
    """A press with this lead or more is too early."""
    move: int = 0
    """For `attack`, the index of the move."""

    @property
    def defends(self) -> bool:
        """Whether it is timed against the blow."""
        return self.action not in ("attack", "ignore")

    def lead_with(self, error: int, most: int) -> int | None:
        """Return the press's lead, if noticing the tell allows `most`. None means no press."""
        lead = self.lead + error
        # Were it only put off, a short tell would turn an early press into a well-timed one.
        if lead > most and lead >= self.covers:
            return None
        return min(lead, most)


IGNORE = Answer("ignore")


class Option(NamedTuple):
    """An answer, and how it went in rehearsal."""

    answer: Answer
    result: Result = Result(0, 0)
    """The mean up to the skill's end, over the bot's errors."""
    risk: float = 0
    """How much of the damage taken is due to those errors."""
    needs: Amounts = {}
    """What it costs, with the answers to the rest of the combo."""
    free_by: int = FOR_EVER
    """How long after the tell the hero must be free for it. No limit if it stops nothing."""

    def value_with_guard_up(self, caution: float) -> float:
        """Return its worth to a hero who is blocking already, and so cannot block late."""
        saved = self.risk if self.answer.action == "block" else 0
        return self.result.value(caution) + caution * saved


class Payoff(NamedTuple):
    """What one move gains in an opening."""

    dealt: float
    """With what it adds to the next attack, as when it cracks a shell."""
    healed: float
    interrupts: bool
