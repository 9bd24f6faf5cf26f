"""Finds what the markup says that a passage is about: its label, row, column, headings and region."""

import re
from bisect import bisect_left
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from pages.page import HEADINGS, Element, Page, Passage, links_within, nearest, remembered, upwards
from pages.targets import target_of
from pages.values import ValueKind

LONGEST_LABEL = 80  # characters; more is a sentence, not a name for what follows
LONGEST_BARE = 60  # characters; a longer passage says more than a value
LONGEST_NEIGHBOUR = 200  # characters of a neighbouring passage or row that count as context
LONGEST_CARD = 8  # passages in a card or row that is about one thing
MOST_LINKS = 3  # links in such a card; with more it is a menu
LABEL_REACH = 12  # elements searched for a label, so that a cell of a huge table costs no more than any other
MARKUP_DEPTH = 4  # elements around a passage among which its cell, its card and its template are looked for

_FRAME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary"})
_FRAME_NAME = re.compile(
    r"(?:^| )(?:(?:(?:site|global|main|top|g)[-_]?)?(?:nav|navi|navbar|navigation|footer|sidebar|masthead)"
    r"|(?:site|global|top|nav)[-_]?(?:menu|links)|menu[-_]?bar)(?: |$)",
    re.I,
)
_TITLE_BREAK = re.compile(r" [-–—·»:] |[|｜]")
_CAPTIONS = frozenset({"caption", "summary", "legend"})
_MINOR_LEVEL = 7  # the heading level of a caption, or of a line in bold that serves as a heading


class Region(StrEnum):
    CONTENT = "content"
    FRAME = "frame"  # a menu, header, footer or sidebar
    METADATA = "metadata"


class Context(NamedTuple):
    """The labels, headings and other text around a passage, as the page writes them."""

    label: str = ""  # the term, row header or line with a colon that introduces it
    companion: str = ""  # the short line beside it that the markup ties it to most closely
    row: str = ""  # the rest of its table row or card
    column: str = ""  # the header of its table column
    heading: str = ""
    section: str = ""  # the heading above that one
    title: str = ""  # the title of its page, without the site's name
    before: str = ""  # the passages next to it
    after: str = ""
    links: tuple[str, ...] = ()  # the targets of the links in it, or in its row or card
    markup: str = ""  # the tags and classes around it
    region: Region = Region.CONTENT

    @property
    def is_code(self) -> bool:
        """Whether the passage is preformatted, as a listing of code is."""
        return self.markup.startswith("pre")

    @property
    def is_heading(self) -> bool:
        return self.markup[:2] in HEADINGS


@remembered
def context_of(passage: Passage) -> Context:
    """Returns a passage's context. That of a menu or footer leaves out the page's own content, so pages share it."""
    page, element = passage.page, passage.element
    markup = _markup(element)
    if page.is_metadata:
        label, subject = element.attr("data-label"), element.attr("data-subject")
        return Context(label, heading=subject, title=page_title(page), markup=markup, region=Region.METADATA)
    framed = in_frame(passage)
    before, after = (_neighbour(passage, step) for step in (-1, 1))
    label, column, band, card = _cell(passage)
    if before and before.live.endswith((":", "：")):
        label = before.live
    card = card or _card(passage)
    above = (each for each in _headings(page)[passage.index] if in_frame(each) == framed)
    heading, section, *_ = (*[band] * bool(band), *(each.live[:LONGEST_NEIGHBOUR] for each in islice(above, 2)), "", "")
    rest = page.live[card.start : passage.start] + page.live[passage.end : card.end] if card else ""
    return Context(
        label=label if len(label) <= LONGEST_LABEL else "",
        companion=_companion(passage, [line for line in (before, after) if line]),
        row=rest.strip()[: 2 * LONGEST_NEIGHBOUR],
        column=column if len(column) <= LONGEST_LABEL else "",
        heading=heading,
        section=section,
        title="" if framed else page_title(page),
        before=before.live[-LONGEST_NEIGHBOUR:] if before else "",
        after=after.live[:LONGEST_NEIGHBOUR] if after else "",
        links=_targets(passage, card),
        markup=markup,
        region=Region.FRAME if framed or _is_menu(passage) else Region.CONTENT,
    )


