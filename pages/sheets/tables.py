"""Finds the tables in a file's grids as a reader would: the title, the header, and the columns that name a row."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from itertools import takewhile, zip_longest

from pages.context import LONGEST_BARE
from pages.document import PageError
from pages.message import say
from pages.sheets.formats import SAMPLE_ROWS, Grid, SheetSettings, check_size, read_grids
from pages.sheets.workbook import SheetRow, SheetTable, Workbook, reference
from pages.terms import meanings_of, terms_of
from pages.values import Value, ValueKind
from pages.vocabulary import PRICE
from pages.words import fold

HEADER_REACH = 20  # rows with text, among which the header is looked for
MOST_WORDS_BESIDE = 4  # in a cell that states a value, as in "£30 per hour, from May"; with more it is a remark

_MAY_BE_AMBIGUOUS = re.compile(r"\d[.,]\d{3}(?!\d)|(?<![\d./-])\d\d?[./-]\d\d?[./-]\d")
_ODD_NUMBER = re.compile(r"[1-9]\d{0,2} \d{3}(?:[.,]\d\d?)?|\d(?:[.,]\d+)?(?P<exponent>[eE][-+]\d\d)")
_DAY_NUMBER = re.compile(r"[45]\d{4}")  # as Excel counts the days from 2009 to 2064
_CODE = re.compile(r"[^\s\d]*+\d\S*+|[A-Z_-]+( \d+)?")
_REMARKS = re.compile(
    r"(?:note|remark|comment|description|remarque)s?|(?:be|an)merkung(?:en)?|obs\.?|observa\w+|備考|摘要|备注"
)
_DATE_HEADERS = "date deadline start begin end open when beginn 開始 終了"
_NAME_HEADERS = re.compile(  # these name a row wherever they stand, as in JSON with sorted keys
    r"(?:\w+ )?(?:name|title|item|course|class|programm?e?|service|product|event)|kurs|titel|nom|名称|項目|\w{1,4}名"
)
_TOTAL = re.compile(r"(?:grand |sub-?)?total:?|sum(?:me)?|gesamt|合計|小計")
_UNIT = re.compile(r"[(\[（]\D{1,12}[)\]）]|[^\w\s]|[A-Z]{3}|[a-z]{1,3}|円")
_DAY_ZERO = date(1899, 12, 30)
_DATE_IN_DIGITS = re.compile(r"(?<![\d./-])(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?!\d)")

_Line = tuple[int, list[str]]  # a row's number and its cells


def read_workbook(name: str, body: bytes, settings: SheetSettings) -> tuple[Workbook, bool]:
    """Reads a file's tables, and says whether it may be cut short. Raises PageError if it is empty or ambiguous."""
    grids = read_grids(body, settings)
    check_size(sum(len(grid.rows) * max(map(len, grid.rows), default=0) for grid in grids))
    tables = [table for grid in grids for table in _tables(grid, settings) if table.rows]
    if not tables:
        raise PageError(say("it has no row with a name and a value"))
    headers = dict.fromkeys(header for table in tables for header in table.headers if header)
    for column in settings.columns:
        if fold(column) not in map(fold, headers):
            known = ", ".join(headers)
            raise PageError(say("it has no column “{name}”; set columns to some of: {known}", name=column, known=known))
    for table in tables:
        for at in table.checked:
            _spell_day_numbers(table, at)
            _settle_readings(table, at, settings.language)
    return Workbook(name, settings.language, tables), any(grid.may_be_cut for grid in grids)


def values_in_cell(text: str, language: str) -> tuple[Value, ...]:
    """Gives the values that a cell states. A remark states none, and nor does a name such as "Year 2" or "CS101"."""
    terms = terms_of(text, language)
    values = tuple(term.value for term in terms if term.value)
    if not values or len(terms) - len(values) > MOST_WORDS_BESIDE:
        return ()
    if values[0].kind is ValueKind.NUMBER and not terms[0].value:
        return ()
    if values[0].kind is ValueKind.WEEKDAY:  # "Mondays 9-12" states the hours
        hours = tuple(value for value in values if value.kind is ValueKind.TIME)
        return hours or (values if len(values) == len(terms) else ())
    return tuple(value for value in values if value.kind is values[0].kind or value.kind is ValueKind.TIME)


def _is_value(text: str, language: str) -> bool:
    """Says whether a cell looks like a value and nothing else. Years and weekdays also serve as names and headers."""
    values = values_in_cell(text, language)
    if not values or values[0].kind is ValueKind.WEEKDAY or values[0].is_year or not re.search(r"[\d@]", text):
        return False
    if values[0].kind is ValueKind.NUMBER:  # "12 places" is one, and "2 year course" and "8U" are names
        return not re.search(r"\d[A-Z]\b|\d\W?[^\W\d]+\W+[^\W\d]|\d[ºª°]", text)
    return values[0].start <= len("from ")


