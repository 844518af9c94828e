"""From a column of cells to numbers, codes or words."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from core.data.grid import cell_text, trimmed
from core.data.labels import is_code_header
from core.data.numbers import FOOTNOTE_MARK, is_bound, means_missing, parse_numbers
from core.data.reading import Question, listed, quoted
from core.data.table_options import DECIMAL_MARKS, TableOptions

_WHOLE = r"[0-9]+(?:[.,]0+)?"
_ROUNDED = r"\d[.,]\d+[eE]\+?\d+"
_BRACKETED = r"\([\d.,]+%?\)"  # unreliable in a survey report, but negative in accounts
_DRESSED = rf"{_BRACKETED}|[\d.,]+ ?%? ?[(\[±].*"
_DATE = r"\d{4}-\d\d-\d\d"
_OPEN_END = r"[>≥]=? ?\d+|\d+ ?\+"
_SCALE_STEPS, _SCALE_ROWS = 12, 5
_COUNT_HEADER = re.compile(r"(jumlah|jml|number of)\b(?!.*(%|\b(per|rata|ribu|juta|rp)\b))", re.I)


class Column:
    """One column's cells. All but the last step of reading is done per distinct text."""

    def __init__(
        self, cells: pd.Series, options: TableOptions, stored: Collection[str] = ()
    ) -> None:
        """`stored` are the texts that the file held as numbers, and so have one reading."""
        self.name = str(cells.name)
        self.options = options
        self.rows = cells.index
        self.codes, distinct = pd.factorize(cells)
        self.text = pd.Series(distinct.astype("str"))
        self.missing = means_missing(self.text).to_numpy()
        self.readings = {mark: parse_numbers(self.text, mark) for mark in DECIMAL_MARKS}
        self.stored = self.text.isin(stored).to_numpy()
        self.readings[","][self.stored] = self.readings["."][self.stored]
        self.valid = {mark: ~np.isnan(values) for mark, values in self.readings.items()}
        self.number = self.valid["."] | self.valid[","]

    @cached_property
    def is_numeric(self) -> bool:
        if self.name in (*self.options.text_columns, *self.options.number_columns):
            return self.name in self.options.number_columns
        counts = np.bincount(self.codes)
        nearly = is_bound(self.text) | self.text.str.fullmatch(_BRACKETED)
        worded = ~self.number & ~self.missing & ~nearly.to_numpy()
        numbers, words = counts[self.number].sum(), counts[worded].sum()
        return bool(numbers and numbers >= words and not self._is_code and not self._is_scale)

    @cached_property
    def _is_scale(self) -> bool:
        """A few answers, often repeated, of which the last is open: 1, 2, 3 and `>3` or `4+`."""
        if len(self.text) > _SCALE_STEPS or len(self.rows) < _SCALE_STEPS * len(self.text):
            return False
        return bool(self.text.str.fullmatch(_OPEN_END).to_numpy()[self.codes].sum() >= _SCALE_ROWS)

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some value in the column cannot be read without."""
        # The point of a row number such as "1." is no decimal mark.
        telling = (self.valid["."] ^ self.valid[","]) & ~self.text.str.endswith(".").to_numpy()
        return {m for m in DECIMAL_MARKS if self.is_numeric and (self.valid[m] & telling).any()}

    @property
    def strays(self) -> list[tuple[int, str, str]]:
        """The line, column and text of each word among numbers."""
        found = np.flatnonzero((~self.number & ~self.missing & self.is_numeric)[self.codes])
        words = self.text.take(self.codes[found])
        return [(line, self.name, word) for line, word in zip(self.rows[found], words, strict=True)]

    @property
    def _is_code(self) -> bool:
        text = self.text[self.number]
        if text.str.fullmatch(r"\d+").all():
            return is_code_header(self.name) or text.str.fullmatch(r"0\d+|\d{16,}").any()
        if not text.str.fullmatch(rf"(?:[\d.]+|{_WHOLE}|{_ROUNDED})").all():
            return False
        if is_code_header(self.name):
            return True
        # 74.01, 74.02 ... 74.10: a measurement is never in order with so many steps of one.
        if text.str.fullmatch(r"\d\d\.\d\d").all() and len(text) == len(self.rows) > 2:
            steps = np.diff(text.str.replace(".", "").astype(int))
            return bool((steps > 0).all() and (steps == 1).mean() >= 0.5)
        return False

    def read(self, table_marks: set[str], decimal: str | None) -> tuple[pd.Series, list[str]]:
        """The column's values, and a sentence for each thing about them that the user should know.

        `table_marks` are the decimal marks seen anywhere in the table, and `decimal` is the user's
        answer for values that can be read either way.
        """
        if not self.is_numeric:
            return self._words()
        mark, notes = self._decimal_mark(table_marks, decimal)
        either = np.where(self.valid["."], self.readings["."], self.readings[","])
        values = np.where(self.valid[mark], self.readings[mark], either)
        percent = self.text.str.endswith("%").to_numpy()
        plain = self.number & ~percent & (either != 0)
        if len(self.marks) > 1:
            notes.append(f"{quoted(self.name)} mixes decimal points and commas; both were read.")
        if (percent & self.number).any():
            notes += self._note(
                plain & (np.abs(either) <= 1),
                "{column} mixes percentages with values that may be proportions, which were read "
                "as they stand: {cells}.",
            )
        notes += self._note(
            ~self.number & ~self.missing,
            "{column} has cells that are not numbers, which were read as missing: {cells}.",
        )
        notes += self._note(
            self.number & self.text.str.contains(rf"{FOOTNOTE_MARK}$").to_numpy(),
            "{column} has numbers with a footnote mark, which were read without it: {cells}.",
        )
        notes += self._note_missing(self.missing)
        notes += self._note(
            self._lost_thousands(values),
            "{column} holds decimals where whole numbers are likely. They were read as such, so "
            "check that their point was not meant as a thousands mark: {cells}.",
        )
        return _narrowed(values[self.codes]), notes

    def _lost_thousands(self, values: np.ndarray) -> np.ndarray:
        """Typed into a spreadsheet with English settings, 1.033 children become 1.033."""
        broken = values % 1 > 0
        whole = values[self.number & ~broken]
        three_places = self.text.str.fullmatch(r"\d+[.,]\d{3}").sum() > self.number.sum() / 2
        counted = three_places and _COUNT_HEADER.match(self.name)
        fits = broken.any() and (counted or len(whole) and np.median(whole) >= 100)
        return broken & bool(fits and self.text[broken].str.fullmatch(r"[1-9]\d?[.,]\d{1,3}").all())

    def _words(self) -> tuple[pd.Series, list[str]]:
        missing = means_missing(self.text, among_numbers=False).to_numpy()
        text, notes = self.text.mask(missing), self._note_missing(missing)
        is_code = is_code_header(self.name) or self.name in self.options.text_columns
        if text[self.number].str.fullmatch(_WHOLE).all():
            text = text.mask(self.number, text.str.replace(r"[.,]0{1,2}$", "", regex=True))
        elif is_code and text.dropna().str.fullmatch(r"\d\d\.\d\d?").all():
            short = (text.str.len() == 4).to_numpy() & bool(text.str.contains(r"\.0\d").any())
            text = text.mask(short, text + "0")
            notes += self._note(
                short, "{column} has codes that lost their last zero, which was put back: {cells}."
            )
        notes += self._note(
            self.text.str.fullmatch(_ROUNDED).to_numpy() & is_code,
            "{column} has codes that a spreadsheet rounded; save them again as text: {cells}.",
        )
        if not is_code:
            notes += self._note_spoiled_numbers()
        return text.take(self.codes).reset_index(drop=True), notes

    def _note_spoiled_numbers(self) -> list[str]:
        """Why a column that was probably meant as numbers is text."""
        dated, dressed = (self.text.str.fullmatch(form).to_numpy() for form in (_DATE, _DRESSED))
        if not (dated | dressed | self.number | self.missing).all():
            return []
        return self._note(
            dated & self.number.any(),
            "{column} was read as text, as it mixes numbers with dates, which a spreadsheet may "
            "have made of numbers such as 12.5; type them again: {cells}.",
        ) + self._note(
            dressed,
            "{column} was read as text, as its numbers come with brackets or ranges; leave one "
            "plain number in each cell: {cells}.",
        )

    def _decimal_mark(self, table_marks: set[str], decimal: str | None) -> tuple[str, list[str]]:
        """The mark for values like 1.033: from the column, the user, or the other columns."""
        two_ways = np.abs(self.readings["."] - self.readings[","]) > 0
        own = min(self.marks, default=".")
        # One slip, such as 1.87 for 1.870, does not make decimals of the counts around it.
        outvoted = len(table_marks) > 1 and two_ways.sum() > self.number.sum() / 2
        slip = outvoted or self._lost_thousands(self.readings[own]).any()
        if not two_ways.any() or len(self.marks) == 1 and not slip:
            return own, []
        example = int(two_ways.argmax())
        text, row = self.text[example], self.rows[(self.codes == example).argmax()]
        values = {mark: f"{self.readings[mark][example]:.12g}" for mark in DECIMAL_MARKS}
        if decimal is None and len(table_marks) == 1:
            (mark,) = table_marks
            # Beside 878 and 950, 1.033 looks like a count whatever the other columns do.
            plain = self.readings[mark][self.number & ~two_ways]
            if len(plain):
                doubtful = self.readings[mark][two_ways]
                # Nor is 13.125 thirteen thousand beside 12,5 and 14,1.
                fits = np.median(plain) <= doubtful.max() and doubtful.min() <= 100 * plain.max()
            else:  # Three decimals in every row may as well be thousands.
                fits = mark not in text
            decimal = mark if fits else None
        if decimal is None:
            raise Question(
                f"{quoted(text)} in row {row} of {quoted(self.name)} can mean {values['.']} or "
                f"{values[',']}; say whether the decimal mark is a point or a comma, or save the "
                "table without thousands marks.",
                "decimal",
                {f"It means {values[m]} (decimal {word})": m for m, word in DECIMAL_MARKS.items()},
            )
        return decimal, [
            f"{quoted(self.name)} was read with a decimal {DECIMAL_MARKS[decimal]}, so "
            f"{quoted(text)} means {values[decimal]}."
        ]

    def _note_missing(self, missing: np.ndarray) -> list[str]:
        signs = missing & (self.text != "").to_numpy()
        return self._note(signs, "{column} has signs that were read as missing: {cells}.")

    def _note(self, flagged: np.ndarray, sentence: str) -> list[str]:
        if not flagged.any():
            return []
        positions = np.flatnonzero(flagged[self.codes])
        cells = [f"row {self.rows[i]} ({quoted(self.text[self.codes[i]])})" for i in positions[:10]]
        return [sentence.format(column=quoted(self.name), cells=listed(cells, len(positions)))]


class TypedColumn:
    """Numbers or categories that the file holds as such, which leave nothing to interpret."""

    marks: Collection[str] = ()
    strays: Sequence[tuple[int, str, str]] = ()

    def __init__(self, values: pd.Series) -> None:
        self.name, self.values = str(values.name), values.reset_index(drop=True)

    def read(self, table_marks: set[str], decimal: str | None) -> tuple[pd.Series, list[str]]:
        if not is_numeric_dtype(self.values):
            return self.values, []
        numbers = self.values.to_numpy(dtype=float, na_value=np.nan)
        return _narrowed(np.where(np.isfinite(numbers), numbers, np.nan)), []


def typed_column(values: pd.Series, options: TableOptions) -> Column | TypedColumn:
    """Text and codes are read as in any other file."""
    numeric = is_numeric_dtype(values) and not is_bool_dtype(values)
    is_code = is_code_header(str(values.name)) or values.name in options.text_columns
    if isinstance(values.dtype, pd.CategoricalDtype) or numeric and not is_code:
        return TypedColumn(values)
    # A boundary file's attribute may be a list, which cannot be hashed.
    codes, distinct = pd.factorize(values.astype("str") if values.dtype == object else values)
    texts = pd.Series([*map(cell_text, distinct), ""], dtype="str")
    cells = pd.Series(trimmed(texts).take(codes), values.index, name=values.name)
    return Column(cells, options, texts if numeric else ())


def _narrowed(values: np.ndarray) -> pd.Series:
    whole = (values == np.round(values)).all() and np.abs(values).max() < 2**53
    return pd.Series(values.astype(np.int64) if whole else values)
