"""A table of families or persons, the analyst's choices about it, and the rows that they select."""

from __future__ import annotations

import gzip
import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.categories import NOMINAL, NUMERIC, ORDINAL, categories
from core.data.dataset import MAX_CATEGORIES
from core.data.reading import Reading, listed, quoted
from core.data.tables import read_table
from core.errors import InputError
from core.locations import ASSETS

SAMPLE = ASSETS / "sample" / "synthetic_families.csv.gz"
_HEAVY_SHARE, _HEAVY_TIMES = 0.05, 100  # of all the weight, and of the median


@dataclass(frozen=True)
class Category:
    """Categories with one label are merged. A `missing` one, such as 99, counts as a gap."""

    value: str
    label: str
    missing: bool = False
    code: str = ""  # behind a value that is an SPSS or Stata label


@dataclass(frozen=True)
class Predictor:
    """For an ordinal predictor, `categories` run from lowest to highest."""

    column: str
    level: str
    categories: tuple[Category, ...] = ()
    reference: str | None = None  # the label that odds ratios compare the others with

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(c.label for c in self.categories if not c.missing))


@dataclass(frozen=True)
class HouseholdChoices:
    """All that a household analysis depends on, besides the table.

    `at_risk` and `unknown` are values of the response; every other value means not at risk.
    """

    response: str | None = None
    at_risk: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    predictors: tuple[Predictor, ...] = ()
    area: str | None = None
    weight: str | None = None
    cluster: str | None = None
    drop_incomplete: bool = False
    n_components: int | None = None
    n_knots: int | None = None
    seed: int = 0

    @property
    def levels(self) -> dict[str, str]:
        return {predictor.column: predictor.level for predictor in self.predictors}

    @property
    def references(self) -> dict[str, str]:
        return {p.column: p.reference for p in self.predictors if p.reference is not None}


