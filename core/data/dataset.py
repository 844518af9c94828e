"""A table of areas with its column roles and its place on the map: what an analysis starts from."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.data.labels import name_column, row_labels

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

MAX_RESPONSES = 4


@dataclass(frozen=True)
class Roles:
    """Which column identifies an area, which names it, and which enter the model."""

    key: str | None
    name: str | None
    responses: tuple[str, ...]
    predictors: tuple[str, ...]

    @property
    def model_columns(self) -> list[str]:
        return [*self.responses, *self.predictors]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Treat the frames as read-only: everything derived from them is computed once.

    Attributes
    ----------
    table : every row that was read, with a RangeIndex.
    boundaries : polygons in EPSG:4326 with a RangeIndex, or None.
    polygon : (rows,) position of each row's polygon in `boundaries`, or -1. No two rows share one.
    source : the name of the table's file.
    synthetic : whether the data are invented, and must be labelled so wherever they show.
    """

    table: pd.DataFrame
    roles: Roles
    boundaries: GeoDataFrame | None
    polygon: np.ndarray
    source: str
    synthetic: bool = False

    @cached_property
    def names(self) -> pd.Series:
        """A label for each row; no two are the same."""
        return row_labels(self.table, self.roles.name, self.roles.key)

    @cached_property
    def polygon_names(self) -> pd.Series:
        """A label for each polygon: that of its row, or else one from the boundary file."""
        if self.boundaries is None:
            return pd.Series([], dtype="str", name="Area")
        labels = polygon_labels(self.boundaries)
        placed = self.polygon >= 0
        labels.iloc[self.polygon[placed]] = self.names[placed].to_numpy()
        return labels

    @cached_property
    def complete(self) -> np.ndarray:
        """(rows,) True where a row has every response and predictor."""
        return np.isfinite(self._values).all(axis=1)

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """The rows that cannot be modelled, indexed like `table`, and the values that they lack."""
        columns = np.array(self.roles.model_columns)
        lacking = ~np.isfinite(self._values[~self.complete])
        listing = self.names[~self.complete].to_frame("Area")
        return listing.assign(**{"Missing values": [", ".join(columns[row]) for row in lacking]})

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a fit depends on: the model's columns, their roles and values."""
        digest = hashlib.sha256(repr((self.roles.responses, self.roles.predictors)).encode())
        digest.update(self._values.tobytes())
        return digest.hexdigest()

    @property
    def _values(self) -> np.ndarray:
        return self.table[self.roles.model_columns].to_numpy(dtype=float, na_value=np.nan)


def attributes(boundaries: GeoDataFrame) -> pd.DataFrame:
    return pd.DataFrame(boundaries.drop(columns=boundaries.geometry.name))


def polygon_labels(boundaries: GeoDataFrame) -> pd.Series:
    """A label for each polygon from the boundary file's own attributes."""
    table = attributes(boundaries)
    return row_labels(table, name_column(table), None, unnamed="Polygon {number}")
