"""The geography of an analysis, as tables and as whole sentences of plain text."""

import pandas as pd

from core.analysis.areas import AreaAnalysis
from core.analysis.describe import SIGNIFICANCE
from core.analysis.geography import MIN_MAPPED, OBSERVED, OVERALL_RESIDUALS, Geography
from core.analysis.settings import BY_MODELS
from core.analysis.table import Table, area_columns, weight_note
from core.clustering.held_out import (
    AVERAGE,
    CLUSTERS,
    FOLDS,
    LINEAR,
    LINEAR_NEARBY,
    MARSBC,
    MARSBC_NEARBY,
    NEARBY,
    Comparison,
)
from core.clustering.neighbours import Likeness

STRONG = 0.5
_ALIKE = "Neighbours are alike"
_VERY_ALIKE = "Neighbours are much alike"
_UNLIKE = "Neighbours differ more than by chance"
_NO_PATTERN = "No clear pattern"
_OBSERVED_WORDS = {
    _VERY_ALIKE: "Neighbouring areas are much alike in {response} (Moran's I {value:z.2f}).",
    _ALIKE: "Neighbouring areas tend to be alike in {response} (Moran's I {value:z.2f}).",
    _UNLIKE: "Neighbours differ in {response} more than by chance (Moran's I {value:z.2f}).",
    _NO_PATTERN: "Neighbours are not clearly alike in {response} (Moran's I {value:z.2f}).",
}
IN_A_SENTENCE = {
    AVERAGE: "the plain average",
    LINEAR: "the linear model",
    MARSBC: "the model for all areas (MARSBC)",
    LINEAR_NEARBY: "the linear model plus neighbours' residuals",
    MARSBC_NEARBY: "MARSBC plus neighbours' residuals",
    CLUSTERS: "the mix of the clusters' models (MABFCMRS)",
}


def _reading(moran: Likeness) -> str:
    if not moran.p_value <= SIGNIFICANCE:
        return _NO_PATTERN
    if moran.value < moran.chance:
        return _UNLIKE
    return _VERY_ALIKE if moran.value >= STRONG else _ALIKE


def pattern_findings(analysis: AreaAnalysis, geography: Geography) -> list[str]:
    """Whether neighbours are alike, in the responses and in their cluster."""
    if analysis.dataset.boundaries is None:
        return ["Without boundaries, areas cannot be compared with their neighbours."]
    if not geography.uses_map:
        return [
            f"Comparing neighbours takes at least {MIN_MAPPED} modelled areas on the map, and "
            f"there are {geography.mapped}."
        ]
    found = []
    for response in analysis.dataset.roles.responses:
        morans = {p.measure: p.moran for p in geography.patterns if p.response == response}
        if (observed := morans.get(OBSERVED)) is None:
            continue
        words = [
            _OBSERVED_WORDS[_reading(observed)].format(response=response, value=observed.value)
        ]
        left = morans.get(OVERALL_RESIDUALS)
        if left and _reading(left) in (_ALIKE, _VERY_ALIKE):
            words.append(
                f"They are alike in what the predictors leave unexplained ({left.value:.2f}), so "
                "the model misses something that neighbours share."
            )
        elif left and _reading(observed) in (_ALIKE, _VERY_ALIKE):
            words.append(
                f"Allowing for the predictors leaves no clear likeness ({left.value:.2f})."
            )
        found.append(" ".join(words))
    if grouping := geography.grouping:
        shares = (
            f"{grouping.value:.0%} of neighbouring pairs share a group, against "
            f"{grouping.chance:.0%} by chance (p = {grouping.p_value:.3f})"
        )
        found.append(
            f"The groups gather on the map: {shares}. That alone does not show that they "
            "follow different relationships."
            if grouping.p_value <= SIGNIFICANCE
            else f"The groups do not clearly gather on the map: {shares}."
        )
    return found


def winner_finding(analysis: AreaAnalysis, geography: Geography) -> str:
    """Which method predicts unseen areas best, and whether its lead is beyond noise."""
    if (found := geography.comparison) is None:
        return geography.refusal
    winner = found.winner
    errors = ", ".join(
        f"{_rounded(error)} in {response}"
        for response, error in zip(analysis.sample.responses, found.rmse(winner), strict=True)
    )
    if winner == AVERAGE:
        return (
            "No model predicts unseen areas better than the plain average, whose typical error is "
            f"{errors}."
        )
    best = (
        f"Unseen areas are predicted best by {IN_A_SENTENCE[winner]}, with a typical error of "
        f"{errors}: on average {1 - found.relative_error(winner):.0%} below the plain average's."
    )
    close = [rival for rival in found.ranking[1:] if not found.clearly_beats(winner, rival)]
    if AVERAGE in close:
        return f"{best} Even that lead could be noise, so rely little on any model's predictions."
    if close:
        rivals = " and ".join(IN_A_SENTENCE[rival] for rival in close)
        return f"{best} Its lead over {rivals} could be noise."
    return f"{best} Its lead over every other method is beyond noise."


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}"


