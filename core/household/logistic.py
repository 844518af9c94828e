"""Logistic regression by Newton-Raphson, plain or penalised, on weighted patterns of rows."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit

Matrix: TypeAlias = np.ndarray | sparse.csr_array
RIDGE, LASSO = "ridge", "lasso"
BLOCK = 4096
ITERATIONS, TOLERANCE = 25, 1e-7
# Under separation, a normal prior with this standard deviation keeps the coefficients of
# standardised columns finite. It says only that effects beyond about 5 on the logit scale are rare.
PRIOR_SPREAD = 2.5
LEAST_SCALE = 0.5  # or the prior would let go of a rare category or a far knot
CERTAIN, UNKNOWN = 15.0, 10.0  # a logit, and a standardised coefficient's standard error


def gram(matrix: Matrix, weight: np.ndarray) -> np.ndarray:
    """X' W X, a block of rows at a time so that no copy of X is made."""
    total = np.zeros((matrix.shape[1],) * 2)
    for start in range(0, len(weight), BLOCK):
        block = matrix[start : start + BLOCK]
        block = block if isinstance(block, np.ndarray) else block.toarray()
        block = block * np.sqrt(weight[start : start + BLOCK, None])
        total += block.T @ block
    return total


def find_patterns(columns: np.ndarray | pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each row's pattern, and a row of each pattern. Their order depends on the values alone."""
    frame = pd.DataFrame(columns, copy=False)
    pattern = frame.groupby(list(frame.columns), dropna=False, observed=True).ngroup().to_numpy()
    example = np.empty(pattern.max() + 1, dtype=int)
    example[pattern] = np.arange(len(pattern))
    return pattern, example


class Outcomes(NamedTuple):
    """Identical rows collapsed: the weight of each pattern, and of its rows that are at risk."""

    total: np.ndarray
    positive: np.ndarray

    @classmethod
    def of(cls, pattern: np.ndarray, y: np.ndarray, weight: np.ndarray) -> "Outcomes":
        return cls(np.bincount(pattern, weight), np.bincount(pattern, weight * y))

    @property
    def rate(self) -> float:
        return float(np.clip(self.positive.sum() / self.total.sum(), 1e-9, 1 - 1e-9))

    def deviance(self, eta: np.ndarray) -> np.ndarray:
        """For logits of shape (patterns,) or (patterns, k)."""
        softplus = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))
        return 2 * (self.total @ softplus - self.positive @ eta)

    @property
    def null_deviance(self) -> float:
        return float(self.deviance(np.full(len(self.total), logit(self.rate))))

    def brier(self, risk: np.ndarray) -> float:
        return float((self.positive @ (1 - 2 * risk) + self.total @ risk**2) / self.total.sum())


@dataclass(frozen=True, eq=False)
class Penalty:
    """`strength` times Σβ²/2 (ridge) or Σ|β| (LASSO), for standardised coefficients."""

    kind: str
    strength: float
    scale: np.ndarray  # (terms - 1,) the columns' standard deviations; the intercept is free

    def cost(self, beta: np.ndarray) -> float:
        sizes = np.abs(beta[1:] * self.scale)
        return float(self.strength * (sizes @ sizes / 2 if self.kind == RIDGE else sizes.sum()))

    def path(
        self, information: np.ndarray, target: np.ndarray, strengths: np.ndarray
    ) -> np.ndarray:
        """(terms, strengths): the β that minimise β'Iβ/2 - target'β plus the penalty."""
        mean = information[0, 1:] / information[0, 0]
        centred = information[1:, 1:] - np.outer(mean, information[0, 1:])
        centred = centred / np.outer(self.scale, self.scale)
        centred += 1e-10 * information[0, 0] * np.eye(len(mean))
        pull = (target[1:] - mean * target[0]) / self.scale
        if self.kind == RIDGE:
            values, vectors = np.linalg.eigh(centred)
            slopes = vectors @ ((pull @ vectors)[:, None] / (values[:, None] + strengths))
        else:
            from sklearn.linear_model import lars_path_gram

            least = strengths.min()
            knots, _, exact = lars_path_gram(
                pull, centred, n_samples=1, alpha_min=least, method=LASSO
            )
            slopes = np.array([np.interp(strengths, knots[::-1], row[::-1]) for row in exact])
        slopes /= self.scale[:, None]
        return np.vstack([target[0] / information[0, 0] - mean @ slopes, slopes])


