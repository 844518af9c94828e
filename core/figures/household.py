"""Every chart of a household analysis, and its map."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.analysis.household import OBSERVED, STRONG_LOADING, HouseholdAnalysis
from core.analysis.household_areas import MEAN_RISK, Placement
from core.analysis.household_tables import FEWEST_SHOWN, household_tables
from core.figures.charts import Axis, Chart, Heat, Marks, Panel
from core.figures.layers import Layer
from core.figures.palette import BORDER, CLUSTER_COLOURS, HIGHLIGHT
from core.household.coding import MISSING
from core.household.rivals import OTHER

_MODEL_COLOURS = [CLUSTER_COLOURS[k] for k in (0, 1, 4, 5)]
_NO_GAPS = "Missing values are in the table only."
_DIAGONAL = Marks("line", [0, 1], [0, 1], colour=BORDER, dashed=True)


def household_charts(analysis: HouseholdAnalysis) -> list[Chart]:
    """A chart that draws a table has that table's name, and its note in the caption."""
    notes = {table.name: table.note for table in household_tables(analysis)}
    builders = (
        *(_categories, _odds_ratios, _association, _scree, _loadings, _quantifications),
        *(_gcv, _curves, _roc, _calibration),
    )
    return [
        replace(c, caption=f"{notes[c.name]} {c.caption}".strip(), synthetic=analysis.synthetic)
        for c in (build(analysis) for build in builders)
        if c.panels
    ]


def risk_layer(placement: Placement) -> Layer:
    values, caption = placement.values, placement.caption
    return Layer.of_numbers(
        MEAN_RISK, values[MEAN_RISK], scale="YlOrRd", hover=values.round(1), caption=caption
    )


def _categories(analysis: HouseholdAnalysis) -> Chart:
    tables = {
        name: table[(table["group"] != MISSING) & (table["rows"] >= FEWEST_SHOWN)]
        for name, table in analysis.categories.items()
    }
    top = pd.concat(tables)[[OBSERVED, analysis.model]].max(axis=None)
    x = Axis(limits=(0, min(1.1 * top, 1.03)), percent=True, rules=[analysis.share])
    panels = []
    for name, table in tables.items():
        places = np.arange(len(table))
        marks = [
            Marks("bars", table[analysis.model], places, "Predicted risk", "#7FBFBA"),
            Marks("markers", table[OBSERVED], places, "Observed share at risk", BORDER),
        ]
        labels = [f"{group} ({rows:,})" for group, rows in table[["group", "rows"]].to_numpy()]
        panels += [Panel(marks, x, Axis(labels=labels), name)] if labels else []
    caption = f"Brackets count rows, and the dotted line is the overall share. {_NO_GAPS}"
    return Chart("risk_by_category", "Risk by category", panels, caption, across=2)


def _odds_ratios(analysis: HouseholdAnalysis) -> Chart:
    table = analysis.study.odds_ratios
    table = table[~table["category"].isin([MISSING, OTHER])]
    ratios = table["odds ratio"]
    # Under separation an interval can be vast, and would squeeze all the others.
    low = min(max(table["low"].min(), ratios.min() / 4), 0.5) / 1.1
    high = max(min(table["high"].max(), ratios.max() * 4), 2) * 1.1
    steps = (1, 2, 5) if high / low < 500 else (1,)
    ticks = [step * 10.0**power for power in range(-9, 10) for step in steps]
    x = Axis(limits=(low, high), ticks=[t for t in ticks if low < t < high], log=True, rules=[1])
    panels = []
    for name, own in table.groupby("variable", sort=False):
        ends, against = own[["low", "high"]].clip(low, high), own["against"].iloc[0]
        places = np.arange(len(own))
        marks = Marks("markers", own["odds ratio"], places, low=ends["low"], high=ends["high"])
        title = f"{name}, against “{against}”" if against else str(name)
        title += " (not a straight line)" * (name in analysis.bent)
        panels.append(Panel([marks], x, Axis(labels=own["category"].tolist()), title))
    return Chart(
        "odds_ratios", "Odds ratios", panels, f"Lines are 95% intervals. {_NO_GAPS}", across=2
    )


def _heat_panel(frame: pd.DataFrame, signed: bool = False, strong: float = np.inf) -> Panel:
    heat = Heat(frame.to_numpy(), signed, strong)
    return Panel([heat], Axis(labels=list(frame.columns)), Axis(labels=list(frame.index)))


def _association(analysis: HouseholdAnalysis) -> Chart:
    panel = _heat_panel(analysis.association)
    return Chart("association", "Association between predictors", [panel])


