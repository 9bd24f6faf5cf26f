"""Finds where a page shows amounts of money, including those that only its layout shows to be money."""

from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache

from pages.page import Page, Passage
from pages.values import Value, ValueKind, find_values
from segmentation.tuning import LONGEST_SIGN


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
