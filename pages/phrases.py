"""Finds where a page says something, whatever its letter case, punctuation and spelling of values."""

from collections.abc import Iterator

from pages.elements import Passage, Span
from pages.keys import text_query
from pages.page import Page
from pages.values import Value, ValueKind, find_values
from pages.words import Word, locate_characters


class Phrase:
    def __init__(self, text: str, language: str = "") -> None:
        self.query = text_query(text, language)
        self._words = [word.text for word in locate_characters(text)]
        self._terms = _terms(text, find_values(text, language))

    def find(self, page: Page) -> list[tuple[Passage, Span]]:
        """Each passage that says it, with the span there. What is struck out says nothing."""
        return [(passage, span) for passage in page.passages for span in self.spans(passage.live, page.language)]

    def spans(self, text: str, language: str = "") -> list[Span]:
        terms = _terms(text, find_values(text, language))
        return list(self._matches(terms)) if self._terms else []

    def _matches(self, terms: list[Word | Value]) -> Iterator[Span]:
        size = len(self._terms)
        for at in range(len(terms) - size + 1):
            if all(map(_says, terms[at : at + size], self._terms)):
                yield terms[at].start, terms[at + size - 1].end


def _terms(text: str, values: tuple[Value, ...]) -> list[Word | Value]:
    terms: list[Word | Value] = []
    at = 0
    for value in values:
        terms += [*locate_characters(text, at, value.start), value]
        at = value.end
    return [*terms, *locate_characters(text, at)]


def _says(found: Word | Value, wanted: Word | Value) -> bool:
    if isinstance(found, Word) or isinstance(wanted, Word):
        return isinstance(found, Word) and isinstance(wanted, Word) and found.text == wanted.text
    is_bare = wanted.kind is ValueKind.NUMBER and not wanted.unit
    return found.same(wanted) or (is_bare and found.key == wanted.key and found.kind is ValueKind.MONEY)
