"""The shipped bot: a `Fighter` with a person's errors, who counts how each fight went."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any, get_args

from ...base.packages import is_shipped
from ...base.timing import FLICKS_PER_SECOND, Time
from ...channels.actors import Damaged, Healed
from ...channels.boss.arena import ArenaEvent
from ...channels.boss.skills import HitboxActivated, PhaseChanged
from ...channels.core.builtin import ContentReloaded, HostInput
from ...channels.core.handlers import on
from ...content.actors.schemas import Player
from ...content.boss.bosses import Boss
from ...content.core.content import Content, per_content
from ...fsm.core.hosting.bot import Ending
from ...projections.boss.report import WindowTallies
from ..arena.body import Body
from ..arena.cast import BOSS, HERO, choose_kind
from ..arena.controls import LANTERN
from .answers import Option
from .causes import LastHit
from .fighter import Fighter
from .moves import Move
from .playbook import Playbook
from .senses import Ability, Style, Timing, press_error
from .situations import QUARTERS
from .stage import Duel
from .threat import Threat

LANTERN_REST = Time(3).flicks
PATIENCE = 8 * FLICKS_PER_SECOND
"""Its caution halves each time that it falls this much further behind the time limit's pace."""


@per_content
def _playbooks(content: Content) -> dict[object, Playbook]:
    """Return the playbooks made so far. All fights and all styles of one duel share one."""
    return {}


class Duellist(Fighter):
    """Fights the boss in the arena. Each kind of error has a random stream of its own."""

    @classmethod
    def plain_styles(cls, settings: Ability) -> Mapping[str, Mapping[str, Any]]:
        """Return the styles to compare `best` with."""
        others = [style for style in get_args(Style) if style != "best"]
        return {style: {"style": style} for style in others} if settings.style == "best" else {}

    def setup(self) -> None:
        """Start with no memory of this fight."""
        self._open_playbook()
        super().setup()
        self._windows = self.host.subscribe(WindowTallies())
        self._last_hit = self.host.subscribe(LastHit(self.host, self.threats))
        self._sightings: Counter[str] = Counter()
        self._next_lantern = 0

    def _open_playbook(self) -> None:
        game, content, host = self.world.game, self.world.content, self.host
        kinds = {
            "player": choose_kind(content, Player, host.settings.player),
            "boss": choose_kind(content, Boss, host.settings.boss),
        }
        settings = host.settings.model_copy(update=kinds)
        ability = self.settings.model_copy(update={"style": "best"})
        books = _playbooks(content)
        key = (game, type(host), repr(settings), repr(ability))
        if key not in books:
            has_own_rules = not all(map(is_shipped, (*game.rule_classes, type(host))))
            books[key] = Playbook(Duel(game, content, type(host), settings, has_own_rules), ability)
        self.book = books[key]

    def ending(self) -> Ending | None:
        """Return who has died."""
        figures = self.host.scene.figures
        return "win" if figures[BOSS].is_dead else "loss" if figures[HERO].is_dead else None

    def act(self) -> None:
        """Fight, and throw a lantern at an enemy now and then."""
        super().act()
        if self.foe != BOSS and self._next_lantern <= self.host.now:
            self._next_lantern = self.host.now + LANTERN_REST
            self.press(HostInput(HERO, LANTERN))

    def caution(self) -> float:
        """Return the rehearsed caution, or less if the fight is heading for a timeout."""
        usual = self.book.caution(self.sight.phase, self.sight.condition, self.settings.style)
        done = 1 - self.health[BOSS] / self.max_health[BOSS]
        behind = max(self.host.now - done * self.settings.time_limit.flicks, 0)
        return max(usual / 2 ** min(int(behind // PATIENCE), 16), self.book.even_caution)

    def choose(self, threat: Threat, hero: Body) -> Option | None:
        """Return the best answer. A masher has none."""
        return None if self.settings.style == "masher" else super().choose(threat, hero)

    def timing_for(self, tell: str) -> Timing:
        """Draw its errors. A new tell's length is a guess, which each sighting narrows."""
        ability = self.settings
        error = ability.memory_error(self._sightings[tell], self.random("memory"))
        error += press_error(self.random("press"), is_steady=self._is_accurate("defense"))
        self._sightings[tell] += 1
        return Timing(self.reaction_time("tell"), error)

    def reaction_time(self, stream: str) -> int:
        """Draw how many flicks it takes to notice something this time."""
        return self.settings.reaction_time(self.random(stream))

    def make(self, move: Move, delay: int) -> None:
        """Press a move's button. An attack that would miss only takes its time."""
        if move.reach is None or self._is_accurate("attack"):
            super().make(move, delay)

    def _is_accurate(self, stream: str) -> bool:
        return self.random(stream) < self.settings.accuracy

    @on(ArenaEvent)
    def notice(self, event: ArenaEvent) -> None:
        """Take a moment to see it."""
        self.noticed_at[event.seq] = event.flicks + self.reaction_time("hazard")

    @on(Damaged, Healed, PhaseChanged)
    def follow_condition(self, event: Damaged | Healed | PhaseChanged) -> None:
        """No shipped rule of a blow depends on health or on the phase, but a game's own may."""
        if self.book.duel.has_own_rules:
            hero, boss = (
                max(ceil(QUARTERS * self.health[name] / self.max_health[name]), 1)
                for name in (HERO, BOSS)
            )
            self.sight.condition = self.sight.condition._replace(
                phase=self.sight.phase, hero_health=hero, boss_health=boss
            )

    @on(HitboxActivated)
    def learn_length(self, event: HitboxActivated) -> None:
        """Remember how long the tell lasted."""
        self.lengths[event.pattern] = self.host.scene.swings[event.entity].tell.duration.flicks

    @on(ContentReloaded)
    def rehearse_anew(self, event: ContentReloaded) -> None:
        """Go by the new content from the next swing on."""
        self._open_playbook()
        self.sight.content, self.sight.blow = self.world.content, None
        self.threats[:] = [threat for threat in self.threats if threat.answer]
        for threat in self.threats:
            if threat.answer and threat.answer.action == "attack":
                threat.answer = threat.answer._replace(move=0)

    def cause(self) -> Mapping[str, str | float]:
        """Return the killing skill and the reason, if it has died, and how far it got."""
        progress = {"phase": self.sight.phase, "boss_health": self.health[BOSS]}
        if self.ending() != "loss":
            return progress
        return {"skill": self._last_hit.skill, "reason": self._last_hit.reason, **progress}

    def stats(self) -> Mapping[str, Mapping[str, float]]:
        """Return the damage that it took by skill, and how often each window opened and was hit."""
        windows = self._windows.view()["windows"]
        tallies = {key: {row["window"]: row[key] for row in windows} for key in ("opened", "hit")}
        return {"damage_per_fight": self._last_hit.totals, **tallies}

    @classmethod
    def summarise(cls, stats: Sequence[Mapping[str, Mapping[str, float]]]) -> dict[str, Any]:
        """Return the mean damage by skill, and the share of each window that was punished."""
        opened, hit = Counter[str](), Counter[str]()
        for each in stats:
            opened.update(each["opened"])
            hit.update(each["hit"])
        windows = {
            name: {"opened": times, "punished": hit[name], "rate": round(hit[name] / times, 4)}
            for name, times in sorted(opened.items())
        }
        return {
            "damage_per_fight": super().summarise(stats)["damage_per_fight"],
            "windows": windows,
        }
