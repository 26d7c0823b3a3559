"""The commands for writing content and machines."""

import json
from contextlib import suppress
from dataclasses import replace
from os.path import realpath
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, echo

from ...base.errors import InputError, did_you_mean
from ...content.core.findings import ContentError, Finding
from ...content.core.loader import is_scenario, read_content
from ...fsm.core.game import Game
from ..app import load_game
from ..design.json_schemas import SCHEMAS
from ..design.table_lint import lint_tables
from ..scenario.reader import ScenarioReader
from .options import App, AsJson
from .output import counted, print_json, say

_UNREADABLE = ("unreadable_file", "encoding", "syntax", "duplicate_key", "limit")


def check(
    path: Annotated[
        Path | None, Argument(help="A content file, a scenario, or a folder of them.")
    ] = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Apply the design rules, and with --app lint the tables. Exits with 0 on warnings alone."""
    if path is None and app is None:
        raise InputError("give a PATH to check, or --app to check a game's tables, or both")
    game = load_game(app)
    findings = [*(_findings_in(game, path) if path else ()), *(lint_tables(game) if app else ())]
    errors = sum(finding.severity == "error" for finding in findings)
    is_unreadable = any(finding.rule in _UNREADABLE for finding in findings)
    if as_json:
        print_json([finding_data(finding) for finding in findings])
    elif is_unreadable:
        raise ContentError(findings)
    else:
        for finding in findings:
            say(str(finding), "red" if finding.severity == "error" else "yellow")
        tally = f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"
        say(f"{path or app}: {tally}.", "bold" if findings else "green")
    raise Exit(2 if is_unreadable else 1 if errors else 0)


def _findings_in(game: Game, path: Path) -> list[Finding]:
    sections = game.catalog.schemas
    documents, unread = read_content(path, sections, with_scenarios=True)
    if unread:
        return unread
    packs = [each for each in documents if not is_scenario(each, sections)]
    findings = game.catalog.inspect(packs, game=game).findings
    for scenario in (each for each in documents if is_scenario(each, sections)):
        reader = ScenarioReader(game, scenario)
        with suppress(ContentError):
            reader.read()
        findings += reader.findings
    # A scenario may reach the folder's own content by another path.
    once: dict[Finding, Finding] = {}
    for finding in findings:
        once.setdefault(replace(finding, file=realpath(finding.file or "")), finding)
    return list(once.values())


def finding_data(finding: Finding) -> dict[str, Any]:
    """Return a finding as `--json` prints it."""
    keys = ("file", "line", "field", "severity", "rule", "message", "fix")
    return {key: getattr(finding, key) for key in keys}


def diagram(
    machine: Annotated[str | None, Argument(help="A machine's tag. Default: all of them.")] = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Print a machine's state diagram, in Mermaid. All of them come as Markdown."""
    game = load_game(app)
    diagrams = {name: game.diagram(name) for name in ([machine] if machine else game.machines)}
    if as_json:
        print_json(diagrams)
    elif machine:
        echo(diagrams[machine])
    else:
        echo(
            "\n\n".join(f"## {name}\n\n```mermaid\n{text}\n```" for name, text in diagrams.items())
        )


def schema(name: Annotated[str, Argument(help="content or scenario.")], app: App = None) -> None:
    """Print a JSON Schema, with which editors complete and check files."""
    if name not in SCHEMAS:
        raise InputError(f"there is no schema {name!r}. {did_you_mean(name, SCHEMAS)}")
    echo(json.dumps(SCHEMAS[name](load_game(app)), indent=2))
