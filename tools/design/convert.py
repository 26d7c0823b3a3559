"""Writes content again in another format: as YAML, or as a workbook."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...content.core.catalog import Inspection
from ...content.core.content import Content
from ...content.core.findings import ContentError
from ...content.core.loader import Source, inspect_content
from ...content.core.yaml_writer import as_yaml
from ...fsm.core.game import Game
from ..export.files import replacing
from ..export.scenario_file import WIDTH


def convert(game: Game, source: Source, target: str | PathLike[str]) -> Inspection:
    """Write the content to a new .yaml or .xlsx file, and return it with its warnings.

    Raises `ContentError` if the source has errors. Raises `InputError` if the target exists, or
    would not load as the same content. Nothing is written then.
    """
    suffix = Path(target).suffix.lower()
    if suffix not in (".yaml", ".yml", ".xlsx"):
        raise InputError(f"{target}: end the name in .yaml or .xlsx")
    inspection = inspect_content(source, game.catalog)
    content = inspection.require()
    if not inspection.written:
        raise InputError(f"{source} holds no items")
    data: dict[str, dict[str, Any]] = {}
    # As written, so that `15f` stays in frames, and a default stays left out.
    for (section, name), document in inspection.written.items():
        data.setdefault(section, {})[name] = document.data[section][name] or {}
    with replacing(target) as draft:
        if Path(target).exists():
            raise InputError(f"{target} exists, and would be lost: choose another name")
        # The loader tells the format by the name.
        trial = draft.with_suffix(suffix)
        _write(game, data, trial)
        _require_same(game, trial, content, target)
        trial.rename(draft)
    return inspection


def _write(game: Game, data: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    if path.suffix == ".xlsx":
        from ...content.sheets.writer import write_workbook

        write_workbook(data, game.catalog.schemas, path)
    else:
        path.write_text(as_yaml(data, flow=None, width=WIDTH), "utf-8", newline="\n")


def _require_same(game: Game, trial: Path, content: Content, target: str | PathLike[str]) -> None:
    try:
        back = game.load_content(trial)
    except ContentError as error:
        first = error.findings[0]
        cause = ": ".join(filter(None, (first.field, first.message)))
        raise InputError(f"{target} would not load again: {cause}") from None
    if back.hash != content.hash:
        changed = ", ".join(f"{section}.{name}" for section, name, _ in content.unlike(back))
        raise InputError(f"{target} would not hold the same content: {changed or 'it differs'}")
