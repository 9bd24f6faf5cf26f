"""Holds the tables of a source, packs them for storage, and lays them out as a page."""

import json
from collections.abc import Iterator
from typing import NamedTuple, Self

from pages.document import Outline

LONGEST_NAME = 60  # characters of a row's name or a header, where they say which cell is meant


class SheetRow(NamedTuple):
    number: int  # as the spreadsheet program counts
    group: str  # the last line above it that stands alone, such as "Evening classes"
    cells: list[str]


class SheetTable(NamedTuple):
    """Rows under one header. A sheet usually holds one table."""

    sheet: str  # empty in a file that has no sheets
    title: str  # what stands above the header
    headers: list[str]
    naming: list[int]  # the columns that say what a row is about
    checked: list[int]  # the columns whose values are compared with pages
    rows: list[SheetRow]

    def name_of(self, row: SheetRow) -> str:
        return " · ".join(dict.fromkeys(filter(None, (row.cells[column] for column in self.naming))))


class Workbook(NamedTuple):
    name: str  # the name of the source
    language: str
    tables: list[SheetTable]

    def pack(self) -> bytes:
        """Writes the workbook as JSON, whose order of fields is part of the database format."""
        return json.dumps(self, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        name, language, tables = json.loads(packed)
        return cls(
            name, language, [SheetTable._make((*about, [*map(SheetRow._make, rows)])) for *about, rows in tables]
        )


def column_letters(column: int) -> str:
    """Names a column as spreadsheet programs do. The first is 0."""
    rest, last = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)


def reference(sheet: str, number: int, column: int) -> str:
    """Names a cell as a formula would, such as `Fees!C5`."""
    return f"{sheet}{'!' * bool(sheet)}{column_letters(column)}{number}"


def cell_title(source: str, cell: str, row: str, header: str) -> str:
    """Says where a cell is, in a form that needs no translation: `fees, Tuition!C5 (Nursing, Year 1)`."""
    about = ", ".join(text[:LONGEST_NAME] for text in (row, header) if text)
    return f"{source}, {cell} ({about})" if about else f"{source}, {cell}"


def outline_workbook(packed: bytes) -> Outline:
    """Lays out each table with the attributes by which a selector can name a sheet, row and column."""
    name, language, tables = Workbook.unpack(packed)
    body: list[Outline | str] = [part for table in tables for part in _outline_table(table)]
    return "html", {"lang": language}, [("head", {}, [("title", {}, [name])]), ("body", {}, body)]


def _outline_table(table: SheetTable) -> Iterator[Outline]:
    yield "h2", {}, [table.title or table.sheet]
    rows: list[Outline | str] = [("tr", {}, [("th", {}, [header]) for header in table.headers])]
    columns = [{"data-column": header} for header in table.headers]
    for row in table.rows:
        cells: list[Outline | str] = [("td", column, [text]) for column, text in zip(columns, row.cells, strict=True)]
        rows.append(("tr", {"data-row": table.name_of(row), "data-number": str(row.number)}, cells))
    yield "table", {"data-sheet": table.sheet}, rows
