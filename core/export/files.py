"""Tables as CSV files, names that any system accepts, and several files as a zip or a folder."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from core.errors import InputError
from core.monitor import SILENT, Monitor

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_LONGEST_STEM_BYTES = 120
_NUMBERS_OR_CATEGORIES = ("From", "To")  # columns of the effects, which are held as text


@dataclass(frozen=True)
class File:
    """It is made when it is asked for. The formats of one table or figure share a `title`."""

    name: str
    make: Callable[[], bytes]
    title: str = ""
    folder: str = ""

    @property
    def path(self) -> str:
        return str(PurePosixPath(self.folder, self.name))

    def made(self) -> File:
        """The same file, made now and kept."""
        return replace(self, make=partial(bytes, self.make()))


def file_name(name: str, synthetic: bool) -> str:
    return safe_name(f"synthetic_{name}" if synthetic else name)


def csv_bytes(frame: pd.DataFrame, *, index: bool = False, decimal_comma: bool = False) -> bytes:
    """A CSV file for Excel: UTF-8 with its mark, and an apostrophe before text like a formula.

    An Excel that writes decimal commas, as in Indonesia, also expects semicolons between cells.
    """
    frame = frame.reset_index(allow_duplicates=True) if index else frame.copy()
    for position, (name, column) in enumerate(frame.items()):
        if column.dtype.kind == "O":
            if decimal_comma and name in _NUMBERS_OR_CATEGORIES:
                column = column.replace(r"^(-?\d+)\.(\d+(e[+-]\d+)?)$", r"\1,\2", regex=True)
            frame.isetitem(position, column.astype(object).map(_as_text))
    between, mark = (";", ",") if decimal_comma else (",", ".")
    frame = frame.rename(columns=_as_text)
    text = frame.to_csv(index=False, sep=between, decimal=mark, lineterminator="\r\n")
    return text.encode("utf-8-sig")


def safe_name(name: str) -> str:
    """A file name without folders that Windows, macOS and Linux all accept."""
    stem, suffix = re.findall(r"(?s)\A(.*?)(\.[A-Za-z0-9]{1,8})?\Z", name)[0]
    stem = re.sub(r"[^\w-]+", "_", stem).strip("_-")
    stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore") or "file"
    return f"{stem}_{suffix}" if _WINDOWS_DEVICE.fullmatch(stem) else f"{stem}{suffix}"


def distinct(files: Iterable[File]) -> list[File]:
    """The files, numbered where two names would be the same on a system that ignores case."""
    named: list[File] = []
    for file in files:
        named.append(replace(file, name=_unused(file.name, [other.name for other in named])))
    return named


def zip_files(files: Sequence[File], monitor: Monitor = SILENT) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in _made(files, monitor):
            archive.writestr(path, content)
    return buffer.getvalue()


def zip_bytes(contents: Mapping[str, bytes]) -> bytes:
    """One flat zip, under safe and distinct names."""
    files = (File(safe_name(name), partial(bytes, data)) for name, data in contents.items())
    return zip_files(distinct(files))


def write_files(files: Sequence[File], folder: Path | str, monitor: Monitor = SILENT) -> list[Path]:
    """What `zip_files` holds, unzipped. A file of the same name is replaced."""
    written = []
    for path, content in _made(files, monitor):
        target = Path(folder, path)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        except OSError as error:
            raise InputError(
                f"{target} cannot be written ({error.strerror}); close it if it is open, or "
                "choose another folder."
            ) from None
        written.append(target)
    return written


def _made(files: Sequence[File], monitor: Monitor) -> Iterator[tuple[str, bytes]]:
    for number, file in enumerate(files):
        monitor.report(number / len(files), f"Writing {file.path}.")
        yield file.path, file.make()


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
