"""Drawing in the arena's units. Every sprite is made here, from circles."""

from functools import lru_cache

import pygame

from ..arena.geometry import HALF_HEIGHT, HALF_WIDTH, Capsule, unit

PIXELS = 52
MARGIN = 64
SIZE = (int(2 * HALF_WIDTH * PIXELS) + 40, int(2 * HALF_HEIGHT * PIXELS) + 2 * MARGIN)
_FONTS = "notosanscjksc,pingfangsc,microsoftyahei,wenquanyimicrohei,dejavusans,arial"

Colour = tuple[int, int, int]


def on_screen(point: complex) -> tuple[float, float]:
    """Return the pixel of a point in the arena."""
    return SIZE[0] / 2 + point.real * PIXELS, SIZE[1] / 2 + 16 - point.imag * PIXELS


def in_arena(x: float, y: float) -> complex:
    """Return the point in the arena of a pixel."""
    return complex(x - SIZE[0] / 2, SIZE[1] / 2 + 16 - y) / PIXELS


@lru_cache(maxsize=256)
def _glow(radius: int, colour: Colour) -> pygame.Surface:
    sprite = pygame.Surface((2 * radius, 2 * radius))
    for ring in range(radius, 0, -1):
        strength = (1 - ring / radius) ** 2
        pygame.draw.circle(
            sprite, [int(part * strength) for part in colour], (radius, radius), ring
        )
    return sprite


class Brush:
    """Draws shapes and text on the screen."""

    def __init__(self, screen: pygame.Surface) -> None:
        self.screen = screen
        found = pygame.font.match_font(_FONTS)
        self._fonts = {size: pygame.Font(found, size) for size in (13, 16, 22, 40)}

    def glow(self, centre: complex, radius: float, colour: Colour, strength: float = 1.0) -> None:
        """Add a soft light."""
        level, size = round(min(strength, 1) * 16) / 16, max(int(radius * PIXELS), 2)
        sprite = _glow(
            size, (int(colour[0] * level), int(colour[1] * level), int(colour[2] * level))
        )
        self.screen.blit(sprite, sprite.get_rect(center=on_screen(centre)), None, pygame.BLEND_ADD)

    def disc(
        self, centre: complex, radius: float, colour: Colour, alpha: float = 1, width: int = 0
    ) -> None:
        """Draw a filled circle, or with a `width`, a ring."""
        size = int(min(radius, 2 * HALF_WIDTH) * PIXELS) + 2
        layer = pygame.Surface((2 * size, 2 * size), pygame.SRCALPHA)
        pygame.draw.aacircle(layer, colour, (size, size), size - 2, width)
        layer.set_alpha(int(255 * min(alpha, 1)))
        self.screen.blit(layer, layer.get_rect(center=on_screen(centre)))

    def capsule(self, shape: Capsule, colour: Colour, alpha: float, width: int = 0) -> None:
        """Draw a filled capsule, or with a `width`, its outline."""
        if shape.start == shape.end:
            self.disc(shape.start, shape.radius, colour, alpha, width)
            return
        side = unit(shape.end - shape.start) * 1j * shape.radius
        corners = (shape.start + side, shape.end + side, shape.end - side, shape.start - side)
        layer = pygame.Surface(SIZE, pygame.SRCALPHA)
        pygame.draw.polygon(
            layer, (*colour, int(255 * alpha)), list(map(on_screen, corners)), width
        )
        self.screen.blit(layer, (0, 0))

    def line(self, start: complex, end: complex, colour: Colour, width: int = 3) -> None:
        """Draw a line."""
        pygame.draw.line(self.screen, colour, on_screen(start), on_screen(end), width)

    def text(
        self,
        words: str,
        at: tuple[float, float],
        size: int,
        colour: Colour,
        anchor: str = "center",
        alpha: float = 1,
    ) -> None:
        """Write one line of text at a pixel."""
        shown = "".join(letter if letter.isprintable() else " " for letter in words[:120])
        sprite = self._fonts[size].render(shown, True, colour)
        sprite.set_alpha(int(255 * alpha))
        self.screen.blit(sprite, sprite.get_rect(**{anchor: at}))

    def bar(self, box: tuple[int, int, int, int], share: float, colour: Colour, label: str) -> None:
        """Draw a meter that is filled to `share`. `box` is in pixels."""
        left, top, width, height = box
        pygame.draw.rect(self.screen, (34, 40, 51), box, border_radius=4)
        pygame.draw.rect(self.screen, colour, (left, top, width * share, height), border_radius=4)
        self.text(label, (left + 7, top + height / 2 - 1), 13, (240, 242, 247), "midleft")
