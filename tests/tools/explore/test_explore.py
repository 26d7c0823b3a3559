import json
import os
import subprocess
import sys
from itertools import count
from random import Random
from typing import Any

import pytest

from examples import platformer
from hitstop import Component, Game, Machine, Store, explore, load_scenario, on, standard_game
from hitstop.errors import InputError
from hitstop.schemas import BUNDLED
from hitstop.tools.playback import watchdog
from tests.support import ROOT, cli
from tests.tools.explore import planted
from tests.tools.explore.planted import Press, Rest

APP = "tests.tools.explore.planted"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(game, path="start.yaml"):
    """Write a scenario that only spawns an entity."""
    script = [{"at": 0, "do": "spawn", "entity": "it", "kind": game.name}]
    content = planted.SHOP if game is planted.shop else {}
    with open(path, "w") as file:  # noqa: PTH123
        json.dump({"content": content, "duration": 0, "script": script}, file)
    return path


def passes(game, path):
    with Store() as store:
        try:
            return bool(load_scenario(game, path).play(store))
        except (RuntimeError, ZeroDivisionError):
            return False


@pytest.mark.parametrize(
    ("name", "kind", "commands"),
    [
        ("fuse", "exception", 3),
        ("links", "exception", 5),
        ("rhythm", "exception", 4),
        ("safe", "exception", 3),
        ("wrestler", "exception", 4),
        ("crop", "exception", 2),
        ("idler", "exception", 3),
        ("hoard", "exception", 51),
        ("cheat", "exception", 7),
        ("mistyped", "snapshot", 3),
        ("forgetful", "snapshot", 3),
        ("echo", "runaway", 3),
        ("spinner", "runaway", 2),
        ("shop", "invariant", 20),
    ],
)
def test_a_planted_bug_becomes_a_short_test_that_fails_until_it_is_fixed(
    name, kind, commands, monkeypatch
):
    monkeypatch.setattr("hitstop.fsm.core.step.MAX_EVENTS_IN_A_STEP", 2000)
    if name == "spinner":
        monkeypatch.setattr(watchdog, "STUCK_SECONDS", 0.3)
    game = getattr(planted, name)
    result = explore(game, start(game), steps=100_000, output="found.yaml")
    assert not result
    assert (result.bug.kind, result.bug.is_repeatable) == (kind, True)
    assert len(load_scenario(game, "found.yaml").script) <= commands
    assert not passes(game, "found.yaml")
    monkeypatch.setattr(planted, "IS_FIXED", True)
    assert passes(game, "found.yaml")
    assert explore(game, "found.yaml", steps=300)


@pytest.mark.parametrize("game", [planted.fuse, planted.links], ids=str)
def test_timing_bugs_take_few_steps_with_any_seed(game):
    assert not any(explore(game, start(game), steps=5000, seed=seed) for seed in range(1, 9))


def test_a_seed_finds_the_same_in_any_process_with_any_number_of_workers(monkeypatch):
    search = ["explore", start(planted.shop), "--app", f"{APP}:shop", "--seed", "6", "--json"]
    search += ["--steps", "100000", "--output", "found.yaml"]
    monkeypatch.setattr("hitstop.tools.explore.explore.FIRST_ROUND_STEPS", 300)
    here = cli(*search, "--workers", 1)
    assert (here.status, here.json["steps"] > 900) == (1, True)
    program = (
        "import hitstop.tools.explore.explore as e, hitstop.frontends.cli as c\n"
        "e.FIRST_ROUND_STEPS = 300; c.main()"
    )
    there = subprocess.run(
        [sys.executable, "-c", program, *search, "--workers", "2"],
        env=os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": str(ROOT)},
        capture_output=True,
    )
    assert json.loads(there.stdout) == here.json


class Gate(Machine, tag="gate"):
    states = [{"name": "up", "initial": "shut", "children": ["shut", "open"]}, "down", "lost"]
    transitions = [
        [Press, "up.shut", "up.open"],
        [Rest, "up", "down"],
        {"trigger": Rest, "source": "down", "dest": None},
        [Press, "down", "lost", lambda: False],
        [Press, "down", "up"],
    ]


