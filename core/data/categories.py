"""Columns of words as predictors: which can be, and what their categories are."""

import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data.dataset import most_categories
from core.data.reading import listed, quoted

NOMINAL, ORDINAL, NUMERIC = LEVELS = ("nominal", "ordinal", "numeric")
RARE = 5  # A category with fewer areas than this says little about the category itself.


def categories(column: pd.Series) -> pd.Series:
    """Words that differ only in case or spaces take their commonest spelling."""
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spellings: dict[str, str] = {}
    merged = {}
    for written in counts.index:
        if tidy := " ".join(str(written).split()):
            merged[written] = spellings.setdefault(tidy.casefold(), tidy)
    return column.map(merged).astype("str")


def category_columns(table: pd.DataFrame) -> list[str]:
    """The text columns with few enough values to be predictors."""
    most = most_categories(len(table))
    text = (column for column in table if not is_numeric_dtype(table[column]))
    # The first rows rule out names and codes without reading all of a long column.
    short = (column for column in text if categories(table[column].head(1000)).nunique() <= most)
    return [column for column in short if 2 <= categories(table[column]).nunique() <= most]


def respellings(column: pd.Series) -> list[str]:
    """A sentence on the spellings that `categories` merges, if there are any."""
    pairs = pd.DataFrame({"written": column, "read": categories(column)}).dropna().drop_duplicates()
    changes = [f"{quoted(old)} as {quoted(new)}" for old, new in pairs.to_numpy() if old != new]
    sentence = "{column} has categories that differ only in case or spaces, read as one: {changes}."
    return [sentence.format(column=quoted(column.name), changes=listed(changes))] if changes else []
