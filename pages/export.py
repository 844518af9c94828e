"""Export: the report, the workbook, the saved analysis, and every file singly or in one zip."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from itertools import groupby
from pathlib import PurePath

import streamlit as st

from core.analysis.areas import AreaAnalysis
from core.analysis.household import HouseholdAnalysis
from core.analysis.household_findings import household_findings
from core.analysis.project import Project
from core.export import bundle
from core.export.contents import Contents
from core.export.files import File
from core.monitor import Monitor
from pages.shared.analysis import current_analysis, show_answer, still_working
from pages.shared.background import background
from pages.shared.downloads import DECIMAL_COMMA, decimal_comma, download
from pages.shared.household_state import household_analysis, household_state
from pages.shared.project import current_project
from pages.shared.session import workspace
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.upload_state import upload_state
from pages.shared.widgets import bound, escape

FOLDERS = {"maps": "Maps", "charts": "Charts", "tables": "Tables", "gis": "GIS files"}
KINDS = {".gpkg": "GeoPackage", ".geojson": "GeoJSON", ".zip": "Shapefile"}


def area_answer() -> AreaAnalysis | None:
    if household_state().source and not workspace().dataset:
        return None
    if analysis := current_analysis(require_dataset()):
        show_answer(analysis)
    return analysis


def household_answer() -> tuple[HouseholdAnalysis | None, bool]:
    """The analysis, and whether its rows are to be exported."""
    if household_state().source is None:
        return None, False
    if (analysis := household_analysis(household_state())) is None:
        link_to("household", "Finish the household analysis to export it")
        return None, False
    st.markdown(f"**Households.** {escape(household_findings(analysis)[0])}")
    return analysis, household_state().table is not None and st.checkbox(
        "Include each household's row and risk",
        help="The zip and the saved analysis then hold every column that you uploaded, names and "
        "identifiers too. The report and the workbook never do.",
    )


def key_of(project: Project) -> object:
    """The analyses are put together anew at every click, from parts that stay the same."""
    areas, households = project.areas, project.households
    return (
        areas and [getattr(areas, field.name) for field in fields(areas)],
        households and (households.study, households.areas, households.view),
        (project.draft, project.household_rows, project.style),
    )


def prepared(slot: str, label: str, key: object, file: Callable[[Monitor], File]) -> File | None:
    """Make a file in the background, and then offer it."""
    made = background(slot, key, lambda monitor: file(monitor).made(), f"Preparing the {slot}")
    if made:
        download(label, made.make, made.name, type="primary")
    return made


def offer_main_files(contents: Contents, ready: bool) -> None:
    project, content = contents.project, key_of(contents.project)
    cards = [*st.columns(2, border=True), *st.columns(2, border=True)]
    texts = {
        "Report": "A Word document: findings, maps, tables and methods.",
        "Workbook": "Every table in one Excel file.",
        "Saved analysis": "Open it on the Home page to carry on, or to repeat it next year.",
        "Everything": "These three, and all maps, charts, tables and GIS files.",
    }
    for card, (title, text) in zip(cards, texts.items(), strict=True):
        card.subheader(title, anchor=False)
        card.caption(text)
    with cards[2]:
        saved = bundle.saved_file(project)
        download("Save this analysis", saved.make, saved.name, icon=":material/save:")
    steps = {
        "report": (cards[0], "Download the report", partial(bundle.report_file, contents)),
        "workbook": (cards[1], "Download the workbook", partial(bundle.workbook_file, contents)),
    }
    made: list[File] = []
    steps["zip"] = cards[3], "Download everything (zip)", partial(bundle.archive, contents, made)
    waiting = "" if ready else "Offered when the checks end. Press Stop to export without one."
    # One at a time, so that the zip can take the other two as they are.
    for slot, (card, label, file) in steps.items():
        key = content, slot == "zip" and contents.decimal_comma
        workspace().jobs.retire(slot, key)
        with card:
            if waiting:
                st.markdown(waiting)
            elif slot == "zip" and len(made) < len(steps) - 1:
                st.markdown("It needs the report and the workbook.")
            elif done := prepared(slot, label, key, file):
                made.append(done)
            elif workspace().jobs.running(slot):
                waiting = f"Prepared after the {slot}."


def offer_single_files(contents: Contents) -> None:
    st.subheader("Single files", anchor=False)
    for folder, label in FOLDERS.items():
        fold = st.expander(label, key=f"export-{folder}", on_change="rerun")
        if not fold.open:
            continue
        files = [file for file in bundle.every_file(contents) if file.folder == folder]
        if not files:
            fold.markdown(f"This analysis has no {label if folder == 'gis' else folder}.")
        for title, formats in groupby(files, lambda file: file.title):
            with fold, st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(escape(title), width="stretch")
                for file in formats:
                    suffix = PurePath(file.name).suffix
                    kind = KINDS.get(suffix, suffix[1:].upper())
                    download(kind, file.make, file.name, key=f"export-{file.path}")


start_page("export")
with st.container():
    areas = area_answer()
with st.container():
    project = current_project(areas, *household_answer())
if (draft := upload_state().draft).boundaries and not draft.table:
    project = replace(project, draft=draft)  # Households can be mapped on boundaries alone.
if project.areas or project.households:
    keep = partial(workspace().drafts.__setitem__, DECIMAL_COMMA)
    st.checkbox(
        "My Excel writes decimal commas (12,5), as in Indonesia",
        help="The CSV files of every page then have semicolons and decimal commas, so that they "
        "open in columns. The workbook opens properly either way.",
        **bound(DECIMAL_COMMA, decimal_comma(), keep),
    )
    contents = Contents(project, decimal_comma())
    ready = not still_working() and not workspace().jobs.running("fit")
    offer_main_files(contents, ready)
    if ready:
        offer_single_files(contents)
