"""Percentages, and the counts in the same table that they were worked out from."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.data.suitability import is_no_measure, is_outcome, numeric_columns, words_of

_PERCENT = re.compile(
    r"%|\b(persen(tase)?|prosentase|percent(age)?|pct|prevalen(si|ce)|cakupan|coverage)\b"
)
_SCALES = (1.0, 10.0, 100.0, 0.1, 0.01)  # a lost decimal mark, or a proportion
_AGREEING = 0.6
_ROWS_TRIED, _COUNTS_TRIED = 100, 40


def percent_columns(table: pd.DataFrame) -> list[str]:
    return [column for column in numeric_columns(table) if _PERCENT.search(words_of(column))]


def count_columns(table: pd.DataFrame) -> list[str]:
    """Whole numbers that are neither percentages nor row numbers."""
    percents = percent_columns(table)
    return [
        column
        for column in numeric_columns(table)
        if column not in percents
        and (table[column].dropna() % 1 == 0).all()
        and not is_no_measure(table[column])
    ]


def counts_outcomes(table: pd.DataFrame) -> bool:
    """Whether the table counts children by nutritional status, as one large such column shows."""
    return any(is_outcome(c) and table[c].median() > 100 for c in count_columns(table))


@dataclass(frozen=True)
class Quotient:
    """In most rows, `percent` is `scale` times 100 × numerator / denominator."""

    percent: str
    numerator: str
    denominator: str
    scale: float

    def from_counts(self, table: pd.DataFrame) -> pd.Series:
        below = table[self.denominator]
        return 100 * table[self.numerator] / below.where(below > 0)

    def disagrees(self, table: pd.DataFrame) -> pd.Series:
        """Rows that are off by more than rounding, once the common scale is allowed for."""
        stored = table[self.percent]
        return (stored - self.scale * self.from_counts(table)).abs() > _last_digit(stored)


def _last_digit(values: pd.Series) -> float:
    known = values.dropna().to_numpy(dtype=float)
    decimals = next((d for d in range(3) if np.allclose(known, known.round(d), rtol=0)), 3)
    return 1.001 * 10.0**-decimals


def quotients(table: pd.DataFrame) -> list[Quotient]:
    """For each percentage, the pair of counts that gives it, judged by the values alone."""
    counts, found = count_columns(table)[:_COUNTS_TRIED], []
    for percent in percent_columns(table) if len(counts) > 1 else ():
        # Values within a few steps of zero would agree with any small quotient.
        digit = _last_digit(table[percent])
        rows = table.loc[table[percent] > 4 * digit, [percent, *counts]].head(_ROWS_TRIED)
        if len(rows) < 4:
            continue
        stored, values = rows[percent].to_numpy(dtype=float), rows[counts].to_numpy(dtype=float).T
        ratios = 100 * values[:, None] / np.where(values > 0, values, np.nan)
        ratios[np.diag_indices(len(counts))] = np.nan
        errors = np.abs(np.multiply.outer(_SCALES, ratios) - stored) / digit
        agreeing = (errors <= 1).mean(axis=-1)
        best = np.unravel_index((agreeing + (errors <= 0.5).mean(axis=-1)).argmax(), agreeing.shape)
        if agreeing[best] >= _AGREEING:
            found.append(Quotient(percent, counts[best[1]], counts[best[2]], _SCALES[best[0]]))
    return found
