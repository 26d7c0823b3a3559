"""What the content loader asks of this format: which tables are content, and their items."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from ..core.document import Document, read_start
from ..core.findings import ContentError, file_error, likely_meant
from ..core.limits import MAX_BYTES
from ..core.schema import Schema
from ..core.yaml_builder import YamlBuilder
from .csv_file import SEPARATORS, read_csv, read_csv_start
from .header import ID, Header, find_header, is_content
from .items import read_items
from .shape import bare
from .sheet import MAX_NAME, Place, Sheet

Sections: TypeAlias = Mapping[str, type[Schema]]


def read_spreadsheet(file: Path, sections: Sections, *, is_in_folder: bool) -> list[Document]:
    """Return a document for each sheet of content. Raises `ContentError`.

    A file that just lies in a content folder may be something else, and is then skipped.
    """
    read = _csv_documents if file.suffix.lower() == ".csv" else _workbook_documents
    # One builder reads all cells that hold YAML, so that its limits hold for the whole file.
    yaml = YamlBuilder(str(file))
    documents = list(read(file, sections, yaml, is_in_folder))
    if not documents and not is_in_folder:
        cause = "neither the file nor a sheet with items is named after a section"
        fix = f"Name it one of: {', '.join(sections)}. For a game of your own, pass --app."
        raise file_error("unreadable_file", cause, fix, str(file))
    return documents


def _csv_documents(
    file: Path, sections: Sections, yaml: YamlBuilder, is_in_folder: bool
) -> Iterator[Document]:
    schema = _schema_named(file.stem, sections)
    if schema is None:
        return
    raw = read_start(file, MAX_BYTES + 1)
    starts = [read_csv_start(raw, str(file), separator) for separator in SEPARATORS]
    headers = [find_header(start, schema) for start in starts]
    start, header = max(zip(starts, headers, strict=True), key=lambda pair: pair[1].rank)
    if is_in_folder and not is_content(header, schema):
        yield from _warning_if_close(start, header, schema)
    else:
        sheet = read_csv(raw, str(file), str(start.separator))
        yield read_items(sheet, find_header(sheet, schema), schema, yaml)


def _workbook_documents(
    file: Path, sections: Sections, yaml: YamlBuilder, is_in_folder: bool
) -> Iterator[Document]:
    tables = list(_tables(file, sections))
    if is_in_folder and not any(is_content(header, schema) for _, header, schema in tables):
        for table in tables:
            yield from _warning_if_close(*table)
    else:
        for table in tables:
            yield read_items(*table, yaml)


def _tables(file: Path, sections: Sections) -> Iterator[tuple[Sheet, Header, type[Schema]]]:
    """Yield the sheets that are named after a section, or that take their section from the file."""
    # openpyxl is slow to import, and CSV does not need it.
    from .xlsx_file import read_workbook

    of_file = _schema_named(file.stem, sections)

    def is_wanted(name: str) -> object:
        return of_file or _schema_named(name, sections) or likely_meant(name.lower(), sections)

    sheets = [sheet for sheet in read_workbook(file, is_wanted) if sheet.rows]
    schemas = [_schema_named(str(sheet.name), sections) for sheet in sheets]
    for sheet, named in zip(sheets, schemas, strict=True):
        meant = sections.get(likely_meant(str(sheet.name).lower(), sections) or "")
        schema = named or meant or of_file
        # Beside the sheet `skills`, one named `skills (2)` is a copy.
        if schema is None or (not named and schema in schemas):
            continue
        header = find_header(sheet, schema)
        if named or (schema is of_file and header.id_column):
            yield sheet, header, schema
        elif is_content(header, schema):
            cause = f"the sheet {sheet.name!r} is not named after a section"
            fix = f"Did you mean {schema.section!r}?"
            raise ContentError([sheet.error(Place(header.row, 1), "unknown_key", cause, fix)])


def _schema_named(name: str, sections: Sections) -> type[Schema] | None:
    if name in sections:
        return sections[name]
    for section, schema in sections.items():
        if bare(name) in (bare(section), bare(section[:MAX_NAME])):
            return schema
    return None


def _warning_if_close(sheet: Sheet, header: Header, schema: type[Schema]) -> Iterator[Document]:
    """A skipped table that has some of the section's fields may have been meant as content."""
    if header.columns and (header.id_column or len(header.columns) >= len(header.unknown)):
        why = "most columns are no fields" if header.id_column else f"no column is named {ID!r}"
        cause = f"this is not read as {schema.section}, because {why}"
        fix = "If it is content, fix its header. If not, give it another name."
        error = sheet.error(Place(header.row, 1), "skipped_table", cause, fix)
        yield Document({}, skipped=[replace(error, severity="warning")])
