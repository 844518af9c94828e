"""Put each row of a table on its polygon, or say why not. A doubtful row stays off the map."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.data.dataset import attributes, polygon_labels
from core.data.keys import CITY, fold, rank
from core.data.labels import is_code_header, word_columns
from core.data.match_plan import MatchPlan, Place
from core.data.match_proposal import plan_for, propose_plan
from core.data.pairing import UNCHECKED, Pairing, by_code_alone, pair, places
from core.data.reading import listed, quoted
from core.data.suggestions import (
    least_alike_first,
    suggest_parents,
    suggest_polygons,
    too_many_to_compare,
)

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

__all__ = ["Join", "MatchPlan", "Place", "join", "match_rows", "plan_for", "propose_plan"]

_MARGIN = 0.1  # Of the matched areas' extent: how far their surroundings reach.


@dataclass(frozen=True, eq=False)
class Join:
    """A table joined to boundaries. The reports on rows are indexed like the table.

    Attributes
    ----------
    boundaries : the polygons in and around the table's areas, with the pieces of one area merged.
    polygon : (rows,) position of each row's polygon in `boundaries`, or -1.
    unmatched_rows : the key of each row without a polygon, and the reason.
    unmatched_polygons : the name and key of each polygon in `boundaries` without a row.
    pairing : every row and every area of the file, drawn or not, as the plan knows them.
    suggestions : positions in `pairing.ours`, each with the likest free one in `pairing.theirs`.
    parent_suggestions : the table's parents that the boundaries lack, each with its likeliest.
    conflict : a sentence while names do not confirm codes and the user has not decided.
    """

    boundaries: GeoDataFrame
    polygon: np.ndarray
    unmatched_rows: pd.DataFrame
    unmatched_polygons: pd.DataFrame
    pairing: Pairing
    suggestions: dict[int, int]
    parent_suggestions: dict[str, str | None]
    conflict: str
    notes: tuple[str, ...]

    def pairs(self, positions: dict[int, int]) -> list[tuple[Place, Place]]:
        """`suggestions` or `pairing.disputed`, in the form that `MatchPlan.confirming` takes."""
        return [(self.pairing.ours[a], self.pairing.theirs[b]) for a, b in positions.items()]


def match_rows(table: pd.DataFrame, other: pd.DataFrame, plan: MatchPlan) -> np.ndarray:
    """(rows,) each row's position in `other`, or -1. Only exact and confirmed matches count."""
    return _partners(pair(table, attributes(other), plan))


def match_doubts(table: pd.DataFrame, other: pd.DataFrame, plan: MatchPlan) -> list[str]:
    """A sentence for each thing that `match_rows` disputed or assumed about a second table."""
    pairing = pair(table, attributes(other), plan)
    pairing.disputed = least_alike_first(pairing)
    conflict = _conflict(pairing, "the second table", "choose the names as keys to join these rows")
    return list(filter(None, [conflict, *assumptions(pairing, plan)]))


def near_matches(
    table: pd.DataFrame, other: pd.DataFrame, plan: MatchPlan
) -> list[tuple[Place, Place]]:
    """Rows of a second table that resemble rows without a match, for `MatchPlan.confirming`."""
    pairing = pair(table, attributes(other), plan)
    return [(pairing.ours[a], pairing.theirs[b]) for a, b in suggest_polygons(pairing).items()]


def assumptions(pairing: Pairing, plan: MatchPlan) -> list[str]:
    decided, notes = {ours.identity for ours, _ in plan.pairs}, []
    if count := sum(pairing.ours[row].identity not in decided for row in by_code_alone(pairing)):
        notes.append(
            f"Rows matched by code alone: {count:,}. No name confirms them, so check that both "
            "files use one code system; BPS and Kemendagri reuse each other's numbers."
        )
    found = ((pairing.ours[a], pairing.theirs[b].key) for a, b in pairing.found.items())
    if cities := [
        f"{quoted(ours.key)} as {quoted(theirs)}"
        for ours, theirs in found
        if CITY in (rank(theirs), rank(ours.key))
        and (CITY in fold(ours.key)) != (CITY in fold(theirs))
        and ours.identity not in decided
    ]:
        notes.append(f"Names without “Kota” were taken for cities; check them: {listed(cities)}.")
    return notes


def _partners(pairing: Pairing) -> np.ndarray:
    return np.array([pairing.found.get(row, -1) for row in range(len(pairing.ours))], dtype=int)


