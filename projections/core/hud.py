"""The HUD: a row for each entity, with its machines' states and the panels that systems declare."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ...base.timing import Time, TimeLike
from ...channels.core import builtin
from ...channels.core.clock import Clock
from ...channels.core.codec import tag_of
from ...channels.core.entry import Entry
from ...channels.core.handlers import handlers_for, on
from .clocked import Clocked
from .panel import Chip, HudRow, Meter, Panel
from .projection import Composite, Handler


class Card(Struct):
    """One row of the HUD, as the terminal and the viewer draw it."""

    entity: str
    kind: str
    meters: list[Meter]
    chips: list[Chip]


class BaseHud(Composite, Clocked, tag="hud"):
    """A HUD with no panels. `game.views.hud` has those of a game's systems."""

    rows: dict[str, HudRow[Any]] = {}
    shared_panels: dict[str, Any] = {}
    clocks: dict[str, Clock] = {}

    def show(self, at: Time) -> dict[str, Any]:
        """Return each entity's `kind`, its panels' keys and its `states`."""
        rows = {}
        for entity, row in self.rows.items():
            shown = {"kind": row.kind}
            for panel in self._panels_of(row):
                shown |= panel.show(at)
            rows[entity] = shown | {"states": row.states}
        return rows

    def view_of(self, entity: str, at: TimeLike | None = None) -> Any:
        """Return one row of `view` without working out the rest, or None if there is none."""
        rows = {entity: self.rows[entity]} if entity in self.rows else {}
        return replace(self, rows=rows).view(at).get(entity)

    def card(self, entity: str, at: Time, rest_states: Mapping[str, str]) -> Card:
        """Return a row's meters and chips. Beside a panel's chips, a machine at rest gets none."""
        row = self.rows[entity]
        widgets = [widget for panel in self._panels_of(row) for widget in panel.widgets(at)]
        chips = [widget for widget in widgets if isinstance(widget, Chip)]
        states = [
            Chip(f"{machine}: {state}", "quiet" if chips else "plain")
            for machine, state in row.states.items()
            if not (chips and state == rest_states.get(machine.partition("[")[0]))
        ]
        meters = [widget for widget in widgets if isinstance(widget, Meter)]
        return Card(entity, row.kind, meters, [*chips, *states])

    def _panels_of(self, row: HudRow[Any]) -> Iterator[Panel]:
        for part in self._part_classes:
            panel = row.panels.get(tag := part.__struct_config__.tag)
            if panel is None and part.fits(row):
                panel = self.shared_panels.get(tag) or part()
            if panel is not None:
                panel.row, panel.clock = row, self.clock_of(row.entity)
                yield panel

    @classmethod
    def _fields_for(cls, part: Any) -> dict[str, Any]:
        return {"rows": dict[str, HudRow[part]], "shared_panels": dict[str, part]}

    @classmethod
    def _part_handlers(cls, part: type[Panel], kind: type[Entry]) -> Iterator[Handler]:
        tag, methods, is_shared = tag_of(part), handlers_for(kind, part), part.is_shared

        def pass_on(self: BaseHud, entry: Entry) -> None:
            entity = entry.entity
            if (row := self.rows.get(entity)) is None:
                # The entity is gone or not yet there, or else it is the world.
                row = HudRow(entity, "")
                if isinstance(entry, builtin.Spawned):
                    row = self._new_row(entry)
                elif not (entity or is_shared):
                    self.rows[entity] = row
            panels = self.shared_panels if is_shared else row.panels
            if (panel := panels.get(tag)) is None:
                panel = panels[tag] = part()
            panel.row, panel.clock = row, self.clock_of(entity)
            for method in methods:
                method(panel, entry)

        if methods:
            yield pass_on

    @on(builtin.Spawned)
    def _new_row(self, event: builtin.Spawned) -> HudRow[Any]:
        return self.rows.setdefault(event.entity, HudRow(event.entity, event.kind, event.section))

    @on(builtin.Despawned)
    def _drop_row(self, event: builtin.Despawned) -> None:
        self.rows.pop(event.entity, None)

    @on(builtin.Transitioned)
    def _move_state(self, event: builtin.Transitioned) -> None:
        try:
            self.rows[event.entity].states[event.machine] = event.dest
        except KeyError:
            # A machine of the world has no row.
            return

    @on(builtin.MachineStarted)
    def _add_state(self, event: builtin.MachineStarted) -> None:
        if row := self.rows.get(event.entity):
            row.states[event.machine] = event.state

    @on(builtin.MachineStopped)
    def _drop_state(self, event: builtin.MachineStopped) -> None:
        if row := self.rows.get(event.entity):
            row.states.pop(event.machine, None)
