"""Finds the lists of a page and ranks them, so that the main one comes before menus, filters and related strips.

One series of anchors may run through several lists that share their markup, so it is first cut into sections.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate
from math import sqrt
from statistics import fmean

from pages.context import position_of
from pages.page import HEADINGS, Element, Link, Page, Passage, Span, links_within
from segmentation import tuning
from segmentation.anchors import Anchor, Series, linked_series, unlinked_series
from segmentation.markup import BlockPaths, class_and_id, markup_kind, page_of, same_host, spans_lines
from segmentation.prices import has_amount
from segmentation.reading import ListLayout
from segmentation.vocabulary import MENU_NAME, RELATED_NAME, RELATED_TEXT, SLIDER_NAME

_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside"})
_FRAME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "menu", "menubar"})

# Detail pages by the address that the list links to, without its fragment. A page that could not be read is None.
DetailPages = Mapping[str, Page | None]


@dataclass
class ListSection:
    """The anchors of a series that are in one container, with no heading between them."""

    context: tuple[str, ...]  # the kinds of the blocks around it
    prominence: float  # 1 in the page's own content, less in a menu or a strip of related items
    anchors: list[Anchor] = field(default_factory=list)


class Sections:
    """Cuts the series of one page into sections, and rates how prominent each section is on the page."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._content = page.select("main, [role=main]")
        self._headline = _headline(page)
        self._prominence_of = cache(self._prominence)

    def listings(self, series: Series) -> Iterator[tuple[list[Anchor], float]]:
        """Yields each set of anchors that could be one list, with a factor for its score."""
        by_prominence: dict[float, list[ListSection]] = defaultdict(list)
        for section in self._cut(series):
            by_prominence[section.prominence].append(section)
        for prominence, sections in by_prominence.items():
            by_context: dict[tuple[object, ...], list[ListSection]] = defaultdict(list)
            styles = [_style_of(section, series) for section in sections]
            style = next(filter(None, styles), None)
            for section, own in zip(sections, styles, strict=True):
                style = own or style
                by_context[section.context, style].append(section)
            choices = [(alike, prominence) for alike in by_context.values()]
            if len(choices) > 1:
                choices.append((sections, prominence * tuning.MIXED))
            for chosen, factor in choices:
                listings = _without_repeats(chosen)
                for listing in listings:
                    anchors = [anchor for section in listing for anchor in section.anchors]
                    yield anchors, factor * (tuning.SCATTERED if len(listing) > min(map(len, listings)) else 1)

    def _cut(self, series: Series) -> list[ListSection]:
        sections: list[ListSection] = []
        container, end, related = None, 0, False
        for anchor in series.anchors:
            unit = series.unit(anchor)
            captions = self._captions(end, unit.start)
            moved = series.container(anchor) is not container
            if moved or any(line.element.tag in HEADINGS for line in captions):
                container = series.container(anchor)
                blocks = [holder for holder in anchor.holders[: series.layout.level] if isinstance(holder, Element)]
                context = _context(blocks, unit)
                if captions or not sections or sections[-1].context != context:
                    related = any(map(_announces_related, _heading_among(captions)))
                prominence = min(map(self._prominence_of, blocks))
                sections.append(ListSection(context, min(prominence, tuning.RELATED if related else 1)))
            sections[-1].anchors.append(anchor)
            end = unit.end
        return sections

    def _captions(self, start: int, end: int) -> list[Passage]:
        """Returns the last few short lines between two positions."""
        if end - start < 2:
            return []
        last = self._page.passage_at(end - 1).index
        lines = self._page.passages[max(last - 2, 0) : last + 1]
        earliest = max(start, end - 4 * tuning.SHORT_LINE + 1)
        return [line for line in lines if earliest <= line.start and line.end <= end]

    def _prominence(self, block: Element) -> float:
        """Returns 1 for a block of the page's own content, and less for a menu, a carousel or related items."""
        # A wrapper of the whole page is often named for what it has, as in "with-sidebar".
        if block.tag in ("html", "body") or any(block.start <= e.start and e.end <= block.end for e in self._content):
            return 1
        if block.tag in _FRAME_TAGS or block.attr("role") in _FRAME_ROLES:
            bulk = block.end - block.start > (1 - tuning.STRAY) * len(self._page.text)
            within = any(e.start <= block.start and block.end <= e.end for e in self._content)
            return tuning.NAMED_MENU if bulk or (within and block.tag == "nav") else tuning.IN_FRAME
        if block.end - block.start > tuning.USUAL * len(self._page.text):
            return 1
        names = class_and_id(block)
        if RELATED_NAME.search(names):
            return tuning.RELATED
        if block.end <= self._headline or MENU_NAME.search(names):
            return tuning.NAMED_MENU
        return tuning.SLIDING if SLIDER_NAME.search(names) else 1


