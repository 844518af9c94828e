"""The settings of an analysis of areas."""

from dataclasses import replace
from typing import Any

import streamlit as st

from core.analysis.fitting import grouped_columns
from core.analysis.settings import BY_MODELS, BY_RESPONSES, BY_VALUES, Settings
from core.clustering.partition import MAX_CLUSTERS
from core.data.dataset import Dataset
from core.mars.tuning import PROCEDURES, Grid

_AUTO = -1
_GROUPINGS = {
    BY_MODELS: ("The pattern they follow", "MABFCMRS: each cluster has its own models."),
    BY_VALUES: ("Similar values", "Fuzzy c-means on the columns you choose."),
    BY_RESPONSES: ("Similar responses", "Multivariate fuzzy c-means."),
}


def settings_form(dataset: Dataset, settings: Settings) -> Settings:
    """Draw the settings, and return them as they now stand."""
    grouping = st.radio(
        "Group areas by",
        list(_GROUPINGS),
        list(_GROUPINGS).index(settings.grouping),
        format_func=lambda name: _GROUPINGS[name][0],
        captions=[caption for _, caption in _GROUPINGS.values()],
        horizontal=True,
        key="grouping",
    )
    settings = replace(settings, grouping=grouping)
    if grouping == BY_VALUES:
        columns = st.multiselect(
            "Columns to compare",
            dataset.model_numbers,
            grouped_columns(dataset, settings),
            placeholder="All predictors",
            key="value-columns",
        )
        settings = replace(settings, value_columns=tuple(columns))
    with st.expander("Expert settings", icon=":material/tune:"):
        return _expert(settings, len(dataset.roles.predictors))


def _expert(settings: Settings, predictors: int) -> Settings:
    procedure = st.radio(
        "Procedure",
        PROCEDURES,
        PROCEDURES.index(settings.procedure),
        format_func=str.capitalize,
        captions=[
            "Does not depend on units, and checks complexity on held-out areas.",
            "As in the paper: raw units and the least GCV. It tends to overfit.",
        ],
        horizontal=True,
        key="procedure",
    )
    left, middle, right = st.columns(3)
    most = left.number_input(
        "Most clusters to try", 2, MAX_CLUSTERS, settings.most_clusters, key="most"
    )
    fuzziness = middle.number_input(
        "Fuzziness (m)",
        1.1,
        5.0,
        settings.fuzziness,
        0.1,
        format="%.1f",
        help="Higher values share areas more evenly between clusters. The paper uses 2.",
        key="fuzziness",
    )
    seed = right.number_input("Random seed", 0, 1_000_000, settings.seed, key="seed")
    replicates = left.number_input(
        "Simulations in the check against chance",
        19,
        999,
        settings.replicates,
        20,
        key="replicates",
    )
    resamples = middle.number_input(
        "Resamples for stability and intervals", 40, 1000, settings.resamples, 20, key="resamples"
    )
    settings = replace(settings, replicates=replicates, resamples=resamples)
    grid = Grid()
    if st.toggle("Set the ranges of BF, MI and MO", settings.grid != Grid(), key="own-grid"):
        grid = _grid(settings.grid, procedure, predictors)
    return replace(
        settings, procedure=procedure, most_clusters=most, fuzziness=fuzziness, seed=seed, grid=grid
    )


def _grid(grid: Grid, procedure: str, predictors: int) -> Grid:
    """The sliders begin at the ranges in use. One left at the procedure's own changes nothing."""
    ranges = {
        "Basis functions (BF)": list(range(2, 81, 2)),
        "Interaction order (MI)": [1, 2, 3],
        "Areas between knots (MO)": [_AUTO, *range(21)],
    }
    own, now = (sum(g.passes(procedure, predictors), []) for g in (Grid(), grid))
    chosen: list[Any] = []
    for k, (place, label) in enumerate(zip(st.columns(3), ranges, strict=True)):
        options = ranges[label]
        usual, ends = (
            tuple(
                _AUTO if s[k] is None else min(s[k] or 0, options[-1])
                for s in (tried[0], tried[-1])
            )
            for tried in (own, now)
        )
        low, high = place.select_slider(
            label, options, ends, lambda v: "auto" if v == _AUTO else str(v), f"{label}-{procedure}"
        )
        values = [None if v == _AUTO else v for v in options if low <= v <= high]
        chosen.append(None if (low, high) == usual else values)
    return Grid(*chosen)
