"""Checks what a record claims against what its detail page says of its own item."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache, cached_property
from itertools import takewhile
from operator import attrgetter

from rapidfuzz import fuzz

from constraints.findings import Quote, quote
from pages.context import in_frame, shared_depth
from pages.force import is_volatile
from pages.former import SUCCESSOR_REACH, former_among
from pages.page import HEADINGS, Element, Link, Page, Passage, Span, element_at, links_within, nearest, upwards
from pages.values import Value, ValueKind, find_values
from pages.values.units import same_unit
from pages.words import fold, words
from segmentation import tuning
from segmentation.markup import class_and_id, detail_target, folder_or_script, markup_kind
from segmentation.prices import doubtful_label, first_amount, has_amount, prices_in
from segmentation.reading import Aspect, ClaimVerdict, Price, PriceRole, RecordClaims, is_cut, letters_and_digits
from segmentation.segment import Segment
from segmentation.vocabulary import BUTTON_NAME, IN_STOCK, RELATED_NAME, RELATED_TEXT, SLIDER_NAME, SOLD_OUT, TITLE_NAME

_ANY_LINE = 7  # the rank after those of the six headings


def same_title(listed: str, shown: str) -> bool:
    """Says whether two titles name one item, as one has all the other's words. A list may cut a title short."""
    ours, theirs = set(words(listed)[: -1 if is_cut(listed) else None]), set(words(shown))
    shares_words = ours <= theirs or (theirs <= ours and 2 * len(theirs) >= len(ours))
    return shares_words or letters_and_digits(listed) in letters_and_digits(shown)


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
        """The item's prices, nearest to the headline first. A sidebar's or teaser's counts only if it is nearest."""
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
        """Returns a key that sorts positions by nearness to the headline: in the markup, and then in the text."""
        if not self.headline:
            return 0, False, position
        depth = shared_depth(self.headline, self.page.passage_at(position))
        return -depth, position < self.headline.start, abs(position - self.headline.start)

    def _has_own_price(self, line: Passage) -> bool:
        """Says whether a line has an amount that is not another item's, even if it also links to another page."""
        return any(not self._is_about_another(price.span[1] - 1) for price in prices_in([line]))

    def _is_about_another(self, position: int) -> bool:
        """Says whether a position is in a link to another page, or in a strip of related items."""
        if self._leads_away(position) or any(start <= position < end for start, end in self._related):
            return True
        return any(
            RELATED_NAME.search(names := class_and_id(holder))
            or SLIDER_NAME.search(names)
            or (_is_teaser(holder, position) and _has_twin(holder))
            for holder in self._branch(position)
        )

    def _is_doubtful(self, position: int) -> bool:
        """Says whether a position is in a menu, a sidebar or a teaser, and so may be about another item."""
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
        return bool(link and detail_target(link) and not BUTTON_NAME.search(link.element.attr("class")))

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
    """Says whether an element advertises another page: it is small, and opens with a link or links to a like page."""
    if holder.end - holder.start > tuning.LONGEST_TEASER:
        return False
    page = holder.page
    for link in links_within(page, holder.start, holder.end + 1):
        start, end = link.element.start, link.element.end
        opens = start <= position and (start == end or page.passage_at(start).start == start)
        alike = folder_or_script(link.url) == folder_or_script(page.url)
        if (opens or alike) and detail_target(link) and holder in link.element.ancestors():
            return True
    return False


def _has_twin(holder: Element) -> bool:
    """Says whether a sibling is a like card with a link and a price of its own, as in a strip of products."""
    kind, siblings = markup_kind(holder), holder.parent.children[: tuning.SAMPLE] if holder.parent else []
    return any(
        other is not holder
        and markup_kind(other) == kind
        and (amount := first_amount(holder.page, other.start, other.end)) is not None
        and _is_teaser(other, amount)
        for other in siblings
    )


def claims_of(segment: Segment) -> RecordClaims:
    """Returns what a record claims about its item: its title, prices, dates and availability."""
    page, lines = segment.extent.page, segment.extent.lines
    by_tax: dict[bool, Price] = {}  # the first price without tax, and the first of the other prices
    for price in segment.prices:
        by_tax.setdefault(price.taxed is False, price)
    prices = tuple((_quote(lines, price.span), price) for price in by_tax.values())
    dates = tuple(_quote_value(line, date) for line in lines for date in _dates(line))
    title = _quote(lines, segment.title)
    return RecordClaims(title, prices, dates[: tuning.MOST_DATES], _availability(lines), page.language)


