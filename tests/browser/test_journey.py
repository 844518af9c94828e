from xml.etree import ElementTree

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from benchmarks.nfhs import BOUNDARIES, PREDICTORS, RESPONSES, TABLE
from core import FuzzyMars
from core.data import sample
from core.figures.palette import CLUSTER_COLOURS, NO_DATA
from tests.browser.conftest import (
    assert_map_drawn,
    choose,
    choose_many,
    click,
    go_to,
    load_sample,
    open_page,
    wait_until_idle,
)
from tests.browser.test_export import exported_zip
from tests.browser.test_upload import upload


def upload_nfhs(page, real_data):
    open_page(page, "upload")
    for uploader, path in enumerate([real_data / TABLE, real_data / BOUNDARIES]):
        upload(page, uploader, {path.name: path.read_bytes()})
    click(page, "Keep the codes")  # 28 districts have been renamed since the boundaries were drawn
    choose_many(page, "Predictors", PREDICTORS)


def everything(page):
    go_to(page, "Export")
    return exported_zip(page)


def test_real_districts_go_from_upload_to_export(page, real_data, nfhs):
    upload_nfhs(page, real_data)
    expect(page.get_by_text("639 of 707 are on the map")).to_be_visible()
    go_to(page, "Explore")
    assert_map_drawn(page)

    go_to(page, "Number of clusters")
    expect(page.get_by_text("2 give the clearest split")).to_be_visible()
    expect(page.get_by_text("The data do not show distinct clusters.")).to_be_visible()
    expect(page.get_by_text("Range by chance")).to_be_visible()
    click(page, "3", role="radio")
    expect(page.get_by_text("You chose 3 instead")).to_be_visible()

    go_to(page, "Cluster models")
    expect(page.get_by_role("tab", name="Band 3")).to_be_visible()
    click(page, "All areas", role="tab")
    expect(page.get_by_role("heading", name="wasting")).to_be_visible()
    click(page, "Effects", role="tab")
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    click(page, "Goodness of fit", role="tab")
    expect(page.get_by_text("even in pure noise").first).to_be_visible()

    go_to(page, "Map")
    assert_map_drawn(page, CLUSTER_COLOURS[:3])
    choose(page, "Layer", "Membership strength")
    assert_map_drawn(page)
    click(page, "Geography and estimates", role="tab")
    expect(page.get_by_text("Unseen areas are predicted best by")).to_be_visible()

    files = everything(page)
    table = pd.read_csv(files.open("tables/memberships.csv"))
    expected = FuzzyMars(3).fit(nfhs[PREDICTORS], nfhs[RESPONSES]).membership_
    np.testing.assert_allclose(table.filter(like="Membership of"), expected, atol=1e-9)
    assert set(table["Verdict"]) == {"The data do not show distinct clusters."}
    assert table["On the map"].sum() == 639
    assert all(len(pd.read_csv(files.open(n))) for n in files.namelist() if n.endswith(".csv"))
    picture = Image.open(files.open("maps/map_clusters.png")).convert("RGB")
    drawn = {"#{:02X}{:02X}{:02X}".format(*rgb) for n, rgb in picture.getcolors(10**7) if n > 3000}
    assert drawn >= {*CLUSTER_COLOURS[:3], NO_DATA}
    assert ElementTree.parse(files.open("maps/map_clusters.svg")).getroot().tag.endswith("svg")
    page.get_by_text("Maps", exact=True).click()
    wait_until_idle(page)
    with page.expect_download() as single:
        page.get_by_role("button", name="PNG").first.click()
    assert Image.open(single.value.path()).size == picture.size


def test_settings_outlast_a_change_of_page_and_reach_the_results(page):
    load_sample(page)
    go_to(page, "Number of clusters")
    page.get_by_text("Similar values", exact=True).click()
    wait_until_idle(page)  # the results appear above the settings, which would close an open list
    choose_many(page, "Columns to compare", ["Stunting"])
    go_to(page, "Map")
    expect(page.get_by_text("groups by fuzzy c-means on values")).to_be_visible()
    go_to(page, "Number of clusters")
    expect(page.get_by_role("radio", name="Similar values")).to_be_checked()


def test_seventeen_districts_keep_a_model_maps_and_exports(page):
    open_page(page, "upload")
    lines = sample.TABLE.read_bytes().splitlines(keepends=True)
    upload(page, 0, {"few.csv": b"".join(lines[:18])})
    upload(page, 1, {"areas.zip": sample.BOUNDARIES.read_bytes()})
    for title in ("Number of clusters", "Cluster models", "Map"):
        go_to(page, title)
        expect(page.get_by_text("17 areas are too few").first).to_be_visible()
    assert_map_drawn(page)
    names = set(everything(page).namelist())
    assert {
        "tables/synthetic_basis_functions.csv",
        "maps/synthetic_map_observed_stunting.png",
    } <= names
