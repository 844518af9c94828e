"""The questions that a report answers first, each with whole sentences of plain text."""

import math
from collections.abc import Mapping

import pandas as pd

from core import __version__
from core.analysis import findings
from core.analysis.areas import ALL_AREAS, AreaAnalysis
from core.analysis.describe import SIGNIFICANCE
from core.analysis.geography_tables import (
    estimate_finding,
    gain_finding,
    pattern_findings,
    winner_finding,
)
from core.analysis.household import HouseholdAnalysis
from core.analysis.priority import NAMED, priority_findings
from core.analysis.table import Table
from core.data.checks import data_problems
from core.data.direction import lower_is_worse
from core.data.reading import listed, quoted
from core.figures.breaks import prevalence_kind
from core.figures.responses import two_way_columns
from core.mars.reading import POINT, unit_of

Answers = dict[str, list[str]]

WARNINGS, _LONGEST_SUBJECT = 4, 50
_TOLD_LATER = ("Above 100%", "Missing values")  # These suggest no wrong number.
CLEAR = ("Higher", "Lower")


def area_answers(analysis: AreaAnalysis, tables: Mapping[str, Table]) -> Answers:
    responses = analysis.dataset.roles.responses
    named = subject(analysis)
    effects = tables["effects"].frame if "effects" in tables else None
    where = f"Where {'is' if len(responses) == 1 else 'are'} {named} high?"
    answers = {
        "What should be checked first?": _doubts(analysis),
        "Where is the need greatest?" if lower_is_worse(analysis.dataset.roles) else where: [
            *(_worst(analysis, response) for response in responses),
            *priority_findings(analysis),
        ],
        f"What goes with {named}?": _associations(analysis, effects),
        "Does that differ between groups of areas?": _differences(analysis, effects),
        "How sure is this?": _certainty(analysis, tables),
    }
    if analysis.geography and analysis.geography.uses_map:
        answers["Are neighbouring areas alike?"] = pattern_findings(analysis, analysis.geography)
    return {question: said for question, said in answers.items() if said}


def subject(analysis: AreaAnalysis, otherwise: str = "the responses") -> str:
    """The responses, for a heading: by name where that is short enough."""
    responses = analysis.dataset.roles.responses
    named = " and ".join(responses)
    return named if len(responses) == 1 or len(named) <= _LONGEST_SUBJECT else otherwise


def main_maps(analysis: AreaAnalysis) -> list[str]:
    """The names, among `map_layers`, of the maps that the report shows."""
    dataset = analysis.dataset
    names = [f"Observed {response}" for response in dataset.roles.responses]
    if len(names) > 1:
        names.append(" by ".join(two_way_columns(dataset)))
    return names + ["Clusters"] * bool(analysis.clusters)


def written(number: float) -> str:
    """Three significant digits, and all the digits of a larger number."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:z.3g}"


def household_method(analysis: HouseholdAnalysis) -> str:
    """Enough to repeat the analysis."""
    choices, spline = analysis.choices, analysis.study.spline
    facts = {
        "response": choices.response,
        "at risk": ", ".join(choices.at_risk),
        "predictors": ", ".join(f"{name} [{level}]" for name, level in choices.levels.items()),
        "weight": choices.weight or "none",
        "area": choices.area or "none",
        "survey cluster": choices.cluster or "none",
        "incomplete rows": "left out" if choices.drop_incomplete else "kept",
        "components": spline.components.count,
        "knots for each component": max(map(len, spline.knots)),
        "test": spline.test,
        "model shown": analysis.model,
        "threshold": f"{analysis.view.threshold:.0%}",
        "seed": choices.seed,
    }
    settings = "; ".join(f"{name}: {value}" for name, value in facts.items())
    return f"The analysis was made with Gizi Atlas {__version__} ({settings})."


def _doubts(analysis: AreaAnalysis) -> list[str]:
    """Warnings on the data, unless they are about a column that plays no part."""
    dataset = analysis.dataset
    used = {*dataset.roles.needed_columns, dataset.roles.key, dataset.roles.name}
    idle = [quoted(column) for column in dataset.table if column not in used]
    idle = [column for column in idle if not any(column in step for step in dataset.steps)]
    found = [text for kind, text in data_problems(dataset) if kind not in _TOLD_LATER]
    said = [text for text in found if not text[text.find("“") :].startswith(tuple(idle))]
    if len(said) > WARNINGS:
        return [*said[:WARNINGS], "The table “What to check” has further warnings."]
    return said


def _worst(analysis: AreaAnalysis, response: str) -> str:
    dataset = analysis.dataset
    values, low = dataset.values[response].dropna(), response in lower_is_worse(dataset.roles)

    def area(row: int) -> str:
        weight = "" if dataset.weights is None else f"; weight {written(dataset.weights[row])}"
        return f"{dataset.names[row]} ({written(values[row])}{weight})"

    rows = (values.nsmallest if low else values.nlargest)(NAMED, keep="all").index
    return (
        f"Across {len(values):,} areas, {response} runs from {written(values.min())} to "
        f"{written(values.max())}, with a median of {written(values.median())}. It is "
        f"{'lowest' if low else 'highest'} in {listed(map(area, rows), limit=NAMED)}."
    )


def _clear(effects: pd.DataFrame, model: str) -> pd.DataFrame:
    """A model's effects whose interval excludes zero, the largest first."""
    found = effects[(effects["Model"] == model) & effects["Reading"].isin(CLEAR)]
    return found.sort_values("Difference", key=abs, ascending=False, kind="stable")


