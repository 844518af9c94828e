"""The data before any model: descriptive statistics, correlations and variance inflation.

Each figure uses every row that has the values it needs, so a gap in one column hides no area from
the others.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betainc

from core.data.categories import RARE
from core.data.dataset import Dataset

HIGH_VIF = 10.0
SIGNIFICANCE = 0.05
_EXACT_FIT = 1e-10


@dataclass(frozen=True)
class Contrast:
    """The mean of a response in each category of a predictor, lowest first."""

    predictor: str
    means: pd.Series


@dataclass(frozen=True)
class Overview:
    """One response in brief. `closest` and `contrast` are None unless clearly beyond chance."""

    mean: float
    weighted_mean: float | None
    lowest: float
    highest: float
    highest_areas: list[str]
    closest: str | None
    correlation: float
    contrast: Contrast | None


def descriptive_table(dataset: Dataset) -> pd.DataFrame:
    """The paper's Table 1: a row for each variable, or for each category of one.

    Every area counts once, whatever its size, except in the weighted mean.
    """
    roles = dataset.roles
    role = dict.fromkeys(roles.responses, "Response") | dict.fromkeys(roles.predictors, "Predictor")
    values = dataset.values.drop(columns=dataset.categorical_predictors)
    weighted = {}
    if roles.weight:
        role[roles.weight] = "Weight"
        weighted["Weighted mean"] = _weighted_means(dataset, values.drop(columns=roles.weight))
    numbers = pd.DataFrame(
        {
            "Role": pd.Series(role),
            "Areas": values.count(),
            "Missing": values.isna().sum(),
            "Mean": values.mean(),
            **weighted,
            "Standard deviation": values.std(),
            "Minimum": values.min(),
            "Median": values.median(),
            "Maximum": values.max(),
        },
        index=values.columns,
    )
    counts = [_category_counts(dataset.values[c]) for c in dataset.categorical_predictors]
    return pd.concat([numbers, *counts]).reset_index(names="Variable")


def correlation_table(dataset: Dataset) -> pd.DataFrame:
    """Pearson's r for each pair of variables, with their names as index and columns.

    Two categories count as 0 and 1. More have no order to correlate, and are left out.
    """
    values = dataset.values[dataset.model_numbers]
    indicators = [_indicators(dataset.values[c]) for c in dataset.categorical_predictors]
    values = pd.concat([values, *(i for i in indicators if i.shape[1] == 1)], axis=1)
    return values.corr(min_periods=3).rename_axis(index="Variable")


def vif_table(dataset: Dataset) -> pd.DataFrame:
    """Each predictor's variance inflation factor over the complete rows.

    It is infinite where the other predictors determine one exactly, and NaN for a constant or
    where there are too few rows to tell. For k categories it is the generalised VIF of Fox and
    Monette to the power 1 / (k - 1), which reads on the same scale.
    """
    rows, predictors = dataset.values[dataset.complete], list(dataset.roles.predictors)
    text = dataset.categorical_predictors
    blocks = {c: _indicators(rows[c]) if c in text else rows[[c]] for c in predictors}
    values = pd.concat(blocks, axis=1) if blocks else rows[[]]
    varying = values.loc[:, values.max() > values.min()]
    vif = pd.Series(np.nan, index=predictors)
    if 0 < varying.shape[1] < len(varying):
        centred = (varying - varying.mean()).to_numpy()
        # The triangular factor has the same regressions as the table, in as many rows as columns.
        factor = np.linalg.qr(centred / np.linalg.norm(centred, axis=0)).R
        owners = varying.columns.get_level_values(0)
        for predictor in owners.unique():
            vif[predictor] = _inflation(factor, owners == predictor)
    return vif.rename_axis("Predictor").reset_index(name="VIF")


def overview(dataset: Dataset, response: str) -> Overview:
    """The range of a response, where it peaks, and the predictors most associated with it."""
    values = dataset.values
    outcome, predictors = values[response], values[dataset.numeric_predictors]
    # The best of many predictors is picked, so the level is shared out between them (Bonferroni).
    level = SIGNIFICANCE / max(len(dataset.roles.predictors), 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = predictors.corrwith(outcome).astype(float)
    pairs = predictors[outcome.notna()].count()
    clear = correlations[(_p_value(correlations**2, pairs, 1) < level) & (pairs > 2)]
    closest = None if clear.empty else clear.abs().idxmax()
    weighted = _weighted_means(dataset, values[[response]]) if dataset.roles.weight else {}
    return Overview(
        mean=outcome.mean(),
        weighted_mean=weighted.get(response),
        lowest=outcome.min(),
        highest=outcome.max(),
        highest_areas=dataset.names[outcome == outcome.max()].tolist(),
        closest=closest,
        correlation=clear.get(closest, np.nan),
        contrast=_clearest_contrast(dataset, outcome, level),
    )


def _weighted_means(dataset: Dataset, values: pd.DataFrame) -> pd.Series:
    weights = dataset.values[dataset.roles.weight]
    return values.mul(weights, axis=0).sum() / values.notna().mul(weights, axis=0).sum()


def _category_counts(column: pd.Series) -> pd.DataFrame:
    counts = column.value_counts()
    counts.index = [f"{column.name} = {level}" for level in counts.index]
    rows = {"Role": "Predictor", "Areas": counts, "Missing": column.isna().sum()}
    return pd.DataFrame(rows | {"Share (%)": 100 * counts / counts.sum()})


def _indicators(column: pd.Series) -> pd.DataFrame:
    """0 or 1 for each category that occurs but the commonest, and NaN where it is missing."""
    counts = column.value_counts()
    marks = {f"{column.name} = {c}": column == c for c in counts.index[counts > 0][1:]}
    return pd.DataFrame(marks, column.index, dtype=float).where(column.notna(), axis=0)


def _p_value(explained: ArrayLike, rows: ArrayLike, terms: int) -> np.ndarray:
    """The F test of a least-squares fit that explains this share of the variance."""
    spare = np.maximum(np.subtract(rows, terms + 1), 0)
    return betainc(spare / 2, terms / 2, np.maximum(np.subtract(1, explained), 0))


def _clearest_contrast(dataset: Dataset, outcome: pd.Series, level: float) -> Contrast | None:
    """By one-way analysis of variance, among the categories that are not rare."""
    clearest = None
    for predictor in dataset.categorical_predictors:
        column = dataset.values[predictor]
        kept = outcome[outcome.groupby(column).transform("count") >= RARE].dropna()
        groups = kept.groupby(column[kept.index])
        if groups.ngroups < 2 or kept.nunique() < 2:
            continue
        explained = groups.transform("mean").var() / kept.var()
        if (p_value := float(_p_value(explained, len(kept), groups.ngroups - 1))) < level:
            level, clearest = p_value, Contrast(predictor, groups.mean().sort_values())
    return clearest


def _inflation(factor: np.ndarray, own: np.ndarray) -> float:
    target, others = np.linalg.qr(factor[:, own]).Q, factor[:, ~own]
    residual = target - others @ np.linalg.lstsq(others, target, rcond=_EXACT_FIT)[0]
    unexplained = np.linalg.svdvals(residual) ** 2
    return float(np.exp(-np.log(unexplained).mean())) if unexplained[-1] > _EXACT_FIT else np.inf
