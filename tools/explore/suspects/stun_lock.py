"""Finds a loop of one entity's commands in which another never gets to act."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from ....base.timing import FLICKS_PER_FRAME, Time
from ....channels.core.builtin import Transitioned
from ....channels.core.entry import Command, Entry, is_input
from ..experience import others_named
from ..literals import is_number
from ..readings import Reading, changes
from .trial import LONGEST_PRESS, Finding, Plan, Trial, in_words, one_of_each_type

FEWEST_ROUNDS, QUICK_ROUNDS, THOROUGH_ROUNDS = 4, 8, 40
"""A loop must kill in no fewer than the first, or else last for as many as are tried."""
MAX_STOPS_TO_A_HIT = 6

_Move = tuple[str, str, str]
"""A transition's machine, source and trigger."""


class _Means(NamedTuple):
    """How a victim can act."""

    victim: str
    acts: Sequence[Command]
    """The commands that the attack has taken from it."""
    blows: Set[_Move] = frozenset()
    """With none of those, its transitions that hurt the attacker, as an enemy's timers make."""
    is_tried_each_frame: bool = False


class _Struggle(Trial):
    """The victim tries to act at each stop, before the attacker sends anything."""

    def __init__(self, trial: Trial, means: _Means) -> None:
        super().__init__(trial.playtest, trial.bench)
        self.stops_at_frames = means.is_tried_each_frame
        self.has_acted = False
        self.is_dead = False
        self._means = means

    def is_over(self) -> bool:
        return self.has_acted or self.is_dead

    def send(self, command: Command) -> bool:
        is_accepted = not self.is_over() and super().send(command)
        if is_accepted:
            self._struggle()
        return is_accepted

    def go_on(self, last: int) -> None:
        if self.world.next_due is None:
            last = min(last, self.world.flicks + FLICKS_PER_FRAME)
        super().go_on(last)
        self._struggle()

    def _struggle(self) -> None:
        self.has_acted = self._gets_to_act()
        self.is_dead = not self.has_acted and self.is_out(self._means.victim)

    def _gets_to_act(self) -> bool:
        victim, acts, blows, _ = self._means
        if blows & _moves_in(self.playtest.latest, victim):
            return True
        return any(Trial.send(self, command) for command in acts)


class _Escape(_Struggle):
    """The victim also sends its `others`, which the attack has left it, and may so get free.

    One for a menu or an emote is no act. One that affects another entity is, and so is one that
    moves the `body`: the machines that move when the victim recovers and acts.
    """

    def __init__(self, trial: Trial, means: _Means, others: list[Command], body: set[str]) -> None:
        super().__init__(trial, means)
        self._others = others
        self._body = body
        self._heard = 0
        self._own: set[int | None] = set()
        """The `seq` of each entry that stems from one of those commands."""

    def _gets_to_act(self) -> bool:
        if super()._gets_to_act():
            return True
        # A way out may take several, in one order.
        for command in self.bench.random.sample(self._others, len(self._others)):
            seq = self.world.seq
            is_accepted = Trial.send(self, command)
            if self.world.seq > seq:
                self._own.add(seq + 1)
            if is_accepted and super()._gets_to_act():
                return True
        for entry in self.log[self._heard :]:
            if entry.cause in self._own:
                self._own.add(entry.seq)
                if self._is_act(entry):
                    return True
        self._heard = len(self.log)
        return False

    def _is_act(self, entry: Entry) -> bool:
        if entry.entity != self._means.victim:
            return bool(entry.entity)
        if not isinstance(entry, Transitioned):
            return False
        return entry.machine in self._body and not entry.internal


