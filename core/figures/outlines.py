"""Boundaries made light enough to draw. Only pictures use them; exports keep the originals."""

from __future__ import annotations

import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from shapely.geometry import mapping

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

# Detail is kept down to this share of the map's extent: under a dot on a printed page.
_FINEST_SHARE = 1 / 4000
# Small areas, such as those of a city, keep at least this many steps across.
_STEPS_ACROSS = 12
# Past so many points a browser is slow to redraw, so it gets detail down to about one pixel only.
_MOST_SCREEN_POINTS, _SCREEN_SHARE = 80_000, 1 / 800


@dataclass(frozen=True, eq=False)
class Outlines:
    """Simplified polygons in longitude and latitude, in the order of the boundaries."""

    shapes: np.ndarray
    tolerance: float

    @cached_property
    def bounds(self) -> list[float]:
        """West, south, east and north."""
        return shapely.total_bounds(self.shapes).tolist()

    @cached_property
    def geojson(self) -> dict[str, Any]:
        """Features whose ids are their positions, with no more decimals than can be seen."""
        decimals = 1 - int(np.floor(np.log10(self.tolerance)))
        shapes = self.shapes
        if shapely.count_coordinates(shapes) > _MOST_SCREEN_POINTS:
            pixel = np.ptp(np.reshape(self.bounds, (2, 2)), axis=0).max() * _SCREEN_SHARE
            steps = np.sqrt(shapely.area(shapes)) / _STEPS_ACROSS
            shapes = shapely.simplify(shapes, np.fmin(pixel, steps))
        rounded = shapely.transform(shapes, lambda points: points.round(decimals))
        features = [
            {"type": "Feature", "id": position, "geometry": mapping(shape)}
            for position, shape in enumerate(rounded)
            if shape is not None and not shape.is_empty
        ]
        return _Shared(type="FeatureCollection", features=features)


class _Shared(dict[str, Any]):
    """A dict that plotly's deep copies pass by: copying every point would be most of the work."""

    def __deepcopy__(self, memo: object) -> _Shared:
        return self


_cache: dict[int, Outlines] = {}


def outlines(boundaries: GeoDataFrame) -> Outlines:
    """The outlines of these boundaries, computed once and dropped along with them."""
    key = id(boundaries)
    if key not in _cache:
        _cache[key] = _simplified(boundaries.geometry.to_numpy())
        weakref.finalize(boundaries, _cache.pop, key, None)
    return _cache[key]


def _simplified(shapes: np.ndarray) -> Outlines:
    west, south, east, north = shapely.total_bounds(shapes)
    extent = max(east - west, north - south)
    small_area = np.nanquantile(np.sqrt(shapely.area(shapes)), 0.1)
    tolerance = min(extent * _FINEST_SHARE, small_area / _STEPS_ACROSS or np.inf)
    # Each polygon on its own, because real files are seldom exact coverages. The slivers that
    # this leaves between neighbours are narrower than the line that is drawn over them.
    return Outlines(shapely.orient_polygons(shapely.simplify(shapes, tolerance)), tolerance)
