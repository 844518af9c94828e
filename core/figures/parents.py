"""The larger regions that areas lie in, such as the districts of subdistricts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import shapely

from core.analysis.map_style import MapStyle
from core.data.dataset import attributes
from core.data.keys import folded
from core.figures.layers import boundaries_of
from core.figures.outlines import outlines

if TYPE_CHECKING:
    from core.data.dataset import Dataset

_MOST_REGIONS = 600
_MOST_PROPOSED = 60
_FULL = 0.95
_TOGETHER = 0.5  # of the way from chance to every area lying next to one of its own region


@dataclass(frozen=True, eq=False)
class Regions:
    """The name and the shape of each region."""

    column: str
    names: list[str]
    shapes: np.ndarray

    @property
    def note(self) -> str:
        return f"Heavy lines outline larger regions (column “{self.column}”)."


class Parents:
    """The columns of a dataset that could name regions, each with a value for every polygon."""

    def __init__(self, dataset: Dataset) -> None:
        self._drawn = outlines(boundaries := boundaries_of(dataset))
        self._regions: dict[str, Regions] = {}
        placed = dataset.polygon >= 0
        table = dataset.table.drop(columns=list(dataset.roles.responses))[placed]
        table = table.set_axis(dataset.polygon[placed]).reindex(boundaries.index)
        most = min(len(boundaries) / 2, _MOST_REGIONS)
        self.columns: dict[str, pd.Series] = {}
        for name, values in [*attributes(boundaries).items(), *table.items()]:
            fraction = values.dtype.kind == "f" and (values.dropna() % 1 != 0).any()
            if not fraction and 2 <= values.nunique() <= most:
                self.columns.setdefault(name, values)
        self.proposed = self._propose(dataset.roles.predictors)

    def _propose(self, predictors: tuple[str, ...]) -> str:
        """Among the columns whose areas lie together: full ones, names before codes, the finest."""
        from scipy.spatial import KDTree

        boxes = np.nan_to_num(shapely.bounds(self._drawn.shapes))
        centres = boxes[:, :2] + boxes[:, 2:]
        nearest = KDTree(centres).query(centres, 2)[1][:, 1]
        ranks = {}
        for name, values in self.columns.items():
            if name in predictors or values.nunique() > _MOST_PROPOSED:
                continue
            codes = values.factorize()[0]
            chance = (values.value_counts(normalize=True) ** 2).sum()
            together = ((codes == codes[nearest]) & (codes >= 0)).mean()
            if together > chance + _TOGETHER * (1 - chance):
                worded = values.astype("str").str.contains(r"[^\W\d]{3}").any()
                ranks[name] = values.notna().mean() > _FULL, worded, values.nunique()
        return max(ranks, key=ranks.__getitem__, default="")

    def chosen(self, style: MapStyle) -> str:
        """The style's column, or the proposed one if these data have no such column."""
        if style.parent is not None and style.parent in ("", *self.columns):
            return style.parent
        return self.proposed

    def regions(self, column: str) -> Regions:
        if column not in self._regions:
            values = self.columns[column].dropna().convert_dtypes()
            groups = [rows for _, rows in values.groupby(folded(values))]
            # Growing and shrinking closes the slivers between neighbours.
            gap = 2 * self._drawn.tolerance
            grown = shapely.buffer(self._drawn.shapes, gap, quad_segs=1)
            merged = [shapely.union_all(grown[rows.index]) for rows in groups]
            shapes = shapely.simplify(shapely.buffer(merged, -gap, quad_segs=1), gap / 4)
            self._regions[column] = Regions(column, [str(g.iloc[0]) for g in groups], shapes)
        return self._regions[column]


_cache: WeakKeyDictionary[Dataset, Parents] = WeakKeyDictionary()


def parents_of(dataset: Dataset) -> Parents:
    if dataset not in _cache:
        _cache[dataset] = Parents(dataset)
    return _cache[dataset]


def outlined(dataset: Dataset, style: MapStyle) -> Regions | None:
    """The regions that this style outlines, if any."""
    parents = parents_of(dataset)
    return parents.regions(column) if (column := parents.chosen(style)) else None
