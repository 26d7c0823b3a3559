"""Reads the cells of a CSV file."""

import csv
import json
from io import StringIO

from ..core.findings import file_error, past_limit
from ..core.limits import MAX_BYTES, MAX_VALUES, TOO_LARGE, TOO_MANY_VALUES
from .sheet import MAX_COLUMNS, TOO_WIDE, Cell, Row, Sheet, Unreadable

SEPARATORS = ",;\t"
START_BYTES = 64 * 1024

_NOT_UNICODE = Unreadable("the text is not UTF-8", 'Save the file as "CSV UTF-8".')
_SYNTAX_FIX = 'Close each quote right before a separator, and write "" for a quote within text.'


def read_csv(raw: bytes, file: str, separator: str) -> Sheet:
    """Return all of a file's cells. Raises `ContentError`."""
    if len(raw) > MAX_BYTES:
        raise past_limit(TOO_LARGE, file)
    if sum(map(raw.count, (separator.encode(), b"\n", b"\r"))) > MAX_VALUES:
        raise past_limit(TOO_MANY_VALUES, file)
    return _read(raw, file, separator, is_strict=True)


def read_csv_start(raw: bytes, file: str, separator: str) -> Sheet:
    """Return the cells at the start of a file, where its header is. It takes any bytes."""
    return _read(raw[:START_BYTES], file, separator, is_strict=False)


def _read(raw: bytes, file: str, separator: str, *, is_strict: bool) -> Sheet:
    # A bad byte is reported with its cell, and only if that cell is content.
    lines = StringIO(raw.decode(json.detect_encoding(raw), errors="replace"), newline=None)
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=is_strict)
    rows: dict[int, Row] = {}
    number = 0
    try:
        for number, texts in enumerate(records, 1):
            if is_strict and len(texts) > MAX_COLUMNS:
                raise past_limit(TOO_WIDE, file, number)
            # Blank cells stay, because a row with too many of them has shifted.
            if "".join(texts).strip():
                rows[number] = dict(enumerate(map(_cell, texts), 1))
    except csv.Error as error:
        cause = f"not valid CSV: {error}"
        raise file_error("syntax", cause, _SYNTAX_FIX, file, number + 1) from None
    return Sheet(file, None, rows, separator)


def _cell(text: str) -> Cell:
    return _NOT_UNICODE if "\N{REPLACEMENT CHARACTER}" in text else text.strip()
