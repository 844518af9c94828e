"""Numbers put into the classes of a legend."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from core.analysis.map_style import BREAKS, PREVALENCE, MapStyle
from core.data.counts import count_columns
from core.data.suitability import words_of

CLASSES = 5
PREVALENCE_LIMITS = {"stunting": (2.5, 10, 20, 30), "wasting": (2.5, 5, 10, 15)}
PREVALENCE_NAMES = ("Very low", "Low", "Medium", "High", "Very high")
# Any further word, such as "severe" or "change", may make it a measure that the classes do not fit.
_PLAIN_PREVALENCE = re.compile(
    r"%|prevalen\w+|pre?v|per[cs]ent\w*|pct|rate|angka|child\w*|balita|anak|under|five|u|\d+|years?"
    r"|months?|tahun|of|in|who|are|among|height|weight|for|age|[tpb]b|total|ssgi|ski|nfhs|dhs|y"
)
_INDONESIAN = {
    "stunting": r"pendek (dan )?sangat pendek|sangat pendek (dan )?pendek"
    r"|balita pendek(?! (dan|sangat))",
    "wasting": r"kurus (dan )?sangat kurus|sangat kurus (dan )?kurus|balita kurus(?! (dan|sangat))"
    r"|gizi (kurang (dan )?(gizi )?buruk|buruk (dan )?(gizi )?kurang)(?= bb [tp]b)",
}
_RELATIVE = "the colours rank these areas against each other, not against a standard."
_METHOD_NOTES = {
    "quantile": f"The classes are quantiles: {_RELATIVE}",
    "equal": f"The classes are equal steps: {_RELATIVE}",
    "natural": f"The classes are natural breaks: {_RELATIVE}",
}
_MOST_FOR_JENKS = 1000  # its work grows with the square of the count


@dataclass(frozen=True)
class Classes:
    """A value on one of the `limits` belongs to the class above."""

    limits: Sequence[float]
    labels: Sequence[str]
    note: str = ""
    scale: str = "YlGnBu"

    def of(self, numbers: np.ndarray) -> np.ndarray:
        """Each number's class, or -1 for none."""
        found = np.searchsorted(self.limits, numbers, side="right")
        return np.where(np.isfinite(numbers), found, -1)


def ranges(limits: Sequence[float], names: Sequence[str] = ()) -> list[str]:
    """The label of each class between these limits."""
    written = _written(limits)
    between = [f"{low} to under {high}" for low, high in pairwise(written)]
    labels = [f"Under {written[0]}", *between, f"{written[-1]} or more"]
    if not names:
        return labels
    return [f"{name}: {label.lower()}" for name, label in zip(names, labels, strict=True)]


def prevalence_kind(column: pd.Series) -> str | None:
    """Stunting or wasting, if the header names just that and the values are percentages."""
    words = words_of(column.name)
    for kind, phrase in _INDONESIAN.items():
        words = re.sub(phrase, kind, words)
    rest = [w for w in words.split() if not _PLAIN_PREVALENCE.fullmatch(w)]
    kinds = {re.sub("ed$", "ing", word) for word in rest}
    if len(kinds) != 1 or not kinds <= set(PREVALENCE_LIMITS) or column.dtype.kind not in "iuf":
        return None
    values = column.dropna()
    in_percent = len(values) and values.min() >= 0 and 1 < values.max() <= 100
    return kinds.pop() if in_percent and not count_columns(column.to_frame()) else None


def methods_for(*columns: pd.Series) -> tuple[str, ...]:
    """The ways of making classes that suit all of these columns."""
    return (PREVALENCE, *BREAKS) if all(map(prevalence_kind, columns)) else tuple(BREAKS)


def column_classes(column: pd.Series, numbers: np.ndarray, style: MapStyle) -> Classes:
    """Classes for `numbers`, which are in the unit of `column`."""
    if style.prevalence and (kind := prevalence_kind(column)):
        limits = PREVALENCE_LIMITS[kind]
        note = f"The classes are the WHO/UNICEF prevalence thresholds for {kind}, in percent."
        return Classes(limits, ranges(limits, PREVALENCE_NAMES), note, "OrRd")
    return classify(numbers, style.breaks)


def classify(numbers: np.ndarray, method: str = "quantile", count: int = CLASSES) -> Classes:
    """Limits are rounded before they are applied, so that the legend states them exactly."""
    numbers = numbers[np.isfinite(numbers)]
    distinct = np.unique(numbers)
    if len(distinct) <= count:
        return Classes(list(distinct[1:]), _written(distinct))
    shares = np.arange(1, count) / count
    if method == "natural":
        limits = _natural_limits(numbers, distinct, count)
    else:
        cuts = np.quantile(distinct[[0, -1]] if method == "equal" else numbers, shares)
        if len({distinct[0], *cuts}) < count:
            # Quantiles of the distinct values keep the classes apart where many share one value.
            cuts = np.quantile(distinct, shares)
        decimals = 1 - int(np.floor(np.log10(np.diff([distinct[0], *cuts]).min())))
        limits = [round(float(cut), decimals) for cut in cuts]
    return Classes(limits, ranges(limits), _METHOD_NOTES[method])


def _natural_limits(numbers: np.ndarray, distinct: np.ndarray, count: int) -> list[float]:
    """Fisher's exact optimum, which needs no random start, with a short number in each gap."""
    from mapclassify import FisherJenks

    shares = np.linspace(0, 1, min(len(numbers), _MOST_FOR_JENKS))
    kept = np.quantile(numbers, shares, method="nearest")
    if len(np.unique(kept)) <= count:
        kept = distinct
    # The library sums squares in single precision, so it gets standard scores.
    scores = (kept - kept.mean()) / kept.std()
    tops = kept[np.abs(scores[:, None] - FisherJenks(scores, count).bins[:-1]).argmin(axis=0)]
    limits = []
    for top in np.unique(tops[tops < distinct[-1]]).tolist():
        above = float(distinct[distinct > top][0])
        short = (float(f"{(top + above) / 2:.{digits}g}") for digits in range(1, 16))
        limits.append(next((limit for limit in short if top < limit <= above), above))
    return limits


def _written(numbers: Sequence[float] | np.ndarray) -> list[str]:
    """Numbers without the noise of binary fractions, unless that alone tells them apart."""
    short = [f"{number:,.12g}" for number in numbers]
    return short if len(set(short)) == len(short) else [f"{number:,}" for number in numbers]
