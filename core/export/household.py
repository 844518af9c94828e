"""Every file that a household analysis exports, each made when it is asked for."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

from core.analysis.household import HouseholdAnalysis
from core.analysis.household_areas import Placement
from core.analysis.household_findings import household_findings, household_notes
from core.analysis.household_scoring import Scores, score_households, scored_rows
from core.analysis.household_tables import household_tables
from core.analysis.table import Table
from core.data.households import HouseholdTable
from core.export.bundle import MAP_KINDS, File
from core.export.files import csv_bytes, safe_name, zip_bytes
from core.figures.charts import Chart
from core.figures.household import household_charts, risk_layer
from core.household.study import SPLINE

Kind = Literal["png", "svg"]


def _file(synthetic: bool, name: str, make: Callable[[], bytes]) -> File:
    return File(safe_name(f"{'synthetic_' * synthetic}household_{name}"), make)


def table_file(analysis: HouseholdAnalysis, table: Table) -> File:
    synthetic = analysis.synthetic
    if table.name == "areas" and analysis.areas:
        synthetic = analysis.areas.synthetic
    return _file(synthetic, f"{table.name}.csv", partial(csv_bytes, table.frame))


def chart_files(chart: Chart) -> list[File]:
    def draw(kind: Kind) -> bytes:
        from core.figures.print_chart import chart_bytes

        return chart_bytes(chart, kind)

    return [_file(chart.synthetic, f"{chart.name}.{k}", partial(draw, k)) for k in MAP_KINDS]


def map_files(placement: Placement) -> list[File]:
    def draw(kind: Kind) -> bytes:
        from core.figures.print_map import map_bytes

        return map_bytes(placement.dataset, risk_layer(placement), kind)

    return [_file(placement.dataset.synthetic, f"map.{k}", partial(draw, k)) for k in MAP_KINDS]


def figure_files(
    analysis: HouseholdAnalysis, placement: Placement | None = None
) -> dict[str, list[File]]:
    """Every figure by its title, in each format."""
    files = {chart.title: chart_files(chart) for chart in household_charts(analysis)}
    if placement is None or placement.dataset.boundaries is None:
        return files
    return {"Map of mean risk": map_files(placement)} | files


def rows_file(
    analysis: HouseholdAnalysis, table: HouseholdTable, scores: Scores | None = None
) -> File:
    """The one file with a row for each household. No other function here includes it."""

    def make() -> bytes:
        return csv_bytes(scored_rows(analysis, table, scores or score_households(analysis, table)))

    name = "rows.csv" if scores is None else "scored_list.csv"
    return _file(analysis.synthetic or table.synthetic, name, make)


def household_files(analysis: HouseholdAnalysis, placement: Placement | None = None) -> list[File]:
    tables = household_tables(analysis, placement)
    files = [table_file(analysis, table) for table in tables]
    paragraphs = [
        household_findings(analysis),
        [*analysis.study.notes, *household_notes(analysis)],
        [f"The equation of the {SPLINE}:", *analysis.study.spline.equation.splitlines()],
        [f"{file.name}: {t.note}" for file, t in zip(files, tables, strict=True) if t.note],
    ]
    text = "\r\n\r\n".join("\r\n".join(lines) for lines in paragraphs if lines)
    findings = _file(analysis.synthetic, "findings.txt", partial(text.encode, "utf-8-sig"))
    figures = figure_files(analysis, placement).values()
    return [findings, *files, *(file for formats in figures for file in formats)]


def zipped(name: str, files: Iterable[File]) -> File:
    files = list(files)
    return File(name, lambda: zip_bytes((file.name, file.make()) for file in files))


def household_archive(analysis: HouseholdAnalysis, files: Iterable[File]) -> File:
    return zipped(f"{'synthetic_' * analysis.synthetic}household_results.zip", files)
