"""A grid of cells with nothing interpreted yet, and how a delimited text file becomes one."""

import codecs
import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from core.data.numbers import looks_numeric
from core.data.reading import EMPTY
from core.data.table_options import SEPARATORS, TableOptions
from core.errors import InputError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
WORKBOOKS = (b"PK\x03\x04", OLD_WORKBOOK)

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_NOT_TEXT = (b"%PDF", b"SQLite format", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"Rar!", b"{")
_WEB_PAGE = re.compile(rb"\s*<(!doctype|html|head|meta|style|table|div|\?xml)", re.IGNORECASE)
_INVISIBLE = "[\u200b\u200e\u200f\u2060\ufeff]"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SPACING = "[\x01-\x1f\xa0\u2000-\u200a\u2028\u2029\u202f]+"


class Block(NamedTuple):
    """A rectangle of cells, counted from 0, that ends before `bottom` and `right`."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True, eq=False)
class Grid:
    """`cells` and `lengths` are indexed by the row number that a spreadsheet would show.

    `cells` holds trimmed text, empty where there is none, as categories, so that work on a long
    column is done once per distinct value. `lengths` counts the cells that each row really had.
    `stored` has, by column, the texts that a workbook held as numbers, so that their point is
    beyond doubt.
    """

    cells: pd.DataFrame
    lengths: pd.Series
    stored: dict[int, set[str]] = field(default_factory=dict)
    merged: list[Block] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)


def read_grid(content: bytes, name: str, options: TableOptions) -> Grid:
    check_size(content.count(b"\n") - 1, 1, name)
    encodings = [codecs.lookup(options.encoding).name] if options.encoding else _ENCODINGS
    decoded = from_bytes(content, cp_isolation=encodings, threshold=1.0).best()
    if decoded is None and options.encoding:
        raise InputError(f"{name} is not written in {options.encoding}; choose another encoding.")
    if decoded is None or content.startswith(_NOT_TEXT):
        raise InputError(
            f"{name} is not a table in a known format or encoding; open it in your spreadsheet "
            "program and save it as XLSX or “CSV UTF-8”."
        )
    text = str(decoded).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").encode()
    if _WEB_PAGE.match(text):
        raise InputError(
            f"{name} is a web page or XML inside, whatever its name says; open it in your "
            "spreadsheet program and save it as XLSX."
        )
    try:
        separator = options.separator or max(SEPARATORS, key=lambda mark: _fit(text, mark))
        first_rows = list(map(len, islice(_rows(text, separator), 100)))
        check_size(text.count(b"\n") - 1, min(first_rows[-10:], default=1), name)
        lengths = np.fromiter(map(len, _rows(text, separator)), dtype=int)
        if not lengths.any():
            raise InputError(EMPTY.format(name=name))
        check_size(len(lengths) - 1, lengths.max(), name)
        cells = pd.read_csv(
            io.BytesIO(text),
            sep=separator,
            names=range(lengths.max()),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"{name} cannot be split into cells, most likely because a quotation mark is never "
            "closed; remove it, or save the table as CSV again."
        ) from error
    cells = cells.apply(trimmed).set_axis(pd.RangeIndex(1, len(cells) + 1))
    return Grid(cells, pd.Series(lengths, cells.index))


def _rows(text: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fit(text: bytes, separator: str) -> int:
    """The right separator gives rows of equal length, and sets the numbers free."""
    try:
        rows = [row for row in islice(_rows(text, separator), 100) if len(row) > 1]
    except csv.Error:
        return 0
    cells = pd.Series([cell.strip() for row in rows for cell in row[:50]], dtype="str")
    return max(Counter(map(len, rows)).values(), default=0) + int(looks_numeric(cells).sum())


def check_size(rows: int, columns: int, name: str, most_cells: int = MAX_CELLS) -> None:
    for size, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, most_cells, "cells"),
    ):
        if size > limit:
            raise InputError(
                f"{name} reaches beyond the limit of {limit:,} {what}; copy only the rows and "
                "columns that you need to a new file."
            )


def is_number(value: object) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def cell_text(value: object) -> str:
    """A typed value as text: a number to a spreadsheet's 15 digits, and a date as 2024-08-31."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def trimmed(column: pd.Series) -> pd.Categorical:
    codes, distinct = pd.factorize(column)
    text = pd.Series(distinct, dtype="str")
    if not text.str.isascii().all():
        text = text.str.normalize("NFC").str.replace(_INVISIBLE, "", regex=True)
        text = text.str.translate(_FULL_WIDTH)
    # Exports write a code as ="0101" so that a spreadsheet keeps its zero.
    text = text.str.replace(r'^="([^"]*)"$', r"\1", regex=True)
    merged, categories = pd.factorize(text.str.replace(_SPACING, " ", regex=True).str.strip())
    return pd.Categorical.from_codes(merged[codes], categories)
