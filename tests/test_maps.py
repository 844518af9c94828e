import io
import json
import re
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageColor

from core.data.dataset import Dataset, Roles
from core.errors import InputError
from core.figures.layers import Layer
from core.figures.outlines import outlines
from core.figures.palette import NO_DATA, cluster_colour
from core.figures.print_map import map_bytes, print_map
from core.figures.web_map import web_map

BLUE, ORANGE = cluster_colour(0), cluster_colour(1)


@pytest.fixture
def strip():
    """Four squares, west to east. Rows come in another order, and one on each side is unmatched."""
    squares = [shapely.box(120 + step, -0.5, 121 + step, 0.5) for step in range(4)]
    boundaries = gpd.GeoDataFrame({"name": [*"PQRS"]}, geometry=squares, crs=4326)
    table = pd.DataFrame(
        {"area": ["<b>", "Off", "West", "Gap"], "y": [3.0, 9, 1, None], "x": [1.0, 2, 3, 4]}
    )
    roles = Roles(None, "area", ("y",), ("x",))
    return Dataset(table, roles, boundaries, np.array([2, -1, 0, 3]), "strip.csv")


@pytest.fixture
def layer():
    return Layer.of_categories(r"$\oops$", ["B", "B", "A", None], {"A": BLUE, "B": ORANGE})


def test_the_interactive_map_colours_each_polygon_by_its_own_row(strip, layer):
    figure = web_map(strip, layer)
    areas = figure.data[0]
    assert [areas.colorscale[2 * z][1] for z in areas.z] == [BLUE, NO_DATA, ORANGE, NO_DATA]
    assert [key.name for key in figure.data if key.name] == ["A (1)", "B (1)", "No data (2)"]
    assert areas.text[2].startswith("<b>&lt;b&gt;</b>")
    assert "(1 of 4) are not drawn" in layer.full_caption(strip)


def test_the_geometry_is_sent_once(strip, layer):
    sent = web_map(strip, layer).to_json()
    assert sent.count("FeatureCollection") == 1
    features = json.loads(sent)["data"][0]["geojson"]["features"]
    for feature, square in zip(features, strip.boundaries.geometry, strict=True):
        assert shapely.geometry.shape(feature["geometry"]).equals(square)


def test_the_printed_map_colours_each_polygon_by_its_own_row(strip, layer):
    figure = print_map(strip, layer)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())
    height, width, _ = pixels.shape
    found = [tuple(pixels[height // 2, width * eighth // 8, :3]) for eighth in (1, 3, 5, 7)]
    assert found == [ImageColor.getrgb(colour) for colour in (BLUE, NO_DATA, ORANGE, NO_DATA)]


def test_printed_files_have_print_resolution_and_label_synthetic_data(strip, layer):
    picture = Image.open(io.BytesIO(map_bytes(strip, layer, "png")))
    assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert b"SYNTHETIC" not in map_bytes(strip, layer, "svg")
    assert b"SYNTHETIC" in map_bytes(replace(strip, synthetic=True), layer, "svg")


@pytest.mark.parametrize("draw", [web_map, print_map])
def test_a_map_without_boundaries_is_refused(strip, layer, draw):
    with pytest.raises(InputError, match="boundaries"):
        draw(replace(strip, boundaries=None), layer)


@given(st.lists(st.integers(-999, 999), min_size=1, max_size=60), st.sampled_from([1e-6, 0.1, 1e7]))
def test_every_number_lies_in_the_range_that_its_legend_states(steps, unit):
    values = np.array(steps) * unit
    layer = Layer.of_numbers("x", values)
    for value, position in zip(values, layer.classes, strict=True):
        label = list(layer.colours)[position]
        limits = [float(n.replace(",", "")) for n in re.findall(r"-?\d[\d.,e+-]*", label)]
        if label.startswith("Under"):
            assert value < limits[0]
        elif label.endswith("or more"):
            assert value >= limits[0]
        elif len(limits) == 2:
            assert limits[0] <= value < limits[1]
        else:
            assert value == pytest.approx(limits[0])


def test_a_value_on_a_break_goes_to_the_class_above():
    layer = Layer.of_numbers("x", [19.9, 20, 30, np.nan], breaks=[20, 30])
    assert layer.classes.tolist() == [0, 1, 2, -1]
    assert list(layer.colours) == ["Under 20", "20 to under 30", "30 or more"]


def test_a_column_without_values_is_all_no_data(strip):
    shades = Layer.of_numbers("x", [np.nan] * 4).shades(strip)
    assert [shade.legend for shade in shades] == ["No data (4)"]


def test_the_first_clusters_differ_in_greyscale():
    greys = sorted(ImageColor.getcolor(cluster_colour(index), "L") for index in range(4))
    assert np.diff(greys).min() > 40


def test_outlines_are_lighter_and_leave_the_boundaries_alone(real_data):
    boundaries = gpd.read_file(real_data / "boundaries" / "sultra_kecamatan_bps2020.gpkg")
    originals = boundaries.geometry.to_numpy().copy()
    shapes = outlines(boundaries).shapes
    assert outlines(boundaries).shapes is shapes
    assert shapely.count_coordinates(shapes) < shapely.count_coordinates(originals)
    np.testing.assert_allclose(shapely.area(shapes), shapely.area(originals), rtol=0.1)
    assert shapely.equals_exact(boundaries.geometry.to_numpy(), originals).all()
