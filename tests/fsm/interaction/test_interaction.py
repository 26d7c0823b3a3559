import pytest

from hitstop import System, plugin, standard_game
from hitstop.commands import (
    Attack,
    CancelInteraction,
    Despawn,
    EnterRange,
    Interact,
    LeaveRange,
    LoadLevel,
    Move,
    MoveMany,
    Revive,
    Spawn,
    SwitchTarget,
)
from hitstop.errors import ContentError
from hitstop.events import Cue, InteractionEnded, ItemAdded, NotificationShown, SelectionChanged
from tests.support import PACK, pack

TAKE = (Spawn("item", "marble", (1, 0)), EnterRange("hero", "item"), Interact("hero"))


def effect(*actions):
    written = [{"action": action, "trigger_time": time} for action, time in actions]
    return pack(effects={"pickup": {"total_duration": 1, "cancellable": True, "actions": written}})


def selected(f):
    return f.values(SelectionChanged, "target")[-1]


def test_ties_go_to_the_first_to_arrive_however_the_list_stood_before(fight):
    f = fight()
    f.at(0, Spawn("a", "marble", (2, 0)), Spawn("b", "marble"), Spawn("c", "marble", (9, 9)))
    f.at(1, EnterRange("hero", "a"), EnterRange("hero", "b"))
    assert selected(f) == "b"
    f.at(2, Move("hero", (1, 0)), EnterRange("hero", "c"))
    assert selected(f) == "a"


def test_leaving_moves_the_selection_only_off_the_one_that_left(fight):
    f = fight()
    for distance, name in enumerate("abc"):
        f.at(0, Spawn(name, "marble", (distance, 0)), EnterRange("hero", name))
    f.at(1, SwitchTarget("hero"), EnterRange("hero", "a"), LeaveRange("hero", "c"))
    assert (selected(f), f.hud("hero")["prompt_position"]) == ("b", [1, 0])
    f.at(2, LeaveRange("hero", "b"))
    assert selected(f) == "a"
    assert f.at(3, LeaveRange("hero", "a"), SwitchTarget("hero")).reason == "no_target"


def test_while_executing_the_player_cannot_move_or_switch_and_the_consumed_is_unknown(fight):
    f = fight()
    f.at(0, *TAKE)
    for command in (SwitchTarget("hero"), MoveMany(positions={"hero": (1, 1)})):
        assert f.at(1, command).reason == "busy"
    for command in (EnterRange("hero", "item"), LeaveRange("hero", "item")):
        assert f.at(1, command).reason == "unknown_entity"
    assert f.at(2, CancelInteraction("hero")).reason == "not_cancellable"


def test_actions_fire_by_time_then_as_listed_and_the_last_instant_counts(fight):
    f = fight(effect(("add_to_backpack", 1), ("play_montage", 0.5), ("hide_actor", 0.5)))
    f.at(0, *TAKE)
    before = len(f.log)
    f.at(2)
    kinds = ["cue", "actor_hidden", "item_added", "transitioned", "interaction_ended"]
    assert [entry.type for entry in f.log[before:]] == kinds


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        (CancelInteraction("hero"), "cancelled"),
        (Attack("boss", "hero", 100), "died"),
        (LoadLevel(level="yard"), "removed"),
        (Despawn("hero"), "removed"),
    ],
)
@pytest.mark.parametrize(("time", "backpack"), [(0.1, []), (0.3, ["item"])])
def test_a_consumed_item_is_never_lost(fight, ending, reason, time, backpack):
    f = fight(effect(("consume", 0.2), ("add_to_backpack", 0.8), ("show_pickup_notification", 0.9)))
    f.at(0, *TAKE)
    f.at(time, ending)
    f.at(2)
    assert f.save.backpack["hero"] == f.save.collected == backpack
    assert f.times(ItemAdded) == [time] * len(backpack)
    assert (f.times(InteractionEnded, reason=reason), f.all(NotificationShown)) == ([time], [])


def test_an_item_that_is_added_before_it_is_consumed_is_not_doubled(fight):
    f = fight(effect(("add_to_backpack", 0.2), ("consume", 0.8)))
    f.at(0, *TAKE)
    f.at(0.5, CancelInteraction("hero"), Interact("hero"))
    f.at(2)
    assert f.save.backpack["hero"] == f.save.collected == ["item"]


