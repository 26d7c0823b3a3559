"""Which phase a boss is in, and whether the next is due."""

from ...channels.boss import EnterPhase, PhaseChanged, SkillEnded
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...content.boss.bosses import Boss
from ...content.boss.skills import Skill
from ..actors.health import Health
from ..core.component import Component


class Phases(Component, tag="phases"):
    current: int = 1
    ordered: int = 1
    """The phase that `enter_phase` has asked for."""
    completed: list[str] = []

    events = [PhaseChanged]

    @property
    def boss(self) -> Boss:
        return self.content[Boss][self.entity.kind]

    @property
    def is_due(self) -> bool:
        health = self.entity[Health]
        if health.is_dead or self.current >= self.boss.last_phase:
            return False
        if self.ordered > self.current:
            return True
        threshold = self.boss.phases[self.current - 1].health_fraction * health.maximum
        return health.current <= threshold and not any(map(self._bars_the_way, self.boss.skills))

    def advance(self) -> str | None:
        """Enter the next phase, and return its transition skill."""
        phase = self.boss.phases[self.current - 1]
        self.current += 1
        self.completed = []
        self.emit(PhaseChanged(self.id, self.current))
        return phase.transition_skill

    @on(EnterPhase)
    def order(self, command: EnterPhase) -> None:
        if not self.current < command.phase <= self.boss.last_phase:
            raise Refusal("wrong_phase")
        self.ordered = command.phase

    @on(SkillEnded)
    def remember(self, event: SkillEnded) -> None:
        if event.reason == "completed" and event.skill not in self.completed:
            self.completed.append(event.skill)

    def _bars_the_way(self, name: str) -> bool:
        skill = self.content[Skill][name]
        is_gate = skill.is_phase_gate and skill.is_available_in(self.current)
        return is_gate and name not in self.completed
