"""The stretch of a list page that one record takes up, also where a record runs down the rows of a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile

from pages.context import position_of
from pages.page import Element, Passage, Run
from pages.spans import links_within, passages_within, runs_within
from segmentation import tuning
from segmentation.addresses import page_of, target_of
from segmentation.markup import kind_of, lineage
from segmentation.pieces import Piece


class Extent:
    """The runs, lines and links of one record."""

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
        """The markup of an element and of those around it, which is the same for the like part of every record."""
        if element not in self._slots:
            holders = islice(lineage(element, (self.start, self.end)), 3)
            self._slots[element] = tuple(position_of(e) if e.tag == "td" else kind_of(e) for e in holders)
        return self._slots[element]

    @cached_property
    def detail(self) -> str | None:
        """Where the record's anchor leads or, if it has none, its first link with a text."""
        if self.anchor and self.anchor.target:
            return self.anchor.target
        return next(filter(None, (target_of(link) for link in self.links if link.element.text)), None)

    @property
    def detail_page(self) -> str:
        return page_of(self.detail)

    @cached_property
    def detail_links(self) -> list[Element]:
        """The links to its detail page, without those to other parts of it, such as its reviews."""
        fragment = (self.detail or "").partition("#")[2]
        same = (link for link in self.links if link.url == self.detail_page)
        return [link.element for link in same if link.href.partition("#")[2].strip() in ("", fragment)]


def cells_beneath(pieces: list[Piece]) -> dict[Element | None, list[Element]]:
    """For each cell that has an anchor, the other cells of its record. Empty for any other layout."""
    cells = [piece.element for piece in pieces if piece.anchor and piece.element and piece.tag == "td"]
    rows = {cell.parent for cell in cells if cell.parent}
    if len(rows) == len(cells):
        return {}
    beneath = {row: _rows_beneath(row, rows) for row in rows}
    depth = min(map(len, beneath.values()))  # the others lead the next row of records
    return {
        cell: [row.children[position_of(cell)] for row in beneath[cell.parent][:depth]] for cell in cells if cell.parent
    }


def _rows_beneath(row: Element, anchored: set[Element]) -> list[Element]:
    first = position_of(row) + 1
    following = row.parent.children[first : first + tuning.LONGEST_TAIL] if row.parent else []
    return list(takewhile(lambda other: other not in anchored and len(other.children) == len(row.children), following))
