"""What each way into hitstop imports, which is most of the time that a short command takes."""

import subprocess
import sys

import pytest

import hitstop
from hitstop import _names
from tests.support import FAULTY, cli

ENGINE = ("hitstop.fsm", "transitions")
LIST_MODULES = "import atexit, sys; atexit.register(lambda: print('\\nloaded:', *sys.modules))"


def loaded(code, folder, *arguments):
    command = [sys.executable, "-c", f"{LIST_MODULES}\n{code}", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.rpartition("loaded:")[2].split()


def among(modules, *prefixes):
    return [name for name in modules if name.startswith(prefixes)]


OTHER_TOOLS = ("hitstop.tools.scenario", "hitstop.tools.observe", "hitstop.frontends.web")
RERUN = (*OTHER_TOOLS, "rich.console", "yaml")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    store = ("--store", folder / "hitstop.db")
    cli("demo", *store)
    cli("fork", "--set", "patterns.cleave.windup_duration=0.7", *store)
    return folder


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        ("log", RERUN),
        ("verify", RERUN),
        ("why 22", RERUN),
        ("export", ("hitstop.tools.scenario", "rich.console", "yaml")),
    ],
)
def test_a_command_imports_only_what_it_uses(demo, command, unused):
    modules = loaded("from hitstop.frontends.cli import main; main()", demo, *command.split())
    assert "hitstop.store.run" in modules
    assert among(modules, *unused) == []


def test_help_imports_no_engine_and_no_command(tmp_path):
    modules = loaded("from hitstop.frontends.cli import main; main()", tmp_path, "--help")
    assert "hitstop.frontends.cli.menu" in modules
    assert among(modules, *ENGINE, "pydantic", "hitstop.duel.", "eventsourcing") == []


def test_a_game_of_your_own_imports_no_kit_and_no_tool(tmp_path):
    modules = loaded("from hitstop import Game, Machine, World, on", tmp_path)
    assert "hitstop.fsm.core.world" in modules
    assert among(modules, "hitstop.fsm.boss", "hitstop.tools", "hitstop.store") == []


def test_a_command_for_a_game_of_your_own_imports_no_rules_of_ours(tmp_path):
    (tmp_path / "boom.py").write_text(FAULTY)
    program = "from hitstop.frontends.cli import main; main()"
    modules = loaded(program, tmp_path, "diagram", "--app", "boom:game")
    assert "boom" in modules
    assert among(modules, "hitstop.fsm.boss", "hitstop.duel.") == []


def test_pytest_imports_no_engine_in_a_project_with_no_scenario(tmp_path):
    cli("demo", "--store", tmp_path / "hitstop.db")
    (tmp_path / "test_other.py").write_text("def test_other(): pass")
    (tmp_path / "compose.yaml").write_text("services: {}")
    modules = loaded("import pytest; raise SystemExit(pytest.main(['-q']))", tmp_path)
    assert "hitstop.frontends.pytest_plugin.plugin" in modules
    assert among(modules, *ENGINE, "hitstop.channels", "hitstop.store", "pydantic", "yaml") == []


def test_type_checkers_see_the_names_that_a_program_gets():
    declared = {name: value for name, value in vars(_names).items() if name[0].isalpha()}
    assert declared == {name: getattr(hitstop, name) for name in hitstop.__all__}
    assert dir(hitstop) == sorted(declared)
    assert not hasattr(hitstop, "Wrold")
