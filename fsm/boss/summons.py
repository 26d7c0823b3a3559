"""A boss's summons, and the news of their deaths."""

from ...channels.actors import Died
from ...channels.boss import SkillStarted, SummonDefeated, Summoned
from ...channels.core.handlers import on
from ...content.boss.choices import SkillType
from ...content.boss.skills import Skill
from ..actors.health import Health
from ..core.component import Component


class Minion(Component, tag="minion"):
    boss: str
    summoning: int
    """The `seq` of its `summoned` event."""

    events = [SummonDefeated]

    @on(Died)
    def report(self, event: Died) -> None:
        boss = self.sim.find(self.boss)
        summoner = boss.get(Summoner) if boss else None
        # A later boss with the same id did not summon it.
        if summoner and summoner.since < self.summoning and not summoner.entity[Health].is_dead:
            self.emit(SummonDefeated(self.boss, self.id, event.source))


class Summoner(Component, tag="summoner"):
    since: int = 0
    counts: dict[str, int] = {}

    events = [Summoned]

    def setup(self) -> None:
        self.since = self.sim.seq

    @on(SkillStarted)
    def summon(self, event: SkillStarted) -> None:
        if event.skill_type is not SkillType.SUMMON_MINION:
            return
        for kind in self.content[Skill][event.skill].summons:
            made = self.counts.get(kind, 0)
            self.counts[kind], name = self.sim.free_id(f"{self.id}/{kind}/", after=made)
            summoning = self.emit(Summoned(self.id, name))
            with self.sim.because(summoning):
                self.sim.spawn(name, kind, self.entity.position).add(Minion(self.id, summoning))
