"""The data before any model: descriptive statistics, correlations and variance inflation.

Each figure uses every row that has the values it needs, so a gap in one column hides no area from
the others.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betainc

from core.data.dataset import Dataset

HIGH_VIF = 10.0
_SIGNIFICANCE = 0.05
_EXACT_FIT = 1e-10


@dataclass(frozen=True)
class Overview:
    """One response in brief. `closest` is None unless a correlation is clearly beyond chance."""

    mean: float
    lowest: float
    highest: float
    highest_areas: list[str]
    closest: str | None
    correlation: float


def model_values(dataset: Dataset) -> pd.DataFrame:
    """The responses and predictors of every row as floats, NaN where missing."""
    values = dataset.table[dataset.roles.model_columns].astype(float)
    return values.where(np.isfinite(values))


def descriptive_table(dataset: Dataset) -> pd.DataFrame:
    """The paper's Table 1, one row for each variable. Every area counts once, whatever its size."""
    values, roles = model_values(dataset), dataset.roles
    table = pd.DataFrame(
        {
            "Role": ["Response"] * len(roles.responses) + ["Predictor"] * len(roles.predictors),
            "Areas": values.count(),
            "Missing": values.isna().sum(),
            "Mean": values.mean(),
            "Standard deviation": values.std(),
            "Minimum": values.min(),
            "Median": values.median(),
            "Maximum": values.max(),
        }
    )
    return table.reset_index(names="Variable")


def correlation_table(dataset: Dataset) -> pd.DataFrame:
    """Pearson's r for each pair of variables, with their names as index and columns."""
    return model_values(dataset).corr(min_periods=3).rename_axis(index="Variable")


def vif_table(dataset: Dataset) -> pd.DataFrame:
    """Each predictor's variance inflation factor over the complete rows.

    It is infinite where the other predictors determine one exactly, and NaN for a constant or
    where there are too few rows to tell.
    """
    values = model_values(dataset).loc[dataset.complete, list(dataset.roles.predictors)]
    varying = values.loc[:, values.max() > values.min()]
    vif = pd.Series(np.nan, index=values.columns)
    if 0 < varying.shape[1] < len(varying):
        centred = (varying - varying.mean()).to_numpy()
        # The triangular factor has the same regressions as the table, in as many rows as columns.
        factor = np.linalg.qr(centred / np.linalg.norm(centred, axis=0)).R
        vif[varying.columns] = [_inflation(factor, column) for column in range(len(factor))]
    return vif.rename_axis("Predictor").reset_index(name="VIF")


def overview(dataset: Dataset, response: str) -> Overview:
    """The range of a response, where it peaks, and the predictor most correlated with it."""
    values = model_values(dataset)
    outcome, predictors = values[response], values[list(dataset.roles.predictors)]
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = predictors.corrwith(outcome)
    pairs = predictors[outcome.notna()].count()
    p_values = betainc((pairs - 2).clip(lower=0) / 2, 0.5, (1 - correlations**2).clip(lower=0))
    # The best of many predictors is picked, so the level is shared out between them (Bonferroni).
    clear = correlations[(p_values < _SIGNIFICANCE / len(correlations)) & (pairs > 2)]
    closest = None if clear.empty else clear.abs().idxmax()
    return Overview(
        mean=outcome.mean(),
        lowest=outcome.min(),
        highest=outcome.max(),
        highest_areas=dataset.names[outcome == outcome.max()].tolist(),
        closest=closest,
        correlation=clear.get(closest, np.nan),
    )


def _inflation(factor: np.ndarray, column: int) -> float:
    target, others = factor[:, column], np.delete(factor, column, axis=1)
    residual = target - others @ np.linalg.lstsq(others, target, rcond=_EXACT_FIT)[0]
    unexplained = float(residual @ residual)
    return 1 / unexplained if unexplained > _EXACT_FIT else np.inf
