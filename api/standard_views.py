"""What the shipped systems show of a log. It imports no rules, so reading starts quickly."""

from typing import TYPE_CHECKING

from .projections.actors.panels import Power, Vitals
from .projections.actors.report import Damage
from .projections.actors.save_game import SaveGame
from .projections.boss.defenses import Defenses
from .projections.boss.panel import REST_STATES as BOSS_REST_STATES
from .projections.boss.panel import BossPanel
from .projections.boss.report import WindowTallies
from .projections.core.hud import BaseHud
from .projections.core.projection import Projection
from .projections.core.report import BaseReport
from .projections.interaction.panel import REST_STATES as INTERACTION_REST_STATES
from .projections.interaction.panel import Prompt
from .projections.lantern.panels import FreeSlots, Light, Score
from .projections.lantern.report import SoulTallies
from .projections.stats.panel import StatsPanel
from .projections.stats.report import StatTallies

_PANELS = (Vitals, Score, FreeSlots, Power, Prompt, BossPanel, Light, StatsPanel)
_SECTIONS = (Damage, WindowTallies, Defenses, SoulTallies, StatTallies)


if TYPE_CHECKING:
    _Hud = BaseHud
    _Report = BaseReport
else:
    _Hud, _Report = BaseHud.including(_PANELS), BaseReport.including(_SECTIONS)


class Hud(_Hud, tag="hud"):
    """A row for each entity, with the shipped panels. `game.views.hud` has your own too."""


class Report(_Report, tag="report"):
    """Damage, windows, defences, souls and deaths. `game.views.report` has your own too."""


PROJECTIONS: dict[str, type[Projection]] = {"hud": Hud, "save": SaveGame}
REST_STATES = BOSS_REST_STATES | INTERACTION_REST_STATES
