"""The names at the root of `hitstop`."""

from msgspec import field

from .base.timing import Time
from .channels.core.entry import Command, Entry, Event, WorldCommand
from .channels.core.handlers import checks, on
from .channels.core.outcome import Outcome, Refusal
from .content.core.content import Content
from .content.core.schema import Schema
from .fsm.core.component import Component
from .fsm.core.entity import Entity
from .fsm.core.game import Game
from .fsm.core.machine import Machine
from .fsm.core.system import System, plugin, spawns
from .fsm.core.world import World
from .projections.actors.save_game import SaveGame
from .projections.core.invariant import Invariant
from .projections.core.projection import Projection
from .projections.lantern.souls import Souls
from .standard import Store, standard_game
from .standard_views import Hud, Report
from .store.run import Run
from .tools.explore.explore import explore
from .tools.export.export import export
from .tools.hosting.bot import Bot
from .tools.hosting.host import Host
from .tools.observe.expectations import expect
from .tools.observe.recorder import Recorder
from .tools.replay.audit import audit
from .tools.replay.diff import diff
from .tools.replay.fork import fork
from .tools.replay.replay import Replay
from .tools.replay.verify import verify
from .tools.replay.why import when_it_works, why
from .tools.scenario.reader import load_scenario
from .tools.simulate.batch import simulate

__all__ = [
    "Bot",
    "Command",
    "Component",
    "Content",
    "Entity",
    "Entry",
    "Event",
    "Game",
    "Host",
    "Hud",
    "Invariant",
    "Machine",
    "Outcome",
    "Projection",
    "Recorder",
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
    "expect",
    "explore",
    "export",
    "field",
    "fork",
    "load_scenario",
    "on",
    "plugin",
    "simulate",
    "spawns",
    "standard_game",
    "verify",
    "when_it_works",
    "why",
]
