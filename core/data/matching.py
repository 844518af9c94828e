"""Put each row of a table on its polygon, or say why not. A doubtful row stays off the map."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.dataset import attributes, polygon_labels
from core.data.keys import folded, is_running_number
from core.data.labels import as_text, is_code_header, name_column, word_columns
from core.data.reading import quoted
from core.errors import InputError

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

_PAIRS_TRIED = 6
_LEAST_SHARED = 0.05  # Fewer keys in common are namesakes, like a province and its capital.


@dataclass(frozen=True)
class KeyPair:
    """The column of the table and the column of the boundaries that are compared."""

    table: str
    boundaries: str


@dataclass(frozen=True, eq=False)
class Join:
    """A table joined to boundaries. The reports on rows are indexed like the table.

    Attributes
    ----------
    boundaries : the polygons, with those that share a code merged into one area.
    polygon : (rows,) position of each row's polygon in `boundaries`, or -1.
    unmatched_rows : the key of each row without a polygon, and the reason.
    unmatched_polygons : the name and key of each polygon without a row.
    renamed : rows joined by code whose polygon goes by another name.
    """

    boundaries: GeoDataFrame
    polygon: np.ndarray
    unmatched_rows: pd.DataFrame
    unmatched_polygons: pd.DataFrame
    renamed: pd.DataFrame
    notes: tuple[str, ...]


def propose_keys(
    table: pd.DataFrame, boundaries: GeoDataFrame, name: str | None = None
) -> KeyPair | None:
    """The pair of columns that places the most rows, with codes before names; None if none does."""
    polygons = attributes(boundaries)
    ours, theirs = _candidates(table), _candidates(polygons)
    shared = {KeyPair(a, b): len(ours[a] & theirs[b]) for a in ours for b in theirs}
    words = word_columns(table)

    def is_plausible(pair: KeyPair) -> bool:
        left, right = table[pair.table], polygons[pair.boundaries]
        if pair.table.casefold() == pair.boundaries.casefold() and is_code_header(pair.table):
            return True
        # Counts, ranks and row numbers meet by chance.
        by_chance = is_numeric_dtype(left) and (shared[pair] <= len(table) / 2 or left.min() < 10)
        return not (by_chance or is_running_number(left) or _is_row_count(right))

    def placed(pair: KeyPair) -> tuple[int, bool]:
        polygon = _match(table, _areas(polygons, pair.boundaries)[0], pair, name).polygon
        return int((polygon >= 0).sum()), pair.table not in words

    enough = _LEAST_SHARED * min(len(table), len(polygons))
    ranked = sorted((p for p in shared if shared[p] >= enough), key=lambda pair: -shared[pair])
    return max(list(filter(is_plausible, ranked))[:_PAIRS_TRIED], key=placed, default=None)


def _is_row_count(column: pd.Series) -> bool:
    return is_running_number(column) and pd.to_numeric(column, errors="coerce").diff().min() == 1


def _candidates(frame: pd.DataFrame) -> dict[str, set[str]]:
    return {
        str(name): set(folded(column).dropna())
        for name, column in frame.items()
        if not is_numeric_dtype(column)
        or is_code_header(str(name))
        or (column.dropna().astype(float) % 1 == 0).all()
    }


def join(
    table: pd.DataFrame, boundaries: GeoDataFrame, keys: KeyPair, name: str | None = None
) -> Join:
    """Join on `keys`. The table's column of names, if any, is a check on a join by code."""
    if keys.table not in table or keys.boundaries not in attributes(boundaries):
        raise InputError("A key column is not in its file; choose the two key columns again.")
    areas, area_of = _areas(attributes(boundaries), keys.boundaries)
    notes = []
    if len(areas) < len(boundaries):
        notes.append(
            f"Polygons that share a value of {quoted(keys.boundaries)} were merged, which turned "
            f"{len(boundaries):,} polygons into {len(areas):,} areas."
        )
        shapes = boundaries[[boundaries.geometry.name]].dissolve(area_of).reset_index(drop=True)
        boundaries = shapes.join(areas)
    match = _match(table, areas, keys, name)
    free = ~np.isin(np.arange(len(areas)), match.polygon)
    rows = pd.DataFrame({"Key": as_text(table[keys.table]), "Reason": match.reason})
    polygons = pd.DataFrame(
        {"Polygon": polygon_labels(boundaries), "Key": as_text(areas[keys.boundaries])}
    )
    renamed = pd.DataFrame({"Key": rows["Key"], "Name in the boundaries": match.other_name})
    return Join(
        boundaries,
        match.polygon,
        rows[match.polygon < 0],
        polygons[free],
        renamed[match.polygon >= 0].dropna(),
        tuple(notes),
    )


