"""A game: a name, and a list of systems and projections."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

from ...base.errors import DeclarationError, InputError, did_you_mean
from ...channels.core.builtin import COMMANDS, ObservedInput
from ...channels.core.codec import tag_of
from ...channels.core.declared import require_declared, require_storable
from ...channels.core.entry import Command, Entry
from ...channels.core.handlers import INVARIANT, marked
from ...channels.core.registry import Registry
from ...content.core.catalog import Catalog
from ...content.core.content import Content
from ...content.core.document import Document
from ...content.core.findings import Finding
from ...content.core.loader import Source, inspect_content
from ...content.core.names import COMMAND_TYPES, KINDS
from ...content.core.schema import Schema
from ...projections.core.invariant import Invariant
from ...projections.core.projection import Projection
from ...projections.core.views import Views
from .blueprint import Blueprint
from .component import Component
from .context import Declarations, SystemMethod
from .declarations import listed, require_fit_for_game
from .dispatch import CommandPlan
from .machine import Machine
from .routing import Route
from .stage import Stage
from .system import PLUGIN, SPAWNS, System
from .table.diagram import mermaid


class Game:
    """A game's rules and projections.

    `systems` may also hold bare machines. Each can then be spawned, with its tag as the kind.
    Raises `DeclarationError` for a mistake in a class or a table.
    """

    def __init__(
        self,
        name: str,
        systems: Iterable[type[Component]],
        projections: Iterable[type[Any]] = (),
        *,
        version: str = "1",
        invariants: Iterable[type[Any]] = (),
        host: type[Any] | None = None,
        bot: type[Any] | None = None,
    ) -> None:
        if not isinstance(name, str):
            raise DeclarationError(
                f'a game takes its name first, as in Game("duel", ...): {name!r}'
            )
        if not all(isinstance(each, type | None) for each in (host, bot)):
            raise DeclarationError("a game takes the classes of its host and its bot, not objects")
        self.name = name
        self.invariants = _by_tag(listed("invariants", invariants, Invariant))
        self.version = str(version)
        self.listed = listed("systems", systems, Component)
        self._listed_projections = _by_tag(listed("projections", projections, Projection))
        listed_systems = (kind for kind in self.listed if issubclass(kind, System))
        self.systems = tuple(_with_requirements([Stage, *listed_systems]))
        if host is None:
            host = _default(self.systems, "default_host")
            bot = bot or _default(self.systems, "default_bot")
        self.host = host
        """The `Host` class with which tools work out moves and contacts, if it has one."""
        self.bot = bot
        """The `Bot` class that plays in `simulate`, if it has one."""
        self.views = Views(self.systems, self._listed_projections)
        """The HUD, report, saves, explainers and invariants that its systems declare."""
        self.projections = self.views.projections
        """The projection classes by tag, which `hitstop state` and scenarios see."""
        for kind in (*self.views.classes, *self.invariants.values()):
            require_fit_for_game(kind)
        self.bare = _by_tag(kind for kind in self.listed if not issubclass(kind, System))
        parts = (part for system in self.systems for part in system.components)
        rules = _by_tag([*self.systems, *parts, *self.bare.values()])
        for kind in rules.values():
            require_fit_for_game(kind)
        self.blueprints = {
            tag: Blueprint(kind, Machine if issubclass(kind, Machine) else Component)
            for tag, kind in rules.items()
        }
        every = self.blueprints.values()
        self.with_invariants = [kind for kind in rules.values() if marked(kind, INVARIANT)]
        """The components and systems that have an `@invariant` method."""
        types = [kind for blueprint in every for kind in blueprint.entry_types()]
        for kind in types:
            require_fit_for_game(kind)
        self.registry = Registry((*COMMANDS, *types))
        self.commands = {
            tag_of(kind): kind
            for kind in self.registry
            if issubclass(kind, Command) and kind is not ObservedInput
        }
        self.spawners: dict[str, list[SystemMethod]] = {}
        self.plugins: dict[str, dict[str, SystemMethod]] = {}
        self.catalog = self._catalog()
        by_class = {blueprint.kind: blueprint for blueprint in every}
        self.declared = Declarations(
            by_class, _subclasses(by_class), self.bare, self.spawners, self.plugins
        )

    def __repr__(self) -> str:
        return f"<Game {self.name!r} {self.version}>"

    def extend(
        self,
        name: str,
        systems: Iterable[type[Component]] = (),
        projections: Iterable[type[Any]] = (),
        *,
        version: str = "1",
        invariants: Iterable[type[Any]] = (),
        host: type[Any] | None = None,
        bot: type[Any] | None = None,
    ) -> "Game":
        """Return a game with all that this one has, and more.

        Raises `DeclarationError` for a mistake in a class or a table, as `Game` does.
        """
        return Game(
            name,
            (*self.listed, *listed("systems", systems, Component)),
            (*self._listed_projections.values(), *listed("projections", projections, Projection)),
            version=version,
            invariants=(*self.invariants.values(), *listed("invariants", invariants, Invariant)),
            host=host or self.host,
            bot=bot or self.bot,
        )

    # A program that only reads a log needs none of the next four.
    @cached_property
    def handlers(self) -> dict[type[Entry], Route]:
        """For the engine: where each type of entry goes."""
        return {kind: Route.of(kind, self.blueprints.values()) for kind in self.registry}

    @cached_property
    def plans(self) -> dict[type[Command], CommandPlan]:
        """For the engine: how each type of command is applied."""
        every, commands = self.blueprints.values(), self.commands.values()
        return {kind: CommandPlan.of(kind, self.handlers[kind], every) for kind in commands}

    @cached_property
    def heard(self) -> frozenset[type[Entry]]:
        """For the engine: the types that some rule handles."""
        return frozenset(kind for kind, to in self.handlers.items() if to.systems or to.components)

    @cached_property
    def folded(self) -> frozenset[type[Entry]]:
        """For the engine: the types that some projection handles."""
        every = self.projections.values()
        return frozenset(kind for kind in self.registry if any(p.handles(kind) for p in every))

    @property
    def machines(self) -> dict[str, type[Machine]]:
        """The machine classes, by tag."""
        kinds = ((tag, blueprint.kind) for tag, blueprint in self.blueprints.items())
        return {tag: kind for tag, kind in kinds if issubclass(kind, Machine)}

    @property
    def rule_classes(self) -> tuple[type[Any], ...]:
        """The systems, components, entry types and schemas: all whose code decides a run."""
        components = (blueprint.kind for blueprint in self.blueprints.values())
        return (*components, *self.registry, *self.catalog.schemas.values())

    def load_content(self, source: Source) -> Content:
        """Return the content of YAML, JSON, a spreadsheet, a folder of them, or plain data.

        Raises `ContentError`, with every finding, if it has an error.
        """
        return inspect_content(source, self.catalog).require()

    def check_content(self, source: Source) -> list[Finding]:
        """Return every error and warning.

        Raises `InputError` if the source is neither a path nor plain data.
        """
        return inspect_content(source, self.catalog, game=self).findings

    def overlay(
        self, content: Content, items: Mapping[str, Any], *, is_checked: bool = False
    ) -> Content:
        """Return the content with these items added or replaced. Raises `ContentError`.

        Items that were checked, as those of a stored run were, may have fields that are gone.
        """
        if is_checked:
            return self.catalog.trust(items, content)
        return self.catalog.inspect([Document(items)], content).require()

    def diagram(self, machine: str) -> str:
        """Return the Mermaid state diagram of the machine with this tag.

        Raises `InputError` if the game has no such machine.
        """
        if machine not in self.machines:
            raise InputError(f"no machine {machine!r}. {did_you_mean(machine, self.machines)}")
        return mermaid(self.blueprints[machine].table)

    def _catalog(self) -> Catalog:
        schemas: dict[str, type[Schema]] = {}
        for system in self.systems:
            if system.setup is not Component.setup:
                raise DeclarationError(f"{system.__name__}: a system has no setup(), only defaults")
            for schema in system.sections:
                if not hasattr(schema, "section"):
                    raise DeclarationError(f'{schema.__name__} needs a name: section = "..."')
                require_storable(schema)
                if schemas.setdefault(schema.section, schema) is not schema:
                    raise DeclarationError(f"two schemas share the section {schema.section!r}")
            for schema, method in marked(system, SPAWNS):
                if not hasattr(schema, "section"):
                    raise DeclarationError(
                        f"{system.__name__}: @spawns takes a Schema with a section, not {schema!r}"
                    )
                self.spawners.setdefault(schema.section, []).append((system, method))
            for (socket, name), method in marked(system, PLUGIN):
                self.plugins.setdefault(socket, {})[name] = (system, method)
        rules = [rule for system in self.systems for rule in system.rules]
        for section in (*self.spawners, *(rule.schema.section for rule in rules)):
            if section not in schemas:
                raise DeclarationError(f"no system lists {section!r} in its `sections`")
        given = {**self.plugins, KINDS: self.bare, COMMAND_TYPES: tuple(self.commands)}
        return Catalog(schemas, rules, tuple(self.spawners), given)


def _default(systems: Sequence[type[System]], attribute: str) -> Any:
    """Import the class that the last system with this attribute names, or return None."""
    names = [getattr(system, attribute) for system in systems if hasattr(system, attribute)]
    try:
        return resolve_name(names[-1]) if names else None
    except (AttributeError, ImportError, TypeError, ValueError) as error:
        raise DeclarationError(f"{attribute} = {names[-1]!r} is no module:name: {error}") from error


def _by_tag(kinds: Iterable[type[Any]]) -> dict[str, Any]:
    found: dict[str, type[Any]] = {}
    for kind in kinds:
        other = found.setdefault(require_declared(kind), kind)
        if other is not kind:
            clash = f"{other.__name__} and {kind.__name__} share the tag {tag_of(kind)!r}"
            raise DeclarationError(clash)
    return found


def _subclasses(kinds: Iterable[type[Any]]) -> dict[type[Any], list[type[Any]]]:
    found: dict[type[Any], list[type[Any]]] = {}
    for kind in kinds:
        for base in kind.__mro__[1:]:
            found.setdefault(base, []).append(kind)
    return found


def _with_requirements(systems: Sequence[type[System]]) -> dict[type[System], None]:
    found: dict[type[System], None] = {}
    for system in systems:
        require_fit_for_game(system)
        found |= {**_with_requirements(system.requires), system: None}
    return found
