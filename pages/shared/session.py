"""What one user has loaded and computed. It lasts for as long as their browser tab."""

from __future__ import annotations

import gc
import threading
import time
import weakref
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.analysis.jobs import Jobs

if TYPE_CHECKING:
    from core.data.dataset import Dataset

_CHECK_SECONDS = 2
_PATIENCE_SECONDS = 60  # after which the work of a user who has gone makes room for others


@dataclass
class Workspace:
    """`drafts` holds each page's own state. It and `household_jobs` outlive a change of dataset."""

    dataset: Dataset | None = None
    jobs: Jobs = field(default_factory=Jobs)
    household_jobs: Jobs = field(default_factory=Jobs)
    drafts: dict[str, Any] = field(default_factory=dict)

    def set_dataset(self, dataset: Dataset | None) -> None:
        """Work on this dataset from now on. Jobs and results of other values are dropped."""
        if not (dataset and self.dataset and dataset.fingerprint == self.dataset.fingerprint):
            self.jobs.clear()
        self.dataset = dataset

    def clear(self) -> None:
        """Stop all work and forget everything."""
        self.set_dataset(None)
        self.household_jobs.clear()
        self.drafts.clear()


class _Visit:
    """Held by the session alone, so it goes when the user does.

    The workspace may not: running work can keep it alive through the page that defined the work.
    """

    def __init__(self) -> None:
        self.workspace = Workspace()
        self.seen = time.monotonic()
        self._end = weakref.finalize(self, self.workspace.clear)

    def check(self, session: str) -> None:
        """Streamlit keeps a closed tab's session, and lets it go only when someone else comes."""
        server = runtime.get_instance()
        if server.is_active_session(session):
            self.seen = time.monotonic()
            return
        away = time.monotonic() - self.seen
        if away > st.get_option("server.disconnectedSessionTTL"):
            self._end()
            server.uploaded_file_mgr.remove_session_files(session)
            _visits.pop(session, None)
        elif away > _PATIENCE_SECONDS:
            self.workspace.jobs.abandon()
            self.workspace.household_jobs.abandon()


_visits: weakref.WeakValueDictionary[str, _Visit] = weakref.WeakValueDictionary()


@cache
def _watch_visits() -> None:
    def check_all() -> None:
        for session, visit in _visits.copy().items():
            visit.check(session)

    def watch() -> None:
        while True:
            time.sleep(_CHECK_SECONDS)
            before = len(_visits)
            check_all()
            if len(_visits) < before:
                from core.data.keys import forget_names

                forget_names()
                gc.collect()

    threading.Thread(target=watch, name="visits", daemon=True).start()


def workspace() -> Workspace:
    """This user's workspace."""
    if "_visit" not in st.session_state:
        st.session_state["_visit"] = visit = _Visit()
        if runtime.exists() and (context := get_script_run_ctx()):
            _visits[context.session_id] = visit
            _watch_visits()
    return st.session_state["_visit"].workspace
