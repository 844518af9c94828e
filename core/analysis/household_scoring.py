"""The risk of households that the model has not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analysis.household import AreaRisk, HouseholdAnalysis, model_risks
from core.analysis.household_summaries import area_means
from core.data.households import HouseholdTable, labelled, survey_weights
from core.data.reading import listed, quoted
from core.errors import InputError
from core.household.coding import NUMERIC
from core.monitor import SILENT, Monitor

FAR = 6  # standard deviations from the fitted mean


@dataclass(frozen=True, eq=False)
class Scores:
    risks: pd.DataFrame  # a column for each model; NaN for a row without any known predictor
    gaps: np.ndarray  # (rows,) how many predictors were missing or unseen
    notes: tuple[str, ...]
    areas: AreaRisk | None


def score_households(
    analysis: HouseholdAnalysis, table: HouseholdTable, monitor: Monitor = SILENT
) -> Scores:
    """The table needs the predictors, under the same names and with the same codes or labels."""
    monitor.report(0, "Reading the columns.")
    choices, components = analysis.choices, analysis.study.spline.components
    needed = [p for p in choices.predictors if p.column in components.coding.names]
    frame = pd.DataFrame({p.column: labelled(table.column(p.column), p) for p in needed})
    gaps, notes = np.zeros(len(frame), int), list(table.notes)
    for variable in components.coding.variables:
        name, column = quoted(variable.name), frame[variable.name]
        if variable.level == NUMERIC:
            strange = (column - variable.mean).abs() > FAR * variable.spread
            sentence = "{name} lies far from the fitted values in {rows:,} rows: {values}."
        else:
            seen = [v for v, rows in zip(variable.labels, variable.rows, strict=True) if rows]
            strange = column.notna() & ~column.isin(seen)
            sentence = "{name} has unseen categories in {rows:,} rows, read as missing: {values}."
            frame[variable.name] = column.mask(strange)
        values = listed(quoted(str(value)) for value in column[strange].unique())
        if strange.sum() > column.count() / 2:
            raise InputError(
                f"Most values of {name} in {table.source} are unlike those that the model was "
                f"fitted to ({values}); use the same codes and units in both files."
            )
        if strange.any():
            notes.append(sentence.format(name=name, rows=strange.sum(), values=values))
        gaps += frame[variable.name].isna().to_numpy()

    monitor.report(0.3, "Computing each row's risk.")
    known, risks = gaps < len(needed), model_risks(analysis.study, frame)
    if not known.any():
        raise InputError(f"No row of {table.source} has a value for any predictor; fill them in.")
    risks.loc[~known] = np.nan
    if partial := int((known & (gaps > 0)).sum()):
        notes.append(f"Rows that lack some predictors get a less certain risk ({partial:,}).")
    if not known.all():
        notes.append(f"Rows that lack every predictor get no risk ({(~known).sum():,}).")
    areas = None
    if choices.area in table.data:
        weighted, weight = choices.weight in table.data, np.ones(len(frame))
        if weighted:
            weight = survey_weights(table, str(choices.weight)).to_numpy()
            if lacking := int((known & np.isnan(weight)).sum()):
                notes.append(f"Rows without a weight count in no area's mean ({lacking:,}).")
        rows = known & ~np.isnan(weight)
        means = area_means(table.data[choices.area][rows], risks[rows], weight[rows])
        areas = AreaRisk(means, table.source, weighted, analysis.synthetic or table.synthetic)
    return Scores(risks, gaps, tuple(notes), areas)


def scored_rows(analysis: HouseholdAnalysis, table: HouseholdTable, scores: Scores) -> pd.DataFrame:
    """The table's own columns, followed by each row's risk."""
    risk, threshold = scores.risks[analysis.model], analysis.view.threshold
    added = {
        f"Risk (%), {analysis.model}": (100 * risk).round(2),
        f"Risk of {threshold:.0%} or more": (risk >= threshold)
        .map({True: "Yes", False: "No"})
        .where(risk.notna()),
        "Predictors missing or unseen": scores.gaps,
    }
    return pd.concat([table.data.reset_index(drop=True), pd.DataFrame(added)], axis=1)
