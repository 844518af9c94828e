"""Fit the global model and the clusters to a dataset."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.settings import BY_MODELS, BY_RESPONSES, Settings
from core.clustering import cmeans, fuzzy_mars
from core.clustering.partition import Clustering, TooFewRows
from core.clustering.selection import ClusterSelection, feasible_counts, fit_counts
from core.data.dataset import Dataset
from core.errors import InputError
from core.mars.inputs import MIN_ROWS
from core.mars.marsbc import ResponseModel, fit_global
from core.mars.sample import Sample
from core.mars.tuning import Tuner
from core.monitor import SILENT, Monitor


@dataclass(frozen=True, eq=False)
class AreaFit:
    """Rows are the dataset's complete ones, in order. `refusal` explains what is absent."""

    overall: list[ResponseModel]
    covariance: np.ndarray | None = None
    selection: ClusterSelection | None = None
    refusal: str = ""


def training_sample(dataset: Dataset) -> Sample:
    rows, roles = dataset.table[dataset.complete], dataset.roles
    return Sample.of(rows[list(roles.predictors)], rows[list(roles.responses)])


def tuner_for(dataset: Dataset, settings: Settings, monitor: Monitor) -> Tuner:
    return Tuner(training_sample(dataset), settings.procedure, settings.grid, monitor)


def fit_areas(dataset: Dataset, settings: Settings, monitor: Monitor = SILENT) -> AreaFit:
    """As much as the data can carry: clusters, one model for all areas, or a reason for neither."""
    if (rows := int(dataset.complete.sum())) < MIN_ROWS:
        return AreaFit(
            [],
            refusal=f"A model needs at least {MIN_ROWS} areas with every value, and this table "
            f"has {rows}.",
        )
    overall, covariance = fit_global(tuner_for(dataset, settings, monitor.part(0, 0.15)))
    try:
        selection = _fit_clusters(dataset, settings, monitor.part(0.15, 1))
    except InputError as error:
        reason = str(error)
        if isinstance(error, TooFewRows) and settings.grouping == BY_MODELS:
            reason = (
                f"{rows} areas are too few to give clusters their own models, which takes at least "
                f"{2 * fuzzy_mars.ROWS_PER_CLUSTER}, so one model describes all areas."
            )
        return AreaFit(overall, covariance, refusal=reason)
    return AreaFit(overall, covariance, selection)


def grouped_columns(dataset: Dataset, settings: Settings) -> list[str]:
    """The columns that fuzzy c-means compares."""
    roles = dataset.roles
    if settings.grouping == BY_RESPONSES:
        return list(roles.responses)
    return [c for c in settings.value_columns if c in roles.model_columns] or list(roles.predictors)


def _fit_clusters(dataset: Dataset, settings: Settings, monitor: Monitor) -> ClusterSelection:
    tuner = tuner_for(dataset, settings, monitor)
    by_models = settings.grouping == BY_MODELS
    counts, too_many = feasible_counts(
        range(2, settings.most_clusters + 1),
        settings.fuzziness,
        tuner.sample.rows_in_use,
        fuzzy_mars.ROWS_PER_CLUSTER if by_models else cmeans.ROWS_PER_GROUP,
    )
    values = dataset.table.loc[dataset.complete, grouped_columns(dataset, settings)]

    def by_values(count: int) -> Clustering:
        multivariate = settings.grouping == BY_RESPONSES
        groups = cmeans.FuzzyCMeans(count, multivariate, settings.fuzziness, settings.seed)
        u, sample = groups.fit(values, monitor=monitor).membership_, tuner.sample
        quiet = tuner.quiet()
        weights = sample.weight * np.maximum(u.T, 1e-6) ** settings.fuzziness
        return Clustering(u, [fit_global(quiet.on(replace(sample, weight=w)))[0] for w in weights])

    fit: Callable[[int], Clustering] = by_values
    if by_models:
        fit = fuzzy_mars.Clusterer(tuner, settings.fuzziness, settings.seed).fit
    return ClusterSelection(fit_counts(fit, counts, monitor), too_many)
