"""Upload: the table and boundaries, their preparation, the columns' roles, the join, and checks."""

from functools import partial

import pandas as pd
import streamlit as st

from core.analysis.data_tables import quality_table
from core.data.checks import GRAVE
from core.data.dataset import Dataset
from core.data.draft import Draft
from core.data.reading import quoted
from core.data.sample import sample_files
from core.data.step_hints import hints
from core.data.tables import attribute_table
from core.figures.layers import Layer
from pages.shared.boundary_input import boundary_input
from pages.shared.downloads import download
from pages.shared.match_controls import match_controls
from pages.shared.role_choices import role_choices
from pages.shared.session import workspace
from pages.shared.shell import link_to, start_page, use_sample
from pages.shared.step_forms import step_forms
from pages.shared.table_input import table_input
from pages.shared.upload_state import upload_state
from pages.shared.widgets import (
    escape,
    show_listing,
    show_map,
    show_table,
    show_text_table,
)

PREVIEW_ROWS = 1000
IN_MODEL, LEFT_OUT = "Matched", "Matched, with missing values"
JOIN_COLOURS = {IN_MODEL: "#56B4E9", LEFT_OUT: "#E69F00"}


def show_answer() -> None:
    if dataset is None:
        if draft.table is None:
            st.info(
                "Add a table of areas to begin, and boundaries for maps.", icon=":material/info:"
            )
            return
        disputed = draft.joined and draft.joined.conflict == str(state.obstacle)
        where = " The choices are under “The join”, further down." if disputed else ""
        st.warning(escape(state.obstacle) + where, icon=":material/edit:")
        if earlier := workspace().dataset:
            st.caption(
                f"Until then, the other pages keep using {escape(earlier.source)} as it was."
            )
        return
    rows, placed = len(dataset.table), int((dataset.polygon >= 0).sum())
    responses = escape(", ".join(map(quoted, dataset.roles.responses)))
    sentences = [
        f"**{dataset.complete.sum():,} of {rows:,} areas are ready to model {responses}.**"
    ]
    if not dataset.roles.predictors:
        sentences = [f"**{responses} can be mapped, but a model needs a predictor.**"]
    elif estimable := int(dataset.estimable.sum()):
        sentences.append(f"Another {estimable:,} will get an estimate for a missing response.")
    if weight := dataset.roles.weight:
        sentences.append(f"Areas are weighted by {escape(quoted(weight))}.")
    if draft.boundaries is None:
        sentences.append("Add boundaries to see them on a map.")
    elif placed == 0:
        sentences.append("No row matches a polygon; choose the two keys below to get maps.")
    else:
        sentences.append(f"{placed:,} of {rows:,} are on the map.")
    advice = hints(dataset.table, dataset.roles.responses)
    if problems["Kind"].isin(GRAVE).any():
        advice.append("Some numbers look wrong.")
    if len(problems):
        sentences.append("Read “What to check” before you go on.")
    if advice or draft.boundaries and placed <= rows / 2:
        st.warning(" ".join([*map(escape, advice), *sentences]), icon=":material/warning:")
    else:
        st.success(" ".join(sentences), icon=":material/check_circle:")
    link_to("explore", "Next: explore the data")


def show_files() -> None:
    left, right = st.columns(2, border=True)
    below = st.container()
    with left:
        table_input(
            "area-table",
            "Table of areas",
            "CSV, Excel, OpenDocument, SPSS or Stata, as you have it.",
            draft.table,
            lambda table: state.adopt(state.draft.with_table(table)),
            wide=below,
        )
    with right:
        boundary_input(draft.boundaries, lambda new: state.adopt(state.draft.with_boundaries(new)))
        if own := draft.boundaries:
            use = partial(state.attempt, lambda now: now.with_table(attribute_table(own)))
            st.button("Use its own columns as the table", icon=":material/table:", on_click=use)
    if state.refusal and draft.table is None:
        st.error(escape(state.refusal))


def show_left_out(dataset: Dataset) -> None:
    estimable = dataset.estimable[~dataset.complete]
    show_listing(
        "Rows that will get an estimate",
        "They have every predictor but lack a response. The models are fitted without them, and "
        "their estimates are marked as estimates.",
        dataset.left_out[estimable],
    )
    show_listing(
        "Rows left out for missing values",
        "The model needs every response and predictor, and a weight above zero if one is chosen. "
        "Remove a predictor or the weight to keep its rows.",
        dataset.left_out[~estimable],
    )


def show_join_map(dataset: Dataset) -> None:
    status = pd.Series(dataset.complete).map({True: IN_MODEL, False: LEFT_OUT})
    colours = {label: c for label, c in JOIN_COLOURS.items() if (status == label).any()}
    hover = dataset.table[list(dataset.roles.responses)]
    show_map(dataset, Layer.of_categories("Areas", status, colours, hover=hover), height=480)


start_page("upload", "Bring in a table of areas and their boundaries, and say what each column is.")
state = upload_state()
draft = state.draft
dataset = None if state.obstacle else workspace().dataset
problems = quality_table(dataset).frame if dataset else pd.DataFrame({"Note": draft.notes()})
with st.container():
    show_answer()
show_files()

if draft.table:
    st.subheader("Prepare the table", anchor=False)
    step_forms(state)
    with st.expander(f"The table now: {len(draft.data):,} rows, {draft.data.shape[1]:,} columns"):
        show_table(draft.data.head(PREVIEW_ROWS), number_format="plain")
        if len(draft.data) > PREVIEW_ROWS:
            st.caption(f"These are the first {PREVIEW_ROWS:,} rows.")
    st.subheader("Columns", anchor=False)
    role_choices(state)

if len(problems):
    st.subheader("What to check", anchor=False)
    show_text_table(problems)
    if dataset:
        show_left_out(dataset)

if draft.table and draft.boundaries:
    st.subheader("The join", anchor=False)
    match_controls(
        draft.data,
        draft.boundaries.data,
        draft.plan,
        draft.joined,
        lambda plan: state.attempt(partial(Draft.with_plan, plan=plan)),
    )
    if dataset and dataset.boundaries is not None:
        show_join_map(dataset)

st.subheader("Templates", anchor=False)
st.caption("The files of a fictional province show the layout. Their values are synthetic.")
with st.container(horizontal=True):
    labels = ("Table template (CSV)", "Boundaries template (zip)")
    for label, (name, content) in zip(labels, sample_files().items(), strict=True):
        download(label, partial(bytes, content), name)
    if not draft.table and not draft.boundaries:
        st.button("Try the synthetic sample", icon=":material/science:", on_click=use_sample)
