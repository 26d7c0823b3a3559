"""Finds a quick loop that pays some of a number, gets more of it back, and costs nothing else.

Income is no suspect: not what a command simply gives, not what comes with time, and not what a slow
loop such as sowing and reaping earns.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from ....base.timing import FLICKS_PER_SECOND
from ....channels.core.entry import Command
from ..literals import is_number
from ..readings import Place, Reading, changes
from .trial import MAX_STOPS_PER_PRESS, Finding, Plan, Trial, in_words, parts_of

LONGEST_ROUND = 2 * FLICKS_PER_SECOND
ROUNDS, ROUNDS_WITH_SIDE_EFFECTS = 20, 120
"""A side effect, such as a count of trades or a roll, may end the profit later."""


def plan_profit(trial: Trial) -> Plan | None:
    """Choose a loop, most often of one entity's commands."""
    actors, random = trial.actors(), trial.bench.random
    if not actors:
        return None
    loop = trial.draw_commands(actors[0], random.choice((2, 2, 2, 3, 3, 4, 5)))
    if random.random() < 0.2:
        loop[-1:] = trial.draw_commands(actors[-1], 1)
    return Plan(actors[0], tuple(loop)) if loop.count(loop[0]) < len(loop) else None


def find_profit(trial: Trial, plan: Plan, is_thorough: bool) -> Finding | None:
    """Play the loop again and again, and compare the world after each round with the last."""
    loop = plan.parts
    if len(loop) < 2 or not all(map(trial.press, loop)):
        return None
    began = trial.world.flicks
    gains = _gains(trial, loop)
    if not gains or trial.world.flicks - began > LONGEST_ROUND:
        return None
    control = trial.copy()
    paid = _paid(trial, loop)
    took, before = trial.world.flicks - control.world.flicks, control.read()
    control.wait_until(control.world.flicks + 4 * took)
    income = {
        place for place, (old, new) in changes(before, control.read()).items() if _rose(old, new)
    }
    place = next((each for each in gains if each in paid and each not in income), None)
    if place is None or any(_is_income(trial, part, {place, *paid}) for part in parts_of(loop)):
        return None
    if _can_go_below_zero(trial, loop, place):
        return None
    gain = f"{float(gains[place]):g}"
    message = f"Each round of {in_words(loop)} adds {gain} to {place}, and costs nothing else."
    finding = trial.finding("profit", place.name, message)
    rounds = ROUNDS if len(gains) == 1 else ROUNDS_WITH_SIDE_EFFECTS
    is_steady = all(place in _gains(trial, loop) for _ in range(rounds if is_thorough else 2))
    return finding if is_steady else None


def _gains(trial: Trial, loop: Sequence[Command]) -> dict[Place, Any]:
    """Play a round. Return by how much numbers grew, or nothing if anything else has changed."""
    before = trial.read()
    if not all(map(trial.press, loop)):
        return {}
    changed = changes(before, trial.read())
    if not all(_rose(old, new) for old, new in changed.values()):
        return {}
    return {place: new - old for place, (old, new) in changed.items()}


def _paid(trial: Trial, loop: Sequence[Command]) -> set[Place]:
    """Play a round. Return the numbers that one of its commands lowers."""
    paid: set[Place] = set()
    before: Reading = trial.read()
    for command in loop:
        trial.press(command)
        after = trial.read()
        paid.update(
            place for place, (old, new) in changes(before, after).items() if _rose(new, old)
        )
        before = after
    return paid


def _is_income(trial: Trial, loop: Sequence[Command], places: set[Place]) -> bool:
    """Say whether a loop adds to one of these numbers, and pays nothing for it."""
    trial = trial.copy()
    if not all(map(trial.press, loop)):
        return False
    gained = places & _gains(trial, loop).keys()
    return bool(gained and gained - _paid(trial, loop))


def _can_go_below_zero(trial: Trial, loop: Sequence[Command], place: Place) -> bool:
    """What is spent can run out. A number such as a position cannot."""
    if place.inner:
        return False
    for index in range(len(loop)):
        emptied = trial.copy()
        if not all(map(emptied.press, loop[:index])):
            continue
        # Timers may first pay what a guard has allowed before, so the number is emptied anew.
        for each in chain([emptied], emptied.waiting(MAX_STOPS_PER_PRESS)):
            if place not in each.read([place.entity]):
                break
            each.edit(place, 0)
            if each.send(loop[index]):
                if _rose(each.read([place.entity]).get(place), 0):
                    return True
                break
    return False


def _rose(old: Any, new: Any) -> bool:
    return is_number(old) and is_number(new) and new > old
