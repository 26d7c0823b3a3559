"""Compiles a machine's table, once `transitions` has read it.

The order of callbacks is the library's, and a property test holds the two equal.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from enum import Enum
from inspect import isfunction
from typing import Any, NamedTuple

from transitions.core import listify

from ....base.errors import DeclarationError, did_you_mean
from ....base.timing import Time, to_flicks
from ....channels.core.codec import tag_of
from ....channels.core.declared import declared
from ....channels.core.handlers import is_marked
from .callbacks import (
    NO_ARGUMENTS,
    Arguments,
    Callback,
    Running,
    TimerAction,
    name_of,
    resolve_callback,
)
from .history import possible_states
from .left_out import STATE_HOOKS
from .reader import PARALLEL, Reader, name_or_member, rows_in
from .table import AUTOMATIC, SEPARATOR, Condition, Edge, History, StateNode, StateTable, Transition


class _Row(NamedTuple):
    """A transition, and how deep the state lies in whose own table it was written."""

    edge: Edge
    depth: int
    written: Any


def compile_table(machine: type[Any], base: type[Any]) -> StateTable:
    """Compile the table of a class that derives from the framework's `base`."""
    return _Compiler(machine, base, Reader(machine, base)).compile()


class _Compiler:
    def __init__(self, machine: type[Any], base: type[Any], reader: Reader) -> None:
        self.machine = machine
        self.base = base
        self.reader = reader
        self.table = StateTable(machine.__name__)
        self.written: dict[StateNode, Any] = {}
        self.used: set[str] = set()
        self.unwritten_hooks: list[str] = []

    def compile(self) -> StateTable:
        table = self.table
        self._add_nodes(self.reader.states, None)
        scopes: list[tuple[StateNode | None, Any]] = [(None, self.reader), *self.written.items()]
        names = (name for _, scope in scopes for name in scope.events)
        table.triggers = {name: self.reader.fired_by.get(name) for name in names}
        for node, state in self.written.items():
            self._fill(node, state)
        rows = [row for node, scope in scopes for row in self._rows(node, scope)]
        table.edges = [row.edge for row in rows]
        table.prepare_event = self._callbacks(self._hook("prepare_event"))
        table.on_final = self._callbacks(self._hook("on_final"))
        table.finalize_event = self._callbacks(self._hook("finalize_event"))
        for node in self.written:
            self._link(node, rows)
        self._require_hooks_spelt_right()
        self._require_no_endless_loop()
        table.initial = self._initial(None, self.machine.initial).name
        table.refusals = dict(self.machine.refusals)
        table.buffers = self._buffers()
        keeps = declared(self.machine, "buffer_keeps", "all")
        if keeps not in ("all", "latest"):
            raise DeclarationError(
                f'{table.owner}.buffer_keeps is "all" or "latest", not {keeps!r}'
            )
        table.keeps_only_latest = keeps == "latest"
        return table

    def _require_no_endless_loop(self) -> None:
        for start in self.written:
            path, node = [], start
            while node.has_automatic_rows and node not in path:
                path.append(node)
                first = node.transitions[AUTOMATIC][0]
                if first.is_guarded or first.history:
                    break
                node = first.dest
            else:
                if node in path:
                    loop = " -> ".join(each.name for each in (*path[path.index(node) :], node))
                    raise DeclarationError(
                        f"{self.table.owner}: automatic rows with no guard loop for ever: {loop}"
                    )

    def _initial(self, parent: StateNode | None, written: Any) -> StateNode:
        names = [name_or_member(each) for each in listify(written)] or [*self.table.nodes][:1]
        where = self.machine.__name__ + (f", state {parent.name!r}" if parent else "")
        if len(names) > 1:
            raise DeclarationError(f"{where}: {PARALLEL}")
        name = names[0]
        if not isinstance(name, (str, Enum)):
            raise DeclarationError(f"{where}: initial is a state's name, not {name!r}")
        if parent is None:
            return self.table.resolve(name)
        return self.table.resolve(_within(parent, name.name if isinstance(name, Enum) else name))

    def _hook(self, name: str) -> list[Any]:
        """Return the callbacks that the class names for every trigger or transition."""
        return list(listify(getattr(self.machine, name, None)))

    def _buffers(self) -> dict[str, tuple[int, Callback | None]]:
        buffers, triggers = {}, self.table.triggers
        for key, length in dict(declared(self.machine, "buffers", {})).items():
            trigger = tag_of(key) if isinstance(key, type) else key
            where = f"{self.machine.__name__}.buffers"
            if trigger not in triggers:
                hint = did_you_mean(trigger, triggers)
                raise DeclarationError(f"{where}: there is no trigger {trigger!r}. {hint}")
            buffers[trigger] = self._length(length, where)
        return buffers

    def _add_nodes(self, states: Mapping[str, Any], parent: StateNode | None) -> None:
        for name, state in states.items():
            node = StateNode(_within(parent, name), is_final=state.final)
            node.member = state.value if isinstance(state.value, Enum) else None
            node.lineage = (*(parent.lineage if parent else ()), node)
            node.tags = state.tags | (parent.tags if parent else frozenset())
            self.table.tags |= node.tags
            self.table.nodes[node.name], self.written[node] = node, state
            if parent:
                parent.children.append(node)
            self._add_nodes(state.states, node)

    def _fill(self, node: StateNode, state: Any) -> None:
        where = f"{self.machine.__name__}, state {node.name!r}"
        if (state.timeout is None) != (not state.on_timeout):
            raise DeclarationError(f"{where}: timeout and on_timeout go together")
        if state.history not in (True, False, "deep"):
            raise DeclarationError(f'{where}: history is True or "deep", not {state.history!r}')
        if state.history and not node.children:
            raise DeclarationError(f"{where}: history is for a state with children")
        node.history = state.history
        node.initial = self._initial(node, state.initial) if _is_set(state.initial) else None
        node.on_enter = self._callbacks(self._with_method(state.on_enter, "on_enter", node))
        node.on_exit = self._callbacks(self._with_method(state.on_exit, "on_exit", node))
        node.on_final = self._callbacks(self._with_method(state.on_final, "on_final", node))
        if state.timeout is not None:
            self._add_timeout(node, state)

    def _with_method(self, written: list[Any], prefix: str, node: StateNode) -> list[Any]:
        method = f"{prefix}_{node.name.replace(SEPARATOR, '_')}"
        if not hasattr(self.machine, method):
            self.unwritten_hooks.append(method)
            return written
        return written if method in written else [*written, method]

    def _require_hooks_spelt_right(self) -> None:
        members = vars(self.machine)
        called = {name for m in members.values() if isfunction(m) for name in m.__code__.co_names}
        used = self.used | called
        for name, member in members.items():
            is_idle = name not in used and not is_marked(member)
            if is_idle and name.startswith(STATE_HOOKS):
                meant = get_close_matches(name, self.unwritten_hooks, n=1, cutoff=0.9)
                if meant:
                    raise DeclarationError(
                        f"{self.machine.__name__}.{name} names no state. Did you mean {meant[0]!r}?"
                    )

    def _add_timeout(self, node: StateNode, state: Any) -> None:
        name, group = node.name, tag_of(self.machine)
        callbacks = self._callbacks(state.on_timeout)

        def run_all(running: Running, arguments: Arguments) -> None:
            for callback in callbacks:
                callback(running, arguments)

        names = tuple(name_of(callback, "callback") for callback in state.on_timeout)
        run = callbacks[0] if len(callbacks) == 1 else run_all
        action = TimerAction(f"{name} timeout", run, names)
        self.table.timeouts[action.name] = action
        fixed, measure = self._length(state.timeout, f"{self.machine.__name__}'s timeout")

        def start_fixed(running: Running, _: Arguments) -> None:
            running.start_timer(name, fixed, action, NO_ARGUMENTS, group)

        def start_measured(running: Running, _: Arguments) -> None:
            delay = measure(running, NO_ARGUMENTS) if measure else None
            if delay is not None:
                running.start_timer(name, to_flicks(delay), action, NO_ARGUMENTS, group)

        node.start_timeout = start_measured if measure else start_fixed
        node.has_fixed_timeout = measure is None
        length = name_of(state.timeout, "a time") if measure else Time.from_flicks(fixed)
        node.timeout_label = f"after {length} / {', '.join(names)}"

    def _length(self, written: Any, where: str) -> tuple[int, Callback | None]:
        """Return a fixed length, or else the way to measure it when it is needed."""
        if callable(written) or str(written).partition(".")[0].isidentifier():
            return 0, resolve_callback(written, self.machine, self.base, ())
        return _flicks(written, where), None

    def _rows(self, scope: StateNode | None, holder: Any) -> Iterator[_Row]:
        for trigger, written in rows_in(holder):
            source = self.table.resolve(_within(scope, written.source))
            dest = written.dest and self.table.resolve(_within(scope, written.dest))
            guards = tuple(
                Condition(name_of(each.func, "guard"), self._callbacks([each.func])[0], each.target)
                for each in written.conditions
            )
            edge = Edge(trigger, source, dest or None, guards)
            yield _Row(edge, len(scope.lineage) if scope else 0, written)

    def _link(self, node: StateNode, rows: list[_Row]) -> None:
        mine = [row for row in rows if row.edge.source in node.lineage]
        # Inner tables go before outer ones, and within a table, inner states do.
        mine.sort(key=lambda row: (-row.depth, -len(row.edge.source.lineage)))
        prepared = set()
        for row in mine:
            trigger, group = row.edge.trigger, (row.depth, row.edge.source, row.edge.trigger)
            # `prepare_event` runs once for each state whose rows are tried.
            move = self._move(node, row, () if group in prepared else self.table.prepare_event)
            node.transitions[trigger] = (*node.transitions.get(trigger, ()), move)
            prepared.add(group)
        node.has_automatic_rows = AUTOMATIC in node.transitions

    def _move(self, node: StateNode, row: _Row, prepare_event: tuple[Callback, ...]) -> Transition:
        dest = row.edge.dest
        usual = self._move_to(dest and dest.innermost, node, row, prepare_event)
        left = tuple(state for state in node.lineage if state.history and state.name in usual.exits)
        if dest is None or not (left or any(state.history for state in dest.innermost.lineage)):
            return usual
        ends = possible_states(dest)
        variants = {end: self._move_to(end, node, row, prepare_event) for end in ends}
        return replace(usual, history=History(left, dest, variants))

    def _move_to(
        self, end: StateNode | None, node: StateNode, row: _Row, prepare_event: tuple[Callback, ...]
    ) -> Transition:
        left: tuple[StateNode, ...] = ()
        entered: tuple[StateNode, ...] = ()
        dest = row.edge.dest
        if dest and end:
            shared = sum(ancestor in node.lineage for ancestor in dest.lineage[:-1])
            # An inner table leaves everything below the state that holds it.
            kept = row.depth or shared
            left, entered = node.lineage[kept:][::-1], end.lineage[kept:]
        written = row.written
        own_prepare = self._callbacks(written.prepare)
        before = [*self._hook("before_state_change"), *written.before]
        after = [*written.after, *self._hook("after_state_change")]
        exits = (callback for state in left for callback in state.on_exit)
        # A timeout starts after on_enter, which may have set its length.
        entries = (c for state in entered for c in (*state.on_enter, state.start_timeout) if c)
        finals = self._on_final(entered[-1]) if entered and entered[-1].is_final else ()
        return Transition(
            dest=entered[-1] if entered else node,
            is_internal=not entered,
            is_guarded=bool(prepare_event or own_prepare or row.edge.conditions),
            prepare=(*prepare_event, *own_prepare),
            own_prepare=own_prepare,
            conditions=row.edge.conditions,
            leaving=(*self._callbacks(before), *exits),
            exits=frozenset(state.name for state in left),
            timeouts_ended=tuple(state.name for state in left if state.start_timeout),
            arriving=(*entries, *finals, *self._callbacks(after), *self.table.finalize_event),
        )

    def _on_final(self, node: StateNode) -> tuple[Callback, ...]:
        """A final state finishes each state that holds it, and then the machine."""
        own = (callback for state in reversed(node.lineage) for callback in state.on_final)
        return (*own, *self.table.on_final)

    def _callbacks(self, written: list[Any]) -> tuple[Callback, ...]:
        self.used.update(name_of(one, "") for one in written)
        return tuple(
            resolve_callback(one, self.machine, self.base, self.table.triggers) for one in written
        )


def _flicks(written: Any, where: str) -> int:
    try:
        flicks = to_flicks(written)
    except ValueError as error:
        raise DeclarationError(f"{where}: {error}") from None
    if flicks < 0:
        raise DeclarationError(f"{where}: {written!r} is negative")
    return flicks


def _is_set(initial: Any) -> bool:
    """An enum's member may be worth 0. `False` keeps a reused machine from setting its own."""
    return isinstance(initial, Enum) or bool(initial)


def _within(scope: StateNode | None, name: str) -> str:
    return f"{scope.name}{SEPARATOR}{name}" if scope else name
