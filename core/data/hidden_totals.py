"""Point out a first or last row that sums up the others without being called a total."""

import numpy as np
import pandas as pd

from core.data.reading import quoted

_WHOLE = (
    r"kab(?:upaten)?\.?(?: ?/ ?kota)?|kota|kecamatan|prov(?:insi|ince)?|district|state|region|"
    r"country|na[st]ional|indonesia|(?:all|semua|seluruh)(?: \w+)?|overall|keseluruhan|mean|sum"
)
_LEVEL = r"(?:kab(?:upaten)?|prov(?:insi|ince)?)\b.*"
_SUM = (
    "Row {line} ({label}) equals the sum of the other rows, so it looks like a total; it was "
    "kept, and should be set aside if it is one."
)
_MIDDLE = (
    "Row {line} ({label}) has a general name and lies amid the other rows, so it looks like "
    "their total; it was kept, and should be set aside if it is one."
)


def hidden_totals(data: pd.DataFrame, lines: pd.Index) -> list[str]:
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
        if sums.sum() > 1 or (sums & (own > 20)).any():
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