@dataclass(frozen=True, eq=False)
class Fit:
    beta: np.ndarray
    information: np.ndarray  # X' W X at the solution
    deviance: float
    penalty: Penalty | None
    converged: bool

    @property
    def covariance(self) -> np.ndarray:
        precision = self.information
        if self.penalty is not None and self.penalty.kind == RIDGE:
            precision = precision + np.diag([0, *(self.penalty.strength * self.penalty.scale**2)])
        size = np.sqrt(np.outer(precision.diagonal(), precision.diagonal())) + 1e-300
        return np.linalg.inv(precision / size + 1e-14 * np.eye(len(size))) / size

    @property
    def parameters(self) -> float:
        """Effective degrees of freedom."""
        if self.penalty is None:
            return len(self.beta)
        if self.penalty.kind == LASSO:
            return 1 + int(np.count_nonzero(self.beta[1:]))
        return float((self.covariance * self.information).sum())

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.parameters


class Regression:
    """Outcomes on a matrix whose first column is the constant."""

    def __init__(self, matrix: Matrix, outcomes: Outcomes) -> None:
        self.matrix, self.outcomes = matrix, outcomes
        share = outcomes.total / outcomes.total.sum()
        variance = (share @ (matrix * matrix) - (share @ matrix) ** 2)[1:]
        self.scale = np.sqrt(np.where(variance > 1e-12, variance, 1.0))

    @property
    def prior(self) -> Penalty:
        return Penalty(RIDGE, PRIOR_SPREAD**-2, np.maximum(self.scale, LEAST_SCALE))

    def fit(self, start: np.ndarray | None = None, separated: bool = False) -> Fit:
        """Maximum likelihood, or the fit under the weak prior where that has no usable solution."""
        if not separated:
            found = self.newton(None, start)
            errors = np.sqrt(np.abs(found.covariance.diagonal()[1:])) * self.prior.scale
            extreme = np.abs(self.matrix @ found.beta)[self.outcomes.total > 0].max() > CERTAIN
            if found.converged and not (extreme and errors.max(initial=0) > UNKNOWN):
                return found
        return self.newton(self.prior, start)

    def newton(self, penalty: Penalty | None, start: np.ndarray | None = None) -> Fit:
        """Each step solves the quadratic approximation, and is halved until it helps."""
        matrix, (total, positive) = self.matrix, self.outcomes
        beta = np.zeros(matrix.shape[1]) if start is None else start
        if start is None:
            beta[0] = logit(self.outcomes.rate)
        cost = penalty.cost if penalty else lambda _: 0.0
        eta = matrix @ beta
        deviance, converged = float(self.outcomes.deviance(eta)), False
        for _ in range(ITERATIONS * (4 if penalty else 1)):
            risk = expit(eta)
            information = gram(matrix, total * np.maximum(risk * (1 - risk), 1e-30))
            score = (positive - total * risk) @ matrix
            if penalty is None:
                step = Fit(beta, information, deviance, None, False).covariance @ score
            else:
                strength = np.array([penalty.strength])
                step = penalty.path(information, information @ beta + score, strength)[:, 0] - beta
            change = matrix @ step
            if converged := bool(
                np.abs(change[total > 0]).max() < TOLERANCE * (100 if penalty else 1)
            ):
                beta = beta + step
                break
            for size in 0.5 ** np.arange(30):
                trial = float(self.outcomes.deviance(eta + size * change))
                if trial / 2 + cost(beta + size * step) <= (deviance / 2 + cost(beta)) * (
                    1 + 1e-12
                ):
                    break
            beta, eta, deviance = beta + size * step, eta + size * change, trial
        return Fit(beta, information, deviance, penalty, converged)
