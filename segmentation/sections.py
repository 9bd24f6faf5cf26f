"""Tells apart the lists that one series of anchors runs through because they share their markup."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from pages.context import position_of
from pages.page import HEADINGS, Element, Page, Passage
from pages.spans import links_within
from segmentation import tuning
from segmentation.amounts import has_amount
from segmentation.anchors import Anchor, Series
from segmentation.markup import kind_of, names_of, page_of
from segmentation.vocabulary import MENU_NAME, RELATED_NAME, RELATED_TEXT, SLIDER_NAME

_FRAME_TAGS = frozenset({"nav", "header", "footer", "aside"})
_FRAME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "menu", "menubar"})


@dataclass
class ListSection:
    """Anchors in one container, with no heading between them."""

    context: tuple[str, ...]  # the kinds of the blocks around it
    standing: float  # 1 in the page's own content, less in a menu or a strip of related items
    anchors: list[Anchor] = field(default_factory=list)


class Sections:
    """Cuts the series of one page into sections, and says how much each is the page's own content."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._content = page.select("main, [role=main]")
        self._headline = _headline(page)
        self._standing_of = cache(self._standing)

    def listings(self, series: Series) -> Iterator[tuple[list[Anchor], float]]:
        """Yields each set of anchors that could be one list, with a factor for its score."""
        by_standing: dict[float, list[ListSection]] = defaultdict(list)
        for section in self._cut(series):
            by_standing[section.standing].append(section)
        for standing, sections in by_standing.items():
            by_context: dict[tuple[object, ...], list[ListSection]] = defaultdict(list)
            sorts = [_sort_of(section, series) for section in sections]
            sort = next(filter(None, sorts), None)
            for section, own in zip(sections, sorts, strict=True):
                sort = own or sort
                by_context[section.context, sort].append(section)
            choices = [(alike, standing) for alike in by_context.values()]
            if len(choices) > 1:
                choices.append((sections, standing * tuning.MIXED))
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
                    related = any(map(_announces_related, _naming(captions)))
                standing = min(map(self._standing_of, blocks))
                sections.append(ListSection(context, min(standing, tuning.RELATED if related else 1)))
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

    def _standing(self, block: Element) -> float:
        # A wrapper of the whole page is often named for what it has, as in "with-sidebar".
        if block.tag in ("html", "body") or any(block.start <= e.start and e.end <= block.end for e in self._content):
            return 1
        if block.tag in _FRAME_TAGS or block.attr("role") in _FRAME_ROLES:
            bulk = block.end - block.start > (1 - tuning.STRAY) * len(self._page.text)
            within = any(e.start <= block.start and block.end <= e.end for e in self._content)
            return tuning.NAMED_MENU if bulk or (within and block.tag == "nav") else tuning.IN_FRAME
        if block.end - block.start > tuning.USUAL * len(self._page.text):
            return 1
        names = names_of(block)
        if RELATED_NAME.search(names):
            return tuning.RELATED
        if block.end <= self._headline or MENU_NAME.search(names):
            return tuning.NAMED_MENU
        return tuning.SLIDING if SLIDER_NAME.search(names) else 1


def _context(blocks: list[Element], unit: Element | Passage) -> tuple[str, ...]:
    """Returns the kinds of the blocks around a unit. A row counts only if it is a record, as a grid's may be short.

    Where a table lays the page out, only the place of a cell tells the sidebar from the content.
    """
    kinds = [f"td{position_of(b)}" if b.tag == "td" else kind_of(b) for b in blocks if b.tag != "tr"]
    return (*kinds, kind_of(unit)) if isinstance(unit, Element) and unit.tag == "tr" else tuple(kinds)


def _headline(page: Page) -> int:
    """Returns the start of the heading that the page's title repeats. What ends before it is not the page's subject."""
    early = (h for h in page.select("h1, h2") if h.start < h.end and h.start < tuning.USUAL * len(page.text))
    return next((h.start for h in early if page.title.startswith(h.text) and not links_within(page, h.start, h.end)), 0)


def _sort_of(section: ListSection, series: Series) -> tuple[bool, bool] | None:
    """Says whether a section's links are bare, and whether they lead into one page. None if too few to tell."""
    anchors = section.anchors
    if len(anchors) < tuning.LABEL_REPEATS:
        return None
    linked = sum(len(anchor.element.text.partition("\n")[0]) + tuning.BULLET for anchor in anchors)
    pages = {page_of(anchor.target) for anchor in anchors}
    start, end = series.unit(anchors[0]).start, series.unit(anchors[-1]).end
    priced = has_amount(anchors[0].element.page, start, end)
    return linked >= (1 - tuning.STRAY) * (end - start) and not priced, len(pages) <= tuning.ROLE_SHARE * len(anchors)


def _naming(lines: list[Passage]) -> list[Passage]:
    """Returns the last heading, or else the last line if it is short."""
    headings = [line for line in lines if line.element.tag in HEADINGS]
    return headings[-1:] or [line for line in lines[-1:] if len(line.text) <= tuning.SHORT_LINE]


def _announces_related(line: Passage) -> bool:
    """Says whether a line heads related items. On a page that is itself called "Best sellers", it does not."""
    return bool(RELATED_TEXT.search(line.text)) and line.element.tag != "h1" and line.text not in line.page.title


def _without_repeats(sections: list[ListSection]) -> list[list[ListSection]]:
    """Starts a new listing where a section repeats the earlier ones, as an index by name does one by topic."""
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
