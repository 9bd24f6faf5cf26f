"""The units in which texts are compared: whole values, and the words between them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pages.values import Value
from pages.words import UNSPACED, fold

_HIRAGANA = "\u3041-\u309f"
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_MARKS = "\u00ad\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0de3"
_LETTER = rf"[^\W\d_{UNSPACED}]"
# Japanese has no spaces, but its script changes where a word ends more often than not.
_TERM = re.compile(
    rf"[{_HIRAGANA}]+|[{_KATAKANA}]+|(?:(?![{_HIRAGANA}{_KATAKANA}])[{UNSPACED}])+|\d+"
    rf"|{_LETTER}(?:{_LETTER}|[{_MARKS}]|['’](?={_LETTER}))*(?:\+\+|#(?!\w))?|[○◯×△✓✔✗✘]"
)


class Term(NamedTuple):
    key: str  # shared by its spellings
    start: int
    end: int
    value: Value | None = None


def terms_of(text: str, values: Iterable[Value] = ()) -> list[Term]:
    """In order. Punctuation is left out."""
    found: list[Term] = []
    at = 0
    for value in values:
        found += _words(text, at, value.start)
        found.append(Term(f"{value.kind}:{value.key}", value.start, value.end, value))
        at = value.end
    return [*found, *_words(text, at, len(text))]


def _words(text: str, start: int, end: int) -> Iterator[Term]:
    for match in _TERM.finditer(text, start, end):
        yield Term(fold(match.group()).replace("’", "'"), *match.span())
