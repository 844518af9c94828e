from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from core.locations import ROOT
from pages.shared.shell import PAGES
from tests.browser.conftest import click, go_to, open_page, serve_script

SCRIPTS = sorted(path.stem for path in (ROOT / "pages").glob("[!_]*.py"))


@pytest.fixture
def server(browser, tmp_path):
    """One that no browser has visited yet."""
    with serve_script(tmp_path) as running:
        yield running


@pytest.mark.parametrize("path", ["", *SCRIPTS])
def test_each_page_works_as_the_first_one_opened(page, path):
    open_page(page, path)

    title = PAGES[path or "home"][0]
    expect(page).to_have_title(f"{title} · Gizi Atlas")
    expect(page.locator("h1")).to_have_text("Gizi Atlas" if title == "Home" else title)
    expect(page.get_by_role("dialog")).to_have_count(0)
    links = page.get_by_test_id("stSidebarNavLink")
    expect(links).to_contain_text([title for title, _ in PAGES.values()])
    addresses = [urlsplit(link.get_attribute("href")).path for link in links.all()]
    assert addresses == ["/" if name == "home" else f"/{name}" for name in PAGES]

    go_to(page, "Explore")
    expect(page.get_by_text("none is loaded yet")).to_be_visible()
    click(page, "Upload your data", role="link")
    expect(page.locator("h1")).to_have_text("Upload")


@pytest.fixture
def sign_in(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text('[auth]\ncookie_secret = "for a test"\n')


def test_where_sign_in_is_set_up_no_page_opens_without_it(sign_in, page):
    open_page(page, "upload")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    expect(page.locator("input[type=file]")).to_have_count(0)
