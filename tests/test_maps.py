import io
import json
import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageColor
from pyproj import Geod

from core.analysis.map_style import BREAKS, MapStyle
from core.data.dataset import Dataset, Roles
from core.data.draft import Draft
from core.errors import InputError
from core.figures.breaks import classify, prevalence_kind
from core.figures.layers import Layer
from core.figures.outlines import outlines
from core.figures.palette import DIVERGING_COLOURS, NO_DATA, TWO_WAY_COLOURS, cluster_colour
from core.figures.parents import outlined
from core.figures.print_map import map_bytes, print_map
from core.figures.responses import two_way_layer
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
    found = [
        tuple(
            np.median(pixels[height // 2 - 20 : height // 2 + 20, x - 20 : x + 20, :3], axis=(0, 1))
        )
        for x in width * np.array([1, 3, 5, 7]) // 8
    ]
    assert found == [ImageColor.getrgb(colour) for colour in (BLUE, NO_DATA, ORANGE, NO_DATA)]


def test_printed_files_have_print_resolution_and_label_synthetic_data(strip, layer):
    picture = Image.open(io.BytesIO(map_bytes(strip, layer, "png")))
    assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert b"SYNTHETIC" not in map_bytes(strip, layer, "svg")
    assert b"SYNTHETIC" in map_bytes(replace(strip, synthetic=True), layer, "svg")


def test_control_characters_leave_the_svg_valid(strip):
    text = "North\x0b\x01east"
    dataset = replace(strip, table=strip.table.assign(area=[text, "b", "c", "d"]))
    layer = Layer.of_categories(text, [text] * 4, caption=text)
    drawing = map_bytes(dataset, layer, "svg", MapStyle(labels="areas", source=text))
    assert ElementTree.fromstring(drawing).tag.endswith("svg")
    assert b"North east (3)" in drawing


@pytest.mark.parametrize("draw", [web_map, print_map])
def test_a_map_without_boundaries_is_refused(strip, layer, draw):
    with pytest.raises(InputError, match="boundaries"):
        draw(replace(strip, boundaries=None), layer)


@given(
    st.lists(st.integers(-999, 999), min_size=1, max_size=60),
    st.sampled_from([1e-6, 0.1, 1e7]),
    st.sampled_from(list(BREAKS)),
)
def test_every_number_lies_in_the_range_that_its_legend_states(steps, unit, method):
    values = np.array(steps) * unit
    layer = Layer.like_column("x", values, pd.Series(values, name="x"), MapStyle(method))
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


@pytest.mark.parametrize("colours", [DIVERGING_COLOURS, np.ravel(TWO_WAY_COLOURS)])
def test_residual_and_two_way_colours_differ_in_greyscale(colours):
    assert np.diff(sorted(ImageColor.getcolor(colour, "L") for colour in colours)).min() >= 20


@pytest.mark.parametrize("offset", [0, 1e7])
def test_natural_breaks_are_the_best_of_all_splits(offset):
    values = np.sort(np.random.default_rng(1).gamma(2, 5, 18)) + offset
    splits = combinations(range(1, 18), 4)
    best = min(splits, key=lambda cuts: sum(p.var() * len(p) for p in np.split(values, cuts)))
    assert tuple(np.searchsorted(values, classify(values, "natural").limits)) == best


def test_equal_steps_divide_the_range():
    assert classify(np.array([0.0, 1, 2, 3, 4, 50]), "equal").limits == [10, 20, 30, 40]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("Prevalensi Stunting 2022 (%)", [12, 30], "stunting"),
        ("Persentase (%) Balita Pendek (TB/U)", [12.5, 30], "stunting"),
        ("Children under 5 years who are wasted (weight-for-height)", [4.5, 12], "wasting"),
        ("severe_wasting", [1.5, 4], None),
        ("Change in stunting", [1.5, 4], None),
        ("Stunting", [0.12, 0.3], None),
        ("Stunting", [12, 85], None),
        ("Stunting (%)", [32, 213], None),
    ],
)
def test_prevalence_classes_are_only_for_stunting_and_wasting_in_percent(name, values, kind):
    assert prevalence_kind(pd.Series(values, name=name)) == kind


def test_prevalence_classes_and_the_two_way_map_follow_the_thresholds(strip):
    table = strip.table.assign(wasting=[2.4, 10, 15, 3], stunting=[30, 19.9, 20, None])
    dataset = replace(strip, table=table, roles=Roles(None, "area", ("wasting", "stunting"), ()))
    wasting = Layer.of_column(dataset, "wasting")
    assert [list(wasting.colours)[c] for c in wasting.classes] == [
        "Very low: under 2.5",
        "High: 10 to under 15",
        "Very high: 15 or more",
        "Low: 2.5 to under 5",
    ]
    assert "WHO" not in Layer.of_column(dataset, "wasting", MapStyle(prevalence=False)).caption
    both = two_way_layer(dataset, MapStyle())
    assert both.values.fillna("").tolist() == [
        "30 or more; Under 10",
        "Under 20; 10 to under 15",
        "20 to under 30; 15 or more",
        "",
    ]
    assert both.colours[both.values[0]] == TWO_WAY_COLOURS[2][0]


def test_the_scale_bar_measures_true_distance(strip, layer):
    areas, page = print_map(strip, layer).axes
    stated = next(float(t.get_text()[:-3]) for t in page.texts if t.get_text().endswith(" km"))
    bar = 2 * page.patches[0].get_window_extent().width
    corners = areas.transData.transform(areas.collections[0].get_paths()[0].vertices)
    square = Geod(ellps="WGS84").line_length([120, 121], [0, 0]) / 1000
    assert bar / np.ptp(corners[:, 0]) * square == pytest.approx(stated, rel=0.01)


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_text_like_a_formula_prints_as_typed(strip, layer, kind, start):
    dataset = replace(strip, table=strip.table.assign(area=[r"$\a$", "b", "c", "d"]))
    style = MapStyle(labels="areas", source=r"$\b$")
    assert map_bytes(dataset, replace(layer, heading=r"$\c$"), kind, style).startswith(start)


def test_districts_are_proposed_and_names_do_not_pile_up():
    dataset = Draft.of_sample().dataset()
    regions = outlined(dataset, MapStyle())
    districts = dataset.boundaries.dissolve("District").geometry[regions.names].to_numpy()
    np.testing.assert_allclose(shapely.area(regions.shapes), shapely.area(districts), rtol=0.03)
    assert outlined(dataset, MapStyle(parent="")) is None
    figure = print_map(dataset, Layer.of_column(dataset, "Stunting"), MapStyle(labels="areas"))
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) > 30
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
