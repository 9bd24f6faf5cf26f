"""Reads what a detail page says of its own item, leaving out its menus and the other items that it advertises."""

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from rapidfuzz import fuzz

from pages.context import in_frame, shared_depth
from pages.former import SUCCESSOR_REACH
from pages.page import HEADINGS, Element, Link, Page, Passage, Span
from pages.spans import element_at, links_within, nearest, upwards
from pages.words import fold, words
from segmentation import tuning
from segmentation.amounts import first_amount, has_amount
from segmentation.markup import folder_of, kind_of, names_of, target_of
from segmentation.prices import prices_in
from segmentation.reading import Price, PriceRole, is_cut
from segmentation.vocabulary import BUTTON_NAME, RELATED_NAME, RELATED_TEXT, SLIDER_NAME, TITLE_NAME

_ANY_LINE = 7  # the rank after those of the six headings


def same_title(listed: str, shown: str) -> bool:
    """Says whether one title has all the words of the other. A list may cut a title short, even within a word."""
    ours, theirs = set(words(listed)[: -1 if is_cut(listed) else None]), set(words(shown))
    return ours <= theirs or (theirs <= ours and 2 * len(theirs) >= len(ours)) or squeezed(listed) in squeezed(shown)


def squeezed(text: str) -> str:
    """Returns a text without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, fold(text)))


class DetailPage:
    """A detail page, read as the page of one item."""

    def __init__(self, page: Page, title: str) -> None:
        """Takes the page, and the title that the list gives the item."""
        self.page = page
        self.language = page.language
        self._title = title

    @cached_property
    def headline(self) -> Passage | None:
        """The line that names the item: one with the list's title, or else the heading most like it."""
        lines = [line for line in self.page.passages if line.end - line.start <= tuning.LONGEST_TITLE]
        headings = sorted((line for line in lines if _rank(line) < _ANY_LINE and self._is_own(line)), key=_rank)
        if named := [line for line in headings if same_title(self._title, line.text)]:
            # A banner may repeat the name above the item's own heading, which is the one beside the price.
            return min((line for line in named if line.text == named[0].text), key=_distance_to_price)
        wanted = fold(self._title)
        exact = (line for line in lines if fold(line.text) == wanted and self._is_own(line) and not in_frame(line))
        shown = (line for line in exact if line.element.tag != "title" or not headings)
        if found := min(shown, key=_distance_to_price, default=None):
            return found
        likeness = {line: fuzz.token_set_ratio(wanted, fold(line.text)) for line in headings if not in_frame(line)}
        return max(likeness, key=lambda line: max(likeness[line], tuning.LIKE_TITLE), default=None)

    @cached_property
    def prices(self) -> list[Price]:
        """The item's prices, nearest to the headline first. One in a sidebar or teaser counts only if it is nearest."""
        found = prices_in([line for line in self.page.passages if self._has_own_price(line)])
        found = [
            price for price in found if price.role < PriceRole.FORMER and price.is_set and not self._is_in_name(price)
        ]
        found.sort(key=lambda price: (price.role, self._distance(price.span[0])))
        if not found or not self._is_doubtful(first := found[0].span[0]):
            return [price for price in found if not self._is_doubtful(price.span[0])]
        return [p for p in found if self._is_beside(p.span[0], first) or not self._is_doubtful(p.span[0])]

    def own(self, lines: list[Passage]) -> list[Passage]:
        """Keeps the lines that are about the item, the nearest to the headline first."""
        kept = [line for line in lines if not self._is_about_another(line.start) and not self._is_doubtful(line.start)]
        return sorted((line for line in kept if not line.element.hidden), key=lambda line: self._distance(line.start))

    def _distance(self, position: int) -> tuple[int, bool, int]:
        """Ranks a position by its distance from the headline: by markup first, and what follows before the rest."""
        if not self.headline:
            return 0, False, position
        depth = shared_depth(self.headline, self.page.passage_at(position))
        return -depth, position < self.headline.start, abs(position - self.headline.start)

    def _has_own_price(self, line: Passage) -> bool:
        """Says whether a line has an amount that is not another item's. A link elsewhere in the line is no matter."""
        return any(not self._is_about_another(price.span[1] - 1) for price in prices_in([line]))

    def _is_about_another(self, position: int) -> bool:
        if self._leads_away(position) or any(start <= position < end for start, end in self._related):
            return True
        return any(
            RELATED_NAME.search(names := names_of(holder))
            or SLIDER_NAME.search(names)
            or (_is_teaser(holder, position) and _has_twin(holder))
            for holder in self._branch(position)
        )

    def _is_doubtful(self, position: int) -> bool:
        if in_frame(self.page.passage_at(position)) and not (self.headline and in_frame(self.headline)):
            return True
        return any(_is_teaser(holder, position) for holder in self._branch(position))

    def _branch(self, position: int) -> Iterator[Element]:
        """Yields the elements around a position that do not hold the headline too."""
        start = self.headline.start if self.headline else 0
        element = element_at(self.page, position)
        return takewhile(lambda holder: not holder.start <= start < holder.end, upwards(element))

    def _is_in_name(self, price: Price) -> bool:
        """Says whether an amount is part of the item's name, as in "Gift box for $20", and so may not be its price."""
        return price.text in self._title and self._title in self.page.passage_at(price.span[0]).text

    def _is_own(self, line: Passage) -> bool:
        return not line.element.hidden and not self._leads_away(line.start)

    def _is_beside(self, position: int, other: int) -> bool:
        return abs(position - other) <= SUCCESSOR_REACH and self._distance(position)[0] == self._distance(other)[0]

    def _leads_away(self, position: int) -> bool:
        link = self._anchors.get(nearest(element_at(self.page, position), "a"))
        return bool(link and target_of(link) and not BUTTON_NAME.search(link.element.attr("class")))

    @cached_property
    def _anchors(self) -> dict[Element | None, Link]:
        return {link.element: link for link in self.page.links}

    @cached_property
    def _related(self) -> list[Span]:
        """The spans from each heading such as "You may also like" to the end of what it heads."""
        spans = []
        for line in self.page.passages[self.headline.index + 1 if self.headline else 0 :]:
            if line.element.tag in HEADINGS and RELATED_TEXT.search(line.text):
                holders = line.element.ancestors()
                section = next((e for e in holders if e.end > line.end + tuning.LONGEST_LABEL), self.page.root)
                # "Recommended for beginners" leads nowhere, and may come before the item's own price.
                priced = has_amount(self.page, self.headline.end if self.headline else 0, line.start)
                if priced or links_within(self.page, line.end, section.end + 1):
                    spans.append((line.end, section.end))
        return spans


