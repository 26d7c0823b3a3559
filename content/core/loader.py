"""Finds the documents of a content file, a folder of them, or plain data."""

import re
from collections.abc import Collection, Iterable, Mapping
from os import PathLike
from os.path import isdir
from pathlib import Path
from typing import Any, TypeAlias

from ...base.errors import InputError
from .catalog import Catalog, Inspection
from .content import Content
from .document import Document, read_document
from .findings import ContentError, Finding
from .limits import MAX_BYTES, SUFFIXES
from .schema import Schema
from .unity.asset import ASSET, read_as_utf8
from .unity.library import read_assets
from .unity.project import files_under, is_project

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]

BUNDLED = Path(__file__).parents[1] / "pack"
"""The folder of the content that comes with hitstop."""
STARTER = Path(__file__).parents[1] / "starter"


def is_scenario(document: Document, sections: Collection[str] = ()) -> bool:
    """Tell a scenario from content by its shape, as a game may have a section named `script`."""
    return _has_plain_value(document, "duration", ()) or _has_plain_value(
        document, "script", sections
    )


def _has_plain_value(document: Document, key: str, sections: Collection[str]) -> bool:
    """Say whether the key holds what no section can, in a file that is not just `sections`."""
    data = document.data
    if not isinstance(data, dict) or isinstance(data.get(key), dict | None):
        return False
    return any(name not in sections for name in data if name != "$schema")


def read_content(
    source: Source, sections: Mapping[str, type[Schema]], *, with_scenarios: bool = False
) -> tuple[list[Document], list[Finding]]:
    """Return the documents that could be read, and the reasons why the others could not."""
    if isinstance(source, Mapping):
        return [Document(source)], []
    if not isinstance(source, (str, PathLike)):
        raise InputError(f"content is a path or plain data, not a {type(source).__name__}")
    root = Path(source)
    files = _files_at(root)
    assets = [file for file in files if file.suffix.lower() == ASSET]
    findings: list[Finding] = []
    try:
        # Assets go first, so that the other files are laid over them.
        documents = read_assets(root, assets, sections.values()) if assets else []
    except ContentError as error:
        documents, findings = [], list(error.findings)
    for file in (file for file in files if file.suffix.lower() != ASSET):
        try:
            if assets and _is_foreign_json(file, sections):
                continue
            document = read_document(file)
        except ContentError as error:
            findings += error.findings
        else:
            # Scenarios may lie beside the content that they play, and traces beside both.
            is_trace = _has_plain_value(document, "traceEvents", sections)
            is_skipped = is_trace or (is_scenario(document, sections) and not with_scenarios)
            if file == root or not is_skipped:
                documents.append(document)
    if not files or (assets and not documents and not findings):
        findings.append(_no_content(root, sections.values() if assets else ()))
    return documents, findings


def _is_foreign_json(file: Path, sections: Collection[str]) -> bool:
    """A Unity project is full of JSON that is not content."""
    if file.suffix.lower() != ".json":
        return False
    section = rb'"(%s)"\s*:\s*\{' % "|".join(map(re.escape, sections)).encode()
    return not re.search(section, read_as_utf8(file, MAX_BYTES))


def _no_content(root: Path, schemas: Iterable[type[Schema]]) -> Finding:
    fix = f"Content files end in {', '.join(SUFFIXES)}."
    if classes := sorted(schema.unity_class for schema in schemas if schema.unity_class):
        fix = (
            f"No asset is of {', '.join(classes)}. Assets must be saved as text, and their "
            "scripts' .meta files must be in this folder or in the Assets folder around it."
        )
    return Finding("unreadable_file", "the folder holds no content", fix, file=str(root))


def inspect_content(
    source: Source, catalog: Catalog, base: Content | None = None, game: object = None
) -> Inspection:
    """Read and check the content at a path, or plain data, laid over `base` if there is one."""
    documents, unread = read_content(source, catalog.schemas)
    fix = "Name the file or folder that is its content."
    scenarios = (each for each in documents if each.file and is_scenario(each, catalog.schemas))
    unread += (
        Finding("wrong_file", "this is a scenario", fix, file=each.file) for each in scenarios
    )
    if unread:
        # With a file missing, every id that it defines would be reported as unknown.
        return Inspection(catalog.inspect([]).content, unread)
    return catalog.inspect(documents, base, game)


def version_of(root: Path) -> str:
    """Return text that changes whenever one of the files is saved."""
    try:
        stats = [(str(file), file.stat()) for file in _files_at(root)]
    except OSError:
        # Editors often save by replacing the file, which is then missing for a moment.
        return ""
    return str(hash(tuple((name, stat.st_mtime_ns, stat.st_size) for name, stat in stats)))


def _files_at(root: Path) -> list[Path]:
    # `Path.is_dir` would raise for a name that is too long, before reading can report it.
    return _files_in(root) if isdir(root) else [root]  # noqa: PTH112


def _files_in(folder: Path) -> list[Path]:
    files = files_under(folder / "Assets" if is_project(folder) else folder, (*SUFFIXES, ASSET))
    found = (Path(file) for file in files if not file.endswith(".schema.json"))
    # By parts, because paths sort without regard to case on Windows alone.
    return sorted(found, key=lambda path: path.parts)
