"""How much of a rate's distance from the model is the luck of a small sample."""

from dataclasses import dataclass

import numpy as np

from core.analysis.areas import AreaAnalysis
from core.data.counts import percent_columns
from core.data.suitability import is_outcome

_REWEIGHTINGS = 10
_LEAST_RATE = 0.02  # so that no expected rate makes a small sample look exact


@dataclass(frozen=True, eq=False)
class Deviation:
    """One response, for every row of the table; NaN where a row has no such figure."""

    smoothed: np.ndarray | None  # None unless it is a percentage of the weight's count
    distance: np.ndarray  # the residual, in its own standard deviations

    @classmethod
    def of(cls, analysis: AreaAnalysis, r: int) -> "Deviation":
        """A Fay-Herriot model: each area's own variance, plus the binomial one of its sample."""
        dataset, response = analysis.dataset, analysis.sample.responses[r]
        observed, modelled = dataset.values[response].to_numpy(), dataset.complete
        expected = analysis.per_row(analysis.expected[r]).to_numpy()
        # The floor keeps the rounding noise of a perfect fit from counting.
        least = 1e-9 * np.abs(analysis.sample.y[r]).max()
        if (counts := _counts_behind(analysis, response)) is None:
            return cls(None, (observed - expected) / max(analysis.residual_spread[r], least))
        # An area that the model left out is drawn towards the mean, and may lie further from it.
        centre = np.where(modelled, expected, analysis.expected[r].mean())
        share = (centre / 100).clip(_LEAST_RATE, 1 - _LEAST_RATE)
        counts = np.nan_to_num(counts, nan=np.median(counts[modelled])).clip(1)
        sampling = 1e4 * share * (1 - share) / counts
        own = _own_variance(analysis.residuals[r] ** 2, sampling[modelled])
        variance = own + sampling + ~modelled * analysis.expected[r].var()
        smoothed = observed - (observed - centre) * sampling / variance
        return cls(smoothed, (observed - expected) / np.sqrt(variance))


def _counts_behind(analysis: AreaAnalysis, response: str) -> np.ndarray | None:
    """The weights, if they are whole numbers and the response is a percentage."""
    dataset = analysis.dataset
    if dataset.weights is None or (dataset.weights[dataset.complete] % 1).any():
        return None
    values = dataset.values[response].dropna()
    named = is_outcome(response) or response in percent_columns(dataset.table)
    return dataset.weights if named and values.min() >= 0 and 1 < values.max() <= 100 else None


def _own_variance(squares: np.ndarray, sampling: np.ndarray) -> float:
    """By Fisher scoring. It is at least its standard error, as zero would discard every rate."""
    own = float(squares.mean())
    for _ in range(_REWEIGHTINGS):
        precision = (own + sampling) ** -2.0
        own = max(np.average(squares - sampling, weights=precision), (2 / precision.sum()) ** 0.5)
    return own
