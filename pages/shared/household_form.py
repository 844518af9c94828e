"""The Household risk page's inputs. Each widget shows the state and reports to it."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.analysis.household_tables import predictor_table
from core.data.categories import NUMERIC, ORDINAL
from core.data.household_roles import (
    moved,
    possible_levels,
    propose_predictor,
    weight_hints,
    with_gaps,
    with_response,
)
from core.data.households import SAMPLE, HouseholdTable, Predictor, family_template
from core.data.reading import listed, quoted
from core.errors import InputError
from core.household.knots import MAX_KNOTS
from pages.shared.downloads import download
from pages.shared.household_state import FITTED, HouseholdState
from pages.shared.table_input import table_input
from pages.shared.widgets import bound, escape, show_table


def household_source(state: HouseholdState) -> None:
    own, sample = st.columns(2, border=True)
    with own:
        hint = "CSV, Excel, OpenDocument, SPSS or Stata, with one row for each family or person."
        current, receive = state.readings.get(FITTED), partial(state.receive, FITTED)
        table_input(FITTED, "Table of households", hint, current, receive)
    with sample:
        st.markdown("The sample is a table of synthetic families who live in the sample province.")
        if state.table and not state.table.synthetic:
            st.caption("The sample takes the place of the households that you have loaded.")
        with st.container(horizontal=True):
            label = "Try the synthetic families"
            st.button(label, icon=":material/science:", on_click=state.use_sample)
            download("Template (CSV)", family_template, SAMPLE.stem)


def household_form(state: HouseholdState, table: HouseholdTable) -> None:
    _response(state, table)
    _columns(state, table)
    if state.choices.predictors:
        levels = predictor_table(state.choices)
        show_table(levels.frame)
        st.caption(levels.note)
        with st.container(border=True):
            _edit_predictor(state, table)
    with st.expander("Expert settings"):
        _expert_settings(state)


def _field(state: HouseholdState, name: str) -> dict[str, Any]:
    shown = getattr(state.choices, name)
    return bound(f"household_{name}", shown, lambda value: state.choose(**{name: value}))


def _response(state: HouseholdState, table: HouseholdTable) -> None:
    choices = state.choices

    def set_response(column: str) -> None:
        state.choose(**vars(with_response(choices, table, column)))

    response, at_risk, unknown = st.columns(3)
    response.selectbox(
        "Response",
        state.offer.responses,
        help="The column that says who is at risk.",
        **bound("household_response", choices.response, set_response),
    )
    counts = table.counts[str(choices.response)]
    at_risk.multiselect(
        "Values that mean at risk",
        [value for value in counts.index if value not in choices.unknown],
        **bound("household_at_risk", choices.at_risk, lambda v: state.choose(at_risk=tuple(v))),
    )
    unknown.multiselect(
        "Values that mean not known",
        [value for value in counts.index if value not in choices.at_risk],
        placeholder="None",
        help="Such as a code for “don't know”. These rows are left out.",
        **bound("household_unknown", choices.unknown, lambda v: state.choose(unknown=tuple(v))),
    )
    rest = counts.drop([*choices.at_risk, *choices.unknown])
    if choices.at_risk and len(rest):
        risky, others = counts[list(choices.at_risk)].sum(), listed(map(quoted, rest.index))
        st.caption(escape(f"{risky:,} rows are at risk, and {rest.sum():,} are not: {others}."))


def _columns(state: HouseholdState, table: HouseholdTable) -> None:
    choices, offer = state.choices, state.offer

    def set_predictors(columns: list[str]) -> None:
        state.edited |= {p.column: p for p in choices.predictors}
        chosen = (state.edited.get(c) or propose_predictor(table, c) for c in columns)
        state.choose(predictors=tuple(chosen))

    def set_weight(column: str | None) -> None:
        kept = tuple(p for p in choices.predictors if p.column != column)
        state.choose(weight=column, predictors=kept)

    st.multiselect(
        "Predictors",
        [c for c in offer.predictors if c not in (choices.response, choices.weight)],
        wrap=True,
        **bound("household_predictors", list(choices.levels), set_predictors),
    )
    if offer.identifiers:
        names = listed(map(quoted, offer.identifiers))
        st.caption(escape(f"Identifiers and text of many values cannot be predictors: {names}."))
    if single := [quoted(column) for column, found in table.counts.items() if len(found) == 1]:
        advice = "If a blank or a dash means no, write that in the file."
        st.caption(escape(f"Columns of one value cannot be used: {listed(single)}. {advice}"))
    others = [column for column in table.data if column != choices.response]
    optional: dict[str, Any] = {"index": None, "placeholder": "None"}
    area, weight, cluster = st.columns(3)
    area.selectbox(
        "Area (optional)",
        others,
        help="The code or name of the area where each household lives, for the map.",
        **optional | _field(state, "area"),
    )
    weight.selectbox(
        "Survey weight (optional)",
        [column for column in offer.weights if column != choices.response],
        help="How many households each row stands for.",
        **optional | bound("household_weight", choices.weight, set_weight),
    )
    cluster.selectbox(
        "Sampling cluster (optional)",
        others,
        help="The village or census block that was sampled as one. It widens the intervals.",
        **optional | _field(state, "cluster"),
    )
    for hint in weight_hints(offer, choices):
        st.info(escape(hint), icon=":material/balance:")


def _edit_predictor(state: HouseholdState, table: HouseholdTable) -> None:
    predictors = {p.column: p for p in state.choices.predictors}
    left, right = st.columns([1, 2])
    column = left.selectbox("Predictor to edit", list(predictors), key="household_editing")
    predictor = predictors[column]

    def keep(changed: Predictor) -> None:
        state.choose(predictors=tuple((predictors | {column: changed}).values()))

    left.radio(
        "Level",
        possible_levels(table, column),
        horizontal=True,
        **bound(
            "household_level", predictor.level, lambda level: keep(replace(predictor, level=level))
        ),
    )
    if predictor.level == ORDINAL:
        left.caption(escape(f"Check the order, lowest first: {' < '.join(predictor.labels)}."))
    if predictor.level != NUMERIC:
        reference = predictor.reference if predictor.reference in predictor.labels else None
        left.selectbox(
            "Reference category",
            predictor.labels,
            index=None,
            placeholder="The first" if len(predictor.labels) == 2 else "The commonest",
            help="Odds ratios compare the other categories with this one, unless it is rare.",
            **bound(
                "household_reference", reference, lambda v: keep(replace(predictor, reference=v))
            ),
        )
    if column not in table.counts:

        def set_gaps(typed: list[str]) -> None:
            try:
                keep(with_gaps(predictor, typed))
            except InputError as error:
                st.toast(escape(error), icon=":material/error:")

        gaps = [category.value for category in predictor.categories]
        right.multiselect(
            "Codes that mean no answer",
            gaps,
            accept_new_options=True,
            placeholder="Type a code such as 99",
            **bound("household_gaps", gaps, set_gaps),
        )
        right.caption("This column has too many values for categories, so it stays numeric.")
        return
    # A new key after each edit starts the editor afresh from the state.
    key = f"household_categories_{state.category_edits}"

    def apply_edits() -> None:
        edits, categories = st.session_state[key]["edited_rows"], list(predictor.categories)
        for row, edit in edits.items():
            old = categories[int(row)]
            label = (edit.get("Label", old.label) or "").strip() or old.value
            categories[int(row)] = replace(
                old, label=label, missing=edit.get("Missing", old.missing)
            )
        changed = replace(predictor, categories=tuple(categories))
        for row, edit in edits.items():
            if edit.get("Order"):
                changed = moved(changed, categories[int(row)].value, int(edit["Order"]) - 1)
        state.category_edits += 1
        keep(changed)

    counts = table.counts[column]
    rows = [
        (k + 1, c.value, counts[c.value], c.label, c.missing)
        for k, c in enumerate(predictor.categories)
    ]
    right.data_editor(
        pd.DataFrame(rows, columns=["Order", "In the file", "Rows", "Label", "Missing"]),
        hide_index=True,
        disabled=["In the file", "Rows", *["Order", "Label"] * (predictor.level == NUMERIC)],
        column_config={"Order": st.column_config.NumberColumn(min_value=1, step=1)},
        key=key,
        on_change=apply_edits,
    )
    right.caption(
        "Type a new order to move a category, or one label twice to merge two. Tick Missing for "
        "a code such as “don't know”."
    )


def _expert_settings(state: HouseholdState) -> None:
    components, knots, seed = st.columns(3)
    most = max(len(state.choices.predictors), state.choices.n_components or 1)
    components.selectbox(
        "Components",
        range(1, most + 1),
        index=None,
        placeholder="Enough for 80% of the variance",
        **_field(state, "n_components"),
    )
    knots.selectbox(
        "Knots for each component",
        range(MAX_KNOTS + 1),
        index=None,
        placeholder="By least GCV",
        **_field(state, "n_knots"),
    )
    seed.number_input("Random seed", 0, 2**31 - 1, **_field(state, "seed"))
    st.checkbox(
        "Leave out rows with a gap in any predictor",
        help="By default such rows are kept.",
        **_field(state, "drop_incomplete"),
    )
