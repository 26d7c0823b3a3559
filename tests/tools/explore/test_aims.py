"""What a search is told: `@invariant`, a want, a host, and what it must not raise an alarm over."""

from pathlib import Path

import pytest

from hitstop import (
    Command,
    Event,
    Game,
    Invariant,
    Machine,
    Store,
    explore,
    invariant,
    load_scenario,
    on,
    verify,
)
from hitstop.errors import InputError
from hitstop.events import Spawned
from tests.support import ROOT, cli


class Swing(Command, tag="swing"):
    target: str


class Guard(Command, tag="guard"):
    pass


class Hurt(Event, tag="hurt"):
    health: int


class Fencer(Machine, tag="fencer"):
    """Each blow also hurts the one who strikes, unless it comes out of a guard."""

    health: int = 3
    target: str = ""
    is_safe: bool = False
    events = [Hurt]
    states = ["idle", "guarding", {"name": "windup", "timeout": 0.3, "on_timeout": "land"}]
    transitions = [
        [Guard, "idle", "guarding"],
        {"trigger": Swing, "source": ["idle", "guarding"], "dest": "windup", "prepare": "aim"},
        {"trigger": "land", "source": "windup", "dest": "idle", "after": "hit"},
    ]

    def aim(self, command):
        self.target, self.is_safe = self.sim.entity(command.target).id, self.state == "guarding"

    def hit(self):
        self.sim.entity(self.target)[Fencer].hurt()
        if not self.is_safe:
            self.hurt()

    def hurt(self):
        self.health -= 1
        self.emit(Hurt(self.id, self.health))


class MortalFencer(Fencer, tag="fencer"):
    @invariant
    def has_health(self):
        return self.health >= 0


class SpawnsOnce(Invariant, tag="spawns_once"):
    seen: list[str] = []

    @on(Spawned)
    def check(self, event):
        self.require(event.entity not in self.seen, event, "is spawned again")
        self.seen.append(event.entity)


game = Game("fencing", [Fencer], invariants=[SpawnsOnce])
mortal = Game("fencing", [MortalFencer])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = (f"- {{at: 0, do: spawn, entity: {name}, kind: fencer}}\n" for name in ("red", "blue"))
    Path("start.yaml").write_text(f"duration: 0\nscript:\n{''.join(lines)}")


def test_explore_a_scenario_and_verify_all_name_a_broken_invariant_method():
    bug = explore(mortal, "start.yaml", steps=2000, without=["despawn"], output="found.yaml").bug
    assert (bug.kind, bug.place) == ("invariant", "fencer.has_health")
    assert "fencer.has_health returns False, with MortalFencer(health=-1" in bug.message
    with Store() as store:
        result = load_scenario(mortal, "found.yaml").play(store)
        [failure] = result.failures
        assert bug.message in str(failure)
        verdict = verify(mortal, result.run)
        assert (verdict.status, bug.message in verdict.message) == ("invariant", True)
        assert verify(game, result.run)


def test_a_way_to_what_is_wanted_is_short_and_avoids_what_it_should():
    aim = {"want": "type=hurt,entity=blue,health=0", "avoid": [{"type": "hurt", "entity": "red"}]}
    result = explore(game, "start.yaml", steps=5000, output="way.yaml", **aim)
    assert result
    assert len(result.way.script) <= 8
    with Store() as store:
        played = load_scenario(game, "way.yaml").play(store)
        hurt = [(e.entity, e.health) for e in played.run.entries(game) if isinstance(e, Hurt)]
    assert (bool(played), hurt[:3]) == (True, [("blue", 2), ("blue", 1), ("blue", 0)])
    search = ["explore", "start.yaml", "--app", f"{__name__}:game", "--steps", 300, "--want"]
    status, out, _ = cli(*search, "type=hurt,health=4")
    assert (status, out.startswith("Found no way to {type: hurt, health: 4}")) == (1, True)
    assert cli(*search, "type=hurt", "--json").json["way"]["output"] == "finding.yaml"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"want": "type=hurts"}, "Did you mean 'hurt'"),
        ({"want": "hurt"}, "write a match as"),
        ({"want": 5}, "a dict or a text, not 5"),
        ({"want": {1: 2}}, "unknown key '1'"),
        ({"want": "type=hurt,entity=\udcff"}, "valid Unicode"),
        ({"want": "entity=red,entity=blue"}, "has entity twice"),
        ({"want": "type=hurt,entity=bleu"}, "Did you mean 'blue'"),
        ({"want": "type=hurt", "avoid": "type=hurt,entity=redd"}, "Did you mean 'red'"),
        ({"avoid": ["type=hurt"]}, "give a want too"),
        ({"want": "type=hurt", "avoid": "type=spawned"}, "begins with what"),
    ],
)
def test_a_bad_want_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        explore(game, "start.yaml", **options)


def test_a_finding_that_needs_a_despawn_says_so_and_names_the_line_and_the_entity():
    status, out, _ = cli("explore", "start.yaml", "--app", f"{__name__}:game", "--steps", 9000)
    line = Fencer.hit.__code__.co_firstlineno + 1
    assert (status, f"test_aims.py:{line}" in out.replace("\n", "")) == (1, True)
    assert "unknown_entity: there is no '" in out
    assert "It needs a despawn" in out


def test_an_id_is_spawned_again_only_on_request(monkeypatch):
    monkeypatch.setattr("hitstop.tools.explore.search.STEPS_BEFORE_SPAWNING", [0])
    options = {"steps": 1500, "without": ["swing"]}
    assert explore(game, "start.yaml", **options)
    assert explore(game, "start.yaml", reuse_ids=True, **options).bug.place == "spawns_once"


def test_with_a_host_it_presses_only_inputs_and_the_host_reports_the_contacts(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    ring = __import__("action_ring").game
    Path("ring.yaml").write_text(
        f"content: {ROOT}/examples/action_ring.yaml\nhost: Ring\nduration: 2\nscript:\n"
        "- {at: 0, do: host_input, entity: hero, action: steer, values: [1]}"
    )
    pressed, press = set(), ring.host.press

    def note_and_press(host, command):
        pressed.add((command.entity, command.type))
        return press(host, command)

    monkeypatch.setattr(ring.host, "press", note_and_press)
    assert explore(ring, "ring.yaml", steps=5000, want="type=hurt,entity=ogre", output="way.yaml")
    assert ("hero", "swing") in pressed
    assert not {(who, tag) for who, tag in pressed if who == "ogre" or tag == "blade_touches"}
    with Store() as store:
        assert load_scenario(ring, "way.yaml").play(store)
