"""Home: what Gizi Atlas does, and the ways to begin."""

import streamlit as st

from core.analysis.warmup import start_warm_up
from core.errors import InputError
from core.export.files import zip_bytes
from pages.shared.downloads import download
from pages.shared.session import workspace
from pages.shared.shell import PAGES, go_to, link_to, start_page, use_sample
from pages.shared.widgets import show_error

STEPS = {
    "explore": "See where each indicator is high and what goes with it.",
    "clusters": "Find how many groups of areas follow different patterns.",
    "models": "Read each group's model as a table and an equation.",
    "map": "See which group each area belongs to, and how firmly.",
    "household": "Learn which families are most at risk, from a table of households.",
    "export": "Take the maps and tables into your report.",
}


def templates() -> bytes:
    from core.data.sample import sample_files

    return zip_bytes(sample_files())


start_page("home", title="Gizi Atlas")
st.markdown(
    "Find out **where stunting and wasting are high**, and what goes with them.  \n"
    "Group the areas that **follow the same pattern**, with a model for each group.  \n"
    "Leave with **maps and tables** for your report."
)

own, sample = st.columns(2, border=True)
with own:
    st.subheader("Use your own data", anchor=False)
    st.markdown(
        "Bring a table with one row for each area and, for maps, a shapefile of their boundaries. "
        "The templates show the layout, filled with synthetic values."
    )
    with st.container(horizontal=True, height="stretch", vertical_alignment="bottom"):
        if st.button("Upload your data", icon=PAGES["upload"][1], type="primary"):
            go_to("upload")
        download("Download templates", templates, "synthetic_templates.zip")
with sample:
    st.subheader("Look around first", anchor=False)
    st.markdown(
        "The sample is a fictional province with stunting, wasting and six predictors. "
        "Its places and numbers are synthetic."
    )
    loaded = workspace().dataset
    if loaded is not None and not loaded.synthetic:
        st.caption("The sample takes the place of the data that you have loaded.")
    with st.container(horizontal=True, height="stretch", vertical_alignment="bottom"):
        if st.button("Try the synthetic sample", icon=":material/science:", type="primary"):
            use_sample()
            go_to("explore")

with st.expander("Open a saved analysis", icon=":material/folder_open:"):
    saved, later = st.columns(2)
    file = saved.file_uploader("Saved analysis (.gizi)")
    new_table = later.file_uploader(
        "New table to repeat it on (optional)",
        help="The preparation steps, matches and settings are kept, but not corrected cells.",
    )
    if loaded is not None:
        st.caption("It takes the place of the work that you have now.")
    if st.button("Open", type="primary", disabled=file is None) and file:
        start_warm_up().wait()
        from pages.shared.opening import open_saved

        try:
            go_to(open_saved(file, new_table))
        except InputError as error:
            show_error(error)

st.subheader("From table to report", anchor=False)
with st.container(border=True, gap="xsmall"):
    for name, purpose in STEPS.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(width=190):
                link_to(name)
            st.markdown(purpose)
st.caption(
    "Gizi Atlas works offline and sends your data to no outside service. "
    "Its models describe association, not cause."
)
