"""A first guess at the columns on which two files match."""

from __future__ import annotations

import re
from dataclasses import replace

import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.dataset import attributes
from core.data.keys import bare, is_running_number, key_texts, level, place_texts
from core.data.labels import is_code_header, name_column, word_columns
from core.data.match_plan import MatchPlan
from core.data.pairing import CITY_OR_REGENCY, SEPARATOR, SEVERAL_POLYGONS, pair, places

_PAIRS_TRIED = 4
_LEAST_SHARED = 0.05  # Fewer keys in common are namesakes, like a province and its capital.
_PARENT_HEADER = re.compile(r"prov|kab|kec|state|district|region|county|parent", re.I)

Key = tuple[str, str | None]  # A column, and the part of it that names the area.


def propose_plan(
    table: pd.DataFrame, other: pd.DataFrame, name: str | None = None, table_key: str | None = None
) -> MatchPlan | None:
    """The plan that reaches the most rows, with codes before names; None if no columns agree."""
    other = attributes(other)
    ours, theirs = _candidates(table[[table_key]] if table_key else table), _candidates(other)
    shared = {(a, b): len(ours[a] & theirs[b]) for a in ours for b in theirs}
    words = word_columns(table)

    def is_plausible(a: Key, b: Key) -> bool:
        left, right = table[a[0]], other[b[0]]
        if a[0].casefold() == b[0].casefold() and is_code_header(a[0]):
            return True
        # Counts, ranks and row numbers meet by chance.
        by_chance = is_numeric_dtype(left) and (shared[a, b] <= len(table) / 2 or left.min() < 10)
        return not (by_chance or is_running_number(left) or _is_row_count(right))

    def reach(plan: MatchPlan) -> tuple[float, bool]:
        # Disputed codes count, so that the user hears of them, as do areas that come in pieces.
        pairing = pair(table, other, plan)
        pieces = list(pairing.reasons.values()).count(SEVERAL_POLYGONS)
        if pieces and plan.table_name:  # Polygons with names of their own are no pieces.
            pieces *= other.groupby(plan.other_key)[plan.other_name].nunique().median() < 2
        undecided = list(pairing.reasons.values()).count(CITY_OR_REGENCY)
        rows = len(pairing.found) + len(pairing.disputed) + 0.9 * pieces + 0.5 * undecided
        return rows, plan.table_key not in words

    enough = _LEAST_SHARED * min(len(table), len(other))
    ranked = sorted((k for k in shared if shared[k] >= max(enough, 1)), key=lambda k: -shared[k])
    tried = [keys for keys in ranked if is_plausible(*keys)][:_PAIRS_TRIED]
    plans = [
        _completed(table, other, MatchPlan(a[0], b[0], table_part=a[1], other_part=b[1]), name)
        for a, b in tried
        if shared[a, b] >= shared[tried[0]] / 10
    ]
    reached = {plan: reach(plan) for plan in plans}
    return max((p for p in plans if reached[p][0]), key=reached.__getitem__, default=None)


def plan_for(
    table: pd.DataFrame,
    other: pd.DataFrame,
    table_key: str,
    other_key: str,
    name: str | None = None,
) -> MatchPlan:
    """The plan for two chosen keys, with the names that check them or the parents they need."""
    other = attributes(other)
    ours, theirs = _keys(table, table_key), _keys(other, other_key)
    a, b = max(((a, b) for a in ours for b in theirs), key=lambda k: len(ours[k[0]] & theirs[k[1]]))
    plan = MatchPlan(table_key, other_key, table_part=a[1], other_part=b[1])
    return _completed(table, other, plan, name)


def _is_row_count(column: pd.Series) -> bool:
    return is_running_number(column) and pd.to_numeric(column, errors="coerce").diff().min() == 1


def _candidates(frame: pd.DataFrame) -> dict[Key, set[str]]:
    return {
        key: values
        for name, column in frame.items()
        if not is_numeric_dtype(column)
        or is_code_header(str(name))
        or (column.dropna().astype(float) % 1 == 0).all()
        for key, values in _keys(frame, str(name)).items()
    }


