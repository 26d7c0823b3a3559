"""The results of many fights, drawn in the terminal."""

from typing import Any

from rich.text import Text

from ....channels.core.codec import encode
from ...cli.output import say, show, styled, table

PLOT_CELLS = 31
BAR_CELLS = 24


def show_batch(summary: dict[str, Any]) -> None:
    """Print the summary of many fights."""
    counts = "{wins} won, {losses} lost and {timeouts} timed out, of {fights}"
    say(f"Win rate {_rate(summary)}: {counts.format_map(summary)}", "bold")
    if kill := summary["time_to_kill"]:
        spread = f"from {kill['p10']:.1f} to {kill['p90']:.1f} s"
        say(f"Time to kill: {kill['median']:.1f} s, and for 8 in 10 {spread}")
    damage = summary["damage_per_fight"]
    rows = [
        (name, f"{taken:.1f}", _bar(taken / max(damage.values()), "red"))
        for name, taken in damage.items()
    ]
    say()
    show(table(("skill", "damage a fight", ""), rows))
    windows = [
        (name, each["opened"], f"{each['rate']:.0%}", _bar(each["rate"], "green"))
        for name, each in summary["windows"].items()
    ]
    say()
    show(table(("window", "opened", "punished", ""), windows))
    say("\nTo store one, repeat this command with:", "dim")
    firsts = {each["outcome"]: each["seed"] for each in reversed(summary["each"])}
    for outcome, seed in firsts.items():
        say(f"  --fight {seed}  (a {outcome})", "dim")


def show_sweep(path: str, values: list[Any], summaries: list[dict[str, Any]]) -> None:
    """Print the win rate for each value of the content at `path`."""
    axis = f"{'0%':<{PLOT_CELLS // 2 - 1}}{'50%':<{PLOT_CELLS // 2 - 2}}100%"
    rows = [
        (encode(value).decode(), _rate(each), _plot(each), _kill(each))
        for value, each in zip(values, summaries, strict=True)
    ]
    say(f"{path}, on the same {summaries[0]['fights']} seeds", "bold")
    show(table(("value", "win rate (95%)", axis, "time to kill"), rows))


def _rate(summary: dict[str, Any]) -> str:
    low, high = summary["win_rate_95"]
    return f"{summary['win_rate']:.0%} ({low:.0%} to {high:.0%})"


def _kill(summary: dict[str, Any]) -> str:
    return f"{kill['median']:.1f} s" if (kill := summary["time_to_kill"]) else "-"


def _bar(share: float, style: str) -> Text:
    return styled("█" * round(share * BAR_CELLS), style)


def _plot(summary: dict[str, Any]) -> Text:
    low, high, middle = (
        round(x * (PLOT_CELLS - 1)) for x in (*summary["win_rate_95"], summary["win_rate"])
    )
    line = "─" * (middle - low) + "●" + "─" * (high - middle)
    return Text.assemble(("·" * low, "dim"), (line, "cyan"), ("·" * (PLOT_CELLS - 1 - high), "dim"))
