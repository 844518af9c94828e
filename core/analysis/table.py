"""One table, as a page, a CSV file, the workbook and the report all show it."""

from dataclasses import dataclass

import pandas as pd

from core.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # for a file or a sheet
    title: str
    frame: pd.DataFrame
    note: str = ""


def area_columns(dataset: Dataset) -> pd.DataFrame:
    """What identifies each row."""
    frame, key = dataset.names.to_frame("Area"), dataset.roles.key
    if key is not None and key != dataset.roles.name:
        frame.insert(0, "Key", dataset.table[key])
    return frame


def weight_note(dataset: Dataset) -> str:
    """To follow the note of a table whose means and errors are weighted."""
    weight = dataset.roles.weight
    return f" Means and errors are weighted by “{weight}”." if weight else ""
