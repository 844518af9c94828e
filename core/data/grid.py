"""From a delimited text file to a grid of cells, with nothing interpreted yet."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from core.data.numbers import looks_numeric
from core.errors import InputError

MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000

_SEPARATORS = "\t;|,"  # A tie goes to the earlier: a comma may also be a decimal mark.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"$FL2", b"<stata_dta>", b"SQLite format")
_INVISIBLE = "[\u200b\u200e\u200f\u2060\ufeff]"
_SPACING = "[\x01-\x1f\xa0\u2000-\u200a\u2028\u2029\u202f]+"


@dataclass(frozen=True, eq=False)
class Grid:
    """Both members are indexed by the row number that a spreadsheet would show.

    `cells` holds trimmed text, empty where there is none, as categories, so that work on a long
    column is done once per distinct value. `lengths` counts the cells that each row really had.
    """

    cells: pd.DataFrame
    lengths: pd.Series


def read_grid(content: bytes, name: str) -> Grid:
    decoded = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if decoded is None or content.startswith(_NOT_TEXT):
        raise InputError(
            f"{name} is not a text table; open it in your spreadsheet program and save it as "
            "“CSV UTF-8”."
        )
    text = str(decoded).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n").encode()
    try:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate))
        lengths = np.fromiter(map(len, _rows(text, separator)), dtype=int)
        _check_size(lengths, name)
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
    cells = cells.apply(_trimmed).set_axis(pd.RangeIndex(1, len(cells) + 1))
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


def _check_size(lengths: np.ndarray, name: str) -> None:
    if not lengths.any():
        raise InputError(f"{name} is empty; save or export it again.")
    if lengths.max() > MAX_COLUMNS or lengths.max() * len(lengths) > MAX_CELLS:
        raise InputError(
            f"{name} has {len(lengths):,} rows of up to {lengths.max():,} columns, beyond the "
            f"limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells; keep only those you need."
        )


def _trimmed(column: pd.Series) -> pd.Categorical:
    codes, distinct = pd.factorize(column)
    text = pd.Series(distinct, dtype="str")
    if not text.str.isascii().all():
        text = text.str.normalize("NFC").str.replace(_INVISIBLE, "", regex=True)
    merged, categories = pd.factorize(text.str.replace(_SPACING, " ", regex=True).str.strip())
    return pd.Categorical.from_codes(merged[codes], categories)
