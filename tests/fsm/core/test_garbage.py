"""What leaves a world is freed at once, so that a host can put off the garbage collector."""

import gc

from hitstop import Hud, Machine, World, standard_game
from hitstop.base.garbage import collector_paused
from hitstop.commands import Attack, Despawn, PlaceLantern, Spawn
from hitstop.schemas import BUNDLED


def duel(world):
    assert world.send(Spawn("hero", "keeper"))
    assert world.send(Spawn("boss", "ash_warden", (2, 0)))
    assert world.send(PlaceLantern("hero", "spirit_lantern", "light", (0, 1)))
    for _ in range(10):
        world.send(Attack("hero", "boss", 10))
        world.advance(1)
    machines = world.find("boss").all(Machine)
    assert world.send(Despawn("hero"))
    assert world.send(Despawn("boss"))
    world.advance(10)
    return machines


def test_a_duel_leaves_nothing_for_the_collector():
    world = World(standard_game(), BUNDLED)
    world.subscribe(Hud())
    duel(world)
    with collector_paused():
        gc.collect()
        duel(world)
        assert gc.collect() == 0


def test_a_removed_machine_keeps_its_state_and_can_run_nothing():
    machine = next(
        each for each in duel(World(standard_game(), BUNDLED)) if each.label == "stagger"
    )
    assert machine.state == "steady"
    assert not machine.may_trigger("reel")