def plan_stun_lock(trial: Trial) -> Plan | None:
    """Choose an attacker, a loop of its commands, and a victim."""
    actors, random = trial.actors(), trial.bench.random
    others = [name for name in trial.world.entities if name not in actors[:1]]
    if not (actors and others):
        return None
    attacks = trial.experience.attacks
    victims = [name for name in others if (actors[0], name) in attacks]
    if victims and random.random() < 0.6:
        victim = random.choice(victims)
        loop = _gist_of(attacks[actors[0], victim], random)
        loop += trial.draw_commands(actors[0], random.choice((0, 0, 1)))
    else:
        loop = trial.draw_commands(actors[0], random.choice((1, 2, 2, 3, 3, 4)))
        named = [name for command in loop for name in others_named(trial.world, command)]
        victim = random.choice(named or others)
    # A contact may be reported for the one who is hit.
    known = (command for each in trial.experience.commands_of(victim) for command in each)
    contacts = [c for c in known if actors[0] in others_named(trial.world, c) and not is_input(c)]
    if contacts and random.random() < 0.5:
        loop.insert(random.randint(1, len(loop)), random.choice(contacts))
    return Plan(victim, tuple(loop), is_paced=random.random() < 0.2, pick=random.randrange(1000))


def find_stun_lock(trial: Trial, plan: Plan, is_thorough: bool) -> Finding | None:
    """Play the loop once while the victim stands by, and then again while it tries to act.

    The control shows how soon the victim acts if the attacker stops after the first round.
    """
    victim, loop = plan.entity, plan.parts
    attacker = loop[0].entity
    trial.wait_out(MAX_STOPS_TO_A_HIT)
    if attacker == victim or trial.is_out(victim) or trial.has_ended(attacker):
        return None
    subject = ".".join(trial.world.entities[name].kind for name in (attacker, victim))
    before = trial.read([victim])
    answers = _answers(trial, victim, is_thorough)
    means = _play_first_round(trial, plan, answers)
    if means is None:
        return None
    began = trial.world.flicks
    means = means._replace(is_tried_each_frame=is_thorough)
    control, lock = _Struggle(trial, means), _Struggle(trial, means)
    control.wait_until(began + LONGEST_PRESS)
    if not control.has_acted:
        return None
    stun = control.world.flicks - began
    most = THOROUGH_ROUNDS if is_thorough else QUICK_ROUNDS
    period = stun - FLICKS_PER_FRAME if plan.is_paced else 0
    ends = _repeat(lock, loop, most, period)
    lasted = lock.world.flicks - began
    if lock.has_acted or lasted < (5 if is_thorough and not lock.is_dead else 1.5) * stun:
        return None
    if len(ends) < (FEWEST_ROUNDS if lock.is_dead else most):
        return None
    if lock.is_dead and is_thorough and _was_hurt(trial, lock, victim, before):
        return None
    body = {machine for machine, _, _ in _moves_in(control.log, victim)}
    others = [command for command in answers if command not in means.acts]
    for commands in _by_type_and_together(others):
        escape = _Escape(trial, means, commands, body)
        is_cut_short = len(_repeat(escape, loop, most, period)) < len(ends) and not escape.is_dead
        if escape.has_acted or is_cut_short or _has_left_a_mark(escape, lock, attacker):
            return None
    fate = "until it dies" if lock.is_dead else f"in {most} rounds, or {Time.from_flicks(lasted)}"
    message = f"While {attacker} repeats {in_words(loop)}, {victim} never gets to act {fate}."
    harmless = one_of_each_type(trial.accepted(others))
    if harmless:
        message += f" It can still {in_words(harmless)}, which does not help."
    script, end = list(trial.playtest.commands()), ends[FEWEST_ROUNDS - 1]
    for at, command in lock.playtest.commands()[len(script) :]:
        if at <= end and command in loop:
            # Of all that the victim tries, one press in each round is enough to show it.
            shown = [command, *means.acts[:1]] if command == loop[0] else [command]
            script += [(at, each) for each in shown]
    return lock.finding("stun_lock", subject, message)._replace(script=script, end=end)


def _gist_of(attacks: Sequence[list[Command]], random: Random) -> list[Command]:
    """Return an attack's last command, after those that most often come before such a one."""
    *earlier, blow = random.choice(attacks)
    alike = (attack for attack in attacks if attack[-1].type == blow.type)
    usual = Counter(tag for attack in alike for tag in dict.fromkeys(c.type for c in attack))
    del usual[blow.type]
    needed = dict(usual.most_common(random.choice((0, 1, 1, 1, 2))))
    return [*{each.type: each for each in earlier if each.type in needed}.values(), blow]


