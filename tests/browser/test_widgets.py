import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose_many, click, open_page, serve_source, wait_until_idle

AWKWARD = ["*a* _b_", "<b>c</b>", "$x$", ":smile:", ":red[d]", ":material/map:", "a -> b >= c"]
AWKWARD += ["www.example.org", "http://example.org", "a@example.org", "![e](f)", "1. `g` &amp;"]

APP = f"""
import time
import streamlit as st
from core.errors import InputError
from pages.shared.background import background
from pages.shared.session import workspace
from pages.shared.widgets import escape

st.title("Widgets")
with st.container(key="awkward"):
    for text in {AWKWARD!r}:
        st.markdown(escape(text))
released = workspace().drafts.setdefault("released", set())
slots = st.multiselect("Jobs", ["First", "Second", "Refused"])
st.button("Release", on_click=released.update, args=(slots,))

def work(monitor, slot):
    if slot == "Refused":
        raise InputError("The column *a* is empty.")
    while slot not in released:
        monitor.report(0.5, "Half way.")
        time.sleep(0.02)
    return slot + " is ready."

for slot in slots:
    if result := background(slot, 1, lambda monitor, slot=slot: work(monitor, slot), slot):
        st.text(result)
"""


@pytest.fixture
def server(browser, tmp_path):
    with serve_source(tmp_path, APP) as running:
        yield running


def test_users_text_shows_as_typed(page):
    open_page(page)
    block = page.locator(".st-key-awkward")
    shown = block.get_by_test_id("stMarkdown").all_inner_texts()
    assert [text.replace("\u2060", "").strip() for text in shown] == AWKWARD
    expect(block.locator("a, img")).to_have_count(0)


def test_a_refusal_shows_as_a_plain_message(page):
    open_page(page)
    choose_many(page, "Jobs", ["Refused"])
    expect(page.get_by_test_id("stAlert")).to_contain_text("The column *a* is empty.")


def test_jobs_show_progress_stop_singly_and_run_again_only_when_asked(page):
    open_page(page)
    for count, name in enumerate(["First", "Second"], 1):
        page.get_by_role("combobox").fill(name)
        page.get_by_role("option", name=name, exact=True).click()
        expect(page.get_by_text("Half way.")).to_have_count(count)
    page.get_by_role("combobox").blur()

    page.locator(".st-key-stop-First button").click()
    expect(page.get_by_text("First was stopped.")).to_be_visible()
    expect(page.get_by_text("Half way.")).to_have_count(1)
    page.get_by_role("button", name="Release").click()
    wait_until_idle(page)
    expect(page.get_by_text("Second is ready.")).to_be_visible()
    expect(page.get_by_text("First was stopped.")).to_be_visible()

    click(page, "Run again")
    expect(page.get_by_text("First is ready.")).to_be_visible()
