"""Pair the places of two lists, one to one, wherever that is beyond doubt."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from core.data.dataset import polygon_labels
from core.data.district_kinds import with_kinds
from core.data.keys import CITY, REGENCY, bare, fold, level, place_texts, rank
from core.data.match_plan import MatchPlan, Place
from core.errors import InputError

# A hyphen without spaces belongs to a name, as in Bau-Bau.
SEPARATOR = re.compile(r"\s+[-–—]\s+|\s*[/|,;>_(]\s*")

NO_POLYGON = "No polygon has this key."
SEVERAL_ROWS = "Several rows have this key."
SEVERAL_POLYGONS = "Several polygons have this key."
CITY_OR_REGENCY = "This name could be the city or the regency."
OTHER_LEVEL = "The polygon of this name is another level of area."
UNCHECKED = "No name confirms that this code means the same area in both files."

Scoped = tuple[str | None, str]  # A key's text and the parent within which it is compared.


@dataclass(eq=False)
class Pairing:
    """Rows (`ours`) and polygons (`theirs`), by position.

    Attributes
    ----------
    scopes, their_scopes : each one's parent as the polygons know it; None if they do not.
    found : the polygon of each row that has one.
    reasons : why a row has none.
    disputed : the polygon of each row whose key matches while its name does not, or whose
        code is in doubt and has no name to check.
    """

    ours: list[Place]
    theirs: list[Place]
    scopes: list[str | None]
    their_scopes: list[str]
    found: dict[int, int] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)
    disputed: dict[int, int] = field(default_factory=dict)

    def withhold(self, row: int, reason: str) -> None:
        self.found.pop(row, None)
        self.reasons[row] = reason


def places(
    frame: pd.DataFrame, key: str, name: str | None, parent: str | None, part: str | None
) -> list[Place]:
    def texts(column: str | None) -> list[str]:
        if column is not None and column not in frame:
            raise InputError(f"There is no column “{column}”; choose the columns to match again.")
        return [""] * len(frame) if column is None else place_texts(frame[column]).tolist()

    keys, parents = texts(key), texts(parent)
    if part:
        split = [split_key(text, part) for text in keys]
        keys = [area for area, _ in split]
        parents = parents if parent else [rest for _, rest in split]
    return list(map(Place, parents, keys, texts(None if name == key else name)))


def split_key(text: str, part: str) -> tuple[str, str]:
    """The area at one end of a compound key, and the parent beside it."""
    pieces = SEPARATOR.split(text.removesuffix(")"))[:: -1 if part == "last" else 1]
    return pieces[0], pieces[1] if len(pieces) > 1 else ""


def pair(table: pd.DataFrame, other: pd.DataFrame, plan: MatchPlan, ask: bool = False) -> Pairing:
    """With `ask`, a code that no name confirms is disputed if only one file writes it with dots."""
    for a, b in (
        (plan.table_key, plan.other_key),
        (plan.table_name, plan.other_name),
        (plan.table_parent, plan.other_parent),
    ):
        table, other = with_kinds(table, a, other, b), with_kinds(other, b, table, a)
    ours = places(table, plan.table_key, plan.table_name, plan.table_parent, plan.table_part)
    theirs = places(other, plan.other_key, plan.other_name, plan.other_parent, plan.other_part)
    pairing = Pairing(ours, _told_apart(theirs, other), *_scopes(ours, theirs, plan))
    known = {fold(place.key) for place in theirs}
    pairing.found, pairing.reasons = _pair_texts(
        [(s, _city_first(place.key, known)) for s, place in zip(pairing.scopes, ours, strict=True)],
        [(scope, place.key) for scope, place in zip(pairing.their_scopes, theirs, strict=True)],
    )
    for row, place in enumerate(ours):
        if row in pairing.found:
            polygon = pairing.found[row]
            if not _names_agree(place.name, theirs[polygon].name):
                pairing.disputed[row] = polygon
                name = theirs[polygon].name
                pairing.withhold(row, f"In the boundaries this key belongs to {name}.")
            elif _levels_differ(place.key, theirs[polygon].key, plan):
                pairing.withhold(row, OTHER_LEVEL)
        elif not fold(place.key):
            pairing.withhold(row, "The key is empty.")
        elif pairing.scopes[row] is None:
            pairing.withhold(row, "Its parent area is empty or is not found in the boundaries.")
        elif row not in pairing.reasons:
            elsewhere = "Only a polygon in another parent area has this key."
            pairing.withhold(row, elsewhere if fold(place.key) in known else NO_POLYGON)
    in_doubt = bool(pairing.disputed)
    for row, polygon in by_code_alone(pairing).items():
        if in_doubt or ask and ("." in ours[row].key) != ("." in theirs[polygon].key):
            pairing.disputed[row] = polygon
            pairing.withhold(row, UNCHECKED)
    if plan.pairs or plan.left_off:
        _apply_decisions(pairing, plan)
    return pairing


def by_code_alone(pairing: Pairing) -> dict[int, int]:
    """The pairs that rest on a number, with a name on one side at most."""
    return {
        row: polygon
        for row, polygon in pairing.found.items()
        if fold(pairing.ours[row].key).isdigit()
        and not (fold(pairing.ours[row].name) and fold(pairing.theirs[polygon].name))
    }


def _city_first(text: str, known: set[str]) -> str:
    """`Bekasi Kota` is Kota Bekasi, but Lima Puluh Kota is known as it stands."""
    name, _, last = text.rpartition(" ")
    turned = f"{last} {name}"
    is_city = last.casefold() == CITY and fold(text) not in known and fold(turned) in known
    return turned if is_city else text


def _levels_differ(ours: str, theirs: str, plan: MatchPlan) -> bool:
    """A regency often shares its name with a subdistrict, and a province with its capital."""
    sides = ((ours, plan.table_key, plan.table_part), (theirs, plan.other_key, plan.other_part))
    # A subdistrict's own name can begin with Kota, and then both files have that word.
    stated = {
        level(text, "" if part else header)
        or (REGENCY if rank(text) == CITY and fold(ours) != fold(theirs) else "")
        for text, header, part in sides
    }
    return len(stated - {""}) > 1


def _names_agree(ours: str, theirs: str) -> bool:
    """Tables often drop a city's `Kota`, and then the code says which place is meant."""
    if fold(ours) == fold(theirs) or not fold(ours) or not fold(theirs):
        return True
    return bare(ours) == bare(theirs) and "" in (rank(ours), rank(theirs))


