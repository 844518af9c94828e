"""The quality report. Problems are reported, never corrected."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.data.categories import RARE
from core.data.counts import count_columns, counts_outcomes, percent_columns, quotients
from core.data.dataset import Dataset
from core.data.keys import is_running_number
from core.data.labels import as_text, is_code_header
from core.data.reading import listed, quoted
from core.data.suitability import (
    is_head_count,
    is_outcome,
    numeric_columns,
    unsuitable_predictors,
)

_FAR = 5  # Widths of the middle 80% of values beyond which a value looks like a typing slip.
_FEW_ROWS = 30  # Below this, a slip widens the middle 80% itself.
_FAR_DEVIATIONS = 20  # The same distance in median absolute deviations, for normal values.
_DOMINANT = 0.25  # One area's share of all the weight, if also many times an even share.
_SWING = 0.4  # The change in a correlation that one area should not be able to make.
_AREAS_NAMED = 6
# The kinds of problem that mean a number is probably wrong.
GRAVE = (
    "Duplicate keys",
    "Percentage and counts",
    "Numerator and denominator",
    "Impossible",
    "Outlier",
)
_TWINS = 0.95
_MANY_CHILDREN = 20


class Problem(NamedTuple):
    kind: str
    sentence: str


def data_problems(dataset: Dataset) -> list[Problem]:
    """Everything that could mislead, with wrong numbers before mere drawbacks."""
    checks = (
        _duplicate_keys,
        _against_counts,
        _impossible_counts,
        _out_of_range,
        _outliers,
        _swings,
        _missing,
        _poor_predictors,
        _rare_categories,
        _dominant_weight,
    )
    return [problem for check in checks for problem in check(dataset)]


def _where(dataset: Dataset, rows: pd.Series, wording: str, *columns: pd.Series) -> str:
    """The first few areas among `rows`, each with its values."""
    shown = rows[rows].index[:_AREAS_NAMED]
    values = zip(*(column[shown] for column in columns), strict=True)
    areas = (
        f"{n} ({wording.format(*v)})" for n, v in zip(dataset.names[shown], values, strict=True)
    )
    return listed(areas, int(rows.sum()), _AREAS_NAMED)


def _duplicate_keys(dataset: Dataset) -> Iterator[Problem]:
    table, key = dataset.table, dataset.roles.key
    if key and is_running_number(table[key]):  # it numbers rows, so it tells no two areas apart
        key = dataset.roles.name
    if key:
        keys = as_text(table[key])
        unplaced = (keys != "") & (dataset.polygon < 0)  # those on the map were told apart
        if len(repeated := keys[keys.duplicated(keep=False) & unplaced].unique()):
            yield Problem(
                "Duplicate keys",
                f"Several rows share a value of {quoted(key)}, and each counts as an area of its "
                f"own: {listed(repeated)}.",
            )
    for column in (c for c in table if c != key and is_code_header(c)):
        codes = as_text(table[column].dropna())
        repeated = codes[codes.duplicated()].unique()
        if len(repeated) and codes.nunique() > 0.75 * len(table):
            yield Problem(
                "Repeated codes",
                f"{quoted(column)} gives most rows a code of their own, but uses these more than "
                f"once: {listed(repeated)}.",
            )


def _against_counts(dataset: Dataset) -> Iterator[Problem]:
    table = dataset.table
    for found in quotients(table):
        stored, right = table[found.percent], found.from_counts(table)
        percent = quoted(found.percent)
        counts = f"{quoted(found.numerator)} over {quoted(found.denominator)}"
        if found.scale != 1:
            first = pd.Series(table.index == (stored > 0).idxmax())
            example = _where(dataset, first, "{:g}, not {:.1f}", stored, right)
            yield Problem(
                "Percentage and counts",
                f"{percent} is {found.scale:g} times the percentage that {counts} gives, as in "
                f"{example}; rescale it by {1 / found.scale:g}, or make the rate from the counts.",
            )
        if (off := found.disagrees(table)).any():
            areas = _where(dataset, off, "{:g}; the counts give {:.1f}", stored, right)
            yield Problem("Percentage and counts", f"{percent} disagrees with {counts} in {areas}.")


def _impossible_counts(dataset: Dataset) -> Iterator[Problem]:
    table = dataset.table
    pairs = {q.numerator: q.denominator for q in quotients(table)}
    counts = count_columns(table)
    if measured := [column for column in counts if is_head_count(table[column])]:
        widest = table[measured].sum().idxmax()
        pairs = {column: widest for column in counts if is_outcome(column)} | pairs
    for numerator, denominator in pairs.items():
        above, below = table[numerator], table[denominator]
        wrong = above > below
        if is_outcome(numerator):  # coverage can be complete, but malnutrition never is
            wrong |= (above == below) & (below >= _MANY_CHILDREN)
        if wrong.any():
            yield Problem(
                "Numerator and denominator",
                f"{quoted(numerator)} is as large as {quoted(denominator)}, or larger, in "
                f"{_where(dataset, wrong, '{:,.0f} of {:,.0f}', above, below)}.",
            )


def _out_of_range(dataset: Dataset) -> Iterator[Problem]:
    table, percents = dataset.table, percent_columns(dataset.table)
    counts = count_columns(table)
    outcomes = [c for c in numeric_columns(table) if is_outcome(c) and c not in counts]
    for column in dict.fromkeys([*dataset.model_numbers, *percents, *outcomes]):
        values, name = table[column], quoted(column)
        # Mean z-scores are negative, and counts of children run past 100.
        outcome = is_outcome(column) and values.median() >= 0
        is_rate = column in percents or outcome and (column in outcomes or values.median() <= 100)
        if (negative := values < 0).any() and (is_rate or outcome or values.quantile(0.1) >= 0):
            areas = _where(dataset, negative, "{:g}", values)
            yield Problem("Negative", f"{name} has negative values, which were kept: {areas}.")
        like_one = values.min() >= 0 and values.median() <= 100 and values.max() <= 300
        if outcome and column in counts and counts_outcomes(table):
            continue
        if (over := values > 100).any() and (is_rate or like_one):
            areas = _where(dataset, over, "{:g}", values)
            if is_outcome(column):
                yield Problem(
                    "Impossible", f"No prevalence is above 100%, but {name} is in {areas}."
                )
            else:
                yield Problem(
                    "Above 100%",
                    f"{name} is above 100 in {areas}. Coverage can be, where its target is an "
                    "estimate, so the values were kept.",
                )


def _outliers(dataset: Dataset) -> Iterator[Problem]:
    for column in dataset.model_numbers:
        values = dataset.table[column]
        low, high = values.quantile([0.1, 0.9])
        reach = _FAR * (high - low) or np.inf
        far = (values > high + reach) | (values < low - reach) & (low < 0)
        if values.count() < _FEW_ROWS:
            off = values - values.median()
            reach = _FAR_DEVIATIONS * off.abs().median() or np.inf
            far |= (off > reach) | (off < -reach) & (values < 0)
        if far.any():
            yield Problem(
                "Outlier",
                f"{quoted(column)} has values far from the rest, which were kept; check them: "
                f"{_where(dataset, far, '{:g}', values)}.",
            )


def _swings(dataset: Dataset) -> Iterator[Problem]:
    """Areas that alone make or reverse a correlation with a response, each at its worst."""
    found = []
    for first, second in combinations(dataset.model_numbers, 2):
        pair = dataset.values[[first, second]].dropna()
        if first not in dataset.roles.responses or len(pair) < 8:
            continue
        a, b = (pair - pair.mean()).to_numpy().T
        share = len(pair) / (len(pair) - 1)
        with np.errstate(invalid="ignore", divide="ignore"):
            whole = a @ b / np.sqrt(a @ a * (b @ b))
            spreads = (a @ a - share * a * a) * (b @ b - share * b * b)
            without = (a @ b - share * a * b) / np.sqrt(spreads)
        swing = np.nan_to_num(np.abs(without - whole), posinf=0.0)
        if swing.max() >= _SWING:
            area = dataset.names[pair.index[swing.argmax()]]
            sentence = (
                f"{area} alone turns the correlation of {quoted(first)} and {quoted(second)} from "
                f"{without[swing.argmax()]:+.2f} into {whole:+.2f}; check that row."
            )
            found.append((swing.max(), area, sentence))
    for sentence in {area: sentence for _, area, sentence in sorted(found)}.values():
        yield Problem("Outlier", sentence)


def _missing(dataset: Dataset) -> Iterator[Problem]:
    gaps = dataset.values.isna().sum()
    if counts := [f"{quoted(column)} ({count:,})" for column, count in gaps[gaps > 0].items()]:
        yield Problem(
            "Missing values",
            f"{len(dataset.left_out):,} of {len(dataset.table):,} rows are left out of the models "
            f"for gaps in {listed(counts)}.",
        )


def _poor_predictors(dataset: Dataset) -> Iterator[Problem]:
    table, roles = dataset.table, dataset.roles
    unsuitable = unsuitable_predictors(table, roles.responses)
    yield from (Problem("Predictor", unsuitable[c]) for c in roles.predictors if c in unsuitable)
    correlations = table[dataset.numeric_predictors].corr(min_periods=10)
    for first, second in combinations(dataset.numeric_predictors, 2):
        if abs(r := correlations.loc[first, second]) >= _TWINS:
            yield Problem(
                "Collinear",
                f"{quoted(first)} and {quoted(second)} are nearly the same (r = {r:.2f}), so a "
                "model cannot tell which matters; keep one.",
            )
    unused = [column for column in numeric_columns(table) if column not in roles.predictors]
    if constant := [quoted(column) for column in unused if table[column].nunique() == 1]:
        yield Problem("Constant", f"Every row has the same value in {listed(constant)}.")


def _rare_categories(dataset: Dataset) -> list[Problem]:
    problems = []
    for column in dataset.categorical_predictors:
        counts = dataset.values.loc[dataset.complete, column].value_counts()
        if rare := [f"{quoted(level)} ({n})" for level, n in counts[counts < RARE].items()]:
            sentence = (
                f"{quoted(column)} has categories with fewer than {RARE} usable areas, too few to "
                f"learn from; check their spelling or merge them: {listed(rare)}."
            )
            problems.append(Problem("Rare categories", sentence))
    return problems


def _dominant_weight(dataset: Dataset) -> list[Problem]:
    if dataset.weights is None or dataset.roles.weight is None:
        return []
    weights = dataset.weights[dataset.complete]
    share = weights.max() / weights.sum()
    if share < max(_DOMINANT, _FAR / len(weights)):
        return []
    area = dataset.names[dataset.complete].iloc[weights.argmax()]
    sentence = (
        f"{area} has {share:.0%} of all the weight in {quoted(dataset.roles.weight)}, so the "
        "models will lean on that one area; check its value."
    )
    return [Problem("Weight", sentence)]
