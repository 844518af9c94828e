"""The rows that a model is fitted to."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from core.data.dataset import MAX_RESPONSES
from core.errors import InputError
from core.mars.encoding import Encoding
from core.mars.inputs import MIN_ROWS, as_matrix, as_weights, canonical_order, check_same_rows

FOLDS = 5
FAR = 5  # times the width of the middle 90% of the values


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows."""

    x: np.ndarray  # (p, n)
    y: np.ndarray  # (responses, n)
    weight: np.ndarray  # (n,)
    encoding: Encoding
    responses: tuple[str, ...]

    @classmethod
    def of(cls, X: Any, Y: Any, sample_weight: Any = None) -> "Sample":
        (encoding, x), (y, responses) = Encoding.learn(X), as_matrix(Y, "y")
        check_same_rows(X, Y, sample_weight)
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
        return cls(x, y, as_weights(sample_weight, rows), encoding, responses)

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.encoding.names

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
        return replace(self, x=x, y=y, weight=self.weight[rows])

    def canonical_order(self) -> np.ndarray:
        """An order set by the values alone, so that no result depends on the order of the file."""
        return canonical_order(self.x, self.y, self.weight[None])

    def far_values(self) -> list[tuple[int, int]]:
        """(response, row) of values so far out that they would decide any clustering alone."""
        low, middle, high = np.quantile(self.y, (0.05, 0.5, 0.95), axis=1, keepdims=True)
        off, width = np.abs(self.y - middle), high - low
        if self.y.shape[1] < 30:  # One far value would widen the middle 90% itself.
            deviation = np.median(off, axis=1, keepdims=True)
            width = np.where(deviation > 0, 4.9 * deviation, width)  # Equal for normal values.
        far = (off > FAR * width) & (width > 0) & (self.weight > 0)
        return [(response, row) for response, row in np.argwhere(far).tolist()]