def _rank(line: Passage) -> int:
    """Ranks a line as a heading, by its level and then by a class that calls it a title. The lowest rank is best."""
    if line.element.tag in HEADINGS:
        return int(line.element.tag[1])
    if line.element.attr("itemprop") == "name":
        return 1
    return _ANY_LINE - bool(TITLE_NAME.search(line.element.attr("class")))


def _distance_to_price(line: Passage) -> int:
    amount = first_amount(line.page, line.end, line.end + tuning.LONGEST_TEASER)
    return amount - line.end if amount else tuning.LONGEST_TEASER


def _is_teaser(holder: Element, position: int) -> bool:
    """Says whether an element is small and links to a page like this one, or opens with a link to any page."""
    if holder.end - holder.start > tuning.LONGEST_TEASER:
        return False
    page = holder.page
    for link in links_within(page, holder.start, holder.end + 1):
        start, end = link.element.start, link.element.end
        opens = start <= position and (start == end or page.passage_at(start).start == start)
        alike = folder_of(link.url) == folder_of(page.url)
        if (opens or alike) and target_of(link) and holder in link.element.ancestors():
            return True
    return False


def _has_twin(holder: Element) -> bool:
    """Says whether a sibling is a like card with a link and a price of its own, as in a strip of products."""
    kind, siblings = kind_of(holder), holder.parent.children[: tuning.SAMPLE] if holder.parent else []
    return any(
        other is not holder
        and kind_of(other) == kind
        and (amount := first_amount(holder.page, other.start, other.end)) is not None
        and _is_teaser(other, amount)
        for other in siblings
    )
