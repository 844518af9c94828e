"""Map: which cluster each area belongs to, and how strongly."""

import streamlit as st

from core.analysis import findings
from core.analysis.tables import membership_table
from core.figures.clusters import map_layers
from pages.shared.analysis import require_analysis, show_answer, show_result_table
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.widgets import show_map

start_page("map")
analysis = require_analysis(require_dataset())
show_answer(analysis, findings.membership_finding(analysis))

layers = map_layers(analysis)
name = st.selectbox("Layer", list(layers), key="map-layer", persist_state="session", width=360)
show_map(analysis.dataset, layers[name](), key="map")

if analysis.clusters:
    show_result_table(analysis, membership_table(analysis), number_format="%.3f")
link_to("export", "Next: export maps and tables")
