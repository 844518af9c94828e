"""Problems in the columns that were chosen for the model. They are reported, never corrected."""

import numpy as np

from core.data.dataset import Dataset
from core.data.labels import as_text
from core.data.reading import listed, quoted
from core.data.roles import unsuitable_predictors

_FAR = 5  # Widths of the middle 80% of values beyond which a value looks like a typing slip.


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
    for column in roles.model_columns:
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
