"""Where in a grid the table is: its header, its rows, and what stands around them."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.data.column_names import column_names
from core.data.grid import Block, Grid
from core.data.labels import is_code_header
from core.data.numbers import is_bound, looks_numeric, means_missing
from core.data.reading import SET_ASIDE, listed, quoted
from core.data.table_options import TableOptions
from core.errors import InputError

_EDGE = 200  # Rows examined at each end for the header and the footnotes.
_TITLE_LINES, _MOST_SKIPPED = 5, 8
NO_DATA = "{name} has no rows of data below a header; check that it was saved whole."
_YEAR = r"(?:19|20)\d\d"
_TOTAL = r"(?:(?:grand |sub ?-?)?totals?|jumlah|j u m l a h|t o t a l|jml|rata[- ]rata|average)\b"
# What stands in a cell in place of a number: an excuse, or the date that Excel made of it.
_NO_REPORT = r"(?:belum|tidak|tdk|not) .*|(?:dalam )?proses|pending|menyusul|\d{4}-\d\d-\d\d"
_FOOTNOTE = r"(?:sources?|sumber|notes?|catatan|keterangan|ket|nip)\b.*|[*#`].*|.*:.*|(?:\S+ ){6}.*"


@dataclass(frozen=True, eq=False)
class Layout:
    """`body` has a distinct name for each column and keeps the grid's row numbers."""

    body: pd.DataFrame
    notes: list[str]
    set_aside: pd.DataFrame
    stored: dict[str, set[str]]

    def without_sums(self, lines: pd.Index, kept: Container[str]) -> "Layout":
        """Set aside the rows that only their values show to be totals."""
        rows = _set_aside(self.body.loc[lines], "Total", kept)
        told = _told(
            rows, "Rows that equal the sum of other rows were set aside as totals: {rows}."
        )
        aside = pd.concat([self.set_aside, rows] if len(self.set_aside) else [rows])
        aside = aside.sort_values("Line", ignore_index=True)
        return Layout(self.body.drop(rows["Line"]), self.notes + told, aside, self.stored)


