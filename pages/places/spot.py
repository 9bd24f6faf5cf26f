"""Locates a place on one version of its page, by its selector and `near` alone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pages.page import Element, Page, Passage, Span
from pages.places import Place
from pages.places.near import find_near
from pages.spans import passages_within
from pages.values import ValueKind


class SpotLine(NamedTuple):
    """A passage, or as much of it as a spot covers. Positions count from the start of the passage."""

    passage: Passage
    start: int
    end: int

    @property
    def live(self) -> str:
        return self.passage.live[self.start : self.end]


@dataclass(frozen=True)
class Spot:
    """The element and the spans of text at which a place is found on one version of its page."""

    element: Element  # the element that holds it; the first, if a selector hit several
    spans: tuple[Span, ...]  # of the page's text, in order; one unless a selector hit several elements

    @classmethod
    def of(cls, part: Element | Passage, span: Span | None = None) -> Spot:
        """Makes the spot of an element or passage, or of a span that counts from the start of either."""
        element = part.element if isinstance(part, Passage) else part
        return cls(element, ((part.start + span[0], part.start + span[1]) if span else (part.start, part.end),))

    @property
    def page(self) -> Page:
        return self.element.page

    @property
    def span(self) -> Span:
        return self.spans[0][0], self.spans[-1][1]

    @cached_property
    def lines(self) -> list[SpotLine]:
        return [
            SpotLine(passage, max(start - passage.start, 0), min(end, passage.end) - passage.start)
            for start, end in self.spans
            if start < end
            for passage in passages_within(self.page, start, end)
        ]

    @cached_property
    def live(self) -> str:
        """The spot's lines, with spaces in place of what is struck out."""
        return "\n".join(line.live for line in self.lines)


def hits(place: Place, page: Page, kind: ValueKind | None = None) -> list[Spot]:
    """Returns the spots with text that a place's selector and `near` lead to. `kind` is the kind of value wanted."""
    spots: list[Spot] = []
    page = page.part_for(place.select)
    for element in page.select(place.select) if place.select else [page.root]:
        if element.start < element.end and not (spots and element.start < spots[-1].span[1]):
            spots.append(Spot.of(element))
    if not place.near or not place.near.strip():
        return spots
    return [Spot(spot.element, (span,)) for spot in spots for span in find_near(place.near, page, spot.span, kind)]


def locate(place: Place, page: Page, kind: ValueKind | None = None) -> Spot | None:
    """Finds a place by its selector and `near`. Several elements are read together, but `near` must match once."""
    found = hits(place, page, kind)
    if not found or (place.near and len(found) > 1):
        return None
    return Spot(found[0].element, tuple(spot.span for spot in found))
