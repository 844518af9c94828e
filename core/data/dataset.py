"""A table of areas with its column roles and its place on the map: what an analysis starts from."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.labels import name_column, row_labels, shortened

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

MAX_RESPONSES = 4
MAX_CATEGORIES = 40


@dataclass(frozen=True)
class Roles:
    """Which column identifies an area, which names it, which enter the model, which weights it."""

    key: str | None
    name: str | None
    responses: tuple[str, ...]
    predictors: tuple[str, ...]
    weight: str | None = None
    lower_is_worse: tuple[tuple[str, bool], ...] = ()  # for responses, where the analyst has said

    @property
    def model_columns(self) -> list[str]:
        return [*self.responses, *self.predictors]

    @property
    def needed_columns(self) -> list[str]:
        """Those in which a row needs a value to be modelled."""
        return self.model_columns + ([self.weight] if self.weight else [])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Treat the frames as read-only: everything derived from them is computed once.

    Attributes
    ----------
    table : every row after the preparation steps, with a RangeIndex.
    boundaries : polygons in EPSG:4326 with a RangeIndex, or None.
    polygon : (rows,) position of each row's polygon in `boundaries`, or -1. No two rows share one.
    source : the name of the table's file.
    synthetic : whether the data are invented, and must be labelled so wherever they show.
    steps, notes : a sentence for each preparation step, and for all that reading and joining did.
    """

    table: pd.DataFrame
    roles: Roles
    boundaries: GeoDataFrame | None
    polygon: np.ndarray
    source: str
    synthetic: bool = False
    steps: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @cached_property
    def names(self) -> pd.Series:
        """A label for each row; no two are the same."""
        return row_labels(self.table, self.roles.name, self.roles.key)

    @cached_property
    def short_names(self) -> dict[str, str]:
        """What each response is called where there is little room."""
        return dict(zip(self.roles.responses, shortened(self.roles.responses), strict=True))

    @cached_property
    def polygon_names(self) -> pd.Series:
        """A label for each polygon: that of its row, or else one from the boundary file."""
        if self.boundaries is None:
            return pd.Series([], dtype="str", name="Area")
        labels = polygon_labels(self.boundaries)
        placed = self.polygon >= 0
        labels.iloc[self.polygon[placed]] = self.names[placed].to_numpy()
        return labels

    @property
    def numeric_predictors(self) -> list[str]:
        return [c for c in self.roles.predictors if is_numeric_dtype(self.table[c])]

    @property
    def model_numbers(self) -> list[str]:
        """The responses, and the predictors that are numbers."""
        return [*self.roles.responses, *self.numeric_predictors]

    @property
    def categorical_predictors(self) -> list[str]:
        return [c for c in self.roles.predictors if not is_numeric_dtype(self.table[c])]

    @cached_property
    def values(self) -> pd.DataFrame:
        """The responses, predictors and weight of every row: floats, or Categoricals for text."""
        kinds = dict.fromkeys(self.roles.needed_columns, "float")
        kinds |= dict.fromkeys(self.categorical_predictors, "category")
        values = self.table[list(kinds)].astype(kinds)
        return values.mask(values.isin([np.inf, -np.inf]))

    @property
    def weights(self) -> np.ndarray | None:
        """(rows,) each row's weight, NaN where it is missing; None without a weight column."""
        return self.values[self.roles.weight].to_numpy() if self.roles.weight else None

    @cached_property
    def complete(self) -> np.ndarray:
        """(rows,) True where a row has every response and predictor, and no weight of zero."""
        return ~self._lacking.any(axis=1).to_numpy()

    @cached_property
    def estimable(self) -> np.ndarray:
        """(rows,) True where a row lacks a response and has every predictor.

        A category that no complete row has counts as missing, since no model can know it.
        """
        known = self.values[list(self.roles.predictors)].notna()
        for column in self.categorical_predictors:
            known[column] &= self.values[column].isin(self.values.loc[self.complete, column])
        unmeasured = self._lacking[list(self.roles.responses)].any(axis=1)
        return (known.all(axis=1) & unmeasured).to_numpy()

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """The rows that cannot be modelled, indexed like `table`, and the values that they lack."""
        columns = self._lacking.columns.to_numpy(dtype=object)
        zero = np.array([f"{column} (zero)" for column in columns], dtype=object)
        wording = np.where(self.values[~self.complete].isna(), columns, zero)
        rows = zip(wording, self._lacking[~self.complete].to_numpy(), strict=True)
        listing = self.names[~self.complete].to_frame("Area")
        return listing.assign(**{"Missing values": [", ".join(w[lacks]) for w, lacks in rows]})

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a fit depends on: the model's columns, their roles and values."""
        roles = self.roles
        digest = hashlib.sha256(repr((roles.responses, roles.predictors, roles.weight)).encode())
        digest.update(pd.util.hash_pandas_object(self.values, index=False).to_numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def _lacking(self) -> pd.DataFrame:
        lacking = self.values.isna()
        if self.weights is not None:
            lacking[self.roles.weight] = ~(self.weights > 0)
        return lacking


def most_categories(rows: int) -> int:
    """How many categories one predictor may have in a model of so many rows."""
    return min(MAX_CATEGORIES, max(rows // 2, 2))


def attributes(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns other than the geometry, if there is one."""
    return pd.DataFrame(frame.loc[:, [kind.name != "geometry" for kind in frame.dtypes]])


def polygon_labels(boundaries: pd.DataFrame) -> pd.Series:
    """A label for each polygon from the boundary file's own attributes."""
    table = attributes(boundaries)
    return row_labels(table, name_column(table), None, unnamed="Polygon {number}")
