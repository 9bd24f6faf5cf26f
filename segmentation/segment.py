"""A list page becomes records: find the list, cut it by the shortest path, and read each record's fields."""

from dataclasses import dataclass, replace
from functools import cached_property

from pages.elements import Span
from pages.page import Page
from segmentation import tuning
from segmentation.columns import cells_beneath
from segmentation.extent import Extent
from segmentation.fields import find_fields
from segmentation.lists import Candidate, Details, detail_page, find_lists, main_list, rivals, spread
from segmentation.pattern import Pattern
from segmentation.pieces import cut_pieces
from segmentation.prices import charged, prices_in
from segmentation.reading import Layout, Price, Role
from segmentation.record import Record
from segmentation.titles import find_titles
from segmentation.vocabulary import PRICE_NOTE, PRICE_SIGN
from segmentation.weights import Graph


@dataclass(frozen=True)
class Segment:
    """A record, and where it stands on its list page."""

    record: Record
    extent: Extent
    title: Span
    prices: list[Price]  # those charged, the record's own first


class ListPage:
    """Give it the detail pages that it wants, then ask for its segments.

    `select` narrows the region, and `known` is the layout of an earlier page or version of the same list.
    """

    def __init__(self, page: Page, select: str | None = None, known: Layout | None = None) -> None:
        self.page = page
        self.details: dict[str, Page | None] = {}  # by the address that it wanted; None if unreadable
        self._candidates = rivals(find_lists(page, select, known))
        self._patterns: dict[Candidate, Pattern | None] = {}

    def wanted(self) -> list[str]:
        """The pages that would help next, a handful at most. Read them into `details` until there are none."""
        probes = (url for candidate in self._candidates for url in spread(candidate.pages, tuning.RIVAL_PAGES))
        if urls := [url for url in dict.fromkeys(probes) if url not in self.details]:
            return urls
        pattern = self._pattern(main_list(self._candidates, self.details))
        doubtful = [url for anchor in pattern.unexplained() if (url := detail_page(anchor))] if pattern else []
        return [url for url in spread(doubtful, tuning.DOUBTFUL_PAGES) if url not in self.details]

    @property
    def layout(self) -> Layout | None:
        return self._main.series.layout if self._main else None

    @cached_property
    def segments(self) -> list[Segment]:
        """In page order."""
        if not self._main or not (pattern := self._pattern(self._main)):
            return []
        own = {url: self.details.get(url) for url in self._main.pages if url in self.details}
        records = (pattern.pieces[edge.start : edge.end] for edge in Graph(pattern, own).records())
        beneath = cells_beneath(pattern.pieces)
        extents = [Extent(pieces, beneath.get(pieces[0].element, [])) for pieces in records]
        return _read([extent for extent in extents if extent.runs], own)

    @cached_property
    def _main(self) -> Candidate | None:
        return main_list(self._candidates, self.details)

    def _pattern(self, candidate: Candidate | None) -> Pattern | None:
        if candidate and candidate not in self._patterns:
            pieces = cut_pieces(candidate.series)
            # Links that are never closed can swallow every anchor.
            self._patterns[candidate] = Pattern(pieces) if any(piece.anchor for piece in pieces) else None
        return self._patterns[candidate] if candidate else None


def _read(extents: list[Extent], details: Details) -> list[Segment]:
    if not extents:
        return []
    titles = find_titles(extents, details)
    amounts = [_amounts(extent, title) for extent, title in zip(extents, titles, strict=True)]
    prices = [charged(found, extents[0].page) for found in amounts]
    titles = [_without_price(extent, title, best) for extent, title, best in zip(extents, titles, prices, strict=True)]
    taken = [
        [title, *(price.span for price in found if best and price.low == best[0].low)]
        for title, found, best in zip(titles, amounts, prices, strict=True)
    ]
    segments = []
    for extent, title, best, fields in zip(extents, titles, prices, find_fields(extents, taken), strict=True):
        name = " ".join(extent.page.text[title[0] : title[1]].split())
        price, amount = (best[0].text, float(best[0].low)) if best else (None, None)
        segments.append(Segment(Record(name, extent.text, extent.detail, price, amount, fields), extent, title, best))
    return segments


def _without_price(extent: Extent, title: Span, prices: list[Price]) -> Span:
    """Where one text holds both, as in "Blue mug - $12 (incl. tax)"."""
    text = extent.page.text
    for start, end in (price.span for price in prices[:1]):
        if title[0] < start and end <= title[1] and PRICE_NOTE.fullmatch(text, end, title[1]):
            return title[0], title[0] + len(text[title[0] : start].rstrip(" -–—:：.…|\n"))
    return title


def _amounts(extent: Extent, title: Span) -> list[Price]:
    """An amount in a title, as in "$50 gift card", is the price only if there is no other."""
    # Parsing values is slow, so lines without a plain sign of money are read only if the others give no price.
    for lines in ([line for line in extent.lines if PRICE_SIGN.search(line.text)], extent.lines):
        found = [
            replace(price, role=max(price.role, Role.SECOND)) if title[0] <= price.span[0] < title[1] else price
            for price in prices_in(lines)
        ]
        if any(price.role is Role.PLAIN for price in found):
            break
    return found
