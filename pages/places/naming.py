"""Writes the selector and the `near` words that name a part of a page."""

import re
from collections.abc import Iterator
from itertools import islice, product

from pages.page import Element, Page, Passage, Span, values_within
from pages.places import Place
from pages.places.spot import STAR, Spot, find_near, line_at
from pages.places.tuning import LONGEST_NEAR, NAMED_ANCESTORS
from pages.terms import terms_of
from pages.words import words

# This matches a name that a person chose and that needs no escaping. Generated names have digits, and keep changing.
_CHOSEN_NAME = re.compile(r"(?!.*\d.*\d.*\d)[a-zA-Z][\w-]{0,40}")
_LANDMARKS = frozenset({"main", "header", "footer", "nav", "aside", "address", "article", "table", "dl", "h1"})


def place_of(part: Element | Passage, span: Span | None = None) -> Place:
    """Writes the place of an element or passage, or of a span that counts from the start of either."""
    return place_at(Spot.of(part, span))


def place_at(spot: Spot) -> Place:
    """Writes the place for a spot. If no words single the spot out within its element, the place is the element."""
    element = tightest(spot)
    within = (element.start, element.end)
    near = None if spot.span == within else _near_for(spot.page, spot.span, within)
    return Place(spot.page.url, _selector(element), near)


def tightest(spot: Spot) -> Element:
    """Returns the smallest element that holds a spot. Of several with the same span, it returns the outermost."""
    start, end = spot.span
    best = element = spot.element
    if (element.start, element.end) == spot.span:
        return element
    while child := next((c for c in element.children if c.start <= start and end <= c.end), None):
        if (child.start, child.end) != (best.start, best.end):
            best = child
        element = child
    return best


def css_names(element: Element) -> list[str]:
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
    return css_names(element)[:3] + [element.tag] * (element.tag in _LANDMARKS)


def _near_for(page: Page, span: Span, within: Span) -> str | None:
    """Writes `near` words that find this span and no other. They leave out values if they can, as those change."""
    tries = (*_own_words(page, span, within), *_surroundings(page, span, within))
    return next((near for near in tries if find_near(near, page, within) == [span]), None)


def _own_words(page: Page, span: Span, within: Span) -> list[str]:
    """Returns the opening words of a span, if it is a whole line without values."""
    if span != line_at(page, span[0], within) or values_within(page, *span):
        return []
    return _openings(page.text[span[0] : span[1]])[1:]


def _surroundings(page: Page, span: Span, within: Span) -> Iterator[str]:
    """Yields `near` words made of the text around a span, the shortest first and those without values before others."""
    start, end = span
    line = line_at(page, start, within)
    before, after = (max(within[0], start - LONGEST_NEAR), start), (end, min(within[1], end + LONGEST_NEAR))
    clear_from = max((value[1] for value in values_within(page, *before)), default=before[0])
    clear_to = min((value[0] for value in values_within(page, *after)), default=after[1])
    if span == line and (values := values_within(page, *span)):
        # A line with values goes by the words between them, wherever it moves among the lines.
        edges = [start, *(edge for value in values for edge in value), end]
        runs = (page.text[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True))
        yield from (near for run in runs for near in _openings(run) if words(near))
    for left, right in ((clear_from, clear_to), (before[0], after[1])):
        # At the edge of a line no words are needed.
        heads = [""] * (start == line[0]) + _endings(page.text[left:start])
        tails = [""] * (end == line[1]) + _openings(page.text[end:right])
        pairs = sorted(product(enumerate(heads), enumerate(tails)), key=lambda pair: pair[0][0] + pair[1][0])
        yield from (f"{head} {STAR} {tail}".strip() for (_, head), (_, tail) in pairs if head or tail)


def _openings(text: str) -> list[str]:
    """Returns the first one, two, four… words of a text."""
    text = text.partition(STAR)[0][:LONGEST_NEAR]
    ends = [term.end for term in terms_of(text)] or [len(text)]
    return _distinct(text[:end] for end in _doubling(ends))


def _endings(text: str) -> list[str]:
    text = text.rpartition(STAR)[2]
    starts = [term.start for term in reversed(terms_of(text))] or [0]
    return _distinct(text[start:] for start in _doubling(starts))


def _doubling(items: list[int]) -> list[int]:
    return [items[min(count, len(items)) - 1] for count in (1, 2, 4, 8, len(items))]


def _distinct(texts: Iterator[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))
