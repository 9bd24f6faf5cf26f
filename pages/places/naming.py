"""Writes the selector and the `near` words that name a part of a page."""

import re
from collections.abc import Iterator
from itertools import islice

from pages.page import Element, Passage, Span
from pages.places import Place
from pages.places.near import describe
from pages.places.spot import Spot
from pages.places.tuning import NAMED_ANCESTORS

# This matches a name that a person chose and that needs no escaping. Generated names have digits, and keep changing.
_CHOSEN_NAME = re.compile(r"(?!.*\d.*\d.*\d)[a-zA-Z][\w-]{0,40}")
_LANDMARKS = frozenset({"main", "header", "footer", "nav", "aside", "address", "article", "table", "dl", "h1"})


def place_of(part: Element | Passage, span: Span | None = None) -> Place:
    """Writes the place of an element or passage, or of a span that counts from the start of either."""
    return place_at(Spot.of(part, span))


def place_at(spot: Spot) -> Place:
    """Writes the place for a spot. Where no words tell it from the rest of its element, that is the whole element."""
    element = tightest(spot)
    within = (element.start, element.end)
    near = None if spot.span == within else describe(spot.page, spot.span, within)
    return Place(spot.page.url, _selector(element), near)


def tightest(spot: Spot) -> Element:
    """Returns the outermost of the smallest elements that hold the spot."""
    start, end = spot.span
    best = element = spot.element
    if (element.start, element.end) == spot.span:
        return element
    while child := next((c for c in element.children if c.start <= start and end <= c.end), None):
        if (child.start, child.end) != (best.start, best.end):
            best = child
        element = child
    return best


def names_of(element: Element) -> list[str]:
    """Returns an element's id and classes, as CSS writes them."""
    names = [("#", element.attr("id")), *((".", name) for name in element.classes)]
    return [sign + name for sign, name in names if _CHOSEN_NAME.fullmatch(name)]


def _selector(element: Element) -> str:
    """Writes a selector for an element, by names where they single it out, since names outlast positions."""
    return next((css for css in _named_selectors(element) if element.page.select(css) == [element]), element.selector)


def _named_selectors(element: Element) -> Iterator[str]:
    own = _steps(element)
    yield from own
    if own or _CHOSEN_NAME.fullmatch(element.tag):
        scopes = (step for ancestor in element.ancestors() for step in _steps(ancestor)[:1])
        yield from (f"{scope} {(own or [element.tag])[0]}" for scope in islice(scopes, NAMED_ANCESTORS))


def _steps(element: Element) -> list[str]:
    return names_of(element)[:3] + [element.tag] * (element.tag in _LANDMARKS)
