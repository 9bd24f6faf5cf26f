"""Keeps the text of pages from driving a terminal or reversing the words around it."""

import re

# Control characters other than the tab and the line feed, the overrides of direction, and halves of characters.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Puts the replacement character in place of each character that must not be shown."""
    return UNPRINTABLE.sub("\ufffd", text)
