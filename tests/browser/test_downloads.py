import pytest

from tests.browser.conftest import click, fetch_download, open_page, serve_source

APP = """
import streamlit as st
from pages.shared.downloads import download

st.title("Downloads")
cell = b"2" if st.button("Correct a cell") else b"1"
download("Table", lambda: b"a" * 500_000 + cell + b"b" * 2_000_000, "table.csv")
"""


@pytest.fixture
def server(browser, tmp_path):
    with serve_source(tmp_path, APP) as running:
        yield running


def test_a_download_waits_for_a_slow_browser_while_other_users_click(page):
    open_page(page)
    with page.expect_download() as started:
        page.get_by_role("button", name="Table").click()
    other = page.context.new_page()
    open_page(other)
    for _ in range(2):
        click(other, "Correct a cell")
    assert page.request.get(started.value.url).body()[499_999:500_002] == b"a1b"


def test_a_large_file_that_differs_in_one_cell_is_not_served_from_before(page):
    open_page(page)
    name, before = fetch_download(page, "Table")
    click(page, "Correct a cell")
    after = fetch_download(page, "Table")[1]
    assert (name, before[500_000:500_001], after[500_000:500_001]) == ("table.csv", b"1", b"2")