def _associations(analysis: AreaAnalysis, effects: pd.DataFrame | None) -> list[str]:
    if effects is None:
        return [analysis.fit.refusal]
    if analysis.uncertainty is None:
        return ["The resampling was not done, so no association can be told from chance."]
    said, clear = [], _clear(effects, ALL_AREAS)
    for response in analysis.sample.responses:
        own = clear[clear["Response"] == response]
        said += [_effect(analysis, row) for _, row in own[:NAMED].iterrows()]
        if len(own) > NAMED:
            rest = listed(own["Predictor"][NAMED:].unique())
            said.append(f"Smaller differences in {response} go with {rest}.")
        if own.empty:
            said.append(_nothing_clear(analysis, response))
    if len(clear):
        said.append(
            "Each comparison keeps the other predictors as they are. These are associations, not "
            "causes, and up to 1 in 10 unrelated predictors can look clear by chance."
        )
    return said


def _nothing_clear(analysis: AreaAnalysis, response: str) -> str:
    """Predictors that move together can each stand in for the others, so that none is clear."""
    from scipy.stats import spearmanr

    dataset, links = analysis.dataset, []
    values = dataset.values[dataset.complete]
    for column in (c for c in dataset.numeric_predictors if values[c].nunique() > 1):
        r, p = spearmanr(values[column], values[response])
        if p < SIGNIFICANCE / len(dataset.numeric_predictors):
            links.append((-abs(r), f"{'higher' if r > 0 else 'lower'} {column} ({r:+.2f})"))
    if not links:
        return (
            f"Over all areas, no predictor clearly goes with {response}, which does not rule out "
            "a link that these data are too few or too noisy to show."
        )
    return (
        f"Taking one predictor at a time, higher {response} goes with "
        f"{listed((text for _, text in sorted(links)), limit=NAMED)}; the figures are rank "
        "correlations. With all predictors together, the model cannot say surely which matters."
    )


def _effect(analysis: AreaAnalysis, row: pd.Series) -> str:
    start, end = row["From"], row["To"]
    if row["Predictor"] in analysis.dataset.numeric_predictors:
        rounded = written(float(start)), written(float(end))
        start, end = rounded if len(set(rounded)) == 2 else (start, end)
    size, (low, high) = abs(row["Difference"]), sorted(abs(row[["90% from", "90% to"]]))
    places = max(1 - math.floor(math.log10(size)), int(size < 100))
    # The near end must not round to zero, which the interval excludes.
    near = f"{low:,.{places}f}" if round(low, places) else f"{low:.1g}"
    response = row["Response"]
    percent = prevalence_kind(analysis.dataset.table[response]) or unit_of(response) == POINT
    unit = f" {POINT}s" if percent else ""
    return (
        f"Where {row['Predictor']} is {end} rather than {start}, {response} is "
        f"{row['Reading'].lower()} by {size:,.{places}f}{unit} on average (90% interval "
        f"{near} to {high:,.{places}f})."
    )


def _differences(analysis: AreaAnalysis, effects: pd.DataFrame | None) -> list[str]:
    """The groups' own effects are told only where the groups are more than chance."""
    if effects is None:
        return []
    if (verdict := analysis.verdict) is None:
        return [analysis.fit.refusal]
    said = [str(verdict), *findings.cautions(analysis)]
    if verdict.standing != "supported" or analysis.uncertainty is None:
        return said
    for group in analysis.clusters:
        clear, links = _clear(effects, group.name), []
        for response, own in clear.groupby("Response"):
            ways = dict.fromkeys(_direction(analysis, row) for _, row in own.iterrows())
            links.append(f"higher {response} goes with {listed(ways, limit=NAMED)}")
        found = "; ".join(links) or "no predictor clearly goes with a response"
        said.append(f"In {group.name} ({group.members.sum():,} areas), {found}.")
    said.append("A link that is clear in one group and not in another may still be the same.")
    return said


def _direction(analysis: AreaAnalysis, row: pd.Series) -> str:
    rises = row["Difference"] > 0
    if row["Predictor"] in analysis.dataset.numeric_predictors:
        return f"{'higher' if rises else 'lower'} {row['Predictor']}"
    high, low = (row["To"], row["From"]) if rises else (row["From"], row["To"])
    return f"{row['Predictor']} at {high} rather than {low}"


def _certainty(analysis: AreaAnalysis, tables: Mapping[str, Table]) -> list[str]:
    said = []
    if analysis.groups:
        fit = tables["goodness_of_fit"].frame
        shares = zip(analysis.sample.responses, fit["R²"].fillna(0), strict=False)
        explained = " and ".join(f"{share:z.0%} in {response}" for response, share in shares)
        said.append(
            f"Of the variation between the {len(analysis.sample):,} modelled areas, the model for "
            f"all areas accounts for {explained}."
        )
    said.append(findings.stability_finding(analysis))
    if geography := analysis.geography:
        said += [winner_finding(analysis, geography), gain_finding(analysis, geography)]
        said.append(estimate_finding(geography))
    dataset = analysis.dataset
    rows, unplaced = len(dataset.table), int((dataset.polygon < 0).sum())
    if gaps := len(dataset.left_out):
        said.append(f"Missing values keep {gaps:,} of {rows:,} areas out of the models.")
    if unplaced and dataset.boundaries is not None:
        said.append(f"The maps lack {unplaced:,} of {rows:,} areas, for want of a boundary.")
    said.append("Each area's own values are taken as given, without their sampling error.")
    return list(filter(None, said))
