"""Each blow that came near a defence, and by how much the timing held or missed."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct

from ...base.timing import ZERO, Time
from ...channels.actors import Attack, Damaged, Died
from ...channels.boss import Defend, Defense, DefenseFailed, DefenseSucceeded, Strike
from ...channels.core.builtin import Refused, Transitioned
from ...channels.core.entry import Entry
from ...channels.core.handlers import on
from ..core.explainer import Explainer
from ..core.report import ReportSection, ReportTable
from ..core.story import in_ms_and_frames

NEAR = Time(0.5)
"""A defence further than this from a blow is taken to have nothing to do with it."""

_BUTTONS = {"perfect_parry": "parry", "parry": "parry", "dodge": "dodge", "block": "block"}


class Attempt(Struct):
    """One blow, and the defence that met it or nearly did. `strike` and `press` are seqs."""

    strike: int
    at: Time
    player: str
    source: str
    defense: str
    outcome: Literal["avoided", "failed", "early", "late", "busy"]
    guard: str | None = None
    """What decided it: the defence's state, or the skill's tag."""
    margin: Time | None = None
    """How far the press was off. For a blow that was avoided, how long before it the press came."""
    press: int | None = None

    def describe(self) -> str:
        """Return what happened, as a sentence with no full stop."""
        what = f"{self.player}'s {self.defense}"
        margin = "" if self.margin is None else in_ms_and_frames(self.margin)
        match self.outcome:
            case "avoided":
                return f"{what} held" + (f", pressed {margin} before the blow" if margin else "")
            case "early" if self.margin == ZERO:
                return f"{what} ran out just as the blow landed (defense was {self.guard})"
            case "early":
                return f"{what} was {margin} early: it had run out (defense was {self.guard})"
            case "late":
                return f"{what} was {margin} late: the blow had landed (defense was {self.guard})"
            case "busy":
                return f"{what} was pressed {margin} early, before the last defence was over"
        early = f", and it was {margin} early for that" if margin else ""
        return f"{what} failed: the skill is {self.guard}{early}"


class _Stance(Struct):
    state: str = "ready"
    press: Defend | None = None
    """The last one that was accepted."""
    asked: Defend | None = None
    perfect_until: Time | None = None
    lapsed: Transitioned | None = None
    undefended: Attempt | None = None
    """The last blow that met no defence. A late press may still be meant for it."""
    refused: tuple[Defend, Time] | None = None


class Defenses(Explainer, ReportSection, tag="defense"):
    """The report's table of defences, and the `defense` that `why` gives."""

    attempts: list[Attempt] = []
    presses: dict[str, int] = {}
    stances: dict[str, _Stance] = {}
    strike: Strike | None = None
    is_met: bool = False

    explains = [Strike, Damaged, DefenseFailed, DefenseSucceeded, Defend, Died]
    # Far enough back to hold the press that began any but an uncommonly long defence.
    before, after = 4 * NEAR, 2 * NEAR

    def show(self, at: Time) -> dict[str, Any]:
        return {"defenses": self.attempts, "presses": self.presses}

    def tables(self) -> Iterator[ReportTable]:
        title = f"Defences (buttons pressed: {sum(self.presses.values())})"
        rows = [(each.strike, each.at, each.describe()) for each in self.attempts]
        yield ReportTable(title, ("seq", "time", "what happened"), rows, rank=1)

    def explain(self, entry: Entry, causes: Sequence[Entry]) -> Attempt | None:
        wanted = {entry.seq, *(cause.seq for cause in causes[-2:] if cause.flicks == entry.flicks)}
        found = (each for each in self.attempts if each.strike in wanted or each.press == entry.seq)
        return next(found, None)

    @on(Strike)
    def on_strike(self, strike: Strike) -> None:
        self.strike, self.is_met = strike, False

    @on(Attack)
    def on_attack(self, attack: Attack) -> None:
        """An attack meets a defence as a strike does."""
        self.on_strike(Strike(attack.entity, attack.target, seq=attack.seq, flicks=attack.flicks))

    @on(Transitioned)
    def on_transitioned(self, event: Transitioned) -> None:
        if event.machine != "defense":
            return
        stance = self._stance(event.entity)
        stance.state = event.dest
        if stance.asked and event.cause == stance.asked.seq and event.dest in _BUTTONS:
            stance.press, stance.refused = stance.asked, None
        if event.source == "perfect_parry":
            stance.perfect_until = event.time
        stance.lapsed = event if event.source in _BUTTONS else stance.lapsed

    @on(Refused)
    def on_refused(self, event: Refused) -> None:
        stance = self.stances.get(event.entity)
        if stance and stance.asked and event.cause == stance.asked.seq and event.margin is not None:
            stance.refused = (stance.asked, event.margin)

    @on(Defend)
    def on_defend(self, press: Defend) -> None:
        stance = self._stance(press.entity)
        stance.asked = press
        if press.defense == "none":
            return
        self.presses[press.entity] = self.presses.get(press.entity, 0) + 1
        blow, stance.undefended = stance.undefended, None
        if blow is None or (late := press.time - blow.at) > NEAR:
            return
        blow.defense, blow.margin, blow.press = press.defense, late, press.seq
        # With a press on either side of the blow, the nearer was meant for it.
        place = bisect_left(self.attempts, blow.strike, key=lambda attempt: attempt.strike)
        rivals = [each for each in self.attempts[place : place + 1] if each.strike == blow.strike]
        if all(late < abs(rival.margin or ZERO) for rival in rivals):
            self.attempts[place : place + len(rivals)] = [blow]

    @on(DefenseSucceeded, DefenseFailed)
    def on_defense(self, event: DefenseSucceeded | DefenseFailed) -> None:
        if not (strike := self.strike):
            return
        self.is_met, stance = True, self._stance(event.entity)
        press = stance.press if strike.defense is None else None
        attempt = _attempt(strike, event.defense, "avoided", event.defense, press)
        if isinstance(event, DefenseFailed):
            attempt.outcome, attempt.guard = "failed", event.reason
            if event.reason == "perfect_parry_only" and press and stance.perfect_until is not None:
                attempt.margin = stance.perfect_until - event.time
        elif press:
            attempt.margin = press.time - event.time
        self.attempts.append(attempt)

    @on(Damaged)
    def on_damaged(self, event: Damaged) -> None:
        strike = self.strike
        if not strike or event.cause != strike.seq or self.is_met or strike.defense is Defense.NONE:
            return
        stance = self._stance(event.entity)
        state = stance.state
        stance.undefended = _attempt(strike, "", "late", state, None)
        if stance.refused and event.time - stance.refused[0].time <= NEAR:
            press, margin = stance.refused
            self.attempts.append(_attempt(strike, press.defense, "busy", "busy", press, margin))
        elif (lapsed := stance.lapsed) and event.time - lapsed.time <= NEAR:
            button, margin = _BUTTONS[lapsed.source], lapsed.time - event.time
            self.attempts.append(_attempt(strike, button, "early", state, stance.press, margin))

    def _stance(self, player: str) -> _Stance:
        return self.stances.setdefault(player, _Stance())


def _attempt(
    strike: Strike,
    defense: str,
    outcome: Literal["avoided", "early", "late", "busy"],
    guard: str,
    press: Defend | None,
    margin: Time | None = None,
) -> Attempt:
    return Attempt(
        strike.seq, strike.time, strike.target, strike.entity,
        str(defense), outcome, str(guard), margin, press.seq if press else None,
    )  # fmt: skip
