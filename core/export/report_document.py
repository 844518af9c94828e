"""A Word document on A4, with styles, numbered captions and page numbers. All text is plain."""

import io
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import docx
import numpy as np
import pandas as pd
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Pt, RGBColor
from docx.text.paragraph import Paragraph

from core.analysis.table import Table
from core.export.cells import decimals
from core.figures.palette import ACCENT, BORDER, HIGHLIGHT, INK
from core.figures.printable import printable

ROWS = 25
_WIDTH, _PICTURE_HEIGHT = 17.0, 19.0  # centimetres
_NARROW = 3.5  # centimetres
_KEPT_WHOLE = 12  # rows of a table that is not split between pages
# Points: size, space before and space after. Then the colour.
_STYLES = {
    "Normal": (10, 0, 6, INK),
    "Title": (22, 0, 4, ACCENT),
    "Subtitle": (11, 0, 10, BORDER),
    "Heading 1": (16, 16, 4, ACCENT),
    "Heading 2": (12, 10, 3, ACCENT),
    "List Bullet": (10, 0, 3, INK),
    "Caption": (10, 10, 3, INK),
    "Header": (9, 0, 0, HIGHLIGHT),
    "Footer": (9, 0, 0, BORDER),
    "Note": (8, 3, 8, BORDER),
    "Table Text": (8, 1.5, 1.5, INK),
    "Table Heading": (8, 2, 2, "#FFFFFF"),
}


