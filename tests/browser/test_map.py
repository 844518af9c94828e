from playwright.sync_api import expect

from core.analysis.map_style import MapStyle
from core.analysis.steps import analyse
from core.figures.html_map import html_map
from core.figures.palette import CLUSTER_COLOURS, DIVERGING_COLOURS, TWO_WAY_COLOURS
from tests.browser.conftest import (
    assert_map_drawn,
    choose,
    click,
    fetch_download,
    go_to,
    load_sample,
    wait_until_idle,
)
from tests.test_gis import NAMES, QUICK, awkward_province

_PIXEL = """place => {
    const map = document.querySelector('.js-plotly-plot')._fullLayout.map._subplot.map;
    const box = map.getCanvas().getBoundingClientRect(), point = map.project(place);
    return [box.x + point.x, box.y + point.y];
}"""


def pixel_of(page, dataset, row):
    point = dataset.boundaries.geometry[dataset.polygon[row]].representative_point()
    return page.evaluate(_PIXEL, [point.x, point.y])


def test_a_click_opens_the_card_and_a_typed_title_is_printed(page):
    load_sample(page)
    go_to(page, "Map")
    choose(page, "Layer", "Stunting by Wasting")
    assert_map_drawn(page, TWO_WAY_COLOURS[0][:1])
    dataset = awkward_province()
    for row, layer in ((100, "Observed Stunting"), (150, "Residual Stunting")):
        choose(page, "Layer", layer)
        assert_map_drawn(page)
        page.mouse.move(*pixel_of(page, dataset, row), steps=3)
        expect(page.locator(".hovertext")).to_contain_text(dataset.names[row])
        page.mouse.click(*pixel_of(page, dataset, row))
        expect(page.get_by_role("combobox", name="Area")).to_have_value(dataset.names[row])
    assert_map_drawn(page, DIVERGING_COLOURS[1:4])

    choose(page, "Layer", "Observed Wasting")
    expect(page.get_by_text("WHO/UNICEF prevalence thresholds for wasting")).to_be_visible()
    choose(page, "Classes", "Equal steps")
    expect(page.get_by_text("The classes are equal steps")).to_be_visible()
    click(page, "Print this map")
    page.get_by_role("textbox", name="Title").fill("Wasting in $x$")
    page.keyboard.press("Enter")
    wait_until_idle(page)
    name, content = fetch_download(page, "SVG")
    assert name == "synthetic_map_observed_wasting.svg"
    assert b"Wasting in $x$" in content and b"equal steps" in content


def test_the_html_map_works_offline_and_shows_names_as_typed(browser, tmp_path):
    dataset, file = awkward_province(), tmp_path / "map.html"
    style = MapStyle(source=NAMES[2]).with_title("Clusters", NAMES[2])
    file.write_bytes(html_map(analyse(dataset, QUICK), style))
    with browser.new_context(offline=True, viewport={"width": 1200, "height": 1100}) as context:
        page, asked = context.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(file.as_uri())
        assert_map_drawn(page, CLUSTER_COLOURS[:2])
        expect(page.get_by_role("heading")).to_have_text(NAMES[2])
        page.get_by_label("Layer").select_option("Residual Stunting")
        assert_map_drawn(page, DIVERGING_COLOURS[1:4])
        page.mouse.move(*pixel_of(page, dataset, 2), steps=3)
        expect(page.locator(".hovertext")).to_contain_text(NAMES[2])
        assert page.title() == "Maps of Stunting and Wasting"
    assert not [url for url in asked if url.startswith("http")]
