"""What a passage is about: its label, row, column and heading."""

from itertools import islice
from typing import NamedTuple

from pages.elements import HEADINGS, Element, Passage

LONGEST_LABEL = 80  # characters; more is a sentence, not a name for what follows
_FRAME = frozenset({"nav", "header", "footer", "aside"})


class Context(NamedTuple):
    label: str  # the term, row header or short line that introduces it
    row: str  # the whole table row that it is in
    column: str  # the header of its table column
    heading: str


def context_of(passage: Passage) -> Context:
    heading = passage.page.headings[passage.index]
    label = row = column = ""
    holder = next((e for e in _around(passage) if e.tag in ("td", "th", "dd")), None)
    if holder and holder.parent and holder.tag == "dd":
        before = holder.parent.children[: holder.parent.children.index(holder)]
        label = next((term.text for term in reversed(before) if term.tag == "dt"), "")
    elif holder and holder.parent:
        cells = holder.parent.children
        row, column = holder.parent.text, _column_header(holder.parent, cells.index(holder))
        label = next((cell.text for cell in cells if cell is not holder and cell.text), "")
    if passage.index and (line := passage.page.passages[passage.index - 1].text).endswith((":", "：")):
        label = line
    return Context(label if len(label) <= LONGEST_LABEL else "", row, column, heading.text if heading else "")


def in_frame(passage: Passage) -> bool:
    """Whether it is in a menu, header, footer or sidebar, not in the page's own content."""
    return any(element.tag in _FRAME for element in (passage.element, *passage.element.ancestors()))


def is_heading(passage: Passage) -> bool:
    return passage.element.tag in HEADINGS


def _around(passage: Passage) -> list[Element]:
    return [passage.element, *islice(passage.element.ancestors(), 3)]


def _column_header(row: Element, position: int) -> str:
    table = next((element for element in row.ancestors() if element.tag == "table"), row)
    first = next((element for element in table.descendants() if element.tag == "tr"), row)
    if first is row or len(first.children) != len(row.children):
        return ""
    return first.children[position].text
