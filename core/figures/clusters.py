"""The validity charts, and the maps of an analysis of areas."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from core.analysis import findings
from core.analysis.areas import AreaAnalysis
from core.figures.layers import Layer
from core.figures.palette import ACCENT, HIGHLIGHT, cluster_colour, styled

INDEX_TITLES = {"MPC": "Modified partition coefficient (MPC)", "PC": "Partition coefficient (PC)"}


def validity_chart(analysis: AreaAnalysis, index: str) -> go.Figure:
    """PC or MPC by number of clusters, with the number in use ringed."""
    selection, used = analysis.fit.selection, analysis.clustering
    assert selection is not None and used is not None
    values = selection.table.set_index("clusters")[index]
    figure = go.Figure()
    figure.add_scatter(
        x=values.index,
        y=values,
        name="Your data",
        mode="lines+markers+text",
        text=[f"{value:.2f}" for value in values],
        textposition="top right",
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
        yaxis={"range": [0, 1.08]},
        legend={"orientation": "h", "y": -0.22},
    )
    return styled(figure)


def _hover(analysis: AreaAnalysis) -> pd.DataFrame:
    dataset, found = analysis.dataset, analysis.clustering
    columns = dict(dataset.table[list(dataset.roles.responses)].items())
    if found is not None:
        strength = analysis.per_row(found.membership.max(axis=1).round(2))
        columns = {"Cluster": analysis.cluster_of_row, "Membership": strength} | columns
    return pd.DataFrame(columns)


def cluster_layer(analysis: AreaAnalysis) -> Layer:
    """Figure 3 of the paper."""
    return Layer.of_categories(
        "Cluster",
        analysis.cluster_of_row,
        {name: cluster_colour(c) for c, name in enumerate(analysis.cluster_names)},
        hover=_hover(analysis).drop(columns="Cluster"),
        caption=" ".join([findings.method_caption(analysis), *findings.cautions(analysis)]),
    )


def strength_layer(analysis: AreaAnalysis) -> Layer:
    assert analysis.clustering is not None
    return Layer.of_numbers(
        "Membership strength",
        analysis.per_row(analysis.clustering.membership.max(axis=1)),
        breaks=[0.6, findings.CLEAR_MEMBERSHIP, 0.8, 0.9],
        scale="Purples",
        hover=_hover(analysis).drop(columns="Membership"),
        caption="Each area's membership of its own cluster: pale areas fit another nearly as well.",
    )


def map_layers(analysis: AreaAnalysis) -> dict[str, Callable[[], Layer]]:
    """The maps of an analysis by name, each built when it is called."""
    dataset = analysis.dataset
    layers: dict[str, Callable[[], Layer]] = {}
    if analysis.clusters:
        layers["Clusters"] = partial(cluster_layer, analysis)
        layers["Membership strength"] = partial(strength_layer, analysis)
    for response in dataset.roles.responses:
        layers[f"Observed {response}"] = partial(Layer.of_column, dataset, response)
    return layers
