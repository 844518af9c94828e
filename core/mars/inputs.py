"""DataFrames or arrays in, checked plain arrays out."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError

MIN_ROWS = 5
LARGEST = 1e30  # a squared product of three predictors must stay within floating point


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
