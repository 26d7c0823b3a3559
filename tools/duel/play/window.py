"""The window's loop: a fight, and then as often as wanted, its replay."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

import pygame

from ....base.errors import HitstopError
from ....base.timing import FLICKS_PER_FRAME, Time
from ....channels.core.builtin import Spawn
from ....content.actors import Enemy
from ....content.interaction import InteractableKind
from ....fsm.core.game import Game
from ....fsm.core.world import World
from ....store.run import Run
from ...replay.replay import Replay
from ..arena.arena import Arena
from ..arena.controls import BOSS, HERO, Controls, begin_duel
from .brush import SIZE, Brush
from .picture import Picture

MAX_FRAMES_CAUGHT_UP = 6
SKIP = Time(5)

_MOVES = {
    **dict.fromkeys((pygame.K_w, pygame.K_UP), 1j),
    **dict.fromkeys((pygame.K_s, pygame.K_DOWN), -1j),
    **dict.fromkeys((pygame.K_a, pygame.K_LEFT), -1 + 0j),
    **dict.fromkeys((pygame.K_d, pygame.K_RIGHT), 1 + 0j),
}
_ACTIONS: dict[int, Callable[[Controls], object]] = {
    pygame.K_j: lambda controls: controls.attack(),
    pygame.K_u: Controls.attack_heavily,
    pygame.K_k: lambda controls: controls.defend("parry"),
    pygame.K_SPACE: lambda controls: controls.defend("dodge"),
    pygame.K_l: Controls.place_lantern,
    pygame.K_e: Controls.interact,
    pygame.K_TAB: Controls.switch_target,
}
_KEYS = "WASD move   J attack   U heavy   K parry   Space dodge   L lantern   E use   Tab switch"


class Window:
    """The game's window and its keyboard."""

    def __init__(self) -> None:
        self._brush = Brush(pygame.display.set_mode(SIZE))
        self._clock = pygame.Clock()
        self._held: set[int] = set()
        self._owed = 0.0
        self.is_open = True

    def fight(self, world: World, player: str, boss: str) -> None:
        """Play until the window closes, or R asks for the replay."""
        arena, picture = Arena(world), Picture(world, self._brush)
        controls = begin_duel(arena, player, boss)
        _add_props(arena)
        for pressed, frames in self._frames():
            if pygame.K_r in pressed:
                return
            controls.steer(sum(_MOVES[key] for key in self._held & _MOVES.keys()))
            for key in pressed:
                if key in _ACTIONS:
                    _ACTIONS[key](controls)
            for _ in range(frames):
                arena.advance_to(arena.now + FLICKS_PER_FRAME)
            hero, foe = (picture.scene.figures[name] for name in (HERO, BOSS))
            verdict = "You won.   " if foe.is_dead else "You died.   " if hero.is_dead else ""
            picture.draw(world.now, f"{verdict}{_KEYS}   R watch again")

    def watch(self, game: Game, run: Run) -> None:
        """Play a stored run back until the window closes."""
        replay, is_playing = Replay(game, run), True
        picture = Picture(replay, self._brush)
        jumps = {pygame.K_LEFT: -SKIP, pygame.K_RIGHT: SKIP, pygame.K_r: -replay.duration}
        for pressed, frames in self._frames():
            is_playing ^= pygame.K_SPACE in pressed
            for key in pressed:
                if key in jumps:
                    replay.seek(replay.now + jumps[key])
            replay.advance(Time.from_flicks(frames * is_playing * FLICKS_PER_FRAME))
            where = f"Replay of {run.id}, {replay.now:.1f} of {replay.duration:.1f} s"
            picture.draw(replay.now, f"{where}   Space pause   Left and Right skip   R restart")

    def _frames(self) -> Iterator[tuple[list[int], int]]:
        """Yield the keys newly pressed, and how many steps of 1/60 s are due."""
        while self.is_open:
            self._owed = min(self._owed + self._clock.tick(60) * 0.06, MAX_FRAMES_CAUGHT_UP)
            frames, self._owed = int(self._owed), self._owed % 1
            pressed = []
            for event in pygame.event.get():
                if event.type == pygame.KEYDOWN:
                    pressed.append(event.key)
                    self._held.add(event.key)
                elif event.type == pygame.KEYUP:
                    self._held.discard(event.key)
                self.is_open &= event.type != pygame.QUIT and pygame.K_ESCAPE not in pressed
            yield pressed, frames
            pygame.display.flip()


def _add_props(arena: Arena) -> None:
    """Add things to pick up, and two enemies for the lantern."""
    sections = arena.world.content.sections
    for index, kind in enumerate(islice(sections.get(InteractableKind.section, ()), 6)):
        arena.send(Spawn(f"{kind}/1", kind, (-8.0, 2.5 - index * 1.4)))
    for kind in islice(sections.get(Enemy.section, ()), 1):
        for index, side in enumerate((-3.5, 3.5), 1):
            arena.send(Spawn(f"{kind}/{index}", kind, (-4.0, side)))


@contextmanager
def open_window() -> Iterator[Window]:
    """Give a window, and close it afterwards."""
    try:
        pygame.display.init()
        # With no screen, SDL would go on to play unseen.
        if pygame.display.get_driver() == "offscreen" and not os.environ.get("SDL_VIDEODRIVER"):
            raise pygame.error("there is no screen")
        pygame.font.init()
        pygame.display.set_caption("hitstop")
        yield Window()
    except pygame.error as error:
        raise HitstopError(f"cannot show a window: {error}") from error
    finally:
        pygame.quit()
