"""Text, tables, charts and maps, drawn the same way on every page."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import streamlit as st

from core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

    from core.data.dataset import Dataset
    from core.figures.layers import Layer
    from core.figures.parents import Regions

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji codes and arrows are recognised after backslashes are read, so an invisible word
# joiner has to break them up.
_RECOGNISED_LATE = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)
_ROWS_WITHOUT_SCROLLING = 25
_CHART_CONTROLS = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d"],
}


def escape(text: object) -> str:
    """Users' text, made to show as typed wherever Streamlit reads Markdown."""
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\g<0>", _RECOGNISED_LATE.sub("\u2060", one_line))


def show_error(error: InputError | str) -> None:
    """A refusal as a plain message."""
    st.error(escape(error), icon=":material/error:")


def show_sentences(sentences: Sequence[str]) -> None:
    """Plain sentences as a list of bullets."""
    if sentences:
        st.markdown("\n".join(f"- {escape(sentence)}" for sentence in sentences))


def bound(key: str, value: object, change: Callable[[Any], object]) -> dict[str, Any]:
    """Options for a widget that shows `value`, and hands the user's new one to `change`.

    The value is kept outside the widget, so it outlasts a change of page.
    """
    st.session_state[key] = list(value) if isinstance(value, tuple) else value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}


def show_table(
    frame: pd.DataFrame,
    *,
    number_format: str | None = "%.2f",
    formats: Mapping[str, str] | None = None,
    index: bool = False,
    **options: Any,
) -> None:
    """A sortable table. Decimals follow `number_format`, or a column's own entry in `formats`."""
    chosen = dict.fromkeys(frame.select_dtypes("floating"), number_format) | dict(formats or {})
    columns = {name: st.column_config.NumberColumn(format=form) for name, form in chosen.items()}
    options.setdefault("height", "content" if len(frame) <= _ROWS_WITHOUT_SCROLLING else "auto")
    st.dataframe(frame, hide_index=not index, column_config=columns, placeholder="–", **options)


def show_listing(title: str, explanation: str, listing: pd.DataFrame) -> None:
    """A table folded away under its title and its number of rows, if it has any."""
    if len(listing):
        with st.expander(f"{title} ({len(listing):,})"):
            st.caption(explanation)
            show_table(listing)


def show_text_table(frame: pd.DataFrame) -> None:
    """A short table of sentences, which wrap where a sortable table would cut them off."""
    sides = ["--:" if dtype.kind in "iuf" else ":--" for dtype in frame.dtypes]
    rows = [
        [escape(f"{cell:.4g}" if isinstance(cell, float) else cell) for cell in row]
        for row in frame.itertuples(index=False)
    ]
    lines = [list(map(escape, frame.columns)), sides, *rows]
    st.markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def show_chart(figure: Figure, *, key: str | None = None, synthetic: bool = False) -> None:
    """A plotly figure in its own look, without controls that lead outside."""
    if synthetic:
        # In the figure itself, so that a picture saved from it is labelled too.
        corner = {"x": 1, "y": 1, "xref": "paper", "yref": "paper", "yanchor": "bottom"}
        figure.add_annotation(text="Synthetic data", showarrow=False, font_size=11, **corner)
    st.plotly_chart(figure, theme=None, key=key, config=_CHART_CONTROLS)


def show_map(
    dataset: Dataset,
    layer: Layer,
    *,
    key: str | None = None,
    regions: Regions | None = None,
    clickable: bool = False,
    **size: int,
) -> int | None:
    """The interactive map of a layer with its caption, or a note that there are no boundaries.

    In a narrow column, give the `width` and `height` in pixels that the region must fit.
    A `clickable` map returns the table's row for the area that was clicked.
    """
    from core.figures.web_map import MAP_CONTROLS, web_map

    if dataset.boundaries is None:
        st.info(
            "A map needs boundaries, which you can add on the Upload page.", icon=":material/map:"
        )
        return None
    figure, points = web_map(dataset, layer, regions=regions, **size), []
    options: dict[str, Any] = {"theme": None, "key": key, "config": MAP_CONTROLS}
    with st.container(border=True):
        if clickable:
            event = st.plotly_chart(figure, on_select="rerun", selection_mode="points", **options)
            points = event["selection"]["points"]
        else:
            st.plotly_chart(figure, **options)
    st.caption(escape(f"{layer.full_caption(dataset)} {regions.note if regions else ''}"))
    polygons = [point["point_index"] for point in points if point["curve_number"] == 0]
    rows = (dataset.polygon == polygons[-1]).nonzero()[0] if polygons else []
    return int(rows[0]) if len(rows) else None


def show_tabs(views: Mapping[str, Callable[[], None]], key: str, first: str | None = None) -> None:
    """Tabs by title, of which only the open one is computed."""
    titles = [escape(title) for title in views]
    tabs = st.tabs(titles, default=first and escape(first), key=key, on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view()
