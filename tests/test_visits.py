"""What becomes of a user's work after their tab has closed."""

import gc
import threading
import weakref
from types import SimpleNamespace

import pytest

from core.data.draft import Draft
from pages.shared import visits
from pages.shared.session import Workspace


@pytest.fixture
def server(monkeypatch):
    loop = SimpleNamespace(call_soon_threadsafe=lambda call: call())
    stand_in = SimpleNamespace(
        is_active_session=lambda name: name == "here",
        stopped=SimpleNamespace(get_loop=lambda: loop),
    )
    monkeypatch.setattr(visits.runtime, "get_instance", lambda: stand_in)
    monkeypatch.setattr(visits.st, "get_option", lambda name: 900)


def test_work_stops_after_a_minute_away_and_the_data_go_after_fifteen(server):
    workspace, release = Workspace(), threading.Event()
    visit = visits.Visit(workspace.abandon, workspace.clear)
    workspace.set_dataset(Draft.of_sample().dataset())
    table = weakref.ref(workspace.dataset.table)
    job = workspace.jobs.run("fit", 1, lambda monitor: release.wait(30))

    visit.seen -= 1000
    visit.check("here")
    assert job.state == "running"

    visit.seen -= 61
    visit.check("gone")
    release.set()
    assert job.state == "stopped"
    assert table() is not None

    visit.seen -= 900
    visit.check("gone")
    gc.collect()
    assert table() is None
