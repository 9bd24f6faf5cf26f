"""Decides whether a page is a list worth proposing as a catalog. This is asked of every page that is crawled."""

from collections import defaultdict
from collections.abc import Iterator

from pages.page import Element, Page
from segmentation import tuning
from segmentation.anchors import linked_series
from segmentation.lists import CandidateList, ListRanking
from segmentation.markup import BlockPaths, page_of, spans_lines
from segmentation.prices import has_amount


def list_size(page: Page) -> int:
    """Returns the number of records on a page, or 0 if it is no list worth proposing."""
    links, paths = page.select("a[href]"), BlockPaths()
    if _is_bare_index(page, links) or not _may_have_records(page, links, paths):
        return 0
    found = ListRanking(page, None, chosen=False).rank(linked_series(page.links, paths, None, tuning.PROPOSED_RECORDS))
    return len(found[0].series.anchors) if found and _is_worth_proposing(found[0], page) else 0


def _is_worth_proposing(best: CandidateList, page: Page) -> bool:
    anchors = best.series.anchors
    start, end = best.series.unit(anchors[0]).start, best.series.unit(anchors[-1]).end
    length = len(page.text)
    if best.lists_goods:  # a shop's menus often have more text than its goods
        others = (link.element for link in page.links if not start <= link.element.start <= end)
        length -= sum(link.end - link.start for link in others)
    return (
        len(best.pages) >= max(tuning.PROPOSED_RECORDS, tuning.USUAL * len(anchors))
        and not any(anchor.in_prose for anchor in anchors)
        and best.worth >= tuning.PROPOSED_WORTH
        and best.prominence > tuning.NAMED_MENU
        and end - start >= tuning.STRAY * length
    )


def _is_bare_index(page: Page, links: list[Element]) -> bool:
    """Says whether a page is a long index of links with almost nothing else. Such pages are the slowest to rank."""
    unlinked = len(page.text) - sum(link.end - link.start for link in links)
    is_bare = len(links) > tuning.LONG_INDEX and unlinked <= tuning.BULLET * len(links)
    return is_bare and not any(map(spans_lines, links)) and not _shows_goods(page)


def _shows_goods(page: Page) -> bool:
    return len(page.select("a[href] img")) >= tuning.PROPOSED_RECORDS or has_amount(page, 0, len(page.text))


def _may_have_records(page: Page, links: list[Element], paths: BlockPaths) -> bool:
    """Says whether enough links in like markup could each begin a record. This quickly rules out most pages."""
    targets: dict[str, set[str]] = defaultdict(set)
    for link in _record_links(page, links):
        if target := page_of(link.attr("href")):
            alike = targets[paths.around(link)[1]]
            alike.add(target)
            if len(alike) >= tuning.PROPOSED_RECORDS:
                return True
    return False


def _record_links(page: Page, links: list[Element]) -> Iterator[Element]:
    """Yields the links that could begin a record: pictures, icons, and those that lead a line with more text."""
    limits = [*(link.start for link in links[1:]), len(page.text)]
    for link, limit in zip(links, limits, strict=False):
        if link.start == link.end:
            yield link
        elif limit - link.end > tuning.BULLET or (link.children and spans_lines(link)):
            earliest = link.start - tuning.LONGEST_PREFIX
            if earliest < 0 or "\n" in page.text[earliest : link.start + 1]:
                yield link