def _told_apart(theirs: list[Place], other: pd.DataFrame) -> list[Place]:
    """Namesakes take a longer name from their other columns, so that each can be picked."""
    identities = [place.identity for place in theirs]
    counts = Counter(identities)
    twins = [i for i, identity in enumerate(identities) if counts[identity] > 1]
    if not twins:
        return theirs
    labels = polygon_labels(other).tolist()
    theirs = list(theirs)
    for i in twins:
        theirs[i] = theirs[i]._replace(name=labels[i])
    return theirs


def _scopes(
    ours: list[Place], theirs: list[Place], plan: MatchPlan
) -> tuple[list[str | None], list[str]]:
    if not ((plan.table_parent or plan.table_part) and (plan.other_parent or plan.other_part)):
        return [""] * len(ours), [""] * len(theirs)
    left, right = (
        list({fold(place.parent): place.parent for place in side}.values())
        for side in (ours, theirs)
    )
    found, _ = _pair_texts([("", text) for text in left], [("", text) for text in right])
    known = {fold(left[a]): fold(right[b]) for a, b in found.items()}
    present = set(map(fold, right))
    known |= {fold(a): fold(b) for a, b in plan.parent_pairs if fold(b) in present}
    their_scopes = [fold(place.parent) for place in theirs]
    # A parent is often written on its first row only. A name that occurs once does without.
    namesakes = positions(bare(place.key) for place in theirs)
    homes = {name: their_scopes[at[0]] for name, at in namesakes.items() if len(at) == 1}
    return [
        known.get(fold(p.parent)) if fold(p.parent) else homes.get(bare(p.key), known.get(""))
        for p in ours
    ], their_scopes


def positions(keys: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    found = defaultdict(list)
    for position, key in enumerate(keys):
        found[key].append(position)
    return dict(found)


def _pair_texts(
    ours: Sequence[Scoped], theirs: Sequence[Scoped]
) -> tuple[dict[int, int], dict[int, str]]:
    """The pairs, and the reason for each of ours that has a partner but is in doubt."""
    left, right = (positions((s, fold(text)) for s, text in side) for side in (ours, theirs))
    we_mark, they_mark = (any(rank(text) == CITY for _, text in side) for side in (ours, theirs))
    found, doubts = {}, {}
    for row, (scope, text) in enumerate(ours):
        key = fold(text)
        partners = right.get((scope, key), []) if key else []
        if key and not partners and not rank(text) and (scope, CITY + key) not in left:
            partners = [i for i in right.get((scope, CITY + key), []) if rank(theirs[i][1]) == CITY]
        elif not partners and rank(text) == CITY and not they_mark:
            # Where some cities are marked as such, a bare name is a regency's.
            twin = (scope, bare(text))
            partners = [i for i in right.get(twin, []) if not rank(theirs[i][1])]
            partners = [] if twin in left else partners
        if len(partners) > 1:
            doubts[row] = SEVERAL_POLYGONS
        elif partners and len(left[scope, key]) > 1:
            doubts[row] = SEVERAL_ROWS
        elif partners:
            found[row] = partners[0]
    unequal = [(ours[a][1], theirs[b][1]) for a, b in found.items()]
    unequal = [(a, b) for a, b in unequal if fold(a) != fold(b)]
    we_drop, they_drop = (any(not rank(texts[side]) for texts in unequal) for side in (0, 1))
    for row, partner in list(found.items()):
        (scope, text), their_text = ours[row], theirs[partner][1]
        city = (scope, CITY + fold(text))
        if city in right and city not in left and not rank(text):
            doubtful = fold(text) == fold(their_text) and (we_drop or not we_mark)
        else:
            doubtful = city in left and city not in right and not rank(their_text) and they_drop
        if doubtful:
            del found[row]
            doubts[row] = CITY_OR_REGENCY
    return found, doubts


def _apply_decisions(pairing: Pairing, plan: MatchPlan) -> None:
    rows = positions(place.identity for place in pairing.ours)
    polygons = positions(place.identity for place in pairing.theirs)
    for place in plan.left_off:
        for row in rows.get(place.identity, []):
            pairing.disputed.pop(row, None)
            pairing.withhold(row, "You left this row off the map.")
    holder = {polygon: row for row, polygon in pairing.found.items()}
    for ours, theirs in plan.pairs:
        row_of, polygon_of = rows.get(ours.identity, []), polygons.get(theirs.identity, [])
        if len(row_of) > 1:
            for row in row_of:
                pairing.withhold(row, SEVERAL_ROWS)
        elif len(row_of) == len(polygon_of) == 1:
            row, polygon = row_of[0], polygon_of[0]
            if polygon in holder and pairing.found.get(holder[polygon]) == polygon:
                pairing.withhold(holder[polygon], f"You gave its polygon to {ours.label}.")
            pairing.found[row], holder[polygon] = polygon, row
            pairing.reasons.pop(row, None)
            pairing.disputed.pop(row, None)
