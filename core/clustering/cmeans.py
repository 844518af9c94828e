"""Fuzzy c-means: which areas look alike?"""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from core.clustering.alternation import memberships
from core.clustering.partition import Clustering, check_clusters
from core.clustering.search import SEARCH_ROWS
from core.clustering.starts import bands, random_labels, soften
from core.errors import InputError
from core.mars.inputs import as_matrix, as_seed, as_weights, canonical_order
from core.monitor import SILENT, Monitor

ROWS_PER_GROUP = 2
RANDOM_STARTS = 4
MARGIN = 1e-3
ITERATIONS, TOLERANCE = 300, 1e-5


class _Rows(NamedTuple):
    z: np.ndarray  # (variables, n), standardised
    weight: np.ndarray
    monitor: Monitor


class _Run(NamedTuple):
    membership: np.ndarray  # (clusters, 1 or variables, n)
    centres: np.ndarray  # (clusters, variables)
    objective: float


class FuzzyCMeans(BaseEstimator):
    """Fuzzy c-means on standardised columns (Bezdek 1981; Eqs. 9-14).

    Parameters
    ----------
    n_clusters : from 2 to 10, with at least 2 rows for each.
    multivariate : give each area a membership per cluster and variable (Eqs. 13 and 14).
    fuzziness : the exponent m.
    random_state : seeds the random starts.

    Attributes
    ----------
    membership_ : shape (rows, clusters); each row sums to 1.
    labels_ : each row's main cluster, from 0.
    centres_ : shape (clusters, variables), in the columns' own units.
    variable_membership_ : shape (rows, clusters, variables), in the multivariate form.
    problems_ : a sentence for each collapsed, empty or tiny cluster.
    """

    def __init__(
        self,
        n_clusters: int = 2,
        multivariate: bool = False,
        fuzziness: float = 2.0,
        random_state: int = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.multivariate = multivariate
        self.fuzziness = fuzziness
        self.random_state = random_state

    def fit(
        self, X: Any, y: None = None, sample_weight: Any = None, monitor: Monitor = SILENT
    ) -> Self:
        """Cluster the rows of `X` (rows, variables). Constant columns play no part."""
        x = as_matrix(X, "x")[0]
        check_clusters(self.n_clusters, self.fuzziness, x.shape[1], ROWS_PER_GROUP)
        varies = np.ptp(x, axis=1) > 0
        if not varies.any():
            raise InputError("Every area has the same values. Choose columns that vary.")
        weight = as_weights(sample_weight, x.shape[1])
        order = canonical_order(x, weight[None])
        values = x[varies].take(order, axis=1)
        mean, spread = values.mean(axis=1), values.std(axis=1)
        z = (values - mean[:, None]) / spread[:, None]

        rows = _Rows(z, weight[order], monitor)
        run = self._iterate(rows, self._best_centres(rows))
        numbering = run.centres[:, np.ptp(run.centres, axis=0).round(9).argmax()].argsort()
        u = run.membership[numbering].transpose(2, 0, 1)[order.argsort()]
        self.membership_ = u.sum(axis=2)
        self.labels_ = self.membership_.argmax(axis=1)
        self.centres_ = np.tile(x[:, 0], (self.n_clusters, 1))
        self.centres_[:, varies] = mean + spread * run.centres[numbering]
        if self.multivariate:
            self.variable_membership_ = np.zeros((*self.membership_.shape, len(x)))
            self.variable_membership_[..., varies] = u
        self.problems_ = Clustering(self.membership_, []).problems
        return self

    def _best_centres(self, rows: _Rows) -> np.ndarray:
        part = rows.weight.nonzero()[0][:: max(1, np.count_nonzero(rows.weight) // SEARCH_ROWS)]
        rows = _Rows(rows.z.take(part, axis=1), rows.weight[part], rows.monitor)
        rng = np.random.default_rng(as_seed(self.random_state))
        starts = [bands(rows.z, self.n_clusters)]
        starts += [random_labels(len(part), self.n_clusters, rng) for _ in range(RANDOM_STARTS)]
        first, *others = (
            self._iterate(rows, self._centres(rows, soften(s)[:, None])) for s in starts
        )
        rival = min(others, key=lambda run: run.objective)
        return (rival if rival.objective < (1 - MARGIN) * first.objective else first).centres

    def _centres(self, rows: _Rows, u: np.ndarray) -> np.ndarray:
        weights = rows.weight * u**self.fuzziness
        return (weights * rows.z).sum(axis=2) / weights.sum(axis=2)

    def _iterate(self, rows: _Rows, centres: np.ndarray) -> _Run:
        for _ in range(ITERATIONS):
            rows.monitor.check()
            distance = (rows.z - centres[:, :, None]) ** 2
            if not self.multivariate:
                distance = distance.sum(axis=1, keepdims=True)
            u = memberships(distance.reshape(-1, len(rows.weight)), float(self.fuzziness))
            u = u.reshape(distance.shape)
            previous, centres = centres, self._centres(rows, u)
            if np.abs(centres - previous).max() < TOLERANCE:
                break
        return _Run(u, previous, float((rows.weight * u**self.fuzziness * distance).sum()))
