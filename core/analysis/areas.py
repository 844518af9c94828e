"""A fit together with its data and the analyst's choices: what pages and exports read from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.analysis.fitting import AreaFit, training_sample
from core.analysis.settings import Settings
from core.clustering.partition import Clustering
from core.data.dataset import Dataset
from core.mars.marsbc import ResponseModel, predict_responses
from core.mars.sample import Sample

ALL_AREAS = "All areas"


@dataclass(frozen=True, eq=False)
class Group:
    """The areas of one cluster, or all of them, and the models that describe them."""

    name: str
    cluster: int | None
    members: np.ndarray  # (modelled rows,) bool
    models: list[ResponseModel]


@dataclass(frozen=True, eq=False)
class AreaAnalysis:
    """Arrays run over the modelled rows; `per_row` spreads them over the whole table."""

    dataset: Dataset
    settings: Settings
    fit: AreaFit
    chosen_count: int | None = None  # in place of the count with the highest MPC

    @cached_property
    def sample(self) -> Sample:
        return training_sample(self.dataset)

    @cached_property
    def clustering(self) -> Clustering | None:
        selection = self.fit.selection
        if selection is None:
            return None
        return selection.fits.get(self.chosen_count or 0) or selection.fits[selection.best]

    @cached_property
    def cluster_names(self) -> list[str]:
        return [f"Cluster {c + 1}" for c in range(self.clustering.count if self.clustering else 0)]

    @cached_property
    def clusters(self) -> list[Group]:
        if (found := self.clustering) is None:
            return []
        names, labels = self.cluster_names, found.labels
        return [Group(names[c], c, labels == c, models) for c, models in enumerate(found.models)]

    @cached_property
    def groups(self) -> list[Group]:
        """The clusters, then all areas together, as far as each has a model."""
        everyone = np.ones(self.dataset.complete.sum(), dtype=bool)
        overall = [Group(ALL_AREAS, None, everyone, self.fit.overall)] if self.fit.overall else []
        return self.clusters + overall

    @cached_property
    def expected(self) -> np.ndarray:
        """(responses, rows) what the model for all areas gives for each area's predictors."""
        return predict_responses(self.fit.overall, self.sample.x)

    def per_row(self, values: np.ndarray) -> pd.Series:
        """A value for every row of the table, missing where the row was not modelled."""
        table = self.dataset.table
        return pd.Series(values, index=table.index[self.dataset.complete]).reindex(table.index)

    @cached_property
    def cluster_of_row(self) -> pd.Series:
        assert self.clustering is not None
        return self.per_row(np.array(self.cluster_names)[self.clustering.labels])
