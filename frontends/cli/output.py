"""Printing. Users' text is never read as markup, and never reaches a terminal as control codes."""

import os
import re
import sys
from typing import Any, TextIO

from click import secho

from ...channels.core.codec import json_text

MAX_ROWS = 30
TONE_STYLES = {
    "command": "cyan",
    "plain": "",
    "quiet": "dim",
    "notable": "bright_blue",
    "good": "green",
    "warning": "yellow",
    "bad": "red",
    "fatal": "bold red",
    "milestone": "bold",
}

_EFFECTS = ("bold", "dim", "underline")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Return the text with its control characters escaped."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shows_colour(stream: TextIO) -> bool:
    """Say whether the stream is a terminal with colours, going by the usual variables too."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return bool(os.environ.get("FORCE_COLOR")) or stream.isatty()


def say(text: str = "", style: str = "", *, stderr: bool = False) -> None:
    """Print text, with no wrapping. A style is a colour and effects, as in `bold red`."""
    stream = sys.stderr if stderr else sys.stdout
    text = "\n".join(map(printable, text.split("\n")))
    if not (style and shows_colour(stream)):
        print(text, file=stream, flush=True)
        return
    effects: dict[str, Any] = {word: True for word in style.split() if word in _EFFECTS}
    colour = next((word for word in style.split() if word not in effects), None)
    secho(text, stream, color=True, fg=colour, **effects)


def warn(text: str) -> None:
    """Print a warning on standard error."""
    say(text, "yellow", stderr=True)


def complain(text: str) -> None:
    """Print an error on standard error."""
    say(text, "red", stderr=True)


def say_more(count: int, where: str = "in --json") -> None:
    """Say how many rows a list leaves out, if any, and where they are."""
    if count > 0:
        say(f"... and {count:,} more, {where}", "dim")


def print_json(data: Any) -> None:
    """Print data as one line of JSON."""
    sys.stdout.write(json_text(data) + "\n")


def announce(facts: dict[str, str], text: str, as_json: bool) -> None:
    """Print where a server listens, at once, as a program may be waiting to read that."""
    if as_json:
        print_json(facts)
    else:
        say(text)
    sys.stdout.flush()


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in `1 run` or `2 runs`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
