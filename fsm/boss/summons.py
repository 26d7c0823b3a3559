"""A boss's summons, and the news of their deaths."""

from ...channels.actors import Died
from ...channels.boss import SkillStarted, SummonDefeated, Summoned
from ...channels.handlers import on
from ...content.boss.choices import SkillType
from ...content.boss.skills import Skill
from ..actors.health import Health
from ..engine.component import Component


class Minion(Component, tag="minion"):
    boss: str

    events = [SummonDefeated]

    @on(Died)
    def report(self, event: Died) -> None:
        if not self.sim.entity(self.boss)[Health].is_dead:
            self.emit(SummonDefeated(self.boss, self.id, event.source))


class Summoner(Component, tag="summoner"):
    counts: dict[str, int] = {}

    events = [Summoned]

    @on(SkillStarted)
    def summon(self, event: SkillStarted) -> None:
        if event.skill_type is not SkillType.SUMMON_MINION:
            return
        for kind in self.content[Skill][event.skill].summons:
            made = self.counts.get(kind, 0)
            self.counts[kind], name = self.sim.free_id(f"{self.id}/{kind}/", after=made)
            with self.sim.because(self.emit(Summoned(self.id, name))):
                self.sim.spawn(name, kind, self.entity.position).add(Minion(self.id))

    def halt(self) -> None:
        # They stay, but are nothing to a later boss with this id.
        for minion in self.sim.all(Minion):
            if minion.boss == self.id:
                minion.detach()
