"""Cluster models: each cluster's basis functions and effects, beside the model for all areas."""

from functools import partial

import streamlit as st

from core.analysis import findings, profiles, tables
from core.analysis.areas import Group
from core.figures import models as charts
from core.mars.marsbc import ResponseModel
from pages.shared.analysis import (
    name_clusters,
    require_analysis,
    show_answer,
    show_result_chart,
    show_result_table,
)
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.widgets import escape, show_table, show_tabs, show_text_table


def show_model(group: Group, model: ResponseModel) -> None:
    sample = analysis.sample_of(group)
    st.subheader(escape(model.equation.response), anchor=False)
    st.markdown(escape(findings.model_finding(model)))
    show_text_table(tables.basis_frame(model.equation, sample))
    if model.runner_up is not None:
        st.markdown("The best hinge model, which is not used:")
        show_text_table(tables.basis_frame(model.runner_up, sample))
    with st.expander("Equation"):
        st.code(str(model.equation), language=None, wrap_lines=True)
    with st.expander("Tuning of BF, MI and MO"):
        st.markdown(escape(findings.setting_finding(model)))
        show_table(model.tuning.table(), number_format="%.4g")


def show_group(group: Group) -> None:
    if group.cluster is not None:
        st.markdown(escape(findings.group_descriptions(analysis)[group.cluster]))
    st.caption(
        "A hinge h(z) is z when z is positive, and 0 otherwise. Terms on the same predictor add "
        "up, and the Effects tab shows their sum. The models show association, not cause. A "
        "cluster's errors look smaller than they are, because its areas were chosen for fitting it."
    )
    for model in group.models:
        show_model(group, model)
    if surfaces := charts.surface_chart(analysis, group):
        show_result_chart(surfaces)
    if group.members.any():
        show_result_chart(charts.residual_chart(analysis, group))


def show_profiles() -> None:
    if analysis.clusters:
        show_result_chart(charts.profile_chart(analysis))
        show_result_table(analysis, profiles.profile_table(analysis))
    show_result_chart(charts.importance_chart(analysis))


def show_effects() -> None:
    for response in analysis.sample.responses:
        show_result_chart(charts.effect_chart(analysis, response))
    show_result_table(analysis, tables.effect_table(analysis), number_format="%.3g")


def show_fit() -> None:
    show_result_table(analysis, tables.fit_table(analysis), number_format="%.3g")
    show_result_table(analysis, tables.covariance_table(analysis), number_format="%.4g")


start_page("models")
analysis = require_analysis(require_dataset(), steps=2)
show_answer(analysis, findings.membership_finding(analysis))

if analysis.clusters:
    name_clusters(analysis)
if analysis.groups:
    views = {f"{g.name} ({g.members.sum():,})": partial(show_group, g) for g in analysis.groups}
    overviews = {"Profiles": show_profiles, "Effects": show_effects, "Goodness of fit": show_fit}
    # Bands are no real clusters, so the model to rely on, that for all areas, opens first.
    first = list(views)[-1] if analysis.clusters and analysis.noun == "Band" else None
    show_tabs(views | overviews if len(views) <= 5 else overviews | views, "model-view", first)
link_to("map", "Next: see the map")
