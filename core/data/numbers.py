"""Numbers as people write them: either decimal mark, thousands marks, percent signs."""

import numpy as np
import pandas as pd

FOOTNOTE_MARK = r" ?(?:\*{1,3}\)?|[†‡]|[¹²³⁴]\))"
_UNITS = rf"(?i)^(?:rp\.?|\$|₹|') ?|(?: ?%|,-)?(?:{FOOTNOTE_MARK})?$"
_NO_VALUE = r"|[-–—]+|n/?a|n\.a\.?|#n/a|null|nan"
_ERRORS = r"|#(?:div/0|value|ref|num|null)!|#name\?"
_NO_NUMBER = (
    _NO_VALUE + _ERRORS + r"|[.…*?]+|none|missing|n\.?d\.?|no data|tad|tidak ada data|kosong"
)


def _pattern(decimal: str) -> str:
    mark = "[., '’]".replace(decimal, "")
    thousands = rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    whole = rf"(?:\d+|{thousands}{lakhs})"
    return rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?".replace(
        r"\d", "[0-9]"
    )


def _bare(text: pd.Series) -> pd.Series:
    return text.str.replace(_UNITS, "", regex=True).str.replace("^[−–]", "-", regex=True)


def looks_numeric(text: pd.Series) -> pd.Series:
    return _bare(text).str.fullmatch(f"(?:{_pattern('.')}|{_pattern(',')})")


def is_bound(text: pd.Series) -> pd.Series:
    """`<5` stands where a number was withheld."""
    return text.str.fullmatch(r"[<>≤≥]=? ?[0-9.,]+ ?%?")


def means_missing(text: pd.Series, among_numbers: bool = True) -> pd.Series:
    """Among words fewer signs count, since `None` may be a real answer."""
    signs = _NO_NUMBER if among_numbers else _NO_VALUE
    return text.str.fullmatch(f"(?:{signs})", case=False)


def parse_numbers(text: pd.Series, decimal: str) -> np.ndarray:
    """The value of each text under one decimal mark, or NaN where it has none."""
    bare = _bare(text)
    digits = bare.where(bare.str.fullmatch(_pattern(decimal)))
    digits = digits.str.replace(rf"[^0-9eE+{decimal}-]", "", regex=True).str.replace(",", ".")
    values = digits.astype("double[pyarrow]").to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)
