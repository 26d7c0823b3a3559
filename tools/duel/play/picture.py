"""Draws the fight from projections alone, so that a live world and a replay look the same."""

import math
from typing import Any

import pygame

from ....base.timing import Time
from ....channels.boss import ArenaEvent
from ....channels.core.feed import Feed
from ....content.boss.choices import ArenaEventType
from ....projections.lantern.souls import Souls
from ....standard_views import Hud
from ..arena.geometry import HALF_HEIGHT, HALF_WIDTH, heading, unit
from ..arena.scene import SHOT_RADIUS, Figure, Scene, Swing
from .brush import SIZE, Brush, Colour, in_arena, on_screen
from .flashes import Flash, Flashes

INK: Colour = (225, 229, 237)
DIM: Colour = (135, 145, 163)
GOLD: Colour = (255, 210, 77)
RED: Colour = (255, 80, 90)
TELL: Colour = (255, 160, 60)
SOUL: Colour = (130, 225, 255)
GREEN: Colour = (70, 214, 140)
SOUL_ICON = (330, 26)
MAX_SOULS_DRAWN = 120

_STANCES: dict[str, Colour] = {"perfect_parry": (255, 255, 255), "parry": SOUL, "block": DIM}
_FIRES = (ArenaEventType.ACTIVATE_HAZARD, ArenaEventType.SPAWN_PLATFORM)

Row = dict[str, Any]


def _caption(event: ArenaEvent) -> str:
    return f"{event.event_type.value} {event.target or ''}".replace("_", " ").strip()


def _read_colour(written: str, otherwise: Colour) -> tuple[Colour, float]:
    """Return the colour and opacity of hex or a name. A game's own names mean nothing here."""
    try:
        colour = pygame.Color(written)
    except ValueError:
        return otherwise, 1
    return (colour.r, colour.g, colour.b), colour.a / 255