def check_claims(claims: RecordClaims, page: Page) -> list[ClaimVerdict]:
    """Checks a record's claims against its detail page. Where the page says nothing clear, there is no verdict."""
    detail = DetailPage(page, "".join(claims.title.marked))
    others = (check(claims, detail) for check in (_check_title, _check_dates, _check_availability))
    return [*_check_prices(claims, detail), *filter(None, others)]


def gone_verdict(claims: RecordClaims, url: str) -> ClaimVerdict:
    """Returns the verdict on a record whose detail page no longer exists."""
    return ClaimVerdict(Aspect.LINK, False, claims.title, Quote(url, ""))


def with_history(verdict: ClaimVerdict, earlier: Iterable[ClaimVerdict]) -> ClaimVerdict:
    """Adds to a disagreeing verdict what each side said when the two last agreed, if they ever did."""
    # An earlier agreement counts only for the amount under the same label.
    alike = (each for each in earlier if each.aspect is verdict.aspect and verdict.label in ("", each.label))
    if verdict.agrees or not (before := next((each for each in alike if each.agrees or each.once_agreed), None)):
        return verdict
    return replace(
        verdict,
        listed=_with_earlier_text(verdict.listed, before.listed),
        detailed=_with_earlier_text(verdict.detailed, before.detailed),
    )


def _with_earlier_text(now: Quote, before: Quote) -> Quote:
    if now.marked == before.marked:
        return replace(now, was=before.was, was_marks=before.was_marks)
    return replace(now, was=before.text, was_marks=before.marks)


def _check_prices(claims: RecordClaims, detail: DetailPage) -> list[ClaimVerdict]:
    """Returns one verdict if the price agrees, or else one for each label under which the page gives another price."""
    verdicts = [verdict for claim in claims.prices for verdict in _check_price(claims, *claim, detail)]
    by_label = {verdict.label: verdict for verdict in reversed(verdicts) if not verdict.agrees}
    return [by_label[""]] if "" in by_label else list(reversed(by_label.values())) or verdicts[:1]


def _check_price(claims: RecordClaims, said: Quote, listed: Price, detail: DetailPage) -> Iterator[ClaimVerdict]:
    """Yields the page's price that agrees with a listed one or, if none does, each that contradicts it."""
    # The item's name is no label, and neither are the words that the list has before its price.
    headline = detail.headline.text if detail.headline else ""
    known = set(words(f"{claims.title.marked[0]} {headline} {said.text[: said.marks[0][0]]}"))
    label = cache(lambda span: doubtful_label(span, detail.page, known))
    shown = [price for price in detail.prices if _comparable(listed, price)]
    sure = [price for price in shown[: tuning.SAMPLE] if not label(price.span)]
    if any(price.low == price.high for price in (sure or shown)[:1]):  # then a range is only for instalments
        shown = [price for price in shown if price.high == price.low or price.low == listed.low]
    agreeing = [price for price in shown if _agree(listed, price)][:1]
    rivals = [price for price in shown[: tuning.SAMPLE] if price.role <= listed.role]
    rivals = [price for price in rivals if price in sure] or rivals
    for price in agreeing or ([] if _other_variant(listed, rivals, detail.page) else rivals):
        is_unclear = _may_be_misread(listed, price, claims.language) or _may_be_misread(price, listed, detail.language)
        if agreeing or not is_unclear:
            ratio = float(listed.low / price.low) if listed.low and price.low else None
            there = _quote(detail.page.passages, price.span)
            yield ClaimVerdict(Aspect.PRICE, bool(agreeing), said, there, ratio, label(price.span))


def _may_be_misread(price: Price, other: Price, language: str) -> bool:
    """Says whether a price's separator is unclear: with no language, `1.150 €` may equal the other's `1.15 €`."""
    readings = (value.amount for mark in ".," for value in find_values(price.text, decimal=mark))
    return price.ambiguous or (not language and other.low in readings)


