"""Export: maps and tables as files."""

from pathlib import PurePath

import streamlit as st

from core.export.bundle import File, archive, map_files, table_files
from core.figures.clusters import map_layers
from pages.shared.analysis import require_analysis, show_answer, still_working
from pages.shared.shell import link_to, require_dataset, start_page
from pages.shared.widgets import download, escape


def offer(title: str, files: list[File]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(escape(title), width="stretch")
        for file in files:
            kind = PurePath(file.name).suffix[1:].upper()
            download(kind, file.make, file.name, key=f"export-{title}-{kind}")


start_page("export")
analysis = require_analysis(require_dataset())
show_answer(analysis)
if still_working():
    st.caption("The files are offered when the checks end. Press Stop to export without one.")
    st.stop()

everything = archive(analysis)
download("Download everything (zip)", everything.make, everything.name, type="primary")

maps, tables = st.columns(2, gap="large", border=True)
with maps:
    st.subheader("Maps", anchor=False)
    if analysis.dataset.boundaries is None:
        link_to("upload", "Add boundaries to export maps")
    else:
        for name, layer in map_layers(analysis).items():
            offer(name, map_files(analysis, name, layer))
with tables:
    st.subheader("Tables", anchor=False)
    for title, file in table_files(analysis).items():
        offer(title, [file])