def _areas(polygons: pd.DataFrame, key: str) -> tuple[pd.DataFrame, np.ndarray]:
    """The attributes of each area, and each polygon's area.

    Polygons that share a code are one area. Those that share a name may be different places, and
    are one only if some column of codes groups all the polygons in the same way.
    """
    text = as_text(polygons[key])
    text = text.where(folded(polygons[key]).notna())
    groups = pd.factorize(text)[0]
    words = word_columns(polygons)
    codes = (column for column in polygons if column not in words and is_code_header(column))
    is_code = key not in words or is_code_header(key)
    if not text.dropna().duplicated().any() or not (
        is_code or any((pd.factorize(polygons[column])[0] == groups).all() for column in codes)
    ):
        return polygons, np.arange(len(polygons))
    area_of = pd.factorize(np.where(groups < 0, -1 - np.arange(len(groups)), groups))[0]
    grouped = polygons.groupby(area_of)
    return grouped.first().where(grouped.nunique() == 1).dropna(axis=1, how="all"), area_of


@dataclass
class _Match:
    """Per row: its polygon or -1, the reason for -1, and its polygon's name if that differs."""

    polygon: np.ndarray
    reason: pd.Series
    other_name: pd.Series

    def withhold(self, rows: pd.Series, reason: str | pd.Series) -> None:
        self.polygon = np.where(rows, -1, self.polygon)
        self.reason = self.reason.mask(rows, reason)


def _match(table: pd.DataFrame, areas: pd.DataFrame, keys: KeyPair, name: str | None) -> _Match:
    ours, theirs = folded(table[keys.table]), folded(areas[keys.boundaries]).dropna()
    single = theirs.drop_duplicates(keep=False)
    polygon = ours.map(pd.Series(single.index, single)).fillna(-1).to_numpy(dtype=int)
    nothing = pd.Series(np.nan, table.index, dtype="str")
    match = _Match(polygon, nothing.fillna("No polygon has this key."), nothing)
    known = ours.isin(theirs)
    match.withhold(known & (polygon < 0), "Several polygons have this key.")
    match.withhold(known & ours.duplicated(keep=False), "Several rows have this key.")
    match.withhold(ours.isna(), "The key is empty.")
    name = name or name_column(table)
    if name and name != keys.table:
        _compare_names(match, folded(table[name]), areas)
    return match


def _compare_names(match: _Match, ours: pd.Series, areas: pd.DataFrame) -> None:
    """Code systems reuse each other's numbers, and only the names can show it."""
    names = {column: folded(areas[column]) for column in word_columns(areas)}
    if not names:
        return
    distinct = ours.dropna().drop_duplicates()
    column = max(names, key=lambda c: (distinct.isin(names[c]).sum(), names[c].nunique()))
    theirs = names[column].reindex(match.polygon).set_axis(ours.index)
    compared = ours.notna() & theirs.notna()
    # Tables often drop a city's `Kota`, and then the code says which place is meant.
    differs = compared & (ours != theirs) & ("kota" + ours != theirs)
    match.other_name = as_text(areas[column]).reindex(match.polygon).set_axis(ours.index)[differs]
    unrelated = differs & np.array(
        [str(a) not in str(b) and str(b) not in str(a) for a, b in zip(ours, theirs, strict=True)]
    )
    # A name that is merely spelled differently is no reason to doubt a code, unless most are.
    named_elsewhere = differs & ours.isin(names[column])
    other_system = named_elsewhere.any() and unrelated.sum() > compared.sum() / 2
    match.withhold(
        named_elsewhere | unrelated & other_system,
        match.other_name.map(lambda other: f"In the boundaries this key belongs to {other}."),
    )
