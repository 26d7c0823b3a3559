"""The window's loop: a fight, and then as often as wanted, its replay."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import pygame

from ....base.errors import HitstopError
from ....base.timing import FLICKS_PER_FRAME, Time
from ....channels.boss import Defend
from ....channels.core.builtin import HostInput
from ....channels.core.entry import Command
from ....channels.interaction import Interact, SwitchTarget
from ....fsm.core.game import Game
from ....store.run import Run
from ...replay.replay import Replay
from ..arena.arena import Arena
from ..arena.cast import BOSS, HERO
from ..arena.controls import ATTACK, HEAVY_ATTACK, LANTERN, steer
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
_ACTIONS: dict[int, Command] = {
    pygame.K_j: HostInput(HERO, ATTACK),
    pygame.K_u: HostInput(HERO, HEAVY_ATTACK),
    pygame.K_k: Defend(HERO, "parry"),
    pygame.K_SPACE: Defend(HERO, "dodge"),
    pygame.K_l: HostInput(HERO, LANTERN),
    pygame.K_e: Interact(HERO),
    pygame.K_TAB: SwitchTarget(HERO),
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

    def fight(self, arena: Arena) -> None:
        """Start the arena, and play until the window closes or R asks for the replay."""
        world, steering = arena.world, 0j
        picture = Picture(world, self._brush)
        arena.start()
        hero, foe = (picture.scene.figures[name] for name in (HERO, BOSS))
        for pressed, frames in self._frames():
            if pygame.K_r in pressed:
                return
            direction = sum(_MOVES[key] for key in self._held & _MOVES.keys())
            inputs = [_ACTIONS[key] for key in pressed if key in _ACTIONS]
            if direction != steering:
                inputs.insert(0, steer(HERO, steering := direction))
            for command in () if hero.is_dead else inputs:
                arena.press(command)
            arena.advance(Time.from_flicks(frames * FLICKS_PER_FRAME))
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
