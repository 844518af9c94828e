import zipfile

from playwright.sync_api import expect

from core.data import sample
from tests.browser.conftest import (
    assert_map_drawn,
    choose_many,
    click,
    fetch_download,
    go_to,
    load_sample,
    open_page,
    wait_until_idle,
)

TABLE, BOUNDARIES = 0, 1


def upload(page, uploader, files):
    payload = [
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        for name, content in files.items()
    ]
    with page.expect_response("**/upload_file/**"):
        page.locator("input[type=file]").nth(uploader).set_input_files(payload)
    wait_until_idle(page)


def test_loose_parts_are_joined_once_the_missing_one_is_added(page):
    open_page(page, "upload")
    name, table = fetch_download(page, "Table template")
    upload(page, TABLE, {name: table})
    with zipfile.ZipFile(sample.BOUNDARIES) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    last = {"synthetic_province.dbf": parts.pop("synthetic_province.dbf")}
    upload(page, BOUNDARIES, parts)
    expect(page.get_by_text("incomplete without synthetic_province.dbf")).to_be_visible()
    upload(page, BOUNDARIES, last)
    expect(page.get_by_text("222 of 222 areas are ready")).to_be_visible()
    expect(page.get_by_text("222 of 222 are on the map")).to_be_visible()
    assert_map_drawn(page, ["#56B4E9"])


def test_a_failed_upload_and_a_change_of_page_keep_the_work(page):
    load_sample(page)
    go_to(page, "Upload")
    choose_many(page, "Predictors", ["Low birth weight", "Child vitamin A"])
    upload(page, TABLE, {"notes.csv": b"area,remark\nWolio,late\nMuna,sent\n"})
    upload(page, BOUNDARIES, {"map.zip": b"not a zip"})
    expect(page.get_by_text("has no column of numbers")).to_be_visible()
    expect(page.get_by_text("map.zip is damaged")).to_be_visible()
    go_to(page, "Explore")
    go_to(page, "Upload")
    expect(page.get_by_text("222 of 222 are on the map")).to_be_visible()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Predictors: 2")
    expect(page.locator(".st-key-role-predictors")).to_contain_text("Child vitamin A")


def test_an_ambiguous_number_is_asked_about(page):
    open_page(page, "upload")
    upload(page, TABLE, {"t.csv": b"area;stunting;population\nA;21;1.033\nB;14;878\nC;30;950\n"})
    click(page, "It means 1033")
    expect(page.get_by_text("3 of 3 areas are ready")).to_be_visible()
    expect(page.get_by_text("“1.033” means 1033")).to_be_visible()
