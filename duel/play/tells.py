"""How a blow looks before it lands. That says which defences stop it."""

from collections.abc import Collection
from typing import NamedTuple

from ...channels.boss.player import Defense, defense_flaw
from ..arena.geometry import Capsule, heading
from .brush import Brush
from .palette import BLUE, INK, ORANGE, RED, VIOLET, Colour


class Tell(NamedTuple):
    """A colour, and for those who cannot tell colours apart, words and spikes."""

    colour: Colour
    words: str
    has_spikes: bool
    """True if the blow cannot be blocked."""

    def outline(self, brush: Brush, shape: Capsule, width: int) -> None:
        """Draw the edge of a hitbox."""
        brush.capsule(shape, self.colour, 0.9, width)
        for spike in map(heading, range(0, 360, 30) if self.has_spikes else ()):
            foot = shape.start + spike * shape.radius
            brush.line(foot, foot + spike * min(0.3, shape.radius), self.colour, width + 1)


_COLOURS = {
    Defense.PARRY: BLUE,
    Defense.PERFECT_PARRY: INK,
    Defense.BLOCK: ORANGE,
    Defense.DODGE: RED,
}


def tell_of(tags: Collection[str]) -> Tell:
    """Return the tell of a blow with these tags."""
    working = [defense for defense in _COLOURS if not defense_flaw(defense, tags)]
    if Defense.PARRY in working:
        working.remove(Defense.PERFECT_PARRY)
    words = " / ".join(defense.replace("_", " ") for defense in working) or "no defence"
    return Tell(_COLOURS[working[0]] if working else VIOLET, words, Defense.BLOCK not in working)
