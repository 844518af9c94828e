"""A first choice of roles, levels, orders and labels for a table of households."""

import re
from dataclasses import dataclass, replace

import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data import no_answer
from core.data.categories import NOMINAL, NUMERIC, ORDINAL
from core.data.household_order import natural_order
from core.data.household_places import ANY_AREA, DISTRICT, PROVINCE, SUBDISTRICT, VILLAGE
from core.data.households import Category, HouseholdChoices, HouseholdTable, Predictor, written
from core.data.labels import is_code_header
from core.data.suitability import words_of
from core.errors import InputError

# These are matched against a header's words, joined by single spaces.
_RESPONSE = re.compile(r"risk|r[ie]siko|stunt|status gizi|\b(outcome|response|target|krs)\b|^y$")
_AREA = [
    re.compile(rf"\b({words})\b")
    for words in (f"{ANY_AREA}|{SUBDISTRICT}", f"{DISTRICT}|{VILLAGE}", f"{PROVINCE}|region")
]
_WEIGHT = re.compile(
    r"(survey|sampl(e|ing)|design|household|hh) (weight|wt)|\b(penimbang|fwt|wgt)\b"
    r"|\bbobot\b(?! (lahir|badan|tubuh|bayi|anak|balita|ibu|kg|g|gr|gram)\b)"
    r"|^wt(mec|int)|^h?v 005$"
)
_CLUSTER = re.compile(r"\b(psu|cluster|klaster|blok sensus|sdmvpsu)\b|^h?v 0[02]1$")
_IDENTIFIER = re.compile(r"^(no|nomor|nr|seqn|serial|row)( (urut|kk|hp|rt|rw))?$|phone|telepon")
_BOOKKEEPING = re.compile(
    r"\b(survey|wave|strat(a|um)|lat(itude)?|lon(gitude)?|date|tanggal)\b|^(year|tahun|rt|rw)$"
    r"|\b(enumerator|interviewer|supervisor|pencacah|pewawancara|petugas)\b|\bid$"
)
_RANKED = re.compile(
    r"educ|pendidikan|welfare|sejahtera|wealth|income|quintile|[kq]uintil|de[cs]il|inde[xk]"
    r"|\b(level|tingkat|grade|score|skor|age|umur|usia|number|jumlah|size|children|rooms|parity)\b"
)
_AT_RISK = re.compile(
    r"y|yes|ya|true|at risk|high risk|ber[ie]siko|stunt(ed|ing)|pendek|positi(ve|f)"
)
_NEGATED = re.compile(r"\b(tidak|tdk|bukan|not|non?|bebas)\b")
_MOST_CODES = 12  # A column of whole numbers with more values than this is a measurement.


@dataclass(frozen=True)
class Offer:
    """The columns that each role may take."""

    responses: list[str]
    predictors: list[str]
    weights: list[str]
    identifiers: list[str]


def offer_columns(table: HouseholdTable) -> Offer:
    varied = [c for c in table.data if c not in table.counts or len(table.counts[c]) > 1]
    identifiers = [c for c in varied if _identifies(table, c)]
    usable = [c for c in varied if c not in identifiers]
    weights = [c for c in usable if is_numeric_dtype(table.data[c])]
    responses = [c for c in usable if c in table.counts]
    if not responses or len(usable) < 2:
        raise InputError(
            f"{table.source} needs a column of categories that says who is at risk, and at least "
            "one predictor beside it; check that it has one row for each household."
        )
    return Offer(responses, usable, weights, identifiers)


def _identifies(table: HouseholdTable, name: str) -> bool:
    column, counts = table.data[name].dropna(), table.counts.get(name)
    if counts is not None and len(counts) <= len(column) / 2:
        return False
    if not is_numeric_dtype(column) or is_code_header(name) or _IDENTIFIER.search(words_of(name)):
        return True
    crowded = column.max() - column.min() < 2 * len(column) or column.is_monotonic_increasing
    return bool(crowded and (column % 1 == 0).all() and column.nunique() >= 0.95 * len(column))


