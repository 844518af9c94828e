"""Every table in one Excel workbook, after a sheet of findings and contents."""

import io
import math
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from core.analysis.table import Table
from core.data.labels import is_code_header
from core.export.cells import codes_as_text, decimals
from core.export.contents import Contents, Part
from core.figures.palette import ACCENT, BORDER, HIGHLIGHT
from core.figures.printable import printable
from core.monitor import SILENT, Monitor

HEADER_ROW = 3  # below the title, the warnings and the note
SHEET_ROWS = 1_048_576 - HEADER_ROW - 1
_LONGEST_NAME, _WIDEST, _NOTE_WIDTH, _LINE_POINTS, _TALLEST = 31, 70, 100, 15, 409
_MEASURED_ROWS = 1000
_LEFT = {"align": "left", "indent": 1}
_RIGHT = {"align": "right", "indent": 2}  # clear of the header's filter button


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    table: Table
    warning: str


def workbook_bytes(contents: Contents, monitor: Monitor = SILENT) -> bytes:
    buffer = io.BytesIO()
    sheets = {part: list(_sheets(contents, part)) for part in contents.parts}
    every = [sheet for own in sheets.values() for sheet in own]
    with xlsxwriter.Workbook(buffer, {"constant_memory": True}) as book:
        writer = _Writer(book)
        writer.contents(sheets, contents.warning)
        for k, sheet in enumerate(every):
            writer.table(sheet, monitor.part(k / len(every), (k + 1) / len(every)))
    return buffer.getvalue()


def _sheets(contents: Contents, part: Part) -> Iterator[Sheet]:
    """Numbered, so no two have one name. A table too long for a sheet runs on to the next."""
    analysis, number = contents.project.areas, 0
    for table in part.tables.values():
        warnings, frame = [contents.warning] * part.synthetic, table.frame
        if analysis and part is contents.areas:
            roles = analysis.dataset.roles
            named = [c for c in frame if is_code_header(str(c)) and c not in roles.needed_columns]
            raw = table.name in ("data", "boundaries_without_row")
            frame = codes_as_text(frame, [roles.key, *named] if raw else ["Key"])
            if analysis.verdict and table in contents.model_tables:
                warnings.append(analysis.verdict.headline)
        for start in range(0, max(len(frame), 1), SHEET_ROWS):
            number += 1
            name = textwrap.shorten(
                f"{part.title[0]}{number} {table.title}", _LONGEST_NAME, placeholder="…"
            )
            title = f"{table.title} (continued)" if start else table.title
            piece = replace(table, title=title, frame=frame.iloc[start : start + SHEET_ROWS])
            yield Sheet(name, piece, " ".join(warnings))


