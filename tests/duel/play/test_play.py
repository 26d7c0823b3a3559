"""The window, offscreen, with scripted keys and a clock that gives one frame a tick."""

import os
import shutil
import subprocess
from concurrent.futures import Future
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pygame
import pytest
from openpyxl import load_workbook
from pygame import (
    K_COMMA,
    K_DOWN,
    K_ESCAPE,
    K_LEFT,
    K_PERIOD,
    K_RETURN,
    K_RIGHT,
    K_SPACE,
    K_TAB,
    K_a,
    K_d,
    K_e,
    K_i,
    K_j,
    K_k,
    K_l,
    K_m,
    K_o,
    K_p,
    K_r,
    K_w,
)

from hitstop import Hud, Store, Time
from hitstop.duel.play import background
from hitstop.duel.play.brush import FLOOR, SIZE, Brush
from hitstop.duel.play.palette import BLUE, GOLD, ORANGE, RED, VIOLET
from hitstop.tools.workers.workers import Processes
from tests.content.unity.test_unity import Project
from tests.support import cli

ALL_BUT_THE_CAPTION = (0, 0, SIZE[0], FLOOR.bottom - 100)
# Its first blow lands on frame 30, anywhere on the floor.
PACK = """
players: {knight: {max_health: 100}}
attributes: {stamina: {display_name: Stamina, maximum: 80}}
stat_sheets: {knight: {attributes: {stamina: {}}}}
statuses: {venom: {display_name: Venom, duration: 5, period: 0.5, damage: 1}}
patterns:
  club: {damage: 12, windup_duration: 24f, active_duration: 2f, recovery_duration: 1, aoe_radius: 9}
skills:
  smash: {attack_patterns: [club], interaction_tags: [parryable], vulnerability_windows: [{duration: 1}]}
  roar: {cast_duration: 0.1, cooldown: 99, available_phase_indices: [2], min_range: 50, vulnerability_windows: [{duration: 0.5}]}
bosses:
  troll: {max_health: 200, skills: [smash, roar], phases: [{health_fraction: 0.5}], ai: {think_interval: 6f}}
"""  # noqa: E501
FIGHT = {
    1: [K_a, K_w],
    35: [-K_w],
    58: [-K_a],
    62: [K_TAB],
    70: [K_e],
    180: [K_d],
    182: [-K_d, K_l],
    200: [K_SPACE],
    260: [K_k],
    **{frame: [K_j] for frame in range(340, 600, 25)},
}


def at_once(job, *arguments):
    future = Future()
    future.set_result(job(*arguments))
    return future


@pytest.fixture
def play(monkeypatch, tmp_path):
    """Runs `play`. A key is pressed on its frame, or released if negative. A function is called.

    `play.words` has what each frame wrote. Unless `submit` says otherwise, jobs take no time.
    """
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)

    def run(keys, *options, photograph=(), submit=at_once, frames_a_tick=1):
        frames, photographs, write = iter(range(1, max(keys) + 1)), {}, Brush.text
        run.words = words = [""]

        class Clock:
            def tick(self, fps):
                frame = next(frames)
                if frame - 1 in photograph:
                    screen = pygame.display.get_surface().subsurface(ALL_BUT_THE_CAPTION)
                    photographs[frame - 1] = pygame.image.tobytes(screen, "RGB")
                words.append("")
                for key in keys.get(frame, ()):
                    if callable(key):
                        key()
                    else:
                        kind = pygame.KEYDOWN if key > 0 else pygame.KEYUP
                        pygame.event.post(pygame.event.Event(kind, key=abs(key)))
                return frames_a_tick * 1000 / fps + 1e-6

        def text(brush, written, *rest, **more):
            words[-1] += f"{written.strip()} "
            write(brush, written, *rest, **more)

        workers = nullcontext(SimpleNamespace(submit=submit))
        in_process = patch.object(background, "start_processes", lambda _: workers)
        with (
            patch("pygame.Clock", Clock),
            patch.object(Brush, "text", text),
            in_process if submit else nullcontext(),
        ):
            assert cli("play", *options).status == 0
        return photographs

    return run


