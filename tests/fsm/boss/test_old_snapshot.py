"""A format 1 snapshot, taken in mid-swing: one shot is parried, and a pickup is running."""

from pathlib import Path

from hitstop import World, standard_game
from hitstop.commands import Attack, Strike
from hitstop.events import ArenaEvent, Countered, ItemAdded, LanternRecalled, SkillEnded

SAVED = Path(__file__).with_name("mid-fight-format-1.snapshot")


def test_the_fight_carries_on_as_it_would_have():
    world, log = World.restore(standard_game(), SAVED.read_bytes()), []
    world.subscribe(log.append, ArenaEvent, Countered, ItemAdded, LanternRecalled, SkillEnded)
    assert world.send(Strike("boss", "hero")).reason == "already_hit"
    world.send(Strike("boss", "hero", "parry", "boss/shot/2"))
    world.send(Strike("boss", "hero", "perfect_parry", "boss/shot/3"))
    world.send(Attack("hero", "boss/imp/1", 1))
    world.advance(10)
    assert [(getattr(entry, "counter", entry.type), entry.time) for entry in log] == [
        ("perfect_parry", 0.25), ("summon_kill", 0.25), ("item_added", 0.8), ("arena_event", 1),
        ("skill_ended", 2.3), ("lantern_recalled", 9),
    ]  # fmt: skip