class _Rows:
    """A few rows of the grid, described by the kind of each cell."""

    def __init__(self, cells: pd.DataFrame) -> None:
        self.cells = cells.astype("str")
        flat = pd.Series(self.cells.to_numpy().ravel(), dtype="str")
        self.filled, self.number, self.year, self.bound, self.excuse, missing = (
            test.to_numpy().reshape(cells.shape)
            for test in (
                flat != "",
                looks_numeric(flat),
                flat.str.fullmatch(_YEAR),
                is_bound(flat),
                flat.str.fullmatch(_NO_REPORT, case=False),
                means_missing(flat),
            )
        )
        self.word = ~self.number & ~missing

    @cached_property
    def numeric(self) -> np.ndarray:
        """(columns,) where numbers outnumber words, going by the later rows."""
        later = slice(len(self.cells) // 2, None)
        numbers = self.number[later].sum(axis=0)
        return (numbers > 0) & (numbers >= (self.word & ~self.bound)[later].sum(axis=0))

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

    def continues_header(self, row: int) -> bool:
        """Numbers such as 1, 2, 1, 2 that name no area, below group names that span columns."""
        if not row or self.numeric.all() or self.filled[row, ~self.numeric].any():
            return False
        spans = self.heading[row - 1] and not self.filled[row - 1, self.numeric].all()
        return bool(spans and not self.cells.iloc[row, self.numeric].is_unique)

    def first_data(self, data: np.ndarray) -> int:
        """A line such as `Kode, 7401` is no data if the only header comes just below it."""
        first = int(data.argmax())
        if self.heading[:first].any() or self.numeric.sum() < 2:
            return first
        titled = (self.word & ~self.bound & ~self.excuse)[:, self.numeric].all(axis=1)
        for row in np.flatnonzero(titled[: first + _TITLE_LINES]):
            if self.cells.iloc[row].is_unique and data[row:].any():
                return int(row + data[row:].argmax())
        return first

    def is_odd_data(self, row: int) -> bool:
        """An area below a whole header, with values like 2010 or `<5` that pass for headings."""
        if not row or not (self.heading[row - 1] and self.filled[row - 1, self.numeric].all()):
            return False
        two_levels = row > 1 and self.heading[row - 2]
        header, own = self.cells.iloc[row - 1 - two_levels : row], self.cells.iloc[row]
        renamed = (header != "").any() & (header != own).all() & self.word[row] & ~self.numeric
        words = own[(self.word & ~self.bound & ~self.excuse)[row] & self.numeric]
        return bool(
            renamed.any()
            and (two_levels or header.iloc[-1, self.numeric].is_unique)
            and (
                words.empty or len(words) > 1 and words.nunique() == 1 and "%" not in words.iloc[0]
            )
        )


def find_layout(grid: Grid, name: str, options: TableOptions) -> Layout:
    filled = grid.cells != ""
    cells = grid.cells.loc[filled.any(axis=1), filled.any(axis=0)]
    if len(cells.loc[options.header_line :]) < 2:
        raise InputError(NO_DATA.format(name=name))
    header, first = _choose_header(cells, options)
    above = _set_aside(cells.loc[: first - 1].drop(header.index), "Above the data")
    aside = [above.assign(Label="")]
    notes = _told(above, "Text above the data was set aside: {rows}.")
    body = cells.loc[first:]
    for find, why, sentence in (
        (_footnotes, "Below the data", "Text below the data was set aside: {rows}."),
        (_totals, "Total", "Totals were set aside, since they are not areas: {rows}."),
        (
            _valueless,
            "No values",
            "Rows with nothing but signs for a missing value were set aside: {rows}.",
        ),
        (
            _column_numbers,
            "Column numbers",
            "A row that numbers the columns was set aside: {rows}.",
        ),
        (
            lambda rows: _repeats(rows, header),
            "Repeated header",
            "Repeats of the header were set aside: {rows}.",
        ),
    ):
        if len(body) and len(lines := find(body)):
            aside.append(_set_aside(body.loc[lines], why, options.keep_rows))
            notes += _told(aside[-1], sentence)
            body = body.drop(aside[-1]["Line"])
    if body.empty:
        raise InputError(NO_DATA.format(name=name))
    _refuse_reordered_header(body, header, name)
    notes += _doubtful_header(header, body) if options.header_rows is None else []
    notes += _check_lengths(grid.lengths, header, body, name)
    names, remarks = column_names(body, header, grid.merged)
    body, merges = _unmerged(body, names, grid.merged)
    return Layout(
        body[list(names)].rename(columns=names),
        notes + remarks + merges,
        pd.concat([rows for rows in aside if len(rows)] or aside).sort_values(
            "Line", ignore_index=True
        ),
        {label: grid.stored.get(column, set()) for column, label in names.items()},
    )


def _choose_header(cells: pd.DataFrame, options: TableOptions) -> tuple[pd.DataFrame, int]:
    """As `_find_header`, which fills in whatever the user has not said."""
    top = cells.loc[options.header_line :].head(_EDGE)
    header, first = _find_header(_Rows(top))
    found = header.index[0] if len(header) else first
    start = top.index[0] if options.header_line else found
    if options.header_rows is None and (not options.header_line or len(header) and start == found):
        return header, first
    header = top.loc[start:].head(1 if options.header_rows is None else options.header_rows)
    return header.astype("str"), header.index[-1] + 1 if len(header) else start


def _find_header(rows: _Rows) -> tuple[pd.DataFrame, int]:
    """The header's rows, of which there may be none, and the number of the first row below."""
    cells = rows.cells
    data = rows.full & ~rows.heading & rows.number.any(axis=1)
    if not rows.numeric.any() or not data.any():
        top = cells[rows.full].head(1)
        return top, top.index[0] + 1
    several = rows.filled.sum(axis=1) >= min(2, cells.shape[1])
    first, heading = rows.first_data(data), rows.heading.copy()
    if rows.continues_header(first):
        heading[first] = True
        first += 1
    above = np.arange(len(cells)) < next(filter(rows.is_odd_data, range(first)), first)
    if not (above & several & heading).any():
        return cells.head(0), cells.index[several.argmax()]
    # A lone word in the first column is a title; further right, a group's name or a unit.
    candidates = cells[above & heading & (several | ~rows.filled[:, 0])]
    plain_numbers = pd.DataFrame(rows.number & ~rows.year, cells.index, cells.columns)
    names = candidates.where((candidates != "") & ~plain_numbers).nunique(axis=1)
    run = pd.Series(candidates.index - np.arange(len(candidates)), candidates.index)
    block = candidates[run == run[names[::-1].idxmax()]]
    best = names[block.index].idxmax()
    used = rows.filled[~above].any(axis=0)
    # Rows of group names or units matter only where one row leaves columns without a name.
    alone = names[best] >= used.sum()
    # A title is long, and may be centred; a group's name is short.
    words = block.apply(lambda row: len(" ".join(row).split()), axis=1)
    title = (names[block.index] == 1) & (words > 3) & (block.index < best)
    return block.loc[[best]] if alone else block[~title], block.index[-1] + 1


def _doubtful_header(header: pd.DataFrame, body: pd.DataFrame) -> list[str]:
    """Counts such as 2010 and 1999 look like the years that head a table."""
    if len(header) != 1:
        return []
    cells = header.iloc[0]
    years = cells[cells.str.fullmatch(_YEAR)]
    below = body[years.index].head(_EDGE).astype("str").to_numpy().ravel()
    if not pd.Series(below, dtype="str").str.fullmatch(r"\d{4}").any():
        return []
    return [
        f"Row {header.index[0]} was read as the header, with {listed(years)} as years; if these "
        "are values, choose “No header” under “Check how it was read”."
    ]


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
    found, named = np.zeros((2, len(body)), dtype=bool)
    for _, column in body.items():
        words = column.cat.categories
        total, alone = (
            column.isin(words[words.str.fullmatch(pattern, case=False)]).to_numpy()
            for pattern in (rf"{_TOTAL}.*", rf"{_TOTAL}\W*")
        )
        total = total & (alone | ~named)  # After an area's name, `jumlah belum final` is a remark.
        among_names = len(words) > len(body) / 2 and total.sum() <= max(1, len(body) / 3)
        # Excel's subtotals repeat their group's name, as in `Buton Total`.
        stems = words.str.replace(rf"(?i)^{_TOTAL} | {_TOTAL}$", "", regex=True)
        once = column.value_counts(sort=False).reindex(words).to_numpy() == 1
        found |= column.isin(words[(stems != words) & stems.isin(words) & once]).to_numpy()
        if among_names:
            found |= total
            if (is_name := words.str.contains("[A-Za-z]{2}|^[A-Z]$")).mean() > 0.5:
                named |= column.isin(words[is_name]).to_numpy()
        elif total[-1] and (column == column.iloc[-1]).sum() == 1:
            found[-1] = True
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
    numbers = [cell.partition("=")[0].strip("()[]- ") for cell in first]
    if len(first) < 3 or numbers[:2] != ["1", "2"] or not all(map(str.isdecimal, numbers)):
        return body.index[:0]
    steps, words = np.diff(np.array(numbers, dtype=float)), _Rows(body.iloc[1:3]).word
    in_turn = (steps == 1).all() and (not first[0].isdigit() or words.any())
    # Deleted columns leave gaps in the count. Then only a number in place of a name gives it away.
    nameless = (words.all(axis=0) & (body.iloc[0] != "").to_numpy()).any() and len(words)
    return body.index[
        : int(bool(in_turn or nameless and np.isin(steps, range(_MOST_SKIPPED)).all()))
    ]


def _among(column: pd.Series, titles: Iterable[str]) -> np.ndarray:
    """Which cells are one of the titles, in any case."""
    words = column.cat.categories
    return column.isin(words[words.str.lower().isin([t.lower() for t in titles])]).to_numpy()


def _repeats(body: pd.DataFrame, header: pd.DataFrame) -> pd.Index:
    same = [_among(body[column], header[column]) for column in body]
    return body.index[np.logical_and.reduce(same)]


def _refuse_reordered_header(body: pd.DataFrame, header: pd.DataFrame, name: str) -> None:
    """A second table below the first would put its values into the wrong columns."""
    if header.empty or len(titles := set(header.iloc[-1].str.lower()) - {""}) < 2:
        return
    known = sum(_among(body[column], titles).astype(int) for column in body)
    for line, cells in body[known >= len(titles)].head(10).iterrows():
        written = cells.str.lower()
        if set(written) >= titles and (written != header.iloc[-1].str.lower()).any():
            raise InputError(
                f"Row {line} of {name} repeats the header with its columns in another order; put "
                "the columns of both parts in the same order."
            )


def _set_aside(rows: pd.DataFrame, why: str, kept: Container[str] = ()) -> pd.DataFrame:
    described = []
    for line, cells in zip(rows.index, rows.to_numpy(), strict=True):
        text = " ".join(filter(None, cells))
        label = " ".join(cell for cell in cells if any(map(str.isalpha, cell)))
        described.append((line, why, text, label or text))
    return pd.DataFrame([row for row in described if row[-1] not in kept], columns=SET_ASIDE)


def _told(rows: pd.DataFrame, sentence: str) -> list[str]:
    shown = [f"row {row.Line} ({quoted(row.Text)})" for row in rows.head(10).itertuples()]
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


def _unmerged(
    body: pd.DataFrame, names: dict[int, str], merged: list[Block]
) -> tuple[pd.DataFrame, list[str]]:
    """A name, code or year merged down holds for each row. A count would be counted twice."""
    body, repeated, single = body.copy(), [], []
    tall = [
        b for b in merged if b.bottom - b.top > 1 and b.left in names and b.top + 1 in body.index
    ]
    for column in sorted({block.left for block in tall}):
        blocks = [block for block in tall if block.left == column]
        values = body.loc[[block.top + 1 for block in blocks], column].astype("str")
        amounts = looks_numeric(values) & ~values.str.fullmatch(rf"(?:{_YEAR}|0\d+)")
        if amounts.any() and not is_code_header(names[column]):
            single.append(names[column])
            continue
        repeated.append(names[column])
        for block, value in zip(blocks, values, strict=True):
            body.loc[block.top + 1 : block.bottom, column] = value
    return body, [
        sentence.format(columns=listed(map(quoted, columns)))
        for columns, sentence in (
            (repeated, "Cells merged over several rows were repeated in each row of {columns}."),
            (single, "Numbers merged over several rows count for the first only in {columns}."),
        )
        if columns
    ]
