"""The labels and codes that surveys use for “no answer”."""

import re
from collections.abc import Iterable

import pandas as pd

LABEL = re.compile(
    r"missing|refused|dk|(don.?t|do not|not) known?|unknown|not applicable|flagged.*|"
    r"inconsistent|tidak (tahu|menjawab|berlaku|diukur)",
    re.IGNORECASE,
)
_CODE = re.compile(r"9|9+[5-9](\.9+)?|-([1789]|9+[5-9])")
_LESSER = re.compile(r"7+|8+")  # such as “refused”, which is used only beside a code of nines
_LEAST_GAP = 3


def is_code(value: float, low: float, high: float, beside_nine: bool = False) -> bool:
    """Whether a value such as 9, 99 or -1 stands apart from answers that run from low to high."""
    text = f"{value:.15g}"
    apart = value < 0 <= low or value - high >= max(_LEAST_GAP, (high - low) / 2)
    return bool(apart and (_CODE.fullmatch(text) or beside_nine and _LESSER.fullmatch(text)))


def codes_among(numbers: pd.Series) -> list[float]:
    """The values at either end of a column that look like codes, not like answers."""
    distinct = pd.Series(numbers.dropna().unique(), dtype=float).sort_values()
    ends = pd.concat([distinct.head(5), distinct.tail(5)]).unique().tolist()
    negative = [value for value in ends if is_code(value, 0, float("inf"))]
    if distinct.lt(0).sum() > len(negative) or len(distinct) - len(negative) < 3:
        negative = []  # A scale such as -1, 0, 1 or a z-score.
    rest, high = distinct[~distinct.isin(negative)].tolist(), []
    nines = bool(rest and _CODE.fullmatch(f"{rest[-1]:.15g}"))
    for count in range(1, min(5, len(rest) - 2) + 1):
        step = pd.Series(rest[:-count]).diff().median()  # 9 is just the next of 0, 3 and 6
        apart = rest[-count] - rest[-count - 1] >= 2 * step
        if apart and all(
            is_code(value, rest[0], rest[-count - 1], nines) for value in rest[-count:]
        ):
            high = rest[-count:]
    return negative + high


def unanswered(values: Iterable[str]) -> list[str]:
    """Those among a column's categories that are such a label or code."""
    texts = pd.Series(list(values), dtype="str")
    numbers = pd.to_numeric(texts, errors="coerce")
    return texts[numbers.isin(codes_among(numbers)) | texts.map(LABEL.fullmatch).notna()].tolist()
