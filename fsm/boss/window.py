"""One vulnerability window of one skill."""

from ...channels.actors import Died
from ...channels.boss.skills import (
    PhaseChanged,
    SkillStarted,
    VulnerabilityClosed,
    VulnerabilityOpened,
)
from ...channels.core.builtin import Cue
from ...content.boss.skills import VulnerabilityWindow
from ..core.machine import Machine

_ARMED = ["pending", "open"]


class Window(Machine, tag="window"):
    """One vulnerability window. Its key is the skill's id and its index, as in `cleave.0`."""

    skill: str
    """The id of its skill."""
    spec: VulnerabilityWindow
    """Its content, as it was when it was armed."""
    was_hit: bool = False
    """True if an attack has hit it since it opened."""

    events = [VulnerabilityClosed, VulnerabilityOpened]
    states = [
        "closed",
        {"name": "pending", "timeout": "spec.trigger_delay", "on_timeout": "expose"},
        {"name": "open", "timeout": "spec.duration", "on_timeout": "close"},
    ]
    transitions = [
        ["arm", "closed", "pending"],
        ["expose", "pending", "open"],
        ["close", _ARMED, "closed"],
        [PhaseChanged, _ARMED, "closed"],
        [Died, _ARMED, "closed"],
        {"trigger": SkillStarted, "source": _ARMED, "dest": "closed", "conditions": "was_forced"},
    ]

    def covers(self, part: str) -> bool:
        """Say whether an attack on this part would hit the window now."""
        return self.state == "open" and self.spec.covered_part in (None, part)

    def was_forced(self, event: SkillStarted) -> bool:
        """Say whether the new skill was forced."""
        return event.forced

    def on_enter_open(self) -> None:
        """Announce the opening, with its cues."""
        spec = self.spec
        self.was_hit = False
        self.emit(
            VulnerabilityOpened(
                self.id,
                multiplier=float(spec.damage_multiplier),
                weak_point=spec.weak_point_type,
                part=spec.covered_part,
                duration=spec.duration,
                window=str(self.key),
            )
        )
        self._cue("feedback", spec.open_feedback)
        self._cue("color", spec.highlight_color)

    def on_exit_open(self) -> None:
        """Announce the close, with its cue."""
        self.emit(VulnerabilityClosed(self.id, self.was_hit, str(self.key)))
        self._cue("feedback", self.spec.close_feedback)

    def halt(self) -> None:
        """Close the window."""
        if self.state != "closed":
            self.trigger("close")

    def _cue(self, kind: str, name: str) -> None:
        if name:
            self.emit(Cue(self.id, kind, name))