@pytest.fixture
def duel(play):
    """Plays `PACK`, with some of its text replaced."""

    def run(keys, *options, edit=("", ""), **more):
        save(*edit)()
        return play(keys, "--content", "duel.yaml", *options, **more)

    return run


def save(old, new):
    assert old in PACK
    return lambda: Path("duel.yaml").write_text(PACK.replace(old, new), "utf-8")


def logs():
    with Store("hitstop.db") as store:
        return [list(run.entries()) for run in store.runs()]


def logged(kind, field, run=-1):
    return [(e.time.frames, getattr(e, field)) for e in logs()[run] if e.type == kind]


def assert_verifies_and_forks():
    assert (cli("verify").status, cli("fork").status) == (0, 0)
    assert logs()[-1] == logs()[-2]


def colours(photograph):
    return set(zip(photograph[::3], photograph[1::3], photograph[2::3], strict=True))


def test_every_key_reaches_the_stored_fight_which_verifies(play):
    play(FIGHT | {600: [K_ESCAPE]})
    assert (cli("verify").status, cli("audit").status) == (0, 0)
    with Store("hitstop.db") as store:
        types = {entry.type for entry in store.run().entries()}
        assert {"move_many", "switch_target", "place_lantern", "defend", "attack"} <= types
        assert store.run().summary().duration == Time("600f")
    assert "Picked up Brass Key!" in cli("log").out


def test_a_fork_of_a_played_fight_equals_the_same_keys_on_the_changed_content(play):
    keys = {1: [K_d], 85: [-K_d], 100: [K_k], 150: [K_j], 300: [K_ESCAPE]}
    cli("init", ".")
    play(keys, "--content", "pack.yaml")
    pack = Path("pack.yaml")
    pack.write_text(pack.read_text().replace("damage: 12", "damage: 12\n    aoe_radius: 0.1"))
    assert cli("fork", "--content", pack, "--json").json["played_by"] == "host"
    play(keys, "--content", pack)
    played, forked, fresh = logs()
    assert forked == fresh
    assert ["strike" in {entry.type for entry in log} for log in (played, forked)] == [True, False]


def test_a_lantern_kill_sends_souls_to_the_score(play):
    play({1: [K_w], 2: [-K_w, K_l], 360: [K_ESCAPE]})
    with Store("hitstop.db") as store:
        assert store.run().fold(Hud()).view(6)["hero"]["score"] > 0


def test_the_replay_in_the_same_window_shows_the_same_pictures(play):
    moments = range(40, 400, 40)
    keys = {frame: keys for frame, keys in FIGHT.items() if frame < 400}
    keys |= {400: [K_r], 800: [K_ESCAPE]}
    seen = play(keys, photograph=[*moments, *(400 + frame for frame in moments)])
    assert len({seen[frame] for frame in moments}) == len(moments)
    assert [frame for frame in moments if seen[frame] != seen[400 + frame]] == []


def test_any_stored_run_can_be_watched_paused_and_skipped_through(play):
    cli("demo")
    keys = {60: [K_SPACE], 62: [K_RIGHT], 64: [K_LEFT], 66: [K_ESCAPE]}
    seen = play(keys, "--watch", photograph=[60, 61, 63, 65])
    assert seen[60] == seen[61] == seen[65] != seen[63]
    assert len(cli("runs", "--json").json) == 1


def test_a_window_that_cannot_open_is_an_error_and_stores_nothing(play, monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "none-such")
    printed = cli("play")
    assert (printed.status, "cannot show a window" in printed.err) == (2, True)
    assert not list(tmp_path.iterdir())


def test_pause_step_and_slow_motion_leave_no_mark_on_the_run(duel):
    duel({28: [K_k], 40: [K_ESCAPE]})
    steps = {frame: [K_PERIOD] for frame in range(25, 32)}
    duel({21: [K_p], **steps, 34: [K_k], 36: [K_p, K_o], 61: [K_ESCAPE]})
    assert logs()[0] == logs()[1]
    assert logged("defense_succeeded", "defense") == [(30, "perfect_parry")]


