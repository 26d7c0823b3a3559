"""Each blow that came near a defence, and by how much the timing held or missed."""

from bisect import bisect_left
from typing import Literal

from msgspec import Struct

from ...base.timing import ZERO, Time
from ...channels.actors import Damaged
from ...channels.boss import Defend, Defense, DefenseFailed, DefenseSucceeded, Strike
from ...channels.core.builtin import Refused, Transitioned
from ...channels.core.handlers import on
from ..core.projection import Projection

NEAR = Time(0.5)
"""A defence further than this from a blow is taken to have nothing to do with it."""

_BUTTONS = {"perfect_parry": "parry", "parry": "parry", "dodge": "dodge", "block": "block"}


def in_ms_and_frames(margin: Time) -> str:
    size = abs(margin)
    # However near a miss was, it does not read as 0.
    ms, frames = (round(n, 1) or float(f"{n:.1g}") for n in (size.seconds * 1000, size.frames))
    return f"{ms:g} ms ({frames:g} frame{'' if frames == 1 else 's'})"


class Attempt(Struct):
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
    unheeded: Attempt | None = None
    """A blow that nothing met, which a press may yet turn out to have been meant for."""
    refused: tuple[Defend, Time] | None = None


class Defenses(Projection, tag="defenses"):
    attempts: list[Attempt] = []
    presses: dict[str, int] = {}
    stances: dict[str, _Stance] = {}
    strike: Strike | None = None
    is_met: bool = False

    def show(self, at: Time) -> list[Attempt]:
        return self.attempts

    @on(Strike)
    def swing(self, strike: Strike) -> None:
        self.strike, self.is_met = strike, False

    @on(Transitioned)
    def shift(self, event: Transitioned) -> None:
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
    def balk(self, event: Refused) -> None:
        stance = self.stances.get(event.entity)
        if stance and stance.asked and event.cause == stance.asked.seq and event.margin is not None:
            stance.refused = (stance.asked, event.margin)

    @on(Defend)
    def press(self, press: Defend) -> None:
        stance = self._stance(press.entity)
        stance.asked = press
        if press.defense == "none":
            return
        self.presses[press.entity] = self.presses.get(press.entity, 0) + 1
        blow, stance.unheeded = stance.unheeded, None
        if blow is None or (late := press.time - blow.at) > NEAR:
            return
        blow.defense, blow.margin, blow.press = press.defense, late, press.seq
        # With a press on either side of the blow, the nearer was meant for it.
        place = bisect_left(self.attempts, blow.strike, key=lambda attempt: attempt.strike)
        rivals = [each for each in self.attempts[place : place + 1] if each.strike == blow.strike]
        if all(late < abs(rival.margin or ZERO) for rival in rivals):
            self.attempts[place : place + len(rivals)] = [blow]

    @on(DefenseSucceeded, DefenseFailed)
    def meet(self, event: DefenseSucceeded | DefenseFailed) -> None:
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
    def suffer(self, event: Damaged) -> None:
        strike = self.strike
        if not strike or event.cause != strike.seq or self.is_met or strike.defense is Defense.NONE:
            return
        stance = self._stance(event.entity)
        state = stance.state
        stance.unheeded = _attempt(strike, "", "late", state, None)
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
