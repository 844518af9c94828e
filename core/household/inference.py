"""Tests that allow for the knot search, and errors that allow for a survey's design."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.special import expit

from core.errors import InputError
from core.household.knots import Places
from core.household.logistic import Fit, Matrix, Outcomes, gram
from core.mars.inputs import as_weights, check_same_rows
from core.monitor import Monitor

LEAST_OF_EACH = 10  # rows at risk, and rows not at risk
LEAST_GROUPS = 10
CLEAR_NO = 20  # so many permutations as good as the data end the test (Besag and Clifford 1991)


@dataclass(frozen=True, eq=False)
class Survey:
    """The response, and how its rows were sampled."""

    y: np.ndarray  # (rows,) 0 or 1
    weight: np.ndarray  # (rows,) with mean 1
    unit: np.ndarray | None  # (rows,) the sampling cluster; None for a simple random sample

    @classmethod
    def of(cls, frame: pd.DataFrame, y: Any, weight: Any = None, groups: Any = None) -> "Survey":
        check_same_rows(frame, y, weight, groups)
        for name, values in (("responses", y), ("sampling clusters", groups)):
            if values is not None and (np.size(values) != len(frame) or np.any(pd.isna(values))):
                raise InputError(f"The {name} need one value, not missing, for each of the rows.")
        labels = np.ravel(y)
        if not np.isin(pd.unique(labels), [0, 1]).all():
            raise InputError(
                "The response must be 1 or True for at risk, and otherwise 0 or False."
            )
        risk, weights = labels.astype(float), as_weights(weight, len(frame))
        if (fewest := min(np.count_nonzero(weights * v) for v in (risk, 1 - risk))) < LEAST_OF_EACH:
            raise InputError(
                f"A risk model needs at least {LEAST_OF_EACH} rows at risk and as many not at "
                f"risk, and one of the two has only {fewest}. Check which values mean at risk."
            )
        unit = None if groups is None else pd.factorize(np.ravel(groups))[0]
        if unit is not None and unit.max() + 1 < LEAST_GROUPS:
            raise InputError(
                f"There are only {unit.max() + 1} sampling clusters, and honest standard errors "
                f"need at least {LEAST_GROUPS}. Choose a column of smaller units."
            )
        if unit is None and np.ptp(weights) > 0:
            unit = np.arange(len(frame))
        return cls(risk, weights / weights.mean(), unit)

    def take(self, rows: np.ndarray) -> "Survey":
        unit = None if self.unit is None else pd.factorize(self.unit[rows])[0]
        return Survey(self.y[rows], self.weight[rows] / self.weight[rows].mean(), unit)

    @property
    def freedom(self) -> float:
        """Of the t distribution for one coefficient."""
        return np.inf if self.unit is None else float(self.unit.max())

    def half(self, rng: np.random.Generator) -> np.ndarray:
        """Half of the rows, keeping each sampling cluster whole."""
        assert self.unit is not None
        return (rng.permutation(self.unit.max() + 1) % 2 == 0)[self.unit]

    def unit_sums(self, matrix: Matrix, pattern: np.ndarray, risk: np.ndarray) -> Matrix:
        """(units, terms): each sampling cluster's part of the score."""
        assert self.unit is not None
        residual = self.weight * (self.y - risk[pattern])
        shape = self.unit.max() + 1, matrix.shape[0]
        return sparse.csr_array((residual, (self.unit, pattern)), shape) @ matrix

    def covariance(self, fit: Fit, matrix: Matrix, pattern: np.ndarray) -> np.ndarray:
        """The inverse information, or for a survey the sandwich over its sampling clusters."""
        if self.unit is None:
            return fit.covariance
        sums = self.unit_sums(matrix, pattern, expit(matrix @ fit.beta))
        middle = gram(sums, np.full(sums.shape[0], 1 + 1 / self.freedom))
        if fit.penalty is not None:  # residuals vanish under separation, but the doubt does not
            middle += np.diag([0, *(fit.penalty.strength * fit.penalty.scale**2)])
        return fit.covariance @ middle @ fit.covariance

    def wald_table(self, beta: np.ndarray, covariance: np.ndarray) -> pd.DataFrame:
        errors = np.sqrt(covariance.diagonal())
        reference = stats.norm if self.unit is None else stats.t(self.freedom)
        reach = reference.ppf(0.975) * errors
        return pd.DataFrame(
            {
                "coefficient": beta,
                "standard error": errors,
                "Wald": (beta / errors) ** 2,
                "p": 2 * reference.sf(np.abs(beta / errors)),
                "low": beta - reach,
                "high": beta + reach,
            }
        )

    def score_test(self, matrix: np.ndarray) -> float:
        """The design-robust p-value that no term (rows, terms) after the constant matters.

        NaN where the clusters are too few to tell.
        """
        centred = matrix[:, 1:] - np.average(matrix[:, 1:], axis=0, weights=self.weight)
        rate = np.full(len(matrix), np.average(self.y, weights=self.weight))
        sums = self.unit_sums(centred, np.arange(len(matrix)), rate)
        ones = np.ones(len(sums))
        fitted, _, rank, _ = np.linalg.lstsq(sums, ones, rcond=1e-8)
        if not 0 < rank < len(sums):
            return np.nan
        # Hotelling's test that the clusters' scores have mean zero.
        share = min((sums @ fitted).mean(), 1.0)
        return float(stats.beta.sf(share, rank / 2, (len(sums) - rank) / 2))


def permutation_test(
    places: Places,
    outcomes: Outcomes,
    counts: list[int],
    permutations: int,
    seed: int,
    monitor: Monitor,
) -> float:
    """How often shuffled responses, given the same search for knots, reach as low a GCV.

    The data and every shuffle are searched around the constant model, where the cross products are
    the same for all. The test is exact because all are treated alike.
    """
    rows, rate = outcomes.total.sum(), outcomes.rate
    products, sizes = places.gram(outcomes.total), outcomes.total.round().astype(np.int64)

    def least_gcv(positive: np.ndarray) -> float:
        chosen, explained = places.search(products, positive - rate * sizes, max(counts))
        freedom = np.maximum(1 - chosen.sum(axis=1) / rows, 1e-9)
        return ((rate * (1 - rate) - explained / rows) / freedom**2)[counts].min()

    rng, observed, as_good = np.random.default_rng(seed), least_gcv(outcomes.positive), 0
    for done in range(1, permutations + 1):
        monitor.report(done / permutations, "Testing the model on shuffled responses.")
        shuffled = rng.multivariate_hypergeometric(sizes, round(rate * rows), method="count")
        as_good += least_gcv(shuffled) <= observed * (1 + 1e-10)
        if as_good == CLEAR_NO:
            return as_good / done
    return (1 + as_good) / (1 + permutations)
