"""A fit together with its data and the analyst's choices: what pages and exports read from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.analysis.fitting import AreaFit, training_sample
from core.analysis.geography import Geography
from core.analysis.settings import BY_MODELS, Settings
from core.analysis.uncertainty import Uncertainty, group_effects
from core.analysis.verdict import Verdict, describe_bands, judge
from core.clustering.evidence import Evidence
from core.clustering.partition import Clustering
from core.clustering.stability import Stability
from core.data.dataset import Dataset
from core.errors import InputError
from core.mars.effects import Effects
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
    evidence: Evidence | None = None
    uncertainty: Uncertainty | None = None
    geography: Geography | None = None
    given_names: tuple[str, ...] = ()  # of the clusters; an empty one keeps its number

    def __post_init__(self) -> None:
        if self.given_names and len({*self.cluster_names, ALL_AREAS}) <= len(self.cluster_names):
            raise InputError(f"Give each group its own name, other than “{ALL_AREAS}”.")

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
    def verdict(self) -> Verdict | None:
        if self.fit.selection is None or self.clustering is None:
            return None
        return judge(self.settings, self.fit.selection, self.evidence, self.clustering.count)

    @property
    def noun(self) -> str:
        """What one group is called: without support, it is no cluster."""
        if self.settings.grouping != BY_MODELS:
            return "Group"
        return "Band" if self.verdict and self.verdict.standing == "unsupported" else "Cluster"

    @cached_property
    def cluster_names(self) -> list[str]:
        count = self.clustering.count if self.clustering else 0
        given = dict(enumerate(name.strip() for name in self.given_names))
        return [given.get(c) or f"{self.noun} {c + 1}" for c in range(count)]

    def cluster_means(self, values: np.ndarray) -> np.ndarray:
        """(clusters, k) the means of `values` (k, rows) over each cluster's own areas."""
        weights = np.array([group.members for group in self.clusters]) * self.sample.weight
        return weights @ values.T / weights.sum(axis=1, keepdims=True).clip(1e-300)

    @cached_property
    def descriptions(self) -> list[str]:
        names = list(self.dataset.short_names.values())
        return describe_bands(names, self.cluster_means(self.residuals), self.residual_spread)

    @cached_property
    def legend_names(self) -> list[str]:
        """A band is nothing but its description, so that goes wherever its name stands alone."""
        if self.noun != "Band":
            return self.cluster_names
        pairs = zip(self.cluster_names, self.descriptions, strict=True)
        return [f"{name}: on average {description}" for name, description in pairs]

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

    @cached_property
    def residuals(self) -> np.ndarray:
        return self.sample.y - self.expected

    @cached_property
    def residual_spread(self) -> np.ndarray:
        return np.sqrt(np.average(self.residuals**2, axis=1, weights=self.sample.weight))

    def sample_of(self, group: Group) -> Sample:
        return self.sample.take(group.members.nonzero()[0])

    @property
    def stability(self) -> Stability | None:
        return self.uncertainty.stability if self.uncertainty else None

    @cached_property
    def effects(self) -> list[tuple[Group, Effects]]:
        """Of each group that has areas; with intervals once the resampling is done."""
        if self.uncertainty is not None:
            found = self.uncertainty.effects
        else:
            found = group_effects(self.sample, self.fit, self.clustering, [])
        return [(g, e) for g, e in zip(self.groups, found, strict=True) if e is not None]

    def per_row(self, values: np.ndarray) -> pd.Series:
        """A value for every row of the table, missing where the row was not modelled."""
        table = self.dataset.table
        return pd.Series(values, index=table.index[self.dataset.complete]).reindex(table.index)

    @cached_property
    def cluster_of_row(self) -> pd.Series:
        assert self.clustering is not None
        return self.per_row(np.array(self.legend_names)[self.clustering.labels])
