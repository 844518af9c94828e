"""From one sheet of an XLSX, XLS or ODS workbook to a grid of cells."""

import io
import zlib
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core.data.archives import MAX_UNPACKED_BYTES
from core.data.grid import OLD_WORKBOOK, Grid, cell_text, is_number, trimmed
from core.data.reading import EMPTY, Question, quoted
from core.data.sheet_markup import Markup, Ods, Xls, Xlsx
from core.errors import InputError

_UNREADABLE = (
    "{name} is damaged, has a password or is not an XLSX, XLS or ODS workbook; open it in your "
    "spreadsheet program and save it as XLSX without a password."
)
_DAMAGE = (CalamineError, BadZipFile, zlib.error, ExpatError, ParseError, EOFError, RuntimeError)


def read_sheet(content: bytes, name: str, sheet: str | None) -> Grid:
    """The sheet of that name, or the only one in use."""
    try:
        survey = _survey(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        filled = [
            found
            for found in book.sheets_metadata
            if found.typ == SheetTypeEnum.WorkSheet and survey.is_filled(found.name)
        ]
        sheets = [found.name for found in filled]
        shown = [found.name for found in filled if found.visible == SheetVisibleEnum.Visible]
        chosen = sheet if sheet and sheet in sheets else _only(shown or sheets, name)
        markup = survey.markup(chosen)
        rows = book.get_sheet_by_name(chosen, load_merged_cells=False).to_python(
            skip_empty_area=False, preserve_errors=True
        )
    except InputError:
        raise
    except (*_DAMAGE, LookupError, ValueError, OSError) as error:
        raise InputError(_UNREADABLE.format(name=name)) from error
    if not rows:
        raise InputError(EMPTY.format(name=name))
    notes = []
    if sheet not in (None, chosen):
        notes.append(f"There is no sheet {quoted(str(sheet))}, so {quoted(chosen)} was read.")
    order = tuple(dict.fromkeys([chosen, *sheets]))
    return _grid(np.array(rows, dtype=object), markup, order, notes)


def _survey(content: bytes, name: str) -> Xlsx | Ods | Xls:
    if content.startswith(OLD_WORKBOOK):
        try:
            return Xls(content, name)
        except InputError:
            raise
        except Exception as error:  # xlrd reports damage under many types, assertions included.
            raise InputError(_UNREADABLE.format(name=name)) from error
    archive = ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20:,} MB; save "
            "the sheet that you need as CSV."
        )
    # The sizes above are only claims, which this checks without unpacking beyond them.
    if archive.testzip():
        raise BadZipFile(name)
    if "content.xml" in archive.namelist():
        return Ods(archive, name)
    if (workbook := Xlsx(archive, name)).parts:
        return workbook
    raise InputError(
        f"{name} is not an XLSX, XLS or ODS workbook; if it is a zip, unpack it and give the "
        "table inside, and otherwise save it as XLSX."
    )


def _only(sheets: list[str], name: str) -> str:
    if not sheets:
        raise InputError(EMPTY.format(name=name))
    if len(sheets) > 1:
        raise Question(
            f"{name} has {len(sheets)} sheets; choose the one that holds the table.",
            "sheet",
            {sheet: sheet for sheet in sheets},
        )
    return sheets[0]


def _grid(values: np.ndarray, markup: Markup, sheets: tuple[str, ...], notes: list[str]) -> Grid:
    percent = np.zeros(values.shape, dtype=bool)
    for block in markup.percent:
        percent[block.top : block.bottom, block.left : block.right] = True
    columns, stored = {}, {}
    for position, column in enumerate(values.T):
        text = np.array(
            [cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in column],
            dtype=object,
        )
        number = np.fromiter(map(is_number, column), dtype=bool)
        scaled = number & percent[:, position]
        text[scaled] = [f"{cell_text(100 * value)}%" for value in column[scaled]]
        columns[position], stored[position] = trimmed(pd.Series(text)), set(text[number])
    cells = pd.DataFrame(columns, pd.RangeIndex(1, len(values) + 1))
    lengths = pd.Series(values.shape[1], cells.index)
    return Grid(cells, lengths, stored, markup.merged, sheets, notes)
