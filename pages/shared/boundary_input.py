"""The uploader for boundaries. It gathers loose parts, and asks what a file leaves open."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import streamlit as st

from core.data.archives import SHAPEFILE_PARTS
from core.data.boundaries import read_boundaries
from core.data.reading import MAX_BYTES, Question, Reading, listed
from core.errors import InputError
from pages.shared.session import workspace
from pages.shared.widgets import escape, show_error

OnRead = Callable[[Reading | None], None]


@dataclass
class _Received:
    """The latest files, kept so that a late part or an answer can be tried with them."""

    files: dict[str, Any] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    error: InputError | None = None
    uploads: int = 0

    @property
    def uploader_key(self) -> str:
        """A new key empties the uploader for the next file."""
        return f"boundary_files_{self.uploads}"

    def receive(self, on_read: OnRead) -> None:
        new = {file.name.lower(): file for file in st.session_state[self.uploader_key]}
        if not new:
            return
        paths = [PurePath(name) for name in (*self.files, *new)]
        one_shapefile = len({path.stem for path in paths}) == 1 and all(
            name.endswith(SHAPEFILE_PARTS) for name in new
        )
        # A part that comes again starts a new version, which old parts must not be mixed into.
        completes = one_shapefile and not self.files.keys() & new.keys()
        self.files = self.files | new if completes else new
        self.answers = {}
        self.uploads += 1
        self.read(on_read)

    def read(self, on_read: OnRead, **answers: str) -> None:
        self.answers |= answers
        try:
            on_read(read_boundaries(list(self.files.values()), **self.answers))
        except InputError as error:
            self.error = error
        else:
            self.error = None

    def forget(self) -> None:
        self.files, self.answers, self.error = {}, {}, None


def boundary_input(current: Reading | None, on_read: OnRead) -> None:
    """`on_read` gets each layer that is read, or None on Remove. A refusal calls nothing."""
    state = workspace().drafts.setdefault("boundary_input", _Received())
    # Any kind of file is let in, so that a wrong one gets our advice and not a bare rejection.
    st.file_uploader(
        "Boundaries (optional)",
        accept_multiple_files=True,
        max_upload_size=MAX_BYTES // 2**20,
        key=state.uploader_key,
        on_change=state.receive,
        args=(on_read,),
    )
    st.caption("A shapefile, zipped or as its parts; a GeoPackage; or GeoJSON.")
    if isinstance(state.error, Question):
        _ask(state, state.error, on_read)
    elif state.error:
        show_error(state.error)
    if state.error:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Received: {escape(listed(file.name for file in state.files.values()))}")
            st.button("Discard", type="tertiary", on_click=state.forget)
    if current:

        def remove() -> None:
            state.forget()
            on_read(None)

        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{escape(current.source)}** has {len(current.data):,} polygons.")
            st.button(
                "Remove",
                key="boundary_remove",
                type="tertiary",
                icon=":material/close:",
                on_click=remove,
            )


def _ask(state: _Received, question: Question, on_read: OnRead) -> None:
    st.warning(escape(question), icon=":material/help:")
    key, is_projection = f"boundary_{question.option}_{state.uploads}", question.option == "crs"

    def answer() -> None:
        if wording := st.session_state[key]:
            state.read(on_read, **{question.option: question.answers.get(wording, wording)})

    st.selectbox(
        "Projection" if is_projection else "Layer",
        list(question.answers),
        index=None,
        placeholder="Choose one, or type an EPSG code" if is_projection else "Choose a layer",
        accept_new_options=is_projection,
        key=key,
        on_change=answer,
    )
