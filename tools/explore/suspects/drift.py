"""Finds a timed effect that gives a value back when alone, but not when others overlap it."""

from collections.abc import Sequence
from typing import NamedTuple

from ....base.timing import FLICKS_PER_FRAME
from ....channels.core.entry import Command
from ..literals import is_number
from ..readings import STATE, TIMERS, Place, Reading, changes
from .trial import LONG_WAIT, Finding, Plan, Trial, in_words, parts_of

MAX_COMPARED = 30
"""How many commands are tried, to see whether a value that was left behind matters."""


class _Press(NamedTuple):
    """A part of a plan."""

    command: Command
    timers_before: int | None
    """In an overlap, how many instants of timers come first. None joins it to the last action."""


class _Action(NamedTuple):
    """Commands that belong together, such as a swing and its contact."""

    commands: list[Command]
    timers_before: int


def plan_drift(trial: Trial) -> Plan | None:
    """Choose a few commands. The first are often repeated, as effects tend to stack badly."""
    actors, random = trial.actors(), trial.bench.random
    if not actors:
        return None
    commands = trial.draw_commands(actors[0], random.choice((2, 2, 2, 3, 3, 4)))
    if random.random() < 0.3:
        commands = commands[: random.choice((1, 1, 2))] * 2
    if len(actors) > 1 and random.random() < 0.4:
        commands[1:2] = trial.draw_commands(actors[1], random.choice((1, 1, 2)))
    presses = [_Press(each, random.choice((None, None, 0, 0, 0, 1, 1, 2))) for each in commands]
    return Plan(actors[0], tuple(presses))


def find_drift(trial: Trial, plan: Plan, is_thorough: bool) -> Finding | None:
    """Play the actions so that they overlap, and as the control, each after the last has ended."""
    actions = _actions(plan.parts)
    if len(actions) < 2 or not trial.wait_out():
        return None
    overlap = trial.copy()
    worked = _overlap(overlap, actions)
    if worked is None:
        return None
    before, after = trial.read(), overlap.read()
    left = [place for place in changes(before, after) if _is_field(place)]
    if not left:
        return None
    control = trial.copy()
    worked_alone = [_play_alone(control, action.commands) for action in actions]
    end = control.read()
    lasting, unlike = changes(before, end), changes(end, after)
    drifted = [place for place in left if place not in lasting]
    if not drifted or any(_is_mode(place, *values) for place, values in lasting.items()):
        return None
    given_back = _given_back(trial, actions)
    drifted = [place for place in drifted if place in given_back]
    for other in unlike.keys() - drifted:
        # The overlap has led to something else, and that may be what the value was spent on.
        is_trade = worked != worked_alone and is_number(unlike[other][0])
        if is_trade or _is_mode(other, *unlike[other]):
            return None
    place = next((each for each in drifted if _is_in_play(overlap, each.entity)), None)
    if place is None:
        return None
    effect = given_back[place]
    if is_thorough and not _stays_and_matters(overlap, control, place, effect):
        return None
    old, new = changes(before, after)[place]
    others = [command for action in actions for command in action.commands]
    message = (
        f"After {in_words(effect)} alone, {place} comes back to {old!r}, "
        f"but when {in_words(others)} overlap, it stays {new!r}."
    )
    return overlap.finding("drift", place.name, message)


def _actions(presses: Sequence[_Press]) -> list[_Action]:
    actions: list[_Action] = []
    for command, timers_before in presses:
        if actions and timers_before is None:
            actions[-1].commands.append(command)
        else:
            actions.append(_Action([command], timers_before or 0))
    return actions


def _overlap(trial: Trial, actions: Sequence[_Action]) -> list[bool] | None:
    """Return which actions worked, or None if they did not overlap."""
    worked = [_play(trial, actions[0].commands)]
    if not worked[0]:
        return None
    for action in actions[1:]:
        for _ in trial.waiting(action.timers_before):
            pass
        due = trial.world.next_due
        if due is not None:
            now = trial.world.flicks
            trial.wait_until(now + (due.flicks - now) // 2 // FLICKS_PER_FRAME * FLICKS_PER_FRAME)
        elif len(worked) == 1:
            return None
        worked.append(_play(trial, action.commands))
    return worked if any(worked[1:]) and trial.wait_out() else None


def _play(trial: Trial, commands: Sequence[Command]) -> bool:
    return trial.send(commands[0]) and all(map(trial.press, commands[1:]))


def _play_alone(trial: Trial, commands: Sequence[Command]) -> bool:
    worked = _play(trial, commands)
    trial.wait_out()
    return worked


def _given_back(trial: Trial, actions: Sequence[_Action]) -> dict[Place, Sequence[Command]]:
    """Return each value that an action changes and that a timer puts back, with the action."""
    trial = trial.copy()
    found: dict[Place, Sequence[Command]] = {}
    for action in actions:
        before, kept = trial.read(), set[Place]()
        for commands in parts_of(action.commands):
            # What one command gives for good, and another takes away, is no timed effect.
            part = trial.copy()
            _play_alone(part, commands)
            kept.update(changes(before, part.read()))
        _play(trial, action.commands)
        now = trial.read()
        changed = set(changes(before, now))
        for each in trial.waiting():
            now = each.read()
            changed.update(changes(before, now))
        for place in changed - changes(before, now).keys() - kept:
            found.setdefault(place, action.commands)
    return found


def _is_mode(place: Place, old: object, new: object) -> bool:
    """A change of state or of a flag can be a good reason for an effect not to end."""
    return place.field in (STATE, TIMERS) or isinstance(old, bool) or isinstance(new, bool)


def _is_in_play(trial: Trial, entity: str) -> bool:
    inputs = trial.inputs_of(entity)
    return not trial.is_out(entity) and (not inputs or trial.can_act(inputs))


def _stays_and_matters(
    overlap: Trial, control: Trial, place: Place, effect: Sequence[Command]
) -> bool:
    """A value that the next use sets afresh, and that nothing reads until then, does no harm."""
    later, usual = overlap.copy(), control.read([place.entity])

    def is_off(reading: Reading) -> bool:
        return place in changes(usual, reading)

    if not all(is_off(each.read([place.entity])) for each in later.waiting(LONG_WAIT)):
        return False
    if _play_alone(later, effect) and is_off(later.read([place.entity])):
        return True
    known = [kind for name in overlap.actors() for kind in overlap.experience.commands_of(name)]
    trials = [*([command] for kind in known for command in kind[:3]), effect]
    for commands in trials[-MAX_COMPARED:]:
        left, put_back = overlap.copy(), overlap.copy()
        put_back.edit(place, control.value_at(place))
        for each in (left, put_back):
            _play_alone(each, commands)
        if left.log != put_back.log or changes(left.read(), put_back.read()).keys() - {place}:
            return True
    return False


def _is_field(place: Place) -> bool:
    return bool(place.label) and place.field not in (STATE, TIMERS)
