"""Cuts a list's containers into pieces: the blocks and lines between which a record may begin or end."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pages.page import HEADINGS, Element, Page, Run
from pages.spans import runs_within
from segmentation.amounts import has_amount
from segmentation.anchors import Anchor, Series
from segmentation.markup import BOLD, kind_of, lineage, spans_lines
from segmentation.vocabulary import ADVERT_NAME, ADVERT_TEXT

_STRESSED = HEADINGS | BOLD
# How strongly two pieces are set apart.
SAME_LINE, NEW_LINE, BLANK_LINE, RULE, NEW_CONTAINER = range(5)


@dataclass(eq=False)
class Piece:
    """A block or a line of a list, which is never shared between two records."""

    page: Page
    start: int
    end: int
    element: Element | None  # None for a line of text
    gap: int  # before it
    anchor: Anchor | None = None

    def __post_init__(self) -> None:
        self.tag = self.element.tag if self.element else ""
        self.kind = kind_of(self.element) if self.element else "line"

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
        """The kinds of all that it holds, links aside, and whether it states a price."""
        holders = {holder for run in self.runs for holder in lineage(run.element, (self.start, self.end))}
        kinds = {kind_of(holder) for holder in holders if holder.tag != "a"}
        return frozenset({self.kind, *kinds, *["price"] * self.is_priced})

    @cached_property
    def is_heading(self) -> bool:
        span = self.start, self.end
        stressed = (any(holder.tag in _STRESSED for holder in lineage(run.element, span)) for run in self.runs)
        return all(stressed) and not self.is_priced

    @cached_property
    def is_advert(self) -> bool:
        named = self.element and ADVERT_NAME.search(self.element.attr("class").partition(" ")[0])
        return bool(named or ADVERT_TEXT.match(self.text.partition("\n")[0]))


def cut_pieces(series: Series) -> list[Piece]:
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
    """The blocks directly in it, seen through inline wrappers such as a font that was never closed."""
    inline_kinds = {kind_of(child) for child in container.children if not child.block and child in units}
    stack = container.children[::-1]
    while stack:
        element = stack.pop()
        sibling = element.start < element.end and "." in (kind := kind_of(element)) and kind in inline_kinds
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
