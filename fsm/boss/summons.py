"""A boss's summons, and the event that tells the boss when one dies."""

from ...channels.actors import Died
from ...channels.boss.arena import SummonDefeated, Summoned
from ...channels.boss.skills import SkillStarted
from ...channels.core.handlers import on
from ...content.boss.choices import SkillType
from ...content.boss.skills import Skill
from ..actors.health import Health
from ..core.component import Component
from .cast import SkillUse
from .executor import Executor


class Minion(Component, tag="minion"):
    """Marks an enemy as a boss's summon."""

    boss: str
    """The id of the boss that summoned it."""
    summoning: int
    """The `seq` of its `summoned` event."""
    use: SkillUse | None = None
    """The use of the skill that summoned it."""
    dies_with_owner: bool = False
    """The skill's `summons_die_with_owner`."""

    events = [SummonDefeated]

    @on(Died)
    def on_died(self, event: Died) -> None:
        """Tell the boss, if it lives."""
        boss = self.sim.find(self.boss)
        summoner = boss.get(Summoner) if boss else None
        if summoner and summoner.owns(self) and not summoner.entity[Health].is_dead:
            self.emit(SummonDefeated(self.boss, self.id, event.source))


class Summoner(Component, tag="summoner"):
    """Spawns the `summons` of a boss's skills."""

    since: int = 0
    """The `seq` at which the boss spawned."""
    counts: dict[str, int] = {}
    """By kind, the number in the latest summon's id."""

    events = [Summoned]

    def setup(self) -> None:
        """Note when the boss spawned."""
        self.since = self.sim.seq

    def owns(self, minion: Minion) -> bool:
        """Say whether this boss summoned it, and not an earlier boss with the same id."""
        return minion.boss == self.id and self.since < minion.summoning

    def minions(self) -> list[Minion]:
        """Return the boss's living summons."""
        everyones = self.sim.all(Minion) if self.counts else ()
        return [each for each in everyones if self.owns(each) and not each.entity[Health].is_dead]

    @on(SkillStarted)
    def summon(self, event: SkillStarted) -> None:
        """Spawn the skill's summons where the boss stands."""
        if event.skill_type is not SkillType.SUMMON_MINION:
            return
        skill, use = self.content[Skill][event.skill], self.entity[Executor].latest
        for kind in skill.summons:
            made = self.counts.get(kind, 0)
            self.counts[kind], name = self.sim.free_id(f"{self.id}/{kind}/", after=made)
            summoning = self.emit(Summoned(self.id, name))
            with self.sim.because(summoning):
                minion = Minion(self.id, summoning, use, skill.summons_die_with_owner)
                self.sim.spawn(name, kind, self.entity.position).add(minion)

    @on(Died)
    def on_died(self, event: Died) -> None:
        """Kill the summons that die with their owner."""
        for minion in self.minions():
            if minion.dies_with_owner:
                health = minion.entity[Health]
                health.damage(health.current, self.id)

    def halt(self) -> None:
        """Remove the summons that die with their owner."""
        for minion in self.minions():
            if minion.dies_with_owner:
                minion.entity.remove()
