"""Finds a chain of blows that no timing of any defence gets through, by trying them.

Before each blow the search tries no press, and then each button. The earliest press that covers
some blows is also the first to recover, so few times are worth trying: when the player becomes
free, the instant of the blow, and those from which a part of the defence just reaches a blow.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from ...base.timing import Time
from ...channels.actors import Damaged, Died
from ...channels.boss.player import Button, Defend, DefenseSucceeded
from ...channels.core.builtin import Transitioned
from ...content.actors.schemas import Player
from ...content.boss.attacks import Pattern, Sequence
from ...content.boss.paces import describe_pace, paces_of
from ...content.boss.skills import Skill
from ...content.boss.soft_rules import REACTION_TIME
from ...content.core.content import Content, id_of
from ...content.core.rules import Objection, experiment
from ..core.game import Game
from .rehearsal import PLAYER, BranchPlace, Contact, Rehearsal, is_certain

MAX_TRIALS = 5000
"""For one way through one skill. Past this, the search says that it does not know."""

BUTTONS: tuple[Button, ...] = ("block", "dodge", "parry")
"""The defence buttons, in the order in which the search tries them."""

_LONGEST_DEFENSE = Time(60).flicks


@experiment(Skill)
def no_way_through(skill: Skill, content: Content, game: Game) -> Iterator[Objection]:
    """A player is hurt by a skill whatever they press, and has no time to run from it."""
    if not any(pattern.damage for pattern in skill.patterns(content).values()):
        return
    players: list[str | None] = [*content[Player]]
    for player in players or [None]:
        yield from islice(_objections(game, content, skill, player), 1)


def _objections(
    game: Game, content: Content, skill: Skill, player: str | None
) -> Iterator[Objection]:
    """Try each way through the skill, at each pace that the boss can have."""
    for pace in paces_of(content, id_of(skill, content)):
        for hit, forced in _ways_through(skill, content):
            rehearsal = Rehearsal(
                game, content, skill, player, hit=hit, forced=forced, statuses=pace
            )
            objection = _Search(rehearsal).objection(player or "a player")
            if objection and pace:
                yield objection._replace(message=f"with {describe_pace(pace)}, {objection.message}")
            elif objection:
                yield objection


def _ways_through(skill: Skill, content: Content) -> Iterator[tuple[bool, tuple[BranchPlace, ...]]]:
    """Yield whether the windows are hit, and the branches to force, so that each branch is met."""
    for hit, first in ((False, skill.sequence_on_miss), (True, skill.sequence_on_hit)):
        if hit and not first:
            return
        yield hit, ()
        routes: list[tuple[str, tuple[BranchPlace, ...]]] = [(first, ())] if first else []
        for name, route in routes:
            for place, step in enumerate(content[Sequence][name].steps):
                for index, branch in enumerate(step.branches):
                    longer = (*route, (name, place, index))
                    if not is_certain(branch):
                        yield hit, longer
                    if branch.sequence and all(branch.sequence != each for each, _ in routes):
                        routes.append((branch.sequence, longer))


def press_lengths(rehearsal: Rehearsal, button: Button) -> list[int]:
    """Press the button in a copy. Return the flicks from then until each change of the defence."""
    trial = rehearsal.copy()
    trial.send(Defend(PLAYER, button))
    trial.run_to(rehearsal.now + _LONGEST_DEFENSE)
    return [flicks - rehearsal.now for flicks in _defense_changes(trial) if flicks > rehearsal.now]


def _defense_changes(rehearsal: Rehearsal) -> list[int]:
    moves = (entry for entry in rehearsal.log if isinstance(entry, Transitioned))
    return [move.flicks for move in moves if move.machine == "defense"]


def _is_stopped(trial: Rehearsal, blow: Contact) -> bool:
    """Report the blow. Say whether it did no harm, or only chip damage that the player survives."""
    strike = trial.send(blow.strike).seq
    if any(isinstance(entry, Died) and entry.entity == PLAYER for entry in trial.log):
        return False
    effects = {type(entry) for entry in trial.log if entry.cause == strike}
    return DefenseSucceeded in effects or Damaged not in effects


class _Search:
    def __init__(self, start: Rehearsal) -> None:
        self._start = start
        self._trials = 0

    @cached_property
    def _lengths(self) -> dict[Button, list[int]]:
        return {button: press_lengths(self._start, button) for button in BUTTONS}

    def objection(self, player: str) -> Objection | None:
        """Search depth first. Return None if some presses get the player through unhurt."""
        stack = [(self._start, iter([self._start]))]
        dead_ends: dict[int, set[str]] = {}
        worst: tuple[int, Contact] | None = None
        while stack:
            depth, (parent, states) = len(stack), stack[-1]
            state = next(states, None)
            if state is None:
                stack.pop()
                dead_ends.setdefault(depth - 1, set()).add(parent.world.checksum())
                continue
            if depth in dead_ends and state.world.checksum() in dead_ends[depth]:
                continue
            scout = state.copy()
            contact = scout.next_contact()
            if contact is None:
                return None
            if self._trials > MAX_TRIALS:
                message = f"{MAX_TRIALS:,} trials did not show whether {player} can get through"
                return Objection(message, "Try the skill with `play`, or split it up.")
            if worst is None or depth > worst[0]:
                worst = depth, contact
            stack.append((state, self._survivals(state, scout, contact)))
        assert worst is not None
        count, blow = worst
        return Objection(
            f"no timing of any defence gets {player} through: "
            f"blow {count}, {blow.pattern!r} at {Time.from_flicks(blow.flicks)}, lands",
            "Leave more time before that blow, let another defence stop it, "
            "or give the player deflect_chains.",
        )

    def _survivals(self, state: Rehearsal, scout: Rehearsal, blow: Contact) -> Iterator[Rehearsal]:
        """Yield the rehearsal just after the blow, for each way of meeting it that works."""
        for press in self._presses(state, scout, blow):
            self._trials += 1
            trial = state.copy()
            if press:
                trial.run_to(press[1])
                if not trial.send(Defend(PLAYER, press[0])):
                    continue
            contact = trial.next_contact()
            if contact is None or self._can_run_from(contact) or _is_stopped(trial, contact):
                yield trial

    def _can_run_from(self, blow: Contact) -> bool:
        """Say whether the player can get from the middle of its area to the edge in the windup."""
        content, player = self._start.world.content, self._start.world.entities[PLAYER]
        pattern, speed = content[Pattern][blow.pattern], content[Player][player.kind].move_speed
        distance = speed * (Time.from_flicks(blow.windup) - REACTION_TIME).seconds
        return (
            not pattern.projectile_prefab
            and 0 < (pattern.aoe_radius or pattern.reach or 0) < distance
        )

    def _presses(
        self, state: Rehearsal, scout: Rehearsal, blow: Contact
    ) -> Iterator[tuple[Button, int] | None]:
        yield None
        yield from ((button, blow.flicks) for button in BUTTONS)
        free = {state.now, *_defense_changes(scout)}
        reach = blow.flicks + max((n for each in self._lengths.values() for n in each), default=0)
        blows = [blow.flicks]
        for later in iter(scout.next_contact, None):
            if later.flicks >= reach:
                break
            blows.append(later.flicks)
        for button, lengths in self._lengths.items():
            times = free | {flicks - length + 1 for flicks in blows for length in lengths}
            yield from ((button, at) for at in sorted(times) if state.now <= at < blow.flicks)
