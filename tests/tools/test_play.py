"""The window, offscreen, with scripted keys and a clock that gives one frame a tick."""

from pathlib import Path
from unittest.mock import patch

import pygame
import pytest
from pygame import K_ESCAPE, K_LEFT, K_RIGHT, K_SPACE, K_TAB, K_a, K_d, K_e, K_j, K_k, K_l, K_r, K_w

from hitstop import Hud, Store, Time
from hitstop.tools.duel.play.brush import SIZE
from tests.support import cli

ALL_BUT_THE_CAPTION = (0, 0, SIZE[0], SIZE[1] - 40)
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


@pytest.fixture
def play(monkeypatch, tmp_path):
    """Runs `play`. A key is pressed on its frame, or released if negative."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)

    def run(keys, *options, photograph=()):
        frames, photographs = iter(range(1, max(keys) + 1)), {}

        class Clock:
            def tick(self, fps):
                if (frame := next(frames)) - 1 in photograph:
                    screen = pygame.display.get_surface().subsurface(ALL_BUT_THE_CAPTION)
                    photographs[frame - 1] = pygame.image.tobytes(screen, "RGB")
                for key in keys.get(frame, ()):
                    kind = pygame.KEYDOWN if key > 0 else pygame.KEYUP
                    pygame.event.post(pygame.event.Event(kind, key=abs(key)))
                return 1000 / fps + 1e-6

        with patch("pygame.Clock", Clock):
            assert cli("play", *options).status == 0
        return photographs

    return run


def test_every_key_reaches_the_stored_fight_which_verifies(play):
    play(FIGHT | {600: [K_ESCAPE]})
    assert (cli("verify").status, cli("audit").status) == (0, 0)
    with Store("hitstop.db") as store:
        types = {entry.type for entry in store.run().entries()}
        assert {"move_many", "switch_target", "place_lantern", "defend", "attack"} <= types
        assert store.run().summary().duration == Time("600f")
    assert "Picked up Brass Key!" in cli("log").out


def test_a_fork_of_a_played_fight_equals_the_same_keys_on_the_changed_content(play):
    def logs():
        with Store("hitstop.db") as store:
            return [list(run.entries()) for run in store.runs()]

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
