"""Finds the lists of a page and ranks them, so that the main one comes before menus, filters and related strips."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from math import sqrt
from statistics import fmean

from pages.page import HEADINGS, Element, Link, Page, Span
from segmentation import tuning
from segmentation.amounts import has_amount
from segmentation.anchors import Anchor, Series, linked_series, unlinked_series
from segmentation.markup import BlockPaths, page_of, same_host
from segmentation.reading import ListLayout
from segmentation.sections import Sections

# Detail pages by the address that the list links to, without its fragment. None is one that could not be read.
DetailPages = Mapping[str, Page | None]


@dataclass(frozen=True, eq=False)
class CandidateList:
    """A series of anchors that may be the page's main list."""

    series: Series
    score: float
    worth: float  # the mean worth of its records; 1 is a bare link
    standing: float

    @property
    def is_shelf(self) -> bool:
        """Whether the list's records have a price and more."""
        return self.worth > 1 + tuning.PRICE_WORTH

    @cached_property
    def pages(self) -> list[str]:
        """The pages on the list's own host that its records lead to."""
        return list(dict.fromkeys(url for anchor in self.series.anchors if (url := anchor.detail_page)))


def find_lists(page: Page, select: str | None = None, known: ListLayout | None = None) -> list[CandidateList]:
    """Finds a page's lists, best first. `select` narrows the region, and `known` is where the list was before."""
    links, elements = page.links, page.elements
    if select:
        inside = {inner for region in page.select(select) for inner in (region, *region.descendants())}
        links, elements = [link for link in links if link.element in inside], [e for e in elements if e in inside]
    outline = BlockPaths()
    ranking = ListRanking(page, known, chosen=bool(select))
    found = ranking.rank(linked_series(links, outline, known))
    if not found or found[0].worth < tuning.PRICE_WORTH:
        found += ranking.rank(unlinked_series(page, elements, outline))
    return sorted(found, key=lambda candidate: -candidate.score)


def rivals(candidates: list[CandidateList]) -> list[CandidateList]:
    """Returns the best candidate, and those that lead elsewhere and that evidence could put before it."""
    kept: list[CandidateList] = []
    for candidate in candidates:
        if len(kept) > tuning.MOST_RIVALS or candidate.score < tuning.RIVAL * candidates[0].score:
            break
        if all(candidate.pages != other.pages for other in kept):
            kept.append(candidate)
    return kept


def main_lists(candidates: list[CandidateList], details: DetailPages) -> list[CandidateList]:
    """Ranks the candidates for the main list in the light of their detail pages, and drops the unlikely ones."""
    scores = {candidate: candidate.score * _evidence(candidate, details) for candidate in candidates}
    return sorted((each for each in candidates if scores[each] >= tuning.LEAST_SCORE), key=lambda each: -scores[each])


