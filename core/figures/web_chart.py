"""A chart as an interactive figure."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from plotly.subplots import make_subplots

from core.figures.charts import GAP_PIXELS, Axis, Chart, Heat, Marks, Panel
from core.figures.palette import BORDER, INK, plain, styled

_MODES = {"line": "lines", "line+markers": "lines+markers"}


def web_chart(chart: Chart) -> go.Figure:
    heights = chart.row_heights
    inner = sum(heights) + GAP_PIXELS * (len(heights) - 1)
    figure = make_subplots(
        len(heights),
        chart.columns,
        row_heights=heights,
        vertical_spacing=GAP_PIXELS / inner if len(heights) > 1 else 0,
        horizontal_spacing=0.2 if any(panel.y.labels for panel in chart.panels) else 0.08,
        subplot_titles=["<br>".join(map(plain, chart.heading(p))) for p in chart.panels],
    )
    figure.update_annotations(font_size=14, font_weight=600)
    named, rules = {""}, []
    for k, panel in enumerate(chart.padded_panels):
        row, column = k // chart.columns + 1, k % chart.columns + 1
        for marks in panel.marks:
            if isinstance(marks, Heat):
                traces = [_heat(marks, panel)]
            else:
                traces = _traces(marks, panel, marks.name not in named)
                named.add(marks.name)
            figure.add_traces(traces, rows=row, cols=column)
        place = figure.get_subplot(row, column)
        place.xaxis.update(_axis(chart, panel.x, downwards=False))
        place.yaxis.update(_axis(chart, panel.y, downwards=bool(panel.y.labels)))
        rules += _rules(panel, str(k + 1) if k else "")
    titled = 25 * max(len(chart.heading(panel)) for panel in chart.panels[: chart.columns])
    top = 25 + titled + 30 * (len(named) > 1)
    slanted = 90 * any(
        panel.x.labels and len(max(panel.x.labels, key=len)) > 4 for panel in chart.panels
    )
    if chart.synthetic:
        corner = {"x": 1, "y": 1, "xref": "paper", "yref": "paper", "yanchor": "bottom"}
        figure.add_annotation(
            text="Synthetic data", showarrow=False, font_size=11, yshift=titled, **corner
        )
    figure.update_layout(
        shapes=rules,
        margin={"t": top, "b": 55 + slanted},
        legend={"orientation": "h", "x": 0, "y": 1 + (titled + 8) / inner, "yanchor": "bottom"},
    )
    return styled(figure, inner + top + 55 + slanted)


def _axis(chart: Chart, axis: Axis, downwards: bool) -> dict[str, Any]:
    look: dict[str, Any] = {"title_text": plain(axis.title), "tickfont_size": 12}
    if axis.span:
        span = np.log10(axis.span) if axis.log else axis.span
        look["range"] = list(span)[:: -1 if downwards else 1]
    if axis.labels:
        look["tickvals"] = list(range(len(axis.labels)))
        look["ticktext"] = list(map(plain, chart.shortened(axis.labels)))
    elif axis.ticks:
        look |= {"tickvals": list(axis.ticks), "ticktext": [f"{tick:g}" for tick in axis.ticks]}
    return look | {"type": "log" if axis.log else "linear", "tickformat": "~%" * axis.percent}


def _rules(panel: Panel, number: str) -> list[dict[str, Any]]:
    look = {"type": "line", "line": {"color": BORDER, "width": 1, "dash": "dot"}}
    return [
        look
        | {f"{own}ref": f"{own}{number}", f"{own}0": value, f"{own}1": value}
        | {f"{other}ref": f"{other}{number} domain", f"{other}0": 0, f"{other}1": 1}
        for own, other, axis in (("x", "y", panel.x), ("y", "x", panel.y))
        for value in axis.rules
    ]


def _heat(heat: Heat, panel: Panel) -> go.Heatmap:
    return go.Heatmap(
        z=heat.values,
        zmin=heat.span[0],
        zmax=heat.span[1],
        colorscale=heat.colours,
        showscale=False,
        xgap=2,
        ygap=2,
        text=[list(map(heat.written, row)) for row in heat.values],
        texttemplate="%{text}",
        textfont={"color": INK},
        customdata=[[plain(f"{y}, {x}") for x in panel.x.labels] for y in panel.y.labels],
        hovertemplate="%{customdata}: %{text}<extra></extra>",
    )


def _traces(marks: Marks, panel: Panel, in_legend: bool) -> list[Any]:
    x, y, lying = np.asarray(marks.x, float), np.asarray(marks.y, float), bool(panel.y.labels)
    hover = [f"{panel.x.written(a)}: {panel.y.written(b)}" for a, b in zip(x, y, strict=True)]
    if lying:
        hover = [f"{panel.y.written(b)}: {panel.x.written(a)}" for a, b in zip(x, y, strict=True)]
    group = {"legendgroup": plain(marks.name), "name": plain(marks.name)}
    look: dict[str, Any] = group | {"x": x, "y": y, "showlegend": in_legend}
    look |= {"hovertext": [plain(text) for text in hover], "hoverinfo": "text"}
    under = []
    if marks.low is not None and marks.high is not None:
        low, high = np.asarray(marks.low, float), np.asarray(marks.high, float)
        if marks.kind == "line":
            fill = "rgba({}, {}, {}, 0.18)".format(*hex_to_rgb(marks.colour))
            edge = {"x": [*x, *x[::-1]], "y": [*high, *low[::-1]], "mode": "none", "fill": "toself"}
            under = [go.Scatter(fillcolor=fill, hoverinfo="skip", showlegend=False, **edge | group)]
        else:
            centre = x if lying else y
            reach = {"array": high - centre, "arrayminus": centre - low, "width": 0}
            look["error_x" if lying else "error_y"] = reach | {"color": marks.colour}
    if marks.kind == "bars":
        return [go.Bar(orientation="h" if lying else "v", marker_color=marks.colour, **look)]
    ring = {"symbol": "circle-open", "size": 13, "line_width": 2} if marks.kind == "rings" else {}
    line = {"color": marks.colour, "width": 2, "dash": "dot" if marks.dashed else "solid"}
    marker = {"color": marks.colour, "size": 8} | ring
    mode = _MODES.get(marks.kind, "markers")
    return [*under, go.Scatter(mode=mode, line=line, marker=marker, **look)]