gate = Game("gate", [Gate])


def test_with_no_bug_it_lists_the_transitions_that_it_never_reached(tmp_path):
    result = explore(gate, start(gate), steps=500, output="found.yaml")
    assert (bool(result), result.steps, len(result.reached)) == (True, 500, 4)
    assert result.unreached == [("gate", "down", "press", "lost")]
    assert not (tmp_path / "found.yaml").exists()
    assert len(explore(gate, "start.yaml", steps=500, without=["rest"]).reached) == 1


def test_the_shipped_game_holds_up():
    status, out, _ = cli("explore", BUNDLED / "demo.yaml", "--steps", 1000)
    assert (status, out.partition(".")[0]) == (0, "No bug in 1,000 steps")
    assert "Never reached:\n  skill: " in out


def test_a_finding_names_the_content_file_and_overwrites_no_other_yaml(tmp_path):
    (tmp_path / "pack.yaml").write_text(json.dumps(planted.SHOP))
    (tmp_path / "tests").mkdir()
    (tmp_path / "start.yaml").write_text(
        "content: pack.yaml\nduration: 1\nscript:\n- {at: 0, do: spawn, entity: it, kind: shop}\n"
        "- {at: 0, do: start_sale}\n"
        "- {at: 1, do: buy, entity: it, orders: [{ware: sword, count: 2}]}"
    )
    search = ["explore", "start.yaml", "--app", f"{APP}:shop", "--steps", 1]
    assert [cli(*search, "--output", "tests/debt.yaml").status for _ in "12"] == [1, 1]
    assert "content: ../pack.yaml\n" in (tmp_path / "tests/debt.yaml").read_text()
    played = cli("run", "tests/debt.yaml", "--app", f"{APP}:shop")
    assert (played.status, "is in debt [no_debt]" in played.out) == (1, True)
    assert [cli(*search, "--output", name).status for name in ("pack.yaml", "start.yaml")] == [2, 2]
    outputs = [cli(*search, "--json").json["bug"]["output"] for _ in "12"]
    assert outputs == ["finding.yaml", "finding-2.yaml"]


def test_a_bug_that_its_script_does_not_repeat_is_said_to_be_one():
    presses = count()

    class Once(Component, tag="once"):
        @on(Press)
        def press(self, command):
            planted.bug(next(presses) == 5)

    game = Game("once", [Once])
    assert explore(game, start(game), steps=500).bug.is_repeatable is False


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seconds": 0}, "above 0"),
        ({"seconds": float("nan")}, "above 0"),
        ({"steps": -1}, "above 0"),
        ({"without": ["despwan"]}, "Did you mean 'despawn'"),
        ({"output": "no/found.yaml"}, "No such file"),
        ({"output": "found.json"}, "end its name in .yaml"),
    ],
)
def test_bad_options_are_refused_before_the_search(options, message):
    with pytest.raises(InputError, match=message):
        explore(standard_game(), BUNDLED / "demo.yaml", **options)


def test_a_runner_that_is_spawned_again_starts_with_no_coins(tmp_path):
    script = ["spawn, kind: fox", "touch_coin", "despawn", "spawn, kind: fox", "touch_coin"]
    (tmp_path / "again.yaml").write_text(
        "content:\n runners:\n"
        "  fox: {jump_time: 1, coyote_time: 1, fall_time: 1, coins_dropped: 1}\n"
        "duration: 0\nexpect: [{passes: audit}]\nscript:\n"
        + "".join(f"- {{at: 0, entity: fox, do: {line}}}\n" for line in script)
    )
    assert passes(platformer.game, "again.yaml")


def test_an_entity_that_cannot_be_saved_from_its_spawn_on_is_a_bug():
    class Dice(Component, tag="dice"):
        source: Any = None

        def setup(self):
            self.source = Random(1)

    game = Game("dice", [Dice])
    bug = explore(game, start(game), steps=10).bug
    assert (bug.kind, "source" in bug.message, len(bug.script)) == ("snapshot", True, 1)
