"""Every file that a project exports, each made when it is asked for."""

from collections.abc import Sequence
from functools import partial

from core.analysis.areas import AreaAnalysis
from core.analysis.map_style import MapStyle
from core.analysis.project import Project
from core.analysis.table import Table
from core.errors import InputError
from core.export import household
from core.export.contents import Contents
from core.export.figures import CHARTS, MAPS, chart_files, map_files
from core.export.files import File, csv_bytes, distinct, file_name, write_files, zip_files
from core.export.household import TABLES
from core.export.report_findings import main_maps
from core.figures.clusters import map_layers
from core.figures.household import household_charts
from core.figures.models import area_charts
from core.monitor import SILENT, Monitor

__all__ = ["File", "project_files", "write_files"]

GIS = "gis"


def project_files(project: Project, decimal_comma: bool = False) -> list[File]:
    """The full export. Only the main maps come as SVG and PDF too, which keeps it quick."""
    return _full_export(Contents(project, decimal_comma))


def archive(contents: Contents, made: Sequence[File] = (), monitor: Monitor = SILENT) -> File:
    """`project_files` as one zip. Those that are already `made` are not made again."""

    def make() -> bytes:
        ready = {file.path: file for file in made}
        return zip_files([ready.get(file.path, file) for file in _full_export(contents)], monitor)

    return File(file_name("gizi_atlas_results.zip", contents.synthetic), make)


def _full_export(contents: Contents) -> list[File]:
    project = contents.project
    main = main_maps(project.areas) if project.areas else []
    return [
        file
        for file in every_file(contents)
        if file.folder not in (MAPS, CHARTS)
        or file.name.endswith((".png", ".html"))
        or (file.folder == MAPS and file.title in (*main, household.MAP_TITLE))
    ]


def every_file(contents: Contents) -> list[File]:
    """The full export with every figure in every format."""
    if not contents.parts:
        raise InputError("There is nothing to export yet; analyse areas or households first.")
    text = partial(_findings_text, contents)
    findings = File(file_name("findings.txt", contents.synthetic), text)
    top = [report_file(contents), workbook_file(contents), findings, saved_file(contents.project)]
    return distinct([*top, *_area_files(contents), *_household_files(contents)])


def report_file(contents: Contents, monitor: Monitor = SILENT) -> File:
    def make() -> bytes:
        from core.export.report import report_bytes

        return report_bytes(contents, monitor)

    return File(file_name("report.docx", contents.synthetic), make)


def workbook_file(contents: Contents, monitor: Monitor = SILENT) -> File:
    def make() -> bytes:
        from core.export.workbook import workbook_bytes

        return workbook_bytes(contents, monitor)

    return File(file_name("tables.xlsx", contents.synthetic), make)


def saved_file(project: Project) -> File:
    def make() -> bytes:
        from core.export.saved import save_project

        return save_project(project)

    sources = project.areas and project.areas.dataset, project.households, project.draft
    synthetic = any(source.synthetic for source in sources if source)
    return File(file_name("analysis.gizi", synthetic), make)


def table_file(
    analysis: AreaAnalysis, table: Table, verdict: bool = True, decimal_comma: bool = False
) -> File:
    """A CSV file has no caption, so the verdict on the clusters travels in a last column."""
    frame = table.frame
    if verdict and analysis.verdict is not None:
        frame = frame.copy(deep=False)
        frame.insert(frame.shape[1], "Verdict", analysis.verdict.headline, allow_duplicates=True)
    name = file_name(f"{table.name}.csv", analysis.dataset.synthetic)
    return File(name, partial(csv_bytes, frame, decimal_comma=decimal_comma), table.title, TABLES)


def _findings_text(contents: Contents) -> bytes:
    paragraphs = [[contents.warning]]
    for part in contents.parts:
        paragraphs.append([f"{part.title.upper()} ({part.source})"])
        paragraphs += [[question, *said] for question, said in part.answers.items()]
        notes = [f"{table.title}: {table.note}" for table in part.tables.values() if table.note]
        paragraphs += [[part.method], ["Notes on the tables", *notes]]
    if analysis := contents.project.households:
        paragraphs.append(["The spline's equation", *analysis.study.spline.equation.splitlines()])
    return "\r\n\r\n".join(map("\r\n".join, paragraphs)).strip().encode("utf-8-sig")


def _area_files(contents: Contents) -> list[File]:
    if (analysis := contents.project.areas) is None or contents.areas is None:
        return []
    tables, comma = contents.areas.tables.values(), contents.decimal_comma
    files = [table_file(analysis, table, table in contents.model_tables, comma) for table in tables]
    if analysis.dataset.boundaries is not None:
        files += _geographic_files(analysis, contents.project.style)
    return files + [file for chart in area_charts(analysis) for file in chart_files(chart)]


def _geographic_files(analysis: AreaAnalysis, style: MapStyle) -> list[File]:
    from core.export.gis import gis_files
    from core.figures.html_map import html_map

    dataset, files = analysis.dataset, []
    for title, layer in map_layers(analysis, style).items():
        files += map_files(dataset, f"map_{title}", title, layer, style)
    name = file_name("interactive_map.html", dataset.synthetic)
    files.append(File(name, partial(html_map, analysis, style), "Interactive map", MAPS))
    for name, make in gis_files(analysis).items():
        name = file_name(name.removeprefix("synthetic_"), dataset.synthetic)
        files.append(File(name, make, "Results on the boundaries", GIS))
    return files


def _household_files(contents: Contents) -> list[File]:
    project, placement = contents.project, contents.placement
    if (analysis := project.households) is None or contents.households is None:
        return []
    tables, comma = contents.households.tables.values(), contents.decimal_comma
    files = [household.table_file(analysis, table, comma) for table in tables]
    if project.household_rows:
        files.append(household.rows_file(analysis, project.household_rows, decimal_comma=comma))
    if placement and placement.dataset.boundaries is not None:
        files += household.map_files(placement, project.style)
    return files + [file for c in household_charts(analysis) for file in household.chart_files(c)]
