"""What one user has loaded and computed. It lasts for as long as their browser tab."""

from __future__ import annotations

import weakref
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import streamlit as st

from core.analysis.jobs import Jobs

if TYPE_CHECKING:
    from core.data.dataset import Dataset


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


class _Visit:
    """Held by the session alone, so it goes when the user does.

    The workspace may not: running work can keep it alive through the page that defined the work.
    """

    def __init__(self) -> None:
        self.workspace = Workspace()
        weakref.finalize(self, self.workspace.jobs.clear)
        weakref.finalize(self, self.workspace.household_jobs.clear)


def workspace() -> Workspace:
    """This user's workspace."""
    if "_visit" not in st.session_state:
        st.session_state["_visit"] = _Visit()
    return st.session_state["_visit"].workspace