def _keys(frame: pd.DataFrame, column: str) -> dict[Key, set[str]]:
    keys: dict[Key, set[str]] = {(column, None): set(_bare(frame[column])) - {""}}
    head = key_texts(frame[column].head(1000)).tolist()
    if (
        word_columns(frame[[column]])
        and sum(bool(SEPARATOR.search(t)) for t in head) > len(head) / 2
    ):
        for part in ("last", "first"):
            found = places(frame, column, None, None, part)
            keys[column, part] = {bare(place.key) for place in found} - {""}
    return keys


def _bare(column: pd.Series) -> list[str]:
    return list(map(bare, place_texts(column).tolist()))


def _completed(
    table: pd.DataFrame, other: pd.DataFrame, plan: MatchPlan, name: str | None
) -> MatchPlan:
    if word_columns(table[[plan.table_key]]):
        plan = _with_parents(table, other, plan)
        if not is_code_header(plan.table_key):
            return plan
    return _with_names(table, other, plan, name)


def _with_names(
    table: pd.DataFrame, other: pd.DataFrame, plan: MatchPlan, name: str | None
) -> MatchPlan:
    """Code systems reuse each other's numbers, and only the names can show it."""
    table, other = table.drop(columns=plan.table_key), other.drop(columns=plan.other_key)
    name = name if name in word_columns(table) else name_column(table)
    fallback = name_column(other)
    if name is None or fallback is None:
        return replace(plan, other_name=fallback)  # It shows the user where each code leads.
    ours = set(_bare(table[name])) - {""}
    shared = {column: len(ours & set(_bare(other[column]))) for column in word_columns(other)}
    best = max(shared, key=lambda column: (shared[column], column == fallback))
    if not shared[best] and min(len(ours) / len(table), other[best].nunique() / len(other)) <= 0.5:
        return plan  # Categories, such as urban and rural, are not names.
    return replace(plan, table_name=name, other_name=best)


def _with_parents(table: pd.DataFrame, other: pd.DataFrame, plan: MatchPlan) -> MatchPlan:
    """The smallest parents that both files know."""
    keys, ours = _parents(table, plan.table_key, plan.table_part)
    their_keys, theirs = _parents(other, plan.other_key, plan.other_part)
    known = set(their_keys)
    named = max(sum(key in known for key in keys), 1)
    words = [None, *word_columns(table)]
    their_words = word_columns(other)
    merits = {}
    for b, right in theirs.items():
        within, values = set(zip(right, their_keys, strict=True)), set(right) - {""}
        for a, left in ours.items():
            agree = sum(p in within for p in zip(left, keys, strict=True) if p[0]) / named
            if a not in words:
                if agree > 0.9 and len(values) < len(other):
                    merits[a, b] = (1, float(len(values)))
            elif agree > 0.5:
                merits[a, b] = (2, len(values) + agree)
            elif sum(parent in values for parent in left) >= len(left) / 2 or (
                b in their_words and _one_level(a, b)
            ):
                merits[a, b] = (0, agree)
    a, b = max(merits, key=merits.__getitem__, default=(None, None))
    return replace(plan, table_parent=a, other_parent=b)


def _one_level(ours: str | None, theirs: str | None) -> bool:
    """Whether two headers name the same kind of parent."""
    if not (ours and theirs and _PARENT_HEADER.search(ours)):
        return False
    return ours.casefold() == theirs.casefold() or "" != level("", ours) == level("", theirs)


def _parents(
    frame: pd.DataFrame, key: str, part: str | None
) -> tuple[list[str], dict[str | None, list[str]]]:
    """The keys, and the columns that may hold their parents; None is the rest of the key."""
    found = places(frame, key, None, None, part)
    keys = [bare(place.key) for place in found]
    words = word_columns(frame)
    parents: dict[str | None, list[str]] = {None: [bare(p.parent) for p in found]} if part else {}
    parents |= {c: _bare(frame[c]) for c in frame if c != key and (c in words or is_code_header(c))}
    return keys, {column: values for column, values in parents.items() if values != keys}
