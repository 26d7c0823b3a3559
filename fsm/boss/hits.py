"""What an attack or a hazard does to a boss."""

from fractions import Fraction

from msgspec.structs import replace

from ...base.exact import round_half_up
from ...channels.boss import HazardHit
from ...channels.core.handlers import on
from ...content.boss.choices import CounterType, SkillType, Tag, WindowTrigger
from ..actors.avatar import Avatar
from ..actors.health import Health, Hit, HitTaker
from .counters import Counters
from .executor import Executor
from .hitbox import Hitbox
from .phases import Phases
from .poise import Poise
from .stagger import Stagger
from .window import Window
from .window_triggers import WindowTriggers


class BossHitTaker(HitTaker, tag="hits"):
    """Applies a boss's windows, counters, poise and stagger to the attacks on it."""

    def take(self, hit: Hit) -> None:
        """Multiply the damage and deal it, and then set off counters, poise and stagger."""
        entity, counters, use = self.entity, self.entity[Counters], self.entity[Executor].use
        windows = [window for window in entity.all(Window) if window.covers(hit.part)]
        by_skill = counters.responses_to(CounterType.SPECIFIC_SKILL, use, hit.skill)
        by_window = counters.responses_to(CounterType.WEAK_POINT_HIT, use) if windows else []
        responses = by_skill + by_window
        staggers = [
            w.spec.stagger_duration for w in windows if w.spec.force_stagger and not w.was_hit
        ]
        self._mark_as_hit(windows)
        self._grant_power(hit)
        damage = self._damage_of(hit, windows, counters.bonus(responses))
        if not self.deal_damage(replace(hit, damage=damage)):
            return
        if by_skill:
            entity[WindowTriggers].arm(WindowTrigger.ON_COUNTER_SKILL_HIT, use)
        counters.respond(responses, hit.source)
        entity[Poise].take_damage(hit.poise_damage)
        if staggers:
            entity[Stagger].stagger_for(max(staggers))

    @on(HazardHit)
    def on_hazard_hit(self, command: HazardHit) -> None:
        """Deal a hazard's damage, and set off what waits for a backfire."""
        if command.damage and self.deal_damage(Hit(None, command.damage)):
            counters, use = self.entity[Counters], self.entity[Executor].use
            self.entity[WindowTriggers].arm(WindowTrigger.ON_HAZARD_BACKFIRE, use)
            counters.respond(counters.responses_to(CounterType.HAZARD_BACKFIRE, use), None)

    def deal_damage(self, hit: Hit) -> bool:
        """Deal damage with no multiplier. Return False if that kills the boss or ends its phase."""
        health = self.entity[Health]
        health.damage(hit.damage, hit.source, hit.via, hit.knockback)
        return not health.is_dead and not self.entity[Phases].is_due

    def _damage_of(self, hit: Hit, windows: list[Window], bonus: Fraction) -> int:
        explain = self.sim.explain
        exact = self._multiplier(windows) * hit.damage
        if bonus:
            exact *= 1 + bonus
            explain("x{} for a counter's damage bonus", 1 + bonus)
        if (damage := round_half_up(exact)) != exact:
            explain("{} is rounded to {}", exact, damage)
        return damage

    def _multiplier(self, windows: list[Window]) -> Fraction:
        skill, explain = self.entity[Executor].skill, self.sim.explain
        skill_type = skill.skill_type if skill else None
        if skill_type is SkillType.SPEED_BURST and self.entity[Hitbox].pattern is not None:
            explain("x0 during a speed burst")
            return Fraction(0)
        if best := max(windows, key=lambda window: window.spec.damage_multiplier, default=None):
            explain("x{} for the open window of {}", best.spec.damage_multiplier, best.skill)
            return best.spec.damage_multiplier
        if skill_type is SkillType.DEFENSIVE_SHELL:
            explain("x0 for the defensive shell")
            return Fraction(0)
        return Fraction(1)

    def _mark_as_hit(self, windows: list[Window]) -> None:
        cast = self.entity[Executor].cast
        for window in windows:
            window.was_hit = True
            if cast and window.skill == cast.name:
                cast.window_was_hit = True

    def _grant_power(self, hit: Hit) -> None:
        skill, attacker = self.entity[Executor].skill, self.sim.find(hit.source)
        grants_power = skill and Tag.GRANTS_PLAYER_RESO in skill.interaction_tags
        if grants_power and attacker and (avatar := attacker.get(Avatar)):
            avatar.grant(soul_power=1)
