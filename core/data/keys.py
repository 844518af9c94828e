"""The form in which two spellings of one code or name compare equal."""

import re
import unicodedata
from functools import lru_cache

import pandas as pd
from pandas.api.types import is_float_dtype

from core.data.labels import as_text, header_words

# `Kota` is not among these: Kota Bima and Kabupaten Bima are different places.
_PREFIX = re.compile(
    r"^((kabupaten|kab)[.\s]+(adm(inistrasi)?[.\s]+)?"
    r"|(kecamatan|kec|distrik|kelurahan|kel|desa|provinsi|propinsi|prov)[.\s]+)(?=\w)"
)
_CITY = re.compile(r"^(kota\s?madya|kodya|kota)[.\s]+(adm(inistrasi)?[.\s]+)?(?=\w)")
_SUFFIX = re.compile(r"(.+?)\s*\((kota|kabupaten|kab)\.?\)$")
CITY = "kota"
REGENCY = "kab"
_LEVELS = {
    "prov": re.compile(r"pro[vp](insi|ince)?"),
    REGENCY: re.compile(r"kab(upaten)?(kota)?|kota|regency"),
    "kec": re.compile(r"kec(amatan)?|distrik|subdistrict"),
    "desa": re.compile(r"desa|kel(urahan)?|village"),
}
_REMEMBERED = 2**19
_COUNTRY = re.compile(r"^idn?(?=\d[\d.]+$)")  # as in the humanitarian code ID7401050
_NUMBERING = r"^(?:\[[\d.]+\]|\(\d+\)|\d+[.)]) ?([A-Za-z]{2})"
_DOTTED = re.compile(r"\d+([. -]\d{2,})+")


@lru_cache(_REMEMBERED)
def fold(text: str) -> str:
    """Drop case, accents, punctuation and spaces; from a code, its dots and leading zeros."""
    text = unicodedata.normalize("NFKD", text).casefold().strip()
    text = _COUNTRY.sub("", text)
    if not any(map(str.isalpha, text)):
        # 1.11 and 11.1 must stay apart, so dots go only where the parts are padded.
        code = re.sub(r"\D", "", text) if _DOTTED.fullmatch(text) else re.sub(r"\.0$", "", text)
        return re.sub(r"^0+(?=\d)", "", code) if re.search(r"\d", code) else ""
    text = _SUFFIX.sub(r"\2 \1", text)
    text = _PREFIX.sub("", _CITY.sub(f"{CITY} ", text)).replace("&", "and").replace("|", " ")
    text = re.sub(r"(?<=\d)\W+(?=\d(?!\d))", "|", re.sub("[\u0300-\u036f]", "", text))
    return "".join(c for c in text if unicodedata.category(c)[0] in "LMN" or c == "|")


@lru_cache(_REMEMBERED)
def rank(text: str) -> str:
    """What a name's prefix says that it is: `CITY`, "other", or "" where there is no prefix."""
    text = _SUFFIX.sub(r"\2 \1", text.casefold().strip())
    return CITY if _CITY.match(text) else "other" if _PREFIX.match(text) else ""


@lru_cache(_REMEMBERED)
def level(text: str, header: str = "") -> str:
    """The level of government that a name's prefix states, or else its column's header; or ""."""
    prefix = _PREFIX.match(text.casefold().strip())
    words = header_words(prefix[0] if prefix else header)
    stated = [name for name, word in _LEVELS.items() if any(map(word.fullmatch, words))]
    return stated[0] if len(stated) == 1 else ""


def bare(text: str) -> str:
    """`fold` without even a city's prefix."""
    return fold(text).removeprefix(CITY) if rank(text) == CITY else fold(text)


def key_texts(column: pd.Series) -> pd.Series:
    """A column of keys as text, with empty text for gaps."""
    if is_float_dtype(column) and column.dropna().pipe(_has_two_decimals):
        return column.map("{:.2f}".format, na_action="ignore").fillna("")  # 74.1 was once 74.10.
    return as_text(column)


def place_texts(column: pd.Series) -> pd.Series:
    """Keys without the numbering of a list."""
    return key_texts(column).str.replace(_NUMBERING, r"\1", regex=True)


def folded(column: pd.Series) -> pd.Series:
    """`fold` for a whole column, with NaN where there is no key."""
    keys = pd.Series(list(map(fold, key_texts(column).tolist())), column.index, "str", column.name)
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


def forget_names() -> None:
    """The caches hold users' area names, which should not outlast their visit."""
    for function in (fold, rank, level):
        function.cache_clear()