def spread(urls: list[str], count: int) -> list[str]:
    """Returns a few of the addresses, taken evenly from all of them."""
    return list(dict.fromkeys(urls[len(urls) * (2 * n + 1) // (2 * count)] for n in range(count) if urls))


def _evidence(candidate: CandidateList, details: DetailPages) -> float:
    """Returns a factor for a list's score. Links that its detail pages show too, in the same markup, are a menu."""
    tried = [details[url] for url in spread(candidate.pages, tuning.RIVAL_PAGES) if url in details]
    if not (read := [page for page in tried if page]):
        return tuning.UNREADABLE if tried else 1
    labels = {_label(anchor.element) for anchor in candidate.series.anchors}
    if len(labels) <= tuning.FEWEST_RECORDS:
        return 1
    counts = [_count_repeated(labels, candidate.series.layout, page) for page in read]
    if candidate.is_shelf:
        # In a small shop, a strip of related products shows all the others too, but not the open one.
        return tuning.REPEATED if min(counts) == len(labels) else 1
    if not any(counts) and candidate.standing in (tuning.IN_FRAME, tuning.NAMED_MENU):
        return 1 / sqrt(candidate.standing)  # marked up as a menu, but the page's own
    share = min(min(counts) / (len(labels) - 1), 1)  # a menu may leave the open page unlinked
    return max((1 - share) ** 2, tuning.REPEATED)


def _count_repeated(labels: set[str], layout: ListLayout, page: Page) -> int:
    outline = BlockPaths()
    again = (link for link in page.select("a[href]") if _label(link) in labels)
    return len({_label(link) for link in again if outline.around(link)[1] == layout.path})


def _label(link: Element) -> str:
    return link.text or link.attr("href")


class ListRanking:
    """Scores the series of one page by the number of their records and by what stands beside each link."""

    def __init__(self, page: Page, known: ListLayout | None, chosen: bool) -> None:
        self._page = page
        self._known = known
        self._chosen = chosen  # the user named the region, so it is no menu
        self._sections = Sections(page)
        self._link_starts = [link.element.start for link in page.links]
        self._link_text = [0, *accumulate(link.element.end - link.element.start for link in page.links)]
        self._pictured = {link.url for link in page.links if _has_picture(link)}
        self._whole = {link.url: link.element.start for link in reversed(page.links) if "#" not in link.href}

    def rank(self, every: Iterable[Series]) -> list[CandidateList]:
        found = []
        for series in every:
            known = series.layout == self._known
            for anchors, standing in self._sections.listings(series):
                if known or len(anchors) >= tuning.FEWEST_RECORDS:
                    factor = 1 if self._chosen else standing
                    boost = tuning.KNOWN_LAYOUT if known and standing > tuning.NAMED_MENU else 1
                    found.append(self._candidate(Series(series.layout, anchors), factor, boost))
        if any(c.is_shelf and c.standing == 1 and len(c.series.anchors) > tuning.FEWEST_RECORDS for c in found):
            # However many they are, bare links beside goods are the shop's menu.
            found = [c if c.worth >= tuning.PROPOSED_WORTH else replace(c, score=c.score * tuning.BARE) for c in found]
        return sorted(found, key=lambda candidate: -candidate.score)

    def _candidate(self, series: Series, standing: float, boost: float) -> CandidateList:
        anchors = series.anchors
        step = -(-len(anchors) // tuning.SAMPLE)
        worth = fmean(self._worth(series, index) for index in range(0, len(anchors), step))
        score = self._size(anchors) ** tuning.SIZE_POWER * worth**tuning.WORTH_POWER * standing * boost
        if not anchors[0].titled:
            score *= tuning.UNTITLED if anchors[0].target else tuning.UNLINKED
        return CandidateList(series, score, worth, standing)

    def _size(self, anchors: list[Anchor]) -> float:
        """Counts a list's records, each by how much it looks like one."""
        size, seen = 0.0, set()
        for anchor in anchors:
            share = tuning.IN_PROSE if anchor.in_prose else 1
            if anchor.target:
                url = page_of(anchor.target)
                if url in seen:
                    share *= tuning.SAME_PAGE
                elif not same_host(url, self._page.url):
                    share *= tuning.OTHER_HOST
                if url != anchor.target:
                    listed = self._whole.get(url, anchor.element.start) < anchor.element.start
                    share *= tuning.SUBENTRY if listed else tuning.PART_OF_PAGE
                seen.add(url)
            size += share
        return size

    def _worth(self, series: Series, index: int) -> float:
        anchor, (start, end) = series.anchors[index], _rough_span(series, index)
        if end - start > tuning.LONGEST_RECORD:
            return 1 if anchor.target else tuning.IN_PROSE
        first, last = bisect_left(self._link_starts, start), bisect_left(self._link_starts, end)
        plain = end - start - (self._link_text[last] - self._link_text[first]) - 2 * (last - first)
        if anchor.element is anchor.holders[-1] and anchor.target:  # a whole card in one link
            plain += len(anchor.element.text.partition("\n")[2])
        described = sqrt(min(max(plain, 0) / tuning.FULL_DESCRIPTION, 1))
        worth = (start + 1 < end) + tuning.DESCRIPTION_WORTH * described
        worth += tuning.PRICE_WORTH * has_amount(self._page, start, end)
        if not anchor.target:
            return worth * (tuning.IN_PROSE if last > first else 1)
        worth += tuning.PICTURE_WORTH * (page_of(anchor.target) in self._pictured)
        heading = anchor.holders[-2]
        return worth + tuning.HEADING_WORTH * (plain > 0 and isinstance(heading, Element) and heading.tag in HEADINGS)


def _rough_span(series: Series, index: int) -> Span:
    """Returns the span from a record's unit to the next. The last is taken to be no longer than the one before it."""
    anchors = series.anchors
    unit = series.unit(anchors[index])
    end = max(series.container(anchors[index]).end, unit.end)
    if index + 1 < len(anchors):
        end = min(end, series.unit(anchors[index + 1]).start)
    elif index:
        end = min(end, max(2 * unit.start - series.unit(anchors[index - 1]).start, unit.end))
    return unit.start, end


def _has_picture(link: Link) -> bool:
    return bool(link.element.children) and any(inner.tag == "img" for inner in link.element.descendants())
