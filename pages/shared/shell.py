"""The frame around every page: navigation, heading, and which data are loaded."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

from core import __version__
from core.analysis.jobs import foreground
from core.analysis.warmup import start_warm_up
from core.errors import InputError
from core.locations import ASSETS, ROOT
from pages.shared.session import workspace
from pages.shared.widgets import escape, show_error

if TYPE_CHECKING:
    from core.data.dataset import Dataset

# File name under pages/, which is also the URL: (title, icon).
PAGES = {
    "home": ("Home", ":material/home:"),
    "upload": ("Upload", ":material/upload_file:"),
    "explore": ("Explore", ":material/query_stats:"),
    "clusters": ("Number of clusters", ":material/bubble_chart:"),
    "models": ("Cluster models", ":material/function:"),
    "map": ("Map", ":material/map:"),
    "household": ("Household risk", ":material/family_restroom:"),
    "export": ("Export", ":material/download:"),
}
_ROUTED = "_routed"
# A table's own download would hand Excel a name like `=1+1` as a formula. Streamlit's setting
# against it also forbids copying cells, so the button is hidden instead.
_STYLE = """<style>
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
</style>"""


def run_current_page() -> None:
    """Draw the navigation and run the page that the URL names."""
    st.session_state[_ROUTED] = True
    page = _navigation()
    st.set_page_config(page_title=f"{page.title} · Gizi Atlas")
    st.logo(ASSETS / "logo.svg", size="large", icon_image=ASSETS / "icon.svg")
    st.html(_STYLE)
    # The entry exists only where the host has set up Streamlit's sign-in.
    if not st.user.get("is_logged_in", True):
        st.title("Gizi Atlas", anchor=False)
        st.button("Sign in", icon=":material/login:", type="primary", on_click=st.login)
        return
    imported = start_warm_up()
    if page.url_path:  # Home needs none of the slow libraries
        imported.wait()
    try:
        with foreground():
            page.run()
    except InputError as error:
        show_error(error)


def start_page(name: str, lead: str | None = None, *, title: str | None = None) -> None:
    """Every page's first call. `name` is its key in `PAGES`; `lead` says what the page is for."""
    if _ROUTED not in st.session_state:
        # On a fresh server Streamlit runs a linked page without app.py. Declaring the navigation
        # ends that for good, so the rerun comes through app.py like any other.
        _navigation()
        st.rerun()
    dataset = workspace().dataset
    with st.sidebar:
        _describe(dataset)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title or PAGES[name][0], anchor=False)
        if dataset is not None and dataset.synthetic and name != "household":
            st.badge("Synthetic data", icon=":material/science:", color="orange")
    if lead:
        st.caption(lead)


def link_to(name: str, label: str | None = None) -> None:
    """A link to another page, with that page's icon."""
    st.page_link(_page(name), label=label, icon=PAGES[name][1])


def go_to(name: str) -> None:
    """Leave this page for another."""
    st.switch_page(_page(name))


def require_dataset() -> Dataset:
    """The loaded dataset. Without one, the page says so and ends here."""
    dataset = workspace().dataset
    if dataset is None:
        st.info("This page needs a table of areas, and none is loaded yet.", icon=":material/info:")
        with st.container(horizontal=True, vertical_alignment="center"):
            link_to("upload", "Upload your data")
            st.button("Try the synthetic sample", icon=":material/science:", on_click=use_sample)
        st.stop()
    return dataset


def use_sample() -> None:
    """Make the synthetic sample this user's dataset."""
    start_warm_up().wait()
    from core.data.draft import Draft
    from pages.shared.upload_state import upload_state

    upload_state().adopt(Draft.of_sample())


def _page(name: str) -> st.Page:
    title, icon = PAGES[name]
    # The default page is served at the root whatever its path, which must only differ from "home".
    path = "root" if name == "home" else name
    script = ROOT / "pages" / f"{name}.py"
    return st.Page(script, title=title, icon=icon, url_path=path, default=name == "home")


def _navigation() -> st.Page:
    # Our own icon must come first, or the browser fetches the page's icon from Google for its tab.
    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
    alias = st.Page(lambda: go_to("home"), title="Home", url_path="home", visibility="hidden")
    return st.navigation([*map(_page, PAGES), alias])


def _describe(dataset: Dataset | None) -> None:
    if dataset is None:
        st.caption("No table of areas is loaded.")
    else:
        facts = [
            f"Areas: {len(dataset.table):,}",
            f"With complete values: {dataset.complete.sum():,}",
            f"On the map: {(dataset.polygon >= 0).sum():,}",
            f"Responses: {escape(', '.join(dataset.roles.responses))}",
            f"Predictors: {len(dataset.roles.predictors)}",
        ]
        st.markdown(f"**{escape(dataset.source)}**")
        st.caption("  \n".join(facts))
    st.caption(f"Gizi Atlas {__version__}")
