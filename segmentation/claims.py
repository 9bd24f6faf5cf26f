"""What a record claims, and whether its detail page agrees."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from operator import attrgetter

from constraints.findings import Quote, quote
from pages.elements import Passage, Span
from pages.former import former_among
from pages.page import Page
from pages.values import Value, ValueKind, find_values
from pages.values.units import same_unit
from pages.volatile import is_volatile
from segmentation import tuning
from segmentation.detail import DetailPage, same_title
from segmentation.prices import has_digit
from segmentation.reading import Aspect, Claims, Price, Verdict
from segmentation.segment import Segment
from segmentation.vocabulary import IN_STOCK, SOLD_OUT


def claims_of(segment: Segment) -> Claims:
    page, lines = segment.extent.page, segment.extent.lines
    by_tax: dict[bool, Price] = {}  # the first without tax, and the first of the others
    for price in segment.prices:
        by_tax.setdefault(price.taxed is False, price)
    prices = tuple((_quote(lines, price.span), price) for price in by_tax.values())
    dates = tuple(_quote_value(line, date) for line in lines for date in _dates(line))
    title = _quote(lines, segment.title)
    return Claims(title, prices, dates[: tuning.MOST_DATES], _availability(lines), page.language)


def compare(claims: Claims, page: Page) -> list[Verdict]:
    """A claim on which the detail page says nothing clear gets no verdict."""
    detail = DetailPage(page, "".join(claims.title.marked))
    verdicts = (check(claims, detail) for check in (_check_price, _check_title, _check_dates, _check_availability))
    return [verdict for verdict in verdicts if verdict]


def gone(claims: Claims, url: str) -> Verdict:
    return Verdict(Aspect.LINK, False, claims.title, Quote(url, ""))


def with_history(verdict: Verdict, before: Verdict | None) -> Verdict:
    """Notes on each side what it said before it changed, if the two have ever agreed."""
    if verdict.agrees or not before or not (before.agrees or before.once_agreed):
        return verdict
    return replace(
        verdict, listed=_since(verdict.listed, before.listed), detailed=_since(verdict.detailed, before.detailed)
    )


def _since(now: Quote, before: Quote) -> Quote:
    if now.marked == before.marked:
        return replace(now, was=before.was, was_marks=before.was_marks)
    return replace(now, was=before.text, was_marks=before.marks)


def _check_price(claims: Claims, detail: DetailPage) -> Verdict | None:
    verdicts = []
    for said, listed in claims.prices:
        shown = [price for price in detail.prices if _comparable(listed, price)]
        if shown and shown[0].low == shown[0].high:  # so a range further off is of something else, such as instalments
            shown = [price for price in shown if price.high == price.low or price.low == listed.low]
        agreeing = [price for price in shown if _agree(listed, price)]
        if not (nearest := agreeing or [price for price in shown if price.role <= listed.role]):
            continue
        if not agreeing and (listed.ambiguous or nearest[0].ambiguous or _other_variant(listed, shown, detail.page)):
            continue
        ratio = float(listed.low / nearest[0].low)
        there = _quote(detail.page.passages, nearest[0].span)
        verdicts.append(Verdict(Aspect.PRICE, bool(agreeing), said, there, ratio))
    return min(verdicts, key=lambda verdict: verdict.agrees, default=None)


def _comparable(listed: Price, shown: Price) -> bool:
    """Amounts in different currencies, or with and without tax, are different facts."""
    if not listed.low or not same_unit(listed.currency, shown.currency):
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
    """Whether the list gives the lowest price, and the page only that of the variant that is chosen."""
    single = len({price.low for price in shown}) == 1 and shown[0].low == shown[0].high
    return listed.high is None and single and listed.low < shown[0].low and bool(page.select("option, [type=radio]"))


def _check_title(claims: Claims, detail: DetailPage) -> Verdict | None:
    if not (line := detail.headline):
        return None
    agrees = same_title("".join(claims.title.marked), line.text)
    return Verdict(Aspect.TITLE, agrees, claims.title, quote(line, [(0, len(line.text))]))


def _check_dates(claims: Claims, detail: DetailPage) -> Verdict | None:
    listed = [(said, date) for said in claims.dates for date in find_values(said.marked[0], claims.language)[:1]]
    if not listed:
        return None
    lines = detail.own([line for line in detail.page.passages if any(_dates(line))])
    shown = [(line, date) for line in lines for date in _dates(line)]
    missing = [said for said, date in listed if not any(date.same(other) for _, other in shown)]
    others = [(line, other) for line, other in shown if not any(date.same(other) for _, date in listed)]
    if missing:
        return Verdict(Aspect.DATE, False, missing[0], _quote_value(*others[0])) if others else None
    said, date = listed[0]
    return Verdict(Aspect.DATE, True, said, _quote_value(*next(pair for pair in shown if date.same(pair[1]))))


def _dates(line: Passage) -> Iterator[Value]:
    """Those that surely hold: not ambiguous, not former, and no clock or "last updated"."""
    if has_digit(line.text):
        dates = {(value.start, value.end): value for value in line.values if value.kind is ValueKind.DATE}
        former = former_among(line.live, dates)
        for span, date in dates.items():
            if not (date.ambiguous or span in former or is_volatile(line, span)):
                yield date


def _check_availability(claims: Claims, detail: DetailPage) -> Verdict | None:
    if not claims.availability:
        return None
    lines = [line for line in detail.page.passages if SOLD_OUT.search(line.live) or IN_STOCK.search(line.live)]
    if not (shown := _availability(detail.own(lines))):
        return None
    agrees = bool(SOLD_OUT.search(shown.marked[0])) == bool(SOLD_OUT.search(claims.availability.marked[0]))
    return Verdict(Aspect.AVAILABILITY, agrees, claims.availability, shown)


def _availability(lines: list[Passage]) -> Quote | None:
    """None where both are said, as for variants or by a template whose style sheet shows one."""
    short = [line for line in lines if line.end - line.start <= tuning.LONGEST_PRICE_LINE]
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
