"""Writes a scenario as a person would: a line for each command, and no default values."""

import os.path
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from textwrap import wrap
from typing import Any

from msgspec import Struct

from ...base.timing import FLICKS_PER_FRAME, Time
from ...channels.core.codec import plain
from ...channels.core.entry import Command
from ...channels.core.written import written_fields
from ...content.core.yaml_writer import OneLine, as_yaml, yaml_rows
from .files import SIGNATURE, replacing

WIDTH = 100


class ScenarioDraft(Struct, frozen=True):
    """A scenario that is ready to be written."""

    title: str
    """The comment at its top."""
    content: Path | dict[str, Any] | None
    """The file or folder that it names, or the data that it holds."""
    seed: int
    duration: Time
    script: Sequence[tuple[Time, Command]]
    expect: Sequence[dict[str, Any]]
    host: str | None = None
    """The name of the game's host, if the script has only inputs."""
    host_settings: dict[str, Any] = {}

    def text(self, folder: Path = Path()) -> str:
        """Return the YAML of a file that lies in this folder."""
        title = "".join(each if each.isprintable() else " " for each in self.title)
        comment = wrap(title, WIDTH, initial_indent=SIGNATURE, subsequent_indent="# ", max_lines=5)
        parts = [f"{line}\n" for line in comment]
        if isinstance(self.content, Path):
            parts.append(as_yaml({"content": _relative(self.content, folder)}))
        if self.host:
            parts.append(as_yaml({"host": self.host}))
        if self.host_settings:
            parts.append(as_yaml({"host_settings": OneLine(self.host_settings)}))
        if self.seed:
            parts.append(f"seed: {self.seed}\n")
        parts.append(f"duration: {written_time(self.duration)}\n")
        parts.append(yaml_rows("script", (written_command(*line) for line in self.script)))
        parts.append(yaml_rows("expect", self.expect))
        if isinstance(self.content, dict) and (self.content or self.host):
            # It can be long, and is the part that is read least.
            parts.append(as_yaml({"content": self.content}, flow=None, width=WIDTH))
        return "".join(parts)

    def save(self, output: str | PathLike[str]) -> None:
        """Write it to a file. Of YAML files, it replaces only one that a tool wrote."""
        with replacing(output, is_scenario=True) as draft:
            draft.write_bytes(self.text(Path(output).parent).encode())


def written_time(time: Time) -> float | str:
    """Return the plainest way to write exactly this time: `2`, `0.25`, `7f` or `0.499999999`."""
    if time == round(time.seconds):
        return round(time.seconds)
    if time != round(time.seconds, 3) and time.flicks % FLICKS_PER_FRAME == 0:
        return f"{time.flicks // FLICKS_PER_FRAME}f"
    decimals = (round(time.seconds, places) for places in range(1, 11))
    exact = next((each for each in decimals if time == each), None)
    if exact:
        return exact
    # After 73 days, a float no longer holds every flick.
    whole, tenths_of_nanoseconds = divmod(time.flicks * 10**10 // Time(1).flicks, 10**10)
    return f"{whole}.{tenths_of_nanoseconds:010}s"


def written_command(at: Time, command: Command) -> dict[str, Any]:
    """Return a script's line. It has no `answers`, as any new event would shift that `seq`."""
    line = {"at": written_time(at), "do": command.type}
    for name, field in written_fields(type(command)).items():
        value = getattr(command, name)
        default = field.default_factory() if callable(field.default_factory) else field.default
        if name != "answers" and (value != default or type(value) is not type(default)):
            line[name] = written_time(value) if isinstance(value, Time) else plain(value)
    return line


def _relative(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    # On Windows, no relative path leads to another drive.
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
