"""Map: which cluster each area belongs to, how surely, and what geography adds."""

import streamlit as st

from core.analysis import findings
from core.analysis.priority import priority_findings, priority_table
from core.analysis.tables import cluster_table, membership_table
from pages.shared.analysis import require_analysis, show_answer, show_result_table
from pages.shared.area_card import show_area_card
from pages.shared.geography import show_geography
from pages.shared.map_view import show_layer
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.widgets import escape, show_tabs


def show_layers() -> None:
    show_area_card(analysis, show_layer(analysis))
    if analysis.clusters:
        show_result_table(analysis, cluster_table(analysis))
        show_result_table(analysis, membership_table(analysis), number_format="%.3f")


def show_priorities() -> None:
    st.markdown("\n\n".join(map(escape, priority_findings(analysis))))
    show_result_table(analysis, priority_table(analysis))


def show_held_out() -> None:
    if analysis.geography is None:
        st.caption("This part appears when the comparison on held-out areas has run.")
    else:
        show_geography(analysis, analysis.geography)


start_page("map")
analysis = require_analysis(require_dataset())
show_answer(analysis, findings.membership_finding(analysis), findings.stability_finding(analysis))
views = {"Map": show_layers, "Priority list": show_priorities}
show_tabs(
    views | ({"Geography and estimates": show_held_out} if analysis.groups else {}), "map-view"
)
link_to("export", "Next: export maps and tables")
