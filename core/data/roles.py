"""Preselect the role of each column, and check the user's own choice."""

import re

import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.categories import RARE, categories, category_columns
from core.data.counts import count_columns
from core.data.dataset import MAX_RESPONSES, Roles, most_categories
from core.data.labels import is_code_header, name_column, row_labels
from core.data.reading import listed, quoted
from core.data.suitability import (
    OUTCOMES,
    is_head_count,
    is_no_measure,
    numeric_columns,
    unsuitable_predictors,
    words_of,
)
from core.errors import InputError

# These are matched against a header's words, joined by single spaces.
_SECOND_BEST = re.compile(r"sever|sangat|buruk|jumlah|jml|number|count|\bn\b")
_NOT_UNDERNOURISHED = re.compile(
    r"\b(tinggi(?! badan)|lebih|normal|baik|obes\w*|outlier|overweight|tall|tidak|not)\b"
)
_PLACE_OR_PERIOD = re.compile(
    r"\b(prov|kab|kec|wadm|nm|adm)|\b(name|nama|state|region|regency|county|country|(sub)?district"
    r"|division|zone|kota|wilayah|puskesmas|year|tahun|month|bulan|periode?|semester|source|sumber"
    r"|notes?|keterangan)\b"
)
_KIND_OF_PLACE = re.compile(r"\b(type|kind|status|tipe|jenis|klasifikasi|desa kota|kota desa)\b")
_FEW_CATEGORIES = 5


def propose_roles(table: pd.DataFrame) -> Roles:
    """A first choice of roles, from the columns' headers and values."""
    name = name_column(table)
    codes = [c for c in table if is_code_header(c) and table[c].dropna().is_unique]
    key = max(codes, key=lambda column: table[column].count(), default=name)
    numbers = [c for c in numeric_columns(table) if c != key and not is_head_count(table[c])]
    measures = [c for c in numbers if not is_no_measure(table[c])]
    responses = _propose_responses(table, measures)
    traits = [c for c in category_columns(table) if c not in (key, name) and _is_trait(table[c])]
    unsuitable = unsuitable_predictors(table, responses)
    predictors = [c for c in measures + traits if c not in responses and c not in unsuitable]
    return Roles(key, name, responses, tuple(predictors))


def _is_trait(column: pd.Series) -> bool:
    """A few well-filled categories that describe an area, rather than say where it lies."""
    words, text = words_of(column.name), categories(column).dropna()
    counts = text.value_counts()
    # Whatever its header, a parent area shows as one unbroken run of rows for each value.
    in_blocks = (text != text.shift()).sum() == len(counts) > 2
    parent = _PLACE_OR_PERIOD.search(words) or is_code_header(str(column.name)) or in_blocks
    describes = _KIND_OF_PLACE.search(words) or not parent
    return bool(describes and len(counts) <= _FEW_CATEGORIES and counts.min() >= RARE)


def _propose_responses(table: pd.DataFrame, measures: list[str]) -> tuple[str, ...]:
    """Stunting and wasting, as rates if there is a choice; or y1, y2; or else the first measure."""

    counts = count_columns(table)

    def drawbacks(column: str) -> tuple[bool, ...]:
        return (
            bool(_NOT_UNDERNOURISHED.search(words_of(column))),
            column in counts,
            column not in counts and table[column].max() > 100,
            bool(_SECOND_BEST.search(words_of(column))),
        )

    named = [[c for c in measures if outcome.search(words_of(c))] for outcome in OUTCOMES]
    chosen = [min(columns, key=drawbacks) for columns in named if columns]
    lettered = [c for c in measures if re.fullmatch(r"y( \d)?", words_of(c))]
    return tuple(dict.fromkeys(chosen or lettered[:MAX_RESPONSES] or measures[:1]))


def check_roles(table: pd.DataFrame, roles: Roles) -> None:
    """Raise `InputError` unless the roles can be used."""
    model = roles.needed_columns
    if absent := [c for c in (roles.key, roles.name, *model) if c is not None and c not in table]:
        raise InputError(f"The table has no column {listed(map(quoted, absent))}; choose another.")
    if not 1 <= len(roles.responses) <= MAX_RESPONSES:
        raise InputError(f"Choose from 1 to {MAX_RESPONSES} responses, such as stunting.")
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
