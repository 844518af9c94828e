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


def as_seed(value: Any) -> int:
    return 0 if value is None else whole_number(value, "The random seed", 0, 2**32 - 1)


def as_matrix(values: Any, prefix: str) -> tuple[np.ndarray, tuple[str, ...]]:
    """A copy of shape (columns, rows), and the columns' names, numbered where they have none."""
    if isinstance(values, pd.Series):
        values = values.to_frame(prefix if values.name is None else values.name)
    if isinstance(values, pd.DataFrame):
        for name, dtype in values.dtypes.items():
            if dtype.kind in "mM":
                raise InputError(f"The column “{name}” holds dates. Turn them into numbers first.")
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


def check_same_rows(*tables: Any) -> None:
    """Rows are paired by position, so the same labels in another order must be a mistake."""
    indexes = [table.index for table in tables if isinstance(table, pd.DataFrame | pd.Series)]
    for index in indexes[1:]:
        if not index.equals(indexes[0]) and set(index) == set(indexes[0]):
            raise InputError(
                "The predictors, responses and weights list their rows in different orders. "
                "Sort them the same way."
            )


def skewness(values: np.ndarray) -> np.ndarray:
    """Of each row of `values`, rounded: a mark that no order, shift or change of unit alters."""
    centred = values - values[..., :1]
    centred -= centred.mean(axis=-1, keepdims=True)
    squares = centred * centred
    return ((squares * centred).mean(axis=-1) / (squares.mean(axis=-1) ** 1.5 + 1e-300)).round(7)


def canonical_order(*blocks: np.ndarray) -> np.ndarray:
    """An order of the n rows of blocks (k, n) that no order of rows or columns, or unit, alters."""
    keys = [column for b in blocks for column in b[skewness(b).argsort(kind="stable")]]
    return np.lexsort(keys[::-1])


def effective_rows(weight: np.ndarray) -> float:
    """(Σw)² / Σw²: how many equally weighted rows hold as much information."""
    return float(weight.sum() ** 2 / (weight @ weight))
