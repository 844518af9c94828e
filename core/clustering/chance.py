"""Data like the user's in every way but one: all areas follow the same relationship."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from core.mars.joint import least_squares
from core.mars.path import Path, Setting
from core.mars.sample import Sample
from core.mars.tuning import RECOMMENDED, Grid, Tuner
from core.monitor import Monitor

SPREAD_MODEL = Setting(max_basis=6, max_interaction=1, min_observations=None, penalty=4.0)
LEAST_SPREAD = 0.3  # of the average root, so that no area is given errors of zero
PILE = 3
SHAPE_ROWS = 2000


class Shape(NamedTuple):
    """A Johnson SU distribution: skewed or heavy-tailed as needed, but always with one peak."""

    location: float
    scale: float
    mean: float
    spread: float

    @classmethod
    def fit(cls, values: np.ndarray) -> "Shape":
        """Maximum likelihood. Two parameters have a closed form, and two come from a grid."""
        values = np.sort(values)
        if len(values) > SHAPE_ROWS:
            values = np.quantile(values, (np.arange(SHAPE_ROWS) + 0.5) / SHAPE_ROWS)
        centre, size = np.median(values), np.abs(values - np.median(values)).mean()
        if size == 0:
            return cls(centre, 0.0, 0.0, 0.0)
        offsets = np.sinh(np.linspace(-3, 3, 41))
        location, scale = np.meshgrid(centre + size * offsets, size * np.geomspace(0.3, 20, 20))
        z = (values - location.reshape(-1, 1)) / scale.reshape(-1, 1)
        normal = np.arcsinh(z)
        mean, spread = normal.mean(axis=1), normal.std(axis=1)
        best = (np.log(spread * scale.ravel()) + np.log1p(z**2).mean(axis=1) / 2).argmin()
        return cls(location.flat[best], scale.flat[best], mean[best], spread[best])

    def from_normal(self, z: np.ndarray) -> np.ndarray:
        return self.location + self.scale * np.sinh(self.mean + self.spread * z)


@dataclass(frozen=True, eq=False)
class OneRelationship:
    """The global fit, plus a fitted spread times one-peaked errors joined by a Gaussian copula."""

    sample: Sample
    mean: np.ndarray  # (responses, n)
    spread: np.ndarray  # (responses, n)
    shapes: list[Shape]
    mixing: np.ndarray  # (responses, responses): a root of the copula's correlation

    @classmethod
    def fit(cls, sample: Sample, monitor: Monitor) -> "OneRelationship":
        """`sample` is in canonical order. The errors are out-of-fold: fitted ones are too tame."""
        tuner, means, spreads, errors = Tuner(sample, RECOMMENDED, Grid(), monitor), [], [], []
        for y in sample.y:
            tuned = tuner.tune(y, sample.weight)
            columns = tuned.winner(sample, y).columns(sample.x)
            means.append(least_squares(columns, y, sample.weight) @ columns)
            assert tuned.held_out is not None
            spreads.append(_spread(sample, y - tuned.held_out))
            errors.append(((y - tuned.held_out) / spreads[-1])[sample.weight > 0])
        scores = ndtri((rankdata(errors, axis=1) - 0.5) / len(errors[0]))
        values, vectors = np.linalg.eigh(scores @ scores.T / scores.shape[1])
        mixing = (vectors * np.sqrt(values.clip(0))) @ vectors.T
        return cls(sample, np.array(means), np.array(spreads), list(map(Shape.fit, errors)), mixing)

    def draw(self, rng: np.random.Generator) -> Sample:
        """New responses for the same areas, predictors and weights."""
        normal = self.mixing @ rng.standard_normal(self.mean.shape)
        errors = [shape.from_normal(z) for shape, z in zip(self.shapes, normal, strict=True)]
        y = self.sample.y
        # Where the real values pile up at an end, as rates do at zero, the simulated ones do too.
        # Otherwise they pass it by no more than the real range: the tail fitted to a minority
        # would reach values that no such table holds, each a crisp cluster of its own.
        least, most = y.min(axis=1, keepdims=True), y.max(axis=1, keepdims=True)
        low, high = (
            np.where((y == end).sum(axis=1, keepdims=True) >= PILE, end, 2 * end - other)
            for end, other in ((least, most), (most, least))
        )
        simulated = self.mean + self.spread * errors
        limited = simulated.clip(low, high)
        varies = np.ptp(limited[:, self.sample.weight > 0], axis=1, keepdims=True) > 0
        return replace(self.sample, y=np.where(varies, limited, simulated))


def _spread(sample: Sample, residuals: np.ndarray) -> np.ndarray:
    """The errors' size in each area, from a small additive model of √|residual|."""
    used = sample.weight > 0
    # A rate from few children is noisier, so the weight may explain the spread as well.
    noisiness = np.where(used, sample.weight, 1.0) ** -0.25
    wider = replace(sample, x=np.vstack([sample.x, noisiness]))
    root, even = np.sqrt(np.abs(residuals)), used.astype(float)
    columns = Path(wider, root, even, SPREAD_MODEL).select(SPREAD_MODEL).columns
    fitted = least_squares(columns, root, even) @ columns
    return np.maximum(fitted, LEAST_SPREAD * root[used].mean() or 1.0) ** 2