def _context(blocks: list[Element], unit: Element | Passage) -> tuple[str, ...]:
    """Returns the kinds of the blocks around a unit, by which the sections of one list are recognised.

    A table row counts only if it is the unit, since the last row of a grid may be short. A cell counts with its
    position, since nothing else tells the sidebar from the content where a table lays the page out.
    """
    kinds = [f"td{position_of(b)}" if b.tag == "td" else markup_kind(b) for b in blocks if b.tag != "tr"]
    return (*kinds, markup_kind(unit)) if isinstance(unit, Element) and unit.tag == "tr" else tuple(kinds)


def _headline(page: Page) -> int:
    """Returns where the heading starts that the page's title repeats, or 0. A list above it is likely a menu."""
    early = (h for h in page.select("h1, h2") if h.start < h.end and h.start < tuning.USUAL * len(page.text))
    return next((h.start for h in early if page.title.startswith(h.text) and not links_within(page, h.start, h.end)), 0)


def _style_of(section: ListSection, series: Series) -> tuple[bool, bool] | None:
    """Says whether a section's links stand bare, and whether they lead to one page. Returns None for a short one."""
    anchors = section.anchors
    if len(anchors) < tuning.LABEL_REPEATS:
        return None
    linked = sum(len(anchor.element.text.partition("\n")[0]) + tuning.BULLET for anchor in anchors)
    pages = {page_of(anchor.target) for anchor in anchors}
    start, end = series.unit(anchors[0]).start, series.unit(anchors[-1]).end
    priced = has_amount(anchors[0].element.page, start, end)
    return linked >= (1 - tuning.STRAY) * (end - start) and not priced, len(pages) <= tuning.ROLE_SHARE * len(anchors)


def _heading_among(lines: list[Passage]) -> list[Passage]:
    """Returns the last heading, or else the last line if it is short."""
    headings = [line for line in lines if line.element.tag in HEADINGS]
    return headings[-1:] or [line for line in lines[-1:] if len(line.text) <= tuning.SHORT_LINE]


def _announces_related(line: Passage) -> bool:
    """Says whether a line heads related items. On a page that is itself called "Best sellers", it does not."""
    return bool(RELATED_TEXT.search(line.text)) and line.element.tag != "h1" and line.text not in line.page.title


def _without_repeats(sections: list[ListSection]) -> list[list[ListSection]]:
    """Groups sections into lists, and starts a new list where one repeats the links of the earlier sections."""
    listings: list[list[ListSection]] = [[]]
    seen: set[str] = set()
    for section in sections:
        targets = {anchor.target for anchor in section.anchors if anchor.target}
        again = len(targets & seen)
        if again > tuning.FEWEST_RECORDS and again >= tuning.USUAL * min(len(targets), len(seen)):
            listings.append([])
            seen = set()
        listings[-1].append(section)
        seen |= targets
    return listings


@dataclass(frozen=True, eq=False)
class CandidateList:
    """A series of anchors that may be the page's main list."""

    series: Series
    score: float
    worth: float  # the mean worth of its records; 1 is a bare link
    prominence: float  # 1 in the page's own content, less in a menu or a strip of related items

    @property
    def lists_goods(self) -> bool:
        """Whether the list's records have a price and something more, such as a picture or a description."""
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
    paths = BlockPaths()
    ranking = ListRanking(page, known, chosen=bool(select))
    found = ranking.rank(linked_series(links, paths, known))
    if not found or found[0].worth < tuning.PRICE_WORTH:
        found += ranking.rank(unlinked_series(page, elements, paths))
    return sorted(found, key=lambda candidate: -candidate.score)


