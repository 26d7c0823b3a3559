"""Runs one skill at a time: its body, the wait for its windows, and its follow-up."""

from ...channels.actors import Died
from ...channels.boss.skills import (
    BodySpent,
    EndReason,
    PhaseChanged,
    SequenceBranched,
    SkillEnded,
    SkillStarted,
    StaggerEnded,
    StaggerStarted,
    VulnerabilityClosed,
    WindupStarted,
)
from ...channels.core.builtin import Cue
from ...channels.core.handlers import on
from ...content.boss.attacks import Branch, SwingPart
from ...content.boss.bosses import Boss
from ...content.boss.skills import Skill
from ..core.machine import Machine
from .cast import Cast, Origin, SkillUse, body_duration, new_cast
from .hitbox import Hitbox
from .ranges import PlayerDistance
from .window import Window

_BEFORE_A_STEP = ["idle", "recovery", "resting", "waiting"]
_MID_SWING = ["windup", "active"]
"""Only a branch leaves a swing from these."""


class Executor(Machine, tag="skill"):
    """Runs a boss's skill, one swing after another."""

    cast: Cast | None = None
    """The running skill, if there is one."""
    is_paused: bool = False
    """True while a stagger holds the skill."""
    held_follow_up: int | None = None
    """The cause of a follow-up that waits for a stagger to end."""
    latest: SkillUse | None = None
    """The last use that has started, even if it has ended."""

    events = [BodySpent, SequenceBranched, SkillEnded, SkillStarted, WindupStarted]
    states = [
        "idle",
        {
            "name": "casting",
            "timeout": "running.skill.cast_duration",
            "on_timeout": "finish_sequence",
        },
        {"name": "delay", "timeout": "running.step.delay_before_step", "on_timeout": "swing"},
        {
            "name": "windup",
            "timeout": "running.pattern.windup_duration",
            "on_timeout": "end_windup",
        },
        {
            "name": "active",
            "timeout": "running.pattern.active_duration",
            "on_timeout": "end_active",
        },
        {
            "name": "recovery",
            "timeout": "running.pattern.recovery_duration",
            "on_timeout": "end_recovery",
        },
        {"name": "resting", "timeout": "running.sequence.repeat_delay", "on_timeout": "repeat"},
        "waiting",
    ]
    transitions = [
        ["channel", "idle", "casting"],
        ["hold", [*_BEFORE_A_STEP, *_MID_SWING], "delay"],
        ["swing", [*_BEFORE_A_STEP, *_MID_SWING, "delay"], "windup"],
        ["release", "windup", "active"],
        ["recover", "active", "recovery"],
        ["rest", [*_BEFORE_A_STEP, *_MID_SWING], "resting"],
        ["wait", ["idle", "casting", "recovery", "resting", *_MID_SWING], "waiting"],
        ["end", ["casting", "delay", "windup", "active", "recovery", "resting", "waiting"], "idle"],
    ]

    @property
    def use(self) -> SkillUse | None:
        """The running use, or None."""
        return self.cast.use if self.cast else None

    def skill_of(self, use: SkillUse) -> Skill:
        """Return the skill's content: as it was when it started, if the use is still running."""
        cast = self.cast
        return cast.skill if cast and cast.number == use.number else self.content[Skill][use.skill]

    @property
    def running(self) -> Cast:
        """The running skill. Read it only when there is one."""
        assert self.cast is not None
        return self.cast

    def start(self, name: str, origin: Origin, *, forced: bool = False) -> None:
        """Start a skill. The caller has checked that it may start."""
        self.latest = SkillUse(name, self.latest.number + 1 if self.latest else 1)
        cast = self.cast = new_cast(self.latest, origin, self.content, self.own_time)
        skill = cast.skill
        started = SkillStarted(
            self.id,
            skill=name,
            name=skill.display_name or name,
            category=skill.category,
            skill_type=skill.skill_type,
            tags=skill.interaction_tags,
            body_duration=body_duration(self.content, name),
            origin=origin,
            forced=forced,
        )
        with self.sim.because(self.emit(started)):
            if skill.skill_animation:
                self.emit(Cue(self.id, "animation", skill.skill_animation))
            if cast.sequence:
                self.next_step()
            else:
                self.trigger("channel")

    def stop(self, reason: EndReason) -> None:
        """End the running skill, if there is one."""
        cast = self.cast
        if cast:
            self.trigger("end")
            self.cancel(self.follow_up)
            self.cast = self.held_follow_up = None
            self._unpause()
            self.emit(SkillEnded(self.id, cast.name, reason, cast.skill.cooldown))

    def end_windup(self) -> None:
        """Release the blow, unless a branch cancels it."""
        if not self._branch("windup"):
            self.trigger("release")

    def end_active(self) -> None:
        """Go into recovery, unless a branch skips it."""
        if not self._branch("active"):
            self.trigger("recover")

    def end_recovery(self) -> None:
        """Go on to the next step, unless a branch leads elsewhere."""
        if not self._branch("recovery"):
            self.next_step()

    def next_step(self) -> None:
        """Start the sequence's next swing, or end the pass."""
        cast = self.running
        if not cast.is_on_last_step:
            cast.index += 1
            self.trigger("hold" if cast.step.delay_before_step else "swing")
        elif cast.sequence and cast.sequence.repeat_delay:
            self.trigger("rest")
        else:
            self.repeat()

    def repeat(self) -> None:
        """Start another pass if the sequence repeats and a player is near, or else finish it."""
        cast = self.running
        cast.passes += 1
        if cast.may_repeat and self._player_is_near():
            cast.index = -1
            self.next_step()
        else:
            self.finish_sequence()

    def finish_sequence(self) -> None:
        """After the body, wait for the windows. After the follow-up, end the skill."""
        cast = self.running
        if cast.is_following_up:
            self.stop("completed")
            return
        if not cast.steps:
            self.emit(BodySpent(self.id, cast.name))
        self.trigger("wait")
        # By timer, so that the windows are armed first.
        self.after(0, self.follow_up)

    def follow_up(self) -> None:
        """Start the follow-up, once none of the skill's windows is pending or open."""
        if self.is_paused:
            self.held_follow_up = self.held_follow_up or self.sim.cause
            return
        cast = self.running
        windows = (window for window in self.entity.all(Window) if window.skill == cast.name)
        if self.state == "waiting" and all(window.state == "closed" for window in windows):
            cast.start_follow_up()
            self.next_step()

    def on_enter_windup(self) -> None:
        """Announce the swing."""
        cast = self.running
        cast.has_landed = False
        pattern = cast.pattern
        started = WindupStarted(
            self.id,
            pattern=cast.step.pattern,
            duration=pattern.windup_duration,
            aoe_radius=pattern.aoe_radius,
            aoe_offset=pattern.aoe_offset,
            projectiles=pattern.projectile_count if pattern.projectile_prefab else 0,
            tags=pattern.interaction_tags,
            reach=pattern.reach,
        )
        self.emit(started)
        if pattern.animation:
            self.emit(Cue(self.id, "animation", pattern.animation))

    def on_enter_active(self) -> None:
        """Switch the hitbox on."""
        cast = self.running
        self.entity[Hitbox].switch_on(cast.step.pattern, cast.pattern)

    def on_exit_active(self) -> None:
        """Switch the hitbox off."""
        self.entity[Hitbox].switch_off()

    def on_enter_recovery(self) -> None:
        """After the body's last swing, announce that the body is over."""
        cast = self.running
        if cast.is_on_last_step and not cast.is_following_up:
            self.emit(BodySpent(self.id, cast.name))

    @on(VulnerabilityClosed)
    def stop_waiting(self, event: VulnerabilityClosed) -> None:
        """See whether that was the last window."""
        if self.state == "waiting":
            self.after(0, self.follow_up)

    @on(StaggerStarted)
    def pause(self, event: StaggerStarted) -> None:
        """Pause the skill, with its hitbox off."""
        if self.cast:
            self.is_paused = True
            self.entity.pause(self.label)
            self.entity[Hitbox].switch_off()

    @on(StaggerEnded)
    def resume(self, event: StaggerEnded) -> None:
        """Carry on from where the stagger paused the skill."""
        if self.is_paused and self.state == "active":
            cast = self.running
            self.entity[Hitbox].switch_on(cast.step.pattern, cast.pattern, resumed=True)
        self._unpause()

    @on(PhaseChanged, Died)
    def interrupt(self, event: PhaseChanged | Died) -> None:
        """End the skill."""
        self.stop("died" if isinstance(event, Died) else "phase_change")

    def halt(self) -> None:
        """End the skill."""
        self.stop("removed")

    def _unpause(self) -> None:
        if self.is_paused:
            self.is_paused = False
            self.entity.resume(self.label)
        if self.held_follow_up is not None:
            with self.sim.because(self.held_follow_up):
                self.after(0, self.follow_up)
            self.held_follow_up = None

    def _player_is_near(self) -> bool:
        reach = self.content[Boss][self.entity.kind].repeat_range
        return PlayerDistance(self.entity).is_under(reach)

    def _branch(self, after: SwingPart) -> bool:
        """Take the first of the step's branches that holds now. Return False if none does."""
        cast = self.running
        for branch in cast.step.branches:
            if branch.after == after and self._holds(branch):
                cast.branch_to(branch.sequence)
                branched = self.emit(SequenceBranched(self.id, cast.name, branch.sequence))
                with self.sim.because(branched):
                    self.next_step()
                return True
        return False

    def _holds(self, branch: Branch) -> bool:
        cast, chance = self.running, branch.chance
        return (
            branch.sequence not in cast.branched_to
            and branch.landed in (None, cast.has_landed)
            and PlayerDistance(self.entity).is_in_range(branch)
            and self.entity.roll("branch", 1, chance.denominator) <= chance.numerator
        )
