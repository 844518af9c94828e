"""The map of the chosen layer, with its options and its downloads."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.analysis.areas import AreaAnalysis
from core.analysis.map_style import BREAKS, LABELS, PREVALENCE, MapStyle
from core.data.dataset import Dataset
from core.export.files import file_name
from core.figures.clusters import column_layers, map_layers
from core.figures.layers import Layer, source_line
from core.figures.parents import outlined, parents_of
from pages.shared.analysis import choices
from pages.shared.downloads import download
from pages.shared.widgets import bound, escape, show_map


def show_layer(analysis: AreaAnalysis) -> int | None:
    """Returns the table's row for the area that was clicked."""
    dataset, style = analysis.dataset, choices().style
    layers = map_layers(analysis, style) | column_layers(analysis, style)
    if dataset.boundaries is None:
        return show_map(dataset, next(iter(layers.values()))())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Layer", layers, key="map-layer", persist_state="session", width=340)
        layer = layers[name]()
        if layer.methods:
            _choose_classes(layer, style)
        with st.popover("Print this map", icon=":material/print:"):
            _print_options(dataset, name, layer, style)
            _downloads(analysis, name, layers[name])
        with st.popover("Outlines", icon=":material/pentagon:"):
            _choose_outlines(dataset, style)
    if layer.heading:
        st.subheader(escape(layer.heading), anchor=False)
    row = show_map(dataset, layer, key="map", regions=outlined(dataset, style), clickable=True)
    if row not in (None, st.session_state.get("map-clicked")):
        st.toast(f"The card of {escape(dataset.names[row])} is below the map.")
    st.session_state["map-clicked"] = row
    return row


def _bound(key: str, value: object, change: Callable[[MapStyle, Any], MapStyle]) -> dict[str, Any]:
    """Options for a widget that shows part of the style, which a saved analysis may also set."""
    return bound(key, value, lambda new: setattr(choices(), "style", change(choices().style, new)))


def _choose_classes(layer: Layer, style: MapStyle) -> None:
    offered = PREVALENCE in layer.methods

    def change(style: MapStyle, method: str) -> MapStyle:
        if method == PREVALENCE:
            return replace(style, prevalence=True)
        return replace(style, breaks=method, prevalence=style.prevalence and not offered)

    current = PREVALENCE if offered and style.prevalence else style.breaks
    st.selectbox(
        "Classes",
        layer.methods,
        format_func=lambda method: BREAKS.get(method, "WHO/UNICEF classes"),
        help="Quantiles put as many areas in each class; equal steps divide the range evenly; "
        "natural breaks follow gaps in the values. The WHO/UNICEF classes are offered for "
        "stunting and wasting in percent.",
        width=220,
        **_bound(f"map-classes-{offered}", current, change),
    )


def _choose_outlines(dataset: Dataset, style: MapStyle) -> None:
    parents = parents_of(dataset)
    st.selectbox(
        "Outline the regions in",
        ["", *parents.columns],
        format_func=lambda column: column or "No outlines",
        help="A column of the table or the boundaries that names each area's district or province.",
        **_bound("map-parent", parents.chosen(style), lambda old, new: replace(old, parent=new)),
    )


def _print_options(dataset: Dataset, name: str, layer: Layer, style: MapStyle) -> None:
    title = _bound(f"map-title-{name}", layer.heading, lambda old, new: old.with_title(name, new))
    st.text_input("Title", max_chars=150, placeholder=layer.headline, width=420, **title)
    source = _bound("map-source", style.source, lambda old, new: replace(old, source=new.strip()))
    st.text_input("Source line", max_chars=300, placeholder=source_line(dataset, style), **source)
    kinds = [kind for kind in LABELS if kind != "parents" or parents_of(dataset).chosen(style)]
    current = style.labels if style.labels in kinds else "none"
    labels = _bound("map-labels", current, lambda old, new: replace(old, labels=new))
    st.radio("Names on the map", kinds, format_func=LABELS.__getitem__, horizontal=True, **labels)


def _downloads(analysis: AreaAnalysis, name: str, build: Callable[[], Layer]) -> None:
    chosen = choices()

    def draw(kind: Any) -> bytes:
        from core.figures.print_map import map_bytes

        # The style is read at the click, so a title typed just before it is not missed.
        layer = replace(build(), heading=chosen.style.title_of(name))
        return map_bytes(analysis.dataset, layer, kind, chosen.style)

    with st.container(horizontal=True):
        for kind in ("png", "svg", "pdf"):
            file = file_name(f"map_{name.lower()}.{kind}", analysis.dataset.synthetic)
            download(kind.upper(), partial(draw, kind), file, key=f"map-{kind}")
