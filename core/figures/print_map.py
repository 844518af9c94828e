"""A layer as a map for a report. No pyplot: its state would be shared between users."""

from __future__ import annotations

import io
import textwrap
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from pyproj import Proj

from core.analysis.map_style import DEFAULT_STYLE, MapStyle
from core.figures.layers import Layer, Shade, boundaries_of, source_line
from core.figures.outlines import outlines
from core.figures.palette import BORDER, HIGHLIGHT, INK, NO_DATA, edge_colour, ink_on
from core.figures.parents import outlined
from core.figures.printable import printable

if TYPE_CHECKING:
    from core.data.dataset import Dataset

MapKind = Literal["png", "svg", "pdf"]
DOTS_PER_INCH = 300
_MAP_INCHES, _WIDE_MAP_INCHES, _LEGEND_INCHES = 5.4, 7.4, 2.3
_FEW_AREAS, _MANY_AREAS = 40, 2000
_MOST_LABELS, _MOST_PATHS = 400, 500
# Nine colours cannot be told apart in greyscale, so the second response also shows as lines.
_COLUMN_HATCHES = ("", "///", "xxxx")
_HATCHED: dict[str, Any] = {"facecolor": "none", "hatch": "/////", "linewidth": 0}


def print_map(dataset: Dataset, layer: Layer, style: MapStyle = DEFAULT_STYLE) -> Figure:
    """The map fills the figure; title, legend, scale and notes stand around it, never on it."""
    drawn = outlines(boundaries_of(dataset))
    # An equal-area view centred on the region, so that no colour gets more than its share.
    lon, lat = np.reshape(drawn.bounds, (2, 2)).mean(axis=0)
    projection = Proj(proj="laea", lon_0=lon, lat_0=lat, units="km")
    shapes = shapely.transform(drawn.shapes, projection, interleaved=False)
    axes = _frame(shapes)
    figure = axes.get_figure(root=True)
    assert figure is not None
    width, height = figure.get_size_inches()

    shades = layer.shades(dataset)
    line = 0.25 if len(shapes) < _MANY_AREAS else 0.03
    for shade in shades:
        _draw(
            axes,
            shapes[shade.polygons],
            linewidth=line,
            edgecolor=edge_colour(shade.colour),
            **_fill(shade),
        )
    for cell, shade in enumerate(shades[: len(layer.colours)] if _is_lined(layer) else ()):
        _draw(axes, shapes[shade.polygons], **_column_lines(layer, cell))
    keys = [(Patch(**_fill(s), edgecolor=BORDER, linewidth=0.4), s.legend) for s in shades]
    if marked := layer.marked_shade(dataset):
        for shade in shades:
            hatched = np.intersect1d(shade.polygons, marked.polygons)
            _draw(axes, shapes[hatched], edgecolor=ink_on(shade.colour), **_HATCHED)
        keys.append((Patch(**_HATCHED, edgecolor=INK, hatch_linewidth=0.4), marked.legend))
    notes = [layer.full_caption(dataset)]
    if regions := outlined(dataset, style):
        borders = shapely.transform(regions.shapes, projection, interleaved=False)
        _draw(axes, borders, facecolor="none", edgecolor="white", linewidth=1.4, alpha=0.6)
        _draw(axes, borders, facecolor="none", edgecolor="black", linewidth=0.8)
        notes.append(regions.note)
        if style.labels == "parents":
            notes.append(_label(axes, borders, regions.names, size=7, weight="bold"))
    if style.labels == "areas" or style.labels == "few" and len(shapes) <= _FEW_AREAS:
        notes.append(_label(axes, shapes, list(dataset.polygon_names), size=6))

    page = _page(figure)
    _legend(page, layer, shades, keys)
    _scale_and_north(page, float(np.ptp(axes.get_xlim())) / width)
    across = width + _LEGEND_INCHES
    title = _wrapped(layer.headline, int(across * 7.6))
    page.text(0, height + 0.15, title, va="bottom", size=14, weight="bold", color=INK)
    paragraphs = " ".join(filter(None, notes)), source_line(dataset, style)
    caption = "\n".join(_wrapped(text, int(across * 16.5)) for text in paragraphs)
    page.text(0, -0.58, caption, va="top", size=8, color=BORDER, linespacing=1.35)
    if dataset.synthetic:
        warning = "SYNTHETIC DATA\nnot a real place"
        page.text(width + 0.2, -0.4, warning, weight="bold", color=HIGHLIGHT)
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    return figure


