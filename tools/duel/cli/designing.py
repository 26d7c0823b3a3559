"""The commands for designing a boss."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ....content.boss.skills import Skill
from ....content.core.loader import inspect_content
from ....content.core.spelling import spelling_in
from ....standard import standard_game
from ...app import load_game
from ...cli.designing import finding_data
from ...cli.options import App, AsJson
from ...cli.output import console, print_json, say, show
from ..chart.gantt import Chart, chart, require_skills
from ..starter import write_starter
from .gantt_view import gantt_view
from .options import ContentPath, PlayerKind, content_or_bundled


def gantt(
    name: Annotated[str | None, Argument(help="A skill or sequence. Default: every skill.")] = None,
    content: ContentPath = None,
    hit: Annotated[bool, Option("--hit", help="Hit each window as it opens.")] = False,
    player: PlayerKind = None,
    app: App = None,
    as_json: AsJson = False,
) -> None:
    """Print a skill's or a sequence's timeline, and when each defence works."""
    game = load_game(app)
    require_skills(game)
    inspection = inspect_content(content_or_bundled(content, quietly=as_json), game.catalog)
    if name:
        defined = [each for items in inspection.content.sections.values() for each in items]
        names = [spelling_in(defined, name)]
    else:
        names = list(inspection.content[Skill] or inspection.require()[Skill])
    charts = [chart(game, inspection, each, hit=hit, player=player) for each in names]
    if as_json:
        print_json([_chart_data(each) for each in charts])
        return
    for index, each in enumerate(charts):
        if index:
            say()
        show(gantt_view(each, console().width))


def _chart_data(drawn: Chart) -> dict[str, Any]:
    bars = [
        {"kind": bar.kind, "label": bar.label, "start": bar.start, "end": bar.end}
        | {"frames": None if bar.start is None or bar.end is None else (bar.end - bar.start).frames}
        | {"findings": [finding.rule for finding in bar.findings]}
        for bar in drawn.bars
    ]
    head = {"name": drawn.name, "duration": drawn.duration, "repeats_on": drawn.repeats_on}
    blows = [
        blow._asdict() | {"presses": [press._asdict() for press in blow.presses]}
        for blow in drawn.blows
    ]
    findings = [finding_data(finding) for finding in drawn.findings]
    rest = {"findings": findings, "blows": blows, "has_more_blows": drawn.has_more_blows}
    return head | {"bars": bars} | rest


def init(folder: Annotated[Path, Argument(metavar="DIR")], as_json: AsJson = False) -> None:
    """Write a small commented pack and scenario to start from."""
    paths = write_starter(standard_game(), folder)
    if as_json:
        print_json([str(path) for path in paths])
        return
    say("\n".join(f"Wrote {path}" for path in paths))
    say(f"Next: hitstop check {folder}, then hitstop run {folder / 'scenario.yaml'}", "dim")
