"""Snapshots that are restored under changed rules, and the projections that they hold."""

import json
import math
import types
from collections import deque
from copy import deepcopy
from dataclasses import make_dataclass
from pathlib import Path

import msgspec
import pytest
from pydantic import model_validator

from hitstop import (
    Command,
    Component,
    Game,
    Hud,
    Machine,
    Projection,
    SaveGame,
    Schema,
    Store,
    System,
    Time,
    World,
    audit,
    on,
    spawns,
    standard_game,
)
from hitstop.channels.core.dumping import Tables
from hitstop.channels.core.loading import Loader
from hitstop.commands import Attack, Spawn, UseSkill
from hitstop.errors import InputError, WorldError
from hitstop.events import Transitioned
from hitstop.fsm.core import kept_projections
from hitstop.schemas import BUNDLED
from hitstop.views import Panel

HERE = Path(__file__).parent


class Poke(Command, tag="poke"):
    pass


def shop(fields=None, **members):
    """Return a game of one machine. `fields` has each field's type and default."""
    fields = fields or {}
    members = {
        "states": ["open"],
        **{name: default for name, (_, default) in fields.items()},
        **members,
    }
    members["__annotations__"] = {name: kind for name, (kind, _) in fields.items()}
    return Game(
        "shop", [types.new_class("Till", (Machine,), {"tag": "till"}, lambda n: n.update(members))]
    )


def saved(game, *commands, seconds=0.5):
    world = World(game)
    for command in (Spawn("e", "till"), *commands):
        world.send(command)
    world.advance(seconds)
    return world.snapshot()


def restored(game, data, seconds=0):
    world = World.restore(game, data)
    world.advance(seconds)
    return world.find("e")[Machine]


def timed(name, trigger="close"):
    return {"name": name, "timeout": 1, "on_timeout": trigger}


GOLD = saved(shop({"gold": (int, 50)}))


def test_a_new_field_takes_its_default():
    till = restored(shop({"gems": (int, 3), "gold": (int, 0)}), GOLD)
    assert (till.gold, till.gems) == (50, 3)


def test_upcast_moves_a_field():
    upcast = classmethod(lambda cls, fields, version: {"coins": fields["gold"] * 10 * version})
    assert restored(shop({"coins": (int, 0)}, schema_version=2, upcast=upcast), GOLD).coins == 500


def purse(*names):
    kind = make_dataclass("Purse", [(name, int, 1) for name in names], frozen=True)
    return shop({"purse": (kind, kind())})


RINGING = {"ring": lambda self: None, "setup": lambda self: self.after(1, "ring")}


@pytest.mark.parametrize(
    ("game", "data", "complaint"),
    [
        (shop({"coins": (int, 0)}), GOLD, "till of 'e': its saved gold would be lost"),
        (shop({"coins": (int, 0)}, schema_version=2), GOLD, "gold would be lost"),
        (shop({"gold": (str, "")}), GOLD, "gold does not fit"),
        (purse("gold"), saved(purse("gold", "gems")), "purse.gems would be lost"),
        (shop(), saved(shop(schema_version=2)), "schema_version 2"),
        (shop(states=["trading"]), saved(shop()), "state 'open' is gone"),
        (shop(), saved(shop(**RINGING)), "'ring' is gone"),
        (Game("shop", []), GOLD, "till of 'e': the game has no such component"),
    ],
)
def test_what_cannot_be_carried_over_is_refused_by_name(game, data, complaint):
    with pytest.raises(InputError, match=complaint):
        World.restore(game, data)


def closing(state):
    return {"states": [timed(state), "shut"], "transitions": [["close", state, "shut"]]}


def test_a_renamed_state_keeps_its_running_timeout():
    data, game = (
        saved(shop(**closing("open"))),
        shop(**closing("trading"), renamed={"open": "trading"}),
    )
    assert [restored(game, data, seconds).state for seconds in (0.49, 0.5)] == ["trading", "shut"]


