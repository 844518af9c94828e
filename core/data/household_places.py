"""Which area each household lives in, told by the area column and the columns that go with it."""

import re

import numpy as np
import pandas as pd

from core.data.households import written
from core.data.keys import folded
from core.data.labels import row_labels, word_columns
from core.data.suitability import words_of

# These are matched against a header's words.
VILLAGE, SUBDISTRICT, DISTRICT, PROVINCE = _LEVELS = (
    r"desa|kel(urahan)?|village|(kd|nm)desa",
    r"sub ?district|kec(amatan)?|distrik|(kd|nm)kec",
    r"district|kab(upaten|kota)?|regency|county|(kd|nm)kab",
    r"prov(insi|ince)?|propinsi|state|(kd|nm)prov",
)
ANY_AREA = r"area|wilayah"
# “Nama kecamatan” names an area, and “jarak ke kecamatan” does not.
_FILLER = r"kode|kd|code|id|no|nama|name|nm|kota|of|bps|(kemen)?dagri|\d+"
_PLACE = "|".join([*_LEVELS, ANY_AREA])
_NAMES_PLACE = re.compile(rf"(({_FILLER}) )*({_PLACE})( ({_FILLER}|{_PLACE}))*")
_WHOLE_CODE = 4  # digits; a shorter code is counted anew within each parent


def _level(header: str) -> int | None:
    found = (k for k, words in enumerate(_LEVELS) if re.search(rf"\b({words})\b", words_of(header)))
    return next(found, None)


def _tidy(column: pd.Series) -> pd.Series:
    """Spellings that the map would not tell apart take the first of them."""
    text = written(column)
    names = pd.Series(text.cat.categories, dtype="str")
    keys = folded(names)
    first = names.groupby(keys).transform("first").where(keys.notna()).set_axis(names)
    return text.map(first).astype("category")


def companions(data: pd.DataFrame, area: str) -> tuple[list[str], list[str]]:
    """The columns that name the same areas another way, and those that name larger ones."""
    own, count = _level(area), data[area].nunique()
    twins: list[str] = []
    parents: list[str] = []
    for column in (c for c in data if c != area and _NAMES_PLACE.fullmatch(words_of(c))):
        level = _level(column)
        if own is not None and level is not None:
            same, larger = level == own, level > own
        else:
            values = data[column].nunique()
            same = 0.8 * count <= values <= 1.25 * count
            larger = bool(level) and values < count
        if same or larger:
            (twins if same else parents).append(column)
    return twins, parents


def locate(data: pd.DataFrame, area: str) -> tuple[pd.Series, pd.DataFrame]:
    """Each row's area as a category, and the columns that describe each area, indexed by those.

    A name or a short code means another area in each parent.
    """
    twins, parents = companions(data, area)
    places = pd.DataFrame({column: _tidy(data[column]) for column in (area, *twins, *parents)})
    digits = folded(pd.Series(places[area].cat.categories, dtype="str"))
    whole = digits.str.fullmatch(rf"\d{{{_WHOLE_CODE + (_level(area) == 0)},}}").all()
    parts = [] if whole else [*parents, *(c for c in twins if c not in word_columns(places))]
    if word_columns(places[[area]]):
        # Few names recur, so a column that divides most of them has two spellings of one place.
        unsound = [c for c in parts if places.groupby(area)[c].nunique().gt(1).mean() > 0.5]
        places, parts = places.drop(columns=unsound), [c for c in parts if c not in unsound]
    for column in parts:  # A parent is often left blank where there can be no doubt.
        within = places.groupby(area)[column]
        sole = within.transform("first").where(within.transform("nunique") == 1)
        places[column] = places[column].fillna(sole)
    places = places[places[area].notna()]
    groups = places.groupby([area, *parts], dropna=False)
    described = groups[list(places)].first().reset_index(drop=True).astype("str")
    labels = row_labels(described, area, next(iter(parts), None))
    numbers = groups.ngroup().reindex(data.index, fill_value=-1).to_numpy(dtype=np.int64)
    return pd.Series(pd.Categorical.from_codes(numbers, labels)), described.set_axis(labels)
