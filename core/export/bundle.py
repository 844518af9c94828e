"""Every file that an analysis exports, each made when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from core.analysis import findings
from core.analysis.areas import AreaAnalysis
from core.analysis.data_tables import data_tables
from core.analysis.geography_tables import geography_findings
from core.analysis.table import Table
from core.analysis.tables import model_tables
from core.export.files import csv_bytes, safe_name, zip_bytes
from core.figures.clusters import map_layers
from core.figures.layers import Layer

MAP_KINDS: tuple[Literal["png", "svg"], ...] = ("png", "svg")


@dataclass(frozen=True)
class File:
    name: str
    make: Callable[[], bytes]


def file_name(analysis: AreaAnalysis, name: str) -> str:
    return safe_name(f"synthetic_{name}" if analysis.dataset.synthetic else name)


def table_file(analysis: AreaAnalysis, table: Table, verdict: bool = True) -> File:
    """A CSV file has no caption, so the verdict on the clusters travels in a last column."""
    frame = table.frame
    if verdict and analysis.verdict is not None:
        frame = frame.copy(deep=False)
        frame.insert(frame.shape[1], "Verdict", analysis.verdict.headline, allow_duplicates=True)
    return File(file_name(analysis, f"{table.name}.csv"), partial(csv_bytes, frame))


def table_files(analysis: AreaAnalysis) -> dict[str, File]:
    """Every table by its title."""
    files = {table.title: table_file(analysis, table) for table in model_tables(analysis)}
    return files | {t.title: table_file(analysis, t, False) for t in data_tables(analysis.dataset)}


def map_files(analysis: AreaAnalysis, name: str, layer: Callable[[], Layer]) -> list[File]:
    def draw(kind: Literal["png", "svg"]) -> bytes:
        from core.figures.print_map import map_bytes

        return map_bytes(analysis.dataset, layer(), kind)

    return [
        File(file_name(analysis, f"map_{name.lower()}.{kind}"), partial(draw, kind))
        for kind in MAP_KINDS
    ]


def all_files(analysis: AreaAnalysis) -> list[File]:
    notes = [f"{t.name}.csv: {t.note}" for t in model_tables(analysis) if t.note]
    spatial = geography_findings(analysis, analysis.geography) if analysis.geography else []
    lines = [
        *findings.summary(analysis),
        *spatial,
        "",
        findings.settings_finding(analysis),
        "",
        *notes,
    ]
    text = "\r\n".join(lines).encode("utf-8-sig")
    files = [
        File(file_name(analysis, "findings.txt"), lambda: text),
        *table_files(analysis).values(),
    ]
    if analysis.dataset.boundaries is not None:
        for name, layer in map_layers(analysis).items():
            files += map_files(analysis, name, layer)
    return files


def archive(analysis: AreaAnalysis) -> File:
    return File(
        file_name(analysis, "gizi_atlas_results.zip"),
        lambda: zip_bytes((file.name, file.make()) for file in all_files(analysis)),
    )
