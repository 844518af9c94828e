"""The preparation steps for a table in which an area has several rows."""

from dataclasses import dataclass

import pandas as pd

from core.data.categories import categories
from core.data.keys import fold, level
from core.data.labels import as_text, word_columns
from core.data.reading import listed, quoted
from core.data.step_rows import Applied, area_names, quoted_columns, require, row_keys, row_texts
from core.errors import InputError

MAX_SPREAD = 500
_SMALL = 20
_TOTAL = r"(?:total|jumlah|jml|l ?\+ ?p|both sexes)"


def _area_numbers(table: pd.DataFrame, columns: tuple[str, ...]) -> pd.Series:
    """Case, spaces and prefixes do not part an area."""
    if not columns:
        raise InputError("Choose the columns that say which area a row belongs to.")
    require(table, columns)
    texts = pd.DataFrame({column: categories(as_text(table[column])) for column in columns})
    for column in word_columns(texts):
        names = texts[column].map(lambda text: fold(text) or text, na_action="ignore")
        levels = texts[column].map(lambda text: level(text) or None, na_action="ignore")
        # Kab. Kolaka and Kec. Kolaka stay apart.
        texts[column] = texts[column].mask(levels.groupby(names).transform("nunique") < 2, names)
    return texts.groupby(list(columns), sort=False, dropna=False).ngroup()


def _refuse_nameless(table: pd.DataFrame, columns: tuple[str, ...]) -> None:
    """Such a row may belong to the area above it, whose sum would then be too small."""
    for column in columns:
        if count := int((as_text(table[column]) == "").sum()):
            raise InputError(
                f"{quoted(column)} is empty in {count:,} of the rows. If a name is written once "
                "for several rows, use “Fill names down” first, and otherwise set those rows aside."
            )


def _refuse_totals(table: pd.DataFrame, area: pd.Series, counts: tuple[str, ...]) -> None:
    """An area that lists its own total beside its parts would be counted twice."""
    amounts, sizes = table[list(counts)].fillna(0), area.groupby(area).transform("size")
    is_half = (2 * amounts == amounts.groupby(area).transform("sum")).all(axis=1)
    is_half &= (sizes > 2) & (amounts > 0).any(axis=1)
    named = pd.Series(False, table.index)
    labels = [as_text(table[column]) for column in word_columns(table)]
    if is_half.groupby(area).any().mean() > 0.8:
        # Small counts add up by chance, but not always on the row with one label of its own.
        own = (
            text[is_half].nunique() == 1 and text.isin(text[is_half]).equals(is_half)
            for text in labels
        )
        if any(own) or amounts[is_half].max(axis=1).min() > _SMALL:
            named = is_half
    for text in labels:
        total = text.str.fullmatch(_TOTAL, case=False)
        named |= total & ~total.groupby(area).transform("all")
    if named.any():
        raise InputError(
            f"Some rows are already the total of their area, and would be counted twice: "
            f"{area_names(table, named)}. Set them aside, or keep only them with “Pick one period”."
        )


@dataclass(frozen=True)
class FillDown:
    """A name that is written once holds for the empty cells below it."""

    columns: tuple[str, ...]

    def apply(self, table: pd.DataFrame) -> Applied:
        require(table, self.columns)
        before = table[list(self.columns)]
        after = before.ffill()
        if not (filled := int((after.count() - before.count()).sum())):
            raise InputError("Choose a column that has empty cells below a name.")
        return Applied(
            table.assign(**dict(after.items())),
            f"Filled empty cells of {quoted_columns(self.columns)} from above ({filled:,}).",
        )


@dataclass(frozen=True)
class Spread:
    """Long form to wide: a column for each indicator."""

    areas: tuple[str, ...]
    indicator: str
    value: str

    def apply(self, table: pd.DataFrame) -> Applied:
        require(table, (self.indicator, self.value))
        if self.indicator == self.value or {self.indicator, self.value} & set(self.areas):
            raise InputError("The area, the indicator and the value need different columns.")
        area = _area_numbers(table, self.areas)
        if (row_texts(table, self.areas).str.strip(", ") == "").any():
            _refuse_nameless(table, self.areas)
        names = categories(as_text(table[self.indicator])).fillna("(no indicator)")
        if names.nunique() > MAX_SPREAD:
            raise InputError(
                f"{quoted(self.indicator)} would give {names.nunique():,} columns, more than the "
                f"{MAX_SPREAD} allowed; check that it is the column that names the indicators."
            )
        if (repeated := pd.concat([area, names], axis=1).duplicated()).any():
            twice = row_keys(table.loc[repeated[repeated].groupby(area).head(1).index], self.areas)
            raise InputError(
                f"Some areas have an indicator more than once: {listed(twice)}. Pick one period "
                "first, choose a column that tells them apart, or add up their rows."
            )
        names = names.where(~names.isin(self.areas), names + f" ({self.value})")
        wide = table[self.value].set_axis(pd.MultiIndex.from_arrays([area, names])).unstack()
        first = table[list(self.areas)].groupby(area).first()
        lost = [c for c in table if c not in (*self.areas, self.indicator, self.value)]
        return Applied(
            first.join(wide[names.unique()]).rename_axis(columns=None),
            f"Spread {quoted(self.value)} by {quoted(self.indicator)} into {names.nunique()} "
            f"columns, which gives {len(first):,} rows."
            + (f" Left out {quoted_columns(lost)}." if lost else ""),
        )


@dataclass(frozen=True)
class AddUp:
    areas: tuple[str, ...]
    counts: tuple[str, ...]

    def apply(self, table: pd.DataFrame) -> Applied:
        require(table, self.counts, numbers=True)
        if not self.counts or set(self.counts) & set(self.areas):
            raise InputError("Choose the counts to add up, other than the columns of the area.")
        area = _area_numbers(table, self.areas)
        _refuse_nameless(table, self.areas)
        _refuse_totals(table, area, self.counts)
        groups = table.groupby(area)
        sums = groups[list(self.counts)].sum(skipna=False)
        same = (groups.nunique(dropna=False) <= 1).all()
        kept = [c for c in table if c in self.areas or c in self.counts or same[c]]
        result = groups[kept].first().assign(**dict(sums.items()))
        said = [
            f"Added up {len(table):,} rows into {len(result):,}, by {quoted_columns(self.areas)}."
        ]
        spellings = row_texts(table, self.areas).groupby(groups.ngroup()).unique()
        if merged := [" = ".join(map(quoted, names)) for names in spellings if len(names) > 1]:
            said.append(f"Took as one area: {listed(merged)}.")
        if lost := [column for column in table if column not in kept]:
            said.append(f"Left out {quoted_columns(lost)}, which differ within an area.")
        if (gaps := sums.isna().any(axis=1)).any():
            said.append(f"A sum with a missing part is missing: {area_names(result, gaps)}.")
        return Applied(result, " ".join(said))
