"""How a preparation step finds its rows and columns, and names them in its sentence."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.labels import as_text, name_column, row_labels
from core.data.reading import listed, quoted
from core.errors import InputError


class Applied(NamedTuple):
    table: pd.DataFrame
    sentence: str  # what was done, and everything that it dropped or could not do


def row_texts(table: pd.DataFrame, columns: tuple[str, ...]) -> pd.Series:
    require(table, columns)
    keys = pd.Series("", index=table.index, dtype="str")
    for position, column in enumerate(columns):
        keys += (", " if position else "") + as_text(table[column])
    return keys


def row_keys(table: pd.DataFrame, columns: tuple[str, ...]) -> pd.Series:
    """Each row's text in `columns`, numbered from the second where rows have the same."""
    keys = row_texts(table, columns)
    repeat = keys.groupby(keys).cumcount() + 1
    return keys.where((repeat == 1) & (keys != ""), (keys + " #" + repeat.astype(str)).str.strip())


def row_marks(table: pd.DataFrame, by: tuple[str, ...], rows: tuple[str, ...]) -> dict[str, str]:
    """What tells each of `rows` from its namesakes: all its cells, or nothing if it has none."""
    keys = row_keys(table, by)
    found = keys.isin(rows)
    shared = row_texts(table, by).duplicated(keep=False)[found]
    cells = row_texts(table[found], tuple(table)).where(shared, "")
    return dict(zip(keys[found], cells, strict=True))


def require(table: pd.DataFrame, columns: tuple[str, ...], numbers: bool = False) -> None:
    for column in columns:
        if column not in table:
            raise InputError(f"A step needs the column {quoted(column)}, which the table lacks.")
        if numbers and not is_numeric_dtype(table[column]):
            raise InputError(f"{quoted(column)} holds text, and this step needs numbers.")


def quoted_columns(names: Iterable[str]) -> str:
    return listed(map(quoted, names))


def area_names(table: pd.DataFrame, rows: pd.Series | np.ndarray) -> str:
    return listed(row_labels(table, name_column(table), None)[rows])
