"""What becomes of a user's work after their tab has closed."""

import gc
import threading
import weakref
from types import SimpleNamespace

import pytest

from core.data.draft import Draft
from pages.shared import session


@pytest.fixture
def server(monkeypatch):
    removed = []
    stand_in = SimpleNamespace(
        removed=removed,
        is_active_session=lambda name: name == "here",
        uploaded_file_mgr=SimpleNamespace(remove_session_files=removed.append),
    )
    monkeypatch.setattr(session.runtime, "get_instance", lambda: stand_in)
    monkeypatch.setattr(session.st, "get_option", lambda name: 900)
    return stand_in


def test_work_stops_after_a_minute_away_and_the_data_go_after_fifteen(server):
    visit, release = session._Visit(), threading.Event()
    visit.workspace.set_dataset(Draft.of_sample().dataset())
    table = weakref.ref(visit.workspace.dataset.table)
    job = visit.workspace.jobs.run("fit", 1, lambda monitor: release.wait(30))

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
    assert server.removed == ["gone"]
