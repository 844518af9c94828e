"""Maps of the responses: two at once, as the model expects them, and what it leaves over."""

from itertools import product

import numpy as np
import pandas as pd

from core.analysis.areas import AreaAnalysis
from core.analysis.map_style import MapStyle
from core.analysis.priority import FAR_WORSE
from core.analysis.sampling_error import Deviation
from core.data.dataset import Dataset
from core.figures.breaks import (
    PREVALENCE_LIMITS,
    Classes,
    classify,
    methods_for,
    prevalence_kind,
    ranges,
)
from core.figures.layers import Layer, TwoWay
from core.figures.palette import DIVERGING_COLOURS, TWO_WAY_COLOURS

_DISTANCES = ("Far below", "Below", "Near expected", "Above", "Far above")


def two_way_columns(dataset: Dataset) -> list[str]:
    """Stunting and wasting if both are responses, or else the first two responses."""
    responses = dataset.roles.responses
    named = {prevalence_kind(dataset.table[response]): response for response in responses}
    if named.keys() >= PREVALENCE_LIMITS.keys():
        return [named[kind] for kind in PREVALENCE_LIMITS]
    return list(responses[:2])


def two_way_layer(dataset: Dataset, style: MapStyle) -> Layer:
    """Three classes of one response by three of another."""
    first, second = names = two_way_columns(dataset)
    values, short = dataset.values[names], dataset.short_names
    kinds = [kind for name in names if (kind := prevalence_kind(dataset.table[name]))]
    if style.prevalence and len(kinds) == 2:
        note = "The limits are the WHO/UNICEF thresholds for high and very high prevalence."
        limits = [PREVALENCE_LIMITS[kind][2:] for kind in kinds]
        rows, columns = (Classes(pair, ranges(pair), note) for pair in limits)
    else:
        rows, columns = (classify(values[name].to_numpy(), style.breaks, 3) for name in names)
    colours = {
        f"{row}; {column}": TWO_WAY_COLOURS[r][c]
        for (r, row), (c, column) in product(enumerate(rows.labels), enumerate(columns.labels))
    }
    cell = rows.of(values[first].to_numpy()) * len(columns.labels)
    cell += columns.of(values[second].to_numpy())
    classes = np.where(values.notna().all(axis=1), cell, -1)
    return Layer(
        f"{short[first]} by {short[second]}",
        pd.Series(list(colours)).reindex(classes).reset_index(drop=True),
        classes,
        colours,
        values,
        f"The darkest areas are highest on both. {rows.note or columns.note}".strip(),
        two_way=TwoWay(short[first], rows.labels, short[second], columns.labels),
        methods=methods_for(dataset.table[first], dataset.table[second]),
    )


def _hover(analysis: AreaAnalysis, r: int) -> pd.DataFrame:
    observed = analysis.dataset.values[analysis.sample.responses[r]]
    return pd.DataFrame({"Observed": observed, "Expected": analysis.per_row(analysis.expected[r])})


def expected_layer(analysis: AreaAnalysis, r: int, style: MapStyle) -> Layer:
    response, hover = analysis.sample.responses[r], _hover(analysis, r)
    return Layer.like_column(
        f"Expected {response}",
        hover["Expected"],
        analysis.dataset.table[response],
        style,
        hover=hover[["Observed"]],
        caption="These are fitted values, not measurements: what the model for all areas gives "
        "for each area's predictors.",
    )


def residual_layer(analysis: AreaAnalysis, r: int) -> Layer:
    # The floor keeps the rounding noise of a perfect fit in the middle class.
    error = max(analysis.residual_spread[r], 1e-9 * np.abs(analysis.sample.y[r]).max())
    limits = [float(f"{steps * error:.3g}") for steps in (-FAR_WORSE, -1, 1, FAR_WORSE)]
    residuals, labels = analysis.per_row(analysis.residuals[r]), ranges(limits, _DISTANCES)
    judged, caution = residuals.to_numpy(), ""
    if (deviation := Deviation.of(analysis, r)).smoothed is not None:
        judged, labels = deviation.distance * error, list(_DISTANCES)
        caution = " An area with few children has wider limits."
    return Layer(
        f"{analysis.sample.responses[r]}, observed minus expected",
        residuals,
        Classes(limits, _DISTANCES).of(judged),
        dict(zip(labels, DIVERGING_COLOURS, strict=True)),
        _hover(analysis, r),
        f"These are the residuals of the model for all areas. The limits lie 1 and {FAR_WORSE:g} "
        "standard deviations either side of zero; about 1 area in 20 falls in the outer classes by "
        f"chance.{caution}",
    )
