"""The names at the root of `hitstop`."""

from msgspec import field

from .channels.entry import Command, Entry, Event, WorldCommand
from .channels.handlers import on
from .channels.outcome import Outcome, Refusal
from .content.content import Content
from .content.schema import Schema
from .content.timing import Time
from .fsm.engine.component import Component, checks
from .fsm.engine.entity import Entity
from .fsm.engine.game import Game
from .fsm.engine.machine import Machine
from .fsm.engine.system import System, plugin, spawns
from .fsm.engine.world import World
from .projections.audit.invariant import Invariant
from .projections.hud import Hud
from .projections.projection import Projection
from .projections.report import Report
from .projections.save_game import SaveGame
from .projections.souls import Souls
from .store.run import Run
from .store.store import Store
from .tools.export.export import export
from .tools.replay.audit import audit
from .tools.replay.diff import diff
from .tools.replay.fork import fork
from .tools.replay.replay import Replay
from .tools.replay.verify import verify
from .tools.replay.why import why
from .tools.scenario.reader import load_scenario
from .tools.standard import standard_game

__all__ = [
    "Command",
    "Component",
    "Content",
    "Entity",
    "Entry",
    "Event",
    "Game",
    "Hud",
    "Invariant",
    "Machine",
    "Outcome",
    "Projection",
    "Refusal",
    "Replay",
    "Report",
    "Run",
    "SaveGame",
    "Schema",
    "Souls",
    "Store",
    "System",
    "Time",
    "World",
    "WorldCommand",
    "audit",
    "checks",
    "diff",
    "export",
    "field",
    "fork",
    "load_scenario",
    "on",
    "plugin",
    "spawns",
    "standard_game",
    "verify",
    "why",
]