@pytest.mark.parametrize(
    ("states", "renamed", "source"),
    [
        (["shut", "trading"], {"open": "trading"}, "trading"),
        (["dark", "shut"], {"open": None}, "dark"),
        (["open", "shut"], {"open": "shut", "shut": "open"}, "shut"),
        ([{"name": "open", "initial": "a", "children": ["a"]}, "shut"], {}, "open.a"),
    ],
)
def test_audit_follows_a_state_through_a_restore(store, states, renamed, source):
    with World(shop(states=["open", "shut"]), store=store) as world:
        world.send(Spawn("e", "till"))
        data = world.snapshot()
    game = shop(states=states, transitions=[[Poke, source, "shut"]], renamed=renamed)
    with World.restore(game, data, store=store) as world:
        assert world.send(Poke("e"))
    assert audit(game, store.run()) == []
    unpatched = shop(states=["open", "shut"])
    assert [each.invariant for each in audit(unpatched, store.run())] == ["connected"]


def test_audit_agrees_with_a_restore_on_a_name_that_is_in_use_again(store):
    renamed = {"open": "ajar"}
    with World(shop(states=["open", "ajar"], renamed=renamed), store=store) as world:
        world.send(Spawn("e", "till"))
        data = world.snapshot()
    states = [{"name": "open", "initial": "wide", "children": ["wide"]}, "ajar"]
    game = shop(states=states, transitions=[[Poke, "open", "ajar"]], renamed=renamed)
    with World.restore(game, data, store=store) as world:
        assert world.send(Poke("e"))
    assert audit(game, store.run()) == []


def test_audit_follows_a_state_that_was_renamed_twice(store):
    with World(shop(states=["open"]), store=store) as world:
        world.send(Spawn("e", "till"))
        data = world.snapshot()
    rows = [[Poke, "ajar", "shut"]]
    second = shop(states=["ajar", "shut"], transitions=rows, renamed={"open": "ajar"})
    with World.restore(second, data, store=store) as world:
        assert world.send(Poke("e"))
    third = shop(states=["loose", "shut"], renamed={"open": "loose", "ajar": "loose"})
    assert audit(third, store.run()) == []


def test_a_renamed_parent_takes_its_children_along():
    data = saved(shop(states=[{"name": "open", "children": ["a", "b"], "initial": "b"}]))
    game = shop(states=[{"name": "trading", "children": ["a", "b"]}], renamed={"open": "trading"})
    assert restored(game, data).state == "trading.b"


@pytest.mark.parametrize(("name", "rings"), [("chime", 1), (None, 0)])
def test_a_timer_can_be_renamed_or_dropped(name, rings):
    game = shop(
        {"rings": (int, 0)}, chime=lambda self: setattr(self, "rings", 1), renamed={"ring": name}
    )
    assert restored(game, saved(shop(**RINGING)), 1).rings == rings


def as_format_1(data):
    snapshot = json.loads(data)
    loader = Loader(msgspec.convert(snapshot.pop("tables"), Tables))
    for component in snapshot["components"]:
        component[4] = loader.plain(component[4])
    del snapshot["projections"], snapshot["renamed"], snapshot["digest"]
    return json.dumps(
        snapshot | {"format": 1, "components": [c[:6] for c in snapshot["components"]]}
    )


@pytest.mark.parametrize("form", [bytes, as_format_1])
def test_a_timeout_that_a_state_has_gained_starts_at_the_restore(form):
    data, game = form(saved(shop())), shop(**closing("open"))
    assert [restored(game, data, seconds).state for seconds in (0.99, 1)] == ["open", "shut"]


@pytest.mark.parametrize("form", [bytes, as_format_1])
def test_a_timeout_that_has_fired_does_not_start_again(form):
    def ring(self):
        self.rings += 1

    game = shop({"rings": (int, 0)}, states=[timed("open", "ring")], ring=ring)
    assert restored(game, form(saved(game, seconds=2)), 5).rings == 1


def test_a_rename_is_only_for_saves_from_before_it():
    first = shop(states=["open"])
    rows = [[Poke, "ajar", "open"]]
    second = shop(states=["ajar", "open"], transitions=rows, renamed={"open": "ajar"})
    third = shop(states=["loose", "open"], renamed={"open": "loose", "ajar": "loose"})
    saves = saved(first), saved(second), saved(second, Poke("e"))
    assert [restored(second, data).state for data in saves] == ["ajar", "ajar", "open"]
    assert [restored(third, data).state for data in saves] == ["loose", "loose", "open"]


def test_a_save_that_does_not_list_its_renames_goes_by_its_version():
    rules = {"states": ["ajar", "open"], "initial": "open", "renamed": {"open": "ajar"}}
    game = shop(**rules, schema_version=2)
    assert restored(game, as_format_1(saved(shop()))).state == "ajar"
    data = json.loads(saved(game)) | {"format": 2, "renamed": None, "digest": None}
    assert restored(game, json.dumps(data)).state == "open"


