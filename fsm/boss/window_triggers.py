"""Arms a skill's windows, each by its own trigger."""

from ...channels.boss.skills import BodySpent, OpenWindow, SkillStarted
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...content.boss.choices import WindowTrigger
from ..core.component import Component
from .cast import SkillUse
from .executor import Executor
from .window import Window


class WindowTriggers(Component, tag="arming"):
    """Arms a skill's vulnerability windows when their `trigger_type` happens."""

    def arm(self, trigger: WindowTrigger, use: SkillUse | None) -> bool:
        """Arm the skill's windows that have this trigger. Return False if it has none."""
        if use is None:
            return False
        specs = enumerate(self.entity[Executor].skill_of(use).vulnerability_windows)
        matching = {f"{use.skill}.{i}": spec for i, spec in specs if spec.trigger_type is trigger}
        for key, spec in matching.items():
            window = self.entity.get(Window, key) or self.entity.add(Window(use.skill, spec), key)
            if window.state == "closed":
                window.spec = spec
                window.trigger("arm")
        return bool(matching)

    @on(BodySpent)
    def on_body_spent(self, event: BodySpent) -> None:
        """Arm the `on_attack_recovery` windows."""
        self.arm(WindowTrigger.ON_ATTACK_RECOVERY, self.entity[Executor].use)

    @on(SkillStarted)
    def on_skill_started(self, event: SkillStarted) -> None:
        """Arm the `on_phase_transition` windows, if a phase change started the skill."""
        if event.origin == "phase":
            self.arm(WindowTrigger.ON_PHASE_TRANSITION, self.entity[Executor].use)

    @on(OpenWindow)
    def open_manually(self, command: OpenWindow) -> None:
        """Arm the `manual` windows."""
        if not self.arm(WindowTrigger.MANUAL, self.entity[Executor].use):
            raise Refusal("no_window")
