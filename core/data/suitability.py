"""Which columns would make poor predictors, and why."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.categories import categories, category_columns
from core.data.keys import is_running_number
from core.data.labels import header_words
from core.data.reading import quoted

# These are matched against a header's words, joined by single spaces.
OUTCOMES = (
    re.compile(r"stunt|\bpendek\b|\b[tp]b u\b|height for age"),
    re.compile(r"wast(ing|ed)|\bkurus\b|\bbb [tp]b\b|weight for height|gizi (kurang|buruk)"),
)
_UNDERWEIGHT = re.compile(r"under ?weight|\bbb (u|kurang)\b|berat badan kurang|weight for age")
_OF_ADULTS = re.compile(r"\b(wom[ae]n|mothers?|maternal|men|adults?|ibu|bumil|wus)\b")
_BOOKKEEPING = re.compile(
    r"(no|nomor|nr|year|tahun|lat|latitude|lon|long|longitude)|.*\b(rank|ranking|peringkat)\b.*"
)
_COMPOSITE = re.compile(
    r"\b((?<!mass )index|indeks(?! massa)|score|skor|composite|komposit|priority|prioritas)\b"
)
_HEAD_COUNT = re.compile(
    r"(?:(?:n|no|num|number|total|jumlah|jml|of|yang|yg|children|child|balita|anak|under|five|5|u"
    r"|measured|weighed|surveyed|examined|diukur|ditimbang|sample|sampel|size|besar|ukuran"
    r"|tinggi|berat|badan|denominator|sasaran|unweighted|\d{4})(?: |$))+"
)
_COUNTED = re.compile(r"^n\b|child|balita|anak|measured|diukur|ditimbang|samp|denominator|sasaran")
_RESTATES = 0.8  # The share of a column's variance that the responses, or an index, explain.
_DETERMINED = 0.9  # The share that the other candidates explain: a VIF of 10.
_MOSTLY_PRESENT = 0.8
_ROWS_TO_TELL = 10


@lru_cache(maxsize=4096)
def words_of(column: object) -> str:
    return " ".join(header_words(str(column)))


def numeric_columns(table: pd.DataFrame) -> list[str]:
    return [column for column in table if is_numeric_dtype(table[column])]


def is_no_measure(column: pd.Series) -> bool:
    counts_rows = is_running_number(column) and column.is_monotonic_increasing
    return bool(
        column.nunique() < 2 or counts_rows or _BOOKKEEPING.fullmatch(words_of(column.name))
    )


def is_outcome(column: str) -> bool:
    """Whether a header names stunting, wasting or underweight in children."""
    words = words_of(column)
    return any(o.search(words) for o in (_UNDERWEIGHT, *OUTCOMES)) and not _OF_ADULTS.search(words)


def is_head_count(column: pd.Series) -> bool:
    """Whether a column of numbers looks like the number of children measured in each area."""
    words = words_of(column.name)
    named = _HEAD_COUNT.fullmatch(words) and _COUNTED.search(words)
    return bool(named and (column.dropna() % 1 == 0).all())


def unsuitable_predictors(table: pd.DataFrame, responses: tuple[str, ...]) -> dict[str, str]:
    """The columns that would make poor predictors, each with a sentence that says why."""
    numbers = [column for column in numeric_columns(table) if column not in responses]
    reasons = {c: _drawback(table, c, responses) for c in [*numbers, *category_columns(table)]}
    reasons |= dict.fromkeys(
        _determined(table[[column for column in numbers if not reasons[column]]]),
        "{column} is nearly determined by the other columns, as an index made from them would be.",
    )
    return {c: reason.format(column=quoted(c)) for c, reason in reasons.items() if reason}


def _drawback(table: pd.DataFrame, column: str, responses: tuple[str, ...]) -> str | None:
    words, values = words_of(column), table[column]
    numeric = is_numeric_dtype(values)
    restates = _follows if numeric else _grades_a_response
    if values.nunique() < 2:
        return "{column} has the same value in every row, so it can explain nothing."
    if numeric and is_no_measure(values):
        return "{column} looks like a row number, rank, year or position, not a measurement."
    if numeric and is_head_count(values):
        return "{column} looks like a count of children, which suits a weight, not a predictor."
    if any(map(is_outcome, responses)) and is_outcome(column) or restates(table, column, responses):
        return "{column} nearly restates a response, so it would hide the other predictors."
    if _COMPOSITE.search(words):
        return "{column} looks like an index, which misleads if it was made from a response."
    indices = (c for c in table if c not in responses and _COMPOSITE.search(words_of(c)))
    if numeric and any(
        is_numeric_dtype(table[c]) and _follows(table, column, (c,)) for c in indices
    ):
        return "{column} nearly repeats an index, which misleads if it was made from a response."
    if values.notna().mean() < _MOSTLY_PRESENT:
        return "{column} is missing in many rows, all of which the model would leave out."
    return None


def _follows(table: pd.DataFrame, column: str, others: tuple[str, ...]) -> bool:
    values = table[[column, *others]].dropna().to_numpy(dtype=float)
    if len(values) < _ROWS_TO_TELL or np.ptp(values[:, 0]) == 0:
        return False
    values = values - values.mean(axis=0)
    target, basis = values[:, 0], values[:, 1:]
    residual = target - basis @ np.linalg.lstsq(basis, target)[0]
    return bool(1 - residual @ residual / (target @ target) > _RESTATES)


def _grades_a_response(table: pd.DataFrame, column: str, responses: tuple[str, ...]) -> bool:
    """Whether the categories are bands of a response, such as low, medium and high."""
    if len(table) < _ROWS_TO_TELL:
        return False
    for response in responses:
        ranges = table[response].groupby(categories(table[column])).agg(["min", "max"])
        edges = ranges.dropna().sort_values(["min", "max"]).to_numpy().ravel()
        if len(edges) > 2 and (np.diff(edges) >= 0).all():
            return True
    return False


def _determined(candidates: pd.DataFrame) -> list[str]:
    """The columns to set aside, most determined first, until the rest stand on their own.

    The responses take no part, or a strong predictor would count as determined by them.
    """
    values = candidates.dropna()
    values = values.loc[:, values.max() > values.min()]
    rows, count = values.shape
    if count < 2 or rows < max(3 * count, 2 * _ROWS_TO_TELL):
        return []
    # The small ridge singles out an exact sum from its parts.
    precision = np.linalg.inv(np.corrcoef(values.to_numpy(dtype=float).T) + 1e-6 * np.eye(count))
    found: list[str] = []
    while True:
        worst = int(precision.diagonal().argmax())
        unexplained = (rows - 1) / (rows - count + len(found)) / precision[worst, worst]
        if 1 - unexplained <= _DETERMINED:
            return found
        found.append(values.columns[worst])
        precision -= np.outer(precision[worst], precision[worst]) / precision[worst, worst]
