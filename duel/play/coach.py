"""Asks `why` about each blow that hurts the player at about the time of a defence."""

from collections.abc import Callable
from concurrent.futures import Future

from ...base.timing import ZERO, Time
from ...channels.actors import Attack, Damaged
from ...channels.boss.player import AttackContact, Defend, DefenseFailed, DefenseSucceeded, Strike
from ...channels.core.builtin import Transitioned
from ...channels.core.handlers import on
from ...projections.boss.stance import NEAR
from ..arena.cast import HERO
from .background import Advice

HEADLINE_TIME = Time(2)


class Coach:
    """Subscribe it to a world or a replay. It has one question out at a time: the latest."""

    def __init__(self, ask: Callable[[int], Future[Advice | None]]) -> None:
        self._ask = ask
        self.forget()

    def forget(self) -> None:
        """Drop all that it has heard and said."""
        self.advice: Advice | None = None
        """The answer for the last defence that missed."""
        self.headline_until = ZERO
        self._blow = 0
        self._hurt: Damaged | None = None
        self._defended_at: Time | None = None
        self._is_due = False
        self._answer: Future[Advice | None] | None = None

    def update(self, now: Time) -> None:
        """Take an answer that is ready, and ask the next question. It never waits."""
        if self._answer and self._answer.done():
            answer = self._answer.result()
            if answer:
                self.advice, self.headline_until = answer, now + HEADLINE_TIME
            self._answer = None
        if self._is_due and self._hurt and not self._answer:
            self._answer, self._is_due = self._ask(self._hurt.seq), False

    @on(Strike, Attack, AttackContact)
    def note_blow(self, blow: Strike | Attack | AttackContact) -> None:
        """A poison's tick is no blow, and no defence would have stopped it."""
        self._blow = blow.seq

    @on(Damaged)
    def on_damaged(self, event: Damaged) -> None:
        """Ask if a defence was pressed, or ran out, just before the blow."""
        if event.entity == HERO and event.cause == self._blow:
            self._hurt, since = event, self._defended_at
            self._is_due = since is not None and event.time - since <= NEAR

    @on(Defend, DefenseFailed)
    def on_defense(self, entry: Defend | DefenseFailed) -> None:
        """Ask if the press comes just after a blow."""
        if entry.entity == HERO:
            self._defended_at = entry.time
            if self._hurt is not None and entry.time - self._hurt.time <= NEAR:
                self._is_due = True

    @on(Transitioned)
    def on_transitioned(self, event: Transitioned) -> None:
        """A long dodge may run out long after its press."""
        if (event.entity, event.machine) == (HERO, "defense"):
            self._defended_at = event.time

    @on(DefenseSucceeded)
    def on_succeeded(self, event: DefenseSucceeded) -> None:
        """The headline would now seem to be about this blow."""
        if event.entity == HERO:
            self.headline_until = ZERO
