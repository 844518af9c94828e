"""Which areas lie next to each other, and whether neighbours are alike."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import shapely
from scipy.sparse import csr_array, diags_array, triu
from scipy.spatial import cKDTree

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

GAP = 0.02  # borders this close touch, as a share of the smaller area's width
TOUCHING = 0  # the neighbourhood of shared borders; any other is a number of nearest areas
PERMUTATIONS = 999


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Areas are named by their polygon's position, so nothing depends on the table's order."""

    touching: csr_array  # (polygons, polygons), symmetric
    centres: np.ndarray  # (polygons, 3) on the unit sphere

    @classmethod
    def of(cls, boundaries: GeoDataFrame) -> Neighbours:
        """From polygons in EPSG:4326, whose shared borders need not match exactly."""
        shapes = boundaries.geometry.to_numpy()
        return cls(_touching(shapes), _centres(shapes))

    def links(self, areas: np.ndarray, known: np.ndarray, nearest: int = TOUCHING) -> csr_array:
        """1 where one of `known` is a neighbour of one of `areas`, both given as polygons or -1.

        An area that touches none of `known` takes the nearest. No area is its own neighbour, and
        one without a polygon has none.
        """
        rows, columns = np.flatnonzero(areas >= 0), np.flatnonzero(known >= 0)
        columns = columns[known[columns].argsort()]
        if len(columns) < 2 or not len(rows):
            return csr_array((len(areas), len(known)))
        ours, theirs = areas[rows], known[columns]
        if nearest == TOUCHING:
            i, j = self.touching[ours][:, theirs].nonzero()
            alone = np.setdiff1d(np.arange(len(rows)), i)
            closest = self._nearest(ours[alone], theirs, 1).ravel()
            i, j = np.concatenate([i, alone]), np.concatenate([j, closest])
        else:
            found = self._nearest(ours, theirs, min(nearest, len(theirs) - 1))
            i, j = np.arange(len(rows)).repeat(found.shape[1]), found.ravel()
        return csr_array((np.ones(len(i)), (rows[i], columns[j])), shape=(len(areas), len(known)))

    def touches(self, areas: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Whether each of `areas` shares a border with any of `known`."""
        borders = self.touching[:, known[known >= 0]].sum(axis=1)
        return (areas >= 0) & (borders[areas] > 0)

    def _nearest(self, areas: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
        """(areas, count) positions in `known`, leaving out the area itself."""
        found = cKDTree(self.centres[known]).query(self.centres[areas], count + 1)[1]
        others = np.argsort(known[found] == areas[:, None], axis=1, kind="stable")[:, :count]
        return np.take_along_axis(found, others, 1)


def _touching(shapes: np.ndarray) -> csr_array:
    gap = GAP * np.sqrt(shapely.area(shapes))
    margin = gap[:, None] * [-1, -1, 1, 1]
    i, j = shapely.STRtree(shapes).query(shapely.box(*(shapely.bounds(shapes) + margin).T))
    smaller = (gap[i] < gap[j]) | ((gap[i] == gap[j]) & (i < j))
    i, j = i[smaller], j[smaller]
    # Preparing changes a geometry in place, and other threads may be drawing the originals.
    indexed = shapely.force_2d(shapes)
    shapely.prepare(indexed)
    near = shapely.dwithin(indexed[j], indexed[i], gap[i])
    pairs = csr_array((np.ones(near.sum()), (i[near], j[near])), shape=(len(shapes), len(shapes)))
    return pairs + pairs.T


def _centres(shapes: np.ndarray) -> np.ndarray:
    points, bounds = shapely.centroid(shapes), shapely.bounds(shapes)
    split = bounds[:, 2] - bounds[:, 0] > 180  # by the date line: the centroid is half a world away
    points[split] = shapely.point_on_surface(shapes[split])
    east, north = np.radians([shapely.get_x(points), shapely.get_y(points)])
    return np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def averaging(links: csr_array, weight: np.ndarray) -> csr_array:
    """The matrix that gives each area its neighbours' weighted mean, or 0 where it has none."""
    weighted = links @ diags_array(weight)
    total = weighted.sum(axis=1)
    return diags_array(1 / np.where(total > 0, total, 1.0)) @ weighted


@dataclass(frozen=True)
class Likeness:
    """How alike neighbours are, what chance would give, and the p-value of the difference."""

    value: float
    chance: float
    p_value: float


def morans_i(links: csr_array, series: Iterable[np.ndarray], weight: np.ndarray) -> list[Likeness]:
    """Moran's I of each series on row-standardised links, tested two-sided under randomisation.

    Deviations are scaled by √weight, so that a rate from few children does not count as an extreme.
    """
    from esda import Moran
    from libpysal.weights import WSP

    graph, found = WSP(links).to_W(silence_warnings=True), []
    for values in series:
        deviations = np.sqrt(weight) * (values - np.average(values, weights=weight))
        moran = Moran(deviations, graph, permutations=0)
        found.append(Likeness(float(moran.I), float(moran.EI), float(moran.p_rand)))
    return found


def shared_labels(links: csr_array, labels: np.ndarray, seed: int = 0) -> Likeness:
    """The share of neighbouring pairs with one label, tested one-sided by shuffling the labels."""
    i, j = triu(links + links.T).nonzero()
    rng, sizes, labels = np.random.default_rng(seed), np.bincount(labels), labels.astype(np.uint8)

    def share(dealt: np.ndarray) -> float:
        return np.count_nonzero(dealt.take(i) == dealt.take(j)) / len(i)

    observed = share(labels)
    as_large = sum(share(rng.permutation(labels)) >= observed for _ in range(PERMUTATIONS))
    chance = float(sizes @ (sizes - 1) / (len(labels) * (len(labels) - 1)))
    return Likeness(float(observed), chance, float((1 + as_large) / (1 + PERMUTATIONS)))
