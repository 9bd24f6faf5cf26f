"""Turns a list page into records: finds the list, cuts it by the shortest path, and reads each record's fields."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from pages.former import NOTE
from pages.page import Page, Span
from segmentation import tuning
from segmentation.fields import find_fields
from segmentation.graph import CutGraph, RecordPattern
from segmentation.lists import DetailPages, contenders, even_sample, find_lists, main_lists
from segmentation.pieces import Extent, cells_beneath, cut_pieces
from segmentation.prices import charged_prices, prices_in
from segmentation.reading import ListLayout, Price, PriceRole
from segmentation.record import Record
from segmentation.titles import find_titles

Fetch = Callable[[list[str]], Iterable[Page | None]]  # a page for each address; None for one that cannot be read


@dataclass(frozen=True)
class Segment:
    """A record, and where it stands on its list page."""

    record: Record
    extent: Extent
    title: Span
    prices: list[Price]  # the prices charged, with the one to show first


@dataclass(frozen=True)
class SegmentedPage:
    """A list page and its records."""

    page: Page
    layout: ListLayout | None  # None if it has no list
    segments: list[Segment]  # in page order


def segment(page: Page, fetch: Fetch, select: str | None = None, known: ListLayout | None = None) -> SegmentedPage:
    """Cuts a page's main list into records. `fetch` is asked for the few detail pages that help as evidence.

    `select` narrows the region, and `known` is the layout of an earlier page or version of the same list.
    """
    candidates = contenders(find_lists(page, select, known))
    probes = [url for candidate in candidates for url in even_sample(candidate.pages, tuning.CONTENDER_PAGES)]
    details = _with_fetched({}, probes, fetch)
    ranked = main_lists(candidates, details)
    for main in ranked:
        pieces = cut_pieces(main.series)
        if not any(piece.anchor for piece in pieces):  # links that are never closed can swallow every anchor
            continue
        pattern = RecordPattern(pieces)
        doubtful = [url for anchor in pattern.unexplained() if (url := anchor.detail_page)]
        details = _with_fetched(details, even_sample(doubtful, tuning.DOUBTFUL_PAGES), fetch)
        own = {url: details[url] for url in main.pages if url in details}
        records = (pieces[edge.start : edge.end] for edge in CutGraph(pattern, own).records())
        beneath = cells_beneath(pieces)
        extents = (Extent(record, beneath.get(record[0].element, [])) for record in records)
        if shown := [extent for extent in extents if extent.runs]:
            return SegmentedPage(page, main.series.layout, _read_records(shown, own))
    return SegmentedPage(page, ranked[0].series.layout if ranked else None, [])


def _with_fetched(details: DetailPages, urls: list[str], fetch: Fetch) -> DetailPages:
    """Returns the detail pages that were read so far, together with those at `urls`, which it fetches."""
    wanted = [url for url in dict.fromkeys(urls) if url not in details]
    return {**details, **dict(zip(wanted, fetch(wanted), strict=True))} if wanted else details


def _read_records(extents: list[Extent], details: DetailPages) -> list[Segment]:
    """Reads the title, prices and fields of each record. All are read together, since they share their markup."""
    titles = find_titles(extents, details)
    amounts = [_amounts(extent, title) for extent, title in zip(extents, titles, strict=True)]
    prices = [charged_prices(found, extents[0].page) for found in amounts]
    titles = [_without_price(extent, title, best) for extent, title, best in zip(extents, titles, prices, strict=True)]
    taken = [
        [title, *(price.span for price in found if best and price.low == best[0].low)]
        for title, found, best in zip(titles, amounts, prices, strict=True)
    ]
    segments = []
    for extent, title, best, fields in zip(extents, titles, prices, find_fields(extents, taken, details), strict=True):
        name = " ".join(extent.page.text[title[0] : title[1]].split())
        price, amount = (best[0].text, float(best[0].low)) if best else (None, None)
        segments.append(Segment(Record(name, extent.text, extent.detail, price, amount, fields), extent, title, best))
    return segments


def _without_price(extent: Extent, title: Span, prices: list[Price]) -> Span:
    """Cuts the price off a title where one text holds both, as in "Blue mug - $12 (incl. tax)"."""
    text = extent.page.text
    for start, end in (price.span for price in prices[:1]):
        if title[0] < start and end <= title[1] and re.fullmatch(NOTE, text[end : title[1]]):
            return title[0], title[0] + len(text[title[0] : start].rstrip(" -–—:：.…|\n"))
    return title


def _amounts(extent: Extent, title: Span) -> list[Price]:
    """Returns a record's amounts. One in its title, as in "$50 gift card", is the price only if there is no other."""
    amounts = []
    for price in prices_in(extent.lines):
        if not title[0] <= price.span[0] < title[1]:
            amounts.append(price)
        elif price.low:  # an item may be called "Free"
            amounts.append(replace(price, role=max(price.role, PriceRole.SECOND)))
    return amounts
