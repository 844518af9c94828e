import geopandas as gpd
import pytest
import shapely


@pytest.fixture
def squares():
    """Makes a row of square polygons with the given attributes."""

    def make(**columns):
        count = len(next(iter(columns.values())))
        shapes = [shapely.box(122 + i, -4, 123 + i, -3) for i in range(count)]
        return gpd.GeoDataFrame(columns, geometry=shapes, crs=4326)

    return make