def test_a_key_for_a_kit_that_the_game_lacks_does_nothing(play):
    Path("bosses_alone.py").write_text(
        "from hitstop import Game\nfrom hitstop.systems import Actors, Bosses\n"
        "game = Game('bosses_alone', [Actors, Bosses])"
    )
    cli("init", "pack")
    keys = {1: [K_e, K_TAB, K_l, K_k], 2: [K_ESCAPE]}
    play(keys, "--app", "bosses_alone:game", "--content", "pack")
    assert logged("defend", "defense") == [(0, "parry")]


def test_a_replay_steps_both_ways(duel):
    keys = {20: [K_r], 35: [K_p], 36: [K_PERIOD], 37: [K_COMMA], 38: [K_RETURN], 40: [K_ESCAPE]}
    seen = duel(keys, photograph=[35, 36, 37])
    assert (seen[35] == seen[37] != seen[36], len(logs())) == (True, 2)


def test_a_held_block_comes_back_after_a_parry_and_ends_with_its_key(duel):
    duel({1: [K_i], 2: [K_k], 12: [-K_i], 13: [K_ESCAPE]}, frames_a_tick=6)
    assert logged("defend", "defense") == [(0, "block"), (6, "parry"), (42, "block"), (66, "none")]


def test_each_retry_is_a_run_and_the_menu_chooses_its_drill(duel):
    keys = {6: [K_RETURN], 7: [K_m], 8: [K_DOWN] * 2, 9: [K_RETURN], 12: [K_m, K_DOWN]}
    duel(keys | {13: [K_DOWN, K_RETURN], 45: [K_ESCAPE]}, frames_a_tick=6)
    assert [logged("phase_changed", "phase", run) for run in range(4)] == [[], [], [(0, 2)], []]
    assert logged("skill_started", "skill") == [(60, "roar"), (156, "roar")]
    assert_verifies_and_forks()


def test_a_drill_is_kept_by_a_fork_to_other_content(duel):
    duel({12: [K_ESCAPE]}, "--skill", "roar", "--phase", 2, frames_a_tick=6)
    assert cli("fork", "--content", "duel.yaml").status == 0
    assert logged("skill_started", "skill") == [(60, "roar")]
    assert logged("phase_changed", "phase") == [(0, 2)]


@pytest.mark.parametrize(
    ("option", "error"), [(("--skill", "cleve"), "cleave"), (("--phase", 4), "its last is 3")]
)
def test_a_drill_that_the_boss_lacks_is_an_error(play, option, error, tmp_path):
    printed = cli("play", *option)
    assert (printed.status, error in printed.err, list(tmp_path.iterdir())) == (2, True, [])


def test_it_says_which_saved_changes_need_a_retry_and_lists_only_keys_of_use(duel, play):
    duel({1: [save("max_health: 200", "max_health: 300")], 20: [K_ESCAPE]})
    assert "Press Enter to retry with the new bosses.troll.max_health." in play.words[19]
    assert ("Space dodge" in play.words[19], "lantern   " in play.words[19]) == (True, False)


def test_a_save_reloads_and_a_bad_one_is_shown_until_it_is_mended(duel, play):
    broken, fixed = save("damage: 12", "damage: lots"), save("damage: 12", "damage: 40")
    duel({1: [broken], 20: [fixed], 44: [K_RETURN], 50: [K_ESCAPE]}, frames_a_tick=6)
    assert "Not reloaded. duel.yaml:7: error: patterns.club.damage" in play.words[31]
    assert "Reloaded: patterns.club" in play.words[33]
    assert [amount for _, amount in logged("damaged", "amount", 0)] == [12, 12, 40]
    assert logged("damaged", "amount") == [(30, 40)]
    assert (
        cli("verify").status
        == cli("fork", "--run", cli("runs", "--json").json[0]["id"]).status
        == 0
    )
    assert logs()[2] == logs()[0]


