"""What a place says, as a sequence of terms."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from pages.elements import Element, Passage, Span
from pages.places.spot import Line, Spot
from pages.urls import normalise
from pages.values import Value, ValueKind
from pages.words import UNSPACED, fold, locate_words

_UNSPACED_OR_SIGN = re.compile(rf"([{UNSPACED}])|[^\w\s]")


class Term(NamedTuple):
    """A value, or a word or symbol outside all values. Positions are in the page's text."""

    key: str
    start: int
    end: int
    value: Value | None = None

    def same(self, other: "Term") -> bool:
        return self.value.same(other.value) if self.value and other.value else self.key == other.key


class Difference(NamedTuple):
    """What two statements have at one point, as spans of their pages. An empty span is where something is missing."""

    ours: Span | None  # None if no point of it corresponds
    theirs: Span | None

    def swapped(self) -> "Difference":
        return Difference(self.theirs, self.ours)


class Statement:
    """With a kind, only its values of that kind are terms. What is struck out is never one."""

    def __init__(self, spot: Spot, kind: ValueKind | None = None) -> None:
        self.spot = spot
        self.kind = kind

    @cached_property
    def lines(self) -> list[list[Term]]:
        """The terms of each of the spot's lines."""
        if self.kind is ValueKind.LINK:
            return [list(_links(line)) for line in self.spot.lines]
        if self.kind:
            values = [list(_values(line)) for line in self.spot.lines]
            return [[term for term in line if term.value and term.value.kind is self.kind] for line in values]
        return [_terms(line) for line in self.spot.lines]

    @cached_property
    def terms(self) -> list[Term]:
        return [term for line in self.lines for term in line]

    @cached_property
    def wording(self) -> str:
        """Equal for two statements that are written alike, whatever their pages make of the values."""
        return " ".join(term.key for term in self.terms) if self.kind is ValueKind.LINK else squeeze(self.spot.live)

    def has(self, term: Term) -> bool:
        return any(term.same(own) for own in self._by_key.get(term.key, {}).values())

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


def squeeze(text: str) -> str:
    return " ".join(fold(text).split())


def holder(passage: Passage, tag: str) -> Element | None:
    """The nearest element of that tag around the passage."""
    return next((element for element in (passage.element, *passage.element.ancestors()) if element.tag == tag), None)


def _values(line: Line) -> Iterator[Term]:
    """Also one that the line has only in part, as in `$<b>24</b>`."""
    offset = line.passage.start
    for value in line.passage.values:
        if line.start < value.end and value.start < line.end:
            yield Term(f"{value.kind}:{value.key}", offset + value.start, offset + value.end, value)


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
    """Scripts without spaces give a term for each character, so that a difference is marked exactly."""
    values = list(_values(line))
    offset, rest = line.passage.start, list(line.passage.live[: line.end])
    for start, end in ((0, line.start), *((term.start - offset, term.end - offset) for term in values)):
        rest[start:end] = " " * (end - start)
    singles = []
    for match in _UNSPACED_OR_SIGN.finditer("".join(rest)):
        if match.lastindex or unicodedata.category(match.group()) in ("Sc", "Sm"):
            singles.append(Term(fold(match.group()), offset + match.start(), offset + match.end()))
            rest[match.start()] = " "
    words = [Term(word.text, offset + word.start, offset + word.end) for word in locate_words("".join(rest))]
    return sorted(values + singles + words, key=lambda term: term.start)
