"""The units in which texts are compared: whole values, and the words between them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pages.abbreviations import usual_form
from pages.edits.vocabulary import HIRAGANA, topic_words
from pages.elements import Passage
from pages.values import Value, find_values
from pages.words import LETTERS, UNSPACED, fold

_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
# Japanese has no spaces, but its script changes where a word ends more often than not.
_TERM = re.compile(
    rf"[{HIRAGANA}]+|[{_KATAKANA}]+|(?:(?![{HIRAGANA}{_KATAKANA}])[{UNSPACED}])+|\d+"
    rf"|{LETTERS}(?:['’]{LETTERS})*(?:\+\+|#(?!\w))?|[○◯×△✓✔✗✘]"
)


class Term(NamedTuple):
    key: str  # shared by its spellings
    start: int
    end: int
    value: Value | None = None

    def same(self, other: "Term") -> bool:
        if self.value and other.value:
            return self.value.same(other.value) or self.value.text == other.value.text
        return self.key == other.key


@lru_cache(maxsize=1 << 13)  # a template's passages are on every page
def terms_of(text: str, language: str = "") -> tuple[Term, ...]:
    """In order. Punctuation is left out."""
    found: list[Term] = []
    at = 0
    for value in find_values(text, language):
        found += _words(text, at, value.start)
        found.append(Term(f":{value.key}", value.start, value.end, value))
        at = value.end
    return (*found, *_words(text, at, len(text)))


def terms_in(passage: Passage) -> tuple[Term, ...]:
    return terms_of(passage.live, passage.page.language)


def words_in(terms: Iterable[Term]) -> frozenset[str]:
    """Their telling words, and the keys of their values."""
    return frozenset(word for term in terms for word in ((term.key,) if term.value else topic_words(term.key)))


def _words(text: str, start: int, end: int) -> Iterator[Term]:
    for match in _TERM.finditer(text, start, end):
        key = fold(match.group()).replace("’", "'")
        ends_number = text[match.start() - 1 : match.start()].isdigit()  # as in `1st` and `3rd`
        yield Term(key if ends_number else usual_form(key), *match.span())