def _tables(grid: Grid, settings: SheetSettings) -> Iterator[SheetTable]:
    width = max(map(len, grid.rows), default=0)
    numbered = enumerate(grid.rows, grid.first_number)
    lines = [(number, [*map(_plain_number, row), *[""] * (width - len(row))]) for number, row in numbered if any(row)]
    named = 0 if grid.first_number == 0 else settings.header_row
    while lines:
        title, headers, start = _head(lines, settings.language, named)
        end = len(lines) if named is not None else _end_of_table(lines, start, headers, settings.language)
        if grid.is_delimited and any(headers):
            _check_widths(grid, lines[start - 1][0], lines[start:end])
        yield _table(grid.sheet, title, headers, lines[start:end], settings)
        lines = lines[end:]


def _plain_number(text: str) -> str:
    """Respells the numbers that a page's reader would take for two: `11 400` and `1.14E+04`."""
    if not (found := _ODD_NUMBER.fullmatch(text)):
        return text
    return f"{Decimal(text.replace(',', '.')).normalize():f}" if found["exponent"] else text.replace(" ", "")


def _filled(cells: list[str]) -> int:
    """Counts a row's distinct texts, since a merged cell has its text in each of its columns."""
    return len(set(cells) - {""})


def _may_be_header(cells: list[str], language: str) -> bool:
    return _filled(cells) > 1 and not any(_is_value(text, language) for text in cells)


def _head(lines: list[_Line], language: str, named: int | None) -> tuple[str, list[str], int]:
    """Gives a table's title and headers, and the position of its first row. It may have neither."""
    at = _header_at(lines, language) if named is None else _named_header(lines, named)
    if at is None:
        return "", [""] * len(lines[0][1]), 0
    headers, top = lines[at][1], at
    if at and lines[at - 1][0] == lines[at][0] - 1 and _spans_columns(upper := lines[at - 1][1], headers):
        top, groups = at - 1, upper[:1]
        for text in upper[1:]:  # a merged cell leaves its other columns empty in CSV and ODS
            groups.append(text or (groups[-1] if len(groups) > 1 else ""))
        headers = [" ".join(dict.fromkeys(filter(None, pair))) for pair in zip(groups, headers, strict=True)]
    if (below := lines[at + 1 : at + 2]) and all(_UNIT.fullmatch(text) for text in below[0][1] if text):
        units = (
            text and f" ({text.strip('()[]（）')})" for text in below[0][1]
        )  # a row of units belongs to the header
        headers, at = [header + unit for header, unit in zip(headers, units, strict=True)], at + 1
    return next((text for _, cells in lines[:top] for text in cells if text), ""), headers, at + 1


def _named_header(lines: list[_Line], number: int) -> int:
    for at, line in enumerate(lines):
        if line[0] == number:
            return at
    raise PageError(say("row {number}, which header_row names, is empty", number=number))


