"""Finds the amounts of money in a part of a page, and decides which of them is the price charged."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import islice, pairwise

from pages.class_names import is_struck_by_class
from pages.context import context_of, is_heading
from pages.former import FORMER_LABEL, SUCCESSOR_LABEL, SUCCESSOR_REACH, is_former
from pages.page import Element, Page, Passage, Span, element_at, upwards
from pages.values import Value, ValueKind, find_values
from pages.values.find import values_in_words
from pages.vocabulary import WITH_TAX, WITHOUT_TAX
from pages.words import words
from segmentation import tuning, vocabulary
from segmentation.markup import class_and_id
from segmentation.reading import Price, PriceRole
from segmentation.tuning import LONGEST_SIGN

_DIGITS = re.compile(r"\d+")
_NOTES = re.compile(r"[(（][^()（）]*[)）]|[-−]?\d{1,3}\s?%(?i: ?off)?\n?")  # an amount's tax or reduction


def money_in(line: Passage) -> list[Value]:
    """Returns the amounts of money in a line, also where the currency's sign is on the line above or below."""
    values = line.values
    if "\\" in line.text and (line.page.language.startswith("ja") or not line.text.isascii()):
        values = find_values(line.live.replace("\\", "¥"), line.page.language)  # as Japanese fonts draw it
    found = [value for value in values if value.kind is ValueKind.MONEY]
    if found or len(values) != 1 or values[0].text != line.text:
        return found
    above, below = (_sign_at(line.page, line.index + step) for step in (-1, 1))
    if line.index + 2 < len(line.page.passages) and line.page.passages[line.index + 2].text[0].isdigit():
        below = ""  # it may lead the next amount
    read = (value for text in (f"{above} {line.text}", f"{line.text} {below}") for value in _money(text, line.page))
    return [replace(value, text=line.text, start=0, end=len(line.text)) for value in read][:1]


def first_amount(page: Page, start: int, end: int) -> int | None:
    """Returns the position of the first amount of money between two positions of a page's text."""
    starts = _amount_starts(page)
    number = bisect_left(starts, start)
    return starts[number] if number < len(starts) and starts[number] < end else None


def has_amount(page: Page, start: int, end: int) -> bool:
    return first_amount(page, start, end) is not None


@lru_cache(maxsize=4)  # a list page, and the detail pages that are read beside it
def _amount_starts(page: Page) -> list[int]:
    return [line.start + value.start for line in page.passages for value in money_in(line)]


def _sign_at(page: Page, index: int) -> str:
    """Returns the text of a line, if it is short enough to be a currency's sign."""
    text = page.passages[index].text if 0 <= index < len(page.passages) else ""
    return text if len(text) <= LONGEST_SIGN and not any(map(str.isdigit, text)) else ""


def _money(text: str, page: Page) -> list[Value]:
    return [value for value in find_values(text, page.language) if value.kind is ValueKind.MONEY]


def prices_in(lines: Sequence[Passage]) -> list[Price]:
    """Returns the amounts in some lines, in page order and without those that are struck out."""
    prices: list[Price] = []
    for line in lines:
        if values := money_in(line) or _bare_prices(line) or _free_prices(line):
            prices += _read_line(line, values)
    return [_with_final_role(price, prices[max(n - 2, 0) : n + 3], lines[0].page) for n, price in enumerate(prices)]


def _label_of(line: Passage, start: int, after: int = 0) -> str:
    """Returns the words that label the value at `start` of a line. `after` is where the previous value ends.

    The label is the words between the two or, if the value opens the line, its column's header or its row's label.
    """
    if (before := " ".join(line.live[after:start].split())) or after:
        return before
    context = context_of(line)
    label = context.column if any(map(str.isalpha, context.column)) else context.label
    return "" if any(value.kind is ValueKind.MONEY for value in find_values(label)) else label


