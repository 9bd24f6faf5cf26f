"""Finds the values in a text."""

import re

from pages.values.value import Value, ValueKind
from pages.words import fold

_VALUE = re.compile(r"(?P<email>[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)|(?P<number>\d+(?:[.,]\d+)*)")


def find_values(text: str, language: str = "") -> tuple[Value, ...]:
    """The values in order, none overlapping. `language` is a tag such as `en-GB`, or empty if unknown."""
    return tuple(
        Value(ValueKind(match.lastgroup or ""), match.group(), *match.span(), fold(match.group()).replace(",", ""))
        for match in _VALUE.finditer(text)
    )
