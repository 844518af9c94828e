"""Would other data from the same areas give the same clusters and models?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from core.clustering.partition import Clustering
from core.mars.basis import Equation
from core.mars.marsbc import fit_global
from core.mars.tuning import Tuner
from core.parallel import each

Refit = Callable[[Tuner], Clustering]


class Resample(NamedTuple):
    """One refit, with its clusters numbered like the original ones."""

    labels: np.ndarray | None
    equations: list[list[Equation]]  # for each cluster and then for all areas, by response


@dataclass(frozen=True, eq=False)
class Stability:
    stays: np.ndarray  # (rows,) share of the resamples in which the area keeps its cluster
    overlap: np.ndarray  # (clusters,) mean Jaccard overlap with the refitted cluster (Hennig 2007)
    agreement: float  # mean adjusted Rand index

    @classmethod
    def of(cls, found: Clustering, resamples: list[Resample]) -> "Stability":
        from sklearn.metrics import adjusted_rand_score

        labels, again = found.labels, np.array([resample.labels for resample in resamples])
        overlap = []
        for c in range(found.count):
            before, after = labels == c, again == c
            overlap.append(np.mean((before & after).sum(1) / (before | after).sum(1).clip(1)))
        agreement = np.mean([adjusted_rand_score(labels, other) for other in again])
        return cls((again == labels).mean(axis=0), np.array(overlap), float(agreement))


@dataclass(frozen=True)
class Resampler:
    """Repeats everything (starts, memberships, knots, tuning) under random weights.

    The weights are exponential, as in the Bayesian bootstrap. Drawing rows instead would put copies
    of one area into different cross-validation folds.
    """

    tuner: Tuner
    seed: int
    found: Clustering | None = None
    refit: Refit | None = None

    def run(self, count: int, n_jobs: int = -1) -> list[Resample]:
        place = self.tuner.sample.canonical_order().argsort()
        resamples = []
        for resample in each(partial(self._resample, place), range(count), n_jobs):
            resamples.append(resample)
            done = len(resamples)
            self.tuner.monitor.report(done / count, f"Refitted {done} of {count} resamples.")
        return resamples

    def _resample(self, place: np.ndarray, index: int) -> Resample:
        sample = self.tuner.sample
        draws = np.random.default_rng([self.seed, index, 1]).exponential(size=len(sample))
        tuner = self.tuner.quiet().on(replace(sample, weight=sample.weight * draws[place]))
        labels, models = None, [fit_global(tuner)[0]]
        if self.found is not None and self.refit is not None:
            again = self.refit(tuner)
            order = linear_sum_assignment(self.found.membership.T @ again.membership, True)[1]
            labels = again.membership[:, order].argmax(axis=1).astype(np.int8)
            models = [again.models[c] for c in order] + models
        return Resample(labels, [[model.equation for model in row] for row in models])
