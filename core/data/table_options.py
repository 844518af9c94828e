"""What the user has said about how to read a table."""

from dataclasses import dataclass

from core.errors import InputError

# A tie between separators goes to the earlier: a comma may also be a decimal mark.
SEPARATORS = {"\t": "Tab", ";": "Semicolon", "|": "Vertical bar", ",": "Comma"}
DECIMAL_MARKS = {".": "point", ",": "comma"}
MAX_HEADER_ROWS = 10


@dataclass(frozen=True)
class TableOptions:
    """Answers and corrections, as plain data that fits next year's file too. None means detect.

    decimal : "." or ",", for values such as 1.033 that their own column does not settle.
    sheet : the name of a workbook's sheet.
    separator, encoding : those of a text file.
    header_line : the row, from 1, where the header begins, or the data if there is no header.
    header_rows : how many rows the header has; 0 for none.
    text_columns, number_columns : names of columns to read that way.
    keep_rows : labels of rows that would be set aside, as in `Reading.set_aside`. A label and
        not a line, because in another file that line holds another row.
    """

    decimal: str | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header_line: int | None = None
    header_rows: int | None = None
    text_columns: tuple[str, ...] = ()
    number_columns: tuple[str, ...] = ()
    keep_rows: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("text_columns", "number_columns", "keep_rows"):
            object.__setattr__(self, name, tuple(getattr(self, name)))  # JSON gives lists.
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise InputError(f"The decimal mark must be “.” or “,”, not “{self.decimal}”.")
        if self.separator not in (None, *SEPARATORS):
            raise InputError(
                f"The separator must be a tab, “;”, “|” or “,”, not “{self.separator}”."
            )
        if self.header_line is not None and self.header_line < 1:
            raise InputError(f"Rows are counted from 1, so there is no row {self.header_line}.")
        if self.header_rows not in (None, *range(MAX_HEADER_ROWS + 1)):
            raise InputError(f"A header has 0 to {MAX_HEADER_ROWS} rows, not {self.header_rows}.")
        if both := set(self.text_columns) & set(self.number_columns):
            raise InputError(f"“{min(both)}” cannot be read both as text and as numbers; pick one.")
        try:
            "a".encode(self.encoding or "utf_8")
        except (LookupError, ValueError) as error:
            raise InputError(
                f"“{self.encoding}” is not a known encoding; give a name such as “cp1251”."
            ) from error
