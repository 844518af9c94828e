"""The Upload page's memory. Uploaders forget their files, so each is read as it arrives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.data.archives import SHAPEFILE_PARTS
from core.data.boundaries import read_boundaries
from core.data.dataset import Dataset
from core.data.draft import Draft
from core.data.tables import TableOptions, read_table
from core.errors import InputError
from pages.shared.session import workspace


@dataclass(frozen=True)
class Refusal:
    """Files that could not be read, kept so that an answer to a question can be tried on them."""

    files: Any
    error: InputError


@dataclass
class UploadState:
    """`in_use` is the dataset that the other pages have, and `obstacle` why it lags `draft`."""

    draft: Draft = field(default_factory=Draft)
    in_use: Dataset | None = None
    obstacle: InputError | None = None
    refusals: dict[str, Refusal] = field(default_factory=dict)
    uploads: Counter[str] = field(default_factory=Counter)

    def uploader_key(self, kind: str) -> str:
        """A new key empties the uploader for the next file."""
        return f"upload_{kind}_{self.uploads[kind]}"

    def receive(self, kind: str) -> None:
        """Read what was just put in the uploader for "table" or "boundaries"."""
        files = st.session_state[self.uploader_key(kind)]
        self.refusals.pop(kind, None)
        if not files:
            return
        self.read(kind, files)
        loose = kind == "boundaries" and all(
            file.name.lower().endswith(SHAPEFILE_PARTS) for file in files
        )
        # Loose parts stay in the uploader, where the missing one can join them.
        if not (loose and kind in self.refusals):
            self.uploads[kind] += 1

    def read(self, kind: str, files: Any, **answers: str) -> None:
        draft = self.draft
        try:
            if kind == "table":
                draft = draft.with_table(read_table(files, TableOptions(**answers)))
            else:
                draft = draft.with_boundaries(read_boundaries(files, **answers))
        except InputError as error:
            self.refusals[kind] = Refusal(files, error)
        else:
            self.refusals.pop(kind, None)
            self.adopt(draft)

    def edit(self, change: Callable[[Draft, Any], Draft], key: str) -> None:
        """Apply a widget's new value to the draft."""
        self.adopt(change(self.draft, st.session_state[key]))

    def adopt(self, draft: Draft) -> None:
        self.draft, self.obstacle = draft, None
        try:
            self.in_use = draft.dataset()
        except InputError as error:
            self.obstacle = error
        else:
            workspace().set_dataset(self.in_use)


def upload_state() -> UploadState:
    """This user's state, begun afresh if another page has loaded other data."""
    work = workspace()
    state = work.drafts.get("upload")
    if state is None or state.in_use is not work.dataset:
        draft = Draft() if work.dataset is None else Draft.of_dataset(work.dataset)
        state = work.drafts["upload"] = UploadState(draft, work.dataset)
    return state
