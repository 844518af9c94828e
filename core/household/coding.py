"""Household columns as a sparse matrix: one column for each category, and one for each number."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.data.categories import LEVELS, NOMINAL, NUMERIC, ORDINAL
from core.errors import InputError

RARE = 5  # a category of fewer rows could take a whole component for itself
MANY_GAPS = 30  # fewer say too little about what a gap goes with
MAX_CATEGORIES = 200
MAX_VARIABLES = 60
MISSING = "(missing)"


@dataclass(frozen=True, eq=False)
class Variable:
    """How one column is read. `slots` gives each category's matrix column; -1 means neutral."""

    name: str
    level: str
    categories: tuple[Any, ...] = ()  # floats or text, in order; none for a numeric variable
    rows: tuple[int, ...] = ()  # of each category
    slots: tuple[int, ...] = ()
    missing: int = 0
    mean: float = 0.0
    spread: float = 1.0
    span: tuple[float, float] = (0.0, 0.0)  # the least and the greatest number

    @classmethod
    def learn(cls, column: pd.Series, level: str, weight: np.ndarray) -> "Variable":
        name, missing = str(column.name), int(column.isna().sum())
        if level == NUMERIC:
            values = _numbers(column)
            known = ~np.isnan(values) & (weight > 0)
            if not known.any() or np.ptp(values[known]) == 0:
                return cls(name, level, missing=missing, spread=0.0)
            mean = float(np.average(values[known], weights=weight[known]))
            spread = float(np.sqrt(np.average((values[known] - mean) ** 2, weights=weight[known])))
            span = float(values[known].min()), float(values[known].max())
            return cls(name, level, missing=missing, mean=mean, spread=spread, span=span)

        codes, categories = _factorised(column)
        ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
        if level == ORDINAL and not ordered and any(isinstance(c, str) for c in categories):
            raise InputError(
                f"“{name}” is ordinal, but text has no order of its own. Give its categories an "
                "order, or make it nominal."
            )
        counts = np.bincount(codes[(codes >= 0) & (weight > 0)], minlength=len(categories))
        order = np.arange(len(categories))
        if not ordered:
            order = np.array(sorted(order, key=categories.__getitem__), dtype=int)
        least = max(1, min(RARE, len(column) // 20))
        counts = counts[order]
        common = counts >= least
        slots = (
            _merged(counts, least) if level == ORDINAL else np.where(common, common.cumsum(), 0) - 1
        )
        if slots.max(initial=0) >= MAX_CATEGORIES:
            raise InputError(
                f"“{name}” has {len(categories):,} categories, more than the {MAX_CATEGORIES} "
                "allowed. Make it numeric, merge some, or leave it out."
            )
        kept = tuple(categories[k] for k in order)
        return cls(name, level, kept, tuple(counts.tolist()), tuple(slots.tolist()), missing)

    @property
    def width(self) -> int:
        return 1 if self.level == NUMERIC else max(self.slots, default=-1) + 1

    @property
    def varies(self) -> bool:
        return self.spread > 0 if self.level == NUMERIC else self.width > 1

    @property
    def obstacle(self) -> str:
        """Why a variable that does not vary is of no use."""
        if np.count_nonzero(self.rows) > RARE:
            return f"“{self.name}” has too few rows in each category, like an identifier"
        return f"“{self.name}” hardly varies"

    @property
    def labels(self) -> list[str]:
        return [c if isinstance(c, str) else f"{c:.12g}" for c in self.categories]

    def positions(self, column: pd.Series) -> np.ndarray:
        """Each row's place in `categories`: -1 where it is missing, and -2 where it is unseen."""
        codes, found = _factorised(column)
        place = {category: k for k, category in enumerate(self.categories)}
        place |= {label: k for k, label in enumerate(self.labels)}
        known = [place.get(c, place.get(_other_form(c), -2)) for c in found]
        return np.array([*known, -1])[codes]

    def entries(self, column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Each row's slot and value. The value is 0 for a neutral row."""
        if self.level == NUMERIC:
            return np.zeros(len(column), int), np.nan_to_num(
                (_numbers(column) - self.mean) / self.spread
            )
        slots = np.array([*self.slots, -1, -1])[self.positions(column)]
        return slots.clip(0), (slots >= 0).astype(float)


def _other_form(category: Any) -> Any:
    """The code 1 may come back as the text "1.0", or the other way round."""
    return (
        pd.to_numeric(category, errors="coerce")
        if isinstance(category, str)
        else f"{category:.12g}"
    )


def _factorised(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, found = column.cat.codes.to_numpy(), column.cat.categories
    else:
        codes, found = pd.factorize(column)
    numeric = found.inferred_type in ("integer", "floating", "mixed-integer-float", "boolean")
    return codes, [float(c) if numeric else str(c) for c in found]


def _numbers(column: pd.Series) -> np.ndarray:
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    for value in column[~(np.abs(values) < 1e100) & column.notna()]:
        raise InputError(
            f"“{column.name}” is numeric, but holds “{value}”. Correct that value, or give the "
            "column another level."
        )
    return values


def _merged(counts: np.ndarray, least: int) -> np.ndarray:
    """Slots for ordered categories, where a rare one joins the next, or at the end the last."""
    slots, slot, held = np.zeros(len(counts), int), 0, 0
    for k, count in enumerate(counts):
        slots[k], held = slot, held + count
        if held >= least:
            slot, held = slot + 1, 0
    return slots.clip(max=max(slot - 1, 0))


def usual_level(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return ORDINAL if column.dtype.ordered else NOMINAL
    return NUMERIC if column.dtype.kind in "iuf" else NOMINAL


def as_frame(frame: Any) -> pd.DataFrame:
    frame = pd.DataFrame(frame).rename(columns=str)
    if not frame.columns.is_unique:
        raise InputError("Two columns have the same name. Give each column its own name.")
    return frame


@dataclass(frozen=True, eq=False)
class Coding:
    """The variables that vary, and those that do not."""

    variables: tuple[Variable, ...]
    constant: tuple[Variable, ...]

    @classmethod
    def learn(
        cls, frame: pd.DataFrame, levels: Mapping[Any, str] | None, weight: np.ndarray
    ) -> "Coding":
        """Only the columns in `levels` are used. Without it, each column's type decides."""
        if levels is not None and not isinstance(levels, Mapping | pd.Series):
            raise InputError('Give the levels by column, such as {"water": "nominal"}.')
        chosen = {} if levels is None else {str(name): level for name, level in levels.items()}
        chosen = chosen or {name: usual_level(column) for name, column in frame.items()}
        if len(chosen) > MAX_VARIABLES:
            raise InputError(f"There are {len(chosen)} predictors. Choose at most {MAX_VARIABLES}.")
        for name, level in chosen.items():
            if level not in LEVELS:
                raise InputError(f"The level of “{name}” must be one of {LEVELS}, not {level!r}.")
        found = [Variable.learn(_column(frame, n), level, weight) for n, level in chosen.items()]
        if not any(variable.varies for variable in found):
            causes = "".join(f" {variable.obstacle}." for variable in found[:3])
            raise InputError(
                f"No predictor varies in a way that can be used.{causes} Choose others."
            )
        return cls(tuple(v for v in found if v.varies), tuple(v for v in found if not v.varies))

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def blocks(self) -> list[slice]:
        ends = np.cumsum([variable.width for variable in self.variables]).tolist()
        return [slice(end - v.width, end) for v, end in zip(self.variables, ends, strict=True)]

    def matrix(self, frame: pd.DataFrame) -> sparse.csr_array:
        """(rows, slots), with one entry for each variable in each row."""
        shape = len(frame), len(self.variables)
        slots, values = np.empty(shape, np.int32), np.empty(shape)
        for j, (variable, block) in enumerate(zip(self.variables, self.blocks, strict=True)):
            slots[:, j], values[:, j] = variable.entries(_column(frame, variable.name))
            slots[:, j] += block.start
        starts = np.arange(0, slots.size + 1, shape[1], dtype=np.int32)
        return sparse.csr_array((values.ravel(), slots.ravel(), starts), (shape[0], block.stop))

    def unseen(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The categories of new rows that the fit did not have, and how many rows hold each."""
        found = [
            (variable.name, str(category), rows)
            for variable in self.variables
            if variable.level != NUMERIC
            for column in [_column(frame, variable.name)]
            for category, rows in column[variable.positions(column) == -2].value_counts().items()
            if rows
        ]
        return pd.DataFrame(found, columns=["variable", "category", "rows"])


def _column(frame: pd.DataFrame, name: str) -> pd.Series:
    if name not in frame.columns:
        raise InputError(f"The table has no column “{name}”, which the model needs. Add it.")
    return frame[name]
