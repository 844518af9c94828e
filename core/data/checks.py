"""Problems in the columns that were chosen for the model. They are reported, never corrected."""

import numpy as np

from core.data.categories import RARE
from core.data.dataset import Dataset
from core.data.labels import as_text
from core.data.reading import listed, quoted
from core.data.suitability import unsuitable_predictors

_FAR = 5  # Widths of the middle 80% of values beyond which a value looks like a typing slip.
_DOMINANT = 0.25  # One area's share of all the weight, if also many times an even share.


def data_problems(dataset: Dataset) -> list[str]:
    """One sentence for each thing that could mislead the model."""
    table, roles = dataset.table, dataset.roles
    unsuitable = unsuitable_predictors(table, roles.responses)
    problems = [unsuitable[column] for column in roles.predictors if column in unsuitable]
    if roles.key:
        keys = as_text(table[roles.key])
        if len(repeated := keys[keys.duplicated() & (keys != "")].unique()):
            problems.append(
                f"Several rows share a value of {quoted(roles.key)}, and each counts as an area of "
                f"its own: {listed(repeated)}."
            )
    problems += _rare_categories(dataset) + _dominant_weight(dataset)
    for column in (*roles.responses, *dataset.numeric_predictors):
        values = table[column]
        low, high = values.quantile([0.1, 0.9])
        reach = _FAR * (high - low) or np.inf
        for flagged, sentence in (
            (
                (values < 0) & (low >= 0),
                "{column} has negative values, which were kept; check them: {areas}.",
            ),
            (
                (values > high + reach) | (values < low - reach) & (low < 0),
                "{column} has values far from the rest, which were kept; check them: {areas}.",
            ),
        ):
            if flagged.any():
                areas = map("{} ({:g})".format, dataset.names[flagged], values[flagged])
                problems.append(sentence.format(column=quoted(column), areas=listed(areas)))
    return problems


def _rare_categories(dataset: Dataset) -> list[str]:
    problems = []
    for column in dataset.categorical_predictors:
        counts = dataset.values.loc[dataset.complete, column].value_counts()
        if rare := [f"{quoted(level)} ({n})" for level, n in counts[counts < RARE].items()]:
            problems.append(
                f"{quoted(column)} has categories with fewer than {RARE} usable areas, too few to "
                f"learn from; check their spelling or merge them: {listed(rare)}."
            )
    return problems


def _dominant_weight(dataset: Dataset) -> list[str]:
    if dataset.weights is None or dataset.roles.weight is None:
        return []
    weights = dataset.weights[dataset.complete]
    share = weights.max() / weights.sum()
    if share < max(_DOMINANT, _FAR / len(weights)):
        return []
    area = dataset.names[dataset.complete].iloc[weights.argmax()]
    return [
        f"{area} has {share:.0%} of all the weight in {quoted(dataset.roles.weight)}, so the "
        "models will lean on that one area; check its value."
    ]