def doubtful_label(span: Span, page: Page, known: Set[str]) -> str:
    """Returns the words, if any, that may make an amount something other than the price, such as a deposit.

    There is no list of such words. Any label counts, unless it calls the amount a price or has only `known` words.
    """
    line = page.passage_at(span[0])
    start, end = (position - line.start for position in span)
    others = money_in(line)
    previous = max((other.end for other in others if other.end <= start), default=0)
    following = min((other.start for other in others if other.start >= end), default=len(line.text))
    label = _label_of(line, start, previous)
    if not words(label) and not _is_named_price(page, span):
        label = line.live[end:following] if words(line.live[end:following]) else _caption(line)
    label = label[-tuning.LONGEST_LABEL :]
    if SUCCESSOR_LABEL.fullmatch(label) or any(not m["any_charge"] for m in vocabulary.PRICE_LABEL.finditer(label)):
        return ""
    for note in (vocabulary.PRICE_LABEL, _NOTES, WITH_TAX, WITHOUT_TAX, vocabulary.FROM_BEFORE):
        label = note.sub(" ", label)
    return " ".join(word for word in words(label) if word not in known and not word.isdigit())


def _caption(line: Passage) -> str:
    """Returns the text of the line above, if it is a heading or the two lines have an element to themselves."""
    above = line.page.passages[max(line.index - 1, 0)]
    holder = next(e for e in upwards(line.element) if e.start <= above.start)
    is_pair = (holder.start, holder.end) == (above.start, line.end)
    return above.text if (is_pair or is_heading(above)) and not money_in(above) else ""


def charged_prices(prices: list[Price], page: Page) -> list[Price]:
    """Returns the prices that a buyer pays, with the one to show first.

    That is, for preference, one that is not zero, includes tax, is marked up as a price, and has been reduced.
    """
    best = min((price.role for price in prices), default=PriceRole.EXTRA)
    found = [price for price in prices if price.role == best < PriceRole.EXTRA]
    if len(found) > 1:
        found.sort(key=lambda p: not _is_reduced(p, prices, page))
        found.sort(key=lambda p: (not p.low, p.taxed is False, not _is_named_price(page, p.span), p.high is None))
    return found


def _is_reduced(price: Price, prices: list[Price], page: Page) -> bool:
    """Says whether a price's line also shows a former price, which the fee for a warranty or gift wrap never does."""
    line = page.passage_at(price.span[0])
    return line.live != line.text or any(
        p.role is PriceRole.FORMER and line.start <= p.span[0] < line.end for p in prices
    )


def _is_named_price(page: Page, span: Span) -> bool:
    holders = _own_elements(element_at(page, span[1] - 1), page.text[span[0] : span[1]])
    return any(vocabulary.PRICE_NAME.search(f"{class_and_id(e)} {e.attr('itemprop')}") for e in holders)


def _bare_prices(line: Passage) -> list[Value]:
    """Returns a line's one number, if its markup or label calls it a price though it has no known currency."""
    if line.end - line.start > tuning.LONGEST_LABEL or "%" in line.text:
        return []
    if len(numbers := [value for value in line.values if value.kind is ValueKind.NUMBER]) != 1:
        return []
    (number,) = numbers
    before, after = line.text[: number.start], line.text[number.end :]
    is_labelled = vocabulary.PRICE_LABEL.search(_label_of(line, number.start))
    if any(sum(map(str.isalpha, side)) > tuning.LONGEST_SIGN for side in (after, "" if is_labelled else before)):
        return []
    is_price = is_labelled or _is_named_price(line.page, (line.start + number.start, line.start + number.end))
    return [replace(number, unit="")] if is_price else []


def _free_prices(line: Passage) -> list[Value]:
    """Reads a word such as "Free" as a price of nothing, if it stands alone or under a label that means the price."""
    spelt = values_in_words(line.live, line.page.language) if line.end - line.start <= tuning.LONGEST_LABEL else []
    word = next((value for value in reversed(spelt) if value.kind is ValueKind.MONEY and not value.amount), None)
    if not (word and (rest := vocabulary.FREE_AFTER.fullmatch(line.live, word.end))):
        return []
    label = _label_of(line, word.start)
    names_row = line.element.tag == "td" and not word.start and label == context_of(line).label
    if label and not names_row and not vocabulary.PRICE_LABEL.search(label):
        return []
    return [replace(word, text=line.live[word.start : rest.end(1)], end=rest.end(1))]


