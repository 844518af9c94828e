"""The list of preparation steps, and a small form for each kind."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from core.data import preparation, step_hints
from core.data.counts import count_columns
from core.data.draft import Draft
from core.data.labels import as_text, name_column, word_columns
from core.data.matching import match_doubts, match_rows, near_matches, plan_for, propose_plan
from core.data.reading import Reading
from core.data.step_rows import row_keys
from core.data.suitability import numeric_columns
from pages.shared.session import workspace
from pages.shared.table_input import table_input
from pages.shared.upload_state import UploadState
from pages.shared.widgets import escape, show_error


def _pick(label: str, options: list[str], usual: str | None) -> str:
    return st.selectbox(label, options, options.index(usual) if usual in options else 0)


def _pick_period(draft: Draft) -> preparation.Step:
    table = draft.data
    column = _pick("Column that holds the period", list(table), step_hints.period_column(table))
    values = sorted(as_text(table[column]).unique(), reverse=True)
    return preparation.PickPeriod(column, st.selectbox("Period to keep", values))


def _fill_down(draft: Draft) -> preparation.Step:
    table = draft.data
    usual = [column for column in word_columns(table) if table[column].isna().any()][:1]
    columns = st.multiselect("Columns whose name is written only once", list(table), usual)
    return preparation.FillDown(tuple(columns))


def _spread(draft: Draft) -> preparation.Step:
    table = draft.data
    indicator = _pick(
        "Column that names the indicator", list(table), step_hints.indicator_column(table)
    )
    value = _pick("Column that holds its value", list(table), step_hints.value_column(table))
    usual = step_hints.area_columns_of(table, indicator, value)
    areas = st.multiselect("Columns that describe the area", list(table), usual, wrap=True)
    return preparation.Spread(tuple(areas), indicator, value)


def _add_up(draft: Draft) -> preparation.Step:
    table = draft.data
    areas = st.multiselect("Columns that name the area", list(table), step_hints.larger_area(table))
    counts = st.multiselect(
        "Counts to add up",
        numeric_columns(table),
        count_columns(table),
        help="Percentages cannot be added. Add up the counts, and then make a rate of them.",
        wrap=True,
    )
    return preparation.AddUp(
        tuple(areas), tuple(column for column in counts if column not in areas)
    )


def _rate(draft: Draft) -> preparation.Step:
    numbers = numeric_columns(draft.data)
    above = st.multiselect("Add these counts", numbers, wrap=True)
    below = st.multiselect("Divide by the sum of these", numbers, wrap=True)
    with st.container(horizontal=True):
        name = st.text_input("Name of the rate", placeholder="Stunting (%)")
        per = st.selectbox("Per", [100, 1_000, 100_000, 1], format_func="{:,}".format)
    return preparation.Rate(name.strip(), tuple(above), tuple(below), float(per))


def _rescale(draft: Draft) -> preparation.Step:
    with st.container(horizontal=True):
        column = st.selectbox("Column to rescale", numeric_columns(draft.data))
        factor = st.number_input(
            "Multiply by", value=0.1, format="%g", help="0.1 turns 213 into 21.3."
        )
    return preparation.Rescale(column, factor)


def _rename(draft: Draft) -> preparation.Step:
    matched = draft.plan.table_columns if draft.plan else []
    columns = [column for column in draft.data if column not in matched]
    with st.container(horizontal=True):
        column = _pick("Column to rename", columns, next(iter(draft.roles.responses), None))
        name = st.text_input("New name", placeholder="Stunting (%)", max_chars=100)
    return preparation.Rename(column, name.strip())


def _correct_cell(draft: Draft) -> preparation.Step:
    table, keys = draft.data, row_keys(draft.data, draft.row_columns)
    with st.container(horizontal=True):
        row = st.selectbox("Row", keys)
        column = _pick("Column", list(table), next(iter(draft.roles.responses), None))
    now = table.loc[keys == row, column].iloc[0]
    label, key = "Right value (empty for missing)", f"cell-{row}-{column}-{now}"
    value: float | str | None
    if column in numeric_columns(table):
        value = st.number_input(label, value=None, format="%g", key=key)
    else:
        value = st.text_input(label, key=key).strip() or None
    st.caption(f"It is now {'missing' if pd.isna(now) else escape(now)}.")
    return preparation.CorrectCell(draft.row_columns, row, column, value)


def _set_aside(draft: Draft) -> preparation.Step:
    rows = st.multiselect("Rows to set aside", row_keys(draft.data, draft.row_columns))
    return preparation.SetAside(draft.row_columns, tuple(rows))


def _join_table(draft: Draft) -> preparation.Step | None:
    held = workspace().drafts.setdefault("second", {})

    def receive(reading: Reading[pd.DataFrame]) -> None:
        held.update(reading=reading, table=None)

    hint = "A table of the same areas, with the columns to add."
    table_input("second-table", "Second table", hint, held.get("reading"), receive)
    if (second := held.get("reading")) is None:
        return None
    if held["table"] is not draft.data:
        held.update(table=draft.data, plan=propose_plan(draft.data, second.data, draft.roles.name))
    ours, theirs, found = list(draft.data), list(second.data), held["plan"]
    left, right = st.columns(2)
    with left:
        key = _pick("Key in this table", ours, found and found.table_key)
    with right:
        other_key = _pick("Key in the second table", theirs, found and found.other_key)
    plan = plan_for(draft.data, second.data, key, other_key)
    if near := near_matches(draft.data, second.data, plan):
        plan = plan.confirming(
            st.multiselect(
                "Near matches that are the same area",
                near,
                format_func=lambda pair: f"{pair[0].label} = {pair[1].label}",
                placeholder=f"Choose among {len(near):,}",
                wrap=True,
            )
        )
    matched = int((match_rows(draft.data, second.data, plan) >= 0).sum())
    st.caption(
        f"{matched:,} of {len(draft.data):,} rows match. Only sure matches count, and those "
        "that you confirm."
    )
    for doubt in match_doubts(draft.data, second.data, plan):
        st.warning(escape(doubt), icon=":material/warning:")
    others = [c for c in second.data if c not in (plan.other_key, name_column(second.data))]
    columns = st.multiselect("Columns to add", list(second.data), others, wrap=True)
    return preparation.JoinTable(second.data, second.source, plan, tuple(columns))


FORMS: dict[str, Callable[[Draft], preparation.Step | None]] = {
    "Pick one period": _pick_period,
    "Fill names down": _fill_down,
    "Spread indicators into columns": _spread,
    "Add up rows of one area": _add_up,
    "Make a rate": _rate,
    "Rescale a column": _rescale,
    "Rename a column": _rename,
    "Correct a cell": _correct_cell,
    "Set rows aside": _set_aside,
    "Join a second table": _join_table,
}


def step_forms(state: UploadState) -> None:
    draft = state.draft
    for position, sentence in enumerate(draft.prepared.sentences if draft.prepared else ()):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**Step {position + 1}.** {escape(sentence)}", width="stretch")
            undo = partial(state.attempt, partial(Draft.without_step, position=position))
            st.button("Undo", f"undo-{position}", icon=":material/undo:", on_click=undo)
    # A new key after each change closes the form.
    kind = st.pills("Add a step", list(FORMS), key=f"step-kind-{len(draft.steps)}", wrap=True)
    if kind:
        with st.container(border=True):
            step = FORMS[kind](draft)
            # Not a callback, which would miss a value typed just before the click.
            if step and st.button("Apply this step", type="primary"):
                state.attempt(partial(Draft.with_step, step=step))
                if state.refusal is None:
                    st.rerun()
    if state.refusal is not None:
        show_error(state.refusal)
        state.refusal = None
