"""What a table's shape suggests: the steps it may need, and the columns to preselect in them."""

import re

import pandas as pd

from core.data.counts import count_columns, counts_outcomes
from core.data.labels import name_column, word_columns
from core.data.reading import quoted
from core.data.suitability import numeric_columns, words_of

_PERIOD = re.compile(
    r"\b(year|tahun|periode?|semester|month|bulan|quarter|triwulan|date|tanggal)\b"
)
_INDICATOR = re.compile(r"\b(indi[ck]ator|[ck]ategor[iy]|variabel|variable|measure|jenis|status)\b")
_COUNT = re.compile(r"\b(jumlah|jml|number|count|n|cases|kasus)\b")
_VALUE = re.compile(r"\b(value|nilai|jumlah|count|angka|persentase|estimate)\b")


def _varying(table: pd.DataFrame, header: re.Pattern[str]) -> list[str]:
    return [c for c in table if header.search(words_of(c)) and 1 < table[c].nunique() < len(table)]


def period_column(table: pd.DataFrame) -> str | None:
    """The finest of the columns that name a period."""
    short = [c for c in _varying(table, _PERIOD) if len(words_of(c).split()) <= 2]
    return max(short, key=lambda column: table[column].nunique(), default=None)


def indicator_column(table: pd.DataFrame) -> str | None:
    return next((c for c in _varying(table, _INDICATOR) if c in word_columns(table)), None)


def value_column(table: pd.DataFrame) -> str | None:
    numbers = numeric_columns(table)[::-1]
    return next((c for c in numbers if _VALUE.search(words_of(c))), numbers[0] if numbers else None)


def area_columns_of(table: pd.DataFrame, indicator: str, value: str) -> list[str]:
    """The columns of a long table that have too few values to change with the indicator."""
    most = table[indicator].value_counts().max()
    return [c for c in table if c not in (indicator, value) and table[c].nunique() <= most]


def hints(table: pd.DataFrame, responses: tuple[str, ...]) -> list[str]:
    """Sentences that point to a step."""
    name = name_column(table)
    if name and table[name].nunique() <= len(table) / 2:
        if period := period_column(table):
            return [f"Each area has several rows, so pick one period of {quoted(period)}."]
        if indicator := indicator_column(table):
            return [f"Each area has several rows, so spread {quoted(indicator)} into columns."]
    counts = count_columns(table)
    # Small numbers are counts too where their header says so, or their fellow outcomes are large.
    fellows = counts_outcomes(table)
    return [
        f"{quoted(response)} looks like a count, which is high wherever many children live, so "
        "make a rate of it or check its scale."
        for response in responses
        if response in counts
        and (fellows or table[response].max() > 100 or _COUNT.search(words_of(response)))
    ]


def larger_area(table: pd.DataFrame) -> tuple[str, ...]:
    """The column of names that comes closest to the rows' own without telling them all apart."""
    shared = [column for column in word_columns(table) if table[column].nunique() < len(table)]
    return (max(shared, key=lambda column: table[column].nunique()),) if shared else ()
