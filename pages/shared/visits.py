"""What happens when a user's tab has closed: their work stops, and later their data go."""

import gc
import threading
import time
import weakref
from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_CHECK_SECONDS = 2
_PATIENCE_SECONDS = 60  # after which the work of a user who has gone makes room for others
_SWEEPS = 2  # after someone has left, since their stopped work takes a moment to end


class Visit:
    """Keep it in the session alone, so that it goes when the session does.

    The workspace may not: running work can keep it alive through the page that defined the work.
    """

    def __init__(self, pause: Callable[[], None], end: Callable[[], None]) -> None:
        self.seen, self._pause, self._end = time.monotonic(), pause, weakref.finalize(self, end)
        self._session: Any = None
        if runtime.exists() and (context := get_script_run_ctx()):
            self._session = runtime.get_instance().get_app_session(context.session_id)
            _visits[context.session_id] = self
            _watch_visits()

    def check(self, name: str) -> None:
        """Streamlit keeps a closed tab's session, and lets it go only when someone else comes."""
        server: Any = runtime.get_instance()
        if server.is_active_session(name):
            self.seen = time.monotonic()
            return
        away = time.monotonic() - self.seen
        if away > st.get_option("server.disconnectedSessionTTL"):
            self._end()
            _visits.pop(name, None)
            server.stopped.get_loop().call_soon_threadsafe(self._empty_session)
        elif away > _PATIENCE_SECONDS:
            self._pause()

    def _empty_session(self) -> None:
        """Its widgets' callbacks and its fragments hold the pages that made them, data and all."""
        if (session := self._session) is not None:
            runtime.get_instance().close_session(session.id)
            session.shutdown()  # if its time was up, the server no longer found it
            session.session_state.clear()
            session.session_state._new_widget_state.widget_metadata.clear()
            session._fragment_storage.clear()


_visits: weakref.WeakValueDictionary[str, Visit] = weakref.WeakValueDictionary()


def _hand_back_memory() -> None:
    import pyarrow

    from core.data.keys import forget_names

    forget_names()
    gc.collect()
    pyarrow.system_memory_pool().release_unused()  # the allocator of NumPy and GEOS too


@cache
def _watch_visits() -> None:
    def check_all() -> bool:
        """Whether anyone's visit has ended."""
        known = _visits.copy()
        for name, visit in known.items():
            visit.check(name)
        return any(name not in _visits for name in known)

    def watch() -> None:
        sweeps = 0
        while True:
            time.sleep(_CHECK_SECONDS)
            if sweeps:
                _hand_back_memory()
            sweeps = _SWEEPS if check_all() else max(sweeps - 1, 0)

    threading.Thread(target=watch, name="visits", daemon=True).start()
