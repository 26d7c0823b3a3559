"""Arms the running skill's windows, each by its own trigger."""

from ...channels.boss import BodySpent, OpenWindow, SkillStarted
from ...channels.core.handlers import on
from ...channels.core.outcome import Refusal
from ...content.boss.choices import WindowTrigger
from ..core.component import Component
from .executor import Executor
from .window import Window


class Arming(Component, tag="arming"):
    def arm(self, trigger: WindowTrigger) -> bool:
        """Say whether the running skill has any window with this trigger."""
        if (cast := self.entity[Executor].cast) is None:
            return False
        specs = enumerate(cast.skill.vulnerability_windows)
        matching = {f"{cast.name}.{i}": spec for i, spec in specs if spec.trigger_type is trigger}
        for key, spec in matching.items():
            window = self.entity.get(Window, key) or self.entity.add(Window(cast.name, spec), key)
            if window.state == "closed":
                window.spec = spec
                window.trigger("arm")
        return bool(matching)

    @on(BodySpent)
    def after_body(self, event: BodySpent) -> None:
        self.arm(WindowTrigger.ON_ATTACK_RECOVERY)

    @on(SkillStarted)
    def on_entrance(self, event: SkillStarted) -> None:
        if event.origin == "phase":
            self.arm(WindowTrigger.ON_PHASE_TRANSITION)

    @on(OpenWindow)
    def by_hand(self, command: OpenWindow) -> None:
        if not self.arm(WindowTrigger.MANUAL):
            raise Refusal("no_window")
