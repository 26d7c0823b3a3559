"""Reads the cells of a workbook with openpyxl, within the limits.

It calls the parts of openpyxl that `load_workbook` is made of. `load_workbook` itself gives either
formulas or their values, and either leaves out merged cells or builds every cell of their range.
"""

import warnings
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from ..core.findings import ContentError, file_error, past_limit
from ..core.limits import MAX_BYTES, MAX_CHARACTERS, MAX_VALUES, TOO_MANY_VALUES, TOO_MUCH_TEXT
from .numbers import as_shown
from .sheet import MAX_COLUMNS, TOO_WIDE, Cell, Row, Sheet, Unreadable

_TOO_LARGE = f"the workbook unpacks to more than the limit of {MAX_BYTES >> 20} MB"
_DATE = Unreadable(
    "the cell holds a date or a time of day",
    "Set its format to General or Text, and type the value again.",
)
_NOT_CALCULATED = Unreadable(
    "the formula has no stored value", "Open the workbook in a spreadsheet program, and save it."
)


def read_workbook(path: Path, is_wanted: Callable[[str], object]) -> list[Sheet]:
    """Return the sheets whose names are wanted. Raises `ContentError`."""
    try:
        with warnings.catch_warnings(), _Archive(path) as archive:
            # openpyxl warns of what it would lose on saving, and nothing is saved here.
            warnings.filterwarnings("ignore", module="openpyxl")
            return _sheets(archive, is_wanted)
    except ContentError:
        raise
    except Exception as error:
        # A damaged workbook makes zipfile, zlib and openpyxl raise errors of almost any type.
        cause = getattr(error, "strerror", None) or f"not a readable workbook ({error!s:.200})"
        fix = "Check the path, and save it as an .xlsx workbook with no password."
        raise file_error("unreadable_file", cause, fix, str(path)) from None


class _Archive(ZipFile):
    """Counts all that is unpacked, and all that it expands to. Parts that are not read are free."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.file = str(path)
        self._bytes = 0
        self._values = 0
        self._characters = 0

    def open(self, name: Any, *_: Any, **__: Any) -> IO[bytes]:
        # zipfile unpacks the other methods with no bound, and no workbook uses them.
        if self.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ValueError("it has an unusual compression")
        with super().open(name) as part:
            xml = part.read(MAX_BYTES - self._bytes + 1)
        self._bytes += len(xml)
        if self._bytes > MAX_BYTES:
            raise past_limit(_TOO_LARGE, self.file)
        # Entities could expand without bound. Without its zeros, UTF-16 can be searched too.
        if b"<!DOCTYPE" in xml.replace(b"\0", b""):
            raise ValueError("it has a DOCTYPE")
        self.count(values=xml.count(b"<") - xml.count(b"</"))
        return BytesIO(xml)

    def count(self, values: int = 0, characters: int = 0) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES:
            raise past_limit(TOO_MANY_VALUES, self.file)
        if self._characters > MAX_CHARACTERS:
            raise past_limit(TOO_MUCH_TEXT, self.file)


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)
        # A formula that gave empty text has no value either, but it has the type of text.
        is_blank = cell["value"] is None and element.get("t") not in ("str", "inlineStr")
        if is_blank and element.find(FORMULA_TAG) is not None:
            cell["value"] = _NOT_CALCULATED
        elif cell["data_type"] == "d" and not is_blank:
            cell["value"] = _DATE
        return cell


def _sheets(archive: _Archive, is_wanted: Callable[[str], object]) -> list[Sheet]:
    reader: Any = ExcelReader(archive.fp, keep_links=False)  # type: ignore[arg-type]
    reader.archive = archive
    reader.read_manifest()
    reader.read_workbook()
    found = reader.parser.find_sheets()
    parts = {sheet.name: link.target for sheet, link in found if is_wanted(sheet.name)}
    if not parts:
        return []
    reader.read_strings()
    apply_stylesheet(archive, reader.wb)
    options = {"data_only": True, "date_formats": reader.wb._date_formats}
    sheets = []
    for name, part in parts.items():
        parser = _Parser(archive.open(part), reader.shared_strings, **options)
        sheets.append(Sheet(archive.file, name, _rows(parser, archive)))
    return sheets


def _rows(parser: Any, archive: _Archive) -> dict[int, Row]:
    rows: dict[int, Row] = {}

    def put(row: int, column: int, value: Any) -> None:
        if column > MAX_COLUMNS:
            raise past_limit(TOO_WIDE, archive.file, row)
        archive.count(characters=len(value) if isinstance(value, str) else 0)
        rows.setdefault(row, {})[column] = value

    for _, cells in parser.parse():
        for cell in cells:
            value = _cell(cell["value"])
            if value != "":
                put(cell["row"], cell["column"], value)
    # A merged cell shows one value for all of its range, and only its first cell holds it.
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        first = rows.get(merged.min_row, {}).get(merged.min_col)
        if first is not None:
            archive.count(values=merged.size["rows"] * merged.size["columns"])
            for row, column in merged.cells:
                put(row, column, first)
    return {number: dict(sorted(row.items())) for number, row in sorted(rows.items())}


def _cell(value: Cell | None) -> Cell:
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n").strip()
    if isinstance(value, float):
        return as_shown(value)
    return "" if value is None else value
