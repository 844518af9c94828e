"""A layer as an interactive map that needs no network."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import shapely
from pandas.api.types import is_numeric_dtype

from core.figures.layers import Layer, Shade, TwoWay, boundaries_of
from core.figures.outlines import outlines
from core.figures.palette import BORDER, INK, edge_colour, ink_on, plain, styled
from core.figures.parents import Regions

if TYPE_CHECKING:
    from core.data.dataset import Dataset

MAP_CONTROLS = {
    "displaylogo": False,
    "showSendToCloud": False,
    "displayModeBar": True,
    "modeBarButtons": [["zoomInMap", "zoomOutMap", "resetViewMap"]],
    # Without scroll zoom, the wheel keeps moving the page when the pointer crosses the map.
    "scrollZoom": False,
}
_LEGEND_PIXELS, _TWO_WAY_PIXELS = 75, 140
_LETTER_PIXELS, _LINE_PIXELS = 6.5, 22
_FADED = 0.4
_WORLD_PIXELS = 512  # the width of the world at zoom 0
_MERCATOR_LIMIT = 85.0


def web_map(
    dataset: Dataset,
    layer: Layer,
    height: int = 620,
    width: int = 780,
    regions: Regions | None = None,
) -> go.Figure:
    """The whole region within `width` by `height` pixels.

    One trace holds every polygon, so the geometry travels to the browser once.
    """
    drawn = outlines(boundaries_of(dataset))
    shades = layer.shades(dataset)
    shade_of = np.zeros(len(drawn.shapes), dtype=int)
    steps = []
    for position, shade in enumerate(shades):
        shade_of[shade.polygons] = position
        steps += [((position + edge) / len(shades), shade.colour) for edge in (0, 1)]
    marked, opacity = layer.marked_shade(dataset), np.ones(len(shade_of))
    if marked and not is_numeric_dtype(layer.values):
        opacity[marked.polygons] = _FADED
    areas = go.Choroplethmap(
        marker_opacity=opacity if marked else 1,
        unselected_marker_opacity=1,
        locations=np.arange(len(shade_of)),
        z=shade_of,
        zmin=-0.5,
        zmax=len(shades) - 0.5,
        colorscale=steps,
        showscale=False,
        marker_line=_borders(shades, shade_of),
        text=_hover_texts(dataset, layer),
        hoverinfo="text",
    )
    # The trace has no legend of its own for classes, so each line gets a trace without points.
    keys = [
        go.Scattermap(
            lon=[None],
            lat=[None],
            marker={"color": shade.colour, "size": 16},
            name=_in_lines(shade.legend, width),
        )
        for shade in shades[len(layer.colours) if layer.two_way else 0 :]
    ]
    if regions:
        keys.append(region_lines(regions))
    if marked:
        keys += _dots(drawn.shapes[marked.polygons], marked.legend)
    title = _in_lines(layer.title, 0.85 * width)
    top = _TWO_WAY_PIXELS if layer.two_way else _legend_pixels(title, keys, width)
    view, used = _fitted_view(drawn.bounds, width, height - _LEGEND_PIXELS)
    figure = styled(go.Figure([areas, *keys]), used + top)
    figure.data[0].geojson = drawn.geojson
    return figure.update_layout(
        map=view,
        modebar={"orientation": "v"},
        margin={"l": 0, "r": 0, "t": top, "b": 0},
        annotations=_two_way_legend(layer.two_way, shades) if layer.two_way else [],
        showlegend=True,
        legend={
            "title": {
                "text": "" if layer.two_way else f"<b>{title}</b>",
                "side": "top",
            },
            "orientation": "h",
            "x": 1 if layer.two_way else 0,
            "xanchor": "right" if layer.two_way else "left",
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
        },
    )


def _in_lines(text: str, pixels: float) -> str:
    """Plotly cuts off a legend's text rather than wrap it."""
    return "<br>".join(map(plain, textwrap.wrap(text, int(pixels / _LETTER_PIXELS))))


