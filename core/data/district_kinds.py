"""A column that says whether each name is a city's or a regency's, as in `Kota | Bima`."""

import pandas as pd

from core.data.keys import CITY, REGENCY, level, place_texts, rank
from core.data.labels import as_text, word_columns

_CITY, _REGENCY = r"kota(?: ?madya)?|kodya|city", r"kab\.?|kabupaten|regency"
_MOST_DISTRICTS = 1000
_SOME_CITIES = 0.05  # Fewer names that begin with Kota may be those of subdistricts.


def with_kinds(
    frame: pd.DataFrame, column: str | None, other: pd.DataFrame, partner: str | None
) -> pd.DataFrame:
    """The frame with that word before each name in `column`, if `partner` lists districts too."""
    if column not in frame or partner not in other:
        return frame
    assert column is not None and partner is not None
    if (kinds := _kinds(frame, column)) is None or not _lists_districts(other, partner):
        return frame
    texts = place_texts(frame[column])
    prefix = kinds.str.fullmatch(_CITY, case=False).map({True: "Kota ", False: "Kabupaten "})
    unranked = texts.map(lambda text: not rank(text) and any(map(str.isalpha, text)))
    return frame.assign(**{column: texts.mask(unranked & (kinds != ""), prefix + texts)})


def _lists_districts(frame: pd.DataFrame, column: str) -> bool:
    if stated := level("", column):
        return stated == REGENCY
    ranked = place_texts(frame[column]).map(
        lambda text: rank(text) == CITY or level(text) == REGENCY
    )
    return bool(ranked.mean() >= _SOME_CITIES) or _kinds(frame, column) is not None


def _kinds(frame: pd.DataFrame, column: str) -> pd.Series | None:
    """Beside a column of districts, it describes those and no smaller areas."""
    stated = level("", column)
    if stated != REGENCY and (stated or len(frame) > _MOST_DISTRICTS):
        return None
    words, form = word_columns(frame), f"(?:{_CITY}|{_REGENCY})"
    kinds = [c for c in words if frame[c].dropna().astype("str").str.fullmatch(form, False).all()]
    districts = [c for c in words if c not in kinds and level("", c) == REGENCY]
    return as_text(frame[kinds[0]]) if kinds and (stated or not districts) else None