@remembered
def page_title(page: Page) -> str:
    """Returns what a page is about: its one main heading, or else its title up to the site's name."""
    main = [line for line in page.passages if line.element.tag == "h1" and not in_frame(line)]
    return (main[0].live if len(main) == 1 else _TITLE_BREAK.split(page.title)[0])[:LONGEST_NEIGHBOUR]


def in_frame(passage: Passage) -> bool:
    """Says whether a passage is in a menu, header, footer or sidebar, not in the page's own content."""
    return _framing(passage.element)[0]


def is_heading(passage: Passage) -> bool:
    return passage.element.tag in HEADINGS


def is_bare(passage: Passage) -> bool:
    """Says whether a passage holds values and almost no words, so that only its context says what it is about."""
    if len(passage.text) > LONGEST_BARE or not passage.values:
        return False
    return sum(map(str.isalpha, passage.live)) - sum(sum(map(str.isalpha, each.text)) for each in passage.values) <= 2


def position_of(element: Element) -> int:
    """Returns the position of an element among its parent's children."""
    siblings = element.parent.children if element.parent else [element]
    return siblings.index(element, bisect_left(siblings, element.start, key=lambda sibling: sibling.start))


def extent(element: Element) -> range:
    """Returns the positions of an element's passages among the page's, at no cost however many they are."""
    page = element.page
    return range(page.passage_at(element.start).index, page.passage_at(element.end - 1).index + 1)


def shared_depth(first: Passage, second: Passage) -> int:
    """Returns the number of elements that hold both passages."""
    return sum(element.start <= second.start and second.end <= element.end for element in upwards(first.element))


@remembered
def _framing(element: Element) -> tuple[bool, bool]:
    """Says whether an element is in the frame, and whether it is in an article, which owns its header and footer."""
    framed, in_article = _framing(element.parent) if element.parent else (False, False)
    if element.tag in ("article", "main"):
        return False, True
    is_named = element.tag in ("header", "footer", "aside") or _named_as_frame(element)
    return framed or element.tag == "nav" or (is_named and not in_article), in_article


def _named_as_frame(element: Element) -> bool:
    if element.tag not in ("div", "ul", "section", "td"):
        return False
    names = f"{element.attr('id')} {element.attr('class')}"
    return element.attr("role") in _FRAME_ROLES or bool(_FRAME_NAME.search(names))


def _neighbour(passage: Passage, step: int) -> Passage | None:
    passages, at = passage.page.passages, passage.index + step
    line = passages[at] if 0 <= at < len(passages) else None
    return line if line and line.element.tag != "title" and in_frame(line) == in_frame(passage) else None


def _cell(passage: Passage) -> tuple[str, str, str, Element | None]:
    """Returns the label, column header, band and row of a passage in a table or a list of terms."""
    cell = next((e for e in islice(upwards(passage.element), MARKUP_DEPTH) if e.tag in ("td", "th", "dd")), None)
    if not (cell and (row := cell.parent)):
        return "", "", "", None
    position = position_of(cell)
    if cell.tag == "dd":
        terms = reversed(row.children[max(position - LABEL_REACH, 0) : position])
        return next((term.text for term in terms if term.tag == "dt"), ""), "", "", None
    # Old sites lay whole pages out in a table, whose cells say nothing of each other.
    if len(lines := extent(cell)) > LABEL_REACH:
        return "", "", "", None
    others = [each for each in row.children[:LABEL_REACH] if each is not cell and each.text]
    named = (each for each in others if not is_bare(passage.page.passage_at(each.start)))
    label = next(named, others[0] if others else None)
    text = label.text if label else ""
    if len(labels := text.split("\n")) == len(lines) > 1:  # the lines of the two cells stand side by side
        text = labels[passage.index - lines.start]
    header, band = _rows_above(nearest(row, "table") or row).get(row, (None, ""))
    return text, _column_header(header, cell, row) if header else "", band, row


