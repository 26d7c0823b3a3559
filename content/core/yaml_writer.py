"""Writes YAML that `yaml_builder` reads back as the same data."""

from collections.abc import Iterable
from textwrap import indent
from typing import Any

import yaml

from .scalars import typed


class OneLine(dict[str, Any]):
    """A map that is written on one line."""


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.Node:
    # Our reader takes `1e3` for a number, and PyYAML does not.
    is_plain = text.isprintable() and typed(text) == text
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if is_plain else '"')


def _represent_one_line(dumper: _Dumper, row: OneLine) -> yaml.Node:
    return dumper.represent_mapping("tag:yaml.org,2002:map", row, flow_style=True)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(OneLine, _represent_one_line)


def as_yaml(data: Any, *, flow: bool | None = False, width: int = -1) -> str:
    """Return YAML in which text reads back as text."""
    style: dict[str, Any] = {"default_flow_style": flow, "width": width, "allow_unicode": True}
    return str(yaml.dump(data, Dumper=_Dumper, sort_keys=False, **style))


def yaml_rows(key: str, rows: Iterable[dict[str, Any]]) -> str:
    """Return a key and its list of maps, with a line for each."""
    listed = list(map(OneLine, rows))
    return f"{key}:\n{indent(as_yaml(listed), '  ')}" if listed else f"{key}: []\n"
