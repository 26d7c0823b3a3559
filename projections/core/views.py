"""All that a game's systems declare about reading its log, put together."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...channels.core.codec import tag_of
from ...channels.core.declared import require_declared
from ...channels.core.entry import Entry
from ...channels.core.traits import Lasts, Starts, declared_list, traits_of
from .explainer import Explainer
from .hud import BaseHud
from .invariant import Invariant
from .log_invariants import Connected, Ordered
from .panel import Panel
from .report import BaseReport, ReportSection
from .save import Save
from .span_invariants import Paired, Punctual

_PARTS = (Explainer, Invariant, Panel, ReportSection, Save)


class Views:
    """A game's HUD, report, saves, explainers and invariants. `game.views` is one."""

    def __init__(self, systems: Sequence[type], projections: Mapping[str, Any]) -> None:
        self._systems = systems
        listed_hud = projections.get(tag_of(BaseHud))
        is_extensible = isinstance(listed_hud, type) and issubclass(listed_hud, BaseHud)
        hud: Any = listed_hud if is_extensible else BaseHud
        self.hud: type[BaseHud] = hud.including(self._listed("panels", Panel))
        """The HUD, with the panels of every system."""
        self.report = BaseReport.including(self._listed("reports", ReportSection))
        """The report, with the sections of every system."""
        self.saves: tuple[type[Save], ...] = self._listed("saves", Save)
        self.explainers: tuple[type[Explainer], ...] = self._listed("explainers", Explainer)
        self._invariants: tuple[type[Invariant], ...] = self._listed("invariants", Invariant)
        self.rest_states = self._merged("rest_states")
        """By a machine's tag, the state in which it does nothing."""
        self.state_colors = self._merged("state_colors")
        """By a state's name, its CSS colour in the viewer."""
        self.projections = dict(projections)
        """By tag: those that the game lists, its HUD if that has panels, and its saves."""
        if is_extensible or (listed_hud is None and self.hud is not BaseHud):
            self.projections[tag_of(BaseHud)] = self.hud
        for save in self.saves:
            self.projections.setdefault(tag_of(save), save)

    def invariants(self, types: Iterable[type[Entry]]) -> list[type[Invariant]]:
        """Return the invariants that have something to check in a log of these entry types."""
        types = list(types)
        found: list[type[Invariant]] = [Ordered, Connected]
        for invariant, trait in ((Paired, Starts), (Punctual, Lasts)):
            if any(traits_of(kind, trait) for kind in types):
                found.append(invariant)
        for each in self._invariants:
            # Every log has the built-in types, so those say nothing about a system.
            own = tuple(kind for kind in each.entry_types() if not _is_built_in(kind))
            if not own or any(issubclass(kind, own) for kind in types):
                found.append(each)
        return found

    def _listed(self, name: str, base: type) -> tuple[Any, ...]:
        lists = (
            declared_list(system, name, base, classes=True, kin=_PARTS) for system in self._systems
        )
        kinds = tuple(dict.fromkeys(kind for listed in lists for kind in listed))
        for kind in kinds:
            require_declared(kind)
        return kinds

    def _merged(self, name: str) -> dict[str, str]:
        """Any other value with this name is the system's own, and declares nothing."""
        maps = (getattr(system, name, None) for system in self._systems)
        items = (item for each in maps if isinstance(each, Mapping) for item in each.items())
        return {key: value for key, value in items if type(key) is type(value) is str}


def _is_built_in(kind: type[Entry]) -> bool:
    return kind.__module__.startswith(Entry.__module__.rpartition(".")[0])
