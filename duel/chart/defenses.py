"""When each defence stops each blow of a skill, and how long the boss is open afterwards.

Each blow is tried by itself, as if the earlier ones had missed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, NamedTuple

from ...base.timing import FLICKS_PER_FRAME, ZERO, Time
from ...channels.actors import Damaged
from ...channels.boss.player import BUTTON_OF, Defend, Defense, DefenseSucceeded
from ...channels.boss.skills import WindupStarted
from ...channels.core.builtin import WHOLE_ENTITY
from ...channels.core.entry import Command
from ...channels.stats import AttributeChanged
from ...content.boss.attacks import Pattern
from ...fsm.boss.chain_check import BUTTONS, press_lengths
from ...fsm.boss.executor import Executor
from ...fsm.boss.rehearsal import BOSS, PLAYER, Contact, Rehearsal
from ...fsm.boss.stagger import Stagger
from ...tools.playback.stretch import Stretch, Trace
from ...tools.why.experiment import Experiment

MAX_BLOWS = 24
"""Only this many of a skill's blows are tried."""

_DEFENSES = list(map(Defense, BUTTON_OF))
_LONGEST_PUNISH = Time(60).flicks


class Press(NamedTuple):
    """The times at which a press stops a blow: after `start`, and up to and at `end`."""

    defense: Defense
    start: Time
    end: Time
    punish: Time
    """From the blow until the boss winds up again, or is free to, not counting hit-stop."""
    may_be_earlier: bool
    """True if the earliest press that was tried worked, as it does for a block that is held."""
    costs: dict[str, float]
    """What it takes from each attribute."""
    chip_damage: float
    """The damage that goes through."""


class ChartedBlow(NamedTuple):
    """One blow of a skill, and the presses that stop it."""

    pattern: str
    at: Time
    presses: list[Press]
    reach: float | None
    hit_stop: Time

    @property
    def failing(self) -> list[Defense]:
        """The defences that no timing makes work."""
        working = [press.defense for press in self.presses]
        return [each for each in _DEFENSES if each not in working]


@dataclass
class _Stops:
    """A goal for an experiment: this defence stops the blow."""

    defense: Defense

    result: ClassVar[str] = "stops the blow"

    def judge(self, trace: Trace, moved: Command, *, is_over: bool) -> bool | None:
        events = (each.entry for each in trace.seen)
        if any(isinstance(e, DefenseSucceeded) and e.defense == self.defense for e in events):
            return True
        return False if is_over else None


def blows_of(start: Rehearsal) -> tuple[list[ChartedBlow], bool]:
    """Return the first `MAX_BLOWS` blows, and whether there are more."""
    contacts = list(islice(iter(start.copy().next_contact, None), MAX_BLOWS + 1))
    before, blows = start.copy(), []
    # Far enough ahead of a blow to find the earliest press that is too early.
    lengths = (length for button in BUTTONS for length in press_lengths(start, button))
    within = max(lengths, default=0) + FLICKS_PER_FRAME
    for contact in contacts[:MAX_BLOWS]:
        before.run_to(max(contact.flicks - within + 1, 0))
        presses = [press for each in _DEFENSES for press in _presses(before, contact, each, within)]
        at = Time.from_flicks(contact.flicks)
        pattern = start.world.content[Pattern][contact.pattern]
        hit_stop = ZERO if contact.strike.projectile else pattern.hit_stop
        blows.append(ChartedBlow(contact.pattern, at, presses, pattern.reach, hit_stop))
    return blows, len(contacts) > MAX_BLOWS


def _presses(before: Rehearsal, blow: Contact, defense: Defense, within: int) -> Iterator[Press]:
    log = _defended(before, blow, defense, blow.flicks).log
    press = next(entry for entry in log if isinstance(entry, Defend))
    experiment = Experiment(Stretch(before.world, log, blow.flicks))
    timing = experiment.timing(press, _Stops(defense), blow.flicks, within, [PLAYER])
    for start, until in timing.spans:
        # A span starts and ends one flick after the round time at which the rules change.
        first, last = (Time.from_flicks(max(each.flicks - 1, 0)) for each in (start, until))
        after = _defended(before, blow, defense, last.flicks)
        costs, chip_damage = _losses(after)
        punish = _punish_time(after)
        may_be_earlier = start == timing.tried.start
        yield Press(defense, first, last, punish, may_be_earlier, costs, chip_damage)


def _losses(trial: Rehearsal) -> tuple[dict[str, float], float]:
    """Return what the press and the blow took from the player's attributes, and from its health."""
    effects: set[int] = set()
    costs: dict[str, float] = {}
    damage: float = 0
    for entry in trial.log:
        if not (isinstance(entry, Command) or entry.cause in effects):
            continue
        effects.add(entry.seq)
        if entry.entity == PLAYER and isinstance(entry, AttributeChanged) and entry.amount < 0:
            costs[entry.attribute] = costs.get(entry.attribute, 0) - entry.amount
        elif entry.entity == PLAYER and isinstance(entry, Damaged):
            damage += entry.amount
    return costs, damage


def _defended(before: Rehearsal, blow: Contact, defense: Defense, pressed: int) -> Rehearsal:
    trial = before.copy()
    trial.run_to(pressed)
    trial.send(Defend(PLAYER, BUTTON_OF[defense]))
    trial.run_to(blow.flicks)
    trial.send(blow.strike)
    return trial


def _punish_time(after: Rehearsal) -> Time:
    """Run on from a blow. Return the time until the boss winds up or is free."""
    began, foe = after.now, after.world.entities[BOSS]
    player = after.world.entities[PLAYER]
    stopped = 0
    while foe[Executor].cast or foe[Stagger].is_staggered:
        after.log.clear()
        is_paused, since = player.clock.is_paused(WHOLE_ENTITY), after.now
        is_running = after.step(began + _LONGEST_PUNISH)
        if is_paused:
            stopped += after.now - since
        if not is_running or any(isinstance(entry, WindupStarted) for entry in after.log):
            break
    return Time.from_flicks(after.now - began - stopped)
