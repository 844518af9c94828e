"""A dataset in the making: the files read so far and the choices made about them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data import sample
from core.data.categories import categories, category_columns, respellings
from core.data.dataset import Dataset, Roles
from core.data.matching import Join, KeyPair, join, propose_keys
from core.data.reading import Reading
from core.data.roles import check_roles, propose_roles
from core.data.suitability import numeric_columns
from core.errors import InputError

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


@dataclass(frozen=True, eq=False)
class Draft:
    """Every change returns a new draft, so one that is refused leaves the old one whole.

    The table's key is `roles.key`; `boundary_key` is the column that it is compared with.
    """

    table: Reading[pd.DataFrame] | None = None
    boundaries: Reading[GeoDataFrame] | None = None
    roles: Roles = Roles(None, None, (), ())
    boundary_key: str | None = None
    joined: Join | None = None
    synthetic: bool = False

    @classmethod
    def of_dataset(cls, dataset: Dataset) -> Draft:
        """Reopen a dataset that was made elsewhere, such as the sample, for editing."""
        table = Reading(dataset.table, (), dataset.source)
        draft = cls(table, roles=dataset.roles, synthetic=dataset.synthetic)
        if dataset.boundaries is None:
            return draft
        source = sample.BOUNDARIES.name if dataset.synthetic else dataset.source
        boundaries = Reading(dataset.boundaries, (), source)
        return replace(draft, boundaries=boundaries).with_key(dataset.roles.key)

    def with_table(self, table: Reading[pd.DataFrame]) -> Draft:
        """A corrected file keeps the choices made for the last; any other gets a first guess."""
        numbers = numeric_columns(table.data)
        if not numbers or len(numbers) == 1 and not category_columns(table.data):
            raise InputError(
                f"{table.source} needs at least two columns of numbers, a response and a "
                "predictor, or else one beside a column of categories; check that it is the right "
                "file."
            )
        draft = replace(self, table=table, synthetic=sample.is_sample(table.data))
        same_columns = self.table and _kinds(self.table.data) == _kinds(table.data)
        if same_columns and self.synthetic == draft.synthetic:
            return draft._rejoined()
        boundaries = self.boundaries
        if boundaries and boundaries.source == sample.BOUNDARIES.name and not draft.synthetic:
            boundaries = None  # The user's own areas are not on the sample's map.
        propose = sample.sample_roles if draft.synthetic else propose_roles
        return replace(draft, roles=propose(table.data)).with_boundaries(boundaries)

    def with_column(self, name: str, values: np.ndarray) -> Draft:
        """Add a column of numbers to the table, or renew it. No role changes."""
        if self.table is None:
            raise InputError("Add a table with one row for each area.")
        data = self.table.data.assign(**{name: values})
        return replace(self, table=replace(self.table, data=data))

    def with_boundaries(self, boundaries: Reading[GeoDataFrame] | None) -> Draft:
        draft = replace(self, boundaries=boundaries, boundary_key=None, joined=None)
        if self.table and boundaries:
            table = self.table.data.drop(columns=list(self.roles.responses))
            if keys := propose_keys(table, boundaries.data, self.roles.name):
                return draft._with_keys(keys.table, keys.boundaries)
        return draft

    def with_key(self, key: str | None) -> Draft:
        """Choose the table's key, and with it the column of the boundaries that suits it best."""
        keys = None
        if self.table and self.boundaries and key:
            keys = propose_keys(self.table.data[[key]], self.boundaries.data)
        return self._with_keys(key, keys.boundaries if keys else self.boundary_key)

    def with_boundary_key(self, column: str | None) -> Draft:
        return self._with_keys(self.roles.key, column)

    def with_name(self, name: str | None) -> Draft:
        return replace(self, roles=replace(self.roles, name=name))._rejoined()

    def with_responses(self, responses: list[str]) -> Draft:
        draft = replace(self, roles=replace(self.roles, responses=tuple(responses)))
        return draft.with_weight(self.roles.weight)

    def with_weight(self, weight: str | None) -> Draft:
        weight = None if weight in (self.roles.key, *self.roles.responses) else weight
        draft = replace(self, roles=replace(self.roles, weight=weight))
        return draft.with_predictors(list(self.roles.predictors))

    def with_predictors(self, predictors: list[str]) -> Draft:
        taken = (self.roles.key, self.roles.weight, *self.roles.responses)
        free = (column for column in predictors if column not in taken)
        return replace(self, roles=replace(self.roles, predictors=tuple(free)))

    def notes(self) -> list[str]:
        """All that was set aside, repaired or assumed on the way to the dataset."""
        parts = (self.table, self.boundaries, self.joined)
        notes = [note for part in parts if part for note in part.notes]
        return notes + [note for column in self._text_predictors() for note in respellings(column)]

    def dataset(self) -> Dataset:
        """Raises `InputError` while there is no table or its roles cannot be used."""
        if self.table is None:
            raise InputError("Add a table with one row for each area.")
        table = self.table.data.copy(deep=False)
        for column in self._text_predictors():
            table[column.name] = categories(column)
        check_roles(table, self.roles)
        boundaries, polygon = None, np.full(len(table), -1)
        if self.joined and (self.joined.polygon >= 0).any():
            boundaries, polygon = self.joined.boundaries, self.joined.polygon
        return Dataset(table, self.roles, boundaries, polygon, self.table.source, self.synthetic)

    def _text_predictors(self) -> list[pd.Series]:
        columns = self.table.data.items() if self.table else ()
        chosen = (column for name, column in columns if name in self.roles.predictors)
        return [column for column in chosen if not is_numeric_dtype(column)]

    def _with_keys(self, key: str | None, boundary_key: str | None) -> Draft:
        draft = replace(self, roles=replace(self.roles, key=key), boundary_key=boundary_key)
        return draft.with_responses([c for c in self.roles.responses if c != key])._rejoined()

    def _rejoined(self) -> Draft:
        if not (self.table and self.boundaries and self.roles.key and self.boundary_key):
            return replace(self, joined=None)
        keys = KeyPair(self.roles.key, self.boundary_key)
        joined = join(self.table.data, self.boundaries.data, keys, self.roles.name)
        return replace(self, joined=joined)


def _kinds(table: pd.DataFrame) -> tuple[set[str], set[str]]:
    return set(table.columns), set(numeric_columns(table))
