"""Predictors as the kernels see them: numbers as they are, categories as indicators."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.data.dataset import most_categories
from core.errors import InputError
from core.mars.inputs import as_matrix


@dataclass(frozen=True)
class Encoding:
    """A categorical column has an indicator for each level but its first, the commonest."""

    columns: tuple[str, ...]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    by_name: bool = False  # whether a DataFrame of new rows is matched by column name

    @classmethod
    def learn(cls, X: Any) -> tuple["Encoding", np.ndarray]:
        """The encoding of a DataFrame or an array, and its encoded rows (p, n)."""
        if isinstance(X, pd.DataFrame):
            kinds = enumerate(X.dtypes)
            text = [X.iloc[:, j] for j, dtype in kinds if dtype.kind in "OSU"]
            if levels := {str(column.name): found for column in text if (found := _levels(column))}:
                encoding = cls(tuple(map(str, X.columns)), levels, True)
                return encoding, encoding.apply(X)
        x, names = as_matrix(X, "x")
        return cls(names, by_name=isinstance(X, pd.DataFrame)), x

    @cached_property
    def sources(self) -> list[tuple[str, str | None]]:
        """For each encoded predictor, its column and the level that it marks, if any."""
        return [
            (column, level)
            for column in self.columns
            for level in (self.levels[column][1:] if column in self.levels else [None])
        ]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(c if level is None else f"[{c} = {level}]" for c, level in self.sources)

    def apply(self, X: Any) -> np.ndarray:
        """Encode rows, to shape (p, n)."""
        if self.by_name and isinstance(X, pd.DataFrame):
            X = X.rename(columns=str)
            for column in self.columns:
                if list(X.columns).count(column) != 1:
                    raise InputError(f"The model needs the column “{column}”, exactly once.")
            text = {column: self._known(X[column]) for column in self.levels}
            parts = [X[c] if level is None else text[c] == level for c, level in self.sources]
            if not parts:
                raise InputError("No predictor varies between the rows. Choose another.")
            X = pd.concat(parts, axis=1, keys=self.names)
        x = as_matrix(X, "x")[0]
        if len(x) != len(self.names):
            raise InputError(
                f"The model has {len(self.names)} predictors, but the new rows have {len(x)}."
            )
        return x

    def _known(self, column: pd.Series) -> pd.Series:
        text = column.astype("str")
        if text.isna().any():
            raise InputError(
                f"The column “{column.name}” is missing in {text.isna().sum()} of its "
                f"{len(text)} rows. Fill those in, or leave those rows out."
            )
        for level in text[~text.isin(self.levels[str(column.name)])]:
            raise InputError(
                f"The model was fitted to no row with “{level}” in the column “{column.name}”. "
                "Leave such rows out, or fit it again with them."
            )
        return text


def _levels(column: pd.Series) -> tuple[str, ...]:
    """Commonest first. Empty where the column is mostly numbers, with perhaps a stray word."""
    text = column.dropna().astype("str")
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    if not declared and pd.to_numeric(text, errors="coerce").notna().mean() > 0.5:
        return ()
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(counts) > most_categories(len(text)):
        raise InputError(
            f"The column “{column.name}” has {len(counts):,} different values in {len(text):,} "
            "rows, too many to use as categories. Merge some, or leave the column out."
        )
    return tuple(counts.index)
