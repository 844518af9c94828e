"""Fit the global model and the clusters to a dataset."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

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

ROWS_PER_GROUP = 8  # fuzzy c-means takes fewer, but each group is also given a model


@dataclass(frozen=True, eq=False)
class AreaFit:
    """Rows are the dataset's complete ones, in order. `refusal` explains what is absent."""

    overall: list[ResponseModel]
    covariance: np.ndarray | None = None
    selection: ClusterSelection | None = None
    refusal: str = ""


def training_sample(dataset: Dataset) -> Sample:
    rows, roles = dataset.values[dataset.complete], dataset.roles
    weights = None if dataset.weights is None else dataset.weights[dataset.complete]
    return Sample.of(rows[list(roles.predictors)], rows[list(roles.responses)], weights)


def tuner_for(dataset: Dataset, settings: Settings, monitor: Monitor) -> Tuner:
    return Tuner(training_sample(dataset), settings.procedure, settings.grid, monitor)


def fit_areas(dataset: Dataset, settings: Settings, monitor: Monitor = SILENT) -> AreaFit:
    """As much as the data can carry: clusters, one model for all areas, or a reason for neither."""
    if not dataset.roles.predictors:
        return AreaFit([], refusal="No predictor is chosen, so there are maps but no models.")
    if (rows := int(dataset.complete.sum())) < MIN_ROWS:
        return AreaFit(
            [],
            refusal=f"A model needs at least {MIN_ROWS} areas with every value, and this table "
            f"has {rows}.",
        )
    tuner = tuner_for(dataset, settings, monitor.part(0, 0.15))
    for response, row in tuner.sample.far_values():
        return AreaFit(
            [],
            refusal=f"“{tuner.sample.responses[response]}” is {tuner.sample.y[response, row]:g} in "
            f"{dataset.names[dataset.complete].iloc[row]}, so far from the other areas that it "
            "would decide any model alone. Correct the value, or set that row aside.",
        )
    overall, covariance = fit_global(tuner)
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
    chosen = [column for column in settings.value_columns if column in dataset.model_numbers]
    return chosen or list(dataset.numeric_predictors or roles.responses)


def cluster_fitter(
    dataset: Dataset, settings: Settings
) -> Callable[[Tuner], Callable[[int], Clustering]]:
    """The grouping that the settings name: given the rows and their weights, it fits any count."""
    if settings.grouping == BY_MODELS:
        return lambda tuner: fuzzy_mars.Clusterer(tuner, settings.fuzziness, settings.seed).fit
    values = dataset.values.loc[dataset.complete, grouped_columns(dataset, settings)]
    return lambda tuner: partial(_by_values, values, settings, tuner.quiet())


def _by_values(values: pd.DataFrame, settings: Settings, tuner: Tuner, count: int) -> Clustering:
    sample, multivariate = tuner.sample, settings.grouping == BY_RESPONSES
    groups = cmeans.FuzzyCMeans(count, multivariate, settings.fuzziness, settings.seed)
    u = groups.fit(values, sample_weight=sample.weight, monitor=tuner.monitor).membership_
    weights = sample.weight * np.maximum(u.T, 1e-6) ** settings.fuzziness
    return Clustering(u, [fit_global(tuner.on(replace(sample, weight=w)))[0] for w in weights])


def _fit_clusters(dataset: Dataset, settings: Settings, monitor: Monitor) -> ClusterSelection:
    tuner = tuner_for(dataset, settings, monitor)
    counts, too_many = feasible_counts(
        range(2, settings.most_clusters + 1),
        settings.fuzziness,
        tuner.sample.rows_in_use,
        fuzzy_mars.ROWS_PER_CLUSTER if settings.grouping == BY_MODELS else ROWS_PER_GROUP,
    )
    fit = cluster_fitter(dataset, settings)(tuner)
    return ClusterSelection(fit_counts(fit, counts, monitor), too_many)
