"""The stretch of a list page that one record takes up."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from pages.context import position_of
from pages.elements import Element, Passage, Run
from pages.spans import links_within, passages_within, runs_within
from segmentation.addresses import page_of, target_of
from segmentation.markup import kind_of, lineage
from segmentation.pieces import Piece


class Extent:
    def __init__(self, pieces: list[Piece], beneath: Sequence[Element] = ()) -> None:
        """`beneath` are the cells further down a table that belong to it too."""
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
        """On one line, without what is hidden."""
        parts, at = [], self.start
        for start, end, _ in self.runs:
            parts += [" " * (start > at), self.page.text[start:end]]
            at = end
        return "".join(parts)

    @cached_property
    def lines(self) -> list[Passage]:
        """Its visible passages, cut to its own part where records share one."""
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
        """The same for the like part of every record: the markup of an element and of those nearest around it."""
        if element not in self._slots:
            holders = islice(lineage(element, (self.start, self.end)), 3)
            self._slots[element] = tuple(position_of(e) if e.tag == "td" else kind_of(e) for e in holders)
        return self._slots[element]

    @cached_property
    def detail(self) -> str | None:
        """Where its anchor leads or, if it has none, its first link with a text."""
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
