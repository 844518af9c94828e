"""The tables that describe the data themselves, and what was done to them."""

import pandas as pd

from core.analysis import describe
from core.analysis.table import Table, area_columns
from core.data.checks import data_problems
from core.data.dataset import Dataset, attributes


def quality_table(dataset: Dataset) -> Table:
    rows = [*data_problems(dataset), *(("Reading", note) for note in dataset.notes)]
    return Table("data_quality", "What to check", pd.DataFrame(rows, columns=["Kind", "Finding"]))


def step_table(dataset: Dataset) -> Table:
    frame = pd.DataFrame(list(enumerate(dataset.steps, 1)), columns=["Step", "What was done"])
    return Table("preparation_steps", "Preparation steps", frame)


def data_tables(dataset: Dataset) -> list[Table]:
    correlations = describe.correlation_table(dataset).reset_index(allow_duplicates=True)
    left_out = area_columns(dataset).join(dataset.left_out.drop(columns="Area"), how="inner")
    tables = [
        Table("data", "The table as analysed", dataset.table),
        step_table(dataset),
        quality_table(dataset),
        Table(
            "descriptive_statistics", "Descriptive statistics", describe.descriptive_table(dataset)
        ),
        Table("correlations", "Correlations", correlations),
        Table("vif", "Variance inflation factors", describe.vif_table(dataset)),
        Table("left_out", "Areas left out for missing values", left_out),
    ]
    if dataset.boundaries is not None:
        empty = attributes(dataset.boundaries).drop(dataset.polygon[dataset.polygon >= 0])
        unplaced = area_columns(dataset)[dataset.polygon < 0]
        tables += [
            Table("rows_without_boundary", "Rows without a boundary", unplaced),
            Table("boundaries_without_row", "Boundaries without a row", empty),
        ]
    return [table for table in tables if len(table.frame)]
