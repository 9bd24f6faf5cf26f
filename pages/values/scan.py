"""Holds a text while its values are read, and blanks out each value that has been taken."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from pages.values.conventions import Conventions
from pages.values.numerals import decimal_mark
from pages.values.value import Field, Value, ValueKind
from pages.words import narrow

TAKEN = "\0"
# What joins the ends of a range, in the narrowed text.
THROUGH = r"(?: ?(?:--?|~|から) ?| (?:to|until|till|through|thru|bis|au|à|al|a|tot|t/m) )"
_TYPED_DASH = re.compile(r"ー(?<=\dー)(?=\d)")  # a Japanese keyboard gives the long vowel for the hyphen key


class Scan:
    def __init__(self, text: str, conventions: Conventions, decimal: str) -> None:
        self.text = text
        self.conventions = conventions
        self.decimal = decimal  # the page's decimal mark, where the caller knows it
        self.rest = _TYPED_DASH.sub("-", narrow(text))  # the text, with what has been taken blanked out
        self.values: list[Value] = []

    @cached_property
    def shown_decimal(self) -> str:
        return decimal_mark(self.rest)

    @cached_property
    def has_kana(self) -> bool:
        """Whether the text has kana, and so is Japanese whatever language the page declares."""
        return bool(re.search("[ぁ-ヺ]", self.text))

    def take(self, values: list[Value]) -> None:
        """Keeps values, which are in order and do not overlap, and hides their text from later readers."""
        parts, at = [], 0
        for value in values:
            parts += [self.rest[at : value.start], TAKEN * (value.end - value.start)]
            at = value.end
        self.rest = "".join(parts) + self.rest[at:]
        self.values += values

    def value(self, kind: ValueKind, span: tuple[int, int], key: str, **parts: Any) -> Value:
        return Value(kind, self.text[span[0] : span[1]], *span, key, **parts)


def fields_of(match: re.Match[str]) -> tuple[Field, ...]:
    """Returns the named groups that matched, in order, counted from the start of the match."""
    start = match.start()
    found = (
        Field(name, match.start(name) - start, match.end(name) - start)
        for name, text in match.groupdict().items()
        if text
    )
    return tuple(sorted(found, key=lambda field: field.start))


def any_of(spellings: Iterable[str]) -> str:
    """Builds a pattern that matches any of the spellings, the longest first."""
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
