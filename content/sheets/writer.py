"""Writes content as a workbook: a sheet for each section, and a row for each item."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from ...base.errors import InputError
from ..core.findings import KeyPath
from ..core.schema import Schema
from ..core.yaml_builder import YamlBuilder
from .header import ID, column_path
from .numbers import as_shown
from .shape import Shape, shape_of
from .sheet import MAX_COLUMNS, MAX_NAME, TOO_WIDE, Cell, CellError, Row
from .values import UNSTORABLE, ValueReader, is_note, needs_quotes, read_id

MAX_CELL_LENGTH = 32_767
MAX_WIDTH = 48


def write_workbook(
    data: Mapping[str, Mapping[str, Any]], schemas: Mapping[str, type[Schema]], path: Path
) -> None:
    """Write items, by section and id. Raises `InputError` for what a workbook cannot hold."""
    book = Workbook()
    book.remove(book.worksheets[0])
    for section, items in data.items():
        if re.search(r"[\\/*?:\[\]]", section):
            raise InputError(f"a sheet cannot have the name of the section {section!r}")
        rows = _Table(schemas[section]).rows(items)
        _fill(book.create_sheet(section[:MAX_NAME]), rows)
    book.save(path)


def _fill(sheet: Any, rows: list[Row]) -> None:
    widths: dict[int, int] = {}
    for row_number, row in enumerate(rows, 1):
        for number, value in row.items():
            widths[number] = max(widths.get(number, 0), len(str(value)))
            cell = sheet.cell(row_number, number, value)
            if isinstance(value, str):
                # Or else `=1+1` would be a formula and `007` a number, at once or after an edit.
                cell.data_type = "s"
                cell.quotePrefix = not value[0].isalpha()
    for cell in sheet[1]:
        cell.font = Font(name=cell.font.name, size=cell.font.size, bold=True)
        cell.fill = PatternFill("solid", fgColor="E7ECF2")
        cell.alignment = Alignment(horizontal="left")
    for number, longest in widths.items():
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 3, MAX_WIDTH)
    sheet.freeze_panes = "B2"


class _Table:
    """Lays out one section. Each value takes the plainest form that reads back as itself."""

    def __init__(self, schema: type[Schema]) -> None:
        self._schema = schema
        self._shape = shape_of(schema)
        self._order: dict[KeyPath, int] = {}
        """The paths, numbered as they were met."""

    def rows(self, items: Mapping[str, Any]) -> list[Row]:
        cells = {name: self._cells(name, item) for name, item in items.items()}
        nested = {path[0] for path in self._order if len(path) > 1}
        # The columns of nested fields are many, and would push the plain ones out of sight.
        used = {path for row in cells.values() for path in row}
        paths = sorted(used, key=lambda path: (path[0] in nested, self._rank(path)))
        if len(paths) >= MAX_COLUMNS:
            raise InputError(f"{self._schema.section}: {TOO_WIDE}")
        numbers = {path: number for number, path in enumerate(paths, 2)}
        rows: list[Row] = [dict(enumerate([ID, *map(_dotted, paths)], 1))]
        for name, row in cells.items():
            values = {numbers[path]: cell for path, cell in row.items()}
            rows.append({1: _id_cell(name, is_alone=not row), **values})
        return rows

    def _cells(self, name: str, item: Mapping[str, Any]) -> dict[KeyPath, Cell]:
        cells: dict[KeyPath, Cell] = {}
        for key, value in item.items():
            # A blank field is left out, unless it can be null.
            shape = self._shape.child(key)
            if key != self._schema.id_field and (value is not None or "null" in shape.types):
                cells.update(self._spread(value, shape, (key,)))
        for path, cell in cells.items():
            if isinstance(cell, str) and len(cell) > MAX_CELL_LENGTH:
                field = _dotted((self._schema.section, name, *path))
                raise InputError(f"{field} is over a cell's {MAX_CELL_LENGTH:,} characters")
        return cells

    def _rank(self, path: KeyPath) -> list[tuple[int, int]]:
        """Fields come in their schema's order, and other keys as they were met."""
        ranks, shape = [], self._shape
        for size, key in enumerate(path, 1):
            ranks.append((shape.fields.get(str(key), len(shape.fields)), self._order[path[:size]]))
            shape = shape.child(key)
        return ranks

    def _spread(self, value: Any, shape: Shape, path: KeyPath) -> Iterator[tuple[KeyPath, Cell]]:
        self._order.setdefault(path, len(self._order))
        if self._takes_columns(value, shape, path):
            for key, part in enumerate(value) if isinstance(value, list) else value.items():
                yield from self._spread(part, shape.child(key), (*path, key))
        else:
            yield path, _cell(value, shape)

    def _takes_columns(self, value: Any, shape: Shape, path: KeyPath) -> bool:
        if isinstance(value, list):
            has_maps = any(isinstance(each, dict) for each in value)
            return has_maps and self._has_column((*path, len(value) - 1))
        if not isinstance(value, dict) or not value:
            return False
        if not all(self._has_column((*path, key)) for key in value):
            return False
        # Rules may go through a map in order, and all rows share one order of columns.
        if shape.fields:
            return True
        places = [self._order.get((*path, key), len(self._order)) for key in value]
        return places == sorted(places)

    def _has_column(self, path: KeyPath) -> bool:
        name = _dotted(path)
        return not needs_quotes(name) and column_path(name, self._shape) == path


def _dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def _id_cell(name: str, *, is_alone: bool) -> str:
    if not needs_quotes(name) and not is_note(name):
        with suppress(CellError):
            if read_id(name, is_alone=is_alone) == name:
                return name
    return _as_json(name)


def _cell(value: Any, shape: Shape) -> Cell:
    for form in _plain_forms(value):
        with suppress(CellError):
            reader = ValueReader(YamlBuilder(""), marks=".")
            if _is_same(reader.read(form, shape), value, shape):
                return form
    return _as_json(value)


def _plain_forms(value: Any) -> Iterator[Cell]:
    if isinstance(value, bool):
        yield value
    elif isinstance(value, (int, float)):
        if abs(value) < 1e15:
            yield as_shown(value)
    elif isinstance(value, (str, list)):
        text = value if isinstance(value, str) else ", ".join(map(str, value))
        if not needs_quotes(text):
            yield text


def _is_same(read: Any, value: Any, shape: Shape) -> bool:
    """`1` and `1.0` differ only where the field takes both kinds of number as they are."""
    if isinstance(read, list) and isinstance(value, list) and len(read) == len(value):
        pairs = enumerate(zip(read, value, strict=True))
        return all(_is_same(*pair, shape.child(index)) for index, pair in pairs)
    if isinstance(value, float) and type(read) is int and "integer" not in shape.types:
        read = float(read)
    if type(value) is int and shape.is_only("string"):
        value = str(value)
    return repr(read) == repr(value)


def _as_json(value: Any) -> str:
    """JSON is YAML too, so the reader takes it."""
    text = json.dumps(value, ensure_ascii=False)
    return UNSTORABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
