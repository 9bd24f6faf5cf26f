"""What a place says, as a sequence of terms."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from pages.edits.terms import Term, terms_of
from pages.elements import Element, Passage, Span
from pages.places.spot import Line, Spot
from pages.urls import normalise
from pages.values import Value, ValueKind
from pages.words import fold


class Contrast(NamedTuple):
    """What two statements have at one point, as spans of their pages. An empty span is where something is missing."""

    ours: Span | None  # None if no point of it corresponds
    theirs: Span | None

    def swapped(self) -> "Contrast":
        return Contrast(self.theirs, self.ours)


class Statement:
    """With a kind, only values of that kind are terms. Nothing struck out is. Positions are in the page's text."""

    def __init__(self, spot: Spot, kind: ValueKind | None = None) -> None:
        self.spot = spot
        self.kind = kind

    @cached_property
    def lines(self) -> list[list[Term]]:
        """The terms of each of the spot's lines."""
        if self.kind is ValueKind.LINK:
            return [list(_links(line)) for line in self.spot.lines]
        lines = [_terms(line) for line in self.spot.lines]
        return [[t for t in line if t.value and t.value.kind is self.kind] for line in lines] if self.kind else lines

    @cached_property
    def terms(self) -> list[Term]:
        return [term for line in self.lines for term in line]

    @cached_property
    def wording(self) -> str:
        """Equal for two statements that are written alike, whatever their pages make of the values."""
        return " ".join(term.key for term in self.terms) if self.kind is ValueKind.LINK else squeeze(self.spot.live)

    def has(self, term: Term) -> bool:
        return any(same(term, own) for own in self._by_key.get(term.key, {}).values())

    @property
    def is_clear(self) -> bool:
        """Whether it says something that can be compared."""
        return any(not (self.kind and term.value and term.value.ambiguous) for term in self.terms)

    def terms_in(self, span: Span) -> list[Term]:
        first = bisect_right(self.terms, span[0], key=lambda term: term.end)
        return self.terms[first : bisect_left(self.terms, span[1], first, key=lambda term: term.start)]

    def keys_in(self, spans: Iterable[Span | None]) -> set[str]:
        return {term.key for span in spans if span for term in self.terms_in(span)}

    @cached_property
    def _by_key(self) -> dict[str, dict[str, Term]]:
        spellings: dict[str, dict[str, Term]] = defaultdict(dict)
        for term in self.terms:
            spellings[term.key][term.value.text if term.value else ""] = term
        return spellings


def same(one: Term, other: Term) -> bool:
    return one.value.same(other.value) if one.value and other.value else one.key == other.key


def squeeze(text: str) -> str:
    return " ".join(fold(text).split())


def holder(passage: Passage, tag: str) -> Element | None:
    """The nearest element of that tag around the passage."""
    return next((element for element in (passage.element, *passage.element.ancestors()) if element.tag == tag), None)


def _links(line: Line) -> Iterator[Term]:
    passage = line.passage
    for link in passage.links:
        start, end = link.element.start, min(link.element.end, passage.end)
        inside = passage.start + line.start < end and start < passage.start + line.end
        if link.url and inside and passage.page.live[start:end].strip():
            try:
                target = normalise(link.url)
            except ValueError:
                continue
            yield Term(target, start, end, Value(ValueKind.LINK, link.href, start, end, target))


def _terms(line: Line) -> list[Term]:
    """Also those that the line has only in part, as the amount in `$<b>24</b>`."""
    offset = line.passage.start
    return [
        Term(key, offset + start, offset + end, value)
        for key, start, end, value in terms_of(line.passage.live, line.passage.values)
        if line.start < end and start < line.end
    ]
