"""The maps of an analysis of areas."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from core.analysis import findings
from core.analysis.areas import AreaAnalysis
from core.analysis.map_style import DEFAULT_STYLE, MapStyle
from core.figures.estimates import estimate_layers
from core.figures.layers import Layer, mappable_columns
from core.figures.palette import cluster_colour
from core.figures.responses import expected_layer, residual_layer, two_way_columns, two_way_layer

Layers = dict[str, Callable[[], Layer]]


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
        f"{analysis.noun}s of {' and '.join(analysis.dataset.short_names.values())}",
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


def membership_layer(analysis: AreaAnalysis, cluster: int) -> Layer:
    assert analysis.clustering is not None
    return Layer.of_numbers(
        f"Membership of {analysis.legend_names[cluster]}",
        analysis.per_row(analysis.clustering.membership[:, cluster]),
        breaks=[0.2, 0.4, 0.6, 0.8],
        scale="Purp",
        hover=_hover(analysis).drop(columns="Membership"),
        caption=f"How well each area fits this group, from 0 to 1. {analysis.verdict}",
    )


def map_layers(analysis: AreaAnalysis, style: MapStyle = DEFAULT_STYLE) -> Layers:
    """The maps of an analysis by name, most important first, each built when it is called."""
    dataset, responses = analysis.dataset, analysis.dataset.roles.responses
    layers: Layers = {"Clusters": partial(cluster_layer, analysis)} if analysis.clusters else {}
    for response in responses:
        layers[f"Observed {response}"] = partial(Layer.of_column, dataset, response, style)
    if len(responses) > 1:
        layers[" by ".join(two_way_columns(dataset))] = partial(two_way_layer, dataset, style)
    if analysis.stability is not None:
        layers["Clusters, uncertain areas marked"] = partial(cluster_layer, analysis, True)
    if analysis.geography:
        layers |= estimate_layers(analysis, analysis.geography, style)
    for r, response in enumerate(responses if analysis.groups else ()):
        layers[f"Residual {response}"] = partial(residual_layer, analysis, r)
        layers[f"Expected {response}"] = partial(expected_layer, analysis, r, style)
    if analysis.clusters:
        layers["Membership strength"] = partial(strength_layer, analysis)
    if analysis.stability is not None:
        layers["Stability"] = partial(stability_layer, analysis)
    for cluster, name in enumerate(analysis.cluster_names):
        layers[f"Membership of {name}"] = partial(membership_layer, analysis, cluster)
    return _titled(layers, style)


def column_layers(analysis: AreaAnalysis, style: MapStyle) -> Layers:
    """A map of each column that `map_layers` leaves out."""
    dataset = analysis.dataset
    columns = [c for c in mappable_columns(dataset) if c not in dataset.roles.responses]
    layers: Layers = {f"Column: {c}": partial(Layer.of_column, dataset, c, style) for c in columns}
    return _titled(layers, style)


def _titled(layers: Layers, style: MapStyle) -> Layers:
    def build(name: str) -> Layer:
        return replace(layers[name](), heading=style.title_of(name))

    return {name: partial(build, name) for name in layers}