def _legend_pixels(title: str, keys: list[go.Scattermap], width: int) -> int:
    """A legend that outgrows its margin would take the room from the map, and crop it."""
    labels = [key.name.split("<br>") for key in keys if key.showlegend is not False]
    widest = max((len(line) for label in labels for line in label), default=0)
    across = max(int(width / (widest * _LETTER_PIXELS + 50)), 1)
    rows = [max(map(len, labels[k : k + across])) for k in range(0, len(labels), across)]
    return max(_LEGEND_PIXELS, 15 + _LINE_PIXELS * (title.count("<br>") + 1 + sum(rows)))


def _borders(shades: list[Shade], shade_of: np.ndarray) -> dict[str, object]:
    """Thousands of areas get hairlines, which are not worth a colour each."""
    if len(shade_of) >= 2000:
        return {"color": BORDER, "width": 0.1}
    colours = np.array([edge_colour(shade.colour) for shade in shades])
    return {"color": colours[shade_of], "width": 0.5}


def region_lines(regions: Regions) -> go.Scattermap:
    """One line, broken between rings."""
    rings = shapely.get_rings(shapely.get_parts(regions.shapes))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    lon, lat = np.insert(points, np.flatnonzero(np.diff(ring)) + 1, np.nan, axis=0).round(5).T
    line = {"color": "black", "width": 1.4}
    return go.Scattermap(
        lon=lon, lat=lat, mode="lines", line=line, hoverinfo="skip", showlegend=False
    )


def _two_way_legend(grid: TwoWay, shades: list[Shade]) -> list[dict[str, object]]:
    """A table of counts above the map, highest on both at the upper right."""

    def cell(row: int, column: int, text: str, **look: object) -> dict[str, object]:
        place = {"x": 0, "y": 1, "xref": "paper", "yref": "paper", "xanchor": "left"}
        shift = {"xshift": 136 * column, "yshift": 18 + 26 * row, "yanchor": "middle"}
        box = {"width": 130, "height": 20, "showarrow": False, "font": {"size": 13}}
        return place | shift | box | {"text": text} | look

    rows, columns = len(grid.rows), len(grid.columns)
    cells = [
        cell(rows, 0, f"<b>{plain(grid.row_name)}</b>", align="right"),
        cell(rows + 1, 1, f"<b>{plain(grid.column_name)}</b>", width=136 * columns - 6),
        *(cell(r, 0, label, align="right") for r, label in enumerate(grid.rows)),
        *(cell(rows, c + 1, label) for c, label in enumerate(grid.columns)),
    ]
    for position, shade in enumerate(shades[: rows * columns]):
        r, c = divmod(position, columns)
        font = {"size": 13, "color": ink_on(shade.colour)}
        cells.append(cell(r, c + 1, f"({len(shade.polygons):,})", bgcolor=shade.colour, font=font))
    return cells


def _dots(shapes: np.ndarray, label: str) -> list[go.Scattermap]:
    """A ringed dot shows on any fill, and on a scale of numbers fading would read as a class."""
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(shapes)).T
    return [
        go.Scattermap(
            lon=lon,
            lat=lat,
            marker={"color": colour, "size": size},
            name=plain(label),
            hoverinfo="skip",
            showlegend=colour == INK,
        )
        for colour, size in (("white", 8), (INK, 5))
    ]


def _fitted_view(bounds: list[float], width: int, height: int) -> tuple[go.layout.Map, int]:
    """The view and the height that it fills. Plotly's own fitting passes over choropleths."""
    west, south, east, north = bounds
    latitudes = np.radians(np.clip([south, north], -_MERCATOR_LIMIT, _MERCATOR_LIMIT))
    bottom, top = np.arcsinh(np.tan(latitudes))
    across, down = 1.05 * np.array([np.radians(east - west), top - bottom]) / (2 * np.pi)
    world = min(width / across, height / down)
    centre = {"lon": (west + east) / 2, "lat": np.degrees(np.arctan(np.sinh((bottom + top) / 2)))}
    view = go.layout.Map(style="white-bg", center=centre, zoom=np.log2(world / _WORLD_PIXELS))
    return view, round(max(world * down, 0.6 * height))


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

    codes, distinct = pd.factorize(values)
    return np.array([*map(write, distinct.tolist()), "no data"], dtype=object)[codes]
