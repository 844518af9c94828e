"""Household risk: which families are at risk, by CATPCA and the logistic spline."""

import streamlit as st

from core.analysis.household import HouseholdAnalysis
from core.analysis.household_findings import household_findings, household_notes
from core.data.households import HouseholdTable, check_choices
from core.errors import InputError
from pages.shared.household_form import household_form, household_source
from pages.shared.household_results import Results
from pages.shared.household_state import household_analysis, household_state
from pages.shared.shell import link_to, start_page
from pages.shared.widgets import escape, show_sentences, show_tabs


def show_findings(analysis: HouseholdAnalysis) -> None:
    headline, *rest = household_findings(analysis)
    with st.container(border=True):
        st.markdown(f"**{escape(headline)}**")
        show_sentences(rest)
    if analysis.study.notes:
        st.warning(escape(" ".join(analysis.study.notes)), icon=":material/warning:")
    st.caption(escape(" ".join(household_notes(analysis))))


def offer_run(table: HouseholdTable) -> None:
    show_sentences(table.notes)
    try:
        check_choices(table, state.choices)
    except InputError as error:
        st.warning(escape(error), icon=":material/edit:")
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Analyse", icon=":material/play_arrow:", type="primary", on_click=state.confirm
            )
            st.markdown("Check the response and the predictors below, then start the analysis.")


start_page("household", "Find which families or persons are most at risk, and where they live.")
state = household_state()
table = state.table
if (shown := state.source) is None:
    household_source(state)
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    size = f"has {len(table.data):,} rows" if table else "was saved without its rows"
    st.markdown(f"**{escape(shown.source)}** {size}.")
    if shown.synthetic:
        st.badge("Synthetic households", icon=":material/science:", color="orange")
pending = table is not None and not state.started
with st.container():
    if table and pending:
        offer_run(table)
    if analysis := household_analysis(state):
        show_findings(analysis)
with st.expander("Data and choices", expanded=pending, icon=":material/tune:"):
    if table:
        household_form(state, table)
    household_source(state)
if analysis:
    show_tabs(Results(state, analysis).tabs(), "household-view")
    link_to("export", "Next: export the tables and figures")
