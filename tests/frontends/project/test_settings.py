"""A project names its game, its commands and its pages once, as the shipped game does."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from hitstop.frontends.project.settings import read_project
from tests.support import ROOT, cli

SETTINGS = """
[tool.hitstop]
app = "siege:game"
pages = ["siege_tools:pages"]

[tool.hitstop.commands.machines]
run = "siege_tools:machines"
help = "Count the machines"
"""
TOOLS = """
from pathlib import Path
import click, msgspec
from hitstop.views import Page
from siege import game

@click.command()
@click.argument("prefix")
def machines(prefix):
    print([tag for tag in game.machines if tag.startswith(prefix)])

class Greeting(msgspec.Struct):
    who: str

def pages(game, store, content):
    def greet(query: Greeting):
        return f"{game.name} greets {query.who}"
    return [Page("towers", "Towers", Path(__file__).parent / "static", [greet])]
"""
SCRIPT = """
export async function start() {
  const text = await (await fetch("api/greet?who=you")).json();
  document.body.insertAdjacentHTML("beforeend", `<main id="towers" hidden>${text}</main>`);
}
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "pyproject.toml").write_text(SETTINGS)
    (tmp_path / "siege_tools.py").write_text(TOOLS)
    (tmp_path / "static").mkdir()
    (tmp_path / "static" / "towers.js").write_text(SCRIPT)
    shutil.copy(ROOT / "examples" / "turret.py", tmp_path / "siege.py")
    shutil.copy(ROOT / "examples" / "turret_siege.yaml", tmp_path)
    return tmp_path


def run_in(folder, module, *arguments):
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_commands_workers_and_pytest_use_the_projects_game_from_any_folder(project):
    inner = project / "levels"
    inner.mkdir()
    (inner / "pyproject.toml").write_text("[tool.ruff]")
    played = run_in(inner, "hitstop", "run", "../turret_siege.yaml", "--store", "s.db")
    assert "5 of 5 expectations held" in played.stdout
    verified = run_in(inner, "hitstop", "verify", "--all", "--workers", "2", "--store", "s.db")
    assert "1 of 1 run verified" in verified.stdout
    assert "1 passed" in run_in(inner, "pytest", "s.db").stdout


def test_the_option_overrides_the_projects_game(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text('[tool.hitstop]\napp = "gone:game"')
    monkeypatch.chdir(tmp_path)
    assert "pyproject.toml: cannot load gone:game" in cli("diagram").err
    assert "## lantern" in cli("diagram", "--app", "hitstop:standard_game").out


def test_a_project_adds_a_command(project):
    assert run_in(project, "hitstop", "machines", "tur").stdout == "['turret']\n"
    listed = run_in(project, "hitstop", "--help").stdout
    assert "This project:\n  machines  Count the machines" in listed
    assert "  demo " in listed


def test_a_project_adds_a_page(project, start, page):
    page.goto(start("view", "--no-open")["url"])
    page.get_by_role("button", name="Towers").click()
    expect(page.get_by_text("siege greets you")).to_be_visible()
    expect(page.get_by_role("button", name="Skills")).to_be_visible()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[tool.hitstop", "line 1"),
        pytest.param("x = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("x = " + "1" * 5000, "digits", id="digits"),
        pytest.param("#" * 2**20, "limit of 1 MB", id="large"),
        ("[tool.hitstop]\nap = 'a:b'", "unknown field `ap`"),
        ("[tool.hitstop]\napp = 3", "Expected `str`"),
        ("[tool.hitstop]\napp = 'siege'", "write module:name"),
        ("[tool.hitstop.commands.diagram]\nrun = 'json:loads'", "is no click command"),
    ],
)
def test_bad_settings_get_an_error_that_names_the_cause(tmp_path, monkeypatch, text, said):
    (tmp_path / "pyproject.toml").write_text(text + "\n")
    monkeypatch.chdir(tmp_path)
    printed = cli("diagram")
    assert (printed.status, said in printed.err) == (2, True)


def test_a_file_saved_on_windows_reads_the_same(project):
    plain = read_project(project)
    (project / "pyproject.toml").write_text(SETTINGS, "utf-8-sig", newline="\r\n")
    assert read_project(project) == plain
    assert plain.app == "siege:game"


def test_the_shipped_commands_fit_into_a_project_with_no_bosses(project):
    (project / "siege.py").write_text("from hitstop import Game\ngame = Game('siege', [])")
    hints = run_in(project, "hitstop", "demo").stdout.splitlines()
    fork = next(line for line in hints if "hitstop fork" in line)
    assert run_in(project, *fork.split()).returncode == 0
    assert "'siege' has no bosses" in run_in(project, "hitstop", "play").stderr
