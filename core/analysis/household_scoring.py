"""The risk of households that the model has not seen."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.analysis.household import AreaRisk, HouseholdAnalysis, model_risks
from core.data import no_answer
from core.data.categories import NUMERIC, ORDINAL
from core.data.households import (
    HouseholdChoices,
    HouseholdTable,
    Predictor,
    labelled,
    survey_weights,
)
from core.data.reading import listed, quoted
from core.data.suitability import words_of
from core.errors import InputError
from core.household.coding import Variable
from core.monitor import SILENT, Monitor

FAR = 0.25  # of the fitted numbers' range, beyond either end of it
COMMON = 0.1  # a share of the rows
FEW_ODD = 5  # Fewer odd values do not show that a whole column is in other codes.


@dataclass(frozen=True, eq=False)
class Scores:
    risks: pd.DataFrame  # a column for each model; NaN for a row without any known predictor
    gaps: np.ndarray  # (rows,) how many predictors were missing or unseen
    odd: pd.Series  # for each row, its values that are unlike the fitted ones, as text
    notes: tuple[str, ...]
    areas: AreaRisk | None


@dataclass(frozen=True, eq=False)
class _Read:
    """One predictor of the new list as the model will take it."""

    values: pd.Series
    odd: dict[str, pd.Series]  # by what was done with them, the odd values as text
    unknown: pd.Series  # whether a row tells the model nothing


def _numbers(column: pd.Series, variable: Variable) -> _Read:
    low, high = variable.span
    far = ~column.between(low - FAR * (high - low), high + FAR * (high - low)) & column.notna()
    ends = column[far | (column < 0)].unique()
    coded = column.isin([value for value in ends if no_answer.is_code(value, low, high)])
    text = column[far | coded].map("{:.12g}".format).astype(object)
    odd = {
        "has a code for no answer, read as missing": text[coded],
        "lies far from the fitted values, and is used as it is": text[~coded],
    }
    return _Read(column.mask(coded), odd, column.isna() | coded)


def _categories(column: pd.Series, variable: Variable, predictor: Predictor) -> _Read:
    seen = [label for label, rows in zip(variable.labels, variable.rows, strict=True) if rows]
    text = column[column.notna() & ~column.isin(seen)].astype(object)
    nearest = _nearest_codes(column, predictor, seen)
    near, values = text.isin(list(nearest)), column.copy()
    values[text.index[near]] = text[near].map(nearest).to_numpy()
    odd = {
        "has a new code, read as the nearest fitted one": text[near],
        "has an unseen category, scored as the average": text[~near],
    }
    return _Read(values, odd, ~values.isin(seen))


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
        if value not in seen
        and np.isfinite(code)
        and not no_answer.is_code(code, codes.min(), codes.max())
    }


def _refuse_other_codes(column: pd.Series, variable: Variable, odd: pd.Series, source: str) -> None:
    """Codes 1 and 2 in place of 0 and 1 show as a new value beside the lack of a common one."""
    counts = zip(variable.labels, variable.rows, strict=True)
    common = [label for label, rows in counts if rows >= COMMON * sum(variable.rows)]
    shifted = len(odd) >= COMMON * column.count() and not set(common) <= set(column.unique())
    coded = pd.to_numeric(odd, errors="coerce").notna().all()
    if len(odd) >= FEW_ODD and (shifted and coded or len(odd) > column.count() / 2):
        raise InputError(
            f"Many values of {quoted(variable.name)} in {source} are unlike those that the model "
            f"was fitted to ({listed(map(quoted, odd.unique()))}); use the same codes and units in "
            "both files."
        )


def _with_fitted_headers(table: HouseholdTable, choices: HouseholdChoices) -> HouseholdTable:
    """SPSS and Stata change the case of a header, and its spaces."""
    lacking = {*choices.levels, choices.area, choices.weight} - {*table.data, None}
    wanted = {words_of(name): str(name) for name in lacking}
    spare = (column for column in table.data if column not in choices.levels)
    names = {c: wanted.pop(words_of(c)) for c in spare if words_of(c) in wanted}
    codes = {names.get(column, column): found for column, found in table.codes.items()}
    return replace(table, data=table.data.rename(columns=names), codes=codes)


def score_households(
    analysis: HouseholdAnalysis, table: HouseholdTable, monitor: Monitor = SILENT
) -> Scores:
    """The table needs the predictors, under the same names and with the same codes or labels."""
    monitor.report(0, "Reading the columns.")
    choices, components = analysis.choices, analysis.study.spline.components
    table = _with_fitted_headers(table, choices)
    needed = [p for p in choices.predictors if p.column in components.coding.names]
    frame = pd.DataFrame(index=table.data.index)
    gaps, notes = np.zeros(len(frame), int), list(table.notes)
    odd = pd.Series("", frame.index, dtype=object)
    for variable, predictor in zip(components.coding.variables, needed, strict=True):
        name = variable.name
        column = labelled(table.column(name), predictor, table.codes.get(name))
        numeric = variable.level == NUMERIC
        read = _numbers(column, variable) if numeric else _categories(column, variable, predictor)
        text = pd.concat(read.odd.values())
        _refuse_other_codes(column, variable, text, table.source)
        notes += [
            f"In {len(own):,} of the rows, {quoted(name)} {kind}: "
            f"{listed(map(quoted, own.unique()))}."
            for kind, own in read.odd.items()
            if len(own)
        ]
        odd[text.index] += f"; {name}: " + text
        frame[name] = read.values
        gaps += read.unknown.to_numpy()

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
        areas = AreaRisk.of(
            table, str(choices.area), risks[rows], weight[rows] if weighted else None
        )
        areas = replace(areas, synthetic=analysis.synthetic or table.synthetic)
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
