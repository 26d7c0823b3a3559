"""Finds the documents of a content file, a folder of them, or plain data."""

from collections.abc import Collection, Mapping
from os import PathLike
from os.path import isdir
from pathlib import Path
from typing import Any, TypeAlias

from ...base.errors import InputError
from ..unity import reader as unity
from .catalog import Catalog, Inspection
from .content import Content
from .document import Document, read_document
from .findings import ContentError, Finding, file_error
from .limits import CONTENT_SUFFIXES, SPREADSHEET_SUFFIXES
from .schema import Schema

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]

BUNDLED = Path(__file__).parents[1] / "pack"
"""The folder of the content that comes with hitstop."""
STARTER = Path(__file__).parents[1] / "starter"

_OTHER_WORKBOOKS = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")
_SHEET_NAMES = "A sheet or a CSV file is named after its section."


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
    assets = [file for file in files if unity.is_asset(file)]
    documents: list[Document] = []
    skipped: list[Finding] = []
    findings: list[Finding] = []
    try:
        # Assets go first, so that the other files are laid over them.
        if assets:
            documents, skipped = unity.read_assets(root, assets, sections.values())
    except ContentError as error:
        findings += error.findings
    for file in (file for file in files if not unity.is_asset(file)):
        try:
            if assets and unity.is_foreign_json(file, sections):
                continue
            found = _documents_in(file, sections, is_in_folder=file != root)
        except ContentError as error:
            findings += error.findings
            continue
        for document in found:
            # Scenarios may lie beside the content that they play, and traces beside both.
            is_trace = _has_plain_value(document, "traceEvents", sections)
            is_skipped = is_trace or (is_scenario(document, sections) and not with_scenarios)
            if document.file is None:
                skipped += document.skipped
            elif file == root or not is_skipped:
                documents.append(document)
    may_hold_none = assets or all(map(_is_spreadsheet, files))
    if may_hold_none and not documents and not findings:
        fix = unity.why_no_items(sections.values()) if assets else ""
        findings += [_no_content(root, fix), *skipped]
    elif skipped:
        documents.append(Document({}, skipped=skipped))
    return documents, findings


def _documents_in(
    file: Path, sections: Mapping[str, type[Schema]], *, is_in_folder: bool
) -> list[Document]:
    if file.suffix.lower() in _OTHER_WORKBOOKS:
        cause = "this kind of workbook cannot be read"
        raise file_error("unreadable_file", cause, "Save it as .xlsx.", str(file))
    if not _is_spreadsheet(file):
        return [read_document(file)]
    # Most content has no spreadsheet, and need not wait for their reader.
    from ..sheets.reader import read_spreadsheet

    return read_spreadsheet(file, sections, is_in_folder=is_in_folder)


def _is_spreadsheet(file: Path) -> bool:
    return file.suffix.lower() in SPREADSHEET_SUFFIXES


def _no_content(root: Path, fix: str) -> Finding:
    fix = fix or f"Content files end in {', '.join(CONTENT_SUFFIXES)}. {_SHEET_NAMES}"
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
    if not isdir(root):  # noqa: PTH112
        return [root]
    found = (Path(file) for file in unity.content_files(root) if not file.endswith(".schema.json"))
    # While Excel has `pack.xlsx` open, it keeps a lock file `~$pack.xlsx` beside it.
    found = (file for file in found if not (file.name.startswith("~$") and _is_spreadsheet(file)))
    # By parts, because paths sort without regard to case on Windows alone.
    return sorted(found, key=lambda path: path.parts)
