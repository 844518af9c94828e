"""The choice of each column's role."""

from typing import Any

import streamlit as st

from core.data.categories import category_columns
from core.data.dataset import MAX_RESPONSES
from core.data.direction import lower_is_worse
from core.data.reading import listed, quoted
from core.data.suitability import is_head_count, numeric_columns, unsuitable_predictors
from pages.shared.upload_state import UploadState
from pages.shared.widgets import bound, escape, show_sentences


def role_choices(state: UploadState) -> None:
    """Each widget shows the draft and reports to it, so choices outlast a change of page."""
    table, roles = state.draft.data, state.draft.roles

    def field(role: str) -> dict[str, Any]:
        def change(value: Any) -> None:
            state.adopt(state.draft.with_roles(**{role: value}))

        return bound(f"role-{role}", getattr(roles, role), change)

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
        **field("responses"),
    )
    right.multiselect(
        "Predictors",
        predictors,
        placeholder="None: maps only",
        help="What may go with the responses: numbers, or categories such as urban and rural.",
        wrap=True,
        **field("predictors"),
    )

    def set_directions(low: list[str]) -> None:
        said = dict(roles.lower_is_worse) | {column: column in low for column in roles.responses}
        state.adopt(state.draft.with_roles(lower_is_worse=tuple(said.items())))

    direction, weight, name, *key = st.columns(3 if state.draft.boundaries else 4)
    direction.multiselect(
        "Lower is worse for",
        roles.responses,
        placeholder="None: higher is worse",
        help="Responses such as immunisation coverage, where the priority list should hold the "
        "areas with the lowest values.",
        **bound("role-direction", lower_is_worse(roles), set_directions),
    )
    weight.selectbox(
        "Weight (optional)",
        weights,
        index=None,
        placeholder="Areas count equally",
        help="The number of children measured in each area. The models then rely more on a rate "
        "from 1,200 children than on one from 12. Areas whose weight is missing or zero are left "
        "out of the models.",
        **field("weight"),
    )
    name.selectbox(
        "Area name",
        list(table.columns),
        index=None,
        help="What each area is called in maps and tables.",
        **field("name"),
    )
    if key:
        key[0].selectbox(
            "Area code",
            list(table.columns),
            index=None,
            help="The code or name that identifies each area in exported tables.",
            **field("key"),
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
        with st.expander(f"Why some columns are not among the predictors ({len(reasons)})"):
            show_sentences(reasons)
