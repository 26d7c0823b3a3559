"""Decides what a boss does next: phase, cooldown, cost and choice."""

from collections.abc import Iterable

from msgspec import field

from ...base.timing import ZERO, Time
from ...channels.actors import Damaged
from ...channels.boss.skills import (
    EnterPhase,
    ResourceFilled,
    SkillEnded,
    SkillStarted,
    StaggerEnded,
    StaggerStarted,
    UseSkill,
)
from ...channels.core.entry import Entry
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...content.boss.bosses import POLICIES, Boss, ResourceKind
from ...content.boss.skills import ResourceCost, Skill
from ..actors.avatar import Avatar
from ..actors.health import Health
from ..core.component import Component
from ..stats.block import StatBlock, apply_statuses
from .cast import Origin
from .executor import Executor
from .phases import Phases
from .ranges import PlayerDistance
from .resources import Resource, add_to_resources
from .stagger import Stagger


class Orchestrator(Component, tag="orchestrator"):
    """Chooses a boss's skills, and starts its phases."""

    ready_at: dict[str, Time] = {}
    """By skill, the time at which its cooldown ends."""
    transition_skill: str | None = field(default=None, name="entrance")
    """The new phase's transition skill, until it has started."""

    @property
    def boss(self) -> Boss:
        """The boss's content, as it is now."""
        return self.content[Boss][self.entity.kind]

    def setup(self) -> None:
        """Give the boss the resources that it lacks. A reload calls this again."""
        for name in self.boss.resources:
            if not self.entity.get(Resource, name):
                self.entity.add(Resource(self.content[ResourceKind][name]), name)
        self._decide_soon()

    @on(UseSkill)
    def use_skill(self, command: UseSkill) -> None:
        """Start the skill, or refuse with the first reason why it cannot start."""
        if command.skill not in self.boss.skills:
            raise Refusal("unknown_skill")
        obstacles = self._obstacles([command.skill], force=command.force)
        if obstacles:
            raise Refusal(*obstacles[command.skill])
        self.entity[Executor].stop("forced")
        self._start(command.skill, "command", forced=command.force)

    @on(SkillEnded)
    def on_skill_ended(self, event: SkillEnded) -> None:
        """Start the skill's cooldown, and apply the statuses that wait for its completion."""
        self.ready_at[event.skill] = self.own_time + event.cooldown
        skill = self.content[Skill][event.skill]
        if skill.statuses_on == "completion" and event.reason == "completed":
            self._apply_statuses(skill)

    @on(SkillStarted, StaggerStarted)
    def cancel_thinking(self, event: Entry) -> None:
        """Stop the `think_interval`, which counts only while the boss is free."""
        self.cancel(self.think)

    @on(Damaged, EnterPhase, ResourceFilled, SkillEnded, SkillStarted, StaggerEnded)
    def on_change(self, entry: Entry) -> None:
        """Decide again, once the other components have heard of the change."""
        self._decide_soon()

    def decide(self) -> None:
        """Do the most urgent thing: change phase, spend a full resource, or start to think."""
        phases = self.entity[Phases]
        if self.entity[Health].is_dead:
            self.cancel(self.think)
        elif self.transition_skill:
            name, self.transition_skill = self.transition_skill, None
            self._start(name, "phase")
        elif phases.is_due:
            self.transition_skill = phases.advance()
            self._decide_soon()
        else:
            self._trigger_or_think()

    def think(self) -> None:
        """Let the `ai` pick among the skills that can start now."""
        ai = self.boss.ai
        if ai is None:
            return
        skills, names = self.content[Skill], self.boss.skills
        barred = self._obstacles(names)
        usable = {name: skills[name] for name in names if name not in barred}
        choice = self.sim.plugin(POLICIES, ai.policy)(self.entity, usable) if usable else None
        if choice is None:
            self.after(ai.think_interval, self.think)
        elif choice in usable:
            self._start(choice, "choice")
        else:
            raise ValueError(f"the policy {ai.policy!r} chose {choice!r}, which is not usable")

    def _trigger_or_think(self) -> None:
        executor = self.entity[Executor]
        cast = executor.cast
        is_free = not (cast or self.entity[Stagger].is_staggered)
        # A transition is never cut short, and a posture break does not start itself again.
        may_interrupt = cast is None or cast.origin in ("command", "choice")
        for resource in self.entity.all(Resource):
            kind = resource.kind
            if resource.is_due and (may_interrupt if kind.interrupts_when_full else is_free):
                executor.stop("resource_full")
                self.entity[Stagger].halt()
                self._start(str(kind.full_trigger_skill), "resource")
                resource.discharge()
                return
        ai = self.boss.ai if is_free else None
        if ai and self.time_left(self.think) is None:
            self.after(ai.think_interval, self.think)

    def _obstacles(
        self, names: Iterable[str], *, force: bool = False
    ) -> dict[str, tuple[str, Time | None]]:
        """Return, for each of these skills that cannot start now, the first reason and a margin."""
        entity, skills, now = self.entity, self.content[Skill], self.own_time
        stats = entity.get(StatBlock)
        if stats and stats.blocks("use_skill"):
            return dict.fromkeys(names, ("blocked", None))
        phase, stagger, distance = entity[Phases].current, entity[Stagger], PlayerDistance(entity)
        is_staggered, is_busy = stagger.is_staggered, entity[Executor].cast and not force
        found: dict[str, tuple[str, Time | None]] = {}
        for name in names:
            skill = skills[name]
            if not skill.is_available_in(phase):
                found[name] = "wrong_phase", None
            elif is_staggered:
                found[name] = "staggered", -(stagger.time_left() or ZERO)
            elif is_busy:
                found[name] = "busy", None
            elif name in self.ready_at and now < self.ready_at[name]:
                found[name] = "cooldown", now - self.ready_at[name]
            elif not distance.is_in_range(skill):
                found[name] = "out_of_range", None
            elif skill.resource_cost and not self._can_pay(skill.resource_cost):
                found[name] = "resource", None
        return found

    def _can_pay(self, cost: ResourceCost) -> bool:
        resource, needed = self.entity.get(Resource, cost.resource_id), cost.needed
        return not needed or (resource is not None and resource.value >= needed)

    def _decide_soon(self) -> None:
        if self.time_left(self.decide) is None:
            self.after(0, self.decide)

    def _start(self, name: str, origin: Origin, *, forced: bool = False) -> None:
        skill = self.content[Skill][name]
        self.entity[Executor].start(name, origin, forced=forced)
        cost = skill.resource_cost if origin in ("command", "choice") else None
        resource = self.entity.get(Resource, cost.resource_id) if cost else None
        if cost and resource:
            resource.add(-cost.cost)
        add_to_resources(self.entity, skill.resource_gains)
        if skill.statuses_on == "start":
            self._apply_statuses(skill)
        if skill.builds_rage:
            for resource in self.entity.all(Resource):
                resource.add(resource.kind.on_skill_use_gain)

    def _apply_statuses(self, skill: Skill) -> None:
        """Apply the skill's buffs to the boss, and its debuffs to every living player."""
        apply_statuses(self.entity, skill.self_statuses, self.id)
        for avatar in self.sim.all(Avatar) if skill.target_statuses else ():
            if not avatar.entity[Health].is_dead:
                apply_statuses(avatar.entity, skill.target_statuses, self.id)
