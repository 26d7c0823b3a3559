"""Finds a sheet's header row, and the field that each column holds."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from ..core.findings import Finding, KeyPath, likely_meant, unknown_key
from ..core.limits import MAX_DEPTH
from ..core.schema import Schema
from .shape import Shape, bare, shape_of
from .sheet import Cell, Place, Row, Sheet
from .values import is_note

ID = "id"
MAX_HEADER_ROW = 100
"""The header is among this many rows that are not blank."""

_NOTES = ("note", "notes", "comment", "comments", "remark", "remarks", "description")


@dataclass(frozen=True)
class Column:
    """The field that a column holds."""

    path: KeyPath
    shape: Shape


@dataclass
class Header:
    """The row that names a sheet's columns. All columns are given by number."""

    row: int
    id_column: int | None = None
    columns: dict[int, Column] = field(default_factory=dict)
    notes: set[int] = field(default_factory=set)
    unknown: dict[int, str] = field(default_factory=dict)
    """The names that are no field."""

    @cached_property
    def numbers(self) -> dict[KeyPath, int]:
        """The first column of each field."""
        return {column.path: number for number, column in reversed(self.columns.items())}

    @property
    def rank(self) -> tuple[bool, int]:
        """Of two rows, the one with the higher rank is more likely the header."""
        has_id = self.id_column is not None
        return has_id and bool(self.columns), has_id + len(self.columns)


def find_header(sheet: Sheet, schema: type[Schema]) -> Header:
    """Return the row that is most like a header. A title or other notes may be above it."""
    best = Header(next(iter(sheet.rows), 1))
    for number, row in islice(sheet.rows.items(), MAX_HEADER_ROW):
        header = _as_header(number, row, schema)
        if header.rank > best.rank or number == best.row:
            best = header
        if best.id_column and len(best.columns) > len(best.unknown):
            break
    return best


def is_content(header: Header, schema: type[Schema]) -> bool:
    """Say whether a table that just lies in a folder is content: it has ids, and mostly fields."""
    if header.id_column is None:
        return False
    fields = shape_of(schema).fields
    typos = sum(bool(likely_meant(name.lower(), fields)) for name in header.unknown.values())
    return len(header.columns) + typos >= len(header.unknown) - typos


def header_errors(sheet: Sheet, header: Header, schema: type[Schema]) -> list[Finding]:
    """Return an error for each column that is no field, or that repeats one."""
    if header.id_column is None:
        fix = f"Name the columns in one row: {ID}, and then the fields."
        place = Place(header.row, 1)
        return [sheet.error(place, "missing_field", f"no column is named {ID!r}", fix)]
    errors = []
    for number, name in header.unknown.items():
        column, rest = _follow(name, shape_of(schema))
        path = (schema.section, *column.path, *rest[:1])
        finding = _unknown(path, column.shape, {} if column.path else schema.misplaced)
        place = Place(header.row, number)
        errors.append(sheet.error(place, finding.rule, finding.message, finding.fix, path))
    for number, column in header.columns.items():
        first = header.numbers[column.path]
        if first != number:
            cause = f"the column is already at {sheet.cell_name(Place(header.row, first))}"
            place, path = Place(header.row, number), (schema.section, *column.path)
            errors.append(sheet.error(place, "duplicate_key", cause, "Remove one.", path))
    return errors


def column_path(name: str, shape: Shape) -> KeyPath | None:
    """Return the field that a column of this name holds, or None if there is none."""
    column, rest = _follow(name, shape)
    return None if rest or is_note(name) else column.path


def _as_header(number: int, row: Row, schema: type[Schema]) -> Header:
    header = Header(number)
    shape = shape_of(schema)
    id_names = {ID, bare(schema.id_field or ID)}
    for position, cell in row.items():
        name = _name(cell)
        if not name:
            continue
        column, rest = _follow(name, shape)
        if bare(name) in id_names and header.id_column is None:
            header.id_column = position
        elif is_note(name) or (rest and bare(name) in _NOTES):
            header.notes.add(position)
        elif not rest:
            header.columns[position] = column
        elif schema.id_field and bare(name) in id_names:
            header.columns[position] = Column((schema.id_field,), Shape([{"type": "string"}], {}))
        else:
            header.unknown[position] = name
    return header


def _name(cell: Cell) -> str:
    return cell.cause if isinstance(cell, tuple) else str(cell)


def _follow(name: str, shape: Shape) -> tuple[Column, list[str]]:
    """Follow a dotted name as far as it leads. Return that place, and the parts that are left."""
    parts = re.sub(r"\[([0-9]+)\]", r".\1", name).split(".", MAX_DEPTH)
    path: KeyPath = ()
    for index, part in enumerate(parts):
        key = shape.key(part.strip()) if index < MAX_DEPTH - 2 else None
        if key is None:
            return Column(path, shape), parts[index:]
        path, shape = (*path, key), shape.child(key)
    return Column(path, shape), []


def _unknown(path: KeyPath, owner: Shape, misplaced: dict[str, tuple[str, str]]) -> Finding:
    finding = unknown_key(path, owner.fields, misplaced)
    if path[-1] in misplaced:
        return finding
    fix = finding.fix if owner.fields else ""
    if "array" in owner.types:
        fix = f"Number the list's items, as in {path[-2]}.0.{path[-1]}."
    return replace(finding, fix=f"{fix} To skip a column, start its name with #.".strip())
