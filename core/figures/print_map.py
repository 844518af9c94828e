"""A layer as a map for a report. No pyplot: its state would be shared between users."""

from __future__ import annotations

import io
import textwrap
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import shapely
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.path import Path
from pyproj import Proj

from core.figures.layers import Layer, boundaries_of
from core.figures.outlines import Outlines, outlines
from core.figures.palette import BORDER, HIGHLIGHT, INK, edge_colour

if TYPE_CHECKING:
    from core.data.dataset import Dataset

DOTS_PER_INCH = 300
_MAP_INCHES = 6.5


def print_map(dataset: Dataset, layer: Layer) -> Figure:
    """Title, map, legend with counts and caption, on a page that fits the region's shape."""
    shapes = _projected(outlines(boundaries_of(dataset)))
    west, south, east, north = shapely.total_bounds(shapes)
    aspect = float(np.clip((north - south) / (east - west), 0.35, 1.2))
    figure = Figure(figsize=(_MAP_INCHES, _MAP_INCHES * aspect))
    axes = figure.add_axes((0, 0, 1, 1), aspect="equal")
    axes.set_axis_off()

    shades = layer.shades(dataset)
    width = 0.25 if len(shapes) < 2000 else 0.03
    for shade in shades:
        paths = [_path(shape) for shape in shapes[shade.polygons]]
        axes.add_collection(
            PathCollection(
                paths,
                facecolors=shade.colour,
                edgecolors=edge_colour(shade.colour),
                linewidths=width,
            ),
            autolim=False,
        )
    keys = [Patch(facecolor=shade.colour, edgecolor=BORDER, linewidth=0.4) for shade in shades]
    if marked := layer.marked_shade(dataset):
        hatching: dict[str, Any] = {
            "facecolor": (1, 1, 1, 0.45),
            "edgecolor": INK,
            "hatch": "/////",
            "linewidth": 0,
        }
        paths = [_path(shape) for shape in shapes[marked.polygons]]
        axes.add_collection(PathCollection(paths, hatch_linewidth=0.4, **hatching), autolim=False)
        keys.append(Patch(**hatching))
        shades.append(marked)
    axes.update_datalim([(west, south), (east, north)])
    axes.margins(0.02)

    legend = figure.legend(
        keys,
        [shade.legend for shade in shades],
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=9,
        labelcolor=INK,
    )
    title = textwrap.fill(layer.title, 65)
    figure.text(0, 1.02, title, va="bottom", size=14, weight="bold", color=INK)
    caption = textwrap.fill(layer.full_caption(dataset), 125)
    figure.text(0, -0.02, caption, va="top", size=8, color=BORDER)
    if dataset.synthetic:
        figure.text(1.02, 0.02, "SYNTHETIC DATA\nnot a real place", weight="bold", color=HIGHLIGHT)
    for text in [*figure.texts, *legend.get_texts()]:
        text.set_parse_math(False)
    return figure


def map_bytes(dataset: Dataset, layer: Layer, kind: Literal["png", "svg"]) -> bytes:
    """The printed map as a file."""
    buffer = io.BytesIO()
    figure = print_map(dataset, layer)
    figure.savefig(buffer, format=kind, dpi=DOTS_PER_INCH, bbox_inches="tight", pad_inches=0.25)
    return buffer.getvalue()


def _projected(drawn: Outlines) -> np.ndarray:
    """An equal-area view centred on the region, so that no colour gets more than its share."""
    west, south, east, north = drawn.bounds
    projection = Proj(proj="laea", lon_0=(west + east) / 2, lat_0=(south + north) / 2)
    return shapely.transform(drawn.shapes, projection, interleaved=False)


def _path(shape: shapely.Geometry | None) -> Path:
    rings = shapely.get_rings(shapely.get_parts(shape))
    return Path.make_compound_path(
        *(Path(shapely.get_coordinates(ring), closed=True) for ring in rings)
    )