def _read_line(line: Passage, values: list[Value]) -> Iterator[Price]:
    """Yields a price for each amount or range in a line, with the role that the words around it give it."""
    groups = _ranges(line.live, values)
    edges = [0, *(edge for first, last in groups for edge in (first.start, last.end)), len(line.text)]
    gaps = [_with_single_spaces(line.live[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    in_sentence = sum(map(len, gaps)) > tuning.SHORT_LINE * len(groups)
    gaps[0] = gaps[0].lstrip() or _label_of(line, edges[1])
    taxes = _taxes([*gaps[:-1], gaps[-1].strip() or _footnote(line)])
    for (first, last), (before, after), taxed in zip(groups, pairwise(gaps), taxes, strict=True):
        start, end = line.start + first.start, line.start + last.end
        if (element := element_at(line.page, end - 1)).hidden:
            continue
        shown = line.page.text[start:end]
        holders = list(_own_elements(element, shown))
        names = " ".join(holder.attr("class") for holder in holders)
        role, is_lowest = _role(before[-tuning.LONGEST_LABEL :], after[: tuning.LONGEST_LABEL], names)
        if role < PriceRole.FORMER and any(map(is_struck_by_class, holders)):
            role = PriceRole.FORMER
        is_mention = in_sentence and not vocabulary.PRICE_NAME.search(names)
        is_blank = not last.amount and bool(_DIGITS.search(shown))  # "$0.00" is an empty cart, or a price not yet set
        if role is PriceRole.PLAIN and (is_mention or is_blank):
            role = PriceRole.SECOND
        # Raised cents, as in 24⁹⁹, follow the whole part without a separator.
        scale = 100 if element.tag == "sup" and len(element.text) == 2 and shown[-3:].isdigit() else 1
        high = None if is_lowest and first is last else _amount(last) / scale
        ambiguous = first.ambiguous or last.ambiguous
        yield Price(shown, (start, end), _amount(first) / scale, high, last.unit, role, taxed, ambiguous)


def _with_single_spaces(text: str) -> str:
    """Collapses each run of spaces, which stands for struck-out text, into one space."""
    return " ".join(f"<{text}>".split())[1:-1]


def _ranges(text: str, values: list[Value]) -> list[tuple[Value, Value]]:
    """Pairs the two ends of each range, and each other value with itself."""
    groups: list[tuple[Value, Value]] = []
    for value in values:
        first = groups[-1][0] if groups and groups[-1][0] is groups[-1][1] else None
        if (
            first
            and _amount(first) < _amount(value)
            and vocabulary.RANGE_BETWEEN.fullmatch(text, first.end, value.start)
        ):
            groups[-1] = first, value
        else:
            groups.append((value, value))
    return groups


def _amount(value: Value) -> Decimal:
    assert value.amount is not None  # money and numbers always have one
    return value.amount


def _own_elements(element: Element, amount: str) -> Iterator[Element]:
    """Yields the nearest elements around an amount that hold no other number, so that their names are about it."""
    for holder in islice(upwards(element), 4):
        if holder.end - holder.start > 2 * tuning.LONGEST_LABEL:
            return
        if (text := holder.text) != amount and _count_numbers(_NOTES.sub("", text)) > _count_numbers(amount):
            return
        yield holder


def _count_numbers(text: str) -> int:
    return len(_DIGITS.findall(text))


def _footnote(line: Passage) -> str:
    """Returns the next line's text, if it is short enough to be a note on this line's price, such as "incl. VAT"."""
    following = line.page.passages[line.index + 1 : line.index + 2]
    text = following[0].text if following else ""
    is_note = len(text) <= tuning.LONGEST_LABEL and not any(map(money_in, following)) and not text.endswith(":")
    return text if is_note else ""


@lru_cache(maxsize=1024)  # the records of a list repeat their labels
def _role(before: str, after: str, names: str) -> tuple[PriceRole, bool]:
    """Returns an amount's role, by the text around it and its classes, and whether it is the lowest of several."""
    role = PriceRole.PLAIN
    if vocabulary.EXTRA_BEFORE.search(before) or vocabulary.EXTRA_AFTER.match(after):
        role = PriceRole.EXTRA
    elif FORMER_LABEL.search(before):
        role = PriceRole.FORMER
    elif (
        vocabulary.SECOND_BEFORE.search(before)
        or vocabulary.SECOND_AFTER.match(after)
        or vocabulary.SECOND_NAME.search(names)
    ):
        role = PriceRole.SECOND
    return role, bool(vocabulary.FROM_BEFORE.search(before) or vocabulary.FROM_AFTER.match(after))


def _taxes(gaps: list[str]) -> list[bool | None]:
    """Says for each amount of a line whether it includes tax, given the texts before, between and after them.

    A label between two amounts belongs to the first if the line's labels follow their amounts, and else to the second.
    """
    trailing = _taxed(gaps[-1]) is not None or _taxed(gaps[0]) is None
    labels = [gaps[0], *[""] * (len(gaps) - 2)]
    for index, gap in enumerate(gaps[1:-1]):
        opened = max(gap.rfind("("), gap.rfind("（"))
        if opened > max(gap.rfind(")"), gap.rfind("）")):
            split = opened
        else:
            split = len(gap) if trailing and not gap.rstrip().endswith((":", "：")) else 0
        labels[index] += f" {gap[:split]}"
        labels[index + 1] += gap[split:]
    labels[-1] += f" {gaps[-1][: tuning.LONGEST_LABEL]}"
    return [_taxed(label) for label in labels]


@lru_cache(maxsize=1024)
def _taxed(label: str) -> bool | None:
    if WITH_TAX.search(label):
        return True
    return False if WITHOUT_TAX.search(label) else None


def _with_final_role(price: Price, around: list[Price], page: Page) -> Price:
    """Corrects a price's role by its neighbours. A "regular price" is a former one only if another replaces it."""
    near = [other for other in around if other.low != price.low and other.currency == price.currency]
    if not near and price.role is not PriceRole.FORMER:
        return price
    near = [other for other in near if _distance(price, other) <= SUCCESSOR_REACH]
    lower = [other for other in near if 0 < other.low < price.low and other.role in (PriceRole.PLAIN, PriceRole.FORMER)]
    lower = [other for other in lower if other.taxed is not False or price.taxed is False]
    # After a price, "as low as" offers a bulk rate. Before a former price, it is the price.
    is_last = price.role is PriceRole.FORMER and all(other.span < price.span for other in lower)
    lower = [other for other in lower if is_last or other.high is not None or price.high is None]
    if price.role is PriceRole.FORMER and not lower:
        others = (other for other in near if other.role is PriceRole.PLAIN)
        if not any(is_former(page.live, price.span, other.span, other_is_lower=False) for other in others):
            price = replace(price, role=PriceRole.PLAIN)
    elif price.role is PriceRole.PLAIN and any(_replaces(other, price, page) for other in lower):
        price = replace(price, role=PriceRole.FORMER)
    if price.taxed is None and any(other.taxed and _is_net_of(other, price, page) for other in near):
        price = replace(price, taxed=False)
    return price


def _distance(one: Price, other: Price) -> int:
    return max(one.span[0] - other.span[1], other.span[0] - one.span[1])


def _between(one: Price, other: Price, page: Page) -> str:
    return page.text[min(one.span[1], other.span[1]) : max(one.span[0], other.span[0])]


def _is_net_of(taxed: Price, other: Price, page: Page) -> bool:
    """Says whether the `other` price is without tax because the `taxed` one follows it: 1,000円 (税込1,100円)."""
    return other.span < taxed.span and _between(taxed, other, page).lstrip().startswith(("(", "（"))


def _replaces(lower: Price, higher: Price, page: Page) -> bool:
    """Says whether the lower of two amounts that stand together replaces the higher.

    It does if a label such as "Now" stands between them, or if nothing does, as a style sheet then strikes one out.
    """
    if lower.role is not PriceRole.PLAIN or lower.low < higher.low * Decimal(tuning.DEEPEST_CUT):
        return False
    between = _NOTES.sub("", _between(lower, higher, page))
    if higher.span < lower.span and SUCCESSOR_LABEL.fullmatch(between):
        return True
    if (between := between.strip(" *")) != "\n":
        return between in ("", "→", "⇒")
    one, other = (element_at(page, price.span[1] - 1) for price in (lower, higher))
    return "td" not in (one.tag, other.tag) and (one.tag, one.classes) != (other.tag, other.classes)
