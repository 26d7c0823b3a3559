"""The pytest plugin. Installing hitstop registers it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ...base.errors import HitstopError
from ...content.core.document import read_document
from ...content.core.findings import ContentError
from ...content.core.limits import MAX_BYTES
from ...content.core.loader import SUFFIXES
from ...fsm.core.game import Game
from ...store.store import Store
from ..app import DEFAULT_STORE, load_game
from ..replay.audit import audit
from ..replay.verify import verify
from ..scenario.reader import load_scenario
from .timelines import describe_divergence, describe_failures

_OUTLINE = {"content", "duration", "script", "expect"}
_SCRIPT_KEYS = {"do", "times", "equals"}
_KEY = re.compile(rb'\b(%s)"?\s*:' % "|".join(_OUTLINE | _SCRIPT_KEYS).encode())


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the option and the setting that name the game."""
    what = "module:name of the Game with which scenarios and recorded runs are tested"
    parser.addini("hitstop_app", what)
    parser.addoption("--hitstop-app", help=what)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Collect a file if it is a scenario or a store."""
    suffix = file_path.suffix.lower()
    if suffix in SUFFIXES and _looks_like_a_scenario(file_path):
        return ScenarioFile.from_parent(parent, path=file_path)
    # The default store is scratch, unless it is asked for by name.
    is_wanted = file_path.name != DEFAULT_STORE or parent.session.isinitpath(file_path)
    if suffix in (".db", ".sqlite", ".sqlite3") and is_wanted and Store.is_at(file_path):
        return StoreFile.from_parent(parent, path=file_path)
    return None


def _looks_like_a_scenario(path: Path) -> bool:
    """Half of the outline will do, so that a broken scenario fails and does not vanish."""
    with path.open("rb") as file:
        raw = file.read(MAX_BYTES).replace(b"\0", b"")
    keys = {key.decode() for key in _KEY.findall(raw)}
    if len(keys & _OUTLINE) < 2 or not keys & _SCRIPT_KEYS:
        return False
    try:
        data = read_document(path).data
    except ContentError:
        return True
    return isinstance(data, dict) and len(data.keys() & _OUTLINE) >= 2


class _Item(pytest.Item):
    @property
    def game(self) -> Game:
        app = self.config.getoption("hitstop_app") or self.config.getini("hitstop_app")
        return load_game(app or None, self.config.rootpath)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, HitstopError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name}: {self.name}"


class ScenarioItem(_Item):
    """The test of one scenario."""

    def runtest(self) -> None:
        """Play the scenario, and fail unless its expectations hold."""
        scenario = load_scenario(self.game, self.path)
        for line in scenario.late:
            self.warn(UserWarning(f"line {line.line} is never run: it is after the duration"))
        with Store() as store:
            if not (result := scenario.play(store)):
                pytest.fail(describe_failures(scenario, result), pytrace=False)


class RunItem(_Item):
    """The test of one recorded run."""

    def runtest(self) -> None:
        """Verify and audit the run."""
        with Store(self.path) as store:
            game, run = self.game, store.run(self.name)
            if not (verdict := verify(game, run)):
                pytest.fail(describe_divergence(game, run, verdict), pytrace=False)
            if violations := audit(game, run):
                pytest.fail("\n".join(map(str, violations)), pytrace=False)


class ScenarioFile(pytest.File):
    """A scenario's file."""

    def collect(self) -> Iterator[pytest.Item]:
        """Yield the file's one test."""
        yield ScenarioItem.from_parent(self, name="scenario")


class StoreFile(pytest.File):
    """A store's file."""

    def collect(self) -> Iterator[pytest.Item]:
        """Return a test for each run."""
        with Store(self.path) as store:
            return iter([RunItem.from_parent(self, name=run_id) for run_id in store.run_ids()])
