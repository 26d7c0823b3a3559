"""What a game holds of a world is still that world's after `recover()`."""

import pytest

from hitstop import Command, Game, Machine, System, World, on, verify
from hitstop.commands import Spawn
from hitstop.events import Despawned
from tests.hosts import CONTENT, Dash, Entangled, Hero, WithAsset, road_game


class HoldsTheHero(WithAsset):
    hero = None

    def populate(self):
        super().populate()
        self.hero = self.world.find("hero")[Hero]


@pytest.mark.parametrize("kind", [Entangled, HoldsTheHero])
def test_a_host_goes_on_as_if_the_failed_press_had_not_come(kind, store, monkeypatch):
    def play(*, fails):
        host = kind(World(road_game(kind), CONTENT, store=store)).start()
        host.advance_to(0.2)
        if fails:
            with monkeypatch.context() as patch:
                patch.setattr("hitstop.fsm.core.step.Step.emit_transition", None)
                with pytest.raises(TypeError):
                    host.press(Dash("hero"))
            host.world.recover()
        host.advance_to(1.3)
        host.press(Dash("hero"))
        host.advance_to(2.5)
        assert host.hero is host.world.find("hero")[Hero]
        log = store.run().entries(host.world.game)
        return [each.time for each in log if each.type == "hurt"], host.x

    assert play(fails=True) == play(fails=False)


class Fill(Command, tag="fill"):
    pass


class Smash(Command, tag="smash"):
    pass


class Jar(Machine, tag="jar"):
    coins: list[int] = []
    states = ["open", "full"]
    transitions = [{"trigger": None, "source": "open", "dest": "full", "conditions": "is_full"}]

    def is_full(self):
        return len(self.coins) == 2

    @on(Fill)
    def fill(self, command):
        self.coins.append(1)

    @on(Smash)
    def smash(self, command):
        self.coins.clear()
        self.entity.remove()


class Broom(System, tag="broom"):
    @on(Despawned)
    def sweep(self, event):
        raise ZeroDivisionError


def test_what_the_failed_step_removed_is_back_and_its_guards_still_wait(store):
    game = Game("jars", [Jar, Broom])
    world = World(game, store=store)
    world.send(Spawn("j", "jar"))
    world.send(Fill("j"))
    entity = world.find("j")
    jar = entity[Jar]
    with pytest.raises(ZeroDivisionError):
        world.send(Smash("j"))
    world.recover()
    assert (world.find("j"), jar.entity, entity[Jar], jar.coins) == (entity, entity, jar, [1])
    world.send(Fill("j"))
    assert jar.state == "full"
    world.close()
    assert verify(game, store.run())
