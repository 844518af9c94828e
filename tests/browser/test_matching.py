import geopandas as gpd
import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect

from tests.browser.conftest import assert_map_drawn, choose, click, open_page, wait_until_idle

NAMES = ["Wolio", "Murhum", "Kulisusu", "Lasalimu", "Kapontori", "Betoambari"]
CODES = [f"74010{i}" for i in range(6)]


@pytest.fixture
def parts(tmp_path):
    shapes = [shapely.box(122 + i / 10, -4, 122.1 + i / 10, -3.8) for i in range(6)]
    layer = gpd.GeoDataFrame({"kode": CODES, "nama": NAMES}, geometry=shapes, crs=4326)
    layer.to_crs(32751).to_file(tmp_path / "areas.shp")
    return {path.suffix: path for path in tmp_path.glob("areas.*")}


def upload(page, label, paths):
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label).first
    with page.expect_response("**/upload_file/**"):
        uploader.locator("input[type=file]").set_input_files(list(paths))
    wait_until_idle(page)


def begin(page, folder, **keys):
    numbers = {"stunting": [21, 14, 30, 25, 18, 27], "sanitation": [60, 71, 80, 52, 66, 90]}
    pd.DataFrame(keys | numbers).to_csv(folder / "table.csv", index=False)
    open_page(page, "upload")
    upload(page, "Table of areas", [folder / "table.csv"])


def test_a_loose_shapefile_names_its_missing_part_and_asks_for_its_projection(
    page, parts, tmp_path
):
    begin(page, tmp_path, kecamatan=NAMES)
    upload(page, "Boundaries", [parts[".shp"]])
    expect(page.get_by_text("incomplete without areas.dbf")).to_be_visible()
    upload(page, "Boundaries", [parts[".dbf"]])
    choose(page, "Projection", "UTM zone 51S (EPSG:32751)")
    expect(page.get_by_text("6 of 6 are on the map")).to_be_visible()
    assert_map_drawn(page, ["#56B4E9"])


def test_a_suggestion_counts_once_confirmed_and_can_be_undone(page, parts, tmp_path):
    begin(page, tmp_path, kecamatan=[name.replace("Kuli", "Kali") for name in NAMES])
    upload(page, "Boundaries", parts.values())
    expect(page.get_by_text("5 of 6 are on the map")).to_be_visible()
    page.get_by_role("button", name="Confirm", exact=True).click()
    expect(page.get_by_text("6 of 6 are on the map")).to_be_visible()
    page.get_by_text("Your decisions (1)").click()
    click(page, "Undo")
    expect(page.get_by_text("5 of 6 are on the map")).to_be_visible()


def test_codes_that_name_other_places_stop_the_join(page, parts, tmp_path):
    begin(page, tmp_path, kode=[CODES[1], CODES[0], *CODES[2:]], kecamatan=NAMES)
    upload(page, "Boundaries", parts.values())
    expect(page.get_by_text("the name does not in 2 of 6 rows").first).to_be_visible()
    click(page, "Match by name instead")
    expect(page.get_by_text("6 of 6 are on the map")).to_be_visible()
