"""Cluster models: each cluster's basis functions and effects, beside the model for all areas."""

from functools import partial

import streamlit as st

from core.analysis import findings, tables
from core.analysis.areas import Group
from core.figures.effects import effect_chart
from core.mars.marsbc import ResponseModel
from pages.shared.analysis import require_analysis, show_answer, show_result_table
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.widgets import escape, show_chart, show_table, show_tabs


def show_model(group: Group, model: ResponseModel) -> None:
    x = analysis.sample.x[:, group.members]
    st.subheader(escape(model.equation.response), anchor=False)
    st.markdown(escape(findings.model_finding(model)))
    show_table(tables.basis_frame(model.equation, x), number_format="%.4g")
    if model.runner_up is not None:
        st.markdown("The best hinge model, which is not used:")
        show_table(tables.basis_frame(model.runner_up, x), number_format="%.4g")
    with st.expander("Equation"):
        st.code(str(model.equation), language=None, wrap_lines=True)
    with st.expander("Tuning of BF, MI and MO"):
        st.markdown(escape(findings.setting_finding(model)))
        show_table(model.tuning.table(), number_format="%.4g")


def show_group(group: Group) -> None:
    if group.cluster is not None:
        st.markdown(escape(findings.group_descriptions(analysis)[group.cluster]))
    st.caption(
        "A hinge h(z) is z when z is positive, and 0 otherwise: h(x - 40) starts to count once x "
        "passes the knot at 40. The models show association, not cause. A cluster's errors look "
        "smaller than they are, because its areas were chosen for fitting it."
    )
    for model in group.models:
        show_model(group, model)


def show_effects() -> None:
    st.caption(
        "Each curve is the expected response as one predictor varies and the others stay as they "
        "are. It runs only where its group has areas, and any shading is a 90% interval."
    )
    for response in analysis.sample.responses:
        st.subheader(escape(response), anchor=False)
        show_chart(effect_chart(analysis, response))
    show_result_table(analysis, tables.effect_table(analysis), number_format="%.3g")


def show_fit() -> None:
    show_result_table(analysis, tables.fit_table(analysis), number_format="%.3g")
    show_result_table(analysis, tables.covariance_table(analysis), number_format="%.4g")


start_page("models")
analysis = require_analysis(require_dataset(), steps=2)
show_answer(analysis, findings.membership_finding(analysis))

if analysis.groups:
    views = {f"{g.name} ({g.members.sum():,})": partial(show_group, g) for g in analysis.groups}
    overviews = {"Effects": show_effects, "Goodness of fit": show_fit}
    show_tabs(views | overviews if len(views) <= 6 else overviews | views, "model-view")
link_to("map", "Next: see the map")
