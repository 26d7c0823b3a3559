"""A script line with `after` follows its event, wherever the content puts that."""

import shutil

import pytest

from hitstop import World, fork, load_scenario, standard_game, verify
from hitstop.content.core.loader import STARTER
from hitstop.errors import InputError

GAME = standard_game()
AFTER = "after: {type: hitbox_activated, entity: boss}"


@pytest.fixture
def starter(tmp_path):
    def load(old="", new=""):
        for file in shutil.copytree(STARTER, tmp_path, dirs_exist_ok=True).glob("*.yaml"):
            file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
        return load_scenario(GAME, tmp_path / "scenario.yaml")

    return load


def strikes(run):
    return [entry.time for entry in run.entries(GAME) if entry.type == "strike"]


@pytest.mark.parametrize("windup", ["0.7", "0.31", "55f"])
@pytest.mark.parametrize("fps", [7, 60])
def test_edited_content_gives_the_log_of_a_fork(starter, store, windup, fps):
    first = starter().play(store).run
    forked = fork(GAME, first, store, {"patterns.club.windup_duration": windup}).run
    result = starter("duration: 0.6", f"duration: {windup}").play(store, fps=fps)
    assert list(result.run.entries(GAME)) == list(forked.entries(GAME))
    assert (len(strikes(result.run)), result.refused) == (2, [])
    assert verify(GAME, result.run)


@pytest.mark.parametrize(("delay", "times"), [("3f", [1.15, 4.15]), (2, [3.1])])
def test_a_delay_counts_from_the_event(starter, store, delay, times):
    assert strikes(starter(AFTER, f"{AFTER}, delay: {delay}").play(store).run) == times


def test_a_run_that_was_cut_off_goes_on(starter, store):
    scenario = starter()
    world = World(GAME, scenario.content, store=store)
    for line in scenario.timed_script()[:4]:
        world.advance_to(line.at)
        world.send(line.command)
    world.flush()
    result = scenario.resume(store, world.run_id)
    assert (bool(result), strikes(result.run)) == (True, [1.1, 4.1])


@pytest.mark.parametrize(
    ("after", "complaint"),
    [
        ("after: {type: hitbox_activate}", r"yaml:17: .*Did you mean 'hitbox_activated'"),
        ("after: {type: hitbox_activated, patern: club}", "Did you mean 'pattern'"),
        ("after: {type: use_skill}", "not an event"),
        ("after: 0.5", "not an event"),
        (f"{AFTER}, delay: -1", "cannot be negative"),
        (f"{AFTER}, at: 1", "unknown key 'after'"),
    ],
)
def test_a_mistake_names_its_cause(starter, after, complaint):
    with pytest.raises(InputError, match=complaint):
        starter(AFTER, after)


def test_a_misspelt_id_does_not_leave_a_line_waiting_for_ever(starter, store):
    with pytest.raises(
        InputError, match=r"line 17: after: there is no 'bos'\. Did you mean 'boss'"
    ):
        starter(AFTER, "after: {type: hitbox_activated, entity: bos}").play(store)
    assert strikes(starter(AFTER, "after: {type: died, entity: hero}").play(store).run) == []


@pytest.mark.parametrize("delay", [0, "0.000001"])
def test_lines_that_set_each_other_off_are_refused_and_store_nothing(starter, store, delay):
    loop = "after: {type: spawned, entity: boss}, do: strike, entity: boss, target: hero}\n"
    loop += f"  - {{after: {{type: refused}}, delay: {delay}"
    with pytest.raises(InputError, match="10,000 commands in one second"):
        starter(AFTER, loop).play(store)
    assert store.run_ids() == []


def test_a_script_that_is_left_blank_has_no_lines(tmp_path):
    (tmp_path / "blank.yaml").write_text("duration: 1\nscript:\n")
    assert load_scenario(GAME, tmp_path / "blank.yaml").script == []
