"""Read a table as people save it: cells first, then their layout, then their values."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from core.data.column_names import NO_VALUES
from core.data.columns import Column, TypedColumn, typed_column
from core.data.dataset import attributes
from core.data.grid import WORKBOOKS, Grid, read_grid
from core.data.hidden_totals import hidden_totals, sum_rows
from core.data.layout import NO_DATA, Layout, find_layout
from core.data.reading import STRAYS, Question, Reading, Source, file_bytes, file_name, quoted
from core.data.survey_files import is_survey_file, read_survey
from core.data.table_options import TableOptions
from core.errors import InputError

_OF_SHEETS = ("decimal", "header_line", "header_rows")


def read_table(source: Source, options: TableOptions | None = None) -> Reading[pd.DataFrame]:
    """Read CSV, TSV, XLSX, XLS, ODS, SPSS or Stata from a path or an open binary file.

    The content decides the format, not the name. Raises `Question`, an `InputError`, where the
    file has two readings and `options` picks none.
    """
    options = options or TableOptions()
    name, content = file_name(source), file_bytes(source)
    if is_survey_file(content):
        survey = read_survey(content, name, options)
        reading = _from_frame(survey.data, list(survey.notes), name, options)
        return replace(reading, correctable=("decimal", "encoding"), codes=survey.codes)
    correctable: tuple[str, ...]
    if content.startswith(WORKBOOKS):
        from core.data.workbooks import read_sheet

        grid, correctable = read_sheet(content, name, options.sheet), ("sheet", *_OF_SHEETS)
    else:
        grid = read_grid(content, name, options)
        correctable = ("separator", "encoding", *_OF_SHEETS)
    layout = find_layout(grid, name, options)
    reading = _from_layout(layout, grid, name, options)
    if len(sums := sum_rows(reading.data)):
        layout = layout.without_sums(layout.body.index[sums], options.keep_rows)
        reading = _from_layout(layout, grid, name, options)
    return replace(reading, correctable=correctable)


def _from_layout(
    layout: Layout, grid: Grid, name: str, options: TableOptions
) -> Reading[pd.DataFrame]:
    columns = [Column(cells, options, layout.stored[str(c)]) for c, cells in layout.body.items()]
    reading = _from_columns(columns, layout.body.index, grid.notes + layout.notes, name, options)
    return replace(reading, set_aside=layout.set_aside, sheets=grid.sheets)


def attribute_table(boundaries: Reading) -> Reading[pd.DataFrame]:
    """A boundary file's own attributes, as a table with one row for each polygon."""
    frame = attributes(boundaries.data)
    # Nobody can be asked here, so a column that can be read two ways stays as written.
    notes, options = [], TableOptions()
    for name, values in frame.items():
        try:
            typed_column(values, TableOptions()).read(set(), None)
        except Question:
            options = replace(options, text_columns=(*options.text_columns, str(name)))
            notes.append(
                f"{quoted(str(name))} was kept as text, since its decimal mark is unclear."
            )
    return _from_frame(frame, notes, boundaries.source, options)


def _from_frame(
    frame: pd.DataFrame, notes: list[str], name: str, options: TableOptions
) -> Reading[pd.DataFrame]:
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    empty = [column for column, values in frame.items() if (values.isna() | values.eq("")).all()]
    if len(empty) == frame.shape[1]:
        raise InputError(NO_DATA.format(name=name))
    notes = notes + [NO_VALUES.format(column=quoted(str(column))) for column in empty]
    columns = [typed_column(values, options) for _, values in frame.drop(columns=empty).items()]
    return _from_columns(columns, frame.index, notes, name, options)


def _from_columns(
    columns: Sequence[Column | TypedColumn],
    lines: pd.Index,
    notes: list[str],
    name: str,
    options: TableOptions,
) -> Reading[pd.DataFrame]:
    marks = set().union(*(column.marks for column in columns))
    values = {}
    for column in columns:
        values[column.name], remarks = column.read(marks, options.decimal)
        notes = notes + remarks
    data = pd.DataFrame(values)
    notes += [
        f"There is no column {quoted(column)}, so the choice of how to read it was not used."
        for column in (*options.text_columns, *options.number_columns)
        if column not in data
    ]
    strays = pd.DataFrame([stray for column in columns for stray in column.strays], columns=STRAYS)
    notes += hidden_totals(data, lines)
    return Reading(data, tuple(notes), name, options, strays=strays, lines=lines.rename("Line"))
