"""One name for each column, from a header of any number of rows."""

import pandas as pd

from core.data.grid import Block
from core.data.reading import listed, quoted

NO_VALUES = "The column {column} has no values and was set aside."


def _levels(header: pd.DataFrame, merged: list[Block]) -> pd.DataFrame:
    """A group's name is written once, above the first of its columns, and belongs to them all."""
    levels = header.where(header != "")
    spans = [b for b in merged if b.top + 1 in header.index and b.left in header.columns]
    if spans := [block for block in spans if block.right - block.left > 1]:
        for top, left, _, right in spans:
            levels.loc[top + 1, left : right - 1] = levels.loc[top + 1, left]
        return levels
    if len(header) > 1:
        levels.iloc[-2] = _at_group_starts(levels.iloc[-2], levels.iloc[-1])
    groups = pd.Series(0, header.columns)
    for position in range(len(header) - 1):
        own, has_lower = levels.iloc[position].copy(), levels.iloc[position + 1 :].notna().any()
        groups += own.notna().cumsum()
        levels.iloc[position] = own.groupby(groups).ffill().where(has_lower, own)
    return levels


def _at_group_starts(upper: pd.Series, lower: pd.Series) -> pd.Series:
    """A name typed over the middle of its group moves to the start, which repeated labels show."""
    repeated = lower.notna() & lower.duplicated(keep=False)
    if not repeated.any():
        return upper
    starts = lower == lower[repeated].iloc[0]
    groups = upper[repeated].groupby(starts.cumsum())
    if not (groups.count() == 1).all():
        return upper
    return upper.mask(repeated, groups.transform("first").where(starts))


def column_names(
    body: pd.DataFrame, header: pd.DataFrame, merged: list[Block]
) -> tuple[dict[int, str], list[str]]:
    """A distinct name for each column that has values."""
    levels, notes = _levels(header, merged), []
    if len(header) > 1:
        notes.append(f"The column names were put together from rows {listed(header.index)}.")
    elif header.empty:
        notes.append("The table has no header row, so its columns were named by their position.")
    names: dict[int, str] = {}
    for column in body:
        given = " ".join(levels[column].dropna().unique())
        if not (body[column] != "").any():
            if given:
                notes.append(NO_VALUES.format(column=quoted(given)))
            continue
        names[column] = given or f"Column {column + 1}"
        while list(names.values()).count(names[column]) > 1:
            names[column] += f" (column {column + 1})"
            notes.append(f"A column whose name was already taken became {quoted(names[column])}.")
    return names, notes
