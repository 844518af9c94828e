"""Number of clusters: the validity indices, and the analyst's own choice."""

import streamlit as st

from core.analysis import findings
from core.analysis.areas import AreaAnalysis
from core.analysis.steps import fit_key
from core.analysis.tables import validity_table
from core.clustering.selection import ClusterSelection
from core.figures.models import validity_chart
from core.figures.web_chart import web_chart
from pages.shared.analysis import choices, current_analysis, show_answer, show_result_table
from pages.shared.settings_form import settings_form
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.widgets import escape, show_chart


def choose_count(analysis: AreaAnalysis, selection: ClusterSelection) -> None:
    key, counts = fit_key(analysis.dataset, analysis.settings), choices().counts
    widget = f"count-{hash(key)}"
    st.segmented_control(
        "Number of clusters to use",
        list(selection.fits),
        default=len(analysis.clusters),
        required=True,
        format_func=lambda count: (
            f"{count} (highest MPC)" if count == selection.best else str(count)
        ),
        key=widget,
        on_change=lambda: counts.update({key: st.session_state[widget]}),
    )


def show_selection(analysis: AreaAnalysis, selection: ClusterSelection) -> None:
    choose_count(analysis, selection)
    show_chart(web_chart(validity_chart(analysis)), key="validity")
    show_result_table(analysis, validity_table(analysis), number_format="%.3f")
    if limit := findings.limit_finding(analysis):
        st.caption(escape(limit))


start_page("clusters")
dataset = require_dataset()

results = st.container()
st.subheader("Settings", anchor=False)
choices().settings = settings_form(dataset, choices().settings)

with results:
    with st.container():
        analysis = current_analysis(dataset, steps=1)
    if analysis:
        show_answer(analysis, findings.count_finding(analysis))
        if analysis.fit.selection:
            show_selection(analysis, analysis.fit.selection)
link_to("models", "Next: read the models")
