"""How the workbook and the report show a column."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from core.data.labels import as_text

_MOST_DECIMALS = 8
_FINE = {"AUC": 3, "Brier": 4, "Coefficient": 4}


def decimals(column: pd.Series) -> int:
    """None for whole numbers; otherwise two, or more where a typical value needs them."""
    values = np.abs(column.to_numpy(dtype=float, na_value=np.nan))
    values = values[np.isfinite(values) & (values > 0)]
    if (values == values.round()).all():
        return 0
    if str(column.name) in ("p", "p-value") or str(column.name).startswith("Membership of"):
        return 3
    if np.allclose(values, values.round(1), rtol=1e-12, atol=0):
        return 1
    # Candidates differ only in the later digits of their GCV.
    digits = 5 if column.name == "GCV" else 2
    needed = digits - 1 - int(np.floor(np.log10(np.median(values))))
    return min(max(needed, _FINE.get(str(column.name), 2)), _MOST_DECIMALS)


def codes_as_text(frame: pd.DataFrame, codes: Collection[str | None]) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for position, (name, column) in enumerate(frame.items()):
        if name in codes:
            frame.isetitem(position, as_text(column))
    return frame