def test_what_a_patch_leaves_alone_comes_back_exactly():
    def setup(self):
        self.recent = deque([1], maxlen=2)
        self.near = {(0, 1): math.inf}
        self.wares = self.shelf = [Ware(1)]

    def fields(ware, recent):
        kinds = {recent: deque[int], "near": dict[tuple[int, int], float]}
        kinds |= {"wares": list[ware], "shelf": list[ware]}
        return {name: (kind | None, None) for name, kind in kinds.items()}

    def upcast(cls, fields, version):
        assert fields["wares"] == [{"price": 1}]
        fields["latest"] = fields.pop("recent")
        return fields

    Ware = make_dataclass("Ware", [("price", float)])
    data = saved(shop(fields(Ware, "recent"), setup=setup))
    Ware = make_dataclass("Ware", [("price", float), ("stock", int, 7)])
    till = restored(
        shop(fields(Ware, "latest"), schema_version=2, upcast=classmethod(upcast)), data
    )
    assert (repr(till.latest), till.near) == ("deque([1], maxlen=2)", {(0, 1): math.inf})
    assert till.wares is till.shelf
    assert repr(till.wares) == "[Ware(price=1, stock=7)]"


@pytest.mark.parametrize(
    ("old", "new", "back"),
    [
        ((float, 2), Time, Time(2)),
        ((tuple[int, ...], (1, 2)), deque[int], deque([1, 2])),
        ((tuple[float, ...], (math.inf,)), list[float], [math.inf]),
    ],
)
def test_a_field_whose_type_has_changed_is_read_by_the_new_one(old, new, back):
    till = restored(shop({"x": (new | None, None)}), saved(shop({"x": old})))
    assert repr(till.x) == repr(back)


def test_a_timeout_that_a_state_has_lost_is_dropped():
    assert restored(shop(), saved(shop(**closing("open"))), 5).state == "open"


def test_a_snapshot_of_the_first_version_carries_on_as_it_did_then():
    """It was taken with a boss staggered. Never write these two files anew."""
    world, log = World.restore(standard_game(), (HERE / "format-1.snapshot").read_bytes()), []
    world.subscribe(log.append)
    world.advance(4)
    lines = [f"{e.seq} {e.flicks} {e.cause} {e.entity} {e.type}" for e in log]
    assert lines == (HERE / "format-1.txt").read_text().splitlines()


@pytest.mark.parametrize("window", [4096, 8])
@pytest.mark.parametrize("busy", [0, kept_projections.BUSY])
@pytest.mark.parametrize("has_store", [False, True])
def test_projections_work_after_a_restore_without_the_store(monkeypatch, has_store, window, busy):
    monkeypatch.setattr(kept_projections, "WINDOW", window)
    monkeypatch.setattr(kept_projections, "BUSY", busy)
    monkeypatch.setattr(kept_projections, "BATCH_SIZE", 2)
    game = standard_game()
    with Store() as store:
        world = World(game, BUNDLED, store=store if has_store else None)
        live = [world.subscribe(kind()) for kind in (Hud, SaveGame)]
        world.send(Spawn("hero", "keeper"))
        world.send(Spawn("boss", "ash_warden"))
        for _ in range(3):
            world.advance(2)
            world.send(UseSkill("boss", "cleave"))
            world.send(Attack("hero", "boss", 10))
            other = World.restore(game, World.restore(game, world.snapshot()).snapshot())
            late = [other.subscribe(kind()) for kind in (Hud, SaveGame)]
            for each in (world, other):
                each.advance(0.3)
            assert [each.view() for each in late] == [each.view() for each in live]


def test_a_subscribed_hud_is_saved_though_the_game_does_not_list_it_and_in_a_copy_too():
    game = shop(**closing("open"))
    world = World(game)
    hud = world.subscribe(Hud())
    world.send(Spawn("e", "till"))
    twin = world.copy()
    twin.subscribe(deepcopy(hud))
    for each in (world, twin):
        restored = World.restore(game, each.snapshot())
        late = restored.subscribe(Hud())
        assert late.view()["e"]["states"] == {"till": "open"}
        restored.advance(1)
        assert World.restore(game, restored.snapshot()).subscribe(Hud()).view() == late.view()


