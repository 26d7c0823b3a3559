"""A boss's summons, and the event that tells the boss when one dies."""

from ...channels.actors import Died
from ...channels.boss import SkillStarted, SummonDefeated, Summoned
from ...channels.core.handlers import on
from ...content.boss.choices import SkillType
from ...content.boss.skills import Skill
from ..actors.health import Health
from ..core.component import Component


class Minion(Component, tag="minion"):
    """Marks an enemy as a boss's summon."""

    boss: str
    """The id of the boss that summoned it."""
    summoning: int
    """The `seq` of its `summoned` event."""

    events = [SummonDefeated]

    @on(Died)
    def on_died(self, event: Died) -> None:
        """Tell the boss, if it lives."""
        boss = self.sim.find(self.boss)
        summoner = boss.get(Summoner) if boss else None
        # A later boss with the same id did not summon it.
        if summoner and summoner.since < self.summoning and not summoner.entity[Health].is_dead:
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

    @on(SkillStarted)
    def summon(self, event: SkillStarted) -> None:
        """Spawn the skill's summons where the boss stands."""
        if event.skill_type is not SkillType.SUMMON_MINION:
            return
        for kind in self.content[Skill][event.skill].summons:
            made = self.counts.get(kind, 0)
            self.counts[kind], name = self.sim.free_id(f"{self.id}/{kind}/", after=made)
            summoning = self.emit(Summoned(self.id, name))
            with self.sim.because(summoning):
                self.sim.spawn(name, kind, self.entity.position).add(Minion(self.id, summoning))
