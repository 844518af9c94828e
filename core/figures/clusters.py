"""The validity charts, and the maps of an analysis of areas."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from core.analysis import findings
from core.analysis.areas import AreaAnalysis
from core.figures.estimates import estimate_layers
from core.figures.layers import Layer
from core.figures.palette import ACCENT, HIGHLIGHT, cluster_colour, styled

CHANCE = "#CBD3D2"
INDEX_TITLES = {"MPC": "Modified partition coefficient (MPC)", "PC": "Partition coefficient (PC)"}


def validity_chart(analysis: AreaAnalysis, index: str) -> go.Figure:
    """PC or MPC by number of clusters, with the number in use ringed."""
    selection, used = analysis.fit.selection, analysis.clustering
    assert selection is not None and used is not None
    values = selection.table.set_index("clusters")[index]
    figure = go.Figure()
    if analysis.evidence is not None:
        chance = analysis.evidence.chance(index.lower())
        figure.add_bar(
            x=values.index,
            base=chance.min(axis=0),
            y=np.ptp(chance, axis=0),
            width=0.3,
            name="Range by chance",
            marker_color=CHANCE,
            hoverinfo="skip",
        )
    figure.add_scatter(
        x=values.index,
        y=values,
        name="Your data",
        mode="lines+markers+text",
        text=[f"{value:.2f}<br> " for value in values],
        textposition="top center",
        cliponaxis=False,
        line={"color": ACCENT, "width": 3},
        marker={"size": 9},
        hovertemplate="%{x} clusters: %{y:.3f}<extra></extra>",
    )
    figure.add_scatter(
        x=[used.count],
        y=[values[used.count]],
        name="In use",
        mode="markers",
        marker={"symbol": "circle-open", "size": 20, "color": HIGHLIGHT, "line": {"width": 2}},
        hoverinfo="skip",
    )
    figure.update_layout(
        title=INDEX_TITLES[index],
        xaxis={
            "title": "Number of clusters",
            "tickvals": values.index,
            "range": [values.index.min() - 0.3, values.index.max() + 0.4],
        },
        yaxis={"range": [0, 1.12]},
        legend={"orientation": "h", "y": -0.22},
    )
    return styled(figure)


def _hover(analysis: AreaAnalysis) -> pd.DataFrame:
    dataset, found = analysis.dataset, analysis.clustering
    columns = dict(dataset.table[list(dataset.roles.responses)].items())
    if found is not None:
        strength = analysis.per_row(found.membership.max(axis=1).round(2))
        columns = {"Cluster": analysis.cluster_of_row, "Membership": strength} | columns
    if analysis.stability is not None:
        columns["Stays in resamples"] = analysis.per_row(analysis.stability.stays.round(2))
    return pd.DataFrame(columns)


def cluster_layer(analysis: AreaAnalysis, mark: bool = False) -> Layer:
    """Figure 3 of the paper. `mark` marks the areas whose cluster changes in resamples."""
    sentences = [str(analysis.verdict), *findings.cautions(analysis)]
    if analysis.noun != "Band":
        sentences += findings.group_descriptions(analysis)
    if mark:
        sentences.append(findings.stability_finding(analysis))
    layer = Layer.of_categories(
        f"{analysis.noun}s of {' and '.join(analysis.sample.responses)}",
        analysis.cluster_of_row,
        {name: cluster_colour(c) for c, name in enumerate(analysis.legend_names)},
        hover=_hover(analysis).drop(columns="Cluster"),
        caption=" ".join([*sentences, findings.method_caption(analysis)]),
    )
    if mark and analysis.stability is not None:
        return layer.marking(
            analysis.per_row(analysis.stability.stays) < findings.STEADY, "Uncertain"
        )
    return layer


def stability_layer(analysis: AreaAnalysis) -> Layer:
    assert analysis.stability is not None
    return Layer.of_numbers(
        "Stays in resamples",
        analysis.per_row(analysis.stability.stays),
        breaks=[0.6, findings.STEADY, 0.95],
        scale="Purp",
        hover=_hover(analysis),
        caption=f"The share of resamples in which each area keeps its group. {analysis.verdict}",
    )


def strength_layer(analysis: AreaAnalysis) -> Layer:
    assert analysis.clustering is not None
    return Layer.of_numbers(
        "Membership strength",
        analysis.per_row(analysis.clustering.membership.max(axis=1)),
        breaks=[0.6, findings.CLEAR_MEMBERSHIP, 0.8, 0.9],
        scale="Purp",
        hover=_hover(analysis).drop(columns="Membership"),
        caption="Each area's membership of its own group: pale areas fit another nearly as well. "
        f"{analysis.verdict}",
    )


def map_layers(analysis: AreaAnalysis) -> dict[str, Callable[[], Layer]]:
    """The maps of an analysis by name, each built when it is called."""
    dataset = analysis.dataset
    layers: dict[str, Callable[[], Layer]] = {}
    if analysis.clusters:
        layers["Clusters"] = partial(cluster_layer, analysis)
        layers["Membership strength"] = partial(strength_layer, analysis)
    if analysis.stability is not None:
        layers["Clusters, uncertain areas marked"] = partial(cluster_layer, analysis, True)
        layers["Stability"] = partial(stability_layer, analysis)
    for response in dataset.roles.responses:
        layers[f"Observed {response}"] = partial(Layer.of_column, dataset, response)
    return layers | (estimate_layers(analysis, analysis.geography) if analysis.geography else {})
