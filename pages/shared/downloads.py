"""Buttons for files that are made at the click."""

import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any
from uuid import uuid4

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner_utils.script_run_context import SCRIPT_RUN_CONTEXT_ATTR_NAME

from core.export.files import safe_name
from pages.shared.session import workspace

DECIMAL_COMMA = "export-decimal-comma"
_HOLD_SECONDS = 60


def decimal_comma() -> bool:
    """The user's choice on the Export page, which holds for the CSV files of every page."""
    return bool(workspace().drafts.get(DECIMAL_COMMA))


def download(
    label: str, data: Callable[[], bytes], file_name: str, *, key: str | None = None, **options: Any
) -> None:
    """A download button. `data` runs at the click, on another thread, so it cannot use `st`."""
    name = safe_name(file_name)
    options.setdefault("icon", ":material/download:")
    # Streamlit tells large files apart by their name, their type and a sample of their bytes.
    # Without a type of its own, a table with one corrected cell would pass for the one before.
    mime = f"application/octet-stream; copy={uuid4().hex}"
    st.download_button(
        label,
        lambda: _held(data(), name, mime),
        name,
        mime,
        key=key or f"download-{label}-{name}",
        on_click="ignore",
        **options,
    )


def _held(content: bytes, name: str, mime: str) -> bytes:
    """Keep a file on the server until the browser has had time to ask for it.

    Streamlit counts a file made at the click as unused, and deletes it once any two scripts have
    ended. Those may be other users' progress bars, and take a few milliseconds.
    """
    files, holder = runtime.get_instance().media_file_mgr, uuid4().hex
    thread = threading.current_thread()
    # A file is in use while the session of the thread that added it lasts.
    setattr(thread, SCRIPT_RUN_CONTEXT_ATTR_NAME, SimpleNamespace(session_id=holder))
    try:
        files.add(content, mime, "download", name, is_for_static_download=True)
    finally:
        delattr(thread, SCRIPT_RUN_CONTEXT_ATTR_NAME)
    timer = threading.Timer(_HOLD_SECONDS, _release, [holder])
    timer.daemon = True
    timer.start()
    return content


def _release(holder: str) -> None:
    files = runtime.get_instance().media_file_mgr
    files.clear_session_refs(holder)
    for _ in ("mark", "delete"):
        files.remove_orphaned_files()
