"""Locates a place on one version of its page, by its selector and its `near` words alone."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pages.former import FORMER_LABEL, former_among
from pages.page import Element, Page, Passage, Span, passages_within, values_within
from pages.places import Place
from pages.places.tuning import LONGEST_STRETCH
from pages.values import ValueKind

STAR = "*"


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


def matching_spots(place: Place, page: Page, kind: ValueKind | None = None) -> list[Spot]:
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
    found = matching_spots(place, page, kind)
    if not found or (place.near and len(found) > 1):
        return None
    return Spot(found[0].element, tuple(spot.span for spot in found))


def find_near(near: str, page: Page, within: Span, kind: ValueKind | None = None) -> list[Span]:
    """Finds the spans that a place's `near` words can mean.

    With a star, that is the text for which the star stands. Without one, it is each line that has the words or, if a
    `kind` is given, the value of that kind beside them.
    """
    start, end = within
    text = page.text[start:end]
    head, star, tail = near.partition(STAR)
    if star:
        opening = rf"{_literal(head)}\s*" if head.strip() else "^"
        closing = rf"\s*{_literal(tail)}" if tail.strip() else "$"
        matches = re.finditer(rf"{opening}(\S.{{0,{LONGEST_STRETCH}}}?)(?={closing})", text, re.I | re.M)
        return [(start + match.start(1), start + match.end(1)) for match in matches]
    found = [(start + match.start(), start + match.end()) for match in re.finditer(_literal(near), text, re.I)]
    if kind:
        values = [value for words in found if (value := _value_beside(page, words, within, kind))]
        if values:
            return list(dict.fromkeys(values))
    return list(dict.fromkeys(line_at(page, at, within) for at, _ in found))


def _literal(text: str) -> str:
    """Builds a pattern for the text's words with any spacing, which does not match inside a longer word."""
    text = text.strip()
    opening = r"(?<![a-z0-9])" if re.match(r"[a-zA-Z0-9]", text) else ""
    closing = r"(?![a-z])" if re.search(r"[a-zA-Z]$", text) else ""
    return opening + r"\s*".join(map(re.escape, text.split())) + closing


def line_at(page: Page, position: int, within: Span) -> Span:
    passage = page.passage_at(position)
    return max(passage.start, within[0]), min(passage.end, within[1])


def _value_beside(page: Page, words: Span, within: Span, kind: ValueKind) -> Span | None:
    """Finds the first value after the words in their line, else the last before them, else the next line's first.

    A former value is passed over, unless the words are what calls it so.
    """
    start, end = line_at(page, words[0], within)
    choices = values_within(page, words[0], end, kind)
    if not choices and (earlier := values_within(page, start, words[1], kind)):
        return max(earlier.keys() - former_among(page.live, earlier) or earlier)
    if not choices and end < within[1]:
        choices = values_within(page, *line_at(page, end + 1, within), kind)
    is_asked_for = FORMER_LABEL.search(page.text, *words)
    former = set() if is_asked_for else former_among(page.live, choices)
    return min(choices.keys() - former or choices, default=None)