def gain_finding(analysis: AreaAnalysis, geography: Geography) -> str:
    """Whether geography or the clusters add anything to one model for all areas."""
    if (found := geography.comparison) is None:
        return ""
    nearby = next((method for method in found.ranking if method in NEARBY), "")
    by_map, by_clusters = (
        method in found.methods
        and all(found.clearly_beats(method, single) for single in (AVERAGE, LINEAR, MARSBC))
        for method in (nearby, CLUSTERS)
    )
    if CLUSTERS not in found.methods:
        said = [_absence(analysis)]
        if geography.uses_map:
            said.insert(
                0,
                "Geography helps: the neighbours' residuals clearly lower the error."
                if by_map
                else "The neighbours' residuals do not clearly lower the error.",
            )
        return " ".join(said).strip()
    if not geography.uses_map:
        mixed = "Without a map nothing tells an unseen area's cluster, so all clusters are mixed."
        if by_clusters:
            return f"{mixed} The mix beats one model, which does not show that clusters exist."
        return f"{mixed} The mix does not clearly beat one model for all areas."
    if by_clusters and found.clearly_beats(CLUSTERS, nearby):
        return (
            "The clusters help: their own models predict clearly better "
            "than the neighbours' residuals do."
        )
    if by_map:
        return (
            "It is geography that helps: the neighbours' residuals lower the error "
            "without any clusters, and the clusters' models do not clearly improve on that."
        )
    if by_clusters:
        return (
            "The clusters' models predict better than one model, but not clearly better than the "
            "neighbours' residuals, so the gain may be geography's."
        )
    return "Neither geography nor the clusters clearly improve on one model for all areas."


def _absence(analysis: AreaAnalysis) -> str:
    if analysis.clustering is None:
        return ""
    if analysis.settings.grouping != BY_MODELS:
        return "The clusters are not compared, because they were not found by their models."
    return (
        "The clusters are not compared, because the areas left after holding some out cannot "
        f"carry {analysis.clustering.count} clusters."
    )


def estimate_finding(geography: Geography) -> str:
    """How many areas have estimates, and how many cannot."""
    frame, said = geography.estimates, []
    made = frame["Estimate"].notna()
    if (found := geography.comparison) and (count := frame.loc[made, "Row"].nunique()):
        said.append(
            f"Missing responses are estimated for {_areas(count)} by "
            f"{IN_A_SENTENCE[found.winner]}. Estimates are not measurements, and they assume that "
            "unmeasured areas behave like measured ones."
        )
    if count := frame.loc[~made, "Row"].nunique():
        said.append(
            f"No estimate is possible for {_areas(count)}; the table of estimates says why."
        )
    return " ".join(said)


def _areas(count: int) -> str:
    return "1 area" if count == 1 else f"{count:,} areas"


def geography_findings(analysis: AreaAnalysis, geography: Geography) -> list[str]:
    """The held-out comparison first, then the estimates, then the likeness of neighbours."""
    found = [
        winner_finding(analysis, geography),
        gain_finding(analysis, geography),
        estimate_finding(geography),
        *pattern_findings(analysis, geography),
    ]
    return [sentence for sentence in found if sentence]


def _held_out_table(analysis: AreaAnalysis, found: Comparison) -> Table:
    ranking, winner = found.ranking, found.winner
    columns = [f"Typical error: {response}" for response in analysis.sample.responses]
    frame = pd.DataFrame([found.rmse(method) for method in ranking], columns=columns)
    frame.insert(0, "Method", ranking)
    frame["Relative error"] = [found.relative_error(method) for method in ranking]
    frame["Against the best"] = ["Best"] + [
        "Clearly worse" if found.clearly_beats(winner, rival) else "Within noise"
        for rival in ranking[1:]
    ]
    note = (
        f"The areas are split into {FOLDS} sets, and each set is predicted from the others, so no "
        "area's own responses inform its prediction. The typical error is the root mean squared "
        "error (RMSE), in the response's units. The relative error is 1 for the plain average."
    )
    return Table(
        "held_out_error", "Error on unseen areas", frame, note + weight_note(analysis.dataset)
    )


def _estimate_table(analysis: AreaAnalysis, geography: Geography) -> Table:
    frame = geography.estimates.set_index("Row")
    frame = area_columns(analysis.dataset).join(frame, how="right").reset_index(drop=True)
    note = (
        "These are estimates, not measurements. Expect up to one in three to be off by more than "
        "the typical error, which was measured on unseen areas, and a few by several times that."
    )
    if geography.comparison:
        frame["Method"] = geography.comparison.winner
    return Table("estimates", "Estimates of missing responses", frame, note)


def _moran_table(geography: Geography) -> Table:
    frame = pd.DataFrame(
        [
            (p.response, p.measure, p.moran.value, p.moran.p_value, _reading(p.moran))
            for p in geography.patterns
        ],
        columns=["Response", "Measure", "Moran's I", "p-value", "Reading"],
    )
    note = (
        f"Moran's I, here on {geography.mapped:,} mapped areas, is near 0 when neighbours are no "
        "more alike than any two areas, and near 1 when they are the same. Neighbours share a "
        "border; an area without any takes its nearest. A residual is the observed value minus "
        "the model's."
    )
    return Table("morans_i", "How alike neighbours are", frame, note)


def geography_tables(analysis: AreaAnalysis, geography: Geography) -> list[Table]:
    tables = [_held_out_table(analysis, geography.comparison)] if geography.comparison else []
    if len(geography.estimates):
        tables.append(_estimate_table(analysis, geography))
    if geography.patterns:
        tables.append(_moran_table(geography))
    return tables
