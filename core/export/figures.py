"""A chart or a map as a file in each format."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from core.analysis.map_style import MapStyle
from core.data.dataset import Dataset
from core.export.files import File, file_name
from core.figures.charts import Chart
from core.figures.layers import Layer

Kind = Literal["png", "svg", "pdf"]
KINDS: tuple[Kind, ...] = ("png", "svg", "pdf")
MAPS, CHARTS = "maps", "charts"


def chart_files(chart: Chart, prefix: str = "") -> list[File]:
    def draw(kind: Kind) -> bytes:
        from core.figures.print_chart import chart_bytes

        return chart_bytes(chart, kind)

    return _formats(f"{prefix}{chart.name}", chart.synthetic, draw, chart.title, CHARTS)


def map_files(
    dataset: Dataset, name: str, title: str, layer: Callable[[], Layer], style: MapStyle
) -> list[File]:
    def draw(kind: Kind) -> bytes:
        from core.figures.print_map import map_bytes

        return map_bytes(dataset, layer(), kind, style)

    return _formats(name, dataset.synthetic, draw, title, MAPS)


def _formats(
    name: str, synthetic: bool, draw: Callable[[Kind], bytes], title: str, folder: str
) -> list[File]:
    return [
        File(file_name(f"{name.lower()}.{kind}", synthetic), partial(draw, kind), title, folder)
        for kind in KINDS
    ]
