"""The charts of an analysis of areas."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.areas import AreaAnalysis, Group
from core.analysis.profiles import importance_table, profile
from core.figures.charts import Axis, Chart, Heat, Marks, Panel
from core.figures.palette import BORDER, HIGHLIGHT, cluster_colour
from core.mars.basis import Equation
from core.mars.effects import AVERAGED_ROWS, CURVE_RANGE, Dependence
from core.mars.marsbc import predict_responses
from core.mars.sample import Sample

INDEX_TITLES = {"MPC": "Modified partition coefficient (MPC)", "PC": "Partition coefficient (PC)"}
SURFACE_BANDS, SURFACES = 6, 4
DOTS = 2000


def group_colour(group: Group) -> str:
    return BORDER if group.cluster is None else cluster_colour(group.cluster)


def _chart(analysis: AreaAnalysis, *parts: Any, **layout: Any) -> Chart:
    return replace(Chart(*parts, **layout), synthetic=analysis.dataset.synthetic)


def _beside(position: int, count: int) -> float:
    """An offset that keeps several groups' marks apart within one label."""
    return 0.6 * ((position + 0.5) / count - 0.5)


def _limits(*values: Any) -> tuple[float, float]:
    joined = np.concatenate([np.ravel(part) for part in values])
    low, high = np.nanmin(joined), np.nanmax(joined)
    room = 0.05 * (high - low) or 1.0
    return low - room, high + room


def validity_chart(analysis: AreaAnalysis) -> Chart:
    """MPC and PC by number of clusters, against the range that chance gives."""
    selection, used = analysis.fit.selection, analysis.clustering
    assert selection is not None and used is not None
    table, counts, panels = selection.table.set_index("clusters"), list(selection.fits), []
    across = Axis("Number of clusters", limits=(counts[0] - 0.4, counts[-1] + 0.4), ticks=counts)
    for index, title in INDEX_TITLES.items():
        marks = []
        if analysis.evidence is not None:
            chance = analysis.evidence.chance(index.lower())
            ends = (
                np.array(counts, dtype=float)
                if len(counts) > 1
                else counts[0] + np.array([-0.2, 0.2])
            )
            low, middle, high = (
                np.resize(v, len(ends)) for v in np.quantile(chance, (0, 0.5, 1), axis=0)
            )
            marks.append(Marks("line", ends, middle, "Range by chance", BORDER, low, high, True))
        marks.append(Marks("line+markers", counts, table[index], "Your data"))
        marks.append(Marks("rings", [used.count], [table[index][used.count]], "In use", HIGHLIGHT))
        panels.append(Panel(marks, across, Axis(limits=(0, 1.03)), title))
    caption = f"Real clusters would lie well above the range that chance gives. {analysis.verdict}"
    return _chart(analysis, "validity", "How clear the clusters are", panels, caption, across=2)


def profile_chart(analysis: AreaAnalysis) -> Chart:
    distances = profile(analysis)[1]
    places, groups = np.arange(len(distances)), analysis.clusters
    marks = [
        Marks(
            "markers", distances[g.name], places + _beside(k, len(groups)), g.name, group_colour(g)
        )
        for k, g in enumerate(groups)
    ]
    across = Axis("Standard deviations from the mean of all areas", rules=[0])
    panel = Panel(marks, across, Axis(labels=list(distances.index)))
    caption = "Each group's mean, against the mean of all areas."
    return _chart(analysis, "profiles", "What sets the groups apart", [panel], caption)


def importance_chart(analysis: AreaAnalysis) -> Chart:
    table, groups = importance_table(analysis), analysis.groups
    labels, panels = analysis.sample.encoding.columns, []
    lost = table.frame.set_index(["Model", "Response"]).sort_index(kind="stable").iloc[:, -1]
    across = Axis(
        "Variation no longer explained", limits=(-0.01, 1.1 * lost.max() + 0.01), percent=True
    )
    for response in analysis.sample.responses:
        marks = [
            Marks(
                "markers",
                lost.loc[[(group.name, response)]],
                np.arange(len(labels)) + _beside(k, len(groups)),
                group.name,
                group_colour(group),
            )
            for k, group in enumerate(groups)
            if group.members.any()
        ]
        panels.append(Panel(marks, across, Axis(labels=labels), response))
    return _chart(analysis, "importance", table.title, panels, table.note, across=2)


