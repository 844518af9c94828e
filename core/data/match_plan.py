"""How the rows of a table find their areas: plain data that can be saved and used again."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.data.keys import fold


class Place(NamedTuple):
    """The texts by which a row or a polygon is known. Any may be empty."""

    parent: str
    key: str
    name: str

    @property
    def identity(self) -> tuple[str, str, str]:
        return fold(self.parent), fold(self.key), fold(self.name)

    @property
    def label(self) -> str:
        details = ", ".join(filter(None, (self.key if self.name else "", self.parent)))
        title = self.name or self.key or "–"
        return f"{title} ({details})" if details else title


@dataclass(frozen=True)
class MatchPlan:
    """The columns to compare, and the user's decisions. "Other" is the layer or second table.

    `MatchPlan(**asdict(plan))` is the same plan, also after a trip through JSON.

    Attributes
    ----------
    table_name, other_name : names that must agree wherever the keys do.
    table_parent, other_parent : the larger areas within which keys are compared.
    table_part, other_part : "first" or "last" if that part of the key is the area and the rest
        its parent, as in `Aceh - Pidie`.
    merge_namesakes : whether polygons of one name and parent are pieces of one area.
    pairs : rows with the polygon that the user confirmed, picked, or accepted despite its name.
    left_off : rows that the user keeps off the polygon that their key points to.
    parent_pairs : parents of the table with the other side's name for them.
    """

    table_key: str
    other_key: str
    table_name: str | None = None
    other_name: str | None = None
    table_parent: str | None = None
    other_parent: str | None = None
    table_part: str | None = None
    other_part: str | None = None
    merge_namesakes: bool = False
    pairs: tuple[tuple[Place, Place], ...] = ()
    left_off: tuple[Place, ...] = ()
    parent_pairs: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "pairs", tuple((Place(*a), Place(*b)) for a, b in self.pairs))
        object.__setattr__(self, "left_off", tuple(Place(*row) for row in self.left_off))
        object.__setattr__(self, "parent_pairs", tuple((a, b) for a, b in self.parent_pairs))

    @property
    def table_columns(self) -> list[str]:
        return list(filter(None, (self.table_key, self.table_name, self.table_parent)))

    @property
    def other_columns(self) -> list[str]:
        return list(filter(None, (self.other_key, self.other_name, self.other_parent)))

    def confirming(self, pairs: Iterable[tuple[Place, Place]]) -> MatchPlan:
        """Put rows on polygons, in place of any earlier decision about either."""
        new = {polygon.identity: (row, polygon) for row, polygon in pairs}
        plan = self.undoing(row for row, _ in new.values())
        kept = (pair for pair in plan.pairs if pair[1].identity not in new)
        return replace(plan, pairs=(*kept, *new.values()))

    def leaving_off(self, rows: Iterable[Place]) -> MatchPlan:
        rows = list(rows)
        plan = self.undoing(rows)
        return replace(plan, left_off=(*plan.left_off, *rows))

    def undoing(self, rows: Iterable[Place]) -> MatchPlan:
        gone = {row.identity for row in rows}
        return replace(
            self,
            pairs=tuple(pair for pair in self.pairs if pair[0].identity not in gone),
            left_off=tuple(row for row in self.left_off if row.identity not in gone),
        )

    def pairing_parent(self, ours: str, theirs: str | None) -> MatchPlan:
        """Say what the other side calls a parent; None takes that back."""
        kept = tuple(pair for pair in self.parent_pairs if fold(pair[0]) != fold(ours))
        return replace(self, parent_pairs=kept if theirs is None else (*kept, (ours, theirs)))
