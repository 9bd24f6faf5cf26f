"""Reads a PDF into an outline, with a section for each page that holds its headings and paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from dataclasses import dataclass
from math import hypot
from threading import Lock

import pypdfium2
from pypdfium2 import raw

from pages.document import LONGEST_TEXT, MOST_PDF_PAGES, Outline, PageError
from pages.message import say
from pages.words import UNSPACED

HEADING_SIZE = 1.15  # times the size of the body text
SAME_SIZE = 0.08  # lines of one paragraph differ in size by less than this share
WIDEST_LEADING = 1.9  # font sizes from one line of a paragraph to the next
WIDEST_INDENT = 3  # font sizes between the starts of two lines of a paragraph
CELL_GAP = 1.5  # font sizes of empty space that part two cells of a row
NARROWEST_PARAGRAPH = 14  # font sizes; shorter lines are an address or a list, even if all are equally long

_ITEM = re.compile(r"[•◦▪■●・*–-]\s|\(?\w{1,2}[.)]\s|[^\W\d][\w -]{0,24}:\s")
_UNSPACED = re.compile(f"[{UNSPACED}、。]")
_BROKEN_WORD = "\x02\ufffe"  # PDFium's marks for a hyphen at the end of a line
_pdfium = Lock()  # the library may not be entered by two threads at once, even for different documents


@dataclass(slots=True)
class _Line:
    cells: list[str]
    left: float
    right: float
    baseline: float
    size: float

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def outline_pdf(body: bytes) -> Outline:
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(body)) as pdf:
            title, sheets = pdf.get_metadata_value("Title"), list(_sheets(pdf))
    except pypdfium2.PdfiumError as error:
        raise PageError(say("it is not a PDF that can be opened ({detail})", detail=str(error).rstrip("."))) from None
    sizes: Counter[float] = Counter()
    for line in (line for lines in sheets for line in lines):
        sizes[line.size] += len(line.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    sections: list[Outline | str] = [
        ("section", {"data-pdf-page": str(number)}, list(_blocks(lines, usual)))
        for number, lines in enumerate(sheets, 1)
    ]
    return "html", {}, [("head", {}, [("title", {}, [title])]), ("body", {}, sections)]


def _sheets(pdf: pypdfium2.PdfDocument) -> Iterator[list[_Line]]:
    if len(pdf) > MOST_PDF_PAGES:
        raise PageError(say("it has more than {most} pages", most=MOST_PDF_PAGES))
    characters = 0
    for sheet in pdf:
        with closing(sheet), closing(sheet.get_textpage()) as text:
            if (characters := characters + text.count_chars()) > LONGEST_TEXT:
                raise PageError(say("its text is longer than {most} characters", most=format(LONGEST_TEXT, ",")))
            yield _lines(text)


def _lines(sheet: pypdfium2.PdfTextPage) -> list[_Line]:
    # One character for each of PDFium's, so that a position in the text is one on the sheet.
    codes = (raw.FPDFText_GetUnicode(sheet.raw, index) for index in range(sheet.count_chars()))
    text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
    lines = []
    for match in re.finditer(rf"[^\r\n{_BROKEN_WORD}]+[{_BROKEN_WORD}]?", text):
        line, end = None, 0.0
        for word in re.compile(r"\S+").finditer(text, *match.span()):
            left = sheet.get_charbox(word.start(), loose=True)[0]
            if not line:
                lines.append(line := _Line([word[0]], left, left, *_baseline_and_size(sheet, word.start())))
            elif left - end > CELL_GAP * line.size:
                line.cells.append(word[0])
            else:
                line.cells[-1] += f" {word[0]}"
            line.right = end = sheet.get_charbox(word.end() - 1, loose=True)[2]
    return lines


def _baseline_and_size(sheet: pypdfium2.PdfTextPage, index: int) -> tuple[float, float]:
    """Returns a character's baseline and font size. Its box would not do, since that differs from font to font."""
    x, y, matrix = c_double(), c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(sheet.raw, index, x, y)
    raw.FPDFText_GetMatrix(sheet.raw, index, matrix)
    return y.value, round(max(raw.FPDFText_GetFontSize(sheet.raw, index) * hypot(matrix.c, matrix.d), 1), 1)


def _blocks(lines: list[_Line], usual_size: float) -> Iterator[Outline]:
    """Groups a PDF page's lines into headings, paragraphs and tables. A line with several cells is a table row."""
    rows: list[Outline | str] = []
    for paragraph in _paragraphs(lines):
        first = paragraph[0]
        if len(first.cells) > 1:
            rows.append(("tr", {}, [("td", {}, [_join([cell])]) for cell in first.cells]))
            continue
        if rows:
            yield "table", {}, rows
            rows = []
        yield "h2" if first.size > HEADING_SIZE * usual_size else "p", {}, [_join([line.text for line in paragraph])]
    if rows:
        yield "table", {}, rows


def _paragraphs(lines: list[_Line]) -> list[list[_Line]]:
    paragraphs: list[list[_Line]] = []
    for index, line in enumerate(lines):
        if paragraphs and _runs_on(paragraphs[-1][-1], line, lines[max(index - 4, 0) : index + 3]):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _runs_on(last: _Line, line: _Line, around: list[_Line]) -> bool:
    """Says whether a line continues the one just above it, which ended only because the next word did not fit."""
    size = last.size
    if len(last.cells) > 1 or len(line.cells) > 1 or abs(line.size - size) > SAME_SIZE * size:
        return False
    if not 0 < last.baseline - line.baseline < WIDEST_LEADING * size:
        return False
    if last.text[-1] in _BROKEN_WORD:
        return True
    if abs(line.left - last.left) > WIDEST_INDENT * size or _ITEM.match(line.text):
        return False
    margin = max(other.right for other in around if abs(other.left - last.left) <= WIDEST_INDENT * size)
    next_word = 1 if _UNSPACED.match(line.text) else len(line.text.partition(" ")[0]) + 1
    needed = (next_word + 2) * (line.right - line.left) / len(line.text)
    return last.right - last.left > NARROWEST_PARAGRAPH * size and last.right + needed > margin


def _join(lines: list[str]) -> str:
    parts: list[str] = []
    for line in lines:
        if parts and parts[-1][-1] not in _BROKEN_WORD and not _UNSPACED.match(parts[-1][-1]):
            parts.append(" ")
        parts.append(line)
    text = re.sub(f"[{_BROKEN_WORD}]", "", "".join(parts))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # PDFium may give halves of a pair
