"""The form in which two spellings of one code or name compare equal."""

import re
import unicodedata

import pandas as pd
from pandas.api.types import is_float_dtype

from core.data.labels import as_text

# `Kota` is not among these: Kota Bima and Kabupaten Bima are different places.
_PREFIX = re.compile(r"^(kabupaten|kab|kecamatan|kec|provinsi|prov)\b[. ]+")
_DOTTED = re.compile(r"\d+([. -]\d{2,})+")


def fold(text: str) -> str:
    """Drop case, accents, punctuation and spaces; from a code, its dots and leading zeros."""
    text = unicodedata.normalize("NFKD", text).casefold().strip()
    if not any(map(str.isalpha, text)):
        # 1.11 and 11.1 must stay apart, so dots go only where the parts are padded.
        code = re.sub(r"\D", "", text) if _DOTTED.fullmatch(text) else re.sub(r"\.0$", "", text)
        return re.sub(r"^0+(?=\d)", "", code) if re.search(r"\d", code) else ""
    text = _PREFIX.sub("", text).replace("&", "and").replace("|", " ")
    text = re.sub(r"(?<=\d)\W+(?=\d(?!\d))", "|", re.sub("[\u0300-\u036f]", "", text))
    return "".join(c for c in text if unicodedata.category(c)[0] in "LMN" or c == "|")


def folded(column: pd.Series) -> pd.Series:
    """`fold` for a whole column, with NaN where there is no key."""
    text = as_text(column)
    if is_float_dtype(column) and column.dropna().pipe(_has_two_decimals):
        text = column.map("{:.2f}".format, na_action="ignore").fillna("")  # 74.1 was once 74.10.
    keys = text.map({value: fold(value) for value in text.unique()}).astype("str")
    return keys.where(keys != "")


def _has_two_decimals(values: pd.Series) -> bool:
    return bool((values == values.round(2)).all() and (values != values.round()).any())


def is_running_number(column: pd.Series) -> bool:
    """Whether a column merely counts rows, perhaps with gaps. Any two such columns would match."""
    values = pd.to_numeric(column, errors="coerce").dropna()
    return bool(
        len(values) > len(column) / 2
        and (values % 1 == 0).all()
        and values.between(0, 1.25 * len(column)).all()
        and values.nunique() >= 0.95 * len(values)
    )
