"""The running skill's responses to a player's counters, and the damage bonus that they leave."""

from fractions import Fraction

from ...base.timing import Time
from ...channels.boss import Countered, PhaseChanged, SkillStarted, SummonDefeated
from ...channels.core.builtin import Cue
from ...channels.core.handlers import on
from ...content.boss.choices import CounterType, WindowTrigger
from ...content.boss.skills import CounterResponse
from ..actors.avatar import Avatar
from ..core.component import Component
from .executor import Executor
from .stagger import Stagger
from .window_triggers import WindowTriggers

Responses = dict[int, CounterResponse]
"""By their place in the skill's list."""


class Counters(Component, tag="counters"):
    """Carries out a skill's `counter_responses`, each at most once per use."""

    spent: list[int] = []
    """The indices of the responses that this use of the skill has given."""
    bonuses: list[tuple[Fraction, Time]] = []
    """Each damage bonus, with the time at which it runs out."""

    events = [Countered]

    def responses_to(self, counter: CounterType, player_skill: str | None = None) -> Responses:
        """Return the running skill's responses to this type of counter."""
        skill = self.entity[Executor].skill
        return {
            index: response
            for index, response in enumerate(skill.counter_responses if skill else ())
            if response.counter_type is counter
            and (
                counter is not CounterType.SPECIFIC_SKILL
                or (player_skill and player_skill == response.required_skill_id)
            )
        }

    def bonus(self, responses: Responses) -> Fraction:
        """Return the bonus for an attack that sets off these responses."""
        own = (response.boss_damage_bonus for response in self._unused(responses).values())
        lasting = (bonus for bonus, until in self.bonuses if self.own_time < until)
        return max((*own, *lasting), default=Fraction(0))

    def respond(self, responses: Responses, player: str | None) -> None:
        """Carry out those of the responses that have not been given yet."""
        executor = self.entity[Executor]
        fresh = {self._reward(i, r, player): r for i, r in self._unused(responses).items()}
        # Only now: an interrupted skill could arm no window for the responses after it.
        for countered, response in fresh.items():
            with self.sim.because(countered):
                if response.interrupt_skill:
                    executor.stop("countered")
                self._stagger(response)

    @on(SummonDefeated)
    def on_summon_defeated(self, event: SummonDefeated) -> None:
        """Arm the windows and give the responses that wait for a summon's death."""
        self.entity[WindowTriggers].arm(WindowTrigger.ON_SUMMON_DEFEATED)
        self.respond(self.responses_to(CounterType.SUMMON_KILL), event.killer)

    @on(SkillStarted)
    def on_skill_started(self, event: SkillStarted) -> None:
        """Make every response available again."""
        self.spent = []

    @on(PhaseChanged)
    def end_bonuses(self, event: PhaseChanged) -> None:
        """Drop the damage bonuses."""
        self.bonuses = []

    def _unused(self, responses: Responses) -> Responses:
        return {index: responses[index] for index in sorted(responses) if index not in self.spent}

    def _reward(self, index: int, response: CounterResponse, player: str | None) -> int:
        self.spent.append(index)
        skill = self.entity[Executor].running.name
        countered = self.emit(Countered(self.id, response.counter_type, skill, player))
        with self.sim.because(countered):
            if response.open_vuln_window:
                self.entity[WindowTriggers].arm(WindowTrigger.MANUAL)
            if (entity := self.sim.find(player)) and (avatar := entity.get(Avatar)):
                avatar.grant(response.soul_power_grant, response.spirit_power_grant)
            if response.counter_feedback:
                self.emit(Cue(self.id, "feedback", response.counter_feedback))
        return countered

    def _stagger(self, response: CounterResponse) -> None:
        now, duration = self.own_time, response.boss_stagger_duration
        bonuses = (*self.bonuses, (response.boss_damage_bonus, now + duration))
        self.bonuses = [(bonus, until) for bonus, until in bonuses if now < until]
        self.entity[Stagger].stagger_for(duration)
