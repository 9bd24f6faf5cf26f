"""Reads CSV, XLSX, ODS and JSON files into grids of text, in which each value is spelt so that it has one reading."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from io import BytesIO, StringIO
from itertools import islice, product
from typing import Any, NamedTuple
from zipfile import ZipFile

import openpyxl
from lxml import etree
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from w3lib.encoding import read_bom

from pages.document import MOST_CELLS, PageError
from pages.message import say
from pages.office import unzipped_names
from pages.values.scan import conventions_of
from pages.values.units import CURRENCY_CODES

SAMPLE_ROWS = 200  # rows that are enough to tell how a file is laid out

_DELIMITERS = "\t;,|"  # where two fit as well, the first is meant: commas also stand within numbers
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # opens an XLS file, and an XLSX file that has a password
_JAPANESE = re.compile(rb"[\x80-\xff]{3}")  # Western text hardly ever has three such bytes in a row
_CURRENCY = re.compile(r'\[\$([^\]-]+)|"\s*([A-Z]{3}|円|kr\.?|zł|R\$)\s*"|(?<!\[)([$£€¥￥₹₩])')
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{each}:1.0}}" for each in ("table", "office"))
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


class SheetSettings(NamedTuple):
    """The keys of a `[[source]]` that settle what a file leaves open."""

    language: str = ""
    encoding: str = ""
    sheets: tuple[str, ...] = ()
    header_row: int | None = None
    columns: tuple[str, ...] = ()


class Grid(NamedTuple):
    sheet: str
    rows: list[list[str]]
    first_number: int = 1
    is_delimited: bool = False  # it is CSV, in which a stray delimiter shifts the cells after it
    may_be_cut: bool = False  # nothing marks its end, not even a line break


def read_grids(body: bytes, settings: SheetSettings) -> list[Grid]:
    """Reads a file's grids, telling its format from its content. Raises PageError if it cannot be read."""
    if body.startswith(_OLD_OFFICE):
        raise PageError(say("it has a password or is in the old XLS format; save it as XLSX, with no password"))
    if body.startswith(b"PK\3\4"):
        return _read_workbook(body, settings)
    text = _decode(body, settings.encoding)
    if re.match(r"\s*<[!?a-zA-Z]", text) or text.startswith("%PDF-") or "\0" in text:
        raise PageError(say("it is not CSV, XLSX, ODS or JSON; an online sheet has to be published in one of these"))
    if re.match(r'\s*(?:\{|\[\s*(?:[\[{"\]]|$))', text):
        return _read_json(text, conventions_of(settings.language).decimal)
    return [_read_csv(text)]


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise PageError(say("it has more than {most} cells", most=format(MOST_CELLS, ",")))


def _decode(body: bytes, named: str) -> str:
    if encoding := read_bom(body)[0] or named:
        choices = [encoding]
    else:
        choices = ["utf-8", "cp932" if _JAPANESE.search(body) else "cp1252"]
    for choice in choices:
        with suppress(UnicodeError):
            return body.decode(choice).removeprefix("\ufeff")
    raise PageError(say("it is not text in {encodings}; set encoding", encodings=" / ".join(choices)))


def _read_csv(text: str) -> Grid:
    if named := re.match(r"sep=(.)\r?\n", text):  # Excel's own hint, which it does not count as a row
        delimiter, text = named[1], text[named.end() :]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _fit(text, each))
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [[" ".join(cell.split()) for cell in row] for row in reader]
    except csv.Error as error:
        raise PageError(
            say("line {line} is not valid CSV ({detail})", line=reader.line_num, detail=str(error))
        ) from None
    return Grid("", rows, is_delimited=True, may_be_cut=not text.endswith(("\n", "\r")))


def _fit(text: str, delimiter: str) -> int:
    """Counts the rows that a delimiter cuts into equally many cells."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for row in islice(csv.reader(StringIO(text, newline=""), delimiter=delimiter), SAMPLE_ROWS):
            widths[len(row)] += len(row) > 1
    return max(widths.values(), default=0)


def _read_workbook(body: bytes, settings: SheetSettings) -> list[Grid]:
    is_excel, decimal = "xl/workbook.xml" in unzipped_names(body), conventions_of(settings.language).decimal
    try:
        with CalamineWorkbook.from_filelike(BytesIO(body)) as workbook:
            names = _chosen_sheets(workbook, settings.sheets)
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=is_excel) for name in names]
    except CalamineError as error:
        raise PageError(say("it is not a spreadsheet that can be opened ({detail})", detail=str(error))) from None
    check_size(sum((sheet.end[0] + 1) * (sheet.end[1] + 1) for sheet in sheets if sheet.end))
    units = _excel_units(body, names) if is_excel else _open_document_units(body)
    return [_grid(sheet, units, decimal, is_excel) for sheet in sheets if sheet.start]


def _chosen_sheets(workbook: CalamineWorkbook, named: tuple[str, ...]) -> list[str]:
    """Gives the sheets that the config names, or else all that are not hidden."""
    for name in named:
        if name not in workbook.sheet_names:
            known = ", ".join(workbook.sheet_names)
            raise PageError(say("it has no sheet “{name}”; set sheets to some of: {known}", name=name, known=known))
    shown = (each for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible)
    return list(named) or [each.name for each in shown if each.typ == SheetTypeEnum.WorkSheet]


def _excel_units(body: bytes, sheets: list[str]) -> dict[tuple[str, int, int], str]:
    """Finds the currency or per cent sign that each cell's format shows, which calamine does not tell."""
    found = {}
    try:
        workbook = openpyxl.load_workbook(BytesIO(body), read_only=True, data_only=True)
        for name in sheets:
            workbook[name].reset_dimensions()  # some programs state them wrongly
            for cell in (cell for row in workbook[name].iter_rows() for cell in row):
                if cell.data_type == "n" and cell.value is not None and (unit := _unit_of(cell.number_format)):
                    found[name, cell.row - 1, cell.column - 1] = unit
    except Exception as error:  # openpyxl lets the errors of its zip and XML readers through
        raise PageError(say("it is not a spreadsheet that can be opened ({detail})", detail=str(error))) from error
    return found


