"""A game with none of the shipped systems gets its own things, and only those, from every tool."""

import json
import shutil

import pytest

from tests.support import ROOT, cli

KIT_WORDS = ("boss", "damage", "defense", "health", "lantern", "skill", "soul")


@pytest.fixture
def hitstop(tmp_path, monkeypatch):
    for name in ("platformer.py", "platformer_level.yaml"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        printed = cli(*arguments, "--app", "platformer:game")
        assert printed.status == 0, printed
        assert [word for word in KIT_WORDS if word in printed.out.lower()] == []
        return printed

    assert "5 of 5 expectations held" in run("run", "platformer_level.yaml").out
    return run


def test_every_generic_command_shows_what_the_game_declares(hitstop):
    assert "0 errors" in hitstop("check", "platformer_level.yaml").out
    assert "coyote --> falling" in hitstop("diagram", "runner").out
    assert "coyote_time" in hitstop("schema", "content").out
    assert hitstop("verify", "--stress", "--json").json["ok"]
    assert "falls into the pit" in hitstop("log", "--brief").out

    row = {"kind": "fox", "coins": 1, "air_left": 0.5, "states": {"runner": "jumping"}}
    assert hitstop("state", "--at", 0.8, "--json").json == {"hud": {"fox": row}}
    hitstop("index")
    assert "██████░░░░░░ air 50%" in hitstop("state", "--at", 0.8).out
    assert {"t": 0.8, "hud": {"fox": row}} in hitstop("replay", "--json").lines
    assert "coins: 2" in hitstop("replay").out

    assert "Jumps runner jumps in coyote time fox 2 1" in " ".join(hitstop("report").out.split())
    assert hitstop("report", "--json").json["jumps"] == {"fox": {"jumps": 2, "in_coyote_time": 1}}
    invariants = hitstop("audit", "--json").json["invariants"]
    assert invariants == ["ordered", "connected", "paired", "punctual", "coins_add_up"]
    assert cli("audit", "--json").json["invariants"] == ["ordered", "connected"]
    refusal = hitstop("log", "--type", "refused", "--json").lines[0]
    assert hitstop("why", refusal["seq"], "--json").json["guard"] == "in_the_air"

    trace = json.loads(hitstop("export", "--format", "perfetto").out)["traceEvents"]
    spans = [(each["ts"], each["dur"]) for each in trace if each.get("cat") == "span"]
    assert spans == [(500_000, 600_000), (2_080_000, 600_000)]
    assert [each["args"]["value"] for each in trace if each["ph"] == "C"] == [1, 2, 3, 1, 2]
    assert "coins_changed" in hitstop("export", "--format", "csv").out

    hitstop("fork", "--set", "runners.fox.coyote_time=0.2")
    found = hitstop("diff", "--json").json
    assert (found["flips"][0]["topic"], found["flips"][0]["second"]) == ("fall", None)
    assert found["flips"][1]["second"]["outcome"] == "is accepted"
    assert found["coins_kept"] == {"fox": {"first": 2, "second": 4}}
    assert "falls into the pit at 4.9 s -> never" in hitstop("diff").out
