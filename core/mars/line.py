"""The straight line that hinges have to beat."""

import math

import numpy as np

from core.mars.basis import Basis
from core.mars.inputs import effective_rows
from core.mars.kernel import TIE
from core.mars.sample import Sample

ROWS_PER_PREDICTOR = 10
_NEGLIGIBLE = 1e-10  # share of a sum of squares


def is_short(sample: Sample) -> bool:
    """Whether a line through every predictor would mostly fit noise."""
    return sample.rows_in_use < ROWS_PER_PREDICTOR * len(sample.x)


def earning_terms(columns: np.ndarray, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Forward selection among `columns` (terms, n), of which the first is the constant.

    A term must gain more than BIC asks, and more than the best of so many would by chance.
    """
    rows, both = effective_rows(weight), np.vstack([columns, y])
    charge = max(math.log(rows), 2 * math.log(max(len(columns) - 1, 1)))
    both = both - both[:, [weight.argmax()]]  # so that a constant is exactly zero
    both = (both - np.average(both, axis=1, weights=weight)[:, None]) * np.sqrt(weight)
    least, kept = _NEGLIGIBLE * (both**2).sum(axis=1), [0]
    while len(kept) < rows / 2:
        squares = (both**2).sum(axis=1)
        free = squares > least
        gains = ((both @ both[-1]) ** 2 / np.where(free, squares, np.inf))[:-1]
        best = int(np.argmax(gains >= gains.max() * (1 - TIE)))
        if not free[-1] or gains[best] <= squares[-1] * -math.expm1(-charge / rows):
            break
        both -= np.outer(both @ both[best], both[best] / squares[best])
        kept.append(best)
    return np.sort(kept)


def line_terms(
    sample: Sample, columns: np.ndarray, y: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Which terms of `Basis.straight` the line has: all, unless the table is short."""
    return earning_terms(columns, y, weight) if is_short(sample) else np.arange(len(columns))


def line_basis(sample: Sample, y: np.ndarray) -> Basis:
    every = Basis.straight(sample.x)
    kept = line_terms(sample, every.columns(sample.x), y, sample.weight)
    return Basis(every.variable[kept], every.knot[kept], every.direction[kept])
