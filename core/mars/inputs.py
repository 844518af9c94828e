"""DataFrames or arrays in, checked plain arrays out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError

MIN_ROWS = 5
MAX_RESPONSES = 4
LARGEST = 1e30  # a squared product of three predictors must stay within floating point
FOLDS = 5


def whole_number(value: Any, name: str, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)


def as_matrix(values: Any, prefix: str) -> tuple[np.ndarray, tuple[str, ...]]:
    """A copy of shape (columns, rows), and the columns' names, numbered where they have none."""
    if isinstance(values, pd.Series):
        values = values.to_frame(prefix if values.name is None else values.name)
    try:
        matrix = np.array(np.asarray(values, dtype=float).T, order="C", ndmin=2)
    except (TypeError, ValueError):
        frame = pd.DataFrame(values)
        numbers = frame.apply(pd.to_numeric, errors="coerce").astype(float)
        for column in frame.columns[(numbers.isna() & frame.notna()).any()]:
            raise InputError(
                f"The column “{column}” holds text. Correct it to numbers, or leave it out."
            ) from None
        matrix = np.array(numbers.to_numpy().T, order="C")
    if matrix.ndim != 2 or not matrix.size:
        raise InputError("The data must be a table with at least one row and one column.")
    if isinstance(values, pd.DataFrame):
        names = tuple(map(str, values.columns))
    else:
        names = tuple(f"{prefix}{j + 1}" for j in range(len(matrix)))
    if len(set(names)) < len(names):
        raise InputError("Two columns have the same name. Give each column its own name.")
    for name, column, size in zip(names, matrix, np.abs(matrix).max(axis=1).tolist(), strict=True):
        if not size < np.inf:
            raise InputError(
                f"The column “{name}” is missing or infinite in {(~np.isfinite(column)).sum()} of "
                f"its {len(column)} rows. Fill those in, or leave those rows out."
            )
        if size and not 1 / LARGEST < size < LARGEST:
            raise InputError(f"The column “{name}” has values of size {size:.0e}. Rescale it.")
    return matrix, names


def as_weights(values: Any, rows: int) -> np.ndarray:
    """Non-negative weights whose largest is 1."""
    if values is None:
        return np.ones(rows)
    weight = as_matrix(values, "weight")[0]
    if weight.shape != (1, rows):
        raise InputError(f"There are {weight.size} weights for {rows} rows. Give one for each row.")
    if weight.min() < 0 or np.count_nonzero(weight) < min(MIN_ROWS, rows):
        raise InputError(
            f"Weights must not be negative, and at least {MIN_ROWS} must be above zero."
        )
    return weight[0] / weight.max()


def effective_rows(weight: np.ndarray) -> float:
    """(Σw)² / Σw²: how many equally weighted rows hold as much information."""
    return float(weight.sum() ** 2 / (weight @ weight))


def known_columns(values: Any, names: Sequence[str], by_name: bool) -> np.ndarray:
    """New rows (p, n) for a model fitted to the columns `names`."""
    if by_name and isinstance(values, pd.DataFrame):
        values = values.rename(columns=str)
        for name in names:
            if name not in values.columns:
                raise InputError(f"The model needs the column “{name}”. Add it to the new rows.")
        values = values[list(names)]
    x = as_matrix(values, "x")[0]
    if len(x) != len(names):
        raise InputError(f"The model has {len(names)} predictors, but the new rows have {len(x)}.")
    return x


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows."""

    x: np.ndarray  # (p, n)
    y: np.ndarray  # (responses, n)
    weight: np.ndarray  # (n,)
    predictors: tuple[str, ...]
    responses: tuple[str, ...]

    @classmethod
    def of(cls, X: Any, Y: Any, sample_weight: Any = None) -> "Sample":
        (x, predictors), (y, responses) = as_matrix(X, "x"), as_matrix(Y, "y")
        rows = x.shape[1]
        if y.shape[1] != rows:
            raise InputError(
                f"The predictors have {rows} rows and the responses have {y.shape[1]}. "
                "Give both for the same rows."
            )
        if rows < MIN_ROWS:
            raise InputError(f"A model needs at least {MIN_ROWS} rows, and there are only {rows}.")
        if len(y) > MAX_RESPONSES:
            raise InputError(f"There are {len(y)} responses. Choose at most {MAX_RESPONSES}.")
        return cls(x, y, as_weights(sample_weight, rows), predictors, responses)

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def rows_in_use(self) -> int:
        return int(np.count_nonzero(self.weight))

    @cached_property
    def order(self) -> np.ndarray:
        """Rows from each predictor's highest value to its lowest, sorted once for every fit."""
        return np.ascontiguousarray(np.argsort(self.x)[:, ::-1], dtype=np.uint32)

    @cached_property
    def folds(self) -> np.ndarray:
        """Rows dealt out in turn. Adjacent copies share a fold, so no row predicts itself."""
        changes = np.diff(self.x).any(axis=0) | np.diff(self.y).any(axis=0)
        return np.concatenate([[0], np.cumsum(changes)]) % FOLDS

    def take(self, rows: np.ndarray) -> "Sample":
        x, y = self.x.take(rows, axis=1), self.y.take(rows, axis=1)
        return Sample(x, y, self.weight[rows], self.predictors, self.responses)

    def canonical_order(self) -> np.ndarray:
        """An order set by the values alone, so that no result depends on the order of the file."""
        return np.lexsort([self.weight, *self.y[::-1], *self.x[::-1]])
