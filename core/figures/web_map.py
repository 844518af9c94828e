"""A layer as an interactive map that needs no network."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.figures.layers import Layer, boundaries_of
from core.figures.outlines import outlines
from core.figures.palette import BORDER, plain, styled

if TYPE_CHECKING:
    from core.data.dataset import Dataset


def web_map(dataset: Dataset, layer: Layer, height: int = 600) -> go.Figure:
    """One trace holds every polygon, so the geometry travels to the browser once."""
    drawn = outlines(boundaries_of(dataset))
    shades = layer.shades(dataset)
    shade_of = np.zeros(len(drawn.shapes), dtype=int)
    steps = []
    for position, shade in enumerate(shades):
        shade_of[shade.polygons] = position
        steps += [((position + edge) / len(shades), shade.colour) for edge in (0, 1)]
    areas = go.Choroplethmap(
        locations=np.arange(len(shade_of)),
        z=shade_of,
        zmin=-0.5,
        zmax=len(shades) - 0.5,
        colorscale=steps,
        showscale=False,
        marker_line={"color": BORDER, "width": 0.5 if len(shade_of) < 2000 else 0.1},
        text=_hover_texts(dataset, layer),
        hoverinfo="text",
    )
    # Unseen points in two corners give the legend its lines and the view something to fit.
    west, south, east, north = drawn.bounds
    corners = go.Scattermap(
        lon=[west, east], lat=[south, north], marker_opacity=0, hoverinfo="skip", showlegend=False
    )
    keys = [
        go.Scattermap(
            lon=[None],
            lat=[None],
            marker={"color": shade.colour, "size": 16},
            name=plain(shade.legend),
        )
        for shade in shades
    ]
    figure = styled(go.Figure([areas, corners, *keys]), height)
    figure.data[0].geojson = drawn.geojson
    return figure.update_layout(
        map={"style": "white-bg", "fitbounds": "locations"},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        showlegend=True,
        legend={
            "title": {"text": f"<b>{plain(layer.title)}</b>"},
            "y": 0.92,
            "itemclick": False,
            "itemdoubleclick": False,
        },
    )


def _hover_texts(dataset: Dataset, layer: Layer) -> np.ndarray:
    columns = [(layer.title, layer.values)]
    if layer.hover is not None:
        columns += [(name, values) for name, values in layer.hover.items() if name != layer.title]
    lines = np.full(len(dataset.table), "", dtype=object)
    for name, values in columns:
        lines += f"<br>{plain(name)}: " + _written(values)
    placed = dataset.polygon >= 0
    details = np.full(len(dataset.polygon_names), "<br>No row in the table", dtype=object)
    details[dataset.polygon[placed]] = lines[placed]
    return "<b>" + _written(dataset.polygon_names) + "</b>" + details


def _written(values: pd.Series) -> np.ndarray:
    def write(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.5g}"
        return plain(value)

    return np.where(values.isna(), "no data", np.array(list(map(write, values)), dtype=object))
