"""The questions that a report answers first, each with whole sentences of plain text."""

from collections.abc import Mapping

import pandas as pd

from core import __version__
from core.analysis import findings
from core.analysis.areas import ALL_AREAS, AreaAnalysis
from core.analysis.geography_tables import geography_findings
from core.analysis.household import HouseholdAnalysis
from core.analysis.priority import NAMED, priority_findings
from core.analysis.table import Table
from core.data.checks import data_problems
from core.data.reading import listed
from core.figures.responses import two_way_columns

Answers = dict[str, list[str]]

WARNINGS = 5
CLEAR = ("Higher", "Lower")


def area_answers(analysis: AreaAnalysis, tables: Mapping[str, Table]) -> Answers:
    responses = analysis.dataset.roles.responses
    subject = f"{'is' if len(responses) == 1 else 'are'} {' and '.join(responses)}"
    effects = tables["effects"].frame if "effects" in tables else None
    answers = {
        "What should be checked first?": _doubts(analysis),
        f"Where {subject} high?": [
            *(_highest(analysis, response) for response in responses),
            *priority_findings(analysis),
        ],
        f"What goes with {' and '.join(responses)}?": _associations(analysis, effects),
        "Does that differ between groups of areas?": _differences(analysis, effects),
        "How sure is this?": _certainty(analysis, tables),
    }
    return {question: said for question, said in answers.items() if said}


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
    said = [sentence for _, sentence in data_problems(analysis.dataset)]
    if len(said) > WARNINGS:
        return [*said[:WARNINGS], f"The table “What to check” has all {len(said):,} warnings."]
    return said


def _highest(analysis: AreaAnalysis, response: str) -> str:
    values, names = analysis.dataset.values[response].dropna(), analysis.dataset.names
    top = values.nlargest(NAMED, keep="all")
    named = listed((f"{names[row]} ({written(value)})" for row, value in top.items()), limit=NAMED)
    return (
        f"Across {len(values):,} areas, {response} runs from {written(values.min())} to "
        f"{written(values.max())}, with a median of {written(values.median())}. It is highest in "
        f"{named}."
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
            said.append(
                f"Over all areas, no predictor clearly goes with {response}, which does not rule "
                "out a link that these data are too few or too noisy to show."
            )
    if len(clear):
        said.append(
            "Each comparison keeps the other predictors as they are. These are associations, not "
            "causes, and up to 1 in 10 unrelated predictors can look clear by chance."
        )
    return said


def _effect(analysis: AreaAnalysis, row: pd.Series) -> str:
    start, end = row["From"], row["To"]
    if row["Predictor"] in analysis.dataset.numeric_predictors:
        rounded = written(float(start)), written(float(end))
        start, end = rounded if len(set(rounded)) == 2 else (start, end)
    low, high = sorted(abs(row[["90% from", "90% to"]]))
    return (
        f"Where {row['Predictor']} is {end} rather than {start}, {row['Response']} is "
        f"{row['Reading'].lower()} by {written(abs(row['Difference']))} on average (90% interval "
        f"{written(low)} to {written(high)})."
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
    if analysis.geography:
        said += geography_findings(analysis, analysis.geography)
    said.append("Each area's own values are taken as given, without their sampling error.")
    return list(filter(None, said))
