"""Charts of the data before any model."""

import math
import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from core.data.dataset import Dataset
from core.figures.palette import ACCENT, HIGHLIGHT, INK, plain, styled

_MOST_POINTS = 12_000
_MOST_GROUPS = 10
_SMALLEST_GROUP = 8
_MOST_LABELS = 6
_MEAN_LINE = {"color": HIGHLIGHT, "width": 2.5}


def rows_drawn(dataset: Dataset) -> np.ndarray:
    """The rows that the scatter plots show: all, or a sample that a browser draws quickly."""
    rows, most = len(dataset.table), _MOST_POINTS // len(dataset.roles.predictors)
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def scatter_grid(dataset: Dataset, response: str) -> go.Figure:
    """The paper's Figures 1 and 2: a response against each predictor, with its running mean.

    Categories stand side by side, each with its own mean.
    """
    values, predictors = dataset.values, dataset.roles.predictors
    across = min(len(predictors), 3 if len(predictors) in (5, 6, 9) else 4)
    down = math.ceil(len(predictors) / across)
    figure = make_subplots(
        down, across, shared_yaxes=True, horizontal_spacing=0.025, vertical_spacing=0.28 / down
    )
    drawn = rows_drawn(dataset)
    names = dataset.names.iloc[drawn].map(plain)
    for position, predictor in enumerate(predictors):
        cell = {"row": position // across + 1, "col": position % across + 1}
        x, y = values[predictor], values[response]
        shown, hover = "%{x:.5~r}", None
        if predictor in dataset.categorical_predictors:
            levels = y.groupby(x).mean().sort_values()
            labels = np.array([plain(level) for level in levels.index])
            places = x.cat.set_categories(levels.index).cat.codes.where(x.notna())
            shown, hover = "%{customdata}", x.astype("str").iloc[drawn].fillna("").map(plain)
            x = places + np.random.default_rng(0).uniform(-0.25, 0.25, len(x))
            ticks = np.arange(len(levels))
            bar = {"symbol": "line-ew", "size": min(60, 150 / len(ticks)), "line": _MEAN_LINE}
            means = go.Scatter(x=ticks, y=levels, customdata=labels, mode="markers", marker=bar)
            short = [_wrapped(str(level), 18) for level in levels.index]
            figure.update_xaxes(tickvals=ticks, ticktext=short, showgrid=False, **cell)
            figure.update_xaxes(showticklabels=len(ticks) <= _MOST_LABELS, **cell)
        else:
            line = _group_means(values[[predictor, response]].dropna())
            means = go.Scatter(x=line[predictor], y=line[response], mode="lines", line=_MEAN_LINE)
        pair = f"{plain(predictor)}: {shown}<br>{plain(response)}: %{{y:.5~r}}<extra></extra>"
        figure.add_scatter(
            x=x.iloc[drawn],
            y=y.iloc[drawn],
            text=names,
            customdata=hover,
            mode="markers",
            marker={"color": ACCENT, "size": 5, "opacity": 0.4 if len(drawn) > 100 else 0.8},
            hovertemplate=f"<b>%{{text}}</b><br>{pair}",
            **cell,
        )
        figure.add_trace(means.update(hovertemplate=f"<b>Mean of a group</b><br>{pair}"), **cell)
        figure.update_xaxes(title_text=_wrapped(predictor, 34), **cell)
    figure.update_yaxes(title_text=_wrapped(response, 30), col=1)
    return styled(figure, 290 * down).update_layout(showlegend=False, margin={"t": 25})


def correlation_chart(correlations: pd.DataFrame) -> go.Figure:
    """The lower triangle of a correlation table as a heat map."""
    names = [plain(name) for name in correlations.columns]
    below = np.tri(len(names), k=-1, dtype=bool)
    cells = np.where(below, correlations, np.nan)[1:, :-1]
    heat = go.Heatmap(
        z=cells,
        zmin=-1,
        zmax=1,
        colorscale=["#5B9FD0", "#F7F7F7", "#EB8A55"],
        textfont_color=INK,
        xgap=2,
        ygap=2,
        text=[["" if np.isnan(r) else f"{r:z.2f}" for r in row] for row in cells],
        texttemplate="%{text}" if len(names) <= 16 else None,
        customdata=[[f"{row} and {column}" for column in names[:-1]] for row in names[1:]],
        hovertemplate="%{customdata}<br>r = %{text}<extra></extra>",
        hoverongaps=False,
        colorbar={"title": "r", "thickness": 12, "outlinewidth": 0},
    )
    ticks = [plain(name if len(name) <= 32 else f"{name[:31]}…") for name in correlations.columns]
    positions = list(range(len(cells)))
    figure = styled(go.Figure(heat), min(200 + 36 * len(cells), 900))
    figure.update_xaxes(tickvals=positions, ticktext=ticks[:-1], tickangle=-35)
    figure.update_yaxes(tickvals=positions, ticktext=ticks[1:], autorange="reversed")
    bare = {"showgrid": False, "showline": False}
    return figure.update_layout(xaxis=bare, yaxis=bare, margin={"t": 25})


def _group_means(pair: pd.DataFrame) -> pd.DataFrame:
    """Means in groups of about equal size along the first column. Ties stay together."""
    groups = min(_MOST_GROUPS, len(pair) // _SMALLEST_GROUP)
    return pair.groupby(np.ceil(pair.iloc[:, 0].rank(pct=True).to_numpy() * groups)).mean()


def _wrapped(name: str, width: int) -> str:
    return "<br>".join(map(plain, textwrap.wrap(name, width, max_lines=2, placeholder="…")))
