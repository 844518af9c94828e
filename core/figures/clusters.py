"""The maps of an analysis of areas."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from core.analysis import findings
from core.analysis.areas import AreaAnalysis
from core.figures.estimates import estimate_layers
from core.figures.layers import Layer
from core.figures.palette import cluster_colour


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