@dataclass(frozen=True, eq=False)
class HouseholdTable:
    """Treat `data` as read-only: everything derived from it is computed once."""

    data: pd.DataFrame
    source: str
    notes: tuple[str, ...] = ()
    codes: dict[str, dict[str, str]] = field(default_factory=dict)  # as in `Reading`

    @classmethod
    def of(cls, reading: Reading[pd.DataFrame]) -> HouseholdTable:
        return cls(reading.data, reading.source, reading.notes, reading.codes)

    @cached_property
    def synthetic(self) -> bool:
        """The sample stays synthetic when it is uploaded, until most of its rows are replaced."""
        first = self.data.iloc[:, 0].astype("str")
        return bool(first.str.startswith("SYNTHETIC-").mean() > 0.5)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.source, list(self.data))).encode())
        digest.update(pd.util.hash_pandas_object(self.data, index=False).to_numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def counts(self) -> dict[str, pd.Series]:
        """For each column of few values, the rows in each of its categories."""
        # Several spellings may stand for each category.
        few = (c for _, c in self.data.items() if c.head(2000).nunique() <= 4 * MAX_CATEGORIES)
        counts = {str(column.name): written(column).value_counts() for column in few}
        return {name: found for name, found in counts.items() if len(found) <= MAX_CATEGORIES}

    def column(self, name: str) -> pd.Series:
        if name not in self.data:
            raise InputError(
                f"The column {quoted(name)} is absent or empty in {self.source}, and the model "
                "needs it; give it that name, and a value in at least one row."
            )
        return self.data[name]


def family_template() -> bytes:
    return gzip.decompress(SAMPLE.read_bytes())


def load_families() -> HouseholdTable:
    """The synthetic sample, which `assets/sample/make_families.py` makes."""
    return HouseholdTable(read_table(io.BytesIO(family_template())).data, SAMPLE.stem)


def written(column: pd.Series) -> pd.Series:
    """Any column as categories of text."""
    if not is_numeric_dtype(column):
        return categories(column).astype("category")
    codes, distinct = pd.factorize(column)
    return _renamed(codes, [f"{float(value):.15g}" for value in distinct], [], column)


def _renamed(codes: np.ndarray, names: list, order: list[str], like: pd.Series) -> pd.Series:
    """Each code under its name, or missing for None. Names beyond `order` follow it."""
    known = pd.Index(dict.fromkeys([*order, *(n for n in names if n is not None)]), dtype="str")
    places = np.append(known.get_indexer(pd.Index(names, dtype="str")), -1)
    return pd.Series(pd.Categorical.from_codes(places[codes], known), like.index, name=like.name)


def _key(value: str) -> str:
    """What two files agree on: neither case, spaces nor a code's leading zeros."""
    text = " ".join(value.split()).casefold()
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def labelled(
    column: pd.Series, predictor: Predictor, codes: Mapping[str, str] | None = None
) -> pd.Series:
    """A predictor as the model reads it. Values that it does not list come last, as written.

    `codes` stand behind the column's labels, and serve where the predictor lists only codes.
    """
    if predictor.level == NUMERIC:
        if not is_numeric_dtype(column) and column.notna().any():
            raise InputError(
                f"{quoted(predictor.column)} is numeric in the model but holds text, such as "
                f"{quoted(str(column.dropna().iloc[0]))}; correct it, or give it another level."
            )
        gaps = pd.to_numeric([c.value for c in predictor.categories if c.missing], errors="coerce")
        return column.astype(float).mask(column.isin(gaps))
    text = written(column)
    meanings = {c: None if c.missing else c.label for c in predictor.categories}
    values = {_key(c.value): meaning for c, meaning in meanings.items()}
    names = {_key(text): values[_key(c)] for text, c in (codes or {}).items() if _key(c) in values}
    names |= {_key(c.code): meaning for c, meaning in meanings.items() if c.code}
    names |= {_key(label): label for label in predictor.labels} | values
    read = [names.get(_key(value), value) for value in text.cat.categories]
    return _renamed(text.cat.codes.to_numpy(), read, predictor.labels, column).cat.as_ordered()


def predictor_frame(table: HouseholdTable, choices: HouseholdChoices) -> pd.DataFrame:
    return pd.DataFrame({p.column: labelled(table.column(p.column), p) for p in choices.predictors})


def survey_weights(table: HouseholdTable, name: str) -> pd.Series:
    """Each row's weight, NaN where it is missing or zero."""
    column = table.column(name)
    if not is_numeric_dtype(column) or (column < 0).any():
        raise InputError(
            f"{quoted(name)} holds text or numbers below zero, so it cannot be a weight; correct "
            "it, or choose another."
        )
    weights = column.astype(float).where(column > 0)
    if weights.max() > max(_HEAVY_SHARE * weights.sum(), _HEAVY_TIMES * weights.median()):
        raise InputError(
            f"One row has {weights.max():,.12g} in {quoted(name)}, which is "
            f"{weights.max() / weights.sum():.0%} of all the weight, so it would decide the "
            "results alone; correct that value, or choose no weight."
        )
    return weights


def check_choices(table: HouseholdTable, choices: HouseholdChoices) -> None:
    """Raise `InputError` for what can be told without reading the rows."""
    if choices.response is None:
        raise InputError("Choose the response: the column that says who is at risk.")
    response = quoted(str(table.column(choices.response).name))
    if choices.response not in table.counts:
        raise InputError(
            f"{response} has more than {MAX_CATEGORIES} values; choose a column of categories, "
            "such as yes and no, as the response."
        )
    values = {_key(value) for value in table.counts[choices.response].index}
    if not choices.at_risk:
        raise InputError(f"Choose which values of {response} mean at risk.")
    if absent := [quoted(v) for v in choices.at_risk + choices.unknown if _key(v) not in values]:
        raise InputError(f"{response} has no value {listed(absent)}; choose among its own values.")
    if values <= set(map(_key, choices.at_risk + choices.unknown)):
        raise InputError(f"Leave at least one value of {response} to mean not at risk.")
    if not choices.predictors:
        raise InputError("Choose at least one predictor, such as the source of drinking water.")
    columns = [choices.response, *(p.column for p in choices.predictors), choices.weight]
    for name in filter(None, [*columns, choices.area, choices.cluster]):
        table.column(name)
        if columns.count(name) > 1:
            raise InputError(f"{quoted(name)} has two roles; remove it from one of them.")


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows to model, indexed like the table, and a sentence on each kind left out."""

    frame: pd.DataFrame
    y: np.ndarray
    weight: np.ndarray | None
    groups: np.ndarray | None
    notes: tuple[str, ...]


def select_rows(table: HouseholdTable, choices: HouseholdChoices) -> Selection:
    check_choices(table, choices)
    frame, name = predictor_frame(table, choices), str(choices.response)
    for p in choices.predictors:
        if p.level == ORDINAL and (extra := list(frame[p.column].cat.categories[len(p.labels) :])):
            raise InputError(
                f"{quoted(p.column)} is ordinal, but its order lacks {listed(map(quoted, extra))}; "
                "place every category, or make it nominal."
            )
    meanings = [Category(value, "", missing=True) for value in choices.unknown]
    meanings += [Category(value, choices.at_risk[0]) for value in choices.at_risk]
    response = labelled(table.data[name], Predictor(name, NOMINAL, tuple(meanings)))
    weight = survey_weights(table, choices.weight) if choices.weight else None
    groups = written(table.data[choices.cluster]) if choices.cluster else None

    lacking = {"Rows whose response is not known are left out ({:,}).": response.isna()}
    if weight is not None:
        lacking["Rows whose weight is missing or zero are left out ({:,})."] = weight.isna()
    if groups is not None:
        lacking["Rows without a sampling cluster are left out ({:,})."] = groups.isna()
    if choices.drop_incomplete:
        lacking["Rows with a gap in a predictor are left out ({:,})."] = frame.isna().any(axis=1)
    kept, notes = np.ones(len(frame), bool), []
    for sentence, lacks in lacking.items():
        if count := int(lacks[kept].sum()):
            notes.append(sentence.format(count))
        kept &= ~lacks.to_numpy()
    for p in choices.predictors:
        if count := int((frame[p.column].isna() & table.data[p.column].notna()).sum()):
            gaps = " or ".join(quoted(c.value) for c in p.categories if c.missing)
            notes.append(f"In {quoted(p.column)}, {gaps} is read as no answer ({count:,} rows).")
    if not kept.any():
        raise InputError(f"No row is left to model, so change the choices. {' '.join(notes)}")
    return Selection(
        frame[kept],
        (response == choices.at_risk[0]).to_numpy()[kept],
        None if weight is None else weight.to_numpy()[kept],
        None if groups is None else groups.cat.codes.to_numpy()[kept],
        tuple(notes),
    )