def test_despawning_the_target_ends_the_effect(fight):
    f = fight()
    f.at(0, *TAKE)
    f.at(0.5, Despawn("item"))
    f.at(2)
    assert (f.times(InteractionEnded), f.save.collected, f.hud("hero")["prompt"]) == (
        [0.5],
        [],
        None,
    )


def test_a_turn_goes_the_short_way_round(fight):
    f = fight()
    f.at(0, Spawn("item", "marble", (0, -1)), *TAKE[1:])
    f.at(0.1)
    assert f.hud("hero")["facing"] == 315
    f.at(2, Spawn("next", "marble", (-1, 1)), EnterRange("hero", "next"), Interact("hero"))
    f.at(2.1)
    assert f.hud("hero")["facing"] == 202.5


def test_a_name_goes_in_as_plain_text(fight):
    marble = {"name": r"{name} {0} \1 %s", "prompt": "{name}? {other}", "effect": "pickup"}
    f = fight(pack(interactables={"marble": marble}))
    f.at(0, *TAKE[:2])
    assert f.hud("hero")["prompt"] == r"{name} {0} \1 %s? {other}"


def test_a_new_run_starts_from_an_earlier_runs_save(fight):
    first = fight()
    first.at(0, *TAKE, Spawn("gate", "door"))
    assert first.save.doors == {"gate": False}
    first.at(2, EnterRange("hero", "gate"), Interact("hero"))
    first.at(4)
    first.save.score["hero"] = 40

    second = fight(cast=False)
    assert second.at(0, first.save.as_command(), Spawn("hero", "hero"), Spawn("gate", "door"))
    assert second.at(0, TAKE[0]).reason == "already_collected"
    assert (second.save.view(), second.hud("hero")["score"]) == (first.save.view(), 40)
    second.at(1, EnterRange("hero", "gate"), Interact("hero"))
    assert second.at(3, first.save.as_command()).reason == "already_playing"
    assert second.save.doors == {"gate": False}


def test_a_game_plugs_in_its_own_action(fight):
    class Sounds(System, tag="sounds"):
        @plugin("actions")
        def play_sound(self, use, action):
            self.emit(Cue(use.target, "sound", action.parameters["clip"]))

    action = {"action": "play_sound", "trigger_time": 0.25, "parameters": {"clip": "ding"}}
    data = PACK.data()
    data["effects"]["pickup"] = {"total_duration": 1, "actions": [action]}
    with pytest.raises(ContentError, match="not one of the actions"):
        standard_game().load_content(data)
    f = fight(data, game=standard_game().extend("noisy", [Sounds]))
    f.at(0, *TAKE)
    f.at(1)
    assert f.times(Cue, name="ding") == [0.25]


@pytest.mark.parametrize("ending", [LoadLevel(level="yard"), Attack("boss", "hero", 100)])
def test_a_turn_stops_when_its_effect_is_cut_short(fight, ending):
    f = fight()
    f.at(0, Spawn("item", "marble", (0, 1)), *TAKE[1:])
    f.at(0.05, ending)
    f.at(1)
    assert f.hud("hero")["facing"] == 22.5


def test_the_dead_have_no_prompt_and_their_range_reports_count(fight):
    f = fight()
    f.at(0, Spawn("e", "eraser"), Spawn("m", "marble"), EnterRange("hero", "e"))
    f.at(0, Attack("boss", "hero", 100))
    assert f.hud("hero")["prompt"] is None
    assert f.at(1, LeaveRange("hero", "e"), EnterRange("hero", "m"))
    assert (f.hud("hero")["prompt"], f.at(1, Interact("hero")).reason) == (None, "dead")
    f.at(2, Revive("hero"))
    assert f.hud("hero")["prompt"] == "[E] Take Marble"


@pytest.mark.parametrize("added_at", [0.1, 0.8])
def test_the_save_has_a_consumed_item_once_at_every_instant(fight, added_at):
    actions = [
        {"action": "consume", "trigger_time": 0.3},
        {"action": "add_to_backpack", "trigger_time": added_at},
    ]
    f = fight(pack(effects={"pickup": {"total_duration": 1, "actions": actions}}))
    f.at(0, Spawn("m", "marble"), EnterRange("hero", "m"), Interact("hero"))
    for time in (0.3, 0.5, 0.8, 1):
        f.at(time)
        assert f.save.view()["backpack"] == {"hero": ["m"]}