def effect_chart(analysis: AreaAnalysis, response: str) -> Chart:
    """A panel for each predictor. A cluster's curve runs only where that cluster has areas."""
    encoding, panels = analysis.sample.encoding, []
    curves = [(g, e.curves[e.curves["response"] == response]) for g, e in analysis.effects]
    limits = _limits(*(curve[["estimate", "low", "high"]] for _, curve in curves))
    # Without support for clusters, the model for all areas is the one to rely on.
    rely_on_whole = not analysis.clusters or analysis.noun == "Band"
    for k, column in enumerate(encoding.columns):
        levels, marks = encoding.levels.get(column, ()), []
        for g, (group, found) in enumerate(curves):
            curve, main = (
                found[found["predictor"] == column],
                (group.cluster is None) == rely_on_whole,
            )
            bounds = (
                (curve["low"], curve["high"]) if main and analysis.uncertainty else (None, None)
            )
            x = curve["value"]
            if levels:
                x = pd.Index(levels).get_indexer(curve["level"]) + _beside(g, len(curves))
            look: tuple[Any, ...] = group.name, group_colour(group), *bounds, not main
            marks.append(Marks("markers" if levels else "line", x, curve["estimate"], *look))
        up = Axis(response if k % 3 == 0 else "", limits=limits)
        panels.append(Panel(marks, Axis(column, levels), up))
    caption = (
        "The expected response as one predictor varies and the others stay as they are. A curve "
        "runs only where its group has areas, and any shading is a 90% interval. These are "
        "associations, not causes."
    )
    title = f"How {response} goes with each predictor"
    return _chart(analysis, f"effects_{response}", title, panels, caption, across=3, height=190)


def _surface(
    equation: Equation, sample: Sample, pair: tuple[int, int]
) -> tuple[np.ndarray, Axis, Axis]:
    """Cells are bands of two predictors, left blank where the model has no area."""
    middles, bands = [], []
    for values in sample.x[list(pair)]:
        low, high = np.quantile(values, CURVE_RANGE)
        edges = np.linspace(low, high, SURFACE_BANDS + 1)
        few = np.unique(values)
        middles.append(few if len(few) <= SURFACE_BANDS else (edges[1:] + edges[:-1]) / 2)
        bands.append(np.abs(values[:, None] - middles[-1]).argmin(axis=1))
    grid = np.array(np.meshgrid(*middles))
    rows = sample.take(np.arange(0, len(sample), max(1, len(sample) // AVERAGED_ROWS)))
    expected = Dependence(equation, rows).at(pair, grid.reshape(2, -1)).reshape(grid.shape[1:])
    cells = np.full(expected.shape, np.nan)
    cells[bands[1], bands[0]] = expected[bands[1], bands[0]]
    across, up = ([f"{value:.3g}" for value in axis] for axis in middles)
    return (
        cells[::-1],
        Axis(sample.predictors[pair[0]], across),
        Axis(sample.predictors[pair[1]], up[::-1]),
    )


def surface_chart(analysis: AreaAnalysis, group: Group) -> Chart | None:
    """The pairs of predictors that the group's models multiply, the strongest first."""
    if not group.members.any():
        return None
    sample, panels = analysis.sample_of(group), []
    for equation in (model.equation for model in group.models):
        strength: dict[tuple[int, int], float] = {}
        sizes = np.abs(equation.coefficients) * equation.basis.columns(sample.x).std(axis=1)
        for term, size in zip(equation.basis.terms, sizes, strict=True):
            for pair in combinations(sorted(factor.variable for factor in term), 2):
                strength[pair] = strength.get(pair, 0.0) + size
        pairs = sorted(strength, key=strength.__getitem__, reverse=True)[:SURFACES]
        if surfaces := [_surface(equation, sample, pair) for pair in pairs]:
            limits = _limits(*(cells for cells, _, _ in surfaces))
            panels += [
                Panel([Heat(cells, limits=limits)], across, up, equation.response)
                for cells, across, up in surfaces
            ]
    if not panels:
        return None
    caption = (
        "The expected response at each pair of values, on one colour scale for each response. A "
        "cell without areas is left blank. These are associations, not causes."
    )
    if group.cluster is not None and analysis.verdict:
        caption += f" {analysis.verdict.headline}"
    title = f"Interactions in {group.name}"
    return _chart(analysis, f"interactions_{group.name}", title, panels, caption, across=2)


def residual_chart(analysis: AreaAnalysis, group: Group) -> Chart:
    sample = analysis.sample_of(group)
    sample = sample.take(np.arange(0, len(sample), max(1, len(sample) // DOTS)))
    panels = [
        Panel(
            [Marks("markers", fitted, y - fitted, colour=group_colour(group))],
            Axis("Expected"),
            Axis("Observed - expected", rules=[0]),
            response,
        )
        for response, y, fitted in zip(
            sample.responses, sample.y, predict_responses(group.models, sample.x), strict=True
        )
    ]
    caption = "Each dot is an area. A curve or a funnel means that the model misses something."
    title = f"Residuals in {group.name}"
    return _chart(analysis, f"residuals_{group.name}", title, panels, caption, across=2, height=230)


def area_charts(analysis: AreaAnalysis) -> list[Chart]:
    """Every chart that the analysis has, the overviews first."""
    if not analysis.groups:
        return []
    charts: list[Chart | None] = []
    if analysis.clusters:
        charts += [validity_chart(analysis), profile_chart(analysis)]
    charts += [importance_chart(analysis)]
    charts += [effect_chart(analysis, response) for response in analysis.sample.responses]
    for group in (group for group in analysis.groups if group.members.any()):
        charts += [surface_chart(analysis, group), residual_chart(analysis, group)]
    return [chart for chart in charts if chart is not None]