def join(table: pd.DataFrame, boundaries: GeoDataFrame, plan: MatchPlan) -> Join:
    areas = _merged(boundaries, plan)
    notes = []
    if len(areas) < len(boundaries):
        notes.append(
            f"Polygons that share a value of {quoted(plan.other_key)} were merged, which turned "
            f"{len(boundaries):,} polygons into {len(areas):,} areas."
        )
    pairing = pair(table, attributes(areas), plan, ask=True)
    pairing.disputed = least_alike_first(pairing)
    polygon, suggestions = _partners(pairing), suggest_polygons(pairing)
    placed = polygon >= 0
    if by_hand := _confirmed(pairing, plan):
        notes.append(f"Rows placed by your own confirmation: {by_hand:,}.")
    notes += assumptions(pairing, plan)
    if too_many_to_compare(pairing):
        notes.append(
            "There are too many unmatched rows to look for a near match for each; choose a parent "
            "area to narrow the search."
        )
    kept = _surroundings(areas, pairing)
    free = kept & ~np.isin(np.arange(len(areas)), polygon)
    keys = [place.key for place in pairing.theirs]
    polygons = pd.DataFrame({"Polygon": polygon_labels(areas), "Key": keys})[free]
    if not kept.all():
        notes.append(
            f"The map shows the table's areas and their surroundings, and leaves out "
            f"{(~kept).sum():,} of the {len(areas):,} polygons, which lie farther away."
        )
        polygon = np.where(placed, np.cumsum(kept)[polygon] - 1, -1)
        areas = areas[kept].reset_index(drop=True)
    rows = pd.DataFrame(
        [(pairing.ours[row].key, pairing.reasons[row]) for row in sorted(pairing.reasons)],
        table.index[~placed],
        ["Key", "Reason"],
    )
    parents, conflict = suggest_parents(pairing), _conflict(pairing)
    return Join(
        areas, polygon, rows, polygons, pairing, suggestions, parents, conflict, tuple(notes)
    )


def _confirmed(pairing: Pairing, plan: MatchPlan) -> int:
    decided = {(ours.identity, theirs.identity) for ours, theirs in plan.pairs}
    found = pairing.found.items() if decided else ()
    return sum((pairing.ours[a].identity, pairing.theirs[b].identity) in decided for a, b in found)


def _conflict(
    pairing: Pairing, other: str = "the boundaries", advice: str = "decide how to match these rows"
) -> str:
    if not pairing.disputed:
        return ""
    row, polygon = next(iter(pairing.disputed.items()))
    ours, theirs = pairing.ours[row], pairing.theirs[polygon]
    named = sum(pairing.reasons[row] != UNCHECKED for row in pairing.disputed)
    if not named:
        return (
            f"No name confirms the code in {len(pairing.disputed):,} of {len(pairing.ours):,} rows "
            f"({ours.key} in the table would be {theirs.label} in {other}), and the files may use "
            f"different code systems; {advice}."
        )
    return (
        f"The code matches but the name does not in {named:,} of "
        f"{len(pairing.ours):,} rows ({ours.key} is {quoted(ours.name)} in the table and "
        f"{quoted(theirs.name)} in {other}), so the files may use different code systems; "
        f"{advice}."
    )


def _merged(boundaries: GeoDataFrame, plan: MatchPlan) -> GeoDataFrame:
    """Polygons that share a code are one area.

    Those that share a name and parent may be different places. They are one if the user says so,
    or if some column of codes groups all the polygons in the same way.
    """
    polygons, key = attributes(boundaries), plan.other_key
    found = places(polygons, key, None, plan.other_parent, plan.other_part)
    identities = [place[:2] if place.identity[1] else i for i, place in enumerate(found)]
    groups = pd.factorize(pd.Series(identities, dtype=object))[0]
    if groups.max() + 1 == len(groups):
        return boundaries
    words = word_columns(polygons)
    codes = (column for column in polygons if column not in words and is_code_header(column))
    is_code = key not in words or is_code_header(key)
    if not (
        is_code
        or plan.merge_namesakes
        or any((pd.factorize(polygons[column])[0] == groups).all() for column in codes)
    ):
        return boundaries
    grouped = polygons.groupby(groups)
    # The plan's columns stay even where the pieces differ, so that a name can still be checked.
    shared = (grouped.nunique() == 1) | polygons.columns.isin(plan.other_columns)
    areas = grouped.first().where(shared)
    if (name := plan.other_name) in words and name != key:
        spellings = polygons[name].dropna().astype("str")
        pieces = pd.DataFrame({"area": groups[spellings.index], "name": spellings.map(fold)})
        pieces = pieces.drop_duplicates()
        several = pieces.loc[pieces["area"].duplicated(keep=False), "area"]
        labels = spellings[several.index].groupby(several).agg(lambda n: listed(n, limit=2))
        areas[name] = areas[name].astype("str").mask(areas.index.isin(several), labels)
    areas = areas.loc[:, areas.notna().any() | areas.columns.isin(plan.other_columns)]
    shapes = boundaries[[boundaries.geometry.name]]
    split = np.bincount(groups)[groups] > 1
    whole = shapes[~split].set_axis(groups[~split])
    shapes = pd.concat([whole, shapes[split].dissolve(groups[split])]).sort_index()
    return shapes.join(areas).reset_index(drop=True)


def _surroundings(areas: GeoDataFrame, pairing: Pairing) -> np.ndarray:
    """(areas,) True for those to draw: all, unless most lie far from the table's areas."""
    everything = np.ones(len(areas), dtype=bool)
    if len(pairing.found) <= len(pairing.ours) / 2:
        return everything
    bounds = areas.bounds.to_numpy()
    matched = bounds[list(pairing.found.values())]
    low, high = matched[:, :2].min(axis=0), matched[:, 2:].max(axis=0)
    margin = _MARGIN * (high - low).max()
    centres = (bounds[:, :2] + bounds[:, 2:]) / 2
    near = ((centres >= low - margin) & (centres <= high + margin)).all(axis=1)
    # A few polygons without a row are more useful listed than left out.
    return near if (~near).sum() > max(near.sum(), 20) else everything
