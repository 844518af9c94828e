"""How much each predictor matters: to a whole model, and to one area's expected value."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from core.mars.basis import Equation
from core.mars.joint import least_squares
from core.mars.sample import Sample


def importance(equation: Equation, sample: Sample) -> pd.Series:
    """For each column, the R² that is lost when its terms are dropped and the others refitted."""
    y, weight = sample.y[sample.responses.index(equation.response)], sample.weight
    columns, sources = equation.basis.columns(sample.x), sample.encoding.sources
    # Centred, because the printed form of a straight term may lie far from zero.
    columns[1:] -= columns[1:].mean(axis=1, keepdims=True)

    def error(kept: list[bool]) -> float:
        return weight @ (y - least_squares(columns[kept], y, weight) @ columns[kept]) ** 2

    used = [{sources[factor.variable][0] for factor in term} for term in equation.basis.terms]
    full, total = error([True] * len(used)), error([not names for names in used])
    losses = {c: error([c not in names for names in used]) - full for c in sample.encoding.columns}
    return pd.Series(losses).clip(lower=0) / (total or np.inf)


def contributions(equation: Equation, sample: Sample, point: np.ndarray) -> pd.Series:
    """Shapley values at `point` (p,): they sum to its prediction less the sample's mean one."""
    found = pd.Series(0.0, index=list(sample.encoding.columns))
    share = sample.weight / sample.weight.sum()
    for coefficient, term in zip(equation.coefficients, equation.basis.terms, strict=True):
        own = np.array([factor.at(point[factor.variable]) for factor in term])
        others = np.array([factor.at(sample.x[factor.variable]) for factor in term])
        for size in range(len(term)):
            for fixed in map(list, combinations(range(len(term)), size)):
                for k in set(range(len(term))) - set(fixed):
                    rest = np.delete(others, [k, *fixed], axis=0).prod(axis=0)
                    gain = own[fixed].prod() * (share @ ((own[k] - others[k]) * rest))
                    column = sample.encoding.sources[term[k].variable][0]
                    found[column] += coefficient * gain / (len(term) * comb(len(term) - 1, size))
    return found