def map_bytes(
    dataset: Dataset, layer: Layer, kind: MapKind, style: MapStyle = DEFAULT_STYLE
) -> bytes:
    """The printed map as a file."""
    buffer = io.BytesIO()
    figure = print_map(dataset, layer, style)
    figure.savefig(buffer, format=kind, dpi=DOTS_PER_INCH, bbox_inches="tight", pad_inches=0.25)
    return buffer.getvalue()


def _wrapped(text: str, letters: int, **options: Any) -> str:
    return textwrap.fill(printable(text), letters, **options)


def _frame(shapes: np.ndarray) -> Axes:
    """Axes in kilometres on a figure that fits the region's shape."""
    west, south, east, north = shapely.total_bounds(shapes)
    aspect = (north - south) / (east - west)
    width = _MAP_INCHES if aspect > 0.55 else _WIDE_MAP_INCHES
    size = np.array([width, width * np.clip(aspect, 0.4, 1.2)])
    half_x, half_y = 0.51 * size * max((east - west) / size[0], (north - south) / size[1])
    x, y = (west + east) / 2, (south + north) / 2
    figure = FigureCanvasAgg(Figure(figsize=tuple(size))).figure
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(x - half_x, x + half_x), ylim=(y - half_y, y + half_y))
    axes.set_axis_off()
    return axes


def _page(figure: Figure) -> Axes:
    """Axes in inches from the map's lower left corner."""
    width, height = figure.get_size_inches()
    page = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    page.set_axis_off()
    return page


def _fill(shade: Shade) -> dict[str, Any]:
    """Dots tell "No data" from the palest class in greyscale."""
    dots = {"hatch": "....", "hatch_linewidth": 0.1} if shade.colour == NO_DATA else {}
    return {"facecolor": shade.colour, **dots}


def _is_lined(layer: Layer) -> bool:
    """Thousands of areas are each too small to show a pattern."""
    return layer.two_way is not None and len(layer.classes) < _MANY_AREAS


def _column_lines(layer: Layer, cell: int) -> dict[str, Any]:
    assert layer.two_way is not None
    hatch, ink = (
        _COLUMN_HATCHES[cell % len(layer.two_way.columns)],
        ink_on([*layer.colours.values()][cell]),
    )
    return _HATCHED | {"hatch": hatch, "edgecolor": (ink, 0.6), "hatch_linewidth": 0.25}


def _draw(axes: Axes, shapes: np.ndarray, **look: Any) -> None:
    look.setdefault("hatch_linewidth", 0.4)
    axes.add_collection(PathCollection(_paths(shapes), joinstyle="round", **look), autolim=False)


def _paths(shapes: np.ndarray) -> list[Path]:
    """One for each shape, or for each run of shapes where there are too many to draw singly."""
    parts, shape_of = shapely.get_parts(shapes, return_index=True)
    rings, part_of = shapely.get_rings(parts, return_index=True)
    points, ring_of = shapely.get_coordinates(rings, return_index=True)
    if not len(points):
        return []
    codes, starts = np.full(len(points), Path.LINETO), np.flatnonzero(np.diff(ring_of, prepend=-1))
    codes[starts], codes[starts - 1] = Path.MOVETO, Path.CLOSEPOLY
    run = shape_of[part_of[ring_of]] // (1 + len(shapes) // _MOST_PATHS)
    cuts = np.flatnonzero(np.diff(run)) + 1
    return list(map(Path, np.split(points, cuts), np.split(codes, cuts)))


def _label(axes: Axes, shapes: np.ndarray, names: list[str], **font: Any) -> str:
    """Name the largest first, and leave out a name that would touch another. Returns a note."""
    look: dict[str, Any] = dict(font, ha="center", va="center", color=INK, parse_math=False)
    look["path_effects"] = [withStroke(linewidth=1.8, foreground="white")]
    taken: list[Bbox] = []
    areas = np.nan_to_num(shapely.area(shapes))
    for position in np.argsort(-areas, kind="stable")[: min(_MOST_LABELS, (areas > 0).sum())]:
        mainland = max(shapely.get_parts(shapes[position]), key=shapely.area)
        point = shapely.get_point(shapely.maximum_inscribed_circle(mainland), 0)
        name = _wrapped(names[position], 14, break_long_words=False)
        text = axes.text(point.x, point.y, name, **look)
        box = text.get_window_extent().padded(1.5)
        if box.count_overlaps(taken):
            text.remove()
        else:
            taken.append(box)
    if len(taken) == len(names):
        return ""
    return f"There is room for {len(taken):,} of the {len(names):,} names."


