"""The analysis of areas that the current data and settings give, for the pages that show it."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from core.analysis import findings
from core.analysis.areas import AreaAnalysis
from core.analysis.fitting import fit_areas
from core.analysis.settings import Settings
from core.analysis.table import Table
from core.data.dataset import Dataset
from core.export.bundle import table_file
from pages.shared.background import background
from pages.shared.session import workspace
from pages.shared.shell import link_to
from pages.shared.widgets import download, escape, show_table


@dataclass
class Choices:
    settings: Settings = field(default_factory=Settings)
    counts: dict[object, int] = field(default_factory=dict)  # the user's own, for each fit


def choices() -> Choices:
    return workspace().drafts.setdefault("choices", Choices())


def fit_key(dataset: Dataset) -> tuple[str, Settings]:
    return dataset.fingerprint, choices().settings


def current_analysis(dataset: Dataset) -> AreaAnalysis | None:
    """The analysis, or None while it is being fitted."""
    settings, key = choices().settings, fit_key(dataset)
    fit = background("fit", key, partial(fit_areas, dataset, settings), "Fitting the models")
    return None if fit is None else AreaAnalysis(dataset, settings, fit, choices().counts.get(key))


def require_analysis(dataset: Dataset) -> AreaAnalysis:
    """The analysis. Until there is one, the page shows its progress and ends here."""
    return current_analysis(dataset) or st.stop()


def show_answer(analysis: AreaAnalysis, sentence: str) -> None:
    """The lead of a page, and whatever casts doubt on the clusters."""
    with st.container(border=True):
        st.markdown(escape(sentence))
    for caution in findings.cautions(analysis):
        st.warning(escape(caution), icon=":material/warning:")
    if not analysis.groups:
        link_to("upload", "Change the data or the columns' roles")


def show_result_table(analysis: AreaAnalysis, table: Table, **options: Any) -> None:
    """A table with its title, its note and its download."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(escape(table.title), anchor=False)
        file = table_file(analysis, table)
        download("CSV", file.make, file.name, key=f"csv-{table.name}", type="tertiary")
    show_table(table.frame, **options)
    if table.note:
        st.caption(escape(table.note))