def counting(field, **members):
    def count(self, event):
        setattr(self, field, getattr(self, field) + 1)

    members |= {"__annotations__": {field: int}, field: 0, "count": on(Transitioned)(count)}
    kind = types.new_class("Moves", (Projection,), {"tag": "moves"}, lambda n: n.update(members))
    return shop(**closing("open")).extend("shop", projections=[kind]), kind


def test_a_changed_projection_is_upcast_or_else_refused_by_name():
    data = saved(counting("moves")[0], seconds=2)
    game, kind = counting("total")
    with pytest.raises(WorldError, match="moves would be lost"):
        World.restore(game, data).subscribe(kind())
    game, kind = counting("total", schema_version=2, upcast=classmethod(_moved))
    assert World.restore(game, data).subscribe(kind()).total == 1


def test_a_renamed_content_field_is_moved_or_else_refused_by_name():
    class Ware(Schema):
        section = "wares"

    class Priced(Ware):
        price: int = 1

    class Costed(Ware):
        cost: int = 1

    class Moved(Costed):
        @model_validator(mode="before")
        @classmethod
        def move(cls, data):
            return {"cost": data["price"]} if "price" in data else data

    def selling(schema):
        class Market(System, tag="market"):
            sections = [schema]

        return Game("shop", [Market])

    data = World(selling(Priced), {"wares": {"axe": {"price": 50}}}).snapshot()
    with pytest.raises(InputError, match=r"wares\.axe\.price would be lost"):
        World.restore(selling(Costed), data)
    assert World.restore(selling(Moved), data).content[Moved]["axe"].cost == 50
    assert World.restore(selling(Ware), data).content[Ware]["axe"] == Ware()


def with_panel(field, game=None, **members):
    def count(self, event):
        setattr(self, field, getattr(self, field) + 1)

    members |= {"__annotations__": {field: int}, field: 0, "count": on(Transitioned)(count)}
    panel = types.new_class("Moves", (Panel,), {"tag": "moves"}, lambda n: n.update(members))

    class Display(System, tag="display"):
        panels = [panel]

    return (game or shop(**closing("open"))).extend("shop", [Display])


def restored_row(game, data):
    [row] = World.restore(game, data).subscribe(game.views.hud()).view().values()
    return row


def test_a_changed_panel_is_upcast_or_else_refused_by_name():
    data = saved(with_panel("moves"), seconds=2)
    with pytest.raises(WorldError, match=r"moves would be lost\. Raise Moves\.schema_version"):
        restored_row(with_panel("total"), data)
    patched = with_panel("total", schema_version=2, upcast=classmethod(_moved))
    assert restored_row(patched, data)["total"] == 1
    assert restored_row(patched, World.restore(patched, data).snapshot())["total"] == 1


def test_the_hud_outlives_a_dropped_panel_and_follows_a_renamed_state():
    data = saved(with_panel("moves", shop(**closing("open"))), seconds=2)
    [state] = restored_row(with_panel("moves"), data)["states"].values()
    row = restored_row(shop(states=["dark"], renamed={state: "dark"}), data)
    assert "moves" not in row
    assert list(row["states"].values()) == ["dark"]


def _moved(cls, fields, version):
    fields["total"] = fields.pop("moves")
    return fields


def test_a_held_item_follows_the_content_and_a_stray_one_that_loses_a_field_is_refused():
    class Blade(Schema):
        section = "blades"

    class OldBlade(Blade):
        weight: int = 2

    def game_with(schema):
        class Hand(Component, tag="hand"):
            held: schema

        class Armoury(System, tag="armoury"):
            sections, components = [schema], [Hand]

            @spawns(schema)
            def equip(self, entity, blade):
                entity.add(Hand(blade))

        return Game("armoury", [Armoury])

    world = World(game_with(OldBlade), {"blades": {"sabre": {}}})
    world.send(Spawn("ana", "sabre"))
    for schema in (Blade, OldBlade):
        again = World.restore(game_with(schema), world.snapshot())
        assert again.find("ana")[Component].held == again.content[schema]["sabre"]
    assert again.find("ana")[Component].held is again.content[OldBlade]["sabre"]
    world.find("ana")[Component].held = OldBlade(weight=3)
    with pytest.raises(InputError, match=r"hand of 'ana': .* held .* Blade\.weight: .*upcast\(\)$"):
        World.restore(game_with(Blade), world.snapshot())
