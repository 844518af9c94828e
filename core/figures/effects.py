"""Effect curves, with the clusters overlaid."""

import math

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from plotly.subplots import make_subplots

from core.analysis.areas import AreaAnalysis, Group
from core.figures.palette import BORDER, cluster_colour, plain, styled

PANELS_ACROSS = 3
PANEL_PIXELS = 250


def group_colour(group: Group) -> str:
    return BORDER if group.cluster is None else cluster_colour(group.cluster)


def effect_chart(analysis: AreaAnalysis, response: str) -> go.Figure:
    """A panel for each predictor. A cluster's curve runs only where that cluster has areas."""
    columns = analysis.sample.encoding.columns
    across = min(PANELS_ACROSS, len(columns))
    down = math.ceil(len(columns) / across)
    figure = make_subplots(
        down, across, shared_yaxes="all", horizontal_spacing=0.04, vertical_spacing=0.3 / down
    )
    heights = []
    for group, effects in analysis.effects:
        curves = effects.curves[effects.curves["response"] == response]
        heights += [curves["estimate"], curves["low"], curves["high"]]
        # Without support for clusters, the model for all areas is the one to rely on.
        banded = (group.cluster is None) == (not analysis.clusters or analysis.noun == "Band")
        for k, column in enumerate(columns):
            place = {"row": k // across + 1, "col": k % across + 1}
            traces = _traces(group, curves[curves["predictor"] == column], banded)
            traces[-1].showlegend = k == 0
            figure.add_traces(traces, rows=place["row"], cols=place["col"])
            figure.update_xaxes(title={"text": plain(column), "font_size": 14}, **place)
    figure.update_yaxes(title={"text": plain(response), "font_size": 14}, col=1)
    low, high = pd.concat(heights).agg(["min", "max"])
    room = 0.05 * (high - low) or 1.0
    figure.update_yaxes(range=[low - room, high + room])
    figure.update_layout(
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        scattermode="group",
        scattergap=0.6,
    )
    return styled(figure, down * PANEL_PIXELS + 70)


def _traces(group: Group, curve: pd.DataFrame, banded: bool) -> list[go.Scatter]:
    colour, name = group_colour(group), plain(group.name)
    shared = {"name": name, "legendgroup": name, "showlegend": False}
    hover = "%{x}: %{y:.3g}<extra>" + name + "</extra>"
    if curve["value"].isna().all():
        above, below = curve["high"] - curve["estimate"], curve["estimate"] - curve["low"]
        return [
            go.Scatter(
                x=curve["level"].map(plain),
                y=curve["estimate"],
                mode="markers",
                marker={"color": colour, "size": 9},
                error_y={"array": above, "arrayminus": below},
                hovertemplate=hover,
                **shared,
            )
        ]
    line = go.Scatter(
        x=curve["value"],
        y=curve["estimate"],
        mode="lines",
        line={"color": colour, "width": 2.5} if banded else {"color": colour, "dash": "dot"},
        hovertemplate=hover,
        **shared,
    )
    if not banded or curve["low"].isna().all():
        return [line]
    band = go.Scatter(
        x=[*curve["value"], *curve["value"][::-1]],
        y=[*curve["high"], *curve["low"][::-1]],
        mode="none",
        fill="toself",
        fillcolor="rgba({}, {}, {}, 0.18)".format(*hex_to_rgb(colour)),
        hoverinfo="skip",
        **shared,
    )
    return [band, line]
