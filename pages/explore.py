"""Explore: the data before any model."""

from functools import partial

import pandas as pd
import streamlit as st

from core.analysis import describe
from core.data.dataset import Dataset
from core.export.files import csv_bytes
from core.figures.explore import correlation_chart, rows_drawn, scatter_grid
from core.figures.layers import Layer, mappable_columns
from pages.shared.downloads import decimal_comma, download
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.widgets import escape, show_chart, show_map, show_table, show_tabs

# A larger map takes several seconds, so it waits until it is asked for.
QUICK_MAP_POLYGONS = 10_000


def figure(value: float) -> str:
    return f"{value:,.1f}" if abs(value) >= 10 else f"{value:.3g}"


def answer(dataset: Dataset, response: str) -> None:
    brief = describe.overview(dataset, response)
    name = f"**{escape(response)}**"
    if len(brief.highest_areas) == 1:
        peak = escape(brief.highest_areas[0])
    else:
        peak = f"{len(brief.highest_areas):,} areas"
    spread = (
        f"{name} averages {figure(brief.mean)} across areas, and runs from "
        f"{figure(brief.lowest)} to {figure(brief.highest)} (highest in {peak})."
    )
    sentences = [spread]
    if brief.weighted_mean is not None:
        weight = escape(dataset.roles.weight)
        sentences.append(f"Weighted by {weight}, it averages {figure(brief.weighted_mean)}.")
    if brief.closest is not None:
        direction = "higher" if brief.correlation > 0 else "lower"
        sentences.append(
            f"It tends to be {direction} where **{escape(brief.closest)}** is higher "
            f"(r&nbsp;=&nbsp;{brief.correlation:.2f}), its closest straight-line association."
        )
    if brief.contrast is not None:
        (low, least), *_, (high, most) = brief.contrast.means.items()
        sentences.append(
            f"By **{escape(brief.contrast.predictor)}**, it averages from {figure(least)} "
            f"({escape(low)}) to {figure(most)} ({escape(high)})."
        )
    elif brief.closest is None and dataset.roles.predictors:
        sentences.append("No predictor has a clear straight-line association with it.")
    st.markdown(" ".join(sentences))


def column_map(dataset: Dataset) -> None:
    columns = mappable_columns(dataset)
    column = st.selectbox(
        "Column to map", columns, key="explore-column", persist_state="session", width=360
    )
    show_map(dataset, Layer.of_column(dataset, column), key="explore-map")


def scatter_plots(dataset: Dataset) -> None:
    st.caption(
        "Each dot is an area. The orange line joins the means of areas with similar values of the "
        "predictor. A large bend is what a correlation misses, and small wiggles are mostly chance."
    )
    if dataset.categorical_predictors:
        st.caption("Categories are ordered by their mean, which is the orange bar.")
    if (drawn := len(rows_drawn(dataset))) < len(dataset.table):
        st.caption(f"The dots are a random sample of {drawn:,} areas, and the lines use them all.")
    for response in dataset.roles.responses:
        st.subheader(f"{escape(response)} against each predictor", anchor=False)
        show_chart(scatter_grid(dataset, response), synthetic=dataset.synthetic)


def correlations(dataset: Dataset) -> None:
    pairs, overlap = st.columns([5, 2], gap="large")
    with pairs:
        st.subheader("Correlation between variables", anchor=False)
        st.caption("Pearson's r, over the areas that have both values, shows association only.")
        table = describe.correlation_table(dataset)
        if len(table) > 1:
            show_chart(correlation_chart(table), synthetic=dataset.synthetic)
        if dataset.categorical_predictors:
            st.caption(
                "A predictor with two categories counts as 1 in the named one and 0 in the other. "
                "One with more has no r; the scatter plots compare its categories."
            )
    with overlap:
        st.subheader("Overlap of predictors", anchor=False)
        vif = describe.vif_table(dataset)
        high = vif.loc[vif["VIF"] >= describe.HIGH_VIF, "Predictor"]
        if len(high):
            st.warning(
                f"A model cannot separate the part played by {escape(', '.join(high))} from that "
                "of the other predictors, so consider leaving one out."
            )
        elif vif["VIF"].isna().any():
            st.info("There is no VIF for a constant, or when complete areas are too few.")
        else:
            st.markdown("No predictor merely repeats the others.")
        show_table(vif)
        st.caption(
            "The variance inflation factor (VIF) is 1 for a predictor unrelated to the others, "
            f"and {describe.HIGH_VIF:g} or more for one that they nearly determine."
        )
        if dataset.categorical_predictors:
            st.caption("A predictor with categories has one generalised VIF, on the same scale.")


def statistics(dataset: Dataset) -> None:
    table = describe.descriptive_table(dataset)
    tiny = (table["Standard deviation"] < 0.1).any()
    show_table(table, number_format="%.4g" if tiny else "%.2f")
    if weight := dataset.roles.weight:
        st.caption(
            f"The weighted mean counts each area by {escape(weight)}, so it describes the children "
            "measured, who may differ from the whole region. Elsewhere every area counts once."
        )
    else:
        st.caption(
            "Every area counts once, whatever its population, so a mean here is not the prevalence "
            "of the whole region."
        )
    name = f"{'synthetic_' if dataset.synthetic else ''}descriptive_statistics.csv"
    download("Download as CSV", partial(csv_bytes, table, decimal_comma=decimal_comma()), name)


start_page("explore")
dataset = require_dataset()

with st.container(border=True):
    for response in dataset.roles.responses:
        answer(dataset, response)

views = {
    "Map of a column": column_map,
    "Scatter plots": scatter_plots,
    "Correlations and VIF": correlations,
    "Descriptive statistics": statistics,
}
if not dataset.roles.predictors:
    del views["Scatter plots"], views["Correlations and VIF"]
quick_map = dataset.boundaries is not None and len(dataset.boundaries) <= QUICK_MAP_POLYGONS
first = "Map of a column" if quick_map else list(views)[1]
show_tabs({title: partial(view, dataset) for title, view in views.items()}, "explore-view", first)

if len(dataset.left_out):
    with st.expander(f"Areas left out of the models for missing values: {len(dataset.left_out):,}"):
        estimate = pd.Series(dataset.estimable).map({True: "Yes", False: "No"})
        show_table(dataset.left_out.assign(**{"Gets an estimate": estimate}))
link_to("clusters", "Next: choose the number of clusters")
