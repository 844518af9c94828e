"""The card of one area, with the model's answer to "what if?"."""

import streamlit as st

from core.analysis.area_card import AreaCard
from core.analysis.areas import AreaAnalysis
from pages.shared.widgets import escape, show_table

SEARCH = "card-area"


@st.fragment  # so that a search or a what-if does not send the map again
def show_area_card(analysis: AreaAnalysis, clicked: int | None) -> None:
    """`clicked` is the row last clicked on the map. A new click takes over from the search."""
    names = analysis.dataset.names
    if clicked is not None and clicked != st.session_state.get("card-clicked"):
        st.session_state[SEARCH] = names[clicked]
    st.session_state["card-clicked"] = clicked
    with st.container(border=True):
        name = st.selectbox(
            "Area",
            names,
            index=None,
            placeholder="Click an area on the map, or type its name",
            key=SEARCH,
            persist_state="session",
            filter_mode="contains",
            width=480,
        )
        if name is not None:
            _card(AreaCard(analysis, int((names == name).argmax())))


def _card(card: AreaCard) -> None:
    st.markdown(escape(card.summary))
    show_table(card.responses())
    if card.analysis.dataset.roles.predictors:
        show_table(card.predictors())
    if card.group is None:
        return
    st.caption(
        f"“Expected” comes from the model for all areas. “Adds to” is each predictor's part in how "
        f"this area's expected value differs from the average under the model of "
        f"“{escape(card.group.name)}”."
    )
    st.markdown("**What would the model expect with another value?**")
    values, levels = card.analysis.dataset.values, card.analysis.sample.encoding.levels
    with st.container(horizontal=True):
        column = st.selectbox("Predictor", card.analysis.dataset.roles.predictors, key="what-if")
        now, key = values[column][card.row], f"what-if-{card.row}-{column}"
        value: float | str
        if column in levels:
            value = st.selectbox("New value", levels[column], levels[column].index(now), key=key)
        else:
            value = st.number_input("New value", value=float(now), step=1.0, format="%g", key=key)
    scenario = card.what_if({column: value})
    show_table(scenario.expected)
    for caution in scenario.cautions:
        st.warning(escape(caution), icon=":material/warning:")
    st.caption(
        f"These figures come from the model of “{escape(card.group.name)}”. This is an "
        "association: areas with that value tend to look like this. It does not say what would "
        "happen if this area changed."
    )