def _open_document_units(body: bytes) -> dict[tuple[str, int, int], str]:
    """Finds the same in an ODS file, in which each cell names its type and currency, and may stand for many."""
    found, row = dict[tuple[str, int, int], str](), Counter[str]()
    with ZipFile(BytesIO(body)) as archive, suppress(KeyError, ValueError, etree.XMLSyntaxError):  # calamine reads more
        for _, line in etree.iterparse(archive.open("content.xml"), tag=f"{_TABLE}table-row", resolve_entities=False):
            sheet = next(line.iterancestors(f"{_TABLE}table"), line).get(f"{_TABLE}name", "")
            height, column = int(line.get(f"{_TABLE}number-rows-repeated", 1)), 0
            for cell in line:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if unit := "%" if cell.get(f"{_OFFICE}value-type") == "percentage" else cell.get(f"{_OFFICE}currency"):
                    check_size(len(found) + width * height)
                    spots = product(range(row[sheet], row[sheet] + height), range(column, column + width))
                    found |= {(sheet, *spot): unit for spot in spots}
                column += width
            row[sheet] += height
            line.clear()
    return found


@lru_cache(maxsize=256)
def _unit_of(number_format: str) -> str:
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        return "%"
    found = _CURRENCY.search(number_format)
    sign = found[found.lastindex or 0].strip() if found else ""
    is_other_word = sign.isascii() and sign.isupper() and sign.isalpha() and sign not in CURRENCY_CODES
    # Excel stores the built-in currency format with a bare dollar sign, and shows it in the machine's own currency.
    return "" if is_other_word or (sign == "$" and ("_)" in number_format and "[$" not in number_format)) else sign


def _grid(sheet: CalamineSheet, units: dict[tuple[str, int, int], str], decimal: str, has_merges: bool) -> Grid:
    rows = [
        [_spelt(value, decimal, units.get((sheet.name, row, column), "")) for column, value in enumerate(values)]
        for row, values in enumerate(sheet.to_python(skip_empty_area=False))
    ]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merges else ():
        for cells in rows[top : bottom + 1]:
            cells[left : right + 1] = rows[top][left : left + 1] * len(cells[left : right + 1])
    return Grid(sheet.name, rows)


def _spelt(value: object, decimal: str, unit: str = "") -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            digits = f"{value * 100 if unit == '%' else value:.6f}".rstrip("0").removesuffix(".")
            # With three decimals, the mark could be taken for one between thousands.
            digits = re.sub(r"\.\d{3}$", r"\g<0>0", digits).replace(".", decimal or ".")
            return f"{unit}{digits}" if unit in "$£€¥￥₹₩" else f"{digits}{' ' * (unit != '%')}{unit}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        case date():
            return value.isoformat()
        case time():
            return f"{value:%H:%M}"
        case timedelta():
            return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return " ".join(str(value).split())


def _read_json(text: str, decimal: str) -> list[Grid]:
    try:
        return list(_json_grids("", json.loads(text), decimal))
    except (ValueError, OverflowError, RecursionError) as error:
        raise PageError(say("it is not valid JSON ({detail})", detail=str(error))) from None


def _json_grids(name: str, data: Any, decimal: str) -> Iterator[Grid]:
    """Yields the grids in JSON. A list is a table, and so is an object, with a row a key, unless it holds tables."""
    if isinstance(data, list) and all(isinstance(row, list) for row in data):
        yield Grid(name, [[_spelt(value, decimal) for value in row] for row in data])
    elif isinstance(data, list):
        records = [dict(_fields("", record, decimal)) for record in data]
        headers = list({header: None for record in records for header in record})
        check_size(len(headers) * len(records))
        yield Grid(name, [headers, *([record.get(header, "") for header in headers] for record in records)], 0)
    elif tables := {key: value for key, value in data.items() if _holds_table(value)}:
        for key, table in tables.items():
            yield from _json_grids(key, table, decimal)
        if rest := {key: value for key, value in data.items() if key not in tables}:
            yield from _json_grids(name, rest, decimal)
    else:
        rows = ((key, value if isinstance(value, dict) else {"value": value}) for key, value in data.items())
        yield from _json_grids(name, [{"key": _WORD_BREAK.sub(" ", key), **fields} for key, fields in rows], decimal)


def _holds_table(data: object) -> bool:
    if isinstance(data, dict):
        return any(map(_holds_table, data.values()))
    return isinstance(data, list) and any(isinstance(item, dict | list) for item in data)


def _fields(header: str, data: object, decimal: str) -> Iterator[tuple[str, str]]:
    """Flattens a record. The header of a nested value is all the keys that lead to it."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _fields(f"{header} {_WORD_BREAK.sub(' ', key)}".strip(), value, decimal)
    elif isinstance(data, list):
        yield header, "; ".join(text for item in data for _, text in _fields("", item, decimal))
    else:
        yield header, _spelt(data, decimal)
