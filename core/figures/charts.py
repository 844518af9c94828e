"""What a chart shows, described once for `web_chart` and `print_chart`. All text is plain."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from core.figures.palette import ACCENT

LABEL_PIXELS = 24
GAP_PIXELS = 95  # between rows of panels, for one's axis and the next one's title


@dataclass(frozen=True)
class Axis:
    """With `labels`, values are positions among them. On the y axis these run downwards."""

    title: str = ""
    labels: Sequence[str] = ()
    limits: tuple[float, float] | None = None
    ticks: Sequence[float] = ()
    log: bool = False
    percent: bool = False  # values run from 0 to 1
    rules: Sequence[float] = ()  # dotted lines of reference

    @property
    def span(self) -> tuple[float, float] | None:
        return self.limits or ((-0.5, len(self.labels) - 0.5) if self.labels else None)

    def written(self, value: float) -> str:
        if self.labels:
            return self.labels[round(value)]
        return f"{value:.1%}" if self.percent else f"{value:.5g}"


@dataclass(frozen=True, eq=False)
class Marks:
    """`low` and `high` give a line a band, and anything else error bars.

    Bars and error bars lie along x in a panel whose y axis has labels. A `name` enters the legend.
    """

    kind: Literal["line", "markers", "line+markers", "rings", "bars"]
    x: ArrayLike
    y: ArrayLike
    name: str = ""
    colour: str = ACCENT
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Heat:
    """Cells (y labels, x labels) with their values written in, and starred from `strong`."""

    values: np.ndarray
    signed: bool = False  # from -1 to 1, and otherwise from 0
    strong: float = np.inf
    limits: tuple[float, float] | None = None  # for values in any other range

    @property
    def span(self) -> tuple[float, float]:
        return self.limits or (-1 if self.signed else 0, 1)

    @property
    def colours(self) -> list[str]:
        """Pale enough at both ends for dark text."""
        return ["#5AA9D6", "#FFFFFF", "#F0975A"] if self.signed else ["#FFFFFF", "#4DB0A8"]

    def written(self, value: float) -> str:
        if self.limits and not np.isnan(value):
            return f"{value:.3g}"
        return "" if np.isnan(value) else f"{value:z.2f}{'*' if abs(value) >= self.strong else ''}"


@dataclass(frozen=True, eq=False)
class Panel:
    marks: Sequence[Marks | Heat]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""


@dataclass(frozen=True, eq=False)
class Chart:
    name: str  # for a file
    title: str
    panels: Sequence[Panel]
    caption: str = ""
    across: int = 1
    height: int = 280  # in pixels, of a panel without labels down its side
    synthetic: bool = False

    @property
    def columns(self) -> int:
        return min(self.across, len(self.panels))

    @property
    def row_heights(self) -> list[int]:
        heights = [LABEL_PIXELS * len(p.y.labels) or self.height for p in self.panels]
        return [max(heights[k : k + self.columns]) for k in range(0, len(heights), self.columns)]

    @property
    def padded_panels(self) -> list[Panel]:
        """The panels, with labels as far apart in a short list as in the long one beside it."""
        rooms = np.repeat(self.row_heights, self.columns) / LABEL_PIXELS
        return [
            replace(p, y=replace(p.y, limits=(-0.5, room - 0.5))) if p.y.labels else p
            for p, room in zip(self.panels, rooms, strict=False)
        ]

    def shortened(self, labels: Sequence[str]) -> list[str]:
        """Labels cut in the middle to fit beside a panel: they often differ at the end."""
        half = 22 if self.columns == 1 else 12
        return [t if len(t) <= 2 * half + 1 else f"{t[:half]}…{t[-half:]}" for t in labels]

    def heading(self, panel: Panel) -> list[str]:
        """A panel's title, in lines that fit."""
        return textwrap.wrap(panel.title, 96 // self.columns, max_lines=2, placeholder="…")
