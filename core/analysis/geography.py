"""What the map adds to an analysis: likeness of neighbours, held-out error and estimates."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis.fitting import tuner_for
from core.analysis.settings import BY_MODELS
from core.clustering.held_out import (
    CLUSTERS,
    LINEAR,
    LINEAR_NEARBY,
    MARSBC,
    NEARBY,
    Comparison,
    Predictor,
    compare,
)
from core.clustering.neighbours import Likeness, Neighbours, morans_i, shared_labels
from core.errors import InputError
from core.mars.marsbc import predict_responses
from core.mars.sample import Sample
from core.monitor import SILENT, Monitor
from core.parallel import one_blas_thread

if TYPE_CHECKING:
    from core.analysis.areas import AreaAnalysis
    from core.data.dataset import Dataset

MIN_MAPPED = 10
OBSERVED, OVERALL_RESIDUALS, CLUSTER_RESIDUALS = (
    "Observed values",
    "Residuals of the model for all areas",
    "Residuals of the clusters' models",
)
ESTIMATE_COLUMNS = ["Row", "Response", "Estimate", "Typical error", "Note"]


@dataclass(frozen=True)
class Pattern:
    """Moran's I of one response, or of its residuals."""

    response: str
    measure: str
    moran: Likeness


@dataclass(frozen=True, eq=False)
class Geography:
    """Plain data only, so that it can be saved. It holds for one number of clusters.

    Attributes
    ----------
    mapped : how many modelled areas have a polygon.
    grouping : the share of neighbouring pairs that lie in one cluster.
    refusal : why there is no `comparison`.
    estimates : a line for each missing response, with `ESTIMATE_COLUMNS`. `Row` is the position in
        the table. Where there is no estimate, the note says why.
    """

    mapped: int = 0
    patterns: tuple[Pattern, ...] = ()
    grouping: Likeness | None = None
    comparison: Comparison | None = None
    refusal: str = ""
    estimates: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=ESTIMATE_COLUMNS))

    @property
    def uses_map(self) -> bool:
        return self.mapped >= MIN_MAPPED


def study_geography(analysis: AreaAnalysis, monitor: Monitor = SILENT) -> Geography:
    """As much as the data can carry, with or without boundaries."""
    dataset, settings, clustering = analysis.dataset, analysis.settings, analysis.clustering
    polygon = dataset.polygon[dataset.complete]
    found = Geography(int((polygon >= 0).sum()))
    if not analysis.fit.overall:
        return replace(found, refusal=analysis.fit.refusal)

    neighbours = None
    if dataset.boundaries is not None and found.uses_map:
        monitor.report(0, "Finding each area's neighbours.")
        neighbours = Neighbours.of(dataset.boundaries)
        monitor.report(0.05, "Measuring how alike neighbours are.")
        found = _with_likeness(found, analysis, neighbours)

    count = clustering.count if clustering and settings.grouping == BY_MODELS else 0
    tuner = tuner_for(dataset, settings, monitor.quiet())
    predictor = Predictor(tuner, polygon, neighbours, count, settings.fuzziness, settings.seed)
    try:
        comparison = compare(predictor, monitor=monitor.part(0.1, 0.95))
    except InputError as error:
        return replace(found, refusal=str(error))
    monitor.report(0.95, "Estimating the missing responses.")
    with one_blas_thread():
        estimates = _estimates(dataset, predictor, comparison)
    return replace(found, comparison=comparison, estimates=estimates)


def _with_likeness(found: Geography, analysis: AreaAnalysis, neighbours: Neighbours) -> Geography:
    sample, clustering = analysis.sample, analysis.clustering
    polygon = analysis.dataset.polygon[analysis.dataset.complete]
    rows = polygon.argsort()[-found.mapped :]
    links, grouping = neighbours.links(polygon[rows], polygon[rows]), None
    measures = {OBSERVED: sample.y, OVERALL_RESIDUALS: analysis.residuals}
    if clustering is not None:
        fitted = [predict_responses(models, sample.x) for models in clustering.models]
        measures[CLUSTER_RESIDUALS] = sample.y - np.choose(clustering.labels, fitted)
        grouping = shared_labels(links, clustering.labels[rows], analysis.settings.seed)
    series = {
        (response, measure): values[r, rows]
        for r, response in enumerate(sample.responses)
        for measure, values in measures.items()
        # What an exact fit leaves is rounding error, which has no pattern worth a test.
        if np.ptp(values[r, rows]) > 1e-9 * np.abs(sample.y[r]).max()
    }
    morans = morans_i(links, series.values(), sample.weight[rows])
    patterns = tuple(Pattern(*key, moran) for key, moran in zip(series, morans, strict=True))
    return replace(found, patterns=patterns, grouping=grouping)


def _estimates(dataset: Dataset, predictor: Predictor, comparison: Comparison) -> pd.DataFrame:
    sample, rows = predictor.sample, np.flatnonzero(dataset.estimable)
    missing = dataset.values[list(sample.responses)].isna().to_numpy()
    values, errors = np.full((2, *missing.shape), np.nan)
    notes = _obstacles(dataset, sample, missing.any(axis=1) & ~dataset.estimable)
    if len(rows):
        winner, polygon = comparison.winner, dataset.polygon[rows]
        x = sample.encoding.apply(dataset.values.iloc[rows])
        values[rows] = predictor.predict([winner], x, polygon)[0].T
        errors[rows] = comparison.rmse(winner)
        if predictor.neighbours is not None and winner in (*NEARBY, CLUSTERS):
            # The winner's error was earned with measured neighbours at hand.
            alone = rows[~predictor.neighbours.touches(polygon, predictor.polygon)]
            errors[rows] = comparison.rmse(winner, predictor.polygon >= 0)
            unaided = comparison.rmse(LINEAR if winner == LINEAR_NEARBY else MARSBC)
            errors[alone] = np.maximum(errors[alone], unaided)
            notes[alone] = "It borders no measured area on the map. "
        low, high = sample.x.min(axis=1), sample.x.max(axis=1)
        for row, outside in zip(rows, (low > x.T) | (high < x.T), strict=True):
            if names := ", ".join(np.array(sample.predictors)[outside]):
                notes[row] += f"Less sure, as it lies outside the measured range: {names}."
        for r, error in enumerate(comparison.rmse(winner)):
            # Digits far below the error would make an estimate look exact.
            decimals = 1 - int(np.floor(np.log10(max(error, 1e-9))))
            values[:, r], errors[:, r] = values[:, r].round(decimals), errors[:, r].round(decimals)
    i, r = missing.nonzero()
    columns = [i, np.array(sample.responses)[r], values[i, r], errors[i, r], notes[i]]
    frame = pd.DataFrame(dict(zip(ESTIMATE_COLUMNS, columns, strict=True)))
    return frame.assign(Note=frame["Note"].astype("str").str.strip())


def _obstacles(dataset: Dataset, sample: Sample, refused: np.ndarray) -> np.ndarray:
    """(rows,) why each of the `refused` rows cannot be estimated."""
    predictors = dataset.values[list(dataset.roles.predictors)]
    gaps, notes = predictors.isna().to_numpy(), np.full(len(refused), "", dtype=object)
    for row in np.flatnonzero(refused):
        if lacking := ", ".join(predictors.columns[gaps[row]]):
            notes[row] = f"There is no estimate, because the area lacks {lacking}."
            continue
        unseen = ", ".join(
            f"{column} “{level}”"
            for column, levels in sample.encoding.levels.items()
            if (level := str(predictors.at[row, column])) not in levels
        )
        notes[row] = f"There is no estimate, because no measured area has {unseen}."
    return notes
