"""The single files of a household analysis."""

from functools import partial

from core.analysis.household import HouseholdAnalysis
from core.analysis.household_areas import Placement
from core.analysis.household_scoring import Scores, score_households, scored_rows
from core.analysis.map_style import MapStyle
from core.analysis.table import Table
from core.data.households import HouseholdTable
from core.export import figures
from core.export.files import File, csv_bytes, file_name
from core.figures.charts import Chart
from core.figures.household import risk_layer

TABLES, MAP_TITLE = "tables", "Mean household risk"
_PREFIX = "household_"


def table_file(analysis: HouseholdAnalysis, table: Table, decimal_comma: bool = False) -> File:
    synthetic = analysis.synthetic
    if table.name == "areas" and analysis.areas:
        synthetic = analysis.areas.synthetic
    name = file_name(f"{_PREFIX}{table.name}.csv", synthetic)
    return File(
        name, partial(csv_bytes, table.frame, decimal_comma=decimal_comma), table.title, TABLES
    )


def chart_files(chart: Chart) -> list[File]:
    return figures.chart_files(chart, _PREFIX)


def map_files(placement: Placement, style: MapStyle | None = None) -> list[File]:
    layer, style = partial(risk_layer, placement), style or MapStyle()
    return figures.map_files(placement.dataset, f"{_PREFIX}map", MAP_TITLE, layer, style)


def rows_file(
    analysis: HouseholdAnalysis,
    table: HouseholdTable,
    scores: Scores | None = None,
    decimal_comma: bool = False,
) -> File:
    """The one table with a row for each household."""

    def make() -> bytes:
        rows = scored_rows(analysis, table, scores or score_households(analysis, table))
        return csv_bytes(rows, decimal_comma=decimal_comma)

    name = f"{_PREFIX}{'rows' if scores is None else 'scored_list'}.csv"
    synthetic = analysis.synthetic or table.synthetic
    return File(file_name(name, synthetic), make, "Each household's row and risk", TABLES)