class _Writer:
    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self.book = book
        self.look = cache(lambda **look: book.add_format({"valign": "top"} | look))

    def contents(self, sheets: dict[Part, list[Sheet]], warning: str) -> None:
        page = self._page("Contents", warning)
        page.hide_gridlines(2)
        page.set_column(0, 0, _NOTE_WIDTH)
        heading = {"bold": True, "font_color": ACCENT}
        lines: list[tuple[str, dict[str, Any]]] = [("Gizi Atlas", heading | {"font_size": 16})]
        lines.append((warning, {"bold": True, "font_color": HIGHLIGHT}))
        links = {}
        for part, own in sheets.items():
            lines.append((f"{part.title}: {part.source}", heading | {"font_size": 13}))
            for question, said in (part.answers | {"Method": [part.method]}).items():
                lines += [(question, heading), *((sentence, {}) for sentence in said), ("", {})]
            lines.append(("Sheets", heading))
            for sheet in own:
                links[len(lines)] = sheet.name
                title = f"{sheet.name.split()[0]} {sheet.table.title}"
                lines.append((title, {"underline": 1, "font_color": "#0563C1"}))
            lines.append(("", {}))
        for row, (text, look) in enumerate(lines):
            form = self.look(text_wrap=True, **look)
            page.set_row(row, _height(text, _NOTE_WIDTH) + look.get("font_size", 0) / 2)
            if row in links:
                page.write_url(row, 0, f"internal:'{links[row]}'!A1", form, text)
            else:
                _write(page, row, 0, text, form)

    def table(self, sheet: Sheet, monitor: Monitor) -> None:
        table, frame = sheet.table, sheet.table.frame
        page = self._page(sheet.name, sheet.warning)
        widths = [_width(name, column) for name, column in frame.items()]
        forms = [self._form(c, w) for (_, c), w in zip(frame.items(), widths, strict=True)]
        for column, width in enumerate(widths):
            page.set_column(column, column, width)
        _write(page, 0, 0, table.title, self.look(bold=True, font_size=14, font_color=ACCENT))
        _write(page, 1, 0, sheet.warning, self.look(bold=True, font_color=HIGHLIGHT))
        if table.note:
            reach = np.cumsum([*widths, *[9] * _NOTE_WIDTH])
            last = int(np.searchsorted(reach, _NOTE_WIDTH))
            form = self.look(text_wrap=True, font_color=BORDER)
            page.set_row(2, _height(table.note, _NOTE_WIDTH))
            page.merge_range(2, 0, 2, last, "", form)
            _write(page, 2, 0, table.note, form)
        header = {"bold": True, "text_wrap": True, "font_color": "white", "bg_color": ACCENT}
        heights = (_height(str(name), w - 5) for name, w in zip(frame, widths, strict=True))
        page.set_row(HEADER_ROW, max(heights))
        for column, (name, dtype) in enumerate(frame.dtypes.items()):
            side = _RIGHT if dtype.kind in "iuf" else _LEFT
            _write(page, HEADER_ROW, column, str(name), self.look(**header, **side))
        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
        for row, values in enumerate(cells):
            if row % _MEASURED_ROWS == 0:
                monitor.report(row / len(frame), f"Writing “{table.title}”.")
            for column, value in enumerate(values):
                _write(page, HEADER_ROW + 1 + row, column, value, forms[column])
        page.freeze_panes(HEADER_ROW + 1, 0)
        page.autofilter(HEADER_ROW, 0, HEADER_ROW + len(frame), len(widths) - 1)
        page.repeat_rows(HEADER_ROW)

    def _page(self, name: str, warning: str) -> Worksheet:
        page = self.book.add_worksheet(name)
        page.set_paper(9)  # A4
        page.set_landscape()
        page.fit_to_pages(1, 0)
        page.set_header(warning and f"&C{warning}")
        page.set_footer("&L&A&R&P")
        return page

    def _form(self, column: pd.Series, width: float) -> Format:
        if column.dtype.kind not in "iuf":
            return self.look(text_wrap=width >= _WIDEST, **_LEFT)
        places = decimals(column)
        return self.look(num_format=f"#,##0.{'0' * places}" if places else "0", **_RIGHT)


def _write(page: Worksheet, row: int, column: int, value: object, form: Format) -> None:
    """Never `Worksheet.write`, which makes formulas and links out of text."""
    if isinstance(value, bool | np.bool_):
        value = "Yes" if value else "No"
    if isinstance(value, int | float | np.number) and math.isfinite(value):
        page.write_number(row, column, value, form)
    elif value is not None and (text := printable(value)):
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML
            page.write_rich_string(row, column, text[0], text[1], text[2:], form)
        else:
            page.write_string(row, column, text, form)


def _width(name: object, column: pd.Series) -> float:
    values = column.dropna()
    if column.dtype.kind in "iuf":
        longest = len(f"{values.abs().max():,.{decimals(column)}f}") + 1 if len(values) else 0
    else:
        longest = max((len(str(value)) for value in values.iloc[:_MEASURED_ROWS]), default=0)
    return min(max(longest + 4, min(len(str(name)), 20) + 6), _WIDEST)


def _height(text: str, width: float) -> float:
    return min(_LINE_POINTS * max(len(textwrap.wrap(text, int(width))), 1), _TALLEST)