def _header_at(lines: list[_Line], language: str) -> int | None:
    """Finds the first row of words that is about as full as the rows below it, or the lower of two such rows."""
    usual = sorted(_filled(cells) for _, cells in lines[:SAMPLE_ROWS])[min(len(lines), SAMPLE_ROWS) // 2]
    for at, (number, cells) in enumerate(lines[:HEADER_REACH]):
        next_number, below = lines[min(at + 1, len(lines) - 1)]
        if not _may_be_header(cells, language):
            if _filled(cells) >= max(usual, 2) and next_number == number + 1:
                break  # the rows have begun; a line such as "Updated: 5 May" is shorter, or stands apart
        elif (
            below is cells
            or not _may_be_header(below, language)
            or not (_spans_columns(cells, below) or _filled(cells) < min(usual, _filled(below)))
        ):
            return at
    return None


def _spans_columns(upper: list[str], lower: list[str]) -> bool:
    """Says whether a row groups the headers below it, as "Members" may stand over "Early" and "Late"."""
    shares_corner = not upper[0] or lower[0] in ("", upper[0])
    return shares_corner and any(upper[1:]) and _filled(upper) < sum(map(any, zip(upper, lower, strict=True)))


def _end_of_table(lines: list[_Line], start: int, headers: list[str], language: str) -> int:
    """Finds where another table begins: after an empty row, with a header of its own and perhaps a title."""
    for at in range(start + 1, len(lines) - 1):
        (number, cells), above = lines[at], lines[at - 1]
        top = at - (_filled(above[1]) == 1)
        stands_apart = top > start and number - lines[top - 1][0] > at - top + 1
        # In a table of two columns, a row such as "Venue, Town Hall" looks like a header.
        is_full = stands_apart and (_filled(cells) > 2 or cells[0] == headers[0] or top < at)
        if is_full and _may_be_header(cells, language) and not _may_be_header(lines[at + 1][1], language):
            return top
    return len(lines)


def _check_widths(grid: Grid, header: int, lines: list[_Line]) -> None:
    width = len(grid.rows[header - 1])
    for number, cells in lines:
        if any(cells[width:]):
            raise PageError(
                say(
                    "row {number} is wider than the header in row {header}; quote its commas, or set header_row",
                    number=number,
                    header=header,
                )
            )


def _table(sheet: str, title: str, headers: list[str], lines: list[_Line], settings: SheetSettings) -> SheetTable:
    sample = [cells for _, cells in lines[:SAMPLE_ROWS] if _filled(cells) > 1]
    columns = [[text for text in column if text] for column in zip_longest(*sample)]
    used = [at for at, texts in enumerate(columns) if texts]
    valued = {at for at in used if 3 * sum(_is_value(t, settings.language) for t in columns[at]) > len(columns[at])}
    # The first run of columns with words names a row. Before it may stand a running number, or a date.
    first = next((at for at in used if at not in valued), used[0] if used else 0)
    naming = [first, *takewhile(lambda at: at not in valued, (at for at in used if at > first))]
    naming = naming[:-1] if len(naming) > 1 and not valued else naming
    remarks = [at for at in used if at != first and _holds_remarks(headers[at], columns[at])]
    naming = [at for at in naming if at not in remarks]
    titled = next((at for at in used if at not in valued and _NAME_HEADERS.fullmatch(fold(headers[at]))), first)
    naming = _fewest_naming(naming, titled, lines) if titled in naming else [titled]
    passed_over = remarks + [at for at in used if at < first and all(map(str.isdecimal, columns[at]))]
    wanted = set(map(fold, settings.columns))
    checked = [
        at
        for at in range(len(headers))
        if at not in naming and (fold(headers[at]) in wanted if wanted else at not in passed_over)
    ]
    return SheetTable(sheet, title, headers, naming, checked, list(_rows(lines, naming)))


def _fewest_naming(columns: list[int], needed: int, lines: list[_Line]) -> list[int]:
    """Keeps as many leading columns of words as tell the rows apart. The others, such as a tutor, state facts."""
    if len(columns) == 1:
        return columns
    rows = [cells for _, cells in lines if _filled(cells) > 1]
    codes = [at for at in columns if all(_CODE.fullmatch(cells[at]) for cells in rows[:SAMPLE_ROWS])]
    alone = [at for at in columns if at == needed or (at < needed and at in codes)]
    for choice in (alone, *(columns[:count] for count in range(columns.index(needed) + 1, len(columns)))):
        names = {tuple(cells[at] for at in choice) for cells in rows if cells[choice[-1]]}
        if len(names) == len(rows) > 1 and choice[-1] not in codes:  # pages seldom go by a code alone
            return choice
    return columns


def _holds_remarks(header: str, texts: list[str]) -> bool:
    """Says whether a column describes its rows, by a header such as "Notes" or by the length of its texts."""
    return bool(_REMARKS.fullmatch(fold(header))) or sum(map(len, texts)) > LONGEST_BARE * len(texts)


def _rows(lines: list[_Line], naming: list[int]) -> Iterator[SheetRow]:
    """Yields the rows that have a name and more. A name that is left out is the one above, as in a merged cell."""
    group, above = "", None
    for number, cells in lines:
        if _filled(cells) == 1:
            group, above = next(filter(None, cells)), None
            continue
        if above and any(cells[at] for at in naming):
            for at in takewhile(lambda at: not cells[at], naming):  # noqa: B023
                cells[at] = above[at]
        if (name := "".join(cells[at] for at in naming)) and not _TOTAL.fullmatch(fold(name)):
            yield SheetRow(number, group, above := cells)


def _spell_day_numbers(table: SheetTable, column: int) -> None:
    """Makes dates of a column that has lost its date format, if its header says that it holds dates."""
    meant, rows = meanings_of(table.headers[column]), [row for row in table.rows if row.cells[column]]
    is_dated = PRICE not in meant and not meant.isdisjoint(meanings_of(_DATE_HEADERS))
    if is_dated and all(_DAY_NUMBER.fullmatch(row.cells[column]) for row in rows):
        for row in rows:
            row.cells[column] = str(_DAY_ZERO + timedelta(int(row.cells[column])))


def _settle_readings(table: SheetTable, column: int, language: str) -> None:
    """Spells out the dates whose order the rest of their column shows. Raises PageError if a cell stays ambiguous."""
    rows = [row for row in table.rows if _MAY_BE_AMBIGUOUS.search(row.cells[column])]
    dates = [found for row in rows for found in _DATE_IN_DIGITS.finditer(row.cells[column])]
    day_first, month_first = (any(int(found[part]) > 12 for found in dates) for part in (1, 2))
    for row in rows:
        for value in reversed(values_in_cell(row.cells[column], language)):
            text = row.cells[column]
            if value.ambiguous and day_first != month_first and (found := _DATE_IN_DIGITS.fullmatch(value.text)):
                day, month = map(int, found.group(1, 2) if day_first else found.group(2, 1))
                row.cells[column] = f"{text[: value.start]}{value.year}-{month:02}-{day:02}{text[value.end :]}"
            elif value.ambiguous:
                raise PageError(
                    say(
                        "“{text}” in {cell} can be read in two ways; set language, such as en-GB, en-US or de",
                        text=value.text,
                        cell=reference(table.sheet, row.number, column),
                    )
                )
