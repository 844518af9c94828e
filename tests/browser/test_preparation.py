import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.conftest import (
    assert_map_drawn,
    choose,
    choose_many,
    click,
    go_to,
    open_page,
    wait_until_idle,
)
from tests.browser.test_journey import everything
from tests.browser.test_upload import upload
from tests.conftest import FIXTURES

STUNTING = "Persentase (%) Balita Pendek (TB/U)"


def upload_files(page, *paths):
    open_page(page, "upload")
    for uploader, path in enumerate(paths):
        upload(page, uploader, {path.name: path.read_bytes()})


def begin_step(page, name):
    page.get_by_text(name, exact=True).click()
    wait_until_idle(page)


def test_a_messy_workbook_is_checked_mended_mapped_and_exported(page, real_data):
    upload_files(
        page,
        real_data / "messy/sultra_status_gizi_kabkota.xlsx",
        real_data / "boundaries/indonesia_kabkota_kemendagri2025.gpkg",
    )
    expect(page.get_by_text("17 of 17 are on the map")).to_be_visible()
    expect(page.get_by_text("KENDARI (312 of 312)")).to_be_visible()
    expect(page.get_by_text("is 10 times the percentage")).to_have_count(4)

    begin_step(page, "Rescale a column")
    choose(page, "Column to rescale", STUNTING)
    click(page, "Apply this step")
    expect(page.get_by_text("is 10 times the percentage")).to_have_count(3)
    begin_step(page, "Set rows aside")
    choose_many(page, "Rows to set aside", ["KENDARI"])
    click(page, "Apply this step")
    expect(page.get_by_text("16 of 16 are on the map")).to_be_visible()
    page.get_by_role("button", name="Undo").nth(1).click()
    expect(page.get_by_text("17 of 17 are on the map")).to_be_visible()

    files = everything(page)
    assert pd.read_csv(files.open("tables/data.csv"))[STUNTING][0] == 21.3
    steps = pd.read_csv(io.BytesIO(files.read("tables/preparation_steps.csv")))
    assert steps["What was done"].tolist() == [f"Multiplied “{STUNTING}” by 0.1."]


def test_the_papers_clusters_can_be_mapped(page, real_data):
    upload_files(
        page, FIXTURES / "paper_table_a1.csv", real_data / "boundaries/sultra_kecamatan_bps2020.zip"
    )
    expect(page.get_by_text("217 of 222 are on the map")).to_be_visible()
    choose_many(page, "Predictors", [])
    go_to(page, "Explore")
    choose(page, "Column to map", "cluster")
    assert_map_drawn(page)
    click(page, "Descriptive statistics", role="tab")
    go_to(page, "Map")
    expect(page.get_by_text("there are maps but no models")).to_be_visible()
