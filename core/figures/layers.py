"""What a map shows, described once for the interactive map and the printed one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from core.errors import InputError
from core.figures.palette import CLUSTER_COLOURS, NO_DATA, sequential_colours

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

    from core.data.dataset import Dataset

CLASSES = 5
_RELATIVE = "The colours rank these areas against each other, not against a standard."


@dataclass(frozen=True)
class Shade:
    """One line of a legend, and the positions of the polygons that it stands for."""

    label: str
    colour: str
    polygons: np.ndarray

    @property
    def legend(self) -> str:
        return f"{self.label} ({len(self.polygons):,})"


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
    """

    title: str
    values: pd.Series
    classes: np.ndarray
    colours: Mapping[str, str]
    hover: pd.DataFrame | None = None
    caption: str = ""
    marked: np.ndarray | None = None
    mark_label: str = ""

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
        numbers = pd.Series(values).to_numpy(dtype=float, na_value=np.nan)
        known = np.isfinite(numbers)
        if breaks is None:
            if len(np.unique(numbers[known])) > CLASSES:
                caption = f"{caption} {_RELATIVE}".strip()
            limits, labels = _default_classes(numbers[known])
        else:
            limits = sorted(set(breaks))
            labels = _range_labels(limits)
        classes = np.where(known, np.searchsorted(limits, numbers, side="right"), -1)
        colours = dict(zip(labels, sequential_colours(len(labels), scale), strict=True))
        return cls(title, pd.Series(numbers).where(known), classes, colours, hover, caption)

    @classmethod
    def of_column(cls, dataset: Dataset, column: str) -> Layer:
        """Any column of the table, with the responses in the hover."""
        values, hover = dataset.table[column], dataset.table[list(dataset.roles.responses)]
        build = cls.of_numbers if values.dtype.kind in "iuf" else cls.of_categories
        return build(column, values, hover=hover)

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


def _default_classes(numbers: np.ndarray) -> tuple[list[float], list[str]]:
    distinct = np.unique(numbers)
    if len(distinct) <= CLASSES:
        return list(distinct[1:]), _written(distinct)
    # Quantiles of the distinct values keep the classes apart where many areas share one value.
    shares = np.arange(1, CLASSES) / CLASSES
    cuts = np.quantile(numbers, shares)
    if len({distinct[0], *cuts}) < CLASSES:
        cuts = np.quantile(distinct, shares)
    decimals = 1 - int(np.floor(np.log10(np.diff([distinct[0], *cuts]).min())))
    limits = [round(float(cut), decimals) for cut in cuts]
    return limits, _range_labels(limits)


def _range_labels(limits: Sequence[float]) -> list[str]:
    written = _written(limits)
    between = [f"{low} to under {high}" for low, high in pairwise(written)]
    return [f"Under {written[0]}", *between, f"{written[-1]} or more"]


def _written(numbers: Sequence[float] | np.ndarray) -> list[str]:
    """Numbers without the noise of binary fractions, unless that alone tells them apart."""
    short = [f"{number:,.12g}" for number in numbers]
    return short if len(set(short)) == len(short) else [f"{number:,}" for number in numbers]
