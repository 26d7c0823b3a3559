"""What the log has said of a player's defence, and of the blows that came near it."""

from msgspec import Struct

from ...base.timing import Time
from ...channels.boss.player import BUTTON_OF, Defend, Strike
from ...channels.core.builtin import Transitioned
from ...channels.core.entry import Entry
from ...content.boss.choices import Tag

NEAR = Time(0.5)
"""A defence further than this from a blow is taken to have nothing to do with it."""


class SkillTags(Struct, frozen=True):
    """A skill or an attack, and the tags that say which defences stop it."""

    name: str
    tags: tuple[str, ...]
    swing_tags: tuple[str, ...] | None = None
    """Those of its latest pattern, if that has its own."""

    @property
    def blow_tags(self) -> tuple[str, ...]:
        """The tags of its latest blow."""
        return self.tags if self.swing_tags is None else self.swing_tags


class ReportedBlow(Struct):
    """A `strike`, or an attack in the form of one."""

    strike: Strike
    skill: SkillTags | None
    nearest: Time = NEAR
    """How soon after it a press must come, to be nearer than an earlier one."""
    has_given_status: bool = False
    """True if it started a status, such as hit stun, which then blocks a late press."""

    @property
    def needs_perfect(self) -> bool:
        """True if a plain parry does not stop it."""
        return self.skill is not None and Tag.PERFECT_PARRY_ONLY in self.skill.blow_tags


class Stance(Struct):
    """One player's defence: its state, its latest presses, and the blows that it missed."""

    kind: str = ""
    state: str = "ready"
    is_attacking: bool = False
    press: Defend | None = None
    """The last press that was accepted."""
    asked: Defend | None = None
    """The last press, whatever became of it."""
    waiting: dict[int, Defend] = {}
    """By `seq`, the presses that are in the buffer."""
    perfect_until: Time | None = None
    """When the last perfect parry ended."""
    lapsed: Transitioned | None = None
    """The end of the last defence, if it ran out or a press ended it."""
    undefended: ReportedBlow | None = None
    """The last blow that met no defence. A late press may still be meant for it."""
    missed: ReportedBlow | None = None
    """The undefended blow that came before the latest press."""
    is_instant: dict[str, bool] = {}
    """By defence, whether it last ended at the instant of its press. Used only with no content."""
    refused: tuple[Defend, Time] | None = None
    """The last press that was refused as too early, and its margin."""
    denied: tuple[Defend, str] | None = None
    """The last press that was refused for its cost or for a status, and that reason."""

    def take_press(self, effect: Entry) -> Defend | None:
        """Return the press that caused the entry, if one did. It waits no longer."""
        if self.asked and self.asked.seq == effect.cause:
            return self.waiting.pop(self.asked.seq, self.asked)
        return self.waiting.pop(effect.cause or 0, None)

    def follow(self, event: Transitioned) -> bool:
        """Take in a move of the `defense` machine. Return True if a pressed defence has run out."""
        self.state = event.dest
        press = self.take_press(event)
        if press and event.dest in BUTTON_OF:
            self.press = press
            self.refused = self.denied = None
        if event.source == "perfect_parry":
            self.perfect_until = event.time
        if event.source not in BUTTON_OF:
            return False
        # Death or a new level ends a defence too, and no timing would have fixed that.
        has_run_out = event.trigger in ("ebb", "recover")
        self.lapsed = event if has_run_out or press else None
        if not (has_run_out and self.press):
            return False
        self.is_instant[event.source] = self.press.flicks == event.flicks
        return True