def _scree(analysis: HouseholdAnalysis) -> Chart:
    components = analysis.study.spline.components
    values, count = components.eigenvalues, components.count
    marks = [
        Marks("line+markers", np.arange(len(values)), values, colour=BORDER),
        Marks("rings", np.arange(count), values[:count], "Used in the model", HIGHLIGHT),
    ]
    x = Axis("Component", [f"Z{k + 1}" for k in range(len(values))])
    panel = Panel(marks, x, Axis("Eigenvalue", limits=(0, 1.1 * values[0])))
    caption = f"The components in use hold {components.explained:.0%} of the predictors' variance."
    return Chart("components", "Scree plot", [panel], caption, height=220)


def _loadings(analysis: HouseholdAnalysis) -> Chart:
    panel = _heat_panel(analysis.loadings, True, STRONG_LOADING)
    return Chart("loadings", "Loadings", [panel], "A star marks the strong ones.")


def _quantifications(analysis: HouseholdAnalysis) -> Chart:
    table = analysis.study.spline.components.quantifications
    table = table[(table["category"] != MISSING) & (table["rows"] > 0)]
    reach = 1.1 * table["quantification"].abs().max()
    panels = []
    for name, own in table.groupby("variable", sort=False):
        level = analysis.choices.levels[name]
        marks = Marks("markers", own["quantification"], np.arange(len(own)))
        marks = replace(marks, kind="line+markers") if level == "ordinal" else marks
        x, y = Axis(limits=(-reach, reach), rules=[0]), Axis(labels=own["category"].tolist())
        panels.append(Panel([marks], x, y, f"{name} ({level})"))
    return Chart("quantifications", "Quantifications", panels, across=2)


def _gcv(analysis: HouseholdAnalysis) -> Chart:
    table = analysis.study.spline.gcv_table
    chosen = table[table["chosen"]]
    marks = [
        Marks("line+markers", table["knots"], table["GCV"], colour=BORDER),
        Marks("rings", chosen["knots"], chosen["GCV"], "Chosen", HIGHLIGHT),
    ]
    panel = Panel(marks, Axis("Knots for each component", ticks=list(table["knots"])), Axis("GCV"))
    return Chart("gcv", "GCV by number of knots", [panel], height=200)


def _curves(analysis: HouseholdAnalysis) -> Chart:
    spline = analysis.study.spline
    curves = [spline.curve(k) for k in range(spline.components.count)]
    y = Axis(limits=(0, min(1.0, 1.05 * max(c["high"].max() for c in curves))), percent=True)
    panels = []
    for k, name in enumerate(spline.components.names):
        curve, leading = (
            curves[k],
            ", ".join(analysis.strong(name).index[:2]) or "no strong loading",
        )
        marks = Marks("line", curve["score"], curve["risk"], low=curve["low"], high=curve["high"])
        knots = [
            knot for knot in spline.knots[k] if curve["score"].min() < knot < curve["score"].max()
        ]
        panels.append(Panel([marks], Axis(rules=knots), y, f"{name}: {leading}"))
    caption = (
        "Scores run along the bottom, dotted lines are knots, and titles name strong loadings."
    )
    return Chart("risk_curves", "Risk along each component", panels, caption, 3, height=170)


def _roc(analysis: HouseholdAnalysis) -> Chart:
    marks = [
        Marks("line", table["false alarms"], table["found"], model, colour)
        for (model, table), colour in zip(analysis.roc.items(), _MODEL_COLOURS, strict=True)
    ]
    counts = analysis.counts
    false = counts["false alarms"] / (counts["false alarms"] + counts["cleared"])
    found = counts["found"] / (counts["found"] + counts["missed"])
    marks.append(Marks("rings", [false], [found], colour=HIGHLIGHT))
    x = Axis("Flagged, of those not at risk", limits=(-0.02, 1.02), percent=True)
    panel = Panel([_DIAGONAL, *marks], x, replace(x, title="Flagged, of those at risk"))
    caption = f"The ring is “{analysis.model}” at a threshold of {counts['threshold']:.0%}."
    return Chart("roc", "ROC curves", [panel], caption, height=340)


def _calibration(analysis: HouseholdAnalysis) -> Chart:
    tables = analysis.calibration
    marks = [
        Marks("line+markers", table["predicted"], table["observed"], model, colour)
        for (model, table), colour in zip(tables.items(), _MODEL_COLOURS, strict=True)
    ]
    top = 1.08 * pd.concat(tables)[["predicted", "observed"]].max(axis=None)
    x = Axis("Predicted risk", limits=(0, min(top, 1.02)), percent=True)
    panel = Panel([_DIAGONAL, *marks], x, replace(x, title="Observed share at risk"))
    return Chart("calibration", "Calibration", [panel], height=340)
