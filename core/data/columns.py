"""From a column of cells to numbers, codes or words."""

from functools import cached_property

import numpy as np
import pandas as pd

from core.data.labels import is_code_header
from core.data.numbers import means_missing, parse_numbers
from core.data.reading import Question, listed, quoted

_MARKS = {".": "point", ",": "comma"}


class Column:
    """One column's cells. All but the last step of reading is done per distinct text."""

    def __init__(self, cells: pd.Series) -> None:
        self.name = str(cells.name)
        self.rows = cells.index
        self.codes, distinct = pd.factorize(cells)
        self.text = pd.Series(distinct.astype("str"))
        self.missing = means_missing(self.text).to_numpy()
        self.readings = {mark: parse_numbers(self.text, mark) for mark in _MARKS}
        self.valid = {mark: ~np.isnan(values) for mark, values in self.readings.items()}
        self.number = self.valid["."] | self.valid[","]

    @cached_property
    def is_numeric(self) -> bool:
        counts = np.bincount(self.codes)
        numbers, words = counts[self.number].sum(), counts[~self.number & ~self.missing].sum()
        return bool(numbers and numbers >= words and not self._is_code)

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some value in the column cannot be read without."""
        both = self.valid["."] & self.valid[","]
        return {mark for mark in _MARKS if self.is_numeric and (self.valid[mark] & ~both).any()}

    @property
    def _is_code(self) -> bool:
        text = self.text[self.number]
        if text.str.fullmatch(r"\d+").all():
            return is_code_header(self.name) or text.str.fullmatch(r"0\d+|\d{16,}").any()
        if not text.str.fullmatch(r"[\d.]+").all():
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
        values = np.where(self.valid[mark], self.readings[mark], either)[self.codes]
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
        notes += self._note_missing(self.missing)
        whole = (values == np.round(values)).all() and np.abs(values).max() < 2**53
        return pd.Series(values.astype(np.int64) if whole else values), notes

    def _words(self) -> tuple[pd.Series, list[str]]:
        missing = means_missing(self.text, among_numbers=False).to_numpy()
        text = self.text.mask(missing)
        if text.dropna().str.fullmatch(r"\d+\.0").all():
            text = text.str.removesuffix(".0")
        return text.take(self.codes).reset_index(drop=True), self._note_missing(missing)

    def _decimal_mark(self, table_marks: set[str], decimal: str | None) -> tuple[str, list[str]]:
        """The mark for values like 1.033: from the column, the user, or the other columns."""
        two_ways = np.abs(self.readings["."] - self.readings[","]) > 0
        if len(self.marks) == 1 or not two_ways.any():
            return min(self.marks, default="."), []
        example = int(two_ways.argmax())
        text, row = self.text[example], self.rows[(self.codes == example).argmax()]
        values = {mark: f"{self.readings[mark][example]:.12g}" for mark in _MARKS}
        if decimal is None and len(table_marks) == 1:
            (mark,) = table_marks
            # Beside 878 and 950, 1.033 looks like a count whatever the other columns do.
            plain = self.readings[mark][self.number & ~two_ways]
            if not len(plain) or np.median(plain) <= self.readings[mark][two_ways].max():
                decimal = mark
        if decimal is None:
            raise Question(
                f"{quoted(text)} in row {row} of {quoted(self.name)} can mean {values['.']} or "
                f"{values[',']}; say whether the decimal mark is a point or a comma, or save the "
                "table without thousands marks.",
                "decimal",
                {f"It means {values[m]} (decimal {word})": m for m, word in _MARKS.items()},
            )
        return decimal, [
            f"{quoted(self.name)} was read with a decimal {_MARKS[decimal]}, so {quoted(text)} "
            f"means {values[decimal]}."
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
