"""Gizi Atlas. Start it with `streamlit run app.py`, or with `gizi` once it is installed."""

from pages.shared.shell import run_current_page

run_current_page()
