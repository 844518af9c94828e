"""Categorical principal components, by alternating least squares on the co-occurrence table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from core.data.categories import NOMINAL, NUMERIC, ORDINAL
from core.errors import InputError
from core.household.coding import MISSING, Coding, as_frame
from core.household.logistic import gram
from core.mars.inputs import as_weights, whole_number

EXPLAINED = 0.8
ITERATIONS, TOLERANCE = 2000, 1e-9
ROUGH, WITHIN_REACH = 1e-4, 0.04  # a count that falls further short is not run to convergence
NO_VARIANCE = 1e-8


@dataclass(frozen=True, eq=False)
class Components:
    """A fitted CATPCA."""

    coding: Coding
    values: np.ndarray  # (slots,) each category's quantification; a numeric variable's scale
    eigenvalues: np.ndarray  # (variables,) of the quantified variables' correlation matrix
    vectors: np.ndarray  # (variables, components)

    @property
    def count(self) -> int:
        return self.vectors.shape[1]

    @property
    def names(self) -> list[str]:
        return [f"Z{k + 1}" for k in range(self.count)]

    @property
    def explained(self) -> float:
        return float(self.eigenvalues[: self.count].sum() / len(self.eigenvalues))

    @property
    def loadings(self) -> pd.DataFrame:
        """Correlations between the quantified variables (rows) and the components."""
        values = self.vectors * np.sqrt(self.eigenvalues[: self.count])
        return pd.DataFrame(values, index=self.coding.names, columns=self.names)

    @property
    def vaf(self) -> pd.Series:
        """The share of each variable's variance that the components account for."""
        return (self.loadings**2).sum(axis=1)

    @property
    def quantifications(self) -> pd.DataFrame:
        """Of each category of the nominal and ordinal variables, and how it was treated."""
        rows = []
        for variable, block in zip(self.coding.variables, self.coding.blocks, strict=True):
            values = [*self.values[block], 0.0]
            for label, count, slot in zip(
                variable.labels, variable.rows, variable.slots, strict=True
            ):
                merged = "Merged with its neighbour" if variable.slots.count(slot) > 1 else ""
                treatment = "Rare, so neutral" if slot < 0 else merged
                rows.append((variable.name, label, count, values[slot], treatment))
            if variable.missing and variable.level != NUMERIC:
                rows.append((variable.name, MISSING, variable.missing, 0.0, "Neutral"))
        columns = ["variable", "category", "rows", "quantification", "treatment"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def notes(self) -> list[str]:
        """How gaps, rare categories and constant columns were treated."""
        notes = [f"{v.obstacle}, so it is left out." for v in self.coding.constant]
        variables = self.coding.variables
        if gaps := ", ".join(f"“{v.name}” {v.missing:,}" for v in variables if v.missing):
            notes.append(
                f"Rows with gaps are kept ({gaps}), and in CATPCA and the spline a missing value "
                "counts as neutral, its variable's average."
            )
        for v in variables:
            if -1 in v.slots:
                rare = sum(count for count, slot in zip(v.rows, v.slots, strict=True) if slot < 0)
                if rare:
                    notes.append(
                        f"In CATPCA and the spline, rows in rare categories of “{v.name}” count "
                        f"as neutral ({rare:,})."
                    )
            elif v.level == ORDINAL and v.width < np.count_nonzero(v.rows):
                notes.append(f"Rare categories of “{v.name}” are merged with their neighbours.")
        return notes

    def scores(self, frame: pd.DataFrame) -> np.ndarray:
        """(rows, components), with mean 0 and variance 1 in the rows that were fitted."""
        weights = self.vectors / np.sqrt(self.eigenvalues[: self.count])
        return self.coding.matrix(frame) @ (_spread_out(self.coding, self.values) @ weights)

    def unseen(self, frame: pd.DataFrame) -> pd.DataFrame:
        return self.coding.unseen(frame)


def _spread_out(coding: Coding, values: np.ndarray) -> np.ndarray:
    """(slots, variables): each variable's quantifications in a column of its own."""
    owner = np.repeat(np.arange(len(coding.variables)), [v.width for v in coding.variables])
    return values[:, None] * (owner[:, None] == np.arange(len(coding.variables)))


class _Solver:
    """Works on the table of co-occurrences alone, so its cost does not depend on the rows."""

    def __init__(self, coding: Coding, table: np.ndarray) -> None:
        self.coding, self.table, self.share = coding, table, table.diagonal()
        self.layout = _spread_out(coding, np.ones(len(table)))
        self.owner = self.layout.argmax(axis=1)
        self.level = np.array([variable.level for variable in coding.variables])[self.owner]
        self.ordinal = [block for block in coding.blocks if self.level[block.start] == ORDINAL]
        self.numeric = self.level == NUMERIC
        self.mean = (self.layout * self.share[:, None] / (self.share @ self.layout)).T

    def start(self) -> np.ndarray:
        """Ranks, but the first correspondence axis where there is no order to start from."""
        basis = (
            np.eye(len(self.share)) - self.layout @ self.mean * ~self.numeric
        ) / self.share**0.5
        axis = basis @ np.linalg.eigh(basis.T @ self.table @ basis)[1][:, -1]
        ranks = np.arange(len(axis), dtype=float)
        ranks = self._admissible(ranks, ranks)
        return self._admissible(np.where(self.level == NOMINAL, axis, ranks), ranks)

    def _admissible(self, target: np.ndarray, fallback: np.ndarray) -> np.ndarray:
        """The standardised quantifications nearest to `target`, where those are not constant."""
        target = target - (self.mean @ target)[self.owner]
        target[self.numeric] = 1.0
        for block in self.ordinal:
            if (target[block][1:] < target[block][:-1]).any():
                target[block] = isotonic_regression(target[block], weights=self.share[block]).x
        variance = (self.share * target**2 @ self.layout)[self.owner]
        return np.where(variance > 1e-20, target / np.sqrt(variance + 1e-300), fallback)

    def improve(self, values: np.ndarray, count: int, tolerance: float) -> tuple[np.ndarray, float]:
        """Quantifications that raise the first eigenvalues, and the share that those explain."""
        best = 0.0
        for _ in range(ITERATIONS):
            quantified = self.layout * values[:, None]
            products = self.table @ quantified
            eigenvalues, vectors = np.linalg.eigh(quantified.T @ products)
            vectors, before, best = vectors[:, -count:], best, eigenvalues[-count:].sum()
            if best - before < tolerance:
                break
            # Each category moves to the mean, over its rows, of what the components predict.
            target = (products @ vectors * vectors[self.owner]).sum(axis=1) / self.share
            values = self._admissible(target, values)
        return values, best / len(eigenvalues)

    def result(self, values: np.ndarray, count: int) -> Components:
        """Fix the signs: a variable rises to its last category, and a top loading is positive."""
        falling = [values[block][-1] < values[block][0] for block in self.coding.blocks]
        values = np.where(np.array(falling)[self.owner], -values, values)
        quantified = self.layout * values[:, None]
        eigenvalues, vectors = np.linalg.eigh(quantified.T @ self.table @ quantified)
        eigenvalues, vectors = eigenvalues[::-1].clip(0), vectors[:, ::-1]
        vectors = vectors[:, : min(count, int((eigenvalues > NO_VARIANCE).sum()))]
        top = np.abs(vectors).round(8).argmax(axis=0)
        signs = np.sign(vectors[top, np.arange(vectors.shape[1])])
        return Components(self.coding, values, eigenvalues, vectors * signs)


def fit_components(
    frame: pd.DataFrame, levels: Mapping[Any, str] | None, count: int | None, weight: np.ndarray
) -> Components:
    """With no `count`, the fewest components that explain 80%. Each count has its own solution."""
    if len(frame) < 3:
        raise InputError(f"CATPCA needs at least 3 rows, and there are only {len(frame)}.")
    coding = Coding.learn(frame, levels, weight)
    solver = _Solver(coding, gram(coding.matrix(frame), weight / weight.sum()))
    size, start = len(coding.variables), solver.start()
    if count is not None:
        count = min(whole_number(count, "The number of components", 1, frame.shape[1]), size)
        return solver.result(solver.improve(start, count, TOLERANCE)[0], count)
    for fewest in range(1, size + 1):
        values, explained = solver.improve(start, fewest, ROUGH)
        if explained > EXPLAINED - WITHIN_REACH:
            values, explained = solver.improve(values, fewest, TOLERANCE)
        if explained >= EXPLAINED - TOLERANCE:
            break
    return solver.result(values, fewest)


class CatPCA(TransformerMixin, BaseEstimator):
    """Principal components of nominal, ordinal and numeric variables, by optimal scaling.

    A missing value, an unseen category and a nominal category of under 5 rows count as neutral:
    the variable's average. A rare ordinal category is merged with its neighbour.

    Parameters
    ----------
    n_components : by default, the fewest that explain 80% of the variance.
    levels : "nominal", "ordinal" or "numeric" for each column to use. Ordinal order is numeric
        order, or that of an ordered Categorical. By default each column's type decides.

    Attributes
    ----------
    eigenvalues_ : shape (variables,), largest first.
    loadings_ : DataFrame of correlations, variables by components.
    vaf_ : each variable's variance accounted for.
    quantifications_ : DataFrame with a row for each category.
    notes_ : sentences on how gaps and rare categories were treated.
    """

    def __init__(
        self, n_components: int | None = None, levels: Mapping[Any, str] | None = None
    ) -> None:
        self.n_components = n_components
        self.levels = levels

    def fit(self, frame: Any, y: None = None, sample_weight: Any = None) -> Self:
        frame = as_frame(frame)
        weight = as_weights(sample_weight, len(frame))
        self.model_ = found = fit_components(frame, self.levels, self.n_components, weight)
        self.n_components_, self.eigenvalues_ = found.count, found.eigenvalues
        self.loadings_, self.vaf_ = found.loadings, found.vaf
        self.quantifications_, self.notes_ = found.quantifications, found.notes
        return self

    def transform(self, frame: Any) -> np.ndarray:
        """Component scores of shape (rows, components)."""
        check_is_fitted(self)
        return self.model_.scores(as_frame(frame))

    def unseen(self, frame: Any) -> pd.DataFrame:
        """The categories of these rows that the fit did not have, with their numbers of rows."""
        return self.model_.unseen(as_frame(frame))
