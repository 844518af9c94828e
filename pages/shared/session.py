"""What one user has loaded and computed. It lasts for as long as their browser tab."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import streamlit as st

from core.analysis.jobs import Jobs
from pages.shared.visits import Visit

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

    def abandon(self) -> None:
        """Stop all work, and keep the results."""
        self.jobs.abandon()
        self.household_jobs.abandon()

    def clear(self) -> None:
        """Stop all work and forget everything."""
        self.set_dataset(None)
        self.household_jobs.clear()
        self.drafts.clear()


def workspace() -> Workspace:
    """This user's workspace."""
    if "_visit" not in st.session_state:
        new = Workspace()
        st.session_state["_visit"] = new, Visit(new.abandon, new.clear)
    return st.session_state["_visit"][0]
