"""Where in a grid the table is: its header, its rows, and what stands around them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.data.grid import Grid
from core.data.numbers import looks_numeric, means_missing
from core.data.reading import listed, quoted
from core.errors import InputError

_EDGE = 200  # Rows examined at each end for the header and the footnotes.
_NO_DATA = "{name} has no rows of data below a header; check that it was saved whole."
_YEAR = r"(?:19|20)\d\d"
_TOTAL = r"(?:(?:grand |sub ?-?)?total|jumlah|jml|rata[- ]rata|average)\b.*"
_FOOTNOTE = r"(?:sources?|sumber|notes?|catatan|keterangan|ket)\b.*|[*#`].*|.*:.*|(?:\S+ ){6}.*"


@dataclass(frozen=True, eq=False)
class Layout:
    """`body` has a distinct name for each column and keeps the grid's row numbers."""

    body: pd.DataFrame
    notes: list[str]


class _Rows:
    """A few rows of the grid, described by the kind of each cell."""

    def __init__(self, cells: pd.DataFrame) -> None:
        self.cells = cells.astype("str")
        flat = pd.Series(self.cells.to_numpy().ravel(), dtype="str")
        self.filled, self.number, self.year, missing = (
            test.to_numpy().reshape(cells.shape)
            for test in (
                flat != "",
                looks_numeric(flat),
                flat.str.fullmatch(_YEAR),
                means_missing(flat),
            )
        )
        self.word = ~self.number & ~missing

    @cached_property
    def numeric(self) -> np.ndarray:
        """(columns,) where numbers outnumber words, going by the later rows."""
        later = slice(len(self.cells) // 2, None)
        numbers = self.number[later].sum(axis=0)
        return (numbers > 0) & (numbers >= self.word[later].sum(axis=0))

    @cached_property
    def full(self) -> np.ndarray:
        """(rows,) filled about as far as a usual row."""
        counts = self.filled.sum(axis=1)
        return counts >= 0.75 * np.quantile(counts, 0.75, method="higher")

    @cached_property
    def heading(self) -> np.ndarray:
        """(rows,) with words, or years, where the other rows have numbers."""
        year = self.year & (self.year.sum(axis=0) <= np.maximum(1, self.number.sum(axis=0) / 2))
        words = (self.word | year)[:, self.numeric].sum(axis=1)
        return words > (self.number & ~year)[:, self.numeric].sum(axis=1)


def find_layout(grid: Grid, name: str) -> Layout:
    filled = grid.cells != ""
    cells = grid.cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if len(cells) < 2:
        raise InputError(_NO_DATA.format(name=name))
    header, first = _find_header(_Rows(cells.head(_EDGE)))
    above = cells.loc[: first - 1].drop(header.index)
    notes = _set_aside(above, "Text above the data was set aside: {rows}.")
    body = cells.loc[first:]
    for find, sentence in (
        (_footnotes, "Text below the data was set aside: {rows}."),
        (_totals, "Totals were set aside, since they are not areas: {rows}."),
        (_valueless, "Rows with nothing but signs for a missing value were set aside: {rows}."),
        (_column_numbers, "A row that numbers the columns was set aside: {rows}."),
        (lambda rows: _repeats(rows, header), "Repeats of the header were set aside: {rows}."),
    ):
        if len(body) and len(rows := find(body)):
            notes += _set_aside(body.loc[rows], sentence)
            body = body.drop(rows)
    if body.empty:
        raise InputError(_NO_DATA.format(name=name))
    notes += _check_lengths(grid.lengths, header, body, name)
    return _named(body, header, notes)


def _find_header(rows: _Rows) -> tuple[pd.DataFrame, int]:
    """The header's rows, of which there may be none, and the number of the first row below."""
    cells = rows.cells
    data = rows.full & ~rows.heading & rows.number.any(axis=1)
    if not rows.numeric.any() or not data.any():
        top = cells[rows.full].head(1)
        return top, top.index[0] + 1
    several = rows.filled.sum(axis=1) >= min(2, cells.shape[1])
    above = np.arange(len(cells)) < data.argmax()
    if not (above & several & rows.heading).any():
        return cells.head(0), cells.index[several.argmax()]
    # A lone word in the first column is a title; further right, a group's name or a unit.
    candidates = cells[above & rows.heading & (several | ~rows.filled[:, 0])]
    names = candidates.where(candidates != "").nunique(axis=1)
    run = pd.Series(candidates.index - np.arange(len(candidates)), candidates.index)
    block = candidates[run == run[names[::-1].idxmax()]]
    best = names[block.index].idxmax()
    used = rows.filled[~above].any(axis=0)
    # Rows of group names or units matter only where one row leaves columns without a name.
    alone = names[best] >= used.sum()
    return block.loc[[best]] if alone else block, block.index[-1] + 1


def _footnotes(body: pd.DataFrame) -> pd.Index:
    rows = _Rows(body.tail(_EDGE))
    numbers = rows.cells.index
    has_number = rows.number.any(axis=1)
    data = rows.full & (has_number | ~rows.numeric.any())
    after_data = np.arange(len(numbers)) > np.flatnonzero(data).max(initial=-1)
    first_cell = rows.cells.to_numpy()[np.arange(len(numbers)), rows.filled.argmax(axis=1)]
    worded = pd.Series(first_cell, dtype="str").str.fullmatch(f"(?:{_FOOTNOTE})", case=False)
    after_gap = np.diff(numbers, prepend=numbers[0]) > 1
    misplaced = rows.word[:, rows.numeric].any(axis=1) & (rows.filled.sum(axis=1) == 1)
    begins = after_data & (worded.to_numpy() | (after_gap | misplaced) & ~has_number)
    return numbers[np.logical_or.accumulate(begins) & (worded.to_numpy() | ~has_number)]


def _totals(body: pd.DataFrame) -> pd.Index:
    """`Total` counts in the last row, or among names; elsewhere it may be a category."""
    found = np.zeros(len(body), dtype=bool)
    for _, column in body.items():
        words = column.cat.categories
        total = column.isin(words[words.str.fullmatch(_TOTAL, case=False)]).to_numpy()
        among_names = len(words) > len(body) / 2 and total.sum() <= max(1, len(body) / 3)
        if among_names or total.sum() == 1 and total[-1]:
            found |= total
    return body.index[found]


def _valueless(body: pd.DataFrame) -> pd.Index:
    blank = [
        means_missing(pd.Series(column.cat.categories)).to_numpy()[column.cat.codes]
        for _, column in body.items()
    ]
    return body.index[np.logical_and.reduce(blank)]


def _column_numbers(body: pd.DataFrame) -> pd.Index:
    """Statistical yearbooks put (1), (2), (3) under the header."""
    first = [cell for cell in body.iloc[0] if cell]
    counts = [cell.strip("()[]-") for cell in first] == [str(i + 1) for i in range(len(first))]
    is_apart = not first[0].isdigit() or _Rows(body.iloc[1:3]).word.any()
    return body.index[: int(counts and len(first) > 2 and is_apart)]


def _repeats(body: pd.DataFrame, header: pd.DataFrame) -> pd.Index:
    same = [body[column].isin(header[column]) for column in body]
    return body.index[np.logical_and.reduce(same)]


def _set_aside(rows: pd.DataFrame, sentence: str) -> list[str]:
    shown = [
        f"row {number} ({quoted(' '.join(filter(None, row)))})"
        for number, row in rows.head(10).iterrows()
    ]
    return [sentence.format(rows=listed(shown, len(rows)))] if shown else []


def _check_lengths(
    lengths: pd.Series, header: pd.DataFrame, body: pd.DataFrame, name: str
) -> list[str]:
    """A separator too many or too few moves values into the wrong columns."""
    own = lengths[body.index]
    expected = int(lengths[header.index].max() if len(header) else own.mode().iloc[0])
    spills = (body.loc[:, body.columns >= expected] != "").any(axis=1)
    if spills.any():
        row = spills.idxmax()
        raise InputError(
            f"Row {row} of {name} has {own[row]} cells where {expected} are expected, so its "
            "values would land in the wrong columns; put quotation marks around any name or "
            "number that contains the separator, or save the table as CSV again."
        )
    short = own.index[own <= body.columns[(body != "").any()].max()]
    if short.empty:
        return []
    return [
        "Some rows end early and their last columns were read as missing, so check that no "
        f"value has moved: row {listed(short[:10], len(short))}."
    ]


def _named(body: pd.DataFrame, header: pd.DataFrame, notes: list[str]) -> Layout:
    levels = header.where(header != "")
    if len(header) > 1:
        # A group's name is written once, above the first of its columns.
        levels.iloc[:-1] = levels.iloc[:-1].ffill(axis=1).where(levels.iloc[-1].notna(), levels)
        notes.append(f"The column names were put together from rows {listed(header.index)}.")
    elif header.empty:
        notes.append("The table has no header row, so its columns were named by their position.")
    names: dict[int, str] = {}
    for column in body:
        given = " ".join(levels[column].dropna().unique())
        if not (body[column] != "").any():
            if given:
                notes.append(f"The column {quoted(given)} has no values and was set aside.")
            continue
        names[column] = given or f"Column {column + 1}"
        while list(names.values()).count(names[column]) > 1:
            names[column] += f" (column {column + 1})"
            notes.append(f"A column whose name was already taken became {quoted(names[column])}.")
    return Layout(body[list(names)].rename(columns=names), notes)