def propose_choices(table: HouseholdTable) -> HouseholdChoices:
    offer = offer_columns(table)

    def named(pattern: re.Pattern[str], columns: list[str]) -> list[str]:
        return [column for column in columns if pattern.search(words_of(column))]

    outcomes = named(_RESPONSE, offer.responses)
    clear = [c for c in outcomes + offer.responses if propose_at_risk(table, c)]
    worded = [c for c in clear if c in outcomes or not is_numeric_dtype(table.data[c])]
    response = next(iter([c for c in clear if c in outcomes] + outcomes + worded), None)
    response = response or offer.responses[-1]
    others = [c for c in table.data if c != response]
    # “Area type” with urban and rural describes a household, and does not place it.
    many = [c for c in others if c not in table.counts or len(table.counts[c]) > 3]
    places = [c for c in many if not re.search(r"floor|land|type|status", words_of(c))]
    areas = [c for p in _AREA for c in sorted(named(p, places), key=is_code_header, reverse=True)]
    weights, clusters = named(_WEIGHT, offer.weights), named(_CLUSTER, others)
    aside = {response, *outcomes, *areas, *weights, *clusters, *named(_BOOKKEEPING, others)}
    columns = [c for c in offer.predictors if c not in aside]
    twins = {_twin(table, column) for column in columns}
    return HouseholdChoices(
        response,
        propose_at_risk(table, response),
        propose_unknown(table, response),
        predictors=tuple(propose_predictor(table, c) for c in columns if c not in twins),
        area=next(iter(areas), None),
        weight=next(iter(weights), None),
        cluster=next((c for c in clusters if c in many), None),
    )


def weight_hints(offer: Offer, choices: HouseholdChoices) -> list[str]:
    """A bare “weight” may as well be a body's, so it is pointed out and not chosen."""
    return [
        f"If “{column}” says how many households each row stands for, choose it as the survey "
        "weight."
        for column in offer.weights
        if choices.weight is None and re.fullmatch(r"weights?|wt", words_of(column))
    ]


def propose_unknown(table: HouseholdTable, response: str) -> tuple[str, ...]:
    return tuple(no_answer.unanswered(table.counts[response].index))


def propose_at_risk(table: HouseholdTable, response: str) -> tuple[str, ...]:
    """Only where the values say so themselves: 1 and 2 could be either way round."""
    unknown = propose_unknown(table, response)
    values = [value for value in table.counts[response].index if value not in unknown]
    if _NEGATED.search(words_of(response)):
        return ()
    if set(values) == {"0", "1"}:
        return ("1",)
    found = tuple(value for value in values if _AT_RISK.fullmatch(value.casefold()))
    return found if len(values) == 2 and len(found) == 1 else ()


def propose_predictor(table: HouseholdTable, column: str) -> Predictor:
    """Nominal assumes least, so it stands unless the values or the header speak for an order."""
    gaps = _gaps(table, column)
    if column not in table.counts:
        return Predictor(column, NUMERIC, tuple(Category(gap, gap, missing=True) for gap in gaps))
    values, labels = [value for value in table.counts[column].index if value not in gaps], {}
    if isinstance(labelled := table.data[column].dtype, pd.CategoricalDtype):
        # A survey file's value labels come in the order of their codes.
        coded = written(pd.Series(labelled.categories)).tolist()
        places = {str(value).casefold(): place for place, value in enumerate(coded)}
        values.sort(key=lambda value: places[value.casefold()])
        ranked = labelled.ordered or natural_order(values) in (values, values[::-1])
        level = ORDINAL if ranked and len(values) > 2 else NOMINAL
    elif _is_coded(table, column):
        values.sort(key=float)
        level = ORDINAL if _RANKED.search(words_of(column)) and len(values) > 2 else NOMINAL
        if twin := _twin(table, column):
            labels = dict(_pairs(table, column, twin).to_numpy())
        elif is_numeric_dtype(table.data[column]) and (
            len(values) > _MOST_CODES or any(float(value) % 1 for value in values)
        ):
            level = NUMERIC
    else:
        order = natural_order(values)
        if len(values) == 2:  # Yes is compared with no, whichever is commoner.
            values.sort(key=lambda value: bool(_AT_RISK.fullmatch(value.casefold())))
        values, level = order or values, ORDINAL if order and len(order) > 2 else NOMINAL
    # Without an order, “don't know” does no harm as a category, and 9 may well mean “other”.
    missing, codes = () if level == NOMINAL else gaps, table.codes.get(column, {})
    found = (Category(v, labels.get(v, v), v in missing, codes.get(v, "")) for v in values + gaps)
    return Predictor(column, level, tuple(found))