def test_a_save_that_removes_the_drilled_skill_starts_the_whole_fight(duel, play):
    duel({1: [save("roar", "howl")], 18: [K_ESCAPE]}, "--skill", "roar")
    assert ("Whole fight" in play.words[18], len(logs())) == (True, 2)


def test_a_saved_workbook_reloads(play):
    def save_workbook():
        book = load_workbook("duel.xlsx")
        next(cell for cell in book["patterns"][2] if cell.value == 12).value = 40
        book.save("duel.xlsx")

    save("", "")()
    assert cli("convert", "duel.yaml", "duel.xlsx").status == 0
    play({1: [save_workbook], 17: [K_ESCAPE]}, "--content", "duel.xlsx")
    assert logged("content_reloaded", "changed") == [(15, ("patterns.club",))]


def test_a_saved_unity_asset_reloads(play, tmp_path):
    project = Project(tmp_path)
    project.asset("AttackPatternSO", "Slash", "WindupDuration: 0.6\n")
    project.file("Data/duel.yaml", PACK)
    play({1: [lambda: project.edit("Slash", "0.6", "0.75")], 17: [K_ESCAPE]}, "--content", ".")
    assert logged("content_reloaded", "changed") == [(15, ("patterns.Slash",))]


@pytest.mark.parametrize(
    ("frame", "tags", "headline"),
    [
        (33, "parryable", "parry 50 ms (3 frames) late"),
        (10, "parryable", "parry 33.3 ms (2 frames) early"),
        (27, "unblockable", "parry failed"),
    ],
)
def test_a_missed_defence_shows_what_why_says(duel, play, frame, tags, headline):
    duel({frame + 1: [K_k], 36: [K_ESCAPE]}, edit=("parryable", tags))
    [(_, seq)] = logged("damaged", "seq")
    assert f"{headline} {cli('why', seq, '--json').json['verdict']}" in play.words[36]


def test_a_missed_defence_against_an_enemy_is_explained_too(duel, play):
    stab = "{damage: 3, windup_duration: 9f, recovery_duration: 9, reach: 9}"
    rat = f"enemies: {{rat: {{max_health: 5, attacks: {{stab: {stab}}}}}}}"
    edit = ("max_health: 100}}", f"max_health: 100, lantern_slots: 1}}}}\n{rat}")
    duel({7: [K_k], 9: [K_ESCAPE]}, edit=edit, frames_a_tick=2)
    assert "(2 frames) late" in play.words[9]


def test_a_long_dodge_is_explained_and_a_later_blow_does_not_wipe_that(duel, play):
    edit = ("max_health: 100", "max_health: 100, dodge_duration: 1.2, defense_recovery: 1.4")
    duel({7: [K_SPACE], 40: [K_ESCAPE]}, edit=edit, frames_a_tick=6)
    assert [time for time, _ in logged("damaged", "amount")] == [30, 122, 214]
    assert "hero's dodge was 233.3 ms (14 frames) early" in play.words[40]


def test_in_a_chain_the_late_parry_is_named_and_not_the_one_that_held(duel, play):
    chain = PACK.replace("[club]", "[club, club]").replace(
        "recovery_duration: 1", "recovery_duration: 4f"
    )
    chain = chain.replace("max_health: 100", "max_health: 100, deflect_chains: true")
    duel({15: [K_k], 33: [K_k], 34: [K_ESCAPE]}, edit=(PACK, chain), frames_a_tick=2)
    assert (logged("defense_succeeded", "source"), len(logged("damaged", "seq"))) == (
        [(30, "boss")],
        1,
    )
    assert "parry 66.7 ms (4 frames) late hero's" in play.words[34]


def test_frames_go_on_while_why_has_no_answer(duel, play):
    duel({6: [K_k], 7: [K_k], 9: [K_ESCAPE]}, submit=lambda *_: Future(), frames_a_tick=6)
    assert (logs()[0][-1].time.frames, "hero's parry" in "".join(play.words)) == (54, False)


