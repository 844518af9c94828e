"""What to call each area and column."""

import re
from collections.abc import Sequence

import pandas as pd
from pandas.api.types import is_numeric_dtype

_SHORT = 36  # letters
_NAME_HEADER = re.compile(r"name|nama|^nm|wadm|kecamatan|kabupaten|district|area|wilayah", re.I)
_CODE_WORD = re.compile(
    r"id|key|kd|nik|fips|iso|(kode|kd|id)(prov|kab|kec|des).*|kode.*|.*code|[fgu]id|objectid"
)


def header_words(header: str) -> list[str]:
    """`KodeKec_2020` as kode, kec, 2020."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return re.findall(r"[^\W\d_]+|\d+|%", spaced.casefold())


def is_code_header(header: str) -> bool:
    words = [word for word in header_words(header) if not word.isdigit()]
    return "%" not in words and any(map(_CODE_WORD.fullmatch, words[:1] + words[-1:]))


def shortened(headers: Sequence[str]) -> list[str]:
    """Long headers without the words that they all begin or end with, and then cut."""
    if max(map(len, headers), default=0) <= _SHORT:
        return list(headers)
    words = [header.split() for header in headers]
    for end in (0, -1) if len(words) > 1 else ():
        while min(map(len, words)) > 1 and len({own[end] for own in words}) == 1:
            for own in words:
                own.pop(end)
    texts = map(" ".join, words)
    cut = [
        text if len(text) <= _SHORT + 4 else f"{text[: _SHORT - 12]}…{text[-11:]}" for text in texts
    ]
    return cut if len(set(cut)) == len(cut) else list(headers)


def as_text(column: pd.Series) -> pd.Series:
    """A column as text, with whole numbers written without `.0` and gaps as empty text."""
    text = column.astype("str")
    if is_numeric_dtype(column):
        text = text.str.removesuffix(".0")
    return text.fillna("").str.strip()


def word_columns(table: pd.DataFrame) -> list[str]:
    """The columns that hold words, as opposed to numbers and codes."""
    head = table.head(1000)
    return [
        column
        for column in table.columns
        if not is_numeric_dtype(head[column])
        and head[column].dropna().astype(str).map(_is_wording).astype(float).mean() > 0.5
    ]


def _is_wording(text: str) -> bool:
    return sum(map(str.isalpha, text)) > sum(map(str.isdigit, text))


def name_column(table: pd.DataFrame) -> str | None:
    """The column of words that tells the most rows apart; a telling header counts for more."""
    return max(
        word_columns(table),
        key=lambda column: table[column].nunique() * (1.25 if _NAME_HEADER.search(column) else 1),
        default=None,
    )


def row_labels(
    table: pd.DataFrame, name: str | None, key: str | None, unnamed: str = "Row {number}"
) -> pd.Series:
    """A distinct label for each row.

    A name that recurs gains the broadest other column of words that tells its rows apart (such
    as the province), or failing that its key, or failing that its position.
    """
    positions = pd.Series(
        [unnamed.format(number=i + 1) for i in range(len(table))], table.index, dtype="str"
    )
    labels = positions
    for column in filter(None, (key, name)):
        text = as_text(table[column])
        labels = text.where(text != "", labels)
    if labels.is_unique:
        return labels.rename("Area")
    others = sorted(word_columns(table), key=lambda column: table[column].nunique())
    for detail in [*(as_text(table[c]) for c in [*others, key] if c and c != name), positions]:
        helps = (detail.groupby(labels).transform("nunique") > 1) & (detail != "")
        labels = labels.where(~helps, labels + " (" + detail + ")")
    return labels.rename("Area")