def _answers(trial: Trial, victim: str, is_thorough: bool) -> list[Command]:
    commands = trial.inputs_of(victim)
    if commands and is_thorough:
        commands += filter(trial.is_act, trial.bench.moves.made_up_for(victim, trial.world))
    # The first one is shown in the scenario.
    commands.sort(key=lambda command: not others_named(trial.world, command))
    return list({repr(each): each for each in commands}.values())


def _play_first_round(trial: Trial, plan: Plan, answers: list[Command]) -> _Means | None:
    """Go on to where the victim has lost its means to act. Return None if that does not come."""
    victim, loop = plan.entity, plan.parts
    unhurt = trial.copy()
    for command in loop:
        if not trial.press(command) or _has_no_pace(trial, command, victim):
            return None
    # To try all commands at each stop would cost much, so one of them tells when to.
    known = trial.inputs_of(victim)
    sample = list(islice(unhurt.accepted(known[plan.pick % (len(known) + 1) :]), 1))
    if not sample:
        blows = _blows(trial.copy(), victim, loop[0].entity)
        return _Means(victim, (), blows) if blows else None
    if all(each.can_act(sample) for each in chain([trial], trial.waiting(MAX_STOPS_TO_A_HIT))):
        return None
    still = list(trial.accepted(answers))
    return _Means(victim, list(unhurt.accepted(each for each in answers if each not in still)))


def _has_left_a_mark(escape: Trial, lock: Trial, attacker: str) -> bool:
    """A command may change the attacker's fields, and log nothing of it."""
    is_same_time = escape.world.flicks == lock.world.flicks
    return is_same_time and bool(changes(lock.read([attacker]), escape.read([attacker])))


def _by_type_and_together(commands: list[Command]) -> list[list[Command]]:
    """One command may spoil what another does, or be needed for it."""
    types = dict.fromkeys(map(type, commands))
    groups = [[each for each in commands if type(each) is kind] for kind in types]
    return [*groups, commands] if len(groups) > 1 else groups


def _has_no_pace(trial: Trial, command: Command, victim: str) -> bool:
    """If the rules let a blow land twice in one instant, then it is the game loop that times it."""
    again = trial.copy()
    if not again.send(command):
        return False
    is_logged = any(entry.entity == victim for entry in again.log)
    return is_logged or bool(changes(trial.read([victim]), again.read([victim])))


def _blows(trial: Trial, victim: str, attacker: str) -> set[_Move]:
    """Wait, and return the transitions with which the victim first does something to the other."""
    for _ in range(2 * MAX_STOPS_TO_A_HIT):
        due = trial.world.next_due
        if due is None:
            break
        is_own_doing, before = attacker in trial.world.due_at(due.flicks), trial.read([attacker])
        trial.go_on(min(due.flicks, trial.world.flicks + LONGEST_PRESS))
        moves = _moves_in(trial.playtest.latest, victim)
        if moves and not is_own_doing and changes(before, trial.read([attacker])):
            return moves
    return set()


def _moves_in(entries: Iterable[Entry], entity: str) -> set[_Move]:
    moves = (each for each in entries if isinstance(each, Transitioned))
    return {(each.machine, each.source, each.trigger) for each in moves if each.entity == entity}


def _repeat(lock: _Struggle, loop: Sequence[Command], most: int, period: int) -> list[int]:
    """Return when each round ended that was begun, with the first one, which is over already."""
    ends, next_round = [lock.world.flicks], lock.world.flicks
    while len(ends) < most:
        lock.wait_until(next_round)
        if not lock.press(loop[0]):
            break
        next_round = lock.world.flicks + period
        is_whole = all(map(lock.press, loop[1:]))
        ends.append(lock.world.flicks)
        if not is_whole:
            break
    return ends


def _was_hurt(trial: Trial, lock: Trial, victim: str, before: Reading) -> bool:
    """Any combo kills a victim who is weak enough."""
    kind = trial.world.entities[victim].kind
    whole = trial.experience.as_spawned.get((victim, kind), {})
    return any(
        is_number(old) and is_number(new) and new < old < whole.get(place, old)
        for place, (old, new) in changes(before, lock.read([victim])).items()
    )
