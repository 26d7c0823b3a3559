"""Returns again and again to a world that reached something new, and plays on from there."""

from collections.abc import Callable, Iterable
from random import Random

from ...base.errors import InputError
from ...channels.core.builtin import Refused
from ...channels.core.entry import Command
from .archive import FeatureArchive
from .experience import Experience, others_named
from .looks import Looks, StepLook, states_in
from .moves import Moves
from .playtest import Playtest

MAX_COMMANDS = 2000
"""How many commands a search adds to the scenario's, in any one script."""
STEPS_PER_SNAPSHOT = 100
STEPS_BEFORE_SPAWNING = (4000, 4000, 4000, 30_000)
"""The scenario's own entities come first, as each further one draws the search away from them."""
UPDATES_PER_TIMER = 12
"""With a host each update is a step, so a wait may take this many times as many."""


class Search:
    """All that it does follows from its `random`. Each call raises `Failure` at a problem, or
    `NotStateError` if it meets state that cannot be copied.

    `after_step` is called with the playtest, after each command and each instant of timers.
    """

    def __init__(
        self,
        playtest: Playtest,
        random: Random,
        moves: Moves,
        experience: Experience,
        after_step: Callable[[Playtest], None] | None = None,
    ) -> None:
        self.playtest = playtest
        """The one that is being played."""
        self.archive = FeatureArchive(random)
        self.steps = 0
        self._random = random
        self._moves = moves
        self._experience = experience
        self._after_step = after_step
        self._looks: Looks = {}
        self._snapshots = 0
        self._steps_before_spawning = random.choice(STEPS_BEFORE_SPAWNING)

    def play_scenario(self) -> None:
        """The search can branch off at any instant of the scenario, once its commands are in."""
        playtest, start = self.playtest, self.playtest.start
        self._experience.note_entries(playtest.world, playtest.latest)
        times = [*(at for at, _ in start.script), start.end]
        if playtest.is_hosted:
            self.keep_world()
        self._advance(times[0], None, is_kept=False)
        for (at, command), then in zip(start.script, times[1:], strict=True):
            playtest.try_command(command)
            self._moves.remember(command, playtest.latest, is_new=True)
            self._experience.note_entries(playtest.world, playtest.latest)
            if playtest.outcome:
                self._experience.note_accepted(playtest.world, command, ())
            if then > at:
                self.keep_world()
                self._advance(then, None)
        self.keep_world()
        if self.archive.is_empty:
            raise InputError("the scenario begins with what the search is to avoid")
        playtest.take_snapshot()
        self.steps = 0

    def keep_world(self) -> None:
        """Look at the whole world as it is now, so that the search can branch off from it."""
        self._visit(list(self.playtest.world.entities))

    def play_burst(self, steps: int) -> None:
        """Play a few commands on a copy of a kept world. `steps` is the limit for all bursts."""
        kept, self._looks = self.archive.pick()
        playtest = self.playtest = kept.copy()
        longest = len(playtest.start.script) + MAX_COMMANDS
        self.steps += 1
        may_spawn = self.steps > self._steps_before_spawning
        for move in self._moves.burst(playtest, may_spawn=may_spawn):
            if self.steps >= steps or playtest.length >= longest or playtest.is_spoilt:
                return
            if isinstance(move, Command):
                self._send(move)
            elif move > playtest.world.flicks:
                # Most waits are cut short, or a busy world's timers would use up all the steps.
                most = int(5 * self._random.paretovariate(1.2))
                most *= UPDATES_PER_TIMER if playtest.is_hosted else 1
                self._advance(move, min(most, steps - self.steps))

    def _send(self, command: Command) -> None:
        playtest = self.playtest
        playtest.try_command(command)
        entries, world = playtest.latest, playtest.world
        self.steps += 1
        self._experience.note_entries(world, entries)
        if len(entries) == 2 and isinstance(entries[1], Refused):
            self._moves.note_refusal(entries[1])
            if not playtest.is_spoilt:
                self._keep_if_new(())
        else:
            if playtest.outcome:
                states = states_in(self._looks, command.entity)
                self._experience.note_accepted(world, command, states)
                self._experience.note_attack(playtest, command.entity)
            is_new = self._visit(others_named(world, command))
            self._moves.remember(command, entries, is_new=is_new)
        if self._after_step:
            self._after_step(playtest)

    def _advance(self, flicks: int, most: int | None, *, is_kept: bool = True) -> None:
        playtest = self.playtest
        last = None if most is None else self.steps + most
        while playtest.world.flicks < flicks and self.steps != last:
            stop = playtest.next_stop(flicks)
            owners = playtest.world.due_at(stop)
            playtest.advance_to(stop)
            self.steps += bool(owners or playtest.is_hosted)
            if owners or playtest.latest:
                self._experience.note_entries(playtest.world, playtest.latest)
                if len(owners) == 1:
                    self._experience.note_attack(playtest, owners[0])
                if is_kept:
                    self._visit(owners, is_timer=True)
                if self._after_step:
                    self._after_step(playtest)

    def _visit(self, named: list[str], *, is_timer: bool = False) -> bool:
        """Say whether the latest step, which may have changed these, reached something new."""
        playtest = self.playtest
        if playtest.is_spoilt:
            return False
        changed = dict.fromkeys(("", *named, *[entry.entity for entry in playtest.latest]))
        is_new = self._keep_if_new(changed, is_timer)
        if is_new or self._random.random() < 0.5 / STEPS_PER_SNAPSHOT:
            self._take_snapshot()
        return is_new

    def _keep_if_new(self, changed: Iterable[str], is_timer: bool = False) -> bool:
        look = StepLook(self.playtest, self._looks, changed, self._experience, is_timer)
        return self.archive.visit(self.playtest, self._looks, look.features)

    def _take_snapshot(self) -> None:
        """A snapshot holds all content and entities, so a larger game gets fewer of them."""
        if self._snapshots < 50 + self.steps // STEPS_PER_SNAPSHOT:
            world = self.playtest.world
            items = sum(map(len, world.content.sections.values()))
            self._snapshots += 1 + (items + 4 * len(world.entities)) // 25
            self.playtest.take_snapshot()
