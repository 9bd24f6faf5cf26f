"""Reads one list page of a catalog, using what was read before, and finds the link to the list's next page."""

import re

from pages.page import Link, Page
from pages.urls import resolve
from segmentation.claims import claims_of
from segmentation.lists import list_size
from segmentation.markup import class_and_id, detail_target, same_host
from segmentation.reading import ListReading
from segmentation.record import identify
from segmentation.segment import Fetch, Segment, SegmentedPage, segment
from segmentation.vocabulary import NEXT_NAME, NEXT_TEXT

_PAGE_NUMBER = re.compile(r"\W*(?:page\s*)?(\d{1,6})\W*", re.IGNORECASE)
_PAGE_MARK = re.compile(r"(?:[-_/]?(?:index|page|p)?[-_/=]?\d{1,6}|/index)?(?:\.\w{1,8})?/?$")


def read_list(page: Page, fetch: Fetch, select: str | None, number: int, earlier: ListReading) -> ListReading:
    """Reads the records of one list page. `number` counts the page within its list, from 1.

    `earlier` is the last reading of this page if it is the first, and otherwise the reading of the first page.
    """
    listed = segment(page, fetch, select, earlier.layout)
    if number == 1 and _is_emptied(listed, earlier):
        return ListReading(layout=earlier.layout)
    if number > 1 and not _continues(listed, earlier):
        return ListReading()
    entries = tuple((each.record, claims_of(each)) for each in listed.segments)
    return ListReading(entries, listed.layout, next_page(page, listed.segments, number) if entries else None)


def _is_emptied(listed: SegmentedPage, before: ListReading) -> bool:
    """Says whether a list has lost all its records, so that a menu or other links were taken for it."""
    if not before.layout or listed.layout == before.layout or list_size(listed.page):
        return False
    known = {str(index): record for index, record in enumerate(before.records)}
    return not identify(known, [each.record for each in listed.segments])


def _continues(listed: SegmentedPage, first: ListReading) -> bool:
    """Says whether a following page continues the list, for which it must have the first page's markup."""
    return bool(listed.layout and first.layout and listed.layout.path == first.layout.path)


def next_page(page: Page, segments: list[Segment], number: int) -> str | None:
    """Returns the address of the list's next page. `number` counts this page within its list, from 1.

    In a manual, "Next" leads to the next chapter. That word alone therefore counts only if its address is this page's
    with a page number.
    """
    details = {segment.extent.detail_page for segment in segments}
    inside = {link.element for segment in segments for link in segment.extent.links}
    links = [
        link
        for link in page.links
        if link.url and link.url not in details and link.element not in inside and same_host(link.url, page.url)
    ]
    named = [resolve(page.url, link.attr("href")) for link in page.select("link[rel~=next][href]")]
    named += [link.url for link in links if _says_next(link) and detail_target(link)]
    paged = [url for url in named if url and url != page.url and same_host(url, page.url) and _is_paged(page.url, url)]
    numbered = [link.url for link in links if _is_number(link, number + 1) and detail_target(link)]
    agreed = [url for url in numbered if url in named]
    pager = [url for url in numbered if url and "?" not in url and _is_paged(page.url, url)] or numbered
    return next(iter(agreed or paged or pager), None)


def _says_next(link: Link) -> bool:
    element = link.element
    if "next" in element.attr("rel").split():
        return True
    labels = [element.text, element.attr("aria-label"), element.attr("title")]
    labels += [child.attr("alt") for child in element.children]
    names = f"{class_and_id(element)} {class_and_id(element.parent) if element.parent else ''}"
    return any(map(NEXT_TEXT.match, labels)) or bool(NEXT_NAME.search(names))


def _is_number(link: Link, number: int) -> bool:
    """Says whether a link is a pager's link to this page number, which must come just after the number before it."""
    found = _PAGE_NUMBER.fullmatch(link.element.text)
    if not found or int(found[1]) != number:
        return False
    before = link.element.page.text[max(link.element.start - 20, 0) : link.element.start]
    return re.findall(r"\d+", before)[-1:] == [str(number - 1)]


def _is_paged(url: str, following: str) -> bool:
    """Says whether `following` is `url` with a query, or with another page number at its end."""
    (path, _, _), (next_path, query, _) = url.partition("?"), following.partition("?")
    if query and path == next_path:
        return True
    stem, next_stem = _PAGE_MARK.sub("", path, count=1), _PAGE_MARK.sub("", next_path, count=1)
    return (stem == next_stem and path != next_path) or bool(re.search(r"\bpage[-_/=]?\d", following))
