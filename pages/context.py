"""What a passage is about: its label, row, column and heading."""

import re
from bisect import bisect_left
from itertools import islice
from typing import NamedTuple

from pages.elements import HEADINGS, Element, Passage
from pages.spans import upwards

LONGEST_LABEL = 80  # characters; more is a sentence, not a name for what follows
LABEL_REACH = 12  # elements searched for a label, so that a cell of a huge table costs no more than any other
CELL_DEPTH = 4  # elements around a passage among which its cell is looked for
_FRAME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary"})
_FRAME_NAME = re.compile(
    r"(?:^| )(?:(?:(?:site|global|main|top|g)[-_]?)?(?:nav|navi|navbar|navigation|footer|sidebar|masthead)"
    r"|(?:site|global|top|nav)[-_]?(?:menu|links)|menu[-_]?bar)(?: |$)",
    re.I,
)


class Context(NamedTuple):
    label: str  # the term, row header or short line that introduces it
    row: str  # the whole table row that it is in
    column: str  # the header of its table column
    heading: str


def context_of(passage: Passage) -> Context:
    heading = passage.page.headings[passage.index]
    label = row = column = ""
    holder = next((e for e in islice(upwards(passage.element), CELL_DEPTH) if e.tag in ("td", "th", "dd")), None)
    if holder and holder.parent:
        siblings, position = holder.parent.children, position_of(holder)
        if holder.tag == "dd":
            before = siblings[max(position - LABEL_REACH, 0) : position]
            label = next((term.text for term in reversed(before) if term.tag == "dt"), "")
        elif not _is_layout(holder):
            row, column = holder.parent.text, _column_header(holder.parent, position)
            label = next((cell.text for cell in siblings[:LABEL_REACH] if cell is not holder and cell.text), "")
    if passage.index and (line := passage.page.passages[passage.index - 1].text).endswith((":", "：")):
        label = line
    return Context(label if len(label) <= LONGEST_LABEL else "", row, column, heading.text if heading else "")


def in_frame(passage: Passage) -> bool:
    """Whether it is in a menu, header, footer or sidebar, not in the page's own content."""
    framed = False
    for element in upwards(passage.element):
        if element.tag == "nav":
            return True
        if element.tag in ("article", "main"):  # whose header and footer are their own
            framed = False
        elif element.tag in ("header", "footer", "aside") or _named_as_frame(element):
            framed = True
    return framed


def is_heading(passage: Passage) -> bool:
    return passage.element.tag in HEADINGS


def position_of(element: Element) -> int:
    """Among its parent's children."""
    siblings = element.parent.children if element.parent else [element]
    return siblings.index(element, bisect_left(siblings, element.start, key=lambda sibling: sibling.start))


def extent(element: Element) -> range:
    """The positions of its passages among the page's, at no cost however many they are."""
    page = element.page
    return range(page.passage_at(element.start).index, page.passage_at(element.end - 1).index + 1)


def shared_depth(first: Passage, second: Passage) -> int:
    """The number of elements that hold both."""
    return sum(element.start <= second.start and second.end <= element.end for element in upwards(first.element))


def _named_as_frame(element: Element) -> bool:
    if element.tag not in ("div", "ul", "section", "td"):
        return False
    names = f"{element.attr('id')} {element.attr('class')}"
    return element.attr("role") in _FRAME_ROLES or bool(_FRAME_NAME.search(names))


def _is_layout(cell: Element) -> bool:
    """Old sites lay whole pages out in a table, whose cells say nothing of each other."""
    return cell.page.text.count("\n", cell.start, min(cell.end, cell.start + 2000)) > LABEL_REACH


def _column_header(row: Element, position: int) -> str:
    table = next((element for element in row.ancestors() if element.tag == "table"), row)
    parts = table.children[:LABEL_REACH]
    first = next((e for part in parts for e in (part, *part.children[:1]) if e.tag == "tr"), row)
    if first is row or len(first.children) != len(row.children):
        return ""
    return first.children[position].text
