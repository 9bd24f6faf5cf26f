"""Reads what a record claims, and checks whether its detail page agrees."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache
from operator import attrgetter

from constraints.findings import Quote, quote
from pages.former import former_among
from pages.page import Page, Passage, Span
from pages.values import Value, ValueKind, find_values
from pages.values.units import same_unit
from pages.volatile import is_volatile
from pages.words import words
from segmentation import tuning
from segmentation.detail import DetailPage, same_title
from segmentation.prices import doubtful_label
from segmentation.reading import Aspect, ClaimVerdict, Price, RecordClaims
from segmentation.segment import Segment
from segmentation.vocabulary import IN_STOCK, SOLD_OUT


def claims_of(segment: Segment) -> RecordClaims:
    page, lines = segment.extent.page, segment.extent.lines
    by_tax: dict[bool, Price] = {}  # the first without tax, and the first of the others
    for price in segment.prices:
        by_tax.setdefault(price.taxed is False, price)
    prices = tuple((_quote(lines, price.span), price) for price in by_tax.values())
    dates = tuple(_quote_value(line, date) for line in lines for date in _dates(line))
    title = _quote(lines, segment.title)
    return RecordClaims(title, prices, dates[: tuning.MOST_DATES], _availability(lines), page.language)


def compare(claims: RecordClaims, page: Page) -> list[ClaimVerdict]:
    """Checks a record's claims against its detail page. Where the page says nothing clear, there is no verdict."""
    detail = DetailPage(page, "".join(claims.title.marked))
    others = (check(claims, detail) for check in (_check_title, _check_dates, _check_availability))
    return [*_check_prices(claims, detail), *filter(None, others)]


def gone(claims: RecordClaims, url: str) -> ClaimVerdict:
    return ClaimVerdict(Aspect.LINK, False, claims.title, Quote(url, ""))


def with_history(verdict: ClaimVerdict, earlier: Iterable[ClaimVerdict]) -> ClaimVerdict:
    """Notes on each side what it said before it changed, if the two have ever agreed."""
    # That a price once agreed says nothing of an amount under another label.
    alike = (each for each in earlier if each.aspect is verdict.aspect and verdict.label in ("", each.label))
    if verdict.agrees or not (before := next((each for each in alike if each.agrees or each.once_agreed), None)):
        return verdict
    return replace(
        verdict, listed=_since(verdict.listed, before.listed), detailed=_since(verdict.detailed, before.detailed)
    )


def _since(now: Quote, before: Quote) -> Quote:
    if now.marked == before.marked:
        return replace(now, was=before.was, was_marks=before.was_marks)
    return replace(now, was=before.text, was_marks=before.marks)


def _check_prices(claims: RecordClaims, detail: DetailPage) -> list[ClaimVerdict]:
    """Returns one verdict if the price agrees, or else one for each label under which the page gives another price."""
    verdicts = [verdict for claim in claims.prices for verdict in _check_price(claims, *claim, detail)]
    by_label = {verdict.label: verdict for verdict in reversed(verdicts) if not verdict.agrees}
    return [by_label[""]] if "" in by_label else list(reversed(by_label.values())) or verdicts[:1]


def _check_price(claims: RecordClaims, said: Quote, listed: Price, detail: DetailPage) -> Iterator[ClaimVerdict]:
    # The item's name is no label, and neither are the words that the list has before its price.
    headline = detail.headline.text if detail.headline else ""
    known = set(words(f"{claims.title.marked[0]} {headline} {said.text[: said.marks[0][0]]}"))
    label = cache(lambda span: doubtful_label(span, detail.page, known))
    shown = [price for price in detail.prices if _comparable(listed, price)]
    sure = [price for price in shown[: tuning.SAMPLE] if not label(price.span)]
    if any(price.low == price.high for price in (sure or shown)[:1]):  # so a range is of instalments or the like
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
    """Says whether a price's separator is unclear. Without a language, `1.150 €` may be the other's `1.15 €`."""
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
    """Quotes "in stock" or "sold out". None where both are said, as for variants or by a template."""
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
