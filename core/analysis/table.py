"""One table, as a page, a CSV file, the workbook and the report all show it."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # for a file or a sheet
    title: str
    frame: pd.DataFrame
    note: str = ""
