"""Preselect the role of each column, and check the user's own choice."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.dataset import MAX_RESPONSES, Roles, most_categories
from core.data.keys import is_running_number
from core.data.labels import header_words, is_code_header, name_column, row_labels
from core.data.reading import listed, quoted
from core.errors import InputError

# These are matched against a header's words, joined by single spaces.
_OUTCOMES = (
    re.compile(r"stunt|\bpendek\b|\b[tp]b u\b|height for age"),
    re.compile(r"wast(ing|ed)|\bkurus\b|\bbb [tp]b\b|weight for height|gizi (kurang|buruk)"),
)
_UNDERWEIGHT = re.compile(r"under ?weight|\bbb (u|kurang)\b|berat badan kurang|weight for age")
_OF_ADULTS = re.compile(r"\b(wom[ae]n|mothers?|maternal|men|adults?|ibu|bumil|wus)\b")
_SECOND_BEST = re.compile(r"sever|sangat|buruk|jumlah|jml|number|count|\bn\b")
_BOOKKEEPING = re.compile(
    r"(no|nomor|nr|year|tahun|lat|latitude|lon|long|longitude)|.*\b(rank|ranking|peringkat)\b.*"
)
_RESTATES = 0.8  # The share of a column's variance that the responses explain.
_MOSTLY_PRESENT = 0.8


def numeric_columns(table: pd.DataFrame) -> list[str]:
    return [column for column in table if is_numeric_dtype(table[column])]


def propose_roles(table: pd.DataFrame, key: str | None = None) -> Roles:
    """A first choice of roles. `key` is the column that joins the boundaries, if that is known."""
    name = name_column(table)
    codes = [c for c in table if is_code_header(c) and table[c].dropna().is_unique]
    key = key or max(codes, key=lambda column: table[column].count(), default=name)
    measures = [c for c in numeric_columns(table) if c != key and not _is_no_measure(table[c])]
    responses = _propose_responses(table, measures)
    unsuitable = unsuitable_predictors(table, responses)
    predictors = [c for c in measures if c not in responses and c not in unsuitable]
    return Roles(key, name, responses, tuple(predictors))


def _words(column: str) -> str:
    return " ".join(header_words(column))


def _is_no_measure(column: pd.Series) -> bool:
    name = str(column.name)
    counts_rows = is_running_number(column) and column.is_monotonic_increasing
    return bool(column.nunique() < 2 or counts_rows or _BOOKKEEPING.fullmatch(_words(name)))


def _propose_responses(table: pd.DataFrame, measures: list[str]) -> tuple[str, ...]:
    """Stunting and wasting, as rates if there is a choice; or y1, y2; or else the first measure."""

    def drawbacks(column: str) -> tuple[bool, bool]:
        return table[column].max() > 100, bool(_SECOND_BEST.search(_words(column)))

    named = [[c for c in measures if outcome.search(_words(c))] for outcome in _OUTCOMES]
    chosen = [min(columns, key=drawbacks) for columns in named if columns]
    lettered = [c for c in measures if re.fullmatch(r"y( \d)?", _words(c))]
    return tuple(dict.fromkeys(chosen or lettered[:MAX_RESPONSES] or measures[:1]))


def unsuitable_predictors(table: pd.DataFrame, responses: tuple[str, ...]) -> dict[str, str]:
    """The numeric columns that would make poor predictors, each with a sentence that says why."""
    outcomes = [_UNDERWEIGHT, *_OUTCOMES]
    about_growth = any(o.search(_words(response)) for o in outcomes for response in responses)
    reasons = {}
    for column in numeric_columns(table):
        words, values = _words(column), table[column]
        if column in responses:
            continue
        named = any(o.search(words) for o in outcomes) and not _OF_ADULTS.search(words)
        if values.nunique() < 2:
            reason = "{column} has the same value in every row, so it can explain nothing."
        elif _is_no_measure(values):
            reason = "{column} looks like a row number, rank, year or position, not a measurement."
        elif about_growth and named or _explained(table, column, responses) > _RESTATES:
            reason = "{column} nearly restates a response, so it would hide the other predictors."
        elif values.notna().mean() < _MOSTLY_PRESENT:
            reason = "{column} is missing in many rows, all of which the model would leave out."
        else:
            continue
        reasons[column] = reason.format(column=quoted(column))
    return reasons


def _explained(table: pd.DataFrame, column: str, responses: tuple[str, ...]) -> float:
    """R² of a column on the responses; 0 with too few rows to tell it from chance."""
    values = table[[column, *responses]].dropna().to_numpy(dtype=float)
    if len(values) < 10 or np.ptp(values[:, 0]) == 0:
        return 0.0
    values = values - values.mean(axis=0)
    target, basis = values[:, 0], values[:, 1:]
    residual = target - basis @ np.linalg.lstsq(basis, target)[0]
    return float(1 - residual @ residual / (target @ target))


def check_roles(table: pd.DataFrame, roles: Roles) -> None:
    """Raise `InputError` unless the roles can be used."""
    model = roles.needed_columns
    if absent := [c for c in (roles.key, roles.name, *model) if c is not None and c not in table]:
        raise InputError(f"The table has no column {listed(map(quoted, absent))}; choose another.")
    if not 1 <= len(roles.responses) <= MAX_RESPONSES:
        raise InputError(f"Choose from 1 to {MAX_RESPONSES} responses, such as stunting.")
    if not roles.predictors:
        raise InputError("Choose at least one predictor, such as the coverage of immunisation.")
    for column in model:
        if model.count(column) > 1 or column == roles.key:
            raise InputError(f"{quoted(column)} has two roles; remove it from one of them.")
        if column not in roles.predictors and not is_numeric_dtype(table[column]):
            raise InputError(f"{quoted(column)} holds text; choose a column of numbers instead.")
    complete = table[model].dropna()
    if roles.weight:
        _check_weight(table, roles.weight, roles)
        complete = complete[complete[roles.weight] > 0]
    if complete.empty:
        emptiest = quoted(table[model].count().idxmin())
        raise InputError(
            f"No row has a value in every chosen column; remove those with many gaps, such as "
            f"{emptiest}."
        )
    for column in roles.responses:
        if complete[column].nunique() < 2:
            raise InputError(
                f"{quoted(column)} has the same value in every usable row; choose another response."
            )
    most = most_categories(len(complete))
    for column in roles.predictors:
        if not is_numeric_dtype(table[column]) and (count := complete[column].nunique()) > most:
            raise InputError(
                f"{quoted(column)} has {count:,} categories, and {len(complete):,} usable rows "
                f"allow at most {most}; merge some, or remove it from the predictors."
            )


def _check_weight(table: pd.DataFrame, weight: str, roles: Roles) -> None:
    if (negative := table[weight] < 0).any():
        areas = listed(row_labels(table, roles.name, roles.key)[negative])
        raise InputError(
            f"A weight cannot be negative, so correct {quoted(weight)} or choose another weight; "
            f"it is below zero for {areas}."
        )
    if not (table[weight] > 0).any():
        raise InputError(f"{quoted(weight)} is above zero in no row; choose another weight.")
