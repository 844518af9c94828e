"""What a map shows, described once for the interactive map and the printed one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from core.analysis.map_style import DEFAULT_STYLE, MapStyle
from core.errors import InputError
from core.figures.breaks import Classes, classify, column_classes, methods_for, ranges
from core.figures.palette import CLUSTER_COLOURS, NO_DATA, sequential_colours

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

    from core.data.dataset import Dataset


@dataclass(frozen=True)
class Shade:
    """One line of a legend, and the positions of the polygons that it stands for."""

    label: str
    colour: str
    polygons: np.ndarray

    @property
    def legend(self) -> str:
        return f"{self.label} ({len(self.polygons):,})"


@dataclass(frozen=True)
class TwoWay:
    """The sides of a square legend, each from low to high. Its colours run row by row."""

    row_name: str
    rows: Sequence[str]
    column_name: str
    columns: Sequence[str]


@dataclass(frozen=True, eq=False)
class Layer:
    """Build one with `of_categories` or `of_numbers`. Everything is by position in the table.

    Attributes
    ----------
    values : (rows,) what the hover shows for each row.
    classes : (rows,) each row's position in `colours`, or -1 for no data.
    colours : the colour of each legend label, in the legend's order.
    hover : (rows, any) further columns for the hover.
    marked : (rows,) True where a value is less sure: dotted on screen, and hatched in print.
    heading : the analyst's own title, above the map; `title` then heads the legend.
    methods : the ways of making classes that a style may choose for this layer.
    """

    title: str
    values: pd.Series
    classes: np.ndarray
    colours: Mapping[str, str]
    hover: pd.DataFrame | None = None
    caption: str = ""
    marked: np.ndarray | None = None
    mark_label: str = ""
    two_way: TwoWay | None = None
    heading: str = ""
    methods: tuple[str, ...] = ()

    @classmethod
    def of_categories(
        cls,
        title: str,
        values: ArrayLike,
        colours: Mapping[str, str] | None = None,
        *,
        hover: pd.DataFrame | None = None,
        caption: str = "",
    ) -> Layer:
        """A category for each row, None or NaN for no data. `colours` must name every one."""
        labels = pd.Series(values, dtype="str")
        present = sorted(labels.dropna().unique())
        if colours is None:
            if len(present) > len(CLUSTER_COLOURS):
                raise InputError(
                    f"“{title}” has {len(present):,} different values and a map can tell only "
                    f"{len(CLUSTER_COLOURS)} apart, so choose another column."
                )
            colours = dict(zip(present, CLUSTER_COLOURS, strict=False))
        if unknown := set(present) - set(colours):
            raise ValueError(f"No colour is given for {sorted(unknown)}.")
        return cls(title, labels, pd.Index(colours).get_indexer(labels), colours, hover, caption)

    @classmethod
    def of_numbers(
        cls,
        title: str,
        values: ArrayLike,
        *,
        breaks: Sequence[float] | None = None,
        scale: str = "YlGnBu",
        hover: pd.DataFrame | None = None,
        caption: str = "",
    ) -> Layer:
        """A number for each row, NaN for no data, in classes from light to dark.

        `breaks` are the limits between classes; a value on a limit belongs to the class above.
        By default they are quantiles, rounded so that the legend states them exactly.
        """
        numbers = _floats(values)
        if breaks is None:
            classes = classify(numbers)
        else:
            classes = Classes(limits := sorted(set(breaks)), ranges(limits))
        return cls._in_classes(title, numbers, replace(classes, scale=scale), hover, caption)

    @classmethod
    def like_column(
        cls,
        title: str,
        values: ArrayLike,
        column: pd.Series,
        style: MapStyle,
        *,
        hover: pd.DataFrame | None = None,
        caption: str = "",
    ) -> Layer:
        """Numbers in the unit of `column`, in the classes that the style gives such a column."""
        numbers = _floats(values)
        classes = column_classes(column, numbers, style)
        layer = cls._in_classes(title, numbers, classes, hover, caption)
        return replace(layer, methods=methods_for(column))

    @classmethod
    def of_column(cls, dataset: Dataset, column: str, style: MapStyle = DEFAULT_STYLE) -> Layer:
        """Any column of the table, with the responses in the hover."""
        values, hover = dataset.table[column], dataset.table[list(dataset.roles.responses)]
        if values.dtype.kind in "iuf":
            return cls.like_column(column, values, values, style, hover=hover)
        return cls.of_categories(column, values, hover=hover)

    @classmethod
    def _in_classes(
        cls,
        title: str,
        numbers: np.ndarray,
        classes: Classes,
        hover: pd.DataFrame | None,
        caption: str,
    ) -> Layer:
        fills = sequential_colours(len(classes.labels), classes.scale)
        colours = dict(zip(classes.labels, fills, strict=True))
        values, caption = (
            pd.Series(numbers).where(np.isfinite(numbers)),
            f"{caption} {classes.note}",
        )
        return cls(title, values, classes.of(numbers), colours, hover, caption.strip())

    @property
    def headline(self) -> str:
        """What stands above the map."""
        return self.heading or self.title[:1].upper() + self.title[1:]

    def shades(self, dataset: Dataset) -> list[Shade]:
        """The legend. Polygons without a row or a value come last, if there are any."""
        placed = dataset.polygon >= 0
        classes = np.full(len(boundaries_of(dataset)), -1)
        classes[dataset.polygon[placed]] = self.classes[placed]
        shades = [
            Shade(label, colour, np.flatnonzero(classes == position))
            for position, (label, colour) in enumerate(self.colours.items())
        ]
        empty = Shade("No data", NO_DATA, np.flatnonzero(classes < 0))
        return [*shades, empty] if len(empty.polygons) else shades

    def marking(self, marked: ArrayLike, label: str) -> Layer:
        return replace(self, marked=np.asarray(marked, dtype=bool), mark_label=label)

    def marked_shade(self, dataset: Dataset) -> Shade | None:
        """The polygons to mark, if there are any."""
        if self.marked is None:
            return None
        polygons = dataset.polygon[self.marked & (dataset.polygon >= 0)]
        return Shade(self.mark_label, "#FFFFFF", polygons) if len(polygons) else None

    def full_caption(self, dataset: Dataset) -> str:
        """The caption, and what a reader must know to understand the legend's counts."""
        sentences = [self.caption, "Numbers in brackets count the areas on the map."]
        if unplaced := int((dataset.polygon < 0).sum()):
            sentences.append(
                f"Rows without a boundary ({unplaced:,} of {len(dataset.table):,}) are not drawn."
            )
        return " ".join(filter(None, sentences))


def mappable_columns(dataset: Dataset) -> list[str]:
    """The model's columns, then the other numbers and the text with few enough values to colour."""
    first = dataset.roles.model_columns
    rest = dataset.table.drop(columns=first).dropna(axis="columns", how="all")
    return first + [
        name
        for name, values in rest.items()
        if values.dtype.kind in "iuf" or values.nunique() <= len(CLUSTER_COLOURS)
    ]


def boundaries_of(dataset: Dataset) -> GeoDataFrame:
    """The dataset's boundaries, which no map can do without."""
    if dataset.boundaries is None:
        raise InputError("A map needs boundaries, which you can add on the Upload page.")
    return dataset.boundaries


def source_line(dataset: Dataset, style: MapStyle) -> str:
    return style.source or f"Source: {dataset.source}. Made with Gizi Atlas."


def _floats(values: ArrayLike) -> np.ndarray:
    return pd.Series(values).to_numpy(dtype=float, na_value=np.nan)
