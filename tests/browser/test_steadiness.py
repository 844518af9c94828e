import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.planted import planted
from core import FuzzyMars
from tests.browser.conftest import click, go_to, open_page, serve_script, until, wait_until_idle
from tests.browser.test_upload import upload

USERS = 8


@pytest.fixture
def server(browser, tmp_path):
    """One of its own, so that the processor's load is these users' alone."""
    with serve_script(tmp_path) as running:
        yield running


def table_of(user, rows=45):
    data = planted("two", user, rows)
    table = pd.DataFrame(
        np.hstack([data.Y, data.X[:, :4]]).round(2), columns=["Stunting", "Wasting", *"abcd"]
    )
    table.insert(
        0,
        "Area",
        [f"Place {chr(65 + user)}{chr(97 + k % 26)}{'x' * (k // 26 % 9)} {k}" for k in range(rows)],
    )
    return table


def begin(page, user, rows=45):
    open_page(page, "upload")
    upload(page, 0, {f"user{user}.csv": table_of(user, rows).to_csv(index=False).encode()})


def follow(page, title):
    """Change page without waiting for its work."""
    page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()


def test_eight_users_at_once_each_get_their_own_results(page, browser, server):
    others = [browser.new_context(base_url=server.url).new_page() for _ in range(USERS - 1)]
    pages = [page, *others]
    try:
        for user, tab in enumerate(pages):
            begin(tab, user)
        for tab in pages:
            follow(tab, "Map")
        for user, tab in enumerate(pages):
            expect(tab.get_by_role("heading", name="Membership of each area")).to_be_visible(
                timeout=180_000
            )
            wait_until_idle(tab)
            with tab.expect_download() as started:
                tab.get_by_role("button", name="CSV").last.click()
            found, table = (
                pd.read_csv(io.BytesIO(started.value.path().read_bytes())),
                table_of(user),
            )
            expected = FuzzyMars().fit(table[list("abcd")], table[["Stunting", "Wasting"]])
            assert found["Area"].equals(table["Area"])
            np.testing.assert_allclose(
                found.filter(like="Membership of"), expected.membership_, atol=1e-9
            )
            assert [n for n in range(USERS) if f"user{n}.csv" in tab.inner_text("body")] == [user]
    finally:
        for tab in others:
            tab.context.close()


def at_rest(server):
    """Whether the server uses next to no processor time."""
    return server.process.cpu_percent(interval=1.0) < 25


def test_stopping_or_changing_a_setting_leaves_no_stale_result_and_no_runaway_work(page, server):
    begin(page, 0, rows=12_000)
    follow(page, "Number of clusters")
    checking = page.get_by_text("Checking the clusters against chance")
    expect(checking).to_be_visible(timeout=120_000)
    follow(page, "Explore")
    follow(page, "Number of clusters")
    expect(page.get_by_text("have not been checked against chance")).to_be_visible()
    click(page, "Stop")
    until(lambda: at_rest(server), "the stopped check to end", seconds=10)
    expect(page.get_by_text("have not been checked against chance")).to_be_visible()

    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    page.get_by_text("Similar responses", exact=True).click()
    wait_until_idle(page)
    expect(page.get_by_text("These groups only show which areas look alike.")).to_be_visible()
    expect(checking).to_have_count(0)
    until(lambda: at_rest(server), "the check for the old setting to end", seconds=10)
    go_to(page, "Upload")
