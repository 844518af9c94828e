"""Near matches among the polygons that are still free. None counts until it is confirmed."""

import re
from collections import Counter, defaultdict

from rapidfuzz import fuzz, process

from core.data.keys import CITY, bare, fold, rank
from core.data.match_plan import Place
from core.data.pairing import (
    CITY_OR_REGENCY,
    OTHER_LEVEL,
    SEVERAL_POLYGONS,
    SEVERAL_ROWS,
    UNCHECKED,
    Pairing,
    positions,
)

_LEAST_LIKENESS = 70
_STRONG_LIKENESS = 80
_CANDIDATES = 5
_MOST_COMPARISONS = 30_000_000
_DIRECTION = re.compile(
    r"\b(utara|selatan|timur|barat|tengah|tenggara|daya|laut|hulu|hilir|atas|bawah|[ivx]+|\d+"
    r"|north|south|east|west|central|upper|lower|urban|rural)\b"
)


def suggest_polygons(pairing: Pairing) -> dict[int, int]:
    """A free polygon for each row that resembles one, likest first; no polygon comes twice."""
    taken = set(pairing.found.values())
    ours, theirs = (list(map(_wording, side)) for side in (pairing.ours, pairing.theirs))
    free: dict[str | None, dict[int, str]] = defaultdict(dict)
    for polygon, scope in enumerate(pairing.their_scopes):
        if polygon not in taken:
            free[scope][polygon] = free[None][polygon] = bare(theirs[polygon])
    scored, budget = [], _MOST_COMPARISONS
    for row, reason in sorted(pairing.reasons.items()):
        choices, name = free[pairing.scopes[row]], bare(ours[row])
        # Codes that look alike say nothing, and namesakes leave nothing to choose by.
        hopeless = reason in (SEVERAL_ROWS, SEVERAL_POLYGONS) or not re.search(r"[^\W\d]{3}", name)
        awaits_parent = pairing.scopes[row] is None and fold(pairing.ours[row].parent)
        if hopeless or awaits_parent or len(choices) > budget:
            continue
        budget -= len(choices)
        near = process.extract(
            name, choices, scorer=fuzz.ratio, limit=_CANDIDATES, score_cutoff=_LEAST_LIKENESS
        )
        near = [match for match in near if not _contradict(ours[row], theirs[match[2]])]
        if reason == CITY_OR_REGENCY:  # A bare name is more often the regency's.
            near = [match for match in near if fold(theirs[match[2]]) == fold(ours[row])]
        if len(near) < 2 or near[0][0] != near[1][0]:
            scored += [(-likeness, row, polygon) for _, likeness, polygon in near]
    suggested = {}
    for _, row, polygon in sorted(scored):
        if row not in suggested and polygon not in taken:
            suggested[row] = polygon
            taken.add(polygon)
    return suggested


def too_many_to_compare(pairing: Pairing) -> bool:
    """Whether `suggest_polygons` may have stopped before the last row."""
    free = Counter(pairing.their_scopes) - Counter(
        pairing.scopes[row] or "" for row in pairing.found
    )
    return sum(free[pairing.scopes[row] or ""] for row in pairing.reasons) > _MOST_COMPARISONS


def is_strong(pairing: Pairing, row: int, polygon: int) -> bool:
    """Whether a suggestion is good enough to be preselected."""
    ours, theirs = bare(_wording(pairing.ours[row])), bare(_wording(pairing.theirs[polygon]))
    alike = fuzz.ratio(ours, theirs) >= _STRONG_LIKENESS or ours in theirs or theirs in ours
    return alike and pairing.reasons[row] not in (CITY_OR_REGENCY, OTHER_LEVEL)


def least_alike_first(pairing: Pairing) -> dict[int, int]:
    """The disputed rows, so that another place is not buried among mere misspellings."""

    def likeness(pair: tuple[int, int]) -> float:
        if pairing.reasons[pair[0]] == UNCHECKED:
            return float("inf")
        return fuzz.ratio(bare(pairing.ours[pair[0]].name), bare(pairing.theirs[pair[1]].name))

    return dict(sorted(pairing.disputed.items(), key=likeness))


def _wording(place: Place) -> str:
    return place.name or place.key


def _contradict(ours: str, theirs: str) -> bool:
    """Poleang Barat is not Poleang Timur, nor Kota Bima Kabupaten Bima, however alike they look."""
    left, right = (set(_DIRECTION.findall(text.casefold())) for text in (ours, theirs))
    if {rank(ours), rank(theirs)} == {CITY, "other"}:
        return True
    if not left or not right:
        return False
    stems = (bare(_DIRECTION.sub("", text.casefold())) for text in (ours, theirs))
    return left != right or fuzz.ratio(*stems) < _LEAST_LIKENESS


def suggest_parents(pairing: Pairing) -> dict[str, str | None]:
    """For each parent that the polygons lack, the one that holds most of its rows' names."""
    taken = set(pairing.found.values())
    namesakes = positions(bare(place.key) for place in pairing.theirs)
    votes: dict[str, Counter[str]] = {}
    spellings: dict[str, str] = {}
    for row, place in enumerate(pairing.ours):
        if pairing.scopes[row] is None and fold(place.parent) and row not in pairing.found:
            parent = spellings.setdefault(fold(place.parent), place.parent)
            free = (i for i in namesakes.get(bare(place.key), []) if i not in taken)
            votes.setdefault(parent, Counter()).update(pairing.theirs[i].parent for i in free)
    theirs = {text: fold(text) for text in sorted({place.parent for place in pairing.theirs})}
    suggested = {}
    for parent, counts in votes.items():
        near = process.extractOne(
            fold(parent), theirs, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS
        )
        if near and not _contradict(parent, near[2]):
            counts.update({near[2]: 1})
        suggested[parent] = max(sorted(filter(fold, counts)), key=counts.__getitem__, default=None)
    return suggested
