"""The shipped systems, and the parts of them that other systems build on."""

from .channels.core.clock import WORLD_TIME
from .fsm.actors.avatar import Avatar
from .fsm.actors.health import Health, Hit, HitTaker, land, living
from .fsm.actors.statuses import ActorStats
from .fsm.actors.system import Actors
from .fsm.boss.system import Bosses
from .fsm.interaction.interaction import Use
from .fsm.interaction.system import Interactions
from .fsm.lantern.system import Lanterns
from .fsm.stats.attribute import Attribute
from .fsm.stats.block import StatBlock, scaled_damage, stats_of
from .fsm.stats.gauge import Gauge
from .fsm.stats.system import Stats

__all__ = [
    "WORLD_TIME",
    "ActorStats",
    "Actors",
    "Attribute",
    "Avatar",
    "Bosses",
    "Gauge",
    "Health",
    "Hit",
    "HitTaker",
    "Interactions",
    "Lanterns",
    "StatBlock",
    "Stats",
    "Use",
    "land",
    "living",
    "scaled_damage",
    "stats_of",
]
