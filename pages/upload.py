"""Upload: the table and boundaries, the role of each column, the join, and what to check."""

from functools import partial

import pandas as pd
import streamlit as st

from core.data.checks import data_problems
from core.data.dataset import Dataset, attributes
from core.data.matching import Join
from core.data.reading import quoted
from core.data.sample import sample_files
from core.figures.layers import Layer
from pages.shared.shell import link_to, start_page, use_sample
from pages.shared.upload_state import UploadState, upload_state
from pages.shared.upload_widgets import boundaries_uploader, role_choices, table_uploader
from pages.shared.widgets import download, escape, show_map, show_table

PREVIEW_ROWS = 1000
IN_MODEL, LEFT_OUT = "Matched", "Matched, with missing values"
JOIN_COLOURS = {IN_MODEL: "#56B4E9", LEFT_OUT: "#E69F00"}


def show_answer(state: UploadState, notes: list[str]) -> None:
    dataset = state.in_use
    if state.obstacle is not None:
        st.warning(escape(state.obstacle), icon=":material/edit:")
        if dataset is not None:
            st.caption(
                f"Until then, the other pages keep using {escape(dataset.source)} as it was."
            )
        return
    if dataset is None:
        st.info("Add a table of areas to begin, and boundaries for maps.", icon=":material/info:")
        return
    rows, placed = len(dataset.table), int((dataset.polygon >= 0).sum())
    responses = escape(", ".join(map(quoted, dataset.roles.responses)))
    sentences = [
        f"**{dataset.complete.sum():,} of {rows:,} areas are ready to model {responses}.**"
    ]
    if estimable := int(dataset.estimable.sum()):
        sentences.append(f"Another {estimable:,} will get an estimate for a missing response.")
    if weight := dataset.roles.weight:
        sentences.append(f"Areas are weighted by {escape(quoted(weight))}.")
    if state.draft.boundaries is None:
        sentences.append("Add boundaries to see them on a map.")
    elif placed == 0:
        sentences.append("No row matches a polygon; choose the two keys below to get maps.")
    else:
        sentences.append(f"{placed:,} of {rows:,} are on the map.")
    if notes:
        sentences.append("Read the notes under “What to check” before you go on.")
    if state.draft.boundaries and placed <= rows / 2:
        st.warning(" ".join(sentences), icon=":material/warning:")
    else:
        st.success(" ".join(sentences), icon=":material/check_circle:")
    link_to("explore", "Next: explore the data")


def show_listing(title: str, explanation: str, listing: pd.DataFrame) -> None:
    if len(listing):
        with st.expander(f"{title} ({len(listing):,})", expanded=len(listing) <= 10):
            st.caption(explanation)
            show_table(listing)


def show_join(dataset: Dataset, joined: Join) -> None:
    st.subheader("The join", anchor=False)
    if dataset.boundaries is not None:
        status = pd.Series(dataset.complete).map({True: IN_MODEL, False: LEFT_OUT})
        colours = {label: c for label, c in JOIN_COLOURS.items() if (status == label).any()}
        hover = dataset.table[list(dataset.roles.responses)]
        show_map(dataset, Layer.of_categories("Areas", status, colours, hover=hover), height=480)
    names = dataset.names.to_frame()
    show_listing(
        "Rows without a polygon",
        "They stay in the model and in every table, but are not drawn.",
        names.join(joined.unmatched_rows, how="inner"),
    )
    show_listing(
        "Polygons without a row", "They are drawn as “No data”.", joined.unmatched_polygons
    )
    show_listing(
        "Matched under another name",
        "The keys agree and the names do not. Check that each pair is one place.",
        names.join(joined.renamed, how="inner"),
    )


start_page("upload", "Bring in a table of areas and their boundaries, and say what each column is.")
state = upload_state()
draft = state.draft
dataset = None if state.obstacle else state.in_use
notes = draft.notes() + (data_problems(dataset) if dataset else [])
with st.container():
    show_answer(state, notes)

left, right = st.columns(2, border=True)
with left:
    table_uploader(state)
with right:
    boundaries_uploader(state)

if draft.table:
    st.subheader("Columns", anchor=False)
    role_choices(state)

if notes or dataset and len(dataset.left_out):
    st.subheader("What to check", anchor=False)
    if notes:
        st.markdown("\n".join(f"- {escape(note)}" for note in notes))
    if dataset:
        estimable = dataset.estimable[~dataset.complete]
        show_listing(
            "Rows that will get an estimate",
            "They have every predictor but lack a response. The models are fitted without them, "
            "and their estimates are marked as estimates.",
            dataset.left_out[estimable],
        )
        show_listing(
            "Rows left out for missing values",
            "The model needs every response and predictor, and a weight above zero if one is "
            "chosen. Remove a predictor or the weight to keep its rows.",
            dataset.left_out[~estimable],
        )

if dataset and draft.joined:
    show_join(dataset, draft.joined)

if draft.table or draft.boundaries:
    st.subheader("What was read", anchor=False)
    previews = {
        "Table": draft.table and draft.table.data,
        "Boundaries": draft.boundaries and attributes(draft.boundaries.data),
    }
    for title, frame in previews.items():
        if isinstance(frame, pd.DataFrame):
            with st.expander(title):
                show_table(frame.head(PREVIEW_ROWS), number_format="plain")
                if len(frame) > PREVIEW_ROWS:
                    st.caption(f"These are the first {PREVIEW_ROWS:,} of {len(frame):,} rows.")

st.subheader("Templates", anchor=False)
st.caption("The files of a fictional province show the layout. Their values are synthetic.")
with st.container(horizontal=True):
    labels = ("Table template (CSV)", "Boundaries template (zip)")
    for label, (name, content) in zip(labels, sample_files().items(), strict=True):
        download(label, partial(bytes, content), name)
    if not draft.table and not draft.boundaries:
        st.button("Try the synthetic sample", icon=":material/science:", on_click=use_sample)