def test_the_answer_comes_from_another_process_even_in_a_pause(duel, play, monkeypatch):
    jobs, submit = [], Processes.submit
    monkeypatch.setattr(Processes, "submit", lambda *each: jobs.append(submit(*each)) or jobs[-1])
    keys = {7: [K_p], 8: [K_k], 9: [lambda: jobs[-1].result(), K_ESCAPE]}
    duel(keys, submit=None, frames_a_tick=6)
    assert "parry 100 ms (6 frames) late" in play.words[9]


@pytest.mark.parametrize(
    ("tags", "words", "colour"),
    [
        ("parryable", "parry / block / dodge", BLUE),
        ("", "block / dodge", ORANGE),
        ("unblockable", "dodge", RED),
        ("unblockable, undodgeable", "no defence", VIOLET),
    ],
)
def test_a_tell_says_which_defences_work(duel, play, tags, words, colour):
    seen = duel({4: [K_ESCAPE]}, edit=("parryable", tags), photograph=[3], frames_a_tick=6)
    assert play.words[3].strip().startswith(f"{words} 100 / 100")
    assert colours(seen[3]) & {BLUE, ORANGE, RED, VIOLET} == {colour}


def test_attributes_and_statuses_are_drawn(duel, play):
    duel({11: [K_ESCAPE]}, edit=("damage: 12", "damage: 12, statuses: [venom]"), frames_a_tick=6)
    assert "80 / 80 Stamina 4.5 s Venom" in play.words[10]


@pytest.mark.parametrize(
    ("events", "has_fire"),
    [
        (["spawn_platform"], False),
        (["activate_hazard"], True),
        (["activate_hazard", "deactivate_hazard"], False),
    ],
)
def test_only_an_active_hazard_burns(duel, events, has_fire):
    written = ", ".join(f"{{event_type: {each}}}" for each in events)
    edit = ("attack_patterns", f"arena_events: [{written}], attack_patterns")
    seen = duel({3: [K_ESCAPE]}, edit=edit, photograph=[2], frames_a_tick=6)
    assert (GOLD in colours(seen[2])) == has_fire


def test_chinese_names_are_drawn_with_a_font_of_the_system(duel, play):
    if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"])):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chinese font is installed")
    edits = [("troll: {", f"troll: {{display_name: {name}, ") for name in ("白蛇", "青龙")]
    first, second = (duel({2: [K_ESCAPE]}, edit=each, photograph=[1]) for each in edits)
    assert (first != second, "No font" in play.words[2]) == (True, False)


def test_a_letter_that_no_font_has_is_a_question_mark_and_is_named(duel, play, monkeypatch):
    monkeypatch.setattr(pygame.font, "match_font", lambda _: None)
    edits = [("troll: {", f"troll: {{display_name: '{name}', ") for name in ("??", "白蛇")]
    first, second = (duel({2: [K_ESCAPE]}, edit=each, photograph=[1]) for each in edits)
    assert (first == second, "No font has U+767D" in play.words[2]) == (True, True)


def test_a_number_key_uses_a_consumable_and_a_held_block_comes_back_after_a_stun(duel):
    knight = """players:
  knight:
    max_health: 100
    block_costs: {stamina: 81}
    guard_break_statuses: [stun]
    consumables: {tea: {windup_duration: 5f, statuses: [warm]}}
attributes: {stamina: {maximum: 80}}
stat_sheets: {knight: {attributes: {stamina: {}}}}
statuses: {stun: {duration: 10f, blocks: [defend]}, warm: {duration: 0, healing: 7}}
"""
    old = PACK[PACK.index("players") : PACK.index("patterns")]
    duel({1: [K_i], 60: [pygame.K_1], 70: [K_ESCAPE]}, edit=(old, knight))
    [(broken, _)] = logged("defense_failed", "reason")
    assert (broken + 10, "block") in logged("transitioned", "dest")
    assert [amount for _, amount in logged("healed", "amount")] == [7]
    assert_verifies_and_forks()