def _gaps(table: HouseholdTable, column: str) -> list[str]:
    if column in table.counts:
        return no_answer.unanswered(table.counts[column].index)
    return [f"{code:.15g}" for code in no_answer.codes_among(table.data[column])]


def possible_levels(table: HouseholdTable, column: str) -> list[str]:
    few, numbers = column in table.counts, is_numeric_dtype(table.data[column])
    return [NOMINAL, ORDINAL] * few + [NUMERIC] * numbers


def _is_coded(table: HouseholdTable, column: str) -> bool:
    values = table.counts[column].index.astype("str")
    return bool(pd.to_numeric(values, errors="coerce").notna().all())


def _pairs(table: HouseholdTable, *columns: str) -> pd.DataFrame:
    return table.data[list(columns)].drop_duplicates().apply(written).dropna().drop_duplicates()


def _twin(table: HouseholdTable, column: str) -> str | None:
    """The column that spells out this one's codes, as “water” may for “water code”."""
    if column not in table.counts or not _is_coded(table, column):
        return None
    sizes = table.counts[column].tolist()
    alike = (c for c, n in table.counts.items() if n.tolist() == sizes and not _is_coded(table, c))
    return next((c for c in alike if len(_pairs(table, column, c)) == len(sizes)), None)


def with_response(choices: HouseholdChoices, table: HouseholdTable, name: str) -> HouseholdChoices:
    """Another response, with a first guess at what its values mean."""
    return replace(
        choices,
        response=name,
        at_risk=propose_at_risk(table, name),
        unknown=propose_unknown(table, name),
        predictors=tuple(p for p in choices.predictors if p.column != name),
        weight=None if choices.weight == name else choices.weight,
    )


def carried_over(
    choices: HouseholdChoices, old: HouseholdTable, new: HouseholdTable
) -> HouseholdChoices:
    """A corrected file keeps the choices made for the last; any other gets a first guess."""
    if list(old.data) != list(new.data) or offer_columns(old) != offer_columns(new):
        return propose_choices(new)

    def same(column: str) -> bool:
        before, after = (set(t.counts.get(column, pd.Series()).index) for t in (old, new))
        return before == after and _gaps(old, column) == _gaps(new, column)

    if choices.response and not same(choices.response):
        choices = with_response(choices, new, choices.response)
    kept = (p if same(p.column) else propose_predictor(new, p.column) for p in choices.predictors)
    return replace(choices, predictors=tuple(kept))


def with_gaps(predictor: Predictor, typed: list[str]) -> Predictor:
    """A numeric predictor in which these numbers mean no answer."""
    if pd.to_numeric(pd.Series(typed, dtype="str"), errors="coerce").isna().any():
        raise InputError("A code for no answer must be a number, such as 99 or 99.9.")
    return replace(predictor, categories=tuple(Category(v, v, missing=True) for v in typed))


def moved(predictor: Predictor, value: str, place: int) -> Predictor:
    """The predictor with one category at this place, counted from 0."""
    rest = [category for category in predictor.categories if category.value != value]
    rest[place:place] = [category for category in predictor.categories if category.value == value]
    return replace(predictor, categories=tuple(rest))
