"""What calamine does not tell of a sheet: its extent before it is loaded, and how it is shown."""

import io
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from core.data.grid import Block, check_size

MAX_SHEET_CELLS = 25_000_000

_BUILT_IN_PERCENT = {"9": "0%", "10": "0.00%"}
_PEEK_BYTES = 2**22


@dataclass
class Markup:
    """Rows and columns count from 0. `percent` holds the cells that show 0.215 as 21.5%."""

    name: str
    height: int = 0
    width: int = 0
    percent: list[Block] = field(default_factory=list)
    merged: list[Block] = field(default_factory=list)

    def reach(self, height: int, width: int) -> None:
        """One stray cell far away makes a small file take all the memory when it is loaded."""
        if height > self.height or width > self.width:
            self.height, self.width = max(height, self.height), max(width, self.width)
            check_size(self.height, self.width, self.name, MAX_SHEET_CELLS)


def _is_percent(number_format: str) -> bool:
    """A quoted or escaped % is only a letter, and does not scale the number."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", number_format)


@cache
def _local(tag: str) -> str:
    return tag.rpartition(":")[2]


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**i for i, letter in enumerate(letters.upper()[::-1])) - 1


def _position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column(letters)


class Xlsx:
    def __init__(self, archive: ZipFile, name: str) -> None:
        self.archive, self.name = archive, name
        self.members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}
        targets = {
            link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:].lower()
            for link in self._find("xl/_rels/workbook.xml.rels", "{*}Relationship")
        }
        self.parts = {
            sheet.attrib["name"]: self.members[targets[link]]
            for sheet in self._find("xl/workbook.xml", "{*}sheets/{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and link
        }

    def _find(self, part: str, path: str) -> list[ElementTree.Element]:
        if part not in self.members:
            return []
        return ElementTree.fromstring(self.archive.read(self.members[part])).findall(path)

    def _percent_styles(self) -> set[str]:
        formats = _BUILT_IN_PERCENT | {
            form.get("numFmtId"): form.get("formatCode", "")
            for form in self._find("xl/styles.xml", "{*}numFmts/{*}numFmt")
        }
        styles = enumerate(self._find("xl/styles.xml", "{*}cellXfs/{*}xf"))
        return {
            str(i) for i, style in styles if _is_percent(formats.get(style.get("numFmtId"), ""))
        }

    def is_filled(self, sheet: str) -> bool:
        if sheet not in self.parts:
            return False
        with self.archive.open(self.parts[sheet]) as part:
            start = part.read(_PEEK_BYTES)
        return len(start) == _PEEK_BYTES or bool(re.search(rb"[<:](v|is)[ >]", start))

    def markup(self, sheet: str) -> Markup:
        found, percent = Markup(self.name), self._percent_styles()
        row, column, style = -1, -1, "0"

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal row, column, style
            tag = _local(tag)
            if tag == "c":
                row, column = _position(attributes["r"]) if "r" in attributes else (row, column + 1)
                style = attributes.get("s", "0")
            elif tag in ("v", "is"):
                found.reach(row + 1, column + 1)
                if style in percent:
                    found.percent.append(Block(row, column, row + 1, column + 1))
            elif tag == "row":
                row, column = int(attributes.get("r", row + 2)) - 1, -1
            elif tag == "mergeCell":
                corners = attributes["ref"].split(":")
                bottom, right = _position(corners[-1])
                found.merged.append(Block(*_position(corners[0]), bottom + 1, right + 1))

        parser = expat.ParserCreate()
        parser.StartElementHandler = start
        with self.archive.open(self.parts[sheet]) as part:
            parser.ParseFile(part)
        return found


class _Surveyed:
    """A workbook whose sheets are all loaded at once, and so are all surveyed first."""

    sheets: dict[str, Markup]

    def is_filled(self, sheet: str) -> bool:
        return sheet in self.sheets and self.sheets[sheet].height > 0

    def markup(self, sheet: str) -> Markup:
        return self.sheets[sheet]


class Ods(_Surveyed):
    def __init__(self, archive: ZipFile, name: str) -> None:
        self.sheets = {}
        found, row, below, column = Markup(name), 0, 0, 0

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal found, row, below, column

            def count(what: str) -> int:
                return max(1, int(attributes.get(f"table:number-{what}", 1)))

            if tag == "table:table":
                found = self.sheets[attributes["table:name"]] = Markup(name)
                below = 0
            elif tag == "table:table-row":
                row, below, column = below, below + count("rows-repeated"), 0
            elif tag in ("table:table-cell", "table:covered-table-cell"):
                left, column = column, column + count("columns-repeated")
                if any(attribute.startswith("office:") for attribute in attributes):
                    found.reach(below, column)
                if attributes.get("office:value-type") == "percentage":
                    found.percent.append(Block(row, left, below, column))
                down, across = count("rows-spanned"), count("columns-spanned")
                if down * across > 1:
                    found.merged.append(Block(row, left, row + down, left + across))

        parser = expat.ParserCreate()
        parser.StartElementHandler = start
        with archive.open("content.xml") as part:
            parser.ParseFile(part)
        height = sum(sheet.height for sheet in self.sheets.values())
        if (cells := sum(s.height * s.width for s in self.sheets.values())) > MAX_SHEET_CELLS:
            check_size(height, cells // height + 1, name, MAX_SHEET_CELLS)


class Xls(_Surveyed):
    def __init__(self, content: bytes, name: str) -> None:
        import xlrd

        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        formats = {key: form.format_str or "" for key, form in book.format_map.items()}
        percent = [_is_percent(formats.get(style.format_key, "")) for style in book.xf_list]
        self.sheets = {}
        for sheet in book.sheets():
            found = self.sheets[sheet.name] = Markup(name)
            found.merged = [
                Block(top, left, end, right) for top, end, left, right in sheet.merged_cells
            ]
            for row in range(sheet.nrows):
                for column, cell in enumerate(sheet.row(row)):
                    if cell.value != "":
                        found.reach(row + 1, column + 1)
                        if percent[cell.xf_index]:
                            found.percent.append(Block(row, column, row + 1, column + 1))
