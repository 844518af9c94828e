"""Ways to predict an area without its own responses, compared on areas that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import nnls
from scipy.sparse import csr_array

from core.clustering.fuzzy_mars import ROWS_PER_CLUSTER, Clusterer
from core.clustering.neighbours import TOUCHING, Neighbours, averaging
from core.errors import InputError
from core.mars.basis import Basis
from core.mars.inputs import MIN_ROWS, effective_rows
from core.mars.joint import least_squares
from core.mars.marsbc import fit_global, predict_responses
from core.mars.sample import Sample
from core.mars.tuning import Tuner
from core.monitor import SILENT, Monitor
from core.parallel import each

# From the simplest, so that it wins a tie.
AVERAGE, LINEAR, MARSBC, LINEAR_NEARBY, MARSBC_NEARBY, CLUSTERS = (
    "Plain average",
    "Linear model",
    "MARSBC",
    "Linear model plus neighbours' residuals",
    "MARSBC plus neighbours' residuals",
    "MABFCMRS",
)
# Hinges can take up a regional pattern that neighbours carry better, so the line is tried too.
NEARBY = (LINEAR_NEARBY, MARSBC_NEARBY)
FOLDS = 10
NEIGHBOURHOODS = (TOUCHING, 4, 8, 16, 32)
CLEAR_LEAD = 2.0  # standard errors


@dataclass(frozen=True, eq=False)
class Predictor:
    """The areas whose responses may be used, and the ways to predict others from them."""

    tuner: Tuner
    polygon: np.ndarray  # (n,) each row's position in `neighbours`, or -1
    neighbours: Neighbours | None = None
    clusters: int = 0  # 0 leaves MABFCMRS out
    fuzziness: float = 2.0
    seed: int = 0

    @property
    def sample(self) -> Sample:
        return self.tuner.sample

    def take(self, rows: np.ndarray) -> "Predictor":
        tuner = self.tuner.on(self.sample.take(rows))
        return replace(self, tuner=tuner, polygon=self.polygon[rows])

    @property
    def methods(self) -> list[str]:
        """Those that these areas can carry."""
        methods, y = [AVERAGE, LINEAR, MARSBC], self.sample.y[:, self.sample.weight > 0]
        if self.neighbours is not None:
            methods += NEARBY
        if 0 < self.clusters * ROWS_PER_CLUSTER <= y.shape[1] and np.ptp(y, axis=1).all():
            methods.append(CLUSTERS)
        return methods

    def predict(self, methods: Sequence[str], x: np.ndarray, polygon: np.ndarray) -> np.ndarray:
        """Predictions (methods, responses, m) for new areas with predictors `x` (p, m)."""
        fit, y = _Fit(self, x, polygon), self.sample.y
        ways = {
            AVERAGE: fit.average,
            LINEAR: lambda: fit.linear,
            MARSBC: lambda: fit.overall,
            LINEAR_NEARBY: lambda: fit.with_neighbours(fit.linear),
            MARSBC_NEARBY: lambda: fit.with_neighbours(fit.overall),
            CLUSTERS: fit.by_clusters,
        }
        floor = np.where(y.min(axis=1, keepdims=True) >= 0, 0.0, -np.inf)
        return np.maximum([ways[method]()[:, fit.n :] for method in methods], floor)


class _Fit:
    """One prediction. Arrays run over the known areas and then the new ones."""

    def __init__(self, known: Predictor, x: np.ndarray, polygon: np.ndarray) -> None:
        self.known, self.sample, self.n = known, known.sample, len(known.sample)
        self.x = np.concatenate([known.sample.x, x], axis=1)
        self.polygon = np.concatenate([known.polygon, polygon])

    def average(self) -> np.ndarray:
        mean = np.average(self.sample.y, axis=1, weights=self.sample.weight)
        return np.outer(mean, np.ones(self.x.shape[1]))

    @cached_property
    def linear(self) -> np.ndarray:
        sample, line = self.sample, Basis.straight(self.sample.x)
        slopes = [least_squares(line.columns(sample.x), y, sample.weight) for y in sample.y]
        return np.array(slopes) @ line.columns(self.x)

    @cached_property
    def overall(self) -> np.ndarray:
        return predict_responses(fit_global(self.known.tuner)[0], self.x)

    def with_neighbours(self, base: np.ndarray) -> np.ndarray:
        residuals = self.sample.y - base[:, : self.n]
        return self._smoothed(base, [residuals @ mean.T for mean in self._means])

    def by_clusters(self) -> np.ndarray:
        known = self.known
        found = Clusterer(known.tuner, known.fuzziness, known.seed).fit(known.clusters)
        by_cluster = np.array([predict_responses(models, self.x) for models in found.models])
        sizes = np.average(found.membership, axis=0, weights=self.sample.weight)
        shifts = [
            np.einsum("ic,cri->ri", mean @ (found.membership - sizes), by_cluster)
            for mean in self._means
        ]
        return self._smoothed(np.tensordot(sizes, by_cluster, 1), shifts)

    @cached_property
    def _means(self) -> list[csr_array]:
        """For each neighbourhood, the matrix that averages over an area's known neighbours."""
        if (neighbours := self.known.neighbours) is None:
            return []
        weight = self.sample.weight
        known = np.where(weight > 0, self.known.polygon, -1)
        return [averaging(neighbours.links(self.polygon, known, k), weight) for k in NEIGHBOURHOODS]

    def _smoothed(self, base: np.ndarray, shifts: list[np.ndarray]) -> np.ndarray:
        """`base` plus a share of each neighbourhood's shift.

        No area is its own neighbour, so the known areas can choose the shares, for each response.
        A blend is steadier than the one best neighbourhood, which wins partly by luck.
        """
        predicted, root = base.copy(), np.sqrt(self.sample.weight)
        for r, errors in enumerate(self.sample.y - base[:, : self.n] if shifts else []):
            offered = np.array([shift[r] for shift in shifts])
            shares = nnls((offered[:, : self.n] * root).T, errors * root)[0]
            predicted[r] += shares @ offered / max(shares.sum(), 1.0)
        return predicted


