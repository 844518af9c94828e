"""Long work as a page sees it: the result, or progress with a way to stop."""

import time
from collections.abc import Callable

import streamlit as st

from core.analysis.jobs import Job, Jobs, Result
from core.monitor import Monitor
from pages.shared.session import workspace
from pages.shared.widgets import escape, show_error

_PATIENCE_SECONDS = 0.4
_POLL_SECONDS = 0.5


def background(
    slot: str, key: object, work: Callable[[Monitor], Result], label: str, jobs: Jobs | None = None
) -> Result | None:
    """The result of `work` for this key; until there is one, draw its state and return None.

    `work` runs on another thread, so it cannot use `st` or `workspace()`. `label` names it in
    plain text, as in "Fitting the clusters". Use a slot once on a page. `jobs` are by default
    those of the area dataset, which end with it.
    """
    jobs = jobs or workspace().jobs
    job = jobs.run(slot, key, work)
    job.wait(job.created + _PATIENCE_SECONDS - time.monotonic())
    state = job.state
    if state == "done":
        return job.result
    if state == "running":
        _progress(job, slot, label)
    elif state == "refused":
        show_error(job.message)
    else:
        if state == "stopped":
            st.info(f"{escape(label)} was stopped.", icon=":material/stop_circle:")
        else:
            show_error(
                f"{label} failed because of a fault in Gizi Atlas, which is described in the "
                "window where it was started."
            )
        st.button(
            "Run again",
            icon=":material/replay:",
            key=f"again-{slot}",
            on_click=jobs.forget,
            args=(slot, key),
        )
    return None


@st.fragment(run_every=_POLL_SECONDS)
def _progress(job: Job[Result], slot: str, label: str) -> None:
    if job.state != "running":
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
        st.progress(job.share, f"**{escape(label)}.** {escape(job.message)}")
        st.button("Stop", icon=":material/stop:", key=f"stop-{slot}", on_click=job.stop)
