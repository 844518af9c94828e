"""A chart as a picture for a report. No pyplot: its state would be shared between users."""

import io
import textwrap
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from core.figures.charts import GAP_PIXELS, Chart, Heat, Marks, Panel
from core.figures.palette import BORDER, GRID, HIGHLIGHT, INK
from core.figures.printable import printable

_INCHES, _PIXELS_PER_INCH, _DOTS_PER_INCH = 7.5, 140, 200
_LARGE = 100_000  # written as 100k
_STYLES: dict[str, dict[str, Any]] = {
    "line": {},
    "line+markers": {"marker": "o", "markersize": 4},
    "markers": {"marker": "o", "markersize": 4, "linestyle": "none"},
    "rings": {"marker": "o", "markersize": 7, "linestyle": "none", "fillstyle": "none"},
}
_TEXT: dict[str, Any] = {"parse_math": False, "color": INK, "size": 8}


def print_chart(chart: Chart) -> Figure:
    heights = chart.row_heights
    slanted = any(_slant(panel) for panel in chart.panels)
    inches = (sum(heights) + GAP_PIXELS * len(heights)) / _PIXELS_PER_INCH + 1.3 * slanted
    figure = Figure(figsize=(_INCHES, inches), layout="constrained")
    grid = figure.add_gridspec(len(heights), chart.columns, height_ratios=heights)
    keys = {}
    for k, panel in enumerate(chart.padded_panels):
        axes = figure.add_subplot(grid[divmod(k, chart.columns)])
        for marks in panel.marks:
            if isinstance(marks, Heat):
                _heat(axes, marks)
            else:
                keys[printable(marks.name)] = _marks(axes, marks, bool(panel.y.labels))
        _frame(axes, chart, panel)
    keys.pop("", None)
    if keys:
        place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "frameon": False}
        legend = figure.legend(keys.values(), keys, ncols=min(len(keys), 4), fontsize=8, **place)
        for text in legend.get_texts():
            text.set(**_TEXT)
    top = 1 + (0.1 + 0.22 * np.ceil(len(keys) / 4)) / inches
    title = textwrap.fill(printable(chart.title), 62)
    figure.text(0, top, title, va="bottom", weight="bold", size=12, color=INK, parse_math=False)
    figure.text(0, -0.05 / inches, textwrap.fill(printable(chart.caption), 130), va="top", **_TEXT)
    if chart.synthetic:
        figure.text(1, top, "SYNTHETIC DATA", ha="right", va="bottom", color=HIGHLIGHT, size=9)
    return figure


def chart_bytes(chart: Chart, kind: Literal["png", "svg", "pdf"]) -> bytes:
    buffer = io.BytesIO()
    print_chart(chart).savefig(
        buffer, format=kind, dpi=_DOTS_PER_INCH, bbox_inches="tight", pad_inches=0.2
    )
    return buffer.getvalue()


def _slant(panel: Panel) -> bool:
    return any(len(label) > 4 for label in panel.x.labels)


def _frame(axes: Axes, chart: Chart, panel: Panel) -> None:
    axes.set_title("\n".join(map(printable, chart.heading(panel))), weight="bold", **_TEXT)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8, color=BORDER, labelcolor=INK)
    axes.set_axisbelow(True)
    if not any(isinstance(marks, Heat) for marks in panel.marks):
        axes.grid(color=GRID)
    for name, axis, rule in (("x", panel.x, axes.axvline), ("y", panel.y, axes.axhline)):
        drawn = getattr(axes, f"{name}axis")
        room = 100 // chart.columns if name == "x" else chart.height // 8  # in letters
        axes.set(**{f"{name}scale": "log" if axis.log else "linear"})
        drawn.set_label_text(textwrap.fill(printable(axis.title), room), **_TEXT)
        if axis.labels:
            slant = {"rotation": 40, "ha": "right"} if name == "x" and _slant(panel) else {}
            labels = list(map(printable, chart.shortened(axis.labels)))
            drawn.set_ticks(range(len(labels)), labels, **_TEXT | slant)
        elif axis.ticks:
            drawn.set_ticks(axis.ticks, [f"{tick:g}" for tick in axis.ticks])
            drawn.set_ticks([], minor=True)
        elif axis.percent:
            drawn.set_major_formatter(PercentFormatter(1))
        elif not axis.log:
            if np.abs(drawn.get_view_interval()).max() >= _LARGE:
                drawn.set_major_formatter(EngFormatter(sep=""))
            if name == "x" and chart.columns > 2:
                axes.locator_params("x", nbins=4)
        for value in axis.rules:
            rule(value, color=BORDER, linewidth=0.8, linestyle=":")
        if axis.span:
            axes.set(**{f"{name}lim": axis.span[:: -1 if name == "y" and axis.labels else 1]})


def _heat(axes: Axes, heat: Heat) -> None:
    colours = LinearSegmentedColormap.from_list("heat", heat.colours)
    down, across = (np.arange(size + 1) - 0.5 for size in heat.values.shape)
    low, high = heat.span
    axes.pcolormesh(across, down, heat.values, cmap=colours, vmin=low, vmax=high, edgecolor="white")
    look: dict[str, Any] = _TEXT | {
        "size": min(8, 110 / len(across)),
        "ha": "center",
        "va": "center",
    }
    for (row, column), value in np.ndenumerate(heat.values):
        axes.text(column, row, heat.written(value), **look)


def _marks(axes: Axes, marks: Marks, lying: bool) -> Any:
    """Draw them, and return what stands for them in the legend."""
    x, y, colour = np.asarray(marks.x, float), np.asarray(marks.y, float), marks.colour
    if marks.low is not None and marks.high is not None:
        if marks.kind == "line":
            axes.fill_between(x, marks.low, marks.high, color=colour, alpha=0.18, linewidth=0)
        else:
            whiskers = axes.hlines if lying else axes.vlines
            whiskers(y if lying else x, marks.low, marks.high, color=colour, linewidth=1.2)
    if marks.kind == "bars":
        return axes.barh(y, x, color=colour) if lying else axes.bar(x, y, color=colour)
    style: dict[str, Any] = {"linestyle": ":" if marks.dashed else "-"} | _STYLES[marks.kind]
    return axes.plot(x, y, color=colour, **style)[0]
