"""Export: maps, charts and tables as files."""

from contextlib import suppress
from pathlib import PurePath

import streamlit as st

from core.analysis.household_areas import place_areas
from core.analysis.household_findings import household_findings
from core.analysis.household_tables import household_tables
from core.data.dataset import Dataset
from core.errors import InputError
from core.export import household
from core.export.bundle import File, all_files, archive, map_files, table_files
from core.figures.clusters import map_layers
from pages.shared.analysis import current_analysis, show_answer, still_working
from pages.shared.household_state import (
    HouseholdState,
    household_analysis,
    household_state,
    loaded_areas,
)
from pages.shared.session import workspace
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.widgets import download, escape


def offer(title: str, files: list[File]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(escape(title), width="stretch")
        for file in files:
            kind = PurePath(file.name).suffix[1:].upper()
            download(kind, file.make, file.name, key=f"export-{title}-{file.name}")


def offer_areas(dataset: Dataset, household_files: list[File]) -> None:
    with st.container():
        analysis = current_analysis(dataset)
    if analysis is None:
        return
    show_answer(analysis)
    if still_working():
        st.caption("The files are offered when the checks end. Press Stop to export without one.")
        return
    everything = archive(analysis)
    if household_files:
        everything = household.zipped(everything.name, all_files(analysis) + household_files)
    download("Download everything (zip)", everything.make, everything.name, type="primary")

    maps, tables = st.columns(2, gap="large", border=True)
    with maps:
        st.subheader("Maps", anchor=False)
        if dataset.boundaries is None:
            link_to("upload", "Add boundaries to export maps")
        else:
            for name, layer in map_layers(analysis).items():
                offer(name, map_files(analysis, name, layer))
    with tables:
        st.subheader("Tables", anchor=False)
        for title, file in table_files(analysis).items():
            offer(title, [file])


def offer_households(state: HouseholdState) -> list[File]:
    """Draw the household section, and return the files of its zip."""
    st.header("Household risk", anchor=False)
    analysis = household_analysis(state)
    if analysis is None or state.table is None:
        link_to("household", "Finish the household analysis to export it")
        return []
    st.markdown(escape(household_findings(analysis)[0]))
    placement = None
    if dataset := loaded_areas():
        with suppress(InputError):  # The Household risk page says why there is no map.
            placement = place_areas(analysis, dataset)
    files = household.household_files(analysis, placement)
    with_rows = st.checkbox(
        "Include each household's row and risk",
        help="The file holds every column that you uploaded, names and identifiers too.",
    )
    rows = [household.rows_file(analysis, state.table)] if with_rows else []
    together = household.household_archive(analysis, files + rows)
    download("Download household results (zip)", together.make, together.name, type="primary")

    figures, tables = st.columns(2, gap="large", border=True)
    with figures:
        st.subheader("Figures", anchor=False)
        for title, formats in household.figure_files(analysis, placement).items():
            offer(title, formats)
    with tables:
        st.subheader("Tables", anchor=False)
        if rows:
            offer("Each household's row and risk", rows)
        for table in household_tables(analysis):
            offer(table.title, [household.table_file(analysis, table)])
    return files + rows


start_page("export")
households, areas = household_state(), st.container()
household_files = offer_households(households) if households.table else []
if workspace().dataset or not households.table:
    with areas:
        offer_areas(require_dataset(), household_files)
