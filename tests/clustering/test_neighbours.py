import geopandas as gpd
import numpy as np
import pytest
import shapely

from core.clustering.neighbours import Neighbours, averaging, morans_i, shared_labels
from core.data.boundaries import read_boundaries


def squares(corners, size=1.0):
    shapes = [shapely.box(x, y, x + size, y + size) for x, y in corners]
    return Neighbours.of(gpd.GeoDataFrame(geometry=shapes))


def grid(side, size=1.0):
    return squares([(x, y) for x in range(side) for y in range(side)], size)


@pytest.mark.parametrize("size", [1.0, 0.99, 1.01])
def test_squares_touch_their_eight_neighbours_despite_gaps_and_overlaps(size):
    cells = np.array([(x, y) for x in range(5) for y in range(5)])
    expected = np.abs(cells[:, None] - cells).max(axis=2) == 1
    assert np.array_equal(grid(5, size).touching.toarray(), expected)


def test_islands_and_areas_among_unmeasured_ones_take_their_nearest():
    found = squares([(0, 0), (1, 0), (2, 0), (3, 0), (9, 0)])
    links = found.links(np.array([0, 4, 2, -1]), np.array([3, 2, 0, -1]))
    assert links.toarray().tolist() == [[0, 1, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]


def test_nearest_reaches_across_the_date_line():
    found = squares([(178, 0), (170, 0), (-179, 0)])
    assert found.links(np.array([0]), np.arange(3)).toarray().tolist() == [[0, 0, 1]]


@pytest.mark.parametrize("nearest", [0, 4, 32])
def test_no_area_is_its_own_neighbour_even_with_a_shared_centre(nearest):
    links = squares([(0, 0)] * 3 + [(5, 5)]).links(np.arange(4), np.arange(4), nearest)
    assert not links.diagonal().any()
    assert np.allclose(averaging(links, np.ones(4)).sum(axis=1), 1)


def test_neighbours_count_by_their_weight():
    links = squares([(0, 0), (1, 0), (2, 0)]).links(np.array([1]), np.arange(3))
    assert averaging(links, np.array([3.0, 9, 1])) @ [0, 99, 8] == pytest.approx([2])


def test_morans_i_follows_its_formula():
    links, y = grid(6).links(np.arange(36), np.arange(36)), np.sin(np.arange(36) / 9)
    w, z = links.toarray() / links.sum(axis=1)[:, None], y - y.mean()
    (found,) = morans_i(links, [y], np.ones(36))
    assert (found.value, found.chance) == pytest.approx((z @ w @ z / (z @ z), -1 / 35))
    assert found.p_value < 0.001


def test_halves_are_grouped_and_shuffled_labels_are_not():
    links = squares([(x, 0) for x in range(40)]).links(np.arange(40), np.arange(40))
    halves = np.arange(40) // 20
    found = shared_labels(links, halves)
    assert (found.value, found.chance, found.p_value) == pytest.approx((38 / 39, 19 / 39, 0.001))
    assert shared_labels(links, np.arange(40) % 2).p_value == 1


def test_unmatched_edges_leave_only_the_true_islands(real_data):
    shapes = read_boundaries(real_data / "boundaries/sultra_kecamatan_kemendagri2025.gpkg").data
    borders = Neighbours.of(shapes).touching.sum(axis=1)
    assert (borders == 0).sum() == 3
    assert borders.sum() > shapes.sindex.query(shapes.geometry, "intersects").shape[1] - len(shapes)
