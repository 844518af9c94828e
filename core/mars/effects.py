"""What a model expects as one predictor varies and the others stay as they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.mars.basis import Equation
from core.mars.sample import Sample

CURVE_POINTS = 41
CURVE_RANGE = (0.025, 0.975)  # the last few areas at either end carry no curve
AVERAGED_ROWS = 500
LEVEL = 0.9


class Dependence:
    """Partial dependence of one equation, averaged over the given rows."""

    def __init__(self, equation: Equation, sample: Sample) -> None:
        self.terms = list(zip(equation.coefficients.tolist(), equation.basis.terms, strict=True))
        self.share = sample.weight / sample.weight.sum()
        self.factors = {f: f.at(sample.x[f.variable]) for _, term in self.terms for f in term}

    def at(self, variables: Sequence[int], values: np.ndarray) -> np.ndarray:
        """The mean prediction (points,) with `variables` set to `values` (variables, points)."""
        total = np.zeros(values.shape[1])
        for coefficient, term in self.terms:
            own, others = np.ones_like(total), self.share
            for factor in term:
                if factor.variable in variables:
                    own = own * factor.at(values[variables.index(factor.variable)])
                else:
                    others = others * self.factors[factor]
            total += coefficient * others.sum() * own
        return total


@dataclass(frozen=True, eq=False)
class Sweep:
    """The values at which one column is tried, and the pairs of them that are compared."""

    column: str
    variables: list[int]
    values: np.ndarray  # (variables, points)
    levels: tuple[str, ...]  # of a categorical column, one for each point
    contrasts: list[tuple[int, int]]

    @classmethod
    def of(cls, sample: Sample, column: str) -> "Sweep":
        """Only values that these rows have: the middle 95% of a number, or the levels present."""
        encoding = sample.encoding
        variables = [j for j, (source, _) in enumerate(encoding.sources) if source == column]
        x = sample.x[variables]
        if column in encoding.levels:
            present = np.flatnonzero(np.append((x.sum(axis=0) == 0).any(), x.any(axis=1)))
            levels = tuple(encoding.levels[column][k] for k in present)
            pairs = [(0, k) for k in range(1, len(present))]
            return cls(column, variables, np.eye(len(x) + 1)[1:, present], levels, pairs)
        ends = np.quantile(x, (0.25, 0.75), method="nearest")
        if ends[0] == ends[1]:
            ends = np.array([x.min(), x.max()])
        first, last = np.quantile(x, CURVE_RANGE, method="nearest")
        curve = np.linspace(first, last, CURVE_POINTS)
        points = np.unique(x if len(np.unique(x)) == 2 else [*curve, *ends])
        low, high = np.searchsorted(points, ends).tolist()
        return cls(column, variables, points[None], (), [(low, high)] if low < high else [])

    def label(self, point: int) -> str:
        return self.levels[point] if self.levels else f"{self.values[0, point]:.6g}"


@dataclass(frozen=True, eq=False)
class Effects:
    """Both frames have response, predictor, estimate, low and high (NaN without resamples)."""

    curves: pd.DataFrame  # also: value, and level for a categorical predictor
    contrasts: pd.DataFrame  # also: start and end, the two values that are compared

    @classmethod
    def of(
        cls,
        sample: Sample,
        equations: Sequence[Equation],
        resampled: Sequence[Sequence[Equation]] = (),
    ) -> "Effects":
        """Effects over the rows of `sample`, with 90% intervals from the `resampled` equations."""
        sweeps = [Sweep.of(sample, column) for column in sample.encoding.columns]
        rows = sample.take(sample.canonical_order()[:: max(1, len(sample) // AVERAGED_ROWS)])
        curves, contrasts = [], []
        for versions in zip(equations, *resampled, strict=True):
            dependences = [Dependence(equation, rows) for equation in versions]
            for sweep in sweeps:
                key = versions[0].response, sweep.column
                draws = np.array([d.at(sweep.variables, sweep.values) for d in dependences])
                for k, figures in enumerate(_intervals(draws)):
                    point = (np.nan, sweep.label(k)) if sweep.levels else (sweep.values[0, k], "")
                    curves.append((*key, *point, *figures))
                for a, b in sweep.contrasts:
                    (figures,) = _intervals(draws[:, [b]] - draws[:, [a]])
                    contrasts.append((*key, sweep.label(a), sweep.label(b), *figures))
        key_names, figure_names = ["response", "predictor"], ["estimate", "low", "high"]
        return cls(
            pd.DataFrame(curves, columns=[*key_names, "value", "level", *figure_names]),
            pd.DataFrame(contrasts, columns=[*key_names, "start", "end", *figure_names]),
        )


def _intervals(draws: np.ndarray) -> np.ndarray:
    """(points, 3): the first row, less and plus the distance within which 90% of the others lie.

    Refits prune harder than the first fit, so their own percentiles would lean towards zero.
    """
    estimate, reach = draws[0], np.full(draws.shape[1], np.nan)
    if len(draws) > 1:
        reach = np.quantile(np.abs(draws[1:] - estimate), LEVEL, axis=0, method="weibull")
    return np.column_stack([estimate, estimate - reach, estimate + reach])
