"""Read a table as people save it: cells first, then their layout, then their values."""

import pandas as pd

from core.data.columns import Column
from core.data.grid import read_grid
from core.data.layout import find_layout
from core.data.reading import Reading, Source, file_bytes, file_name
from core.data.table_options import TableOptions


def read_table(source: Source, options: TableOptions | None = None) -> Reading[pd.DataFrame]:
    """Read a CSV or TSV file from a path or an open binary file.

    Raises `Question`, an `InputError`, where the file has two readings and `options` picks none.
    """
    options = options or TableOptions()
    name = file_name(source)
    layout = find_layout(read_grid(file_bytes(source), name), name)
    columns = [Column(cells) for _, cells in layout.body.items()]
    marks = set().union(*(column.marks for column in columns))
    data, notes = {}, list(layout.notes)
    for column in columns:
        data[column.name], remarks = column.read(marks, options.decimal)
        notes += remarks
    return Reading(pd.DataFrame(data), tuple(notes), name, options)


def attribute_table(boundaries: Reading) -> Reading[pd.DataFrame]:
    """A boundary file's own attributes, as a table with one row for each polygon."""
    frame = pd.DataFrame(boundaries.data.drop(columns=boundaries.data.geometry.name))
    return Reading(frame, (), boundaries.source)
