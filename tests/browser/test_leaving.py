import pytest
from playwright.sync_api import expect

from tests.browser.conftest import go_to, load_sample, serve_source, until
from tests.browser.test_steadiness import follow

# The dashboard, with a thread that reports how many users' tables the process still holds.
APP = """
import pathlib, threading, time, weakref
from core.data.dataset import Dataset
from pages.shared.shell import run_current_page

def count(alive):
    while True:
        pathlib.Path(f"held_{len(alive)}").touch()
        time.sleep(0.2)

if not hasattr(Dataset, "alive"):
    Dataset.alive, make = weakref.WeakSet(), Dataset.__init__
    Dataset.__init__ = lambda self, *a, **k: Dataset.alive.add(self) or make(self, *a, **k)
    threading.Thread(target=count, args=(Dataset.alive,), daemon=True).start()
run_current_page()
"""


@pytest.fixture
def server(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "3")
    with serve_source(tmp_path, APP) as running:
        yield running


def test_nothing_of_the_first_and_only_user_outlives_their_visit(page, tmp_path):
    other = page.context.new_page()
    load_sample(other)
    go_to(other, "Upload")
    follow(other, "Map")
    expect(other.get_by_role("button", name="CSV").first).to_be_visible(timeout=120_000)
    (tmp_path / "held_0").unlink()
    assert any(tmp_path.glob("held_*"))
    other.close()
    until((tmp_path / "held_0").exists, "the user's tables to be freed", seconds=60)