def contenders(candidates: list[CandidateList]) -> list[CandidateList]:
    """Returns the best candidate, and those with other detail pages that score nearly enough to overtake it."""
    kept: list[CandidateList] = []
    for candidate in candidates:
        if len(kept) > tuning.MOST_CONTENDERS or candidate.score < tuning.CONTENDER_SHARE * candidates[0].score:
            break
        if all(candidate.pages != other.pages for other in kept):
            kept.append(candidate)
    return kept


def main_lists(candidates: list[CandidateList], details: DetailPages) -> list[CandidateList]:
    """Ranks the candidates again with the evidence of their detail pages, and drops the unlikely ones."""
    scores = {candidate: candidate.score * _evidence_factor(candidate, details) for candidate in candidates}
    return sorted((each for each in candidates if scores[each] >= tuning.LEAST_SCORE), key=lambda each: -scores[each])


def even_sample(urls: list[str], count: int) -> list[str]:
    """Returns a few of the addresses, taken evenly from all of them."""
    return list(dict.fromkeys(urls[len(urls) * (2 * n + 1) // (2 * count)] for n in range(count) if urls))


def _evidence_factor(candidate: CandidateList, details: DetailPages) -> float:
    """Returns a factor for a list's score. It is low if the detail pages repeat the links, as they do a menu."""
    tried = [details[url] for url in even_sample(candidate.pages, tuning.CONTENDER_PAGES) if url in details]
    if not (read := [page for page in tried if page]):
        return tuning.UNREADABLE if tried else 1
    labels = {_text_or_href(anchor.element) for anchor in candidate.series.anchors}
    if len(labels) <= tuning.FEWEST_RECORDS:
        return 1
    counts = [_count_repeated(labels, candidate.series.layout, page) for page in read]
    if candidate.lists_goods:
        # In a small shop, a strip of related products shows all the others too, but not the open one.
        return tuning.REPEATED if min(counts) == len(labels) else 1
    if not any(counts) and candidate.prominence in (tuning.IN_FRAME, tuning.NAMED_MENU):
        return 1 / sqrt(candidate.prominence)  # it is marked up as a menu, but no other page has it
    share = min(min(counts) / (len(labels) - 1), 1)  # a menu may leave the open page unlinked
    return max((1 - share) ** 2, tuning.REPEATED)


def _count_repeated(labels: set[str], layout: ListLayout, page: Page) -> int:
    paths = BlockPaths()
    again = (link for link in page.select("a[href]") if _text_or_href(link) in labels)
    return len({_text_or_href(link) for link in again if paths.around(link)[1] == layout.path})


def _text_or_href(link: Element) -> str:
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
        """Scores every list that these series make, and returns the lists best first."""
        found = []
        for series in every:
            known = series.layout == self._known
            for anchors, prominence in self._sections.listings(series):
                if known or len(anchors) >= tuning.FEWEST_RECORDS:
                    factor = 1 if self._chosen else prominence
                    boost = tuning.KNOWN_LAYOUT if known and prominence > tuning.NAMED_MENU else 1
                    found.append(self._candidate(Series(series.layout, anchors), factor, boost))
        if any(c.lists_goods and c.prominence == 1 and len(c.series.anchors) > tuning.FEWEST_RECORDS for c in found):
            # However many they are, bare links beside goods are the shop's menu.
            found = [c if c.worth >= tuning.PROPOSED_WORTH else replace(c, score=c.score * tuning.BARE) for c in found]
        return sorted(found, key=lambda candidate: -candidate.score)

    def _candidate(self, series: Series, prominence: float, boost: float) -> CandidateList:
        anchors = series.anchors
        step = -(-len(anchors) // tuning.SAMPLE)
        worth = fmean(self._worth(series, index) for index in range(0, len(anchors), step))
        score = self._size(anchors) ** tuning.SIZE_POWER * worth**tuning.WORTH_POWER * prominence * boost
        if not anchors[0].titled:
            score *= tuning.UNTITLED if anchors[0].target else tuning.UNLINKED
        return CandidateList(series, score, worth, prominence)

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
        """Rates a record by what stands beside its link: a description, a price, a picture. A bare link rates 1."""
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
