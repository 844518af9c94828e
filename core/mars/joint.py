"""Several responses on their own bases, estimated together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.mars.basis import Basis, Equation
from core.mars.gls import joint_fit
from core.mars.sample import Sample

LEAST_EIGENVALUE = 1e-6  # of the errors' correlation: identical responses must not make it singular


class Stack(NamedTuple):
    """The columns of several bases, sharing one constant."""

    columns: np.ndarray  # (terms, n)
    uses: np.ndarray  # (bases, terms)

    @classmethod
    def of(cls, parts: Sequence[np.ndarray]) -> "Stack":
        columns = np.concatenate([parts[0][:1], *(part[1:] for part in parts)])
        uses = np.zeros((len(parts), len(columns)), dtype=bool)
        uses[:, 0], start = True, 1
        for row, part in zip(uses, parts, strict=True):
            row[start : start + len(part) - 1] = True
            start += len(part) - 1
        return cls(columns, uses)


def least_squares(columns: np.ndarray, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Weighted least squares of one response (n,) on columns (terms, n), the constant first."""
    mean, uses = weight @ y / weight.sum(), np.ones((1, len(columns)), dtype=bool)
    coefficients = joint_fit(columns, uses, (y - mean)[None], weight, np.ones((1, 1)))[0]
    coefficients[0] += mean
    return coefficients


@dataclass(frozen=True, eq=False)
class JointFit:
    equations: list[Equation]
    covariance: np.ndarray  # (responses, responses) of the separate fits' errors


def fit_jointly(sample: Sample, bases: Sequence[Basis]) -> JointFit:
    """Fit each response, estimate Σ with divisor n (Eq. 8), then refit them together (Eq. 6)."""
    parts, weight = [basis.columns(sample.x) for basis in bases], sample.weight
    separate = [least_squares(part, y, weight) for part, y in zip(parts, sample.y, strict=True)]
    errors = sample.y - [beta @ part for beta, part in zip(separate, parts, strict=True)]
    covariance = (errors * weight) @ errors.T / weight.sum()

    spread = np.sqrt(covariance.diagonal())
    spread[spread == 0] = 1.0
    values, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
    precision = (vectors / np.maximum(values, LEAST_EIGENVALUE)) @ vectors.T
    # GLS is linear in y, so fitting the errors gives the step from the separate fits.
    stack = Stack.of(parts)
    steps = joint_fit(*stack, errors / spread[:, None], weight, precision) * spread[:, None]
    equations = [
        Equation.of(name, sample.predictors, bases[r], separate[r] + steps[r, stack.uses[r]])
        for r, name in enumerate(sample.responses)
    ]
    return JointFit(equations, covariance)
