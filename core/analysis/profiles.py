"""What sets each cluster apart, and which predictors its models lean on."""

import numpy as np
import pandas as pd

from core.analysis.areas import ALL_AREAS, AreaAnalysis
from core.analysis.table import Table, weight_note
from core.mars.attribution import importance


def profile(analysis: AreaAnalysis) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each variable's mean by group, and the clusters' distances from all areas in deviations."""
    sample = analysis.sample
    values, names = np.vstack([sample.y, sample.x]), [*sample.responses, *sample.predictors]
    overall = np.average(values, axis=1, weights=sample.weight)
    spread = np.sqrt(np.average((values.T - overall) ** 2, axis=0, weights=sample.weight))
    means = pd.DataFrame(analysis.cluster_means(values).T, names, analysis.cluster_names)
    means.loc[:, [not group.members.any() for group in analysis.clusters]] = np.nan
    distances = means.sub(overall, axis=0).div(np.where(spread > 0, spread, np.inf), axis=0)
    return means.assign(**{ALL_AREAS: overall}), distances


def profile_table(analysis: AreaAnalysis) -> Table:
    frame = profile(analysis)[0].reset_index(names="Variable", allow_duplicates=True)
    note = "The mean over each group's own areas; for a category, the share of them in it."
    return Table("profiles", "Profile of each group", frame, note + weight_note(analysis.dataset))


def importance_table(analysis: AreaAnalysis) -> Table:
    rows = [
        (group.name, model.equation.response, predictor, lost)
        for group in analysis.groups
        if group.members.any()
        for sample in [analysis.sample_of(group)]
        for model in group.models
        for predictor, lost in importance(model.equation, sample).items()
    ]
    frame = pd.DataFrame(rows, columns=["Model", "Response", "Predictor", "R² lost without it"])
    note = (
        "The share of the variation that a model no longer explains when one predictor is left "
        "out. Predictors that go together can stand in for each other, so both may look small."
    )
    return Table("importance", "Importance of the predictors", frame, note)
