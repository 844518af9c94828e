"""Tables as CSV files, names that any system accepts, and several files as one zip."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_LONGEST_STEM_BYTES = 120


def csv_bytes(frame: pd.DataFrame, *, index: bool = False) -> bytes:
    """A CSV file for Excel: UTF-8 with its mark, and an apostrophe before text like a formula."""
    frame = frame.reset_index(allow_duplicates=True) if index else frame.copy()
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            frame.isetitem(position, frame.iloc[:, position].astype(object).map(_as_text))
    text = frame.rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n")
    return text.encode("utf-8-sig")


def safe_name(name: str) -> str:
    """A file name without folders that Windows, macOS and Linux all accept."""
    stem, suffix = re.findall(r"(?s)\A(.*?)(\.[A-Za-z0-9]{1,8})?\Z", name)[0]
    stem = re.sub(r"[^\w-]+", "_", stem).strip("_-")
    stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore") or "file"
    return f"{stem}_{suffix}" if _WINDOWS_DEVICE.fullmatch(stem) else f"{stem}{suffix}"


def zip_bytes(files: Mapping[str, bytes] | Iterable[tuple[str, bytes]]) -> bytes:
    """One flat zip. Names are made safe, and numbered where two would then be the same."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items() if isinstance(files, Mapping) else files:
            archive.writestr(_unused(safe_name(name), archive.namelist()), content)
    return buffer.getvalue()


def _as_text(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def _unused(name: str, taken: list[str]) -> str:
    folded = {other.casefold() for other in taken}
    path, number = PurePosixPath(name), 1
    while name.casefold() in folded:
        number += 1
        name = f"{path.stem}_{number}{path.suffix}"
    return name
