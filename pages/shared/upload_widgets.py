"""The Upload page's inputs: the two uploaders and the choice of columns."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.data.categories import category_columns
from core.data.dataset import MAX_RESPONSES, attributes
from core.data.draft import Draft
from core.data.reading import MAX_BYTES, Question, listed, quoted
from core.data.suitability import is_head_count, numeric_columns, unsuitable_predictors
from pages.shared.upload_state import UploadState
from pages.shared.widgets import escape, show_error


def table_uploader(state: UploadState) -> None:
    _uploader(state, "table", "Table of areas", "A CSV file with one row for each area.")
    if table := state.draft.table:
        rows, columns = table.data.shape
        st.markdown(f"**{escape(table.source)}** has {rows:,} rows and {columns:,} columns.")


def boundaries_uploader(state: UploadState) -> None:
    _uploader(
        state,
        "boundaries",
        "Boundaries (optional)",
        "A shapefile, zipped or as its parts; a GeoPackage; or GeoJSON.",
    )
    if boundaries := state.draft.boundaries:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{escape(boundaries.source)}** has {len(boundaries.data):,} polygons.")
            st.button(
                "Remove",
                type="tertiary",
                icon=":material/close:",
                on_click=lambda: state.adopt(state.draft.with_boundaries(None)),
            )


def _uploader(state: UploadState, kind: str, label: str, hint: str) -> None:
    # Any kind of file is let in, so that a wrong one gets our advice and not a bare rejection.
    options: dict[str, Any] = {
        "accept_multiple_files": kind == "boundaries",
        "max_upload_size": MAX_BYTES // 2**20,
    }
    key = state.uploader_key(kind)
    st.file_uploader(label, key=key, on_change=state.receive, args=(kind,), **options)
    st.caption(hint)
    refusal = state.refusals.get(kind)
    if refusal is None:
        return
    if not isinstance(refusal.error, Question):
        show_error(refusal.error)
        return
    st.warning(escape(refusal.error), icon=":material/help:")
    for position, (wording, answer) in enumerate(refusal.error.answers.items()):
        st.button(
            escape(wording),
            key=f"answer_{kind}_{position}",
            on_click=state.read,
            args=(kind, refusal.files),
            kwargs={refusal.error.option: answer},
        )


def role_choices(state: UploadState) -> None:
    """Each widget shows the draft and reports to it, so choices outlast a change of page."""
    draft, roles = state.draft, state.draft.roles
    if draft.table is None:
        return
    table = draft.table.data

    def bound(change: Callable[[Draft, Any], Draft], value: object) -> dict[str, Any]:
        key = f"upload_{change.__name__}"
        st.session_state[key] = value
        return {"key": key, "on_change": state.edit, "args": (change, key)}

    numbers = [column for column in numeric_columns(table) if column != roles.key]
    offered = {*numbers, *category_columns(table), *roles.predictors}
    offered -= {roles.key, roles.weight, *roles.responses}
    predictors = [column for column in table if column in offered]
    weights = [column for column in numbers if column not in roles.responses]
    left, right = st.columns([1, 2])
    left.multiselect(
        "Responses",
        numbers,
        help=f"The outcomes to explain, such as stunting and wasting: 1 to {MAX_RESPONSES}.",
        wrap=True,
        **bound(Draft.with_responses, list(roles.responses)),
    )
    right.multiselect(
        "Predictors",
        predictors,
        help="What may go with the responses: numbers, or categories such as urban and rural.",
        wrap=True,
        **bound(Draft.with_predictors, list(roles.predictors)),
    )
    weight, name, key, boundary_key = st.columns(4)
    weight.selectbox(
        "Weight (optional)",
        weights,
        index=None,
        placeholder="Areas count equally",
        help="The number of children measured in each area. The models then rely more on a rate "
        "from 1,200 children than on one from 12. Areas whose weight is missing or zero are left "
        "out of the models.",
        **bound(Draft.with_weight, roles.weight),
    )
    name.selectbox(
        "Area name",
        list(table.columns),
        index=None,
        help="What each area is called in maps and tables.",
        **bound(Draft.with_name, roles.name),
    )
    key.selectbox(
        "Key in the table",
        list(table.columns),
        index=None,
        help="The code or name that identifies each area.",
        **bound(Draft.with_key, roles.key),
    )
    if draft.boundaries:
        boundary_key.selectbox(
            "Key in the boundaries",
            list(attributes(draft.boundaries.data).columns),
            index=None,
            help="The column of the boundary file that holds the same codes or names.",
            **bound(Draft.with_boundary_key, draft.boundary_key),
        )
    counts = [column for column in weights if is_head_count(table[column])]
    if counts and roles.weight is None:
        st.caption(
            f"If {escape(listed(map(quoted, counts)))} is the number of children measured, choose "
            "it as the weight, so that rates from few children count for less."
        )
    unsuitable = unsuitable_predictors(table, roles.responses)
    unused = [c for c in predictors if c not in (*roles.predictors, *counts)]
    if reasons := [unsuitable[column] for column in unused if column in unsuitable]:
        st.caption(f"Not among the predictors: {escape(' '.join(reasons))}")
