"""The shipped systems, and the parts of them that other systems build on."""

from .fsm.actors.avatar import Avatar
from .fsm.actors.health import Health, Hit, HitTaker, land, living
from .fsm.actors.system import Actors
from .fsm.boss.system import Bosses
from .fsm.interaction.interaction import Use
from .fsm.interaction.system import Interactions
from .fsm.lantern.system import Lanterns

__all__ = [
    "Actors",
    "Avatar",
    "Bosses",
    "Health",
    "Hit",
    "HitTaker",
    "Interactions",
    "Lanterns",
    "Use",
    "land",
    "living",
]
