"""The results of many fights, drawn in the terminal."""

from typing import Any

from rich.table import Table
from rich.text import Text

from ...channels.core.codec import as_text
from ...tools.simulate.summary import Results
from .drawing import show, styled, table
from .output import MAX_ROWS, say, say_more

PLOT_CELLS = 31
BAR_CELLS = 24


def show_settings(settings: dict[str, Any]) -> None:
    """Print the settings of the host and the bot."""
    given = ((name, value) for name, value in settings.items() if value is not None)
    say(", ".join(f"{name.replace('_', ' ')} {value}" for name, value in given), "dim")
    say()


def show_batch(summary: dict[str, Any]) -> None:
    """Print the summary of many fights."""
    counts = "{wins} won, {losses} lost and {timeouts} timed out, of {fights}"
    say(f"Win rate {_rate(summary)}: {counts.format_map(summary)}", "bold")
    kill = summary["time_to_kill"]
    if kill:
        line = f"Time to kill: {kill['median']:.1f} s (median)."
        if summary["wins"] > 1:
            line += f" 80% of the wins took {kill['p10']:.1f} to {kill['p90']:.1f} s."
        say(line)
    _show_styles(summary)
    if summary["causes"]:
        say("\nWhy it lost", "bold")
        show(_causes_table(summary["causes"][:MAX_ROWS]))
        say_more(len(summary["causes"]) - MAX_ROWS)
    for title, rows in summary.items():
        if isinstance(rows, dict) and rows and title != "time_to_kill":
            say()
            show(_stats_table(title.replace("_", " "), rows))
    say("\nTo store one, repeat this command with --fight and its seed, or with:", "dim")
    firsts = {each["outcome"]: each["seed"] for each in reversed(summary["each"])}
    for outcome, seed in firsts.items():
        say(f"  --fight {seed}  (a {outcome})", "dim")
    say("Add --view to see how it ends.", "dim")


def show_sweep(results: Results) -> None:
    """Print the win rate of each tuning."""
    paths, fights = list(results[0][0]), results[0][1]["fights"]
    axis = f"{'0%':<{PLOT_CELLS // 2 - 1}}{'50%':<{PLOT_CELLS // 2 - 2}}100%"
    rows = [
        (*map(as_text, point.values()), _rate(each), _plot(each), _kill(each))
        for point, each in results
    ]
    say(f"{' and '.join(paths)}, on the same {fights} seeds", "bold")
    names = [path.rpartition(".")[2] for path in paths]
    if len(paths) == 1:
        names = ["value"]
    elif len(set(names)) < len(names):
        names = paths
    show(table((*names, "win rate (95%)", axis, "time to kill"), rows))


def show_answer(results: Results, rate: float, value: Any) -> None:
    """Print the value that a search has found."""
    for point, summary in results:
        [(path, tried)] = point.items()
        if tried == value:
            say(f"\n{path}={value} gives {_rate(summary)}", "bold")
            return
    say(f"\nNo value tried gives a win rate of {rate:.0%}. Try another range.", "red")


def _show_styles(summary: dict[str, Any]) -> None:
    styles = summary.get("styles")
    if styles and summary["as_good_as_best"]:
        line = (
            "The plain style {style} does as well as best: it won {wins} of the first {fights} "
            "fights, and best won {best_wins}."
        )
        say(line.format_map(styles[-1]), "yellow")
    elif styles:
        tried = ", ".join("{style} {wins} to {best_wins}".format_map(each) for each in styles)
        say(f"No plain style won as often as best on the first seeds: {tried}.")


def _causes_table(causes: list[dict[str, Any]]) -> Table:
    columns = list(dict.fromkeys(name for cause in causes for name in cause))
    cells = ([as_text(cause.get(name, "")) for name in columns] for cause in causes)
    return table([name.replace("_", " ") for name in columns], cells)


def _stats_table(title: str, rows: dict[str, Any]) -> Table:
    """A row holds a number or named numbers. The last of them is also drawn as a bar."""
    named = {name: row if isinstance(row, dict) else {"": row} for name, row in rows.items()}
    columns = list(next(iter(named.values())))
    longest = 1 if columns[-1] == "rate" else max(row[columns[-1]] for row in named.values()) or 1
    cells = (
        (
            name,
            *(f"{n:.0%}" if column == "rate" else f"{round(n, 1):g}" for column, n in row.items()),
            _bar(row[columns[-1]] / longest, "cyan"),
        )
        for name, row in named.items()
    )
    return table((title, *columns, ""), cells)


def _rate(summary: dict[str, Any]) -> str:
    low, high = summary["win_rate_95"]
    return f"{summary['win_rate']:.0%} ({low:.0%} to {high:.0%})"


def _kill(summary: dict[str, Any]) -> str:
    kill = summary["time_to_kill"]
    return f"{kill['median']:.1f} s" if kill else "-"


def _bar(share: float, style: str) -> Text:
    return styled("█" * round(share * BAR_CELLS), style)


def _plot(summary: dict[str, Any]) -> Text:
    low, high, middle = (
        round(x * (PLOT_CELLS - 1)) for x in (*summary["win_rate_95"], summary["win_rate"])
    )
    line = "─" * (middle - low) + "●" + "─" * (high - middle)
    return Text.assemble(("·" * low, "dim"), (line, "cyan"), ("·" * (PLOT_CELLS - 1 - high), "dim"))