@remembered
def _rows_above(table: Element) -> dict[Element, tuple[Element | None, str]]:
    """Maps each row of a table to its header row, and to its band: the text of the last row that spans the table."""
    rows = [row for part in table.children for row in ([part] if part.tag == "tr" else part.children)]
    found: dict[Element, tuple[Element | None, str]] = {}
    header, band = None, ""
    for row in rows:
        filled = [cell for cell in row.children if cell.start < cell.end]
        is_header = all(cell.tag == "th" for cell in filled)
        is_band = len(filled) == 1 and filled[0] is row.children[0] and (is_header or len(_columns(row)) > 1)
        if is_band and len(row.text) <= LONGEST_LABEL:
            band = row.text
        elif filled and not is_band:
            found[row] = (None if is_header else header, band)
            header = row if is_header or not header else header
    return found


def _column_header(header: Element, cell: Element, row: Element) -> str:
    """Returns a cell's column header. Columns count from the right, since later rows lack a cell that spans rows."""
    headers, cells = _columns(header), _columns(row)
    at = cells.index(cell) + len(headers) - len(cells)
    return headers[at].text if 0 <= at < len(headers) else ""


@remembered
def _columns(row: Element) -> list[Element]:
    """Returns the cell in each column of a row."""
    spans = (cell.attr("colspan")[:2] for cell in row.children)
    widths = (max(int(span), 1) if span.isdecimal() else 1 for span in spans)
    return [cell for cell, width in zip(row.children, widths, strict=True) for _ in range(width)]


def _card(passage: Passage) -> Element | None:
    """Returns the smallest element that holds the passage and a few others, unless those are the items of a list."""
    for holder in islice(upwards(passage.element), MARKUP_DEPTH):
        if holder.tag in ("body", "html", "main", "ul", "ol", "dl") or (size := len(extent(holder))) > LONGEST_CARD:
            break
        if size > 1:
            return holder
    return None


def _companion(passage: Passage, neighbours: list[Passage]) -> str:
    """Returns the neighbour that may name what a passage states. One with a value of the same kind names its own."""
    kinds = {value.kind for value in passage.values} - {ValueKind.NUMBER}
    depths = [shared_depth(passage, line) for line in neighbours]
    closest = (line for line, depth in zip(neighbours, depths, strict=True) if depth == max(depths))
    for line in closest:
        is_sequel = line.index > passage.index and (is_heading(line) or line.text.endswith((".", "。")))
        if len(line.text) <= LONGEST_LABEL and not (is_sequel or is_bare(line) or line.live.isspace()):
            return line.live if is_heading(line) or kinds.isdisjoint(value.kind for value in line.values) else ""
    return ""


@remembered
def _headings(page: Page) -> list[tuple[Passage, ...]]:
    """Lists the headings above each passage, nearest first. A minor heading reaches only to the end of its holder."""
    bold = {(e.start, e.end) for e in page.elements if e.tag in ("b", "strong")}
    found, stack, current = [], list[tuple[int, int, Passage]](), tuple[Passage, ...]()
    for passage in page.passages:
        element, level = passage.element, 0
        if element.tag in HEADINGS:
            level = int(element.tag[1])
        elif element.tag in _CAPTIONS or ((passage.start, passage.end) in bold and element.tag in ("p", "div")):
            level = _MINOR_LEVEL * (len(passage.text) <= LONGEST_LABEL)
        while stack and (stack[-1][1] < passage.start or 0 < level <= stack[-1][0]):
            stack.pop()
            current = current[1:]
        found.append(current)
        if level:
            holder = next((e for e in upwards(element) if e.end > passage.end + LONGEST_BARE // 4), page.root)
            stack.append((level, holder.end if level > 2 else page.root.end, passage))
            current = (passage, *current)
    return found


def _targets(passage: Passage, card: Element | None) -> tuple[str, ...]:
    links = passage.links
    if card and not links:  # a picture's link has no text, so it may lie just outside the card's span
        near = links_within(passage.page, card.start, card.end + 1)
        links = [link for link in near if card in link.element.ancestors() or link.element in upwards(card)]
    return tuple(dict.fromkeys(filter(None, map(target_of, links)))) if len(links) <= MOST_LINKS else ()


def _is_menu(passage: Passage) -> bool:
    """Says whether a passage is a line of links and nothing else."""
    links = passage.links
    return len(links) > MOST_LINKS and _letters(passage.text) == sum(_letters(link.element.text) for link in links)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


@remembered
def _markup(element: Element) -> str:
    return " ".join(".".join((holder.tag, *holder.classes[:1])) for holder in islice(upwards(element), MARKUP_DEPTH))
