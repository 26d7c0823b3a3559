"""Hosts that hold pygame's values, and have no `save`. The truth is a host that is not copied."""

import gc
from random import Random
from threading import Lock
from weakref import WeakSet

import pygame
import pytest

from hitstop import Store, Time, World, on, why
from hitstop.errors import DeclarationError
from tests.hosts import CONTENT, Dash, Road, WithClosure, of_type, play, road_game


class Body(pygame.sprite.Sprite):
    def __init__(self, group):
        super().__init__(group)
        self.rect, self.speed = pygame.Rect(0, 0, 1, 1), pygame.Vector2(1, 0)


class Boxed(Road):
    setups = 0

    def setup(self):
        super().setup()
        Boxed.setups += 1
        self.group, self.dice = pygame.sprite.Group(), Random(1)
        self.sound = Lock()
        self.rects = [Body(self.group).rect]

    def move_one_step(self):
        for body in self.group:
            body.speed.x += self.dice.random()
            body.rect.move_ip(body.speed)


class Pictured(Boxed):
    def setup(self):
        super().setup()
        self.ground = pygame.Surface((1, 1))


class Painting(Pictured):
    """A dash that comes after 1.7 s digs a hole, in which the hero is stuck for good."""

    @on(Dash)
    def dig(self, command):
        if 1.7 < command.time < 1.8:
            self.ground.fill("red")

    def move(self, seconds):
        if not self.ground.get_at((0, 0)).r:
            super().move(seconds)


def test_a_copy_has_its_own_rects_and_dice_and_is_not_set_up():
    host = Boxed(World(road_game(Boxed), CONTENT)).start()
    host.advance(1)
    Boxed.setups = 0
    twin = host.copy()
    for each in (twin, host):
        each.advance(1)
    assert Boxed.setups == 0
    assert twin.rects == host.rects
    assert twin.rects[0] is twin.group.sprites()[0].rect is not host.rects[0]
    with pytest.raises(DeclarationError, match=r"Boxed\.dice holds a Random"):
        twin.world.snapshot()


def test_a_games_own_copy_shares_no_image():
    host = Pictured(World(road_game(Pictured), CONTENT)).start()
    assert host.copy().ground is not host.ground


@pytest.mark.parametrize("kind", [Pictured, Painting])
def test_why_shares_images_unless_a_rerun_paints_on_one(kind, store):
    game, run = play(kind, store, [2.1])
    Boxed.setups = 0
    [timing] = why(game, run, of_type(game, run, "hurt")[1].seq).answer.timings
    assert (Boxed.setups == 1) == (kind is Pictured)
    assert len(timing.spans) == (1 if kind is Pictured else 2)
    for edge in (span.until for span in timing.spans):
        for at, is_hit in ((edge - Time.from_flicks(1), False), (edge, True)):
            again = play(kind, Store(), [at])
            assert any(each.time == 2 for each in of_type(*again, "hurt")) == is_hit


def test_a_cache_keeps_no_trial_that_has_assets_of_its_own(store):
    class Loading(WithClosure):
        loaded = WeakSet()

        def setup(self):
            super().setup()
            Loading.loaded.add(self)

    game, run = play(Loading, store, [1.1], until=1.5)
    cache = {}
    assert why(game, run, of_type(game, run, "hurt")[0].seq, cache=cache).would_work
    gc.collect()
    assert len(Loading.loaded) <= 3
