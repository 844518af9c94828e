"""The few changes to a table that would otherwise send people back to a spreadsheet.

A step is plain data. It names rows by their text, never by position, so it can be undone out of
turn, saved, and applied to next year's table.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.labels import as_text
from core.data.matching import MatchPlan, match_doubts, match_rows
from core.data.reading import listed, quoted
from core.data.regrouping import AddUp, FillDown, Spread
from core.data.step_rows import (
    Applied,
    area_names,
    quoted_columns,
    require,
    row_keys,
    row_marks,
)
from core.errors import InputError


@dataclass(frozen=True)
class PickPeriod:
    column: str
    value: str

    def apply(self, table: pd.DataFrame) -> Applied:
        require(table, (self.column,))
        text = as_text(table[self.column])
        if not (kept := text == self.value).any():
            raise InputError(
                f"No row has {quoted(self.value)} in {quoted(self.column)}; pick one of "
                f"{listed(text.unique())}."
            )
        return Applied(
            table[kept],
            f"Kept the {kept.sum():,} of {len(table):,} rows where {quoted(self.column)} is "
            f"{quoted(self.value)}.",
        )


@dataclass(frozen=True)
class Rate:
    name: str
    numerators: tuple[str, ...]
    denominators: tuple[str, ...]
    per: float = 100.0

    def apply(self, table: pd.DataFrame) -> Applied:
        if not self.name.strip() or self.name in table:
            raise InputError("Give the rate a name that no other column has.")
        if not (self.numerators and self.denominators):
            raise InputError("Choose the columns to count, and those to divide by.")
        require(table, self.numerators + self.denominators, numbers=True)
        above, below = (
            table[list(columns)].sum(axis=1, skipna=False)
            for columns in (self.numerators, self.denominators)
        )
        sums = (
            " + ".join(map(quoted, columns)) for columns in (self.numerators, self.denominators)
        )
        said = ["Made {} as {:g} × ({}) / ({}).".format(quoted(self.name), self.per, *sums)]
        if (below <= 0).any():
            empty = area_names(table, below <= 0)
            said.append(f"It is missing where there is nothing to divide by: {empty}.")
        if (over := (above > below) & (below > 0)).any():
            said.append(f"The numerator is above the denominator in {area_names(table, over)}.")
        rate = self.per * above / below.where(below > 0)
        return Applied(table.assign(**{self.name: rate}), " ".join(said))


@dataclass(frozen=True)
class Rescale:
    column: str
    factor: float

    def apply(self, table: pd.DataFrame) -> Applied:
        require(table, (self.column,), numbers=True)
        if not 0 < self.factor < math.inf:
            raise InputError("Multiply by a number above zero, such as 0.1 or 100.")
        # Twelve digits, so that 213 × 0.1 is 21.3 and not 21.300000000000001.
        scaled = (table[self.column] * self.factor).map(lambda value: float(f"{value:.12g}"))
        return Applied(
            table.assign(**{self.column: scaled}),
            f"Multiplied {quoted(self.column)} by {self.factor:g}.",
        )


@dataclass(frozen=True)
class Rename:
    column: str
    name: str

    def apply(self, table: pd.DataFrame) -> Applied:
        require(table, (self.column,))
        if not self.name.strip() or self.name in table:
            raise InputError("Give the column a name that no column has yet.")
        return Applied(
            table.rename(columns={self.column: self.name}),
            f"Renamed {quoted(self.column, limit=200)} to {quoted(self.name)}.",
        )


@dataclass(frozen=True)
class CorrectCell:
    by: tuple[str, ...]
    row: str  # one of `row_keys(table, by)`
    column: str
    value: float | str | None
    was: tuple[str, ...] = ()  # the cell's old text and its row's mark, from `pinned`

    def found_in(self, table: pd.DataFrame) -> tuple[str, ...]:
        require(table, (self.column,))
        old = as_text(table.loc[row_keys(table, self.by) == self.row, self.column])
        return (*old, *row_marks(table, self.by, (self.row,)).values())

    def apply(self, table: pd.DataFrame) -> Applied:
        require(table, (self.column,))
        if not (found := row_keys(table, self.by) == self.row).any():
            raise InputError(f"A correction is for {quoted(self.row)}, which the table lacks.")
        if self.was and self.was != self.found_in(table):
            raise InputError(
                f"The correction of {quoted(self.column)} for {quoted(self.row)} would no longer "
                "meet the cell that it was made for."
            )
        numeric = is_numeric_dtype(table[self.column])
        if self.value is not None and numeric == isinstance(self.value, str):
            kind = "a number" if numeric else "text"
            raise InputError(f"The new value of {quoted(self.column)} must be {kind}.")
        old = table[self.column].astype("float" if numeric else "str")
        new = old.mask(found, self.value)
        before, after = (as_text(column[found]).iloc[0] for column in (old, new))
        return Applied(
            table.assign(**{self.column: new}),
            f"Changed {quoted(self.column)} of {self.row} from {before or 'missing'} to "
            f"{after or 'missing'}.",
        )


@dataclass(frozen=True)
class SetAside:
    by: tuple[str, ...]
    rows: tuple[str, ...]
    marks: tuple[str, ...] = ()  # one for each row, from `pinned`

    def apply(self, table: pd.DataFrame) -> Applied:
        keys, now = row_keys(table, self.by), row_marks(table, self.by, self.rows)
        marks = zip(self.rows, self.marks, strict=False)
        if moved := [quoted(row) for row, mark in marks if now.get(row, "") != mark]:
            raise InputError(
                f"Several rows share a name, so setting aside {listed(moved)} could now remove "
                "another row than the one chosen."
            )
        if not self.rows or (found := keys.isin(self.rows)).all():
            raise InputError("Choose some of the rows to set aside, but not all.")
        said = [f"Set aside {listed(keys[found], limit=100)}."] if found.any() else []
        if absent := sorted(set(self.rows) - set(keys)):
            said.append(f"There is no row {listed(absent)} to set aside.")
        return Applied(table[~found], " ".join(said))


@dataclass(frozen=True, eq=False)
class JoinTable:
    other: pd.DataFrame
    source: str
    plan: MatchPlan
    columns: tuple[str, ...]

    def apply(self, table: pd.DataFrame) -> Applied:
        if not self.columns:
            raise InputError("Choose at least one column of the second table to add.")
        require(table, tuple(self.plan.table_columns))
        position = match_rows(table, self.other, self.plan)
        doubts = match_doubts(table, self.other, self.plan)
        if not (found := position >= 0).any():
            refusal = f"No row matches one of {self.source}; choose other keys."
            raise InputError(" ".join([refusal, *doubts]))
        added = self.other[list(self.columns)].reindex(position).set_axis(table.index)
        said = [
            f"Added {quoted_columns(self.columns)} from {self.source} to {found.sum():,} of "
            f"{len(table):,} rows.",
            *doubts,
        ]
        if not found.all():
            said.append(f"It has nothing for {area_names(table, ~found)}.")
        if (spare := ~self.other.index.isin(position)).any():
            said.append(f"Its rows {area_names(self.other, spare)} were not used.")
        renamed = {c: f"{c} ({self.source})" for c in self.columns if c in table}
        joined = pd.concat([table, added.rename(columns=renamed)], axis=1)
        if not joined.columns.is_unique:
            raise InputError(f"These columns of {self.source} were added already.")
        return Applied(joined, " ".join(said))


@dataclass(frozen=True, eq=False)
class AddColumn:
    """Numbers worked out elsewhere in the dashboard, such as mean household risk."""

    name: str
    by: tuple[str, ...]
    values: dict[str, float]  # by `row_keys(table, by)`

    def apply(self, table: pd.DataFrame) -> Applied:
        column = row_keys(table, self.by).map(self.values).astype(float)
        return Applied(
            table.assign(**{self.name: column}),
            f"Added {quoted(self.name)} for {column.count():,} of {len(table):,} rows.",
        )


Step: TypeAlias = (
    PickPeriod
    | FillDown
    | Spread
    | AddUp
    | Rate
    | Rescale
    | Rename
    | CorrectCell
    | SetAside
    | JoinTable
    | AddColumn
)


def pinned(step: Step, table: pd.DataFrame) -> Step:
    """A new step that remembers the rows it was made for, and so refuses to move to others."""
    if isinstance(step, CorrectCell):
        return replace(step, was=step.found_in(table))
    if isinstance(step, SetAside):
        marks = row_marks(table, step.by, step.rows)
        return replace(step, marks=tuple(marks.get(row, "") for row in step.rows))
    return step


class Prepared(NamedTuple):
    table: pd.DataFrame
    sentences: tuple[str, ...] = ()  # one for each step


def prepare(table: pd.DataFrame, steps: tuple[Step, ...]) -> Prepared:
    sentences = []
    for step in steps:
        table, sentence = step.apply(table)
        table = table.reset_index(drop=True)
        sentences.append(sentence)
    return Prepared(table, tuple(sentences))
