"""Splits text into terms, the units in which texts are compared: whole values, and the words between them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pages.caches import PASSAGES, WORDS, text_cache
from pages.page import Passage
from pages.values import Value, find_values
from pages.values.find import values_in_words
from pages.vocabulary import HIRAGANA, meanings, usual_form
from pages.words import LETTERS, UNSPACED, fold

_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_KANJI = f"(?:(?![{HIRAGANA}{_KATAKANA}])[{UNSPACED}])"
# Japanese has no spaces, but its script changes where a word ends more often than not. The ending of a verb's stem
# is no such place, since it may be written or left out, as in 締め切り and 締切.
_TERM = re.compile(
    rf"[{HIRAGANA}]+|[{_KATAKANA}]+|{_KANJI}+(?:[いえきけしちびみめりれ]{_KANJI}+)*|\d+"
    rf"|{LETTERS}(?:['’]{LETTERS})*(?:\+\+|#(?!\w))?|[○◯×△✓✔✗✘]"
)
_FINE_TERM = re.compile(rf"[{UNSPACED}][\uff9e\uff9f\u3099\u309a]?|\d+|{LETTERS}")
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")


class Term(NamedTuple):
    key: str  # shared by its spellings
    start: int
    end: int
    value: Value | None = None

    def same(self, other: "Term") -> bool:
        if self.value and other.value:
            return self.value.same(other.value) or self.value.text == other.value.text
        return self.key == other.key


@text_cache(PASSAGES)
def values_of(text: str, language: str = "") -> tuple[Value, ...]:
    """Returns all the values of a text in order, whether it writes them in digits or in words."""
    found = find_values(text, language)
    if not (spelt := values_in_words(text, language)):
        return found
    taken = {at for value in found for at in range(value.start, value.end)}
    free = (value for value in spelt if taken.isdisjoint(range(value.start, value.end)))
    return tuple(sorted((*found, *free), key=lambda value: value.start))


@text_cache(PASSAGES)  # a template's passages are on every page
def terms_of(text: str, language: str = "", finely: bool = False) -> tuple[Term, ...]:
    """Splits a text into its terms, in order. Punctuation is left out.

    `finely` also splits at apostrophes, and between all characters of a script without spaces, as a search must.
    """
    found: list[Term] = []
    at, pattern = 0, _FINE_TERM if finely else _TERM
    for value in values_of(text, language):
        found += _words(pattern, text, at, value.start)
        found.append(Term(f":{value.key}", value.start, value.end, value))
        ordinal = None if finely else _ORDINAL.match(text, value.end)
        at = ordinal.end() if ordinal else value.end
    return (*found, *_words(pattern, text, at, len(text)))


def terms_in(passage: Passage) -> tuple[Term, ...]:
    return terms_of(passage.live, passage.page.language)


def meanings_in(terms: Iterable[Term]) -> frozenset[str]:
    """Returns the meanings of the terms that are words."""
    return frozenset().union(*[meanings(term.key) for term in terms if not term.value])


@text_cache(PASSAGES)
def meanings_of(text: str, language: str = "") -> frozenset[str]:
    return meanings_in(terms_of(text, language))


def _words(pattern: re.Pattern[str], text: str, start: int, end: int) -> list[Term]:
    return [Term(_key_of(match[0]), *match.span()) for match in pattern.finditer(text, start, end)]


@text_cache(WORDS)
def _key_of(word: str) -> str:
    return usual_form(fold(word).replace("’", "'"))
