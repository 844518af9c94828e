"""The tabs of the Household risk page."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from core.analysis.household import HouseholdAnalysis
from core.analysis.household_areas import MEAN_RISK, Placement, place_areas
from core.analysis.household_findings import component_meanings, threshold_finding, winner_finding
from core.analysis.household_tables import household_tables
from core.data.reading import listed, quoted
from core.errors import InputError
from core.export import household as export
from core.export.files import File
from core.figures.charts import Chart
from core.figures.household import household_charts, risk_layer
from core.figures.web_chart import web_chart
from pages.shared.analysis import choices
from pages.shared.downloads import decimal_comma, download
from pages.shared.household_state import NEW, HouseholdState, loaded_areas, new_scores
from pages.shared.session import workspace
from pages.shared.shell import link_to, use_sample
from pages.shared.table_input import table_input
from pages.shared.upload_state import upload_state
from pages.shared.widgets import (
    bound,
    escape,
    show_chart,
    show_map,
    show_sentences,
    show_table,
)

_DECIMALS = {"GCV": "%.6f", "Brier": "%.4f", "AIC": "%.1f", "Parameters": "%.4g"}


def _written_p(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"{p:.4f}"


def _heading(title: str, files: list[File]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(escape(title), anchor=False)
        for file in files:
            kind = PurePath(file.name).suffix[1:].upper()
            download(kind, file.make, file.name, key=f"save-{file.name}", type="tertiary")


class Results:
    def __init__(self, state: HouseholdState, analysis: HouseholdAnalysis) -> None:
        self.state, self.analysis = state, analysis
        self.tables = {table.name: table for table in household_tables(analysis)}

    @cached_property
    def charts(self) -> dict[str, Chart]:
        return {chart.name: chart for chart in household_charts(self.analysis)}

    def tabs(self) -> dict[str, Callable[[], None]]:
        return {
            "Who is at risk": self.who,
            "By area": self.areas,
            "Association": self.association,
            "Components": self.components,
            "Spline": self.spline,
            "Accuracy": self.accuracy,
            "Score a new list": self.score,
        }

    def table(self, name: str, heading: bool = True) -> None:
        table = self.tables[name]
        if heading:
            _heading(table.title, [export.table_file(self.analysis, table, decimal_comma())])
        formats = {c: "%.1f" for c in table.frame.select_dtypes("floating") if "(%)" in c}
        formats |= {
            c: _DECIMALS[c] for c in table.frame.select_dtypes("floating") if c in _DECIMALS
        }
        frame = table.frame
        if name in ("odds_ratios", "tests", "coefficients"):
            frame = frame.assign(p=frame["p"].map(_written_p, na_action="ignore"))
        show_table(frame, number_format="%.3f", formats=formats)
        if heading and table.note:
            st.caption(escape(table.note))

    def chart(self, name: str) -> None:
        """A chart, with its table folded away beneath it."""
        if (chart := self.charts.get(name)) is None:
            return
        numbers = export.table_file(self.analysis, self.tables[name], decimal_comma())
        _heading(chart.title, [*export.chart_files(chart), numbers])
        st.caption(escape(chart.caption))
        show_chart(web_chart(chart), key=f"chart-{name}")
        with st.expander("The numbers"):
            self.table(name, heading=False)

    def view(self, name: str, shown: object, read: Callable[[Any], object] | None = None) -> Any:
        def change(value: Any) -> None:
            changes: dict[str, Any] = {name: read(value) if read else value}
            self.state.view = replace(self.state.view, **changes)

        return bound(f"household_{name}", shown, change)

    def choose_model(self) -> None:
        study = self.analysis.study
        st.selectbox(
            "Model",
            list(study.held_out),
            help=f"“{study.winner}” predicted unseen rows best, so it is the first choice.",
            width=300,
            **self.view("model", self.analysis.model),
        )

    def choose_threshold(self) -> None:
        shown = round(100 * self.analysis.view.threshold)
        changing = self.view("threshold", shown, lambda percent: percent / 100)
        st.slider("Flag a risk of at least", 1, 99, format="%d%%", **changing)

    def who(self) -> None:
        self.choose_model()
        self.chart("risk_by_category")
        self.chart("odds_ratios")

    def areas(self) -> None:
        if self.analysis.areas is None:
            st.info("To see risk by area, choose the area column under “Data and choices”.")
            return
        with st.container(horizontal=True):
            self.choose_model()
            fewest = self.view("fewest", self.analysis.view.fewest)
            st.number_input("Hide areas with fewer rows than", 1, width=300, **fewest)
        if (dataset := loaded_areas()) is None:
            st.info("A map needs the boundaries of these areas.", icon=":material/map:")
            link_to("upload", "Upload boundaries")
            if self.analysis.synthetic:
                st.button(
                    "Load the sample province", icon=":material/science:", on_click=use_sample
                )
        else:
            try:
                self.show_placement(place_areas(self.analysis, dataset))
            except InputError as error:
                st.warning(escape(error), icon=":material/map:")
        self.table("areas")

    def show_placement(self, placement: Placement) -> None:
        self.tables["areas"] = placement.table
        if placement.values[MEAN_RISK].isna().all():
            st.info("No matched area has enough rows to be shown.", icon=":material/map:")
            return
        if placement.dataset.boundaries is not None:
            _heading("Map of mean risk", export.map_files(placement, choices().style))
        show_map(placement.dataset, risk_layer(placement), key="household-map")
        st.caption(escape(" ".join(placement.notes)))
        dataset, upload = workspace().dataset, upload_state()
        if dataset is None or upload.obstacle:
            return
        invented = self.analysis.areas and self.analysis.areas.synthetic and not dataset.synthetic
        name, values = MEAN_RISK + ", synthetic" * bool(invented), placement.values[MEAN_RISK]
        if name in dataset.table and dataset.table[name].equals(values):
            st.success(
                escape(
                    f"The area table has the column {quoted(name)}. Map it on Explore, or make it "
                    "a predictor on Upload."
                )
            )
        else:
            verb = "Replace" if name in dataset.table else "Add"
            st.button(
                f"{verb} mean risk as a column of the area table",
                icon=":material/add_column_right:",
                on_click=lambda: upload.adopt(upload.draft.with_column(name, values.to_numpy())),
            )

    def association(self) -> None:
        self.chart("association")
        self.table("vif_before")

    def components(self) -> None:
        meanings = component_meanings(self.analysis)
        show_sentences([f"{name}: {meaning}" for name, meaning in meanings.items()])
        for name in ("components", "loadings", "quantifications"):
            self.chart(name)

    def spline(self) -> None:
        self.chart("risk_curves")
        self.chart("gcv")
        self.table("tests")
        self.table("coefficients")
        st.subheader("Equation", anchor=False)
        st.code(self.analysis.study.spline.equation, language=None)

    def accuracy(self) -> None:
        st.markdown(escape(winner_finding(self.analysis)))
        self.table("comparison")
        controls, matrix = st.columns(2, gap="large", border=True)
        with controls:
            self.choose_model()
            self.choose_threshold()
            st.markdown(escape(threshold_finding(self.analysis)))
        with matrix:
            self.table("confusion")
        for column, name in zip(st.columns(2, gap="large"), ("roc", "calibration"), strict=True):
            with column:
                self.chart(name)

    def score(self) -> None:
        state, analysis = self.state, self.analysis
        needed = listed(map(quoted, analysis.study.spline.components.coding.names), limit=60)
        hint = escape(f"A table with these columns: {needed}.")
        table_input(NEW, "New list", hint, state.readings.get(NEW), partial(state.receive, NEW))
        if (scores := new_scores(state, analysis)) is None or state.new_list is None:
            return
        self.choose_model()
        self.choose_threshold()
        risk, threshold = scores.risks[analysis.model], analysis.view.threshold
        st.success(
            escape(
                f"The rows of {state.new_list.source} are scored ({risk.count():,}). Their mean "
                f"risk is {risk.mean():.1%}, and the risk is {threshold:.0%} or more for "
                f"{(risk >= threshold).sum():,} of them."
            )
        )
        show_sentences(scores.notes)
        file = export.rows_file(analysis, state.new_list, scores, decimal_comma())
        download("Download the list with risks", file.make, file.name, type="primary")
        st.caption("This file holds every column of every row, so share it with care.")
        if scores.areas:
            keep = partial(setattr, state, "map_new_list")
            st.checkbox(
                "Use this list for the risk by area and its map",
                **bound("household_map_new_list", state.map_new_list, keep),
            )