def _legend(page: Axes, layer: Layer, shades: list[Shade], keys: list[tuple[Patch, str]]) -> None:
    left, top, title = page.get_xlim()[1] + 0.15, page.get_ylim()[1], ""
    if layer.two_way:
        top = _two_way_legend(page, layer, shades, left, top)
        keys = keys[len(layer.colours) :]
    elif layer.heading:
        title = _wrapped(layer.title, 28)
    if keys:
        page.legend(
            [patch for patch, _ in keys],
            [_wrapped(label, 40) for _, label in keys],
            title=title,
            title_fontproperties={"size": 9, "weight": "bold"},
            alignment="left",
            loc="upper left",
            bbox_to_anchor=(left, top),
            bbox_transform=page.transData,
            borderaxespad=0,
            frameon=False,
            fontsize=8.5,
            handleheight=1.4,
            labelcolor=INK,
        )


def _two_way_legend(page: Axes, layer: Layer, shades: list[Shade], x: float, top: float) -> float:
    """A square of counts, highest on both at the upper right. Returns where it ends below."""
    grid = layer.two_way
    assert grid is not None
    side, rows, columns = 0.52, len(grid.rows), len(grid.columns)
    left, bottom = x + 0.95, top - 0.1 - rows * side
    small: dict[str, Any] = {"size": 7.5, "color": INK}
    for cell, shade in enumerate(shades[: rows * columns]):
        row, column = divmod(cell, columns)
        corner = left + column * side, bottom + row * side
        page.add_patch(Rectangle(corner, side, side, fc=shade.colour, ec="white", clip_on=False))
        if _is_lined(layer):
            page.add_patch(
                Rectangle(corner, side, side, clip_on=False, **_column_lines(layer, cell))
            )
        (u, v), count = np.add(corner, side / 2), f"({len(shade.polygons):,})"
        look: dict[str, Any] = {
            "color": ink_on(shade.colour),
            "bbox": {"fc": shade.colour, "lw": 0, "pad": 1},
        }
        page.text(u, v, count, ha="center", va="center", size=8, **look)
    for row, label in enumerate(grid.rows):
        y = bottom + (row + 0.5) * side
        page.text(left - 0.06, y, _wrapped(label, 9), ha="right", va="center", **small)
    for column, label in enumerate(grid.columns):
        lines = _wrapped(label, 7, break_long_words=False)
        page.text(
            left + (column + 0.5) * side, bottom - 0.06, lines, ha="center", va="top", **small
        )
    bold: dict[str, Any] = {"size": 8.5, "weight": "bold", "color": INK, "ha": "center"}
    up, along = (_wrapped(name, 22) for name in (grid.row_name, grid.column_name))
    page.text(x + 0.2, bottom + rows * side / 2, up, rotation=90, rotation_mode="anchor", **bold)
    page.text(left + columns * side / 2, bottom - 0.5, along, va="top", **bold)
    return bottom - 0.8 - 0.15 * along.count("\n")


def _scale_and_north(page: Axes, km_per_inch: float) -> None:
    power = 10 ** np.floor(np.log10(1.8 * km_per_inch))
    km = max(step * power for step in (1, 2, 5) if step * power <= 1.8 * km_per_inch)
    left, half = 0.5, km / km_per_inch / 2
    for step, colour in enumerate((INK, "white")):
        corner = left + step * half, -0.38
        page.add_patch(Rectangle(corner, half, 0.06, fc=colour, ec=INK, lw=0.6, clip_on=False))
    for step, label in enumerate(("0", f"{km / 2:,g}", f"{km:,g} km")):
        page.text(left + step * half, -0.27, label, ha="center", size=7.5, color=INK)
    page.fill([0.04, 0.12, 0.2, 0.12], [-0.4, -0.16, -0.4, -0.34], color=INK, lw=0, clip_on=False)
    page.text(0.12, -0.13, "N", ha="center", size=8, weight="bold", color=INK)
