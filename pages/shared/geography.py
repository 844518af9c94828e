"""The Map page's geography: error on unseen areas, estimates, and the likeness of neighbours."""

import streamlit as st

from core.analysis.areas import AreaAnalysis
from core.analysis.geography import Geography
from core.analysis.geography_tables import geography_findings, geography_tables
from pages.shared.analysis import show_result_table
from pages.shared.widgets import escape, show_sentences


def show_geography(analysis: AreaAnalysis, geography: Geography) -> None:
    lead, *rest = geography_findings(analysis, geography)
    with st.container(border=True):
        st.markdown(escape(lead))
    show_sentences(rest)
    for table in geography_tables(analysis, geography):
        rounded = table.name == "estimates"
        show_result_table(analysis, table, number_format="plain" if rounded else "%.3f")
