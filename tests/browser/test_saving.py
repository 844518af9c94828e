import io

import pandas as pd
from playwright.sync_api import expect

from core.figures.palette import CLUSTER_COLOURS
from tests.browser.conftest import (
    assert_map_drawn,
    choose,
    click,
    fetch_download,
    go_to,
    load_sample,
    serve_script,
    wait_until_idle,
)
from tests.browser.test_upload import upload
from tests.conftest import FIXTURES
from tests.export.test_saved import long_table


def open_saved(page, *files):
    page.get_by_text("Open a saved analysis").click()
    for uploader, file in enumerate(files):
        upload(page, uploader, file)
    page.get_by_role("button", name="Open", exact=True).click()
    wait_until_idle(page)


def test_an_analysis_is_saved_and_restored_on_a_new_server(page, browser, tmp_path):
    load_sample(page)
    go_to(page, "Cluster models")
    page.get_by_text("Name the groups").click()
    page.get_by_label("Name of group 2").fill("*South* <b>")
    page.keyboard.press("Enter")
    expect(page.get_by_role("tab", name="*South* <b>")).to_be_visible()
    go_to(page, "Map")
    choose(page, "Area", "Mowudori")
    card = page.get_by_text("Mowudori is in").inner_text()
    go_to(page, "Export")
    name, content = fetch_download(page, "Save this analysis")

    with serve_script(tmp_path) as server, browser.new_context() as context:
        later = context.new_page()
        later.goto(server.url)
        wait_until_idle(later)
        open_saved(later, {name: content})
        expect(later.get_by_text("The data support 2 distinct clusters.").first).to_be_visible()
        assert_map_drawn(later, CLUSTER_COLOURS[:2])
        choose(later, "Area", "Mowudori")
        assert later.get_by_text("Mowudori is in").inner_text() == card
        assert "*South* <b>" in card
        assert "Traceback" not in server.log.read_text(errors="replace")


def test_a_version_1_file_shows_its_households_and_repeats_on_a_new_table(page):
    saved = {"old.gizi": (FIXTURES / "version_1.gizi").read_bytes()}
    page.goto("/")
    wait_until_idle(page)
    open_saved(page, {"old.gizi": saved["old.gizi"][:9000]})
    expect(page.get_by_text("is damaged")).to_be_visible()
    page.reload()
    wait_until_idle(page)
    open_saved(page, saved)
    click(page, "Priority list", role="tab")
    with page.expect_download() as started:
        page.get_by_role("button", name="CSV").click()
    assert len(pd.read_csv(io.BytesIO(started.value.path().read_bytes())))
    go_to(page, "Household risk")
    expect(page.get_by_text("was saved without its rows")).to_be_visible()
    go_to(page, "Export")
    assert fetch_download(page, "Save this analysis")[1].startswith(b"PK")

    go_to(page, "Home")
    open_saved(page, saved, {"next.csv": long_table(2024).getvalue()})
    expect(page.get_by_text("where “Year” is “2024”")).to_be_visible()
    expect(page.get_by_text("Not repeated on this table")).to_be_visible()
