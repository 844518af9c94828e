"""MABFCMRS: fuzzy clusters in which each cluster is a MARSBC model."""

from typing import Any, Self

import numpy as np

from core.clustering.alternation import cluster_weights
from core.clustering.partition import Clustering, check_clusters
from core.clustering.search import Search
from core.errors import InputError
from core.mars.inputs import as_seed
from core.mars.mars import Fitted
from core.mars.marsbc import ResponseModel, predict_responses
from core.mars.sample import Sample
from core.mars.tuning import RECOMMENDED, Grid, Tuner
from core.monitor import SILENT, Monitor
from core.parallel import one_blas_thread

ROWS_PER_CLUSTER = 15


class Clusterer:
    """Fits any number of clusters to one sample."""

    def __init__(self, tuner: Tuner, fuzziness: float = 2.0, seed: int = 0) -> None:
        sample = tuner.sample
        for name, y in zip(sample.responses, sample.y, strict=True):
            if np.ptp(y[sample.weight > 0]) == 0:
                raise InputError(
                    f"The response “{name}” is the same in every area, so it cannot tell areas "
                    "apart. Choose another response."
                )
        order = sample.canonical_order()
        self.search = Search(tuner.on(sample.take(order)), fuzziness)
        self.restore, self.seed = order.argsort(), as_seed(seed)
        self.doubts = tuple(
            f"The value {sample.y[r, row]:g} of “{sample.responses[r]}” in row {row} is so far "
            "from the others that it distorts the clusters. Correct it, or leave the row out."
            for r, row in sample.far_values()
        )

    def fit(self, clusters: int) -> Clustering:
        """Search, tune each cluster's models once, and let the memberships follow those models."""
        search = self.search
        found = search.find(clusters, self.seed)
        tuned = [
            [search.tuner.tune(y, weight, charge) for y in search.sample.y]
            for weight, charge in search.regressions(found.membership)
        ]
        final = search.settle([t.chosen for row in tuned for t in row], found.membership)
        models = [
            [ResponseModel(e, t.tuning) for e, t in zip(equations, row, strict=True)]
            for equations, row in zip(search.equations(final), tuned, strict=True)
        ]
        order = self._numbering(final.membership)
        return Clustering(
            final.membership[order].T[self.restore],
            [models[c] for c in order],
            1 - found.score / search.whole.score if search.whole.score else 0.0,
            self.doubts,
        )

    def _numbering(self, u: np.ndarray) -> np.ndarray:
        """Clusters by their mean global residual in the response that separates them most."""
        weights, residuals = cluster_weights(self.search.problem, u), self.search.residuals
        means = residuals @ weights.T / np.maximum(weights.sum(axis=1), np.finfo(float).tiny)
        separation = np.ptp(means, axis=1) / (residuals.std(axis=1) + 1e-9)
        return means[separation.round(9).argmax()].argsort(kind="stable")


class FuzzyMars(Fitted):
    """Groups areas by the relationship that they follow (Eqs. 17-30).

    It finds clusters in any data, noise included: `select_clusters` says whether they are real.

    Parameters
    ----------
    n_clusters : from 2 to 10, with at least 15 rows for each.
    procedure : "recommended" measures residuals by their pooled covariance and tunes by
        cross-validation. "published" uses raw residuals and the least GCV.
    random_state : seeds the random starts, which replace the fixed start only when clearly better.
    fuzziness : the exponent m.
    grid : the values of BF, MI and MO to try in place of the procedure's own.

    Attributes
    ----------
    membership_ : shape (rows, clusters); each row sums to 1.
    labels_ : each row's main cluster, from 0.
    models_ : for each cluster, a `ResponseModel` per response.
    problems_ : a sentence for each collapsed, empty or tiny cluster.
    """

    def __init__(
        self,
        n_clusters: int = 2,
        procedure: str = RECOMMENDED,
        random_state: int = 0,
        fuzziness: float = 2.0,
        grid: Grid | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.procedure = procedure
        self.random_state = random_state
        self.fuzziness = fuzziness
        self.grid = grid

    def fit(self, X: Any, Y: Any, sample_weight: Any = None, monitor: Monitor = SILENT) -> Self:
        """Cluster the rows of `Y` (rows, responses) on `X` (rows, predictors)."""
        sample = Sample.of(X, Y, sample_weight)
        check_clusters(self.n_clusters, self.fuzziness, sample.rows_in_use, ROWS_PER_CLUSTER)
        tuner = Tuner(sample, self.procedure, self.grid or Grid(), monitor)
        with one_blas_thread():
            found = Clusterer(tuner, self.fuzziness, self.random_state).fit(self.n_clusters)
        self._remember(sample)
        self.membership_, self.labels_ = found.membership, found.labels
        self.models_, self.problems_ = found.models, found.problems
        self.shares_ = np.average(found.membership, axis=0, weights=sample.weight)
        return self

    def predict_clusters(self, X: Any) -> np.ndarray:
        """Every cluster's predictions, of shape (rows, clusters, responses)."""
        x = self._new_rows(X)
        return np.stack([predict_responses(models, x).T for models in self.models_], axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """Predictions (rows, responses), mixing the clusters by their sizes.

        A row's membership comes from its own responses, so it cannot be used to predict them.
        """
        return np.einsum("icr,c->ir", self.predict_clusters(X), self.shares_)