def _comparable(listed: Price, shown: Price) -> bool:
    """Says whether two prices can be compared. Those in different currencies, or with and without tax, cannot."""
    if not listed.is_set or not same_unit(listed.currency, shown.currency):
        return False
    if listed.taxed is not None and shown.taxed is not None:
        return listed.taxed == shown.taxed
    net, other = (listed, shown) if listed.taxed is False else (shown, listed)
    return net.taxed is not False or not net.low < other.low <= net.low * Decimal(1 + tuning.HIGHEST_TAX)


def _agree(listed: Price, shown: Price) -> bool:
    if listed.low == listed.high:
        return shown.low <= listed.low and (shown.high is None or listed.low <= shown.high)
    if shown.low == shown.high and listed.high is not None:
        return listed.low <= shown.low <= listed.high
    return listed.low == shown.low and (listed.high is None or shown.high in (None, listed.high))


def _other_variant(listed: Price, shown: list[Price], page: Page) -> bool:
    """Says whether the list gives the lowest price, and the page only that of the variant that is chosen."""
    single = len({price.low for price in shown}) == 1 and shown[0].low == shown[0].high
    return listed.high is None and single and listed.low < shown[0].low and bool(page.select("option, [type=radio]"))


def _check_title(claims: RecordClaims, detail: DetailPage) -> ClaimVerdict | None:
    if not (line := detail.headline):
        return None
    agrees = same_title("".join(claims.title.marked), line.text)
    return ClaimVerdict(Aspect.TITLE, agrees, claims.title, quote(line, [(0, len(line.text))]))


def _check_dates(claims: RecordClaims, detail: DetailPage) -> ClaimVerdict | None:
    listed = [(said, date) for said in claims.dates for date in find_values(said.marked[0], claims.language)[:1]]
    if not listed:
        return None
    lines = detail.own([line for line in detail.page.passages if any(_dates(line))])
    shown = [(line, date) for line in lines for date in _dates(line)]
    missing = [said for said, date in listed if not any(date.same(other) for _, other in shown)]
    others = [(line, other) for line, other in shown if not any(date.same(other) for _, date in listed)]
    if missing:
        return ClaimVerdict(Aspect.DATE, False, missing[0], _quote_value(*others[0])) if others else None
    said, date = listed[0]
    return ClaimVerdict(Aspect.DATE, True, said, _quote_value(*next(pair for pair in shown if date.same(pair[1]))))


def _dates(line: Passage) -> Iterator[Value]:
    """Yields the dates of a line that surely hold: not ambiguous, not former, and no clock or "last updated"."""
    if dates := {(value.start, value.end): value for value in line.values if value.kind is ValueKind.DATE}:
        former = former_among(line.live, dates)
        for span, date in dates.items():
            if not (date.ambiguous or span in former or is_volatile(line, span)):
                yield date


def _check_availability(claims: RecordClaims, detail: DetailPage) -> ClaimVerdict | None:
    if not claims.availability:
        return None
    lines = [line for line in detail.page.passages if SOLD_OUT.search(line.live) or IN_STOCK.search(line.live)]
    if not (shown := _availability(detail.own(lines))):
        return None
    agrees = bool(SOLD_OUT.search(shown.marked[0])) == bool(SOLD_OUT.search(claims.availability.marked[0]))
    return ClaimVerdict(Aspect.AVAILABILITY, agrees, claims.availability, shown)


def _availability(lines: list[Passage]) -> Quote | None:
    """Quotes "in stock" or "sold out". Returns None if the lines say both, as they may for an item's variants."""
    short = [line for line in lines if line.end - line.start <= tuning.SHORT_LINE]
    sold_out = [(line, found) for line in short if (found := SOLD_OUT.search(line.live))]
    in_stock = [(line, found) for line in short if (found := IN_STOCK.search(line.live))]
    if bool(sold_out) == bool(in_stock):
        return None
    line, found = (sold_out or in_stock)[0]
    return quote(line, [found.span()])


def _quote(lines: list[Passage], span: Span) -> Quote:
    line = lines[bisect_right(lines, span[0], key=attrgetter("start")) - 1]
    return quote(line, [(span[0] - line.start, min(span[1], line.end) - line.start)])


def _quote_value(line: Passage, value: Value) -> Quote:
    return quote(line, [(value.start, value.end)])
