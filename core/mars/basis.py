"""Basis functions (Eq. 2), and the equation that they make with their coefficients (Eq. 1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.mars.forward import MAX_INTERACTION

INTERCEPT = "(Intercept)"
DIGITS = 8  # of a printed coefficient: enough for the equation to give back the predictions


class Factor(NamedTuple):
    """h(x - knot) for direction 1, h(knot - x) for -1, and the straight x - knot for 0."""

    variable: int
    knot: float
    direction: int

    def at(self, values: np.ndarray) -> np.ndarray:
        offset = values - self.knot
        return np.maximum(self.direction * offset, 0.0) if self.direction else offset

    def text(self, names: Sequence[str]) -> str:
        name = names[self.variable]
        if self.direction < 0:
            return f"h({self.knot:.12g} - {name})"
        shifted = f"{name} {'-' if self.knot >= 0 else '+'} {abs(self.knot):.12g}"
        if self.direction > 0:
            return f"h({shifted})"
        return f"({shifted})" if self.knot else name


@dataclass(frozen=True, eq=False)
class Basis:
    """Products of up to three factors. The first term, which has none, is the constant."""

    variable: np.ndarray  # (terms, 3), -1 where the term has fewer factors
    knot: np.ndarray  # (terms, 3), in the predictor's own units
    direction: np.ndarray  # (terms, 3)

    @classmethod
    def of(cls, terms: Sequence[Sequence[Factor]]) -> "Basis":
        padding = [Factor(-1, 0.0, 0)] * MAX_INTERACTION
        table = np.array([[*term, *padding][:MAX_INTERACTION] for term in terms], dtype=float)
        return cls(table[..., 0].astype(int), table[..., 1], table[..., 2].astype(int))

    @classmethod
    def straight(cls, x: np.ndarray) -> "Basis":
        """The constant and one linear term for each predictor of `x` (p, n) that varies."""
        low, high = x.min(axis=1), x.max(axis=1)
        return cls.of([(), *([Factor(j, low[j], 0)] for j in range(len(x)) if high[j] > low[j])])

    def __len__(self) -> int:
        return len(self.variable)

    @property
    def terms(self) -> list[tuple[Factor, ...]]:
        rows = zip(self.variable.tolist(), self.knot.tolist(), self.direction.tolist(), strict=True)
        return [tuple(Factor(*f) for f in zip(*row, strict=True) if f[0] >= 0) for row in rows]

    def columns(self, x: np.ndarray) -> np.ndarray:
        """The terms' values (terms, n) at predictors `x` (p, n)."""
        values = np.ones((len(self), x.shape[1]))
        for row, term in zip(values, self.terms, strict=True):
            for factor in term:
                row *= factor.at(x[factor.variable])
        return values


@dataclass(frozen=True, eq=False)
class Equation:
    """One response's fitted model, in the user's names and units."""

    response: str
    predictors: tuple[str, ...]
    basis: Basis
    coefficients: np.ndarray  # (terms,)

    @classmethod
    def of(
        cls, response: str, predictors: tuple[str, ...], basis: Basis, coefficients: np.ndarray
    ) -> "Equation":
        """Write a linear term that stands alone as `x`, moving its shift into the intercept."""
        alone = (basis.direction[:, 0] == 0) & (basis.variable[:, 1] < 0)
        knot, coefficients = basis.knot.copy(), coefficients.copy()
        coefficients[0] -= coefficients[alone] @ knot[alone, 0]
        knot[alone, 0] = 0.0
        return cls(response, predictors, Basis(basis.variable, knot, basis.direction), coefficients)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.coefficients @ self.basis.columns(x)

    @property
    def labels(self) -> list[str]:
        return [
            " * ".join(factor.text(self.predictors) for factor in term) or INTERCEPT
            for term in self.basis.terms
        ]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"term": self.labels, "coefficient": self.coefficients})

    def __str__(self) -> str:
        return equation_text(self.response, self.coefficients, self.labels)


def equation_text(response: str, coefficients: np.ndarray, labels: Sequence[str]) -> str:
    """The intercept, which comes first, and then a line for each term."""
    lines = [f"{response} = {coefficients[0]:.{DIGITS}g}"]
    for value, label in zip(coefficients[1:], labels[1:], strict=True):
        lines.append(f"    {'-' if value < 0 else '+'} {abs(value):.{DIGITS}g} * {label}")
    return "\n".join(lines)