class Document:
    def __init__(self, title: str, subtitle: str, warning: str) -> None:
        self._document = document = docx.Document()
        self._counts: Counter[str] = Counter()
        self._set_styles()
        self._table_styles = [document.styles[f"Table {s}"].style_id for s in ("Text", "Heading")]
        facts = document.core_properties
        facts.title, facts.author, facts.comments = printable(title)[:255], "Gizi Atlas", ""
        facts.created = facts.modified = datetime.now(UTC)
        page = document.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
        page.header.paragraphs[0].add_run(warning).bold = True
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        footer.add_run("Page ")
        _field(footer, "PAGE", "1")
        self.text(title, "Title")
        self.text(subtitle, "Subtitle")

    def text(self, text: str, style: str = "Normal") -> Paragraph:
        return self._document.add_paragraph(printable(text), style)

    def heading(self, text: str, level: int = 1) -> None:
        self.text(text, f"Heading {level}")

    def bullets(self, sentences: Iterable[str]) -> None:
        for sentence in filter(None, sentences):
            self.text(sentence, "List Bullet")

    def picture(self, title: str, png: bytes, note: str = "") -> None:
        self._caption("Figure", title)
        paragraph = self.text("")
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        paragraph.paragraph_format.keep_with_next = bool(note)
        shape = paragraph.add_run().add_picture(io.BytesIO(png))
        scale = min(Cm(_WIDTH) / shape.width, Cm(_PICTURE_HEIGHT) / shape.height)
        shape.width, shape.height = Emu(int(shape.width * scale)), Emu(int(shape.height * scale))
        shape._inline.docPr.set("descr", printable(title))
        if note:
            self.text(note, "Note")

    def table(self, table: Table, rows: int = ROWS) -> None:
        """The first `rows`, and a note on the rest."""
        frame, note = table.frame.iloc[:rows], table.note
        if frame.empty:
            return
        if len(table.frame) > rows:
            count = len(table.frame)
            note = f"These are the first {rows} of {count:,} rows; the workbook has all. {note}"
        self._caption("Table", table.title)
        columns = [[printable(name), *_cells(column)] for name, column in frame.items()]
        numeric = [dtype.kind in "iuf" for dtype in frame.dtypes]
        apart: list[str] = []
        above = False
        if (place := _crowded(columns)) is not None:
            apart, above = columns.pop(place), place == 0
            del numeric[place]
        grid = self._document.add_table(0, len(columns), "Light List")
        grid.autofit = False
        for column, width in zip(grid.columns, _widths(columns)[0], strict=True):
            column.width = Cm(width)
        for r, texts in enumerate(zip(*columns, strict=True)):
            lines = [(list(texts), numeric)]
            if r and apart:
                lines.insert(0 if above else 1, ([apart[r]], [False]))
            held = (r < 2 or len(frame) <= _KEPT_WHOLE) if r < len(frame) else bool(note)
            for k, line in enumerate(lines, 1):
                self._row(grid, *line, heading=not r, with_next=held or k < len(lines))
        self.text(note.strip(), "Note")

    def _row(
        self, grid: Any, texts: list[str], numeric: list[bool], heading: bool, with_next: bool
    ) -> None:
        """A single text spans the whole table."""
        row = grid.add_row()
        marks = ["w:cantSplit"] + ["w:tblHeader"] * heading
        row._tr.get_or_add_trPr().extend(map(OxmlElement, marks))
        cells = row.cells
        if len(texts) < len(cells):
            cells = [cells[0].merge(cells[-1])]
        for cell, text, right in zip(cells, texts, numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = self._table_styles[heading]
            paragraph.add_run(text).italic = len(cells) < len(grid.columns) or None
            paragraph.paragraph_format.keep_with_next = with_next
            if right:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT

    def content(self) -> bytes:
        buffer = io.BytesIO()
        self._document.save(buffer)
        return buffer.getvalue()

    def _caption(self, kind: str, title: str) -> None:
        self._counts[kind] += 1
        paragraph = self.text(f"{kind} ", "Caption")
        _field(paragraph, f"SEQ {kind} \\* ARABIC", str(self._counts[kind]))
        paragraph.add_run(f". {printable(title)}")

    def _set_styles(self) -> None:
        styles: Any = self._document.styles
        for name, (size, before, after, colour) in _STYLES.items():
            if name not in styles:
                styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
            style, layout = styles[name], styles[name].paragraph_format
            # The template's theme fonts would outrank a font's name.
            for unwanted in style.element.xpath(".//w:rFonts | .//w:pBdr | .//w:contextualSpacing"):
                unwanted.getparent().remove(unwanted)
            style.font.name, style.font.size, style.font.italic = "Arial", Pt(size), False
            style.font.color.rgb = RGBColor.from_string(colour[1:])
            layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1
        styles["Caption"].paragraph_format.keep_with_next = True
        grid = styles["Light List"].element
        for bold in grid.xpath("w:tblStylePr[@w:type='firstCol']"):
            grid.remove(bold)
        for shade in grid.xpath(".//w:shd"):
            shade.attrib.pop(qn("w:themeFill"), None)
            shade.set(qn("w:fill"), ACCENT[1:])
        for border in grid.xpath(".//w:tblBorders/* | .//w:tcBorders/*"):
            border.attrib.pop(qn("w:themeColor"), None)
            border.attrib.update({qn("w:color"): "C8CED2", qn("w:sz"): "4"})
        for margin in grid.xpath(".//w:tblCellMar/w:left | .//w:tblCellMar/w:right"):
            margin.set(qn("w:w"), "70")


def _field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    field = OxmlElement("w:fldSimple", {qn("w:instr"): instruction})
    field.append(paragraph.add_run(shown)._r)
    paragraph._p.append(field)


def _cells(column: pd.Series) -> list[str]:
    if column.dtype.kind not in "iuf":
        return ["–" if pd.isna(value) else printable(value) for value in column]
    places = decimals(column)

    def number(value: float) -> str:
        if column.name in ("p", "p-value") and value < 0.001:
            return "< 0.001"
        shown = f"{value:z,.{places if abs(value) < 100_000 else 0}f}"
        if column.name in ("90% from", "90% to") and value and not round(value, places):
            return f"{value:.1g}"  # An interval that excludes zero must not seem to reach it.
        lost = column.name == "Coefficient" and 0 < abs(value) < 100 * 10.0**-places
        return f"{value:.3g}" if lost else shown

    return ["–" if pd.isna(value) else number(value) for value in column]


def _crowded(columns: list[list[str]]) -> int | None:
    """The column of text that would be a few words wide, and is better given lines of its own."""
    widths, needed = _widths(columns)
    worst = int(np.argmax(needed / widths))
    return worst if needed[worst] > 3 * widths[worst] and widths[worst] < _NARROW else None


def _widths(columns: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """In centimetres, what each column gets and what it needs to stay on one line.

    Each has room for its longest word, and the rest goes to the longest texts.
    """
    words = [max(map(len, " ".join(column).split()), default=1) for column in columns]
    least = 0.175 * np.minimum(words, 22) + 0.4
    whole = np.array([0.15 * min(max(map(len, column[1:])), 90) + 0.35 for column in columns])
    wish = np.maximum(whole - least, 0.05)
    if least.sum() >= _WIDTH:
        return least * _WIDTH / least.sum(), whole
    widths = least + wish * min(1, (_WIDTH - least.sum()) / wish.sum())
    return widths + (_WIDTH - widths.sum()) / len(widths), whole
