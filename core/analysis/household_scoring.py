"""The risk of households that the model has not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analysis.household import AreaRisk, HouseholdAnalysis, model_risks
from core.analysis.household_summaries import area_means
from core.data.categories import NUMERIC, ORDINAL
from core.data.households import HouseholdTable, Predictor, labelled, survey_weights
from core.data.reading import listed, quoted
from core.errors import InputError
from core.monitor import SILENT, Monitor

FAR = 6  # standard deviations from the fitted mean
FEW_ODD = 5  # Fewer odd values do not show that a whole column is in other codes.


@dataclass(frozen=True, eq=False)
class Scores:
    risks: pd.DataFrame  # a column for each model; NaN for a row without any known predictor
    gaps: np.ndarray  # (rows,) how many predictors were missing or unseen
    odd: pd.Series  # for each row, its values that are unlike the fitted ones, as text
    notes: tuple[str, ...]
    areas: AreaRisk | None


def _nearest_codes(column: pd.Series, predictor: Predictor, seen: list[str]) -> dict[str, str]:
    """For each unseen code on an ordinal scale of codes, the label of the nearest fitted one."""
    fitted = [c for c in predictor.categories if not c.missing and c.label in seen]
    codes = pd.Series(pd.to_numeric([c.value for c in fitted], errors="coerce"))
    if predictor.level != ORDINAL or not (
        codes.is_monotonic_increasing or codes.is_monotonic_decreasing
    ):
        return {}
    own = {c.label: c.value for c in predictor.categories}
    new = {v: pd.to_numeric(own.get(v, v), errors="coerce") for v in column.cat.categories}
    return {
        value: fitted[(codes - code).abs().argmin()].label
        for value, code in new.items()
        if value not in seen and np.isfinite(code)
    }


def score_households(
    analysis: HouseholdAnalysis, table: HouseholdTable, monitor: Monitor = SILENT
) -> Scores:
    """The table needs the predictors, under the same names and with the same codes or labels."""
    monitor.report(0, "Reading the columns.")
    choices, components = analysis.choices, analysis.study.spline.components
    needed = [p for p in choices.predictors if p.column in components.coding.names]
    frame = pd.DataFrame({p.column: labelled(table.column(p.column), p) for p in needed})
    gaps, notes = np.zeros(len(frame), int), list(table.notes)
    odd = pd.Series("", frame.index, dtype=object)
    for variable, predictor in zip(components.coding.variables, needed, strict=True):
        name, column = quoted(variable.name), frame[variable.name]
        if variable.level == NUMERIC:
            strange = (column - variable.mean).abs() > FAR * variable.spread
            text = column[strange].map("{:.12g}".format).astype(object)
            kinds = {"lies far from the fitted values, and is used as it is": text}
        else:
            seen = [v for v, rows in zip(variable.labels, variable.rows, strict=True) if rows]
            strange = column.notna() & ~column.isin(seen)
            text, nearest = column[strange].astype(object), _nearest_codes(column, predictor, seen)
            near = text.isin(list(nearest))
            kinds = {
                "has a new code, read as the nearest fitted one": text[near],
                "has an unseen category, scored as the average": text[~near],
            }
            frame.loc[text.index[near], variable.name] = text[near].map(nearest).to_numpy()
            gaps += frame.index.isin(text.index[~near])
        if len(text) >= FEW_ODD and len(text) > column.count() / 2:
            raise InputError(
                f"Most values of {name} in {table.source} are unlike those that the model was "
                f"fitted to ({listed(map(quoted, text.unique()))}); use the same codes and units "
                "in both files."
            )
        notes += [
            f"In {len(own):,} of the rows, {name} {kind}: {listed(map(quoted, own.unique()))}."
            for kind, own in kinds.items()
            if len(own)
        ]
        odd[strange] += f"; {variable.name}: " + text
        gaps += column.isna().to_numpy()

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
    return Scores(
        risks, gaps, odd.str.removeprefix("; ").reset_index(drop=True), tuple(notes), areas
    )


def scored_rows(analysis: HouseholdAnalysis, table: HouseholdTable, scores: Scores) -> pd.DataFrame:
    """The table's own columns, followed by each row's risk."""
    risk, threshold = scores.risks[analysis.model], analysis.view.threshold
    added = {
        f"Risk (%), {analysis.model}": (100 * risk).round(2),
        f"Risk of {threshold:.0%} or more": (risk >= threshold)
        .map({True: "Yes", False: "No"})
        .where(risk.notna()),
        "Predictors missing or unseen": scores.gaps,
        "Values to check": scores.odd,
    }
    return pd.concat([table.data.reset_index(drop=True), pd.DataFrame(added)], axis=1)
