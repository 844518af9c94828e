"""The settings of an analysis of areas."""

from dataclasses import replace

import streamlit as st

from core.analysis.fitting import grouped_columns
from core.analysis.settings import BY_MODELS, BY_RESPONSES, BY_VALUES, Settings
from core.clustering.partition import MAX_CLUSTERS
from core.data.dataset import Dataset
from core.mars.tuning import PROCEDURES, Grid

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
            [*dataset.roles.responses, *dataset.numeric_predictors],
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
    grid = Grid()
    if st.toggle("Set the ranges of BF, MI and MO", settings.grid != Grid(), key="own-grid"):
        grid = _grid(settings.grid, predictors)
    return replace(
        settings, procedure=procedure, most_clusters=most, fuzziness=fuzziness, seed=seed, grid=grid
    )


def _grid(grid: Grid, predictors: int) -> Grid:
    ranges = [
        ("Basis functions (BF)", grid.max_basis, (2 * predictors, 4 * predictors), 2, 80, 2),
        ("Interaction order (MI)", grid.max_interaction, (1, 3), 1, 3, 1),
        ("Areas between knots (MO)", grid.min_observations, (0, 3), 0, 20, 1),
    ]
    chosen = []
    for place, (label, now, usual, least, most, step) in zip(st.columns(3), ranges, strict=True):
        ends = [min(value or 0, most) for value in now or usual]
        low, high = place.slider(label, least, most, (ends[0], ends[-1]), step, key=label)
        chosen.append(tuple(range(low, high + 1, step)))
    return Grid(*chosen)
