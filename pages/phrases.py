"""Finds where a page says something, whatever its letter case, punctuation and spelling of values."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from pages.keys import target_key, text_query
from pages.page import Link, Page, Passage, Span
from pages.targets import target_at
from pages.terms import Term, terms_of, values_of
from pages.values import Value, ValueKind, link_value
from pages.vocabulary import spellings
from pages.words import UNSPACED, fold, narrow

_INNER_STOP = re.compile(r"\.(?=[,;)]| [a-z\d])")  # the full stop of an abbreviation, which ends no sentence
_SHORT_NAME = re.compile("(?:[\u3005\u4e00-\u9fff] ?){3,6}")
_LETTER = rf"[^\W\d_{UNSPACED}]"


class Phrase:
    """A text to look for. `query` matches every page that has it."""

    def __init__(self, text: str, language: str = "") -> None:
        self.text = " ".join(text.split())
        self._terms = terms_of(self.text, language, finely=True)
        self.query = text_query(self.text, language)
        if _SHORT_NAME.fullmatch(self.text) and not values_of(self.text, language):
            # A Japanese name is written with or without a space, so its characters are looked up one by one.
            self.query = tuple(frozenset({character}) for character in self.text.replace(" ", ""))
        self._target = self._as_target()
        if self._target and self._target.kind is ValueKind.LINK:
            self.query = tuple(group | {target_key(target_at(self.text) or "")} for group in self.query)

    def find(self, page: Page) -> list[tuple[Passage, Span]]:
        """Returns each passage of a page or its metadata that has the phrase or links to it, with the span there."""
        return [found for part in page.parts for found in self._find_in(part)]

    @property
    def readings(self) -> list[Value]:
        """The dates that the phrase may mean, if it has one whose day and month can be read either way round."""
        unsure = (term.value for term in self._terms if term.value and term.value.ambiguous)
        return [each for value in unsure if value.kind is ValueKind.DATE for each in (value, *value.others)]

    def _find_in(self, page: Page) -> list[tuple[Passage, Span]]:
        found = {
            (passage.index, span)
            for passage in page.passages
            if self.may_be_in(live := passage.live)
            for span in self.spans(live, page.language) or self._as_written(live)
        }
        said = {index for index, _ in found}
        for link in self.links(page):
            passage, anchor = page.passage_at(link.element.start), link.element
            if passage.index not in said:
                found.add((passage.index, (anchor.start - passage.start, min(anchor.end, passage.end) - passage.start)))
        return [(page.passages[index], span) for index, span in sorted(found)]

    def spans(self, text: str, language: str = "") -> list[Span]:
        """Returns the spans in which a text has the phrase's words and values, in the same order."""
        terms, size = terms_of(text, language, finely=True), len(self._terms)
        spans: list[Span] = []
        for at in range(len(terms) - size + 1 if size else 0):
            is_free = not spans or terms[at].start >= spans[-1][1]
            if is_free and _says(terms[at], self._terms[0]) and all(map(_says, terms[at : at + size], self._terms)):
                last = terms[at + size - 1]
                is_short = not last.value and last.end - last.start < self._terms[-1].end - self._terms[-1].start
                spans.append((terms[at].start, last.end + bool(is_short and _INNER_STOP.match(text, last.end))))
        return spans

    def links(self, page: Page) -> Iterator[Link]:
        """Yields the links that lead to the phrase, if it is a web address, e-mail address or phone number."""
        for link in page.links if self._target and page.passages else ():
            if self._target and (value := link_value(link.url or link.href)) and value.same(self._target):
                yield link

    def may_be_in(self, text: str) -> bool:
        """Says quickly whether a text may have the phrase. It is true for every text that does."""
        folded = fold(text) if self._stretches else ""
        return all(stretch.search(folded) for stretch in self._stretches)

    @cached_property
    def _stretches(self) -> list[re.Pattern[str]]:
        """A pattern for each run of words between the phrase's values."""
        runs = (run for is_word, run in groupby(self._terms, lambda term: not term.value) if is_word)
        return [re.compile(r"[\W_]*".join(_pattern(term.key) for term in run)) for run in runs]

    def _as_target(self) -> Value | None:
        if re.fullmatch(r"https?://\S+", self.text):
            return link_value(self.text)
        only = self._terms[0].value if len(self._terms) == 1 else None
        return only if only and only.kind in (ValueKind.EMAIL, ValueKind.PHONE) else None

    def _as_written(self, text: str) -> list[Span]:
        """Finds the phrase literally. It may be part of a value, as a year is of a date, but not of a word."""
        return [match.span() for match in self._literal.finditer(narrow(text))] if self._terms else []

    @cached_property
    def _literal(self) -> re.Pattern[str]:
        text = narrow(self.text)
        start = r"(?<!\d)(?<!\d[.,:])" if text[0].isdigit() else f"(?<!{_LETTER})" * bool(re.match(_LETTER, text))
        end = r"(?![.,:]?\d)" if text[-1].isdigit() else f"(?!{_LETTER})" * bool(re.match(_LETTER, text[-1]))
        if self._target:  # nor part of a longer address
            start, end = rf"{start}(?<![\w.+-])", rf"{end}(?![.-]\w)"
        return re.compile(start + re.escape(text) + end)


def _pattern(word: str) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(spellings(word))))})"


def _says(term: Term, wanted: Term) -> bool:
    return _has_value(term.value, wanted.value) if term.value and wanted.value else term.key == wanted.key


def _has_value(found: Value, wanted: Value) -> bool:
    if wanted.ambiguous and wanted.kind is found.kind is ValueKind.DATE:
        return bool(found.day) and not wanted.differs(found)
    is_bare = wanted.kind is ValueKind.NUMBER and not wanted.unit
    return found.same(wanted) or (is_bare and found.key == wanted.key and found.kind is ValueKind.MONEY)
