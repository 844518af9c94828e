"""Rows that sum up others without being called totals."""

from collections import Counter

import numpy as np
import pandas as pd

from core.data.keys import is_running_number
from core.data.reading import quoted

_WHOLE = (
    r"kab(?:upaten)?\.?(?: ?/ ?kota)?|kota|kecamatan|prov(?:insi|ince)?|district|state|region|"
    r"country|na[st]ional|indonesia|(?:all|semua|seluruh)(?: \w+)?|overall|keseluruhan|mean|sum"
)
_LEVEL = r"(?:kab(?:upaten)?|prov(?:insi|ince)?)\b.*"
_MOST_ROWS = 200_000  # A longer table lists households.
_ROUNDING, _SMALL = 1e-9, 20
_SUM = (
    "Row {line} ({label}) is about the sum of the other rows, so it looks like a total; it was "
    "kept, and should be set aside if it is one."
)
_MIDDLE = (
    "Row {line} ({label}) has a general name and lies amid the other rows, so it looks like "
    "their total; it was kept, and should be set aside if it is one."
)


def sum_rows(data: pd.DataFrame) -> np.ndarray:
    """Positions of the rows that equal the sum of all others, or each of the rows of its block."""
    last, none = len(data) - 1, np.array([], dtype=int)
    if not 3 <= last < _MOST_ROWS:
        return none
    numbers = (c for _, c in data.select_dtypes("number").items() if not is_running_number(c))
    columns = (c.to_numpy(dtype=float, na_value=0.0) for c in numbers if c.nunique() > 1)
    counts = [column for column in columns if column.min() >= 0 and not (column % 1).any()]
    votes, large = Counter[tuple[int, ...]](), set()
    for column in counts:
        for heads in (_heads(column), [last - row for row in _heads(column[::-1])][::-1]):
            votes[tuple(heads)] += 1
            # Small whole numbers add up by chance.
            if heads and column[heads].min() > _SMALL:
                large.add(tuple(heads))
    sure = [rows for rows in large if votes[rows] > len(counts) / 2]
    rows = np.array(max(sorted(sure), key=len, default=()), dtype=int)
    # In a long table, a sum such as “Stunting” beside “Pendek” is an indicator of its own.
    names = (c for _, c in data.select_dtypes("str").items() if c.nunique() > len(data) / 2)
    return rows if len(rows) == 1 or any(c.iloc[rows].dropna().is_unique for c in names) else none


def _heads(values: np.ndarray) -> list[int]:
    """The blocks' first rows, if the column is all blocks that begin with their own sum."""
    running, row = values.cumsum(), 0
    heads: list[int] = []
    while row < len(values):
        end = int(np.searchsorted(running, running[row] + values[row] * (1 + _ROUNDING), "right"))
        if not values[row] or running[end - 1] - running[row] < values[row] * (1 - _ROUNDING):
            return []
        heads.append(row)
        row = end
    # Pairs of equal rows are repeats rather than sums.
    return heads if np.count_nonzero(values) >= 3 * len(heads) else []


def hidden_totals(data: pd.DataFrame, lines: pd.Index) -> list[str]:
    """A sentence on a first or last row that may stand for all the others."""
    numbers, words = data.select_dtypes("number"), data.select_dtypes("str")
    if len(data) < 4 or numbers.empty:
        return []
    notes = []
    for row in (0, len(data) - 1):
        own = numbers.iloc[row]
        others = numbers.iloc[1:] if row == 0 else numbers.iloc[:-1]
        low, high = others.min(), others.max()
        sums = np.isclose(own, others.sum(), rtol=1e-3) & (own > high) & (low >= 0)
        amid = (own >= low) & (own <= high)
        if (sums | amid).sum() <= own.count() / 2:
            continue
        label = quoted(" ".join(words.iloc[row].dropna()) or "no name")
        # Among small whole numbers, one column adds up by chance.
        if sums.sum() > 1 or (sums & (own > _SMALL)).any():
            notes.append(_SUM.format(line=lines[row], label=label))
        elif any(_is_general(names, row) for _, names in words.items()):
            notes.append(_MIDDLE.format(line=lines[row], label=label))
    return notes


def _is_general(names: pd.Series, row: int) -> bool:
    """In a column of names, the only one that is blank or of a higher level."""
    if names.head(1000).nunique() <= min(len(names), 1000) / 2:
        return False
    tests = (names.isna(), *(names.str.fullmatch(f"(?:{p})", case=False) for p in (_WHOLE, _LEVEL)))
    return any(test.iloc[row] and test.sum() == 1 for test in tests)
