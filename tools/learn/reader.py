"""Reads one run's entries into actors and spans."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from ...channels.core import builtin
from ...channels.core.entry import Entry, UnknownEntry, is_input
from ...channels.core.traits import Labels, filled, traits_of
from ...projections.core.timing import LINES_DROPPED
from .grid import Rate, rate_of
from .relations import relate
from .spans import EVENT_SPAN, SAMPLE, Actor, Press, Span

_BOOKKEEPING = (*builtin.COMMANDS, *builtin.EVENTS)


class Reader:
    """Adds a run to the actors, and to the spans by `Place`, of the runs before it."""

    def __init__(
        self,
        run: str,
        actors: list[Actor],
        spans: defaultdict[tuple[str, str, str, str], list[Span]],
    ) -> None:
        self._run, self._all_actors, self._spans = run, actors, spans
        self._first_actor = len(actors)
        self._actors: dict[str, Actor] = {}
        self._kinds: dict[str, str] = {}
        self._stays: defaultdict[str, dict[str, Span]] = defaultdict(dict)
        self._events: dict[tuple[str, str], Span] = {}
        self._labels: dict[tuple[str, ...], str] = {}
        """By entity and machine, or by those and a state."""
        self._numbered: list[tuple[int, int]] = []

    def read(self, entries: Iterable[Entry]) -> Rate | None:
        """Take a run in, and return its rate if anything happened in it."""
        handlers: dict[type[Entry], Callable[[Any], None]] = {
            builtin.Transitioned: self._on_transitioned,
            builtin.ObservedFrame: self._on_frame,
            builtin.ObservedInput: self._on_host_input,
            builtin.HostInput: self._on_host_input,
            builtin.MachineStarted: lambda event: self._change(event, event.state),
            builtin.MachineStopped: lambda event: self._change(event, ""),
            builtin.Spawned: self._on_spawned,
            builtin.Despawned: self._on_despawned,
            builtin.ObservedLabel: self._on_label,
            builtin.ObservedFields: self._on_fields,
            builtin.ObservedScene: lambda event: self._end_scene(event.flicks),
            builtin.Cue: lambda event: self._add_event(event, event.name),
            UnknownEntry: self._on_unknown,
        }
        entry = None
        for entry in entries:
            handler = handlers.get(entry.__class__)
            if handler is None:
                handler = handlers[entry.__class__] = self._handler_of(entry)
            handler(entry)
        self._end_scene(entry.flicks if entry else 0)
        actors = self._all_actors[self._first_actor :][:SAMPLE]
        times = (each.starts[:SAMPLE] + each.press_times[:SAMPLE] for each in actors)
        instants = sorted(set(chain.from_iterable(times)))[:SAMPLE]
        return rate_of(self._numbered, instants) if len(instants) > 1 else None

    def _handler_of(self, entry: Entry) -> Callable[[Any], None]:
        if isinstance(entry, _BOOKKEEPING):
            return lambda _: None
        tag = entry.type
        if is_input(entry):
            return lambda command: self._add_press(command, tag)
        labels = traits_of(entry.__class__, Labels)

        def on_event(event: Entry) -> None:
            self._add_event(event, tag, event.details())
            for trait in labels:
                self._on_labels(event, trait)

        return on_event

    def _actor(self, entity: str) -> Actor:
        actor = self._actors.get(entity)
        if actor is None:
            kind = self._kinds.get(entity, entity or "world")
            actor = self._actors[entity] = Actor(len(self._all_actors), self._run, entity, kind)
            self._all_actors.append(actor)
        return actor

    def _on_frame(self, event: builtin.ObservedFrame) -> None:
        if len(self._numbered) < SAMPLE:
            self._numbered.append((event.number, event.flicks))

    def _on_spawned(self, event: builtin.Spawned) -> None:
        self._actor(event.entity).kind = self._kinds[event.entity] = event.kind

    def _on_despawned(self, event: builtin.Despawned) -> None:
        for machine, stay in self._stays.pop(event.entity, {}).items():
            self._close(stay, event.flicks, "", event.seq)
            self._labels.pop((event.entity, machine), None)

    def _on_label(self, event: builtin.ObservedLabel) -> None:
        self._labels[event.entity, event.machine] = event.label

    def _on_fields(self, event: builtin.ObservedFields) -> None:
        spans = self._actor(event.entity).spans
        if spans and spans[-1].seq == event.cause and not spans[-1].machine:
            spans[-1].fields = (spans[-1].fields or {}) | event.fields

    def _on_labels(self, event: Entry, trait: Labels) -> None:
        label = filled(trait.label, event)
        self._labels |= {(event.entity, trait.machine, state): label for state in trait.states}
        # Rules announce a state after they have entered it.
        stay = self._stays[event.entity].get(trait.machine)
        if stay and stay.start == event.flicks and stay.name in trait.states:
            stay.label = label

    def _on_transitioned(self, event: builtin.Transitioned) -> None:
        if not event.internal:
            self._change(event, event.dest)

    def _on_host_input(self, command: builtin.HostInput) -> None:
        # One with values is an axis, and no button.
        if not command.values:
            self._add_press(command, command.action)

    def _on_unknown(self, entry: UnknownEntry) -> None:
        if entry.stored_type == LINES_DROPPED:
            self._end_scene(entry.flicks)
        elif entry.is_command:
            self._add_press(entry, entry.stored_type)
        else:
            self._add_event(entry, entry.stored_type, entry.fields)

    def _add_press(self, command: Entry, name: str) -> None:
        actor = self._actor(command.entity)
        actor.presses.append(Press(name, command.seq, command.flicks))
        actor.press_times.append(command.flicks)

    def _add_event(self, event: Entry, name: str, fields: dict[str, Any] | None = None) -> None:
        actor, at = self._actor(event.entity), event.flicks
        earlier = self._events.get((event.entity, name))
        if earlier:
            earlier.end = max(min(earlier.end, at - 1), earlier.start)
            earlier.again = at
        span = Span(name, "", "", actor.index, event.seq, at, at + EVENT_SPAN, "", 0, actor.state)
        span.fields = fields or None
        self._events[event.entity, name] = span
        self._spans[actor.kind, "", "", name].append(span)
        actor.spans.append(span)
        actor.starts.append(at)

    def _change(self, event: Any, state: str) -> None:
        entity, machine, at = event.entity, event.machine, event.flicks
        stays = self._stays[entity]
        stay = stays.pop(machine, None)
        if stay:
            self._close(stay, at, state, event.seq)
        if state:
            actor, labels, label = self._actor(entity), self._labels, ""
            if labels:
                label = labels.get((entity, machine)) or labels.get((entity, machine, state), "")
            tag, last = (stay.machine, stay.name) if stay else (builtin.machine_tag(machine), "")
            stay = Span(state, tag, label, actor.index, event.seq, at, previous=last)
            stays[machine], actor.state = stay, state
            actor.spans.append(stay)
            actor.starts.append(at)

    def _close(self, stay: Span, at: int, state: str | None, seq: int) -> None:
        stay.end, stay.next, stay.end_seq = at, state, seq
        kind = self._all_actors[stay.actor].kind
        self._spans[kind, stay.machine, stay.label, stay.name].append(stay)

    def _end_scene(self, at: int) -> None:
        """The log does not show how what is under way ended, so nothing reaches across."""
        for stays in self._stays.values():
            for stay in stays.values():
                self._close(stay, at, None, 0)
        for span in self._events.values():
            span.end = min(span.end, at)
        for actor in self._actors.values():
            actor.until = at
        relate(list(self._actors.values()))
        self._stays.clear()
        self._events.clear()
        self._actors.clear()
