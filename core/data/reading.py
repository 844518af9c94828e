"""What the readers of tables and boundaries share: their input, their result, their questions."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Generic, TypeVar

import pandas as pd

from core.errors import InputError

MAX_BYTES = 500 * 2**20

Source = str | Path | IO[bytes]
Frame = TypeVar("Frame", bound=pd.DataFrame)


@dataclass(frozen=True, eq=False)
class Reading(Generic[Frame]):
    """What a file held, and a sentence for everything that was set aside, repaired or assumed."""

    data: Frame
    notes: tuple[str, ...]
    source: str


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
        raise InputError(f"{name} is empty; save or export it again.")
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
