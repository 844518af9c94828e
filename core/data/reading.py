"""What the readers of tables and boundaries share: their input, their result, their questions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Generic, TypeVar

import pandas as pd

from core.data.table_options import TableOptions
from core.errors import InputError

MAX_BYTES = 500 * 2**20
EMPTY = "{name} is empty; save or export it again."
SET_ASIDE = ["Line", "Why", "Text", "Label"]
STRAYS = ["Line", "Column", "Text"]

Source = str | Path | IO[bytes]
Frame = TypeVar("Frame", bound=pd.DataFrame)


@dataclass(frozen=True, eq=False)
class Reading(Generic[Frame]):
    """What a file held, and a sentence for everything that was set aside, repaired or assumed.

    The members after `source` describe tables only.

    options : those that the table was read with.
    set_aside : the rows left out. `Label` is what `options.keep_rows` takes to keep one, and is
        empty for a row above the data.
    strays : the cells of numeric columns that are not numbers, and were read as missing.
    lines : for each row of `data`, its number in the file.
    sheets : a workbook's sheets, the one that was read first.
    correctable : the members of `options` that mean something for this kind of file.
    codes : for each labelled column of an SPSS or Stata file, the code behind each label.
    """

    data: Frame
    notes: tuple[str, ...]
    source: str
    options: TableOptions = TableOptions()
    set_aside: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=SET_ASIDE))
    strays: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=STRAYS))
    lines: pd.Index | None = None
    sheets: tuple[str, ...] = ()
    correctable: tuple[str, ...] = ()
    codes: dict[str, dict[str, str]] = field(default_factory=dict)


class Question(InputError):
    """The file has more than one reading. `answers` maps each, in words, to a value of `option`."""

    def __init__(self, message: str, option: str, answers: dict[str, str]) -> None:
        super().__init__(message)
        self.option = option
        self.answers = answers


def file_name(source: Source) -> str:
    path = source if isinstance(source, str | Path) else getattr(source, "name", "The file")
    return Path(str(path)).name


def file_bytes(source: Source) -> bytes:
    """The whole content of a path or an open file; refused if empty or over the limit."""
    name = file_name(source)
    if isinstance(source, str | Path):
        try:
            with Path(source).open("rb") as file:
                return file_bytes(file)
        except OSError as error:
            raise InputError(
                f"{name} cannot be opened ({error.strerror}); check its name and folder."
            ) from error
    size = source.seek(0, 2)
    if size == 0:
        raise InputError(EMPTY.format(name=name))
    if size > MAX_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB; "
            "keep only the part that you need."
        )
    source.seek(0)
    return source.read()


def quoted(text: str, limit: int = 60) -> str:
    """A cell's text as it stands in a sentence."""
    return f"“{text if len(text) <= limit else text[: limit - 1] + '…'}”"


def listed(items: Iterable[object], total: int | None = None, limit: int = 10) -> str:
    """The first few items, and how many more there are."""
    items = list(items)
    shown = ", ".join(map(str, items[:limit]))
    more = (total or len(items)) - limit
    return f"{shown} and {more:,} more" if more > 0 else shown
