"""Runs each command and each timer as one step, which is logged whole or not at all."""

from collections.abc import Callable
from functools import partial
from typing import cast

from ...channels.core.builtin import Despawned, Faulted, MachineStopped, Refused
from ...channels.core.entry import Command, Entry, Event
from ...channels.core.outcome import Outcome
from ...content.core.content import Content
from .entity import Entity
from .game import Game
from .machine import Machine
from .routing import Route
from .simulation import MOST_EVENTS_IN_A_STEP, Simulation
from .timers import Timer


class Stepper(Simulation):
    """A simulation with the calls that drive it, which rules have no use for."""

    def __init__(self, game: Game, content: Content, seed: int) -> None:
        super().__init__(game, content, seed)
        self.fault: Faulted | None = None
        for kind, channel in self._bus.items():
            channel.connect(partial(self._hear, game.handlers[kind]))

    def note(self, entry: Entry) -> None:
        """Log an entry that is part of no step, and that no rule hears."""
        self.entries.append(self.stamped(entry, entry.cause))
        self.seq += 1

    def take(self) -> list[Entry]:
        entries, self.entries = self.entries, []
        return entries

    def apply(self, command: Command) -> Outcome:
        """Run a well-formed command as one step. The command becomes the log's own."""
        before = self.seq
        self._last_allowed = before + 1 + MOST_EVENTS_IN_A_STEP
        self._command, self._refusal = command, None
        try:
            self.append(self.stamped(command, None))
            self.cause = before + 1
            self.attempt(self._for_rules(command))
            if self._unheard or self._dropped or self.timers.immediate:
                self._settle()
        except BaseException as error:
            self._fail(before, Faulted(command.entity, _named(error), command.to_dict()))
            raise
        finally:
            self.cause = self._command = None
        refused = cast("Refused | None", self._refusal)
        if refused is None:
            return Outcome(before + 1)
        return Outcome(before + 1, refused.reason, refused.margin)

    def advance_to(self, flicks: int, stop: Callable[[Timer], bool] | None = None) -> Timer | None:
        """Fire the timers that are due by then, each as one step. Return the one that stops it."""
        timers, timer, before = self.timers, None, self.seq
        # Around the whole loop, as Ctrl-C can come between two steps too.
        try:
            while (due := timers.next_due()) is not None and due <= flicks:
                self.flicks = due
                for timer in list(timers.instants[due]):
                    if timer.due != due:
                        continue
                    if stop is not None and stop(timer):
                        return timer
                    self._last_allowed = before + MOST_EVENTS_IN_A_STEP
                    self._fire(timer)
                    if self._unheard or self._dropped or timers.immediate:
                        self._settle()
                    before = self.seq
            self.flicks = flicks
        except BaseException as error:
            if timer is None:
                fault = Faulted("", _named(error))
            else:
                drops, cause = isinstance(error, Exception), timer.cause
                fault = Faulted(
                    timer.owner.id, _named(error), None, timer.label, drops, cause=cause
                )
            self._fail(before, fault)
            raise
        finally:
            self.cause = None
        return None

    def _fire(self, timer: Timer) -> None:
        owner = timer.owner
        owner._drop_timer(timer.key)
        self.cause = timer.cause
        timer.action.run(owner, timer.arguments)

    def _settle(self) -> None:
        unheard, immediate = self._unheard, self.timers.immediate
        fired = 0
        while True:
            if unheard:
                event = unheard.popleft()
                for listener in self._bus[event.__class__].listeners:
                    listener(event)
            elif self._dropped:
                self._drop_leavers()
            elif not immediate:
                return
            elif (fired := fired + 1) > MOST_EVENTS_IN_A_STEP:
                raise self._runaway([timer.label for timer in immediate])
            else:
                self._fire(immediate[0])

    def _hear(self, route: Route, event: Event) -> None:
        self.cause = event.seq
        if route.systems:
            route.systems.tell(self.root, event)
        if route.components and (entity := self.entities.get(event.entity)):
            route.components.tell(entity, event)

    def _drop_leavers(self) -> None:
        leavers, self._dropped = self._dropped, {}
        for leaver, self.cause in leavers.items():
            if isinstance(leaver, Entity):
                if self.entities.get(leaver.id) is leaver:
                    for component in list(leaver.components.values()):
                        leaver.release(component)
                    del self.entities[leaver.id]
                    self.emit(Despawned(leaver.id))
            elif leaver in self.components[type(leaver)]:
                leaver.entity.release(leaver)
                if isinstance(leaver, Machine):
                    self.emit(MachineStopped(leaver.id, leaver.label))

    def _fail(self, before: int, fault: Faulted) -> None:
        while self.entries and self.entries[-1].seq > before:
            self.entries.pop()
        self.seq = before
        self.note(fault)
        self.fault = fault


def _named(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return text.encode(errors="backslashreplace").decode()
