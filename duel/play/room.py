"""The training room: one attempt after another, each of which is a stored run."""

from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import pygame

from ...base.errors import InputError
from ...base.timing import ZERO, Time
from ...channels.core.builtin import ReloadContent
from ...content.boss.bosses import ResourceKind
from ...content.core.content import Content
from ...fsm.core.game import Game
from ...fsm.core.world import World
from ...store.store import Store
from ..arena.arena import Arena
from ..arena.cast import BOSS, HERO
from .background import Advice, Background, Saved, Watcher
from .coach import Coach
from .keyboard import Keyboard
from .menu import Drill, Menu
from .palette import GREEN, RED, Colour
from .picture import Picture
from .playback import play_back
from .window import GameWindow

NOTICE_SECONDS = 4.0
_KEYS = "P pause   . step   O slow   Enter retry   M drills   R watch again   Esc quit"


class Room:
    """A duel's content and drill, which may change from one attempt to the next."""

    def __init__(
        self,
        game: Game,
        background: Background,
        path: Path,
        drill: Drill,
        *,
        player: str | None,
        boss: str | None,
    ) -> None:
        """Raise `InputError` unless the content loads, and has this duel and this drill."""
        self._game, self._background, self._drill = game, background, drill
        self._host = game.host if game.host and issubclass(game.host, Arena) else Arena
        self._wanted = self._host.Settings(
            player=player, boss=boss, step=Time("1f"), report_interval=ZERO
        )
        self._watcher = Watcher(background, path)
        self._content = game.load_content(path)
        self._notice: tuple[str, Colour] = ("", GREEN)
        self._notice_left = 0.0
        self._prepare(self._content, drill)

    def attempts(self, window: GameWindow, store: Store, seed: int) -> Iterator[str]:
        """Play until the window closes. Yield each attempt's run id as it ends."""
        while window.is_open:
            content, settings = self._prepare(self._content, self._drill)
            with World(self._game, content, store=store, seed=seed, commit_interval="1f") as world:
                wants_replay = self._fight(window, self._host(world, settings))
            run = store.run(world.run_id)
            yield run.id
            if wants_replay:
                play_back(window, self._background, self._game, run, can_retry=True)
            seed += 1

    def _prepare(self, content: Content, drill: Drill) -> tuple[Content, Any]:
        wanted = self._wanted.model_copy(update={**drill._asdict(), "props": drill == Drill()})
        prepared, settings = self._host.prepare(content, wanted)
        if not isinstance(prepared, Content):
            prepared = self._game.catalog.trust(prepared)
        return prepared, settings

    def _fight(self, window: GameWindow, arena: Arena) -> bool:
        """Play one attempt. Return whether R has ended it, to watch it again."""
        world, menu = arena.world, None

        def ask(seq: int) -> Future[Advice | None]:
            world.flush()
            return self._background.explain(str(world.run_id), seq)

        picture = Picture(self._game, world, window.brush)
        coach = world.subscribe(Coach(ask))
        keyboard = Keyboard(arena.start())
        hero, foe = (arena.scene.figures[name] for name in (HERO, BOSS))
        for pressed, seconds in window.frames():
            if pygame.K_m in pressed:
                menu = None if menu else Menu(self._content, arena.settings.boss, self._drill)
            if menu:
                menu.move(pressed)
            if pygame.K_r in pressed:
                return True
            if pygame.K_RETURN in pressed:
                self._drill = menu.marked if menu else self._drill
                return False
            if not menu:
                saved = self._watcher.poll()
                if saved and not self._reload(saved, arena):
                    return False
                keyboard.play(pressed, window.held)
                arena.advance(window.pace.due(pressed, seconds))
            picture.draw(world.now)
            window.show_advice(coach, world.now)
            result = ": you won" if foe.is_dead else ": you died" if hero.is_dead else ""
            title = self._drill.title(self._content) + result
            window.show_status(title, world.now, keyboard.describe(), _KEYS)
            self._notice_left -= seconds
            if self._notice_left > 0:
                window.show_notice(*self._notice)
            if menu:
                menu.draw(window.brush)
        return False

    def _reload(self, saved: Saved, arena: Arena) -> bool:
        """Take in what was saved. Return False if its fighters or its drill need a new attempt."""
        try:
            if saved.data is None:
                raise InputError(saved.error)
            content = self._game.catalog.trust(saved.data)
            self._prepare(content, Drill())
        except InputError as error:
            self._notice, self._notice_left = (f"Not reloaded.\n{error}", RED), float("inf")
            return True
        changed = [f"{section}.{name}" for section, name, _ in content.unlike(self._content)]
        notice = f"Reloaded: {', '.join(changed) or 'no item has changed'}"
        waiting = list(_fixed_at_spawn(self._content, content))
        if waiting:
            notice += f"\nPress Enter to retry with the new {', '.join(waiting)}."
        self._content = content
        self._notice = (notice, GREEN)
        self._notice_left = NOTICE_SECONDS
        try:
            prepared, settings = self._prepare(content, self._drill)
        except InputError:
            self._drill = Drill()
            return False
        if settings != arena.settings:
            return False
        changes = prepared.changes_from(arena.world.content)
        if changes:
            try:
                arena.press(ReloadContent(content=changes))
            except InputError:
                # A reload removes nothing, and a removed item may not fit the new ones.
                return False
        return True


def _fixed_at_spawn(old: Content, new: Content) -> Iterator[str]:
    """Yield the path of each change that does not reach an entity which is already there."""
    for section, name, item in new.unlike(old):
        before = old.sections[section].get(name)
        if before is None:
            continue
        if isinstance(item, ResourceKind):
            yield f"{section}.{name}"
        for field in ("max_health", "lantern_slots"):
            if getattr(item, field, None) != getattr(before, field, None):
                yield f"{section}.{name}.{field}"