class Picture:
    """Subscribes to a world or a replay, and draws it."""

    def __init__(self, feed: Feed, brush: Brush) -> None:
        self._brush = brush
        self.hud, self.scene = feed.subscribe(Hud()), feed.subscribe(Scene())
        self._souls, self._flashes = feed.subscribe(Souls()), feed.subscribe(Flashes())

    def draw(self, now: Time, caption: str) -> None:
        """Draw one frame, with a caption below it."""
        rows: dict[str, Row] = self.hud.view(now)
        self._floor(now)
        for name, swing in self.scene.swings.items():
            self._swing(swing, self.scene.figures[name].place, now)
        figures = self.scene.figures.items()
        for name, figure in sorted(figures, key=lambda each: each[1].role == "players"):
            if name not in self._flashes.hidden:
                self._figure(name, figure, rows[name], now)
        for shot in self.scene.shots.values():
            self._brush.glow(shot.at(now.flicks), 0.6, TELL)
            self._brush.disc(shot.at(now.flicks), SHOT_RADIUS, GOLD)
        self._shake(now)
        self._panels(rows, caption)
        for flash, age in self._flashes.showing(now):
            self._flash(flash, age)
        icon = in_arena(*SOUL_ICON)
        for soul in self._souls.sprites(now, (icon.real, icon.imag), MAX_SOULS_DRAWN):
            self._soul(complex(soul.x, soul.y + soul.height), soul.scale)

    def _floor(self, now: Time) -> None:
        brush, changes = self._brush, self.scene.changes
        is_dark = sum(c.event.event_type is ArenaEventType.TOGGLE_LIGHTING for c in changes) % 2
        brush.screen.fill((14, 16, 21))
        corner = complex(HALF_WIDTH, -HALF_HEIGHT)
        (left, top), (right, bottom) = on_screen(-corner), on_screen(corner)
        floor = pygame.Rect(left, top, right - left, bottom - top)
        pygame.draw.rect(
            brush.screen, (9, 10, 15) if is_dark else (27, 31, 40), floor, border_radius=10
        )
        grid = (15, 17, 24) if is_dark else (33, 38, 49)
        for x in range(1 - int(HALF_WIDTH), int(HALF_WIDTH)):
            brush.line(complex(x, -HALF_HEIGHT), complex(x, HALF_HEIGHT), grid, 1)
        for y in range(-int(HALF_HEIGHT), int(HALF_HEIGHT) + 1):
            brush.line(complex(-HALF_WIDTH, y), complex(HALF_WIDTH, y), grid, 1)
        flicker = 0.85 + 0.15 * math.sin(now.seconds * 11)
        for change in changes:
            if change.area:
                brush.capsule(change.area, (190, 70, 30), 0.4 * flicker)
                brush.capsule(change.area, TELL, 0.8, 2)
            elif change.event.event_type in _FIRES:
                for spot in (corner, -corner, corner.conjugate(), -corner.conjugate()):
                    brush.glow(spot * 0.92, 2.4, (255, 110, 30), flicker)
                    brush.disc(spot * 0.92, 0.2, GOLD)
        names = dict.fromkeys(_caption(change.event) for change in changes)
        brush.text(", ".join(names), (SIZE[0] / 2, floor.top + 14), 13, DIM)

    def _shake(self, now: Time) -> None:
        for change in self.scene.changes:
            if change.event.event_type is ArenaEventType.SHAKE_ARENA:
                size, phase = min(3 * change.event.parameters["intensity"], 20), now.seconds * 70
                self._brush.screen.scroll(
                    int(size * math.sin(phase)), int(size * math.cos(1.3 * phase))
                )

    def _swing(self, swing: Swing, place: complex, now: Time) -> None:
        brush, shape = self._brush, swing.shape(place)
        if swing.is_active and shape:
            brush.capsule(shape, RED, 0.3)
            brush.capsule(shape, RED, 1, 3)
        elif not swing.has_begun:
            progress = min(float((now - swing.tell.time) / (swing.tell.duration or Time(1))), 1)
            if shape:
                brush.capsule(shape, TELL, 0.8, 2)
                brush.capsule(shape._replace(radius=shape.radius * progress), TELL, 0.3)
            brush.line(place, place + swing.aim * (1 + 1.5 * progress), TELL)

    def _figure(self, name: str, figure: Figure, row: Row, now: Time) -> None:
        brush, place, radius = self._brush, figure.place, figure.radius
        if figure.is_dead:
            if figure.role != "enemies":
                brush.disc(place, radius, DIM, 0.3)
        elif figure.role == "players":
            self._player(place, radius, row)
        elif figure.role == "bosses":
            self._boss(name, place, radius, row, now)
        elif figure.role == "lanterns":
            brush.glow(place, 2.6, (200, 150, 50), row["light"])
            brush.disc(place, 0.2, GOLD, row["alpha"])
        elif name in self._flashes.doors:
            leaf = 1.2 if self._flashes.doors[name] else 1.2j
            brush.line(place - 0.6j, place - 0.6j + leaf, (170, 125, 80), 8)
        elif figure.role == "interactables":
            brush.glow(place, 0.7, GOLD, 0.5)
            brush.disc(place, 0.14, GOLD)
        else:
            brush.glow(place, 0.9, (120, 90, 220))
            brush.disc(place, radius, (190, 165, 255))

    def _player(self, place: complex, radius: float, row: Row) -> None:
        brush, stance = self._brush, row["states"].get("defense")
        brush.glow(place, 1.8, (25, 60, 45))
        brush.disc(place, radius, GREEN, 0.35 if stance == "dodge" else 1)
        brush.disc(place + heading(row["facing"]) * radius * 0.6, 0.09, (14, 16, 21))
        if stance in _STANCES:
            brush.disc(place, radius + 0.22, _STANCES[stance], width=4)

    def _boss(self, name: str, place: complex, radius: float, row: Row, now: Time) -> None:
        swing, highlights = self.scene.swings.get(name), self._flashes.highlights.get(name, {})
        brush, aim = self._brush, swing.aim if swing else -1 + 0j
        brush.disc(place, radius, (176, 140, 60) if row["staggered"] else (150, 62, 70))
        brush.disc(place, radius * 0.62, (70, 30, 38))
        pulse = 0.75 + 0.25 * math.sin(now.seconds * 14)
        for point, written in zip(row["weak_points"], highlights.values(), strict=True):
            colour, alpha = _read_colour(written, GOLD if point["part"] else GREEN)
            spot = place + {"head": aim, "back": -aim}.get(point["part"], 0) * radius * 0.8
            if point["part"] is None:
                brush.glow(place, 2, colour, 0.6 * pulse * alpha)
                brush.disc(place, radius + 0.08, colour, alpha, width=3)
            else:
                brush.glow(spot, 1.3, colour, pulse * alpha)
                brush.disc(spot, 0.22, (255, 250, 220))

    def _soul(self, place: complex, scale: float) -> None:
        self._brush.glow(place, 0.3 * scale, SOUL, 0.6)
        self._brush.disc(place, 0.07 * scale, (235, 250, 255))

    def _flash(self, flash: Flash, age: float) -> None:
        brush, figures = self._brush, self.scene.figures
        if flash.kind in ("notice", "banner"):
            size, height = (22, SIZE[1] - 90) if flash.kind == "notice" else (40, 170)
            brush.text(flash.text, (SIZE[0] / 2, height), size, GOLD, alpha=min(3 * (1 - age), 1))
        elif (figure := figures.get(flash.entity)) is None:
            return
        elif flash.kind == "vanish":
            for spark in range(10):
                brush.disc(figure.place + heading(36 * spark) * age * 1.2, 0.1, SOUL, 1 - age)
        elif flash.kind == "slash" and flash.text in figures:
            way = unit(figures[flash.text].place - figure.place)
            brush.line(
                figure.place + way * 0.4, figure.place + way * heading(90 * age - 45) * 1.3, INK
            )
        elif flash.kind != "slash":
            colour = SOUL if flash.kind == "defense" else RED if figure.role == "players" else INK
            above = figure.place + (figure.radius + 0.3 + 0.8 * age) * 1j
            brush.text(flash.text, on_screen(above), 22, colour, alpha=1 - age * age)

    def _panels(self, rows: dict[str, Row], caption: str) -> None:
        brush = self._brush
        brush.text(caption, (SIZE[0] / 2, SIZE[1] - 24), 13, DIM)
        if hero := next((row for row in rows.values() if "score" in row), None):
            label = f"{hero['name']}  {hero['health']}"
            brush.bar((20, 16, 280, 22), hero["health"] / hero["max_health"], (40, 140, 92), label)
            counts = "lanterns {lanterns_free}   soul {soul_power}   spirit {spirit_power}"
            brush.text(counts.format_map(hero), (22, 54), 13, DIM, "midleft")
            self._soul(in_arena(*SOUL_ICON), 2)
            if hero["prompt"]:
                above = complex(*hero["prompt_position"][:2]) + 0.8j
                brush.text(hero["prompt"], on_screen(above), 16, GOLD)
            brush.text(str(hero["score"]), (SOUL_ICON[0] + 20, SOUL_ICON[1]), 16, SOUL, "midleft")
        if foe := next((row for row in rows.values() if "phase" in row), None):
            left, label = SIZE[0] - 520, f"{foe['name']}  {foe['health']}, phase {foe['phase']}"
            brush.bar((left, 16, 500, 22), foe["health"] / foe["max_health"], (168, 67, 75), label)
            if foe["skill"]:
                brush.bar(
                    (left, 44, 300, 20), foe["cast_progress"], (59, 107, 176), foe["skill_name"]
                )
            for index, (name, gauge) in enumerate(foe["gauges"].items()):
                share = foe["resources"][name] / (gauge["max_value"] or 1)
                brush.bar(
                    (left + 310, 44 + 24 * index, 190, 20), share, (116, 73, 155), gauge["name"]
                )
