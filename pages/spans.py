"""Finds what lies at a position of a page's text, between two positions, or around an element."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter

from pages.page import Element, Link, Page, Passage, Run, Span
from pages.values import Value, ValueKind


def runs_within(page: Page, start: int, end: int) -> list[Run]:
    """Returns the visible runs that start between two positions."""
    first = bisect_left(page.runs, start, key=attrgetter("start"))
    runs = page.runs[first : bisect_left(page.runs, end, first, key=attrgetter("start"))]
    return [run for run in runs if not run.element.hidden]


def element_at(page: Page, position: int) -> Element:
    return page.runs[bisect_right(page.runs, position, key=attrgetter("start")) - 1].element


def links_within(page: Page, start: int, end: int) -> list[Link]:
    """Returns the links that start between two positions, and those around a picture just before the first."""
    first = bisect_left(page.links, start - 1, key=lambda link: link.element.start)
    links = page.links[first : bisect_left(page.links, end, first, key=lambda link: link.element.start)]
    return [link for link in links if link.element.start >= start or link.element.start == link.element.end]


def passages_within(page: Page, start: int, end: int) -> list[Passage]:
    """Returns the passages that a span touches or, for an empty span, the one that it stands in."""
    return page.passages[page.passage_at(start).index : page.passage_at(max(start, end - 1)).index + 1]


def values_within(page: Page, start: int, end: int, kind: ValueKind | None = None) -> dict[Span, Value]:
    """Returns the values between two positions in order, keyed by their spans in the page's text."""
    values = {
        (passage.start + value.start, passage.start + value.end): value
        for passage in passages_within(page, start, end)
        for value in passage.values
        if kind in (None, value.kind)
    }
    return {span: value for span, value in values.items() if start <= span[0] and span[1] <= end}


def upwards(element: Element) -> Iterator[Element]:
    """Yields the element, and then those around it, nearest first."""
    yield element
    yield from element.ancestors()


def nearest(element: Element, *tags: str) -> Element | None:
    """Returns the element itself or its nearest ancestor that has one of the tags."""
    return next((holder for holder in upwards(element) if holder.tag in tags), None)