@dataclass(frozen=True, eq=False)
class Comparison:
    """What each method predicted for each area while that area was held out."""

    methods: tuple[str, ...]
    predicted: np.ndarray  # (methods, responses, n)
    observed: np.ndarray  # (responses, n)
    weight: np.ndarray  # (n,)

    def rmse(self, method: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(responses,) root mean squared error."""
        return np.sqrt(np.average(self._squared(method)[:, rows], 1, self.weight[rows]))

    def relative_error(self, method: str) -> float:
        """The error over that of the plain average, with every response counting equally."""
        return float(np.sqrt(np.average(self._loss(method), weights=self.weight)))

    @property
    def ranking(self) -> list[str]:
        return sorted(self.methods, key=lambda method: round(self.relative_error(method), 9))

    @property
    def winner(self) -> str:
        return self.ranking[0]

    def clearly_beats(self, method: str, rival: str) -> bool:
        """Whether the lead, area by area, is more than two standard errors."""
        lead = self._loss(rival) - self._loss(method)
        share = self.weight / self.weight.sum()
        mean, rows = share @ lead, effective_rows(self.weight)
        variance = share**2 @ (lead - mean) ** 2 * rows / max(rows - 1, 1e-9)
        return bool(mean > CLEAR_LEAD * np.sqrt(variance) + 1e-9)

    def _squared(self, method: str) -> np.ndarray:
        return (self.observed - self.predicted[self.methods.index(method)]) ** 2

    def _loss(self, method: str) -> np.ndarray:
        scale = np.where(np.ptp(self.observed, axis=1) > 0, self.rmse(AVERAGE) ** 2, np.inf)
        return (self._squared(method) / scale[:, None]).mean(axis=0)


def deal_folds(sample: Sample, polygon: np.ndarray) -> np.ndarray:
    """Areas dealt out in turn, in an order set by their values. Exact copies share a fold."""
    order = np.lexsort([sample.weight, *sample.y[::-1], polygon, *sample.x[::-1]])
    dealt = sample.take(order)
    changes = np.diff(dealt.x).any(axis=0) | np.diff(dealt.y).any(axis=0)
    return (np.concatenate([[0], np.cumsum(changes)]) % FOLDS)[order.argsort()]


def compare(
    predictor: Predictor, folds: np.ndarray | None = None, monitor: Monitor = SILENT
) -> Comparison:
    """Predict each fold from the others, with every choice made on those others alone."""
    sample = predictor.sample
    folds = deal_folds(sample, predictor.polygon) if folds is None else folds
    held = [folds == fold for fold in np.unique(folds)]
    if sample.rows_in_use < FOLDS or any(
        np.count_nonzero(sample.weight[~out]) < MIN_ROWS for out in held
    ):
        raise InputError(
            f"Testing predictions takes at least {FOLDS} different areas with every value, so "
            "use a table with more areas."
        )
    quiet = replace(predictor.tuner, monitor=monitor.quiet())
    trained = [replace(predictor, tuner=quiet).take(np.flatnonzero(~out)) for out in held]
    methods = min((known.methods for known in trained), key=len)

    def predict(fold: int) -> np.ndarray:
        out = held[fold]
        return trained[fold].predict(methods, sample.x[:, out], predictor.polygon[out])

    predicted = np.empty((len(methods), *sample.y.shape))
    monitor.report(0, "Predicting areas that the models have not seen.")
    for fold, values in enumerate(each(predict, range(len(held)))):
        predicted[:, :, held[fold]] = values
        done = fold + 1
        monitor.report(done / len(held), f"Predicted {done} of {len(held)} sets of unseen areas.")
    return Comparison(tuple(methods), predicted, sample.y, sample.weight)
