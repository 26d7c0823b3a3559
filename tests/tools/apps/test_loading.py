import sys

import pytest

from hitstop.errors import InputError
from hitstop.tools.apps.loading import load_game

MODULE = """
from hitstop import Game
game = Game("mine", [])
def make(): return game
def broken(): raise KeyError("boss")
text = "game"
"""


@pytest.fixture(autouse=True)
def modules(tmp_path, monkeypatch):
    (tmp_path / "loaded_app.py").write_text(MODULE)
    (tmp_path / "raising_app.py").write_text("x = 1\ny = x / 0\n")
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("loaded_app", None)


def test_an_app_is_a_game_or_returns_one(tmp_path):
    game = load_game("loaded_app:game", tmp_path)
    assert game.name == "mine"
    assert load_game("loaded_app:make", tmp_path) is game


@pytest.mark.parametrize(
    ("app", "said"),
    [
        ("loaded_app", "write module:name"),
        ("loaded_app:gone", "no attribute 'gone'"),
        ("loaded_app:text", "expected a Game, got str"),
        ("loaded_app:broken", "KeyError: 'boss'"),
        ("raising_app:game", "raising_app.py:2: y = x / 0"),
    ],
)
def test_an_app_that_cannot_be_loaded_gets_an_error_that_names_the_cause(tmp_path, app, said):
    with pytest.raises(InputError, match=said):
        load_game(app, tmp_path)
