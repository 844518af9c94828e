"""Household rows boiled down to small tables, so that nothing later needs the rows."""

from itertools import combinations

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy import stats
from scipy.stats.contingency import association

from core.analysis.describe import vif_table
from core.data.dataset import Dataset, Roles
from core.household.coding import MISSING
from core.household.inference import Survey
from core.household.logistic import Outcomes, Regression

THRESHOLDS = np.arange(1, 100) / 100
BANDS = 5
CALIBRATION_GROUPS = 10
ROC_POINTS = 200
VIF_CELLS = 4_000_000
BEND_LEVEL, LEAST_BEND = 0.01, 0.2  # a p-value, and a distance from the line in log odds


def banded(column: pd.Series) -> pd.Series:
    """Categories as they are, and numbers in bands of about equal size."""
    if not is_numeric_dtype(column):
        return column
    if column.nunique() <= BANDS:
        return column.astype("category").cat.rename_categories("{:.15g}".format)
    limits = column.quantile(np.arange(1, BANDS) / BANDS, interpolation="lower").unique()
    band = pd.cut(column, [-np.inf, *limits, np.inf]).cat.remove_unused_categories()
    ends = column.groupby(band).agg(["min", "max"]).to_numpy()
    names = [" to ".join(dict.fromkeys(f"{end:,.12g}" for end in pair)) for pair in ends]
    return band.cat.rename_categories(names)


def bends(column: pd.Series, bands: pd.Series, survey: Survey) -> bool:
    """Whether the inner bands' log odds lie clearly off the line between the outer two."""
    known = column.notna().to_numpy()
    band, survey = bands.cat.codes.to_numpy(dtype=int)[known], survey.take(known)
    inner = band.max() - 1
    if not 0 < inner <= survey.freedom:
        return False
    outcomes = Outcomes.of(band, survey.y, survey.weight)
    centres = np.bincount(band, survey.weight * column[known]) / outcomes.total
    matrix = np.column_stack(
        [np.ones(inner + 2), stats.zscore(centres), np.eye(inner + 2)[:, 1:-1]]
    )
    fit = Regression(matrix, outcomes).fit()
    off, covariance = fit.beta[2:], survey.covariance(fit, matrix, band)[2:, 2:]
    wald = off @ np.linalg.pinv(covariance) @ off
    freedom = min(survey.freedom, len(band))
    left = freedom - inner + 1
    p = stats.f.sf(wald * left / (inner * freedom), inner, left)
    return bool(p < BEND_LEVEL and np.abs(off).max() > LEAST_BEND)


def cramers_v(bands: pd.DataFrame) -> pd.DataFrame:
    """For each pair of columns, over the rows that have both."""
    codes = {name: column.cat.codes.to_numpy(dtype=int) + 1 for name, column in bands.items()}
    table = pd.DataFrame(np.eye(len(codes)), bands.columns, bands.columns)
    for first, second in combinations(codes, 2):
        down, across = codes[first].max() + 1, codes[second].max() + 1
        counts = np.bincount(codes[first] * across + codes[second], minlength=down * across)
        counts = counts.reshape(down, across)[1:, 1:]
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        value = association(counts) if min(counts.shape) > 1 else np.nan
        table.loc[first, second] = table.loc[second, first] = value
    return table


def inflation(frame: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Each predictor's generalised VIF, and the complete rows used. A long table is sampled."""
    terms = sum(1 if is_numeric_dtype(column) else column.nunique() for _, column in frame.items())
    rows, most = frame.dropna(), max(VIF_CELLS // terms, 5 * terms)
    rows = rows.sample(most, random_state=0) if len(rows) > most else rows
    roles = Roles(None, None, (), tuple(frame))
    return vif_table(Dataset(rows, roles, None, np.full(len(rows), -1), "")), len(rows)


def group_means(groups: pd.Series, values: pd.DataFrame, weight: np.ndarray) -> pd.DataFrame:
    """For each category that occurs, its rows and weighted means. Gaps form a last group."""
    names = [*groups.cat.categories, MISSING]
    codes = groups.cat.codes.to_numpy(dtype=int) % len(names)
    rows, total = (pd.Series(np.bincount(codes, w, len(names))) for w in (None, weight))
    means = {c: np.bincount(codes, weight * v, len(names)) / total for c, v in values.items()}
    return pd.DataFrame({"group": names, "rows": rows} | means)[rows > 0].reset_index(drop=True)


def threshold_counts(y: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> pd.DataFrame:
    """The confusion matrix at each threshold. A row is flagged at or above it."""
    passed = np.searchsorted(THRESHOLDS, risk, side="right")
    missed, cleared = (
        np.bincount(passed, weight * side, len(THRESHOLDS) + 1).cumsum() for side in (y, ~y)
    )
    counts = {
        "found": missed[-1] - missed[:-1],
        "missed": missed[:-1],
        "false alarms": cleared[-1] - cleared[:-1],
        "cleared": cleared[:-1],
    }
    return pd.DataFrame({"threshold": THRESHOLDS} | counts)


def roc_points(y: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> pd.DataFrame:
    from sklearn.metrics import roc_curve

    false, true, _ = roc_curve(y, risk, sample_weight=weight)
    even = np.searchsorted(false + true, np.linspace(0, 2, ROC_POINTS)).clip(max=len(true) - 1)
    kept = np.unique(even)
    return pd.DataFrame({"false alarms": false[kept], "found": true[kept]})


def calibration(y: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> pd.DataFrame:
    """Predicted against observed risk, in groups of about equal size. Ties stay together."""
    limits = np.quantile(risk, np.arange(1, CALIBRATION_GROUPS) / CALIBRATION_GROUPS)
    groups = pd.Series(np.searchsorted(limits, risk), dtype="category")
    values = pd.DataFrame({"predicted": risk, "observed": y})
    return group_means(groups, values, weight).drop(columns="group")
