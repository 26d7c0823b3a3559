"""What all the entities of one world share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...base.errors import DeclarationError
from ...content.core.content import Content
from .blueprint import Blueprint
from .runner import Runner
from .step import Step
from .timers import TimerQueue

SystemMethod = tuple[type[Any], str]
"""A system's class, and the name of one of its methods."""


class Declarations(NamedTuple):
    """The part of a game that running rules look things up in."""

    blueprints: Mapping[type[Any], Blueprint]
    subclasses: Mapping[type[Any], Sequence[type[Any]]]
    """For each class, the game's components that derive from it."""
    bare: Mapping[str, type[Any]]
    """The machines and components that can be spawned by their tag."""
    spawners: Mapping[str, Sequence[SystemMethod]]
    plugins: Mapping[str, Mapping[str, SystemMethod]]

    def blueprint(self, kind: type[Any]) -> Blueprint:
        """Return the blueprint of a class, or raise if the game does not list it."""
        if kind not in self.blueprints:
            raise DeclarationError(
                f"{kind.__name__} is not part of this game: list it in a system's `components`"
            )
        return self.blueprints[kind]


class Context:
    """The step, the timers and the content of one world, and its components by class."""

    __slots__ = ("by_class", "content", "declared", "queue", "seed", "stage", "step")

    stage: Runner
    """The runner of the `Stage`, whose timers end pauses and time scales."""

    def __init__(self, declared: Declarations, content: Content, seed: int, step: Step) -> None:
        self.declared = declared
        self.content = content
        self.seed = seed
        self.step = step
        self.queue = TimerQueue()
        self.by_class: dict[type[Any], dict[Runner, None]] = {}

    def backup(self) -> Content:
        """Return the content."""
        return self.content

    def restore(self, content: Content) -> None:
        """Put the content back."""
        self.content = content
