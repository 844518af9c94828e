"""The analysis of areas that the current data and settings give, for the pages that show it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from core.analysis import findings
from core.analysis.areas import AreaAnalysis
from core.analysis.fitting import fit_areas
from core.analysis.map_style import MapStyle
from core.analysis.settings import Settings
from core.analysis.steps import STEPS, fit_key
from core.analysis.table import Table
from core.data.dataset import Dataset
from core.errors import InputError
from core.export.bundle import table_file
from core.figures.charts import Chart
from core.figures.web_chart import web_chart
from pages.shared.background import background
from pages.shared.downloads import decimal_comma, download
from pages.shared.session import workspace
from pages.shared.shell import link_to
from pages.shared.widgets import escape, show_chart, show_error, show_table

EXPORT_SLOTS = ("report", "workbook", "zip")
_VERDICT_BOXES = {
    "supported": (st.success, ":material/check_circle:"),
    "unsupported": (st.warning, ":material/casino:"),
    "untested": (st.info, ":material/help:"),
}


@dataclass
class Choices:
    settings: Settings = field(default_factory=Settings)
    style: MapStyle = field(default_factory=MapStyle)
    counts: dict[object, int] = field(default_factory=dict)  # the user's own, for each fit
    names: dict[object, tuple[str, ...]] = field(default_factory=dict)  # for each fit and count
    shown: object = None  # the last fit and count, to which any export under way belongs


def choices() -> Choices:
    return workspace().drafts.setdefault("choices", Choices())


def current_analysis(dataset: Dataset, steps: int = len(STEPS)) -> AreaAnalysis | None:
    """The analysis as far as it has come, or None before the fit.

    The first `steps` steps are started one after another, each with its progress. A later one
    counts only if another page has had it done.
    """
    settings, jobs = choices().settings, workspace().jobs
    key = fit_key(dataset, settings)
    if (shown := (key, choices().counts.get(key))) != choices().shown:
        choices().shown = shown
        for slot in EXPORT_SLOTS:
            jobs.retire(slot, None)
    fit = background("fit", key, partial(fit_areas, dataset, settings), "Fitting the models")
    if fit is None:
        for step in STEPS:
            jobs.retire(step.field, None)
        return None
    analysis, waiting = AreaAnalysis(dataset, settings, fit, choices().counts.get(key)), False
    for number, step in enumerate(STEPS):
        own_key = key, step.key(analysis)
        jobs.retire(step.field, own_key)
        result = jobs.result(step.field, own_key)
        if result is None and step.applies(analysis) and number < steps and not waiting:
            result = background(step.field, own_key, partial(step.work, analysis), step.label)
            waiting = jobs.running(step.field)
        if result is not None:
            analysis = replace(analysis, **{step.field: result})
    with suppress(InputError):  # `name_clusters` says why names are not taken
        analysis = replace(analysis, given_names=choices().names.get(names_key(analysis), ()))
    return analysis


def names_key(analysis: AreaAnalysis) -> object:
    return fit_key(analysis.dataset, analysis.settings), len(analysis.clusters)


def name_clusters(analysis: AreaAnalysis) -> None:
    key, names, count = names_key(analysis), choices().names, len(analysis.clusters)
    widgets, typed = [f"name-{hash(key)}-{c}" for c in range(count)], names.get(key, ("",) * count)

    def keep() -> None:
        names[key] = tuple(st.session_state[widget] for widget in widgets)

    with st.expander("Name the groups", icon=":material/edit:"), st.container(horizontal=True):
        for c, widget in enumerate(widgets):
            st.text_input(f"Name of group {c + 1}", typed[c], 40, widget, on_change=keep)
    try:
        replace(analysis, given_names=typed)
    except InputError as error:
        show_error(error)


def require_analysis(dataset: Dataset, steps: int = len(STEPS)) -> AreaAnalysis:
    """The analysis. Until there is one, the page shows its progress and ends here."""
    with st.container():
        analysis = current_analysis(dataset, steps)
    return analysis or st.stop()


def still_working() -> bool:
    return any(workspace().jobs.running(step.field) for step in STEPS)


def show_answer(analysis: AreaAnalysis, *sentences: str) -> None:
    """The lead of a page: the verdict, the page's own findings, and any cautions."""
    with st.container():
        if (verdict := analysis.verdict) is None:
            box = st.info if analysis.groups else st.warning
            box(escape(analysis.fit.refusal), icon=":material/info:")
            if not analysis.groups:
                link_to("upload", "Change the data or the columns' roles")
            return
        box, icon = _VERDICT_BOXES[verdict.standing]
        box(f"**{escape(verdict.headline)}** {escape(verdict.detail)}", icon=icon)
        if sentences:
            st.markdown(escape(" ".join(sentences)))
        for caution in findings.cautions(analysis):
            st.warning(escape(caution), icon=":material/warning:")


def show_result_table(analysis: AreaAnalysis, table: Table, **options: Any) -> None:
    """A table with its title, its note and its download."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(escape(table.title), anchor=False)
        file = table_file(analysis, table, decimal_comma=decimal_comma())
        download("CSV", file.make, file.name, key=f"csv-{table.name}", type="tertiary")
    show_table(table.frame, **options)
    if table.note:
        st.caption(escape(table.note))


def show_result_chart(chart: Chart) -> None:
    st.subheader(escape(chart.title), anchor=False)
    show_chart(web_chart(chart), key=f"chart-{chart.name}")
    st.caption(escape(chart.caption))
