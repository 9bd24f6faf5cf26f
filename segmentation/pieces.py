"""Cuts a list into pieces, which are its blocks and lines, and describes the run of pieces that is one record."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile

from pages.context import position_of
from pages.page import HEADINGS, Element, Page, Passage, Run, links_within, passages_within, runs_within
from segmentation import tuning
from segmentation.anchors import Anchor, Series
from segmentation.markup import BOLD, detail_target, holders_within, markup_kind, page_of, spans_lines
from segmentation.prices import has_amount
from segmentation.vocabulary import ADVERT_NAME, ADVERT_TEXT

_STRESSED = HEADINGS | BOLD
# These are the gaps between two pieces, from the weakest to the strongest.
SAME_LINE, NEW_LINE, BLANK_LINE, RULE, NEW_CONTAINER = range(5)


@dataclass(eq=False)
class Piece:
    """A block or a line of a list, which is never shared between two records."""

    page: Page
    start: int
    end: int
    element: Element | None  # None for a line of text
    gap: int  # how strongly it is set apart from the piece before it
    anchor: Anchor | None = None

    def __post_init__(self) -> None:
        self.tag = self.element.tag if self.element else ""
        self.kind = markup_kind(self.element) if self.element else "line"

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]

    @property
    def is_priced(self) -> bool:
        return has_amount(self.page, self.start, self.end)

    @cached_property
    def runs(self) -> list[Run]:
        return runs_within(self.page, self.start, self.end)

    @cached_property
    def shape(self) -> frozenset[str]:
        """The kinds of all the elements in the piece other than links, and "price" if it states one."""
        holders = {holder for run in self.runs for holder in holders_within(run.element, (self.start, self.end))}
        kinds = {markup_kind(holder) for holder in holders if holder.tag != "a"}
        return frozenset({self.kind, *kinds, *["price"] * self.is_priced})

    @cached_property
    def is_heading(self) -> bool:
        span = self.start, self.end
        stressed = (any(holder.tag in _STRESSED for holder in holders_within(run.element, span)) for run in self.runs)
        return all(stressed) and not self.is_priced

    @cached_property
    def is_advert(self) -> bool:
        named = self.element and ADVERT_NAME.search(self.element.attr("class").partition(" ")[0])
        return bool(named or ADVERT_TEXT.match(self.text.partition("\n")[0]))


def cut_pieces(series: Series) -> list[Piece]:
    """Cuts the containers of a series into pieces, and gives each anchor to the piece that holds it."""
    units = {series.unit(anchor): anchor for anchor in series.anchors}
    boxes = {unit: anchor for unit, anchor in units.items() if isinstance(unit, Element)}
    lines = {unit.index: anchor for unit, anchor in units.items() if not isinstance(unit, Element)}
    pieces: list[Piece] = []
    for container in dict.fromkeys(map(series.container, series.anchors)):
        for piece in _pieces_of(container, boxes):
            if piece.element:
                piece.anchor = boxes.get(piece.element)
            elif anchor := lines.get(index := piece.page.passage_at(piece.start).index):
                piece.anchor = lines.pop(index) if anchor.element.start < piece.end else None
            pieces.append(piece)
    return _with_paragraphs(pieces) if {box.tag for box in boxes} == {"p"} else pieces


def _with_paragraphs(pieces: list[Piece]) -> list[Piece]:
    """Joins bare lines into a paragraph. Old pages put <p> between records, which leaves the first without one."""
    joined: list[Piece] = []
    for piece in pieces:
        if not piece.element and piece.gap <= NEW_LINE and joined and not joined[-1].element:
            joined[-1].end = piece.end
        else:
            joined.append(piece)
        if not piece.element:
            piece.kind = "p"
    return joined


def _pieces_of(container: Element, units: dict[Element, Anchor]) -> Iterator[Piece]:
    page, at, gap, breaks = container.page, container.start, NEW_CONTAINER, 0
    for box in (*_boxes(container, units), None):
        for start, end in _lines(page, at, box.start if box else container.end):
            yield Piece(page, start, end, None, max(gap, _break_before(page, start)))
            gap, breaks = SAME_LINE, 0
        if not box:
            break
        at = max(at, box.end)
        if box in units or (box.start < box.end and not box.hidden):
            start = max(box.start, container.start)
            yield Piece(page, start, max(box.end, start), box, max(gap, NEW_LINE))
            gap, breaks = NEW_LINE, 1
        elif "hr" in (tags := {inner.tag for inner in (box, *box.descendants())}):
            gap = max(gap, RULE)
        elif "img" not in tags and not box.hidden:
            gap, breaks = max(gap, BLANK_LINE if breaks else NEW_LINE), breaks + 1


def _boxes(container: Element, units: dict[Element, Anchor]) -> Iterator[Element]:
    """Yields the blocks directly in a container, seen through inline wrappers such as an unclosed `font`."""
    inline_kinds = {markup_kind(child) for child in container.children if not child.block and child in units}
    stack = container.children[::-1]
    while stack:
        element = stack.pop()
        sibling = element.start < element.end and "." in (kind := markup_kind(element)) and kind in inline_kinds
        if element.block or element in units or sibling or (element.tag == "a" and spans_lines(element)):
            yield element
        else:
            stack += element.children[::-1]


def _lines(page: Page, start: int, end: int) -> Iterator[tuple[int, int]]:
    if start >= end or page.text[start:end].isspace():
        return
    first = bisect_right(page.passage_starts, start) - 1
    for line in page.passages[first : bisect_left(page.passage_starts, end)]:
        left, right = max(line.start, start), min(line.end, end)
        if text := page.text[left:right].strip():
            left = page.text.index(text[0], left)
            yield left, left + len(text)


def _break_before(page: Page, position: int) -> int:
    return NEW_LINE if page.text[position - 1 : position] == "\n" else SAME_LINE


class Extent:
    """The part of a list page that one record takes up, with its text, lines and links."""

    def __init__(self, pieces: list[Piece], beneath: Sequence[Element] = ()) -> None:
        """Takes the record's pieces, and any cells further down a table that belong to it too."""
        self.page = pieces[0].page
        self.anchor = next((piece.anchor for piece in pieces if piece.anchor), None)
        self._slots: dict[Element, tuple[str | int, ...]] = {}
        self.runs: list[Run] = [run for piece in pieces for run in piece.runs]
        self._spans = [(self.runs[0].start, self.runs[-1].end)] if self.runs else []
        self._spans += [(cell.start, cell.end) for cell in beneath if cell.start < cell.end]
        self.runs += [run for cell in beneath for run in runs_within(self.page, cell.start, cell.end)]
        self.start, self.end = (self.runs[0].start, self.runs[-1].end) if self.runs else (pieces[0].start,) * 2
        self.links = links_within(self.page, pieces[0].start, pieces[-1].end)

    @property
    def text(self) -> str:
        """The record's text on one line, without what is hidden."""
        parts, at = [], self.start
        for start, end, _ in self.runs:
            parts += [" " * (start > at), self.page.text[start:end]]
            at = end
        return "".join(parts)

    @cached_property
    def lines(self) -> list[Passage]:
        """The record's visible passages, cut to its own part where records share one."""
        lines = []
        for start, end in self._spans:
            for line in passages_within(self.page, start, end):
                if not line.element.hidden:
                    is_whole = start <= line.start and line.end <= end
                    lines.append(
                        line if is_whole else replace(line, start=max(line.start, start), end=min(line.end, end))
                    )
        return lines

    def slot_of(self, element: Element) -> tuple[str | int, ...]:
        """Returns a key for an element's markup, which is the same for the like part of every record."""
        if element not in self._slots:
            holders = islice(holders_within(element, (self.start, self.end)), 3)
            self._slots[element] = tuple(position_of(e) if e.tag == "td" else markup_kind(e) for e in holders)
        return self._slots[element]

    @cached_property
    def detail(self) -> str | None:
        """Where the record's anchor leads or, if it has none, its first link with a text."""
        if self.anchor and self.anchor.target:
            return self.anchor.target
        return next(filter(None, (detail_target(link) for link in self.links if link.element.text)), None)

    @property
    def detail_page(self) -> str:
        return page_of(self.detail)

    @cached_property
    def detail_links(self) -> list[Element]:
        """The record's links to its detail page, without those to other parts of that page, such as its reviews."""
        fragment = (self.detail or "").partition("#")[2]
        same = (link for link in self.links if link.url == self.detail_page)
        return [link.element for link in same if link.href.partition("#")[2].strip() in ("", fragment)]


def cells_beneath(pieces: list[Piece]) -> dict[Element | None, list[Element]]:
    """Maps each cell with an anchor to the cells beneath it, in a table whose records run down the columns."""
    cells = [piece.element for piece in pieces if piece.anchor and piece.element and piece.tag == "td"]
    rows = {cell.parent for cell in cells if cell.parent}
    if len(rows) == len(cells):
        return {}
    beneath = {row: _rows_beneath(row, rows) for row in rows}
    depth = min(map(len, beneath.values()))  # any further rows belong to the next row of records
    return {
        cell: [row.children[position_of(cell)] for row in beneath[cell.parent][:depth]] for cell in cells if cell.parent
    }


def _rows_beneath(row: Element, anchored: set[Element]) -> list[Element]:
    first = position_of(row) + 1
    following = row.parent.children[first : first + tuning.LONGEST_TAIL] if row.parent else []
    return list(takewhile(lambda other: other not in anchored and len(other.children) == len(row.children), following))
