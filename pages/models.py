"""Cluster models: each cluster's basis functions and equations, beside the model for all areas."""

import streamlit as st

from core.analysis import findings
from core.analysis.areas import AreaAnalysis, Group
from core.analysis.tables import basis_frame, covariance_table, fit_table
from core.mars.marsbc import ResponseModel
from pages.shared.analysis import require_analysis, show_answer, show_result_table
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.widgets import escape, show_table


def show_model(analysis: AreaAnalysis, group: Group, model: ResponseModel) -> None:
    x = analysis.sample.x[:, group.members]
    st.subheader(escape(model.equation.response), anchor=False)
    st.markdown(escape(findings.model_finding(model)))
    if model.runner_up is None:
        show_table(basis_frame(model.equation, x), number_format="%.4g")
    else:
        pair = {"Straight line (used)": model.equation, "Best hinge model": model.runner_up}
        for place, (title, equation) in zip(st.columns(2), pair.items(), strict=True):
            with place:
                st.markdown(f"**{title}**")
                show_table(basis_frame(equation, x), number_format="%.4g")
    with st.expander("Equation"):
        st.code(str(model.equation), language=None, wrap_lines=True)
    with st.expander("Tuning of BF, MI and MO"):
        st.markdown(escape(findings.setting_finding(model)))
        show_table(model.tuning.table(), number_format="%.4g")


start_page("models")
analysis = require_analysis(require_dataset())
show_answer(analysis, findings.membership_finding(analysis))

if analysis.groups:
    labels = [f"{escape(g.name)} ({g.members.sum():,} areas)" for g in analysis.groups]
    *tabs, fit_tab = st.tabs([*labels, "Goodness of fit"], key="model-view", on_change="rerun")
    for tab, group in zip(tabs, analysis.groups, strict=True):
        if tab.open:
            with tab:
                st.caption(
                    "A hinge h(z) is z when z is positive, and 0 otherwise: h(x - 40) starts to "
                    "count once x passes the knot at 40. The models show association, not cause."
                )
                for model in group.models:
                    show_model(analysis, group, model)
    if fit_tab.open:
        with fit_tab:
            show_result_table(analysis, fit_table(analysis), number_format="%.4g")
            show_result_table(analysis, covariance_table(analysis), number_format="%.4g")
link_to("map", "Next: see the map")
