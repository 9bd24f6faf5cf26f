"""How a quote is shown: its text in marked pieces, and a link to that very text."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote as percent_encode
from urllib.parse import unquote

from constraints.findings import Quote
from pages.elements import Span
from pages.message import Message, say

LONGEST_NAME = 120  # characters of a title, an address or a record’s field
LONGEST_FRAGMENT = 80  # characters; longer text is given by its two ends, since mail clients break long links
_TO_BOUNDARY = re.compile(r"[^\s、。]*[\s、。]")


class Piece(NamedTuple):
    text: str  # empty where a mark says that something is missing
    marked: bool


def pieces(text: str, marks: Iterable[Span] = ()) -> list[Piece]:
    """The whole text, cut at the ends of the marks."""
    found, at = [], 0
    for start, end in sorted(marks):
        if start > at:
            found.append(Piece(text[at:start], False))
        if end > at or start == at:
            found.append(Piece(text[max(start, at) : end], True))
        at = max(at, end)
    return [*found, Piece(text[at:], False)] if text[at:] else found


def replacements(quote: Quote) -> list[tuple[str, str]] | None:
    """The old and new form of each piece, if the edit changed nothing but what is marked."""
    old, new = pieces(quote.was or "", quote.was_marks), pieces(quote.text, quote.marks)
    if len(old) != len(new) or any(a != b and not (a.marked and b.marked) for a, b in zip(old, new, strict=True)):
        return None
    return [(a.text, b.text) for a, b in zip(old, new, strict=True)]


def correction(quote: Quote) -> str:
    """What a stale place should say at its marks, where that is known and its own earlier text does not show it."""
    if quote.was is not None:
        return ""
    return clip(" … ".join(dict.fromkeys(filter(None, quote.instead))))


def text_link(quote: Quote) -> str:
    """An address that opens the page at the quoted text, or a PDF at its page."""
    if quote.page_number:
        return f"{quote.url}#page={quote.page_number}"
    text = _shown_text(quote)
    if not text:
        return quote.url
    half = LONGEST_FRAGMENT // 2
    first, last = _without_first_word(text[:half][::-1])[::-1], _without_first_word(text[-half:])
    terms = [text] if len(text) <= LONGEST_FRAGMENT else [first or text[:half], last or text[-half:]]
    # A dash separates a text directive's parts, and `percent_encode` never escapes one.
    return f"{quote.url}#:~:text=" + ",".join(percent_encode(term, safe="").replace("-", "%2D") for term in terms)


def short_address(url: str) -> str:
    """For reading, not for following."""
    address = url.partition("://")[2].removeprefix("www.").removesuffix("/")
    return decoded if (decoded := unquote(address)).isprintable() and "\ufffd" not in decoded else address


def page_name(quote: Quote) -> str:
    return clip(quote.title or short_address(quote.url))


def whereabouts(quote: Quote) -> Message | str:
    address = clip(short_address(quote.url))
    return say("{address}, page {number}", address=address, number=quote.page_number) if quote.page_number else address


def clip(text: str, longest: int = LONGEST_NAME) -> str:
    """On one line, and no longer than that."""
    line = " ".join(text.split())
    return line if len(line) <= longest else line[: longest - 1] + "…"


def _shown_text(quote: Quote) -> str:
    """Without a link's target, and without the words that the cut broke, since browsers match whole words only."""
    text = quote.text
    if quote.target and quote.marks:
        text = text[: quote.marks[-1][0]].rstrip()
    if text.startswith("…"):
        text = _without_first_word(text)
    if text.endswith("…"):
        text = _without_first_word(text[::-1])[::-1]
    return text.strip()


def _without_first_word(text: str) -> str:
    first = _TO_BOUNDARY.match(text)
    return text[first.end() :].strip() if first else ""
