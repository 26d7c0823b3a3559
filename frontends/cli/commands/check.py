"""The command that applies the design rules."""

import sys
from contextlib import suppress
from dataclasses import replace
from os.path import realpath
from pathlib import Path
from typing import Any

from click import argument, command

from ....content.core.catalog import Inspection
from ....content.core.findings import ContentError, Finding
from ....content.core.loader import is_scenario, read_content
from ....fsm.core.game import Game
from ....tools.design.table_lint import lint_tables
from ....tools.scenario.reader import ScenarioReader
from ..options import game_option, json_option
from ..output import counted, print_json, say

_UNREADABLE = ("unreadable_file", "encoding", "syntax", "duplicate_key", "limit")


@command()
@argument("path", type=Path, required=False)
@game_option
@json_option
def check(path: Path | None, game: Game, as_json: bool) -> None:
    """Apply the design rules, and lint the game's tables. Exits with 0 on warnings alone.

    PATH is a content file, a scenario, or a folder of them.
    """
    findings = _findings_in(game, path) if path else []
    findings += lint_tables(game)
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
        checked = path or f"The tables of {game.name!r}"
        say(f"{checked}: {tally}.", "bold" if findings else "green")
        if path is None:
            say("No content was checked. For that, give its PATH.", "dim")
    sys.exit(2 if is_unreadable else 1 if errors else 0)


def _findings_in(game: Game, path: Path) -> list[Finding]:
    sections = game.catalog.schemas
    documents, unread = read_content(path, sections, with_scenarios=True)
    if unread:
        return unread
    packs = [each for each in documents if not is_scenario(each, sections)]
    findings = game.catalog.inspect(packs, game=game).findings
    loaded: dict[Path, Inspection] = {}
    for scenario in (each for each in documents if is_scenario(each, sections)):
        reader = ScenarioReader(game, scenario, loaded)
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
    keys = ("file", "line", "cell", "field", "severity", "rule", "message", "fix")
    return {key: getattr(finding, key) for key in keys}
