"""Prepares a quote for display: its text in marked pieces, its label, and a link to that very text."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import quote as percent_encode
from urllib.parse import unquote

from constraints.findings import Quote
from pages.context import LONGEST_LABEL
from pages.document import is_source
from pages.message import Message, say
from pages.page import Span
from pages.places.text_fragment import TextFragment
from pages.words import words

MOST_ALIKE = 3  # places of one page with the same fault; of more, a report shows one and a count
LONGEST_NAME = 120  # characters of a title, an address or a record’s field
LONGEST_BARE = 30  # characters beside the marks of a passage that does not say what it is about
EXCERPT_LEAD = 60  # characters before the first mark that a list shows; it has room for two lines
LONGEST_FRAGMENT = 80  # characters of a text that is put into a link whole; mail clients break long links


class QuotePiece(NamedTuple):
    """A stretch of a quote's text that is either all marked or all unmarked."""

    text: str  # empty where a mark says that something is missing
    marked: bool


def pieces(text: str, marks: Iterable[Span] = ()) -> list[QuotePiece]:
    """Cuts a text into pieces at the ends of its marks."""
    found, at = [], 0
    for start, end in sorted(marks):
        if start > at:
            found.append(QuotePiece(text[at:start], False))
        if end > at or start == at:
            found.append(QuotePiece(text[max(start, at) : end], True))
        at = max(at, end)
    return [*found, QuotePiece(text[at:], False)] if text[at:] else found


def replacements(quote: Quote) -> list[tuple[str, str]] | None:
    """Pairs the old and new form of each piece of an edit. Returns None if more changed than is marked."""
    old, new = pieces(quote.was or "", quote.was_marks), pieces(quote.text, quote.marks)
    if len(old) != len(new) or any(a != b and not (a.marked and b.marked) for a, b in zip(old, new, strict=True)):
        return None
    return [(a.text, b.text) for a, b in zip(old, new, strict=True)]


def missing_label(quote: Quote) -> str:
    """Returns the label of a place whose own words do not say what it is, as those of a table's cell do not."""
    if is_source(quote.url):  # its title names the row and the column
        return ""
    beside = len(quote.text) - sum(map(len, quote.marked))
    is_bare = quote.text and beside <= LONGEST_BARE and not set(words(quote.label)) <= set(words(quote.text))
    is_cut = len(quote.label) == LONGEST_LABEL
    return clip(quote.label + "…" * is_cut) if is_bare else ""


def remarks(quote: Quote) -> list[Message]:
    """Lists the sentences that follow a place. A reader would look for metadata on the page in vain."""
    hidden = say("This is in the page’s metadata, such as its description, structured data or an image’s alt text.")
    return list(filter(None, (hidden if _is_metadata(quote) else None, quote.remark)))


def excerpt(quote: Quote) -> Quote:
    """Cuts off the start of a long passage, so that its first mark is seen in a list."""
    first = min(quote.marks, default=(0, 0))[0]
    if first <= EXCERPT_LEAD:
        return quote
    start = quote.text.find(" ", first - EXCERPT_LEAD, first) + 1 or first - EXCERPT_LEAD
    marks = tuple((begin - start + 1, end - start + 1) for begin, end in quote.marks)
    return replace(quote, text="…" + quote.text[start:], marks=marks)


def examples(quotes: Iterable[Quote]) -> list[list[Quote]]:
    """Groups places for a mail, which shows only the first few groups. Each page has one before any has a second.

    A page's places that read the same are one group, since nothing in a mail would tell them apart.
    """
    by_page: dict[str, dict[Hashable, list[Quote]]] = defaultdict(dict)
    for group in alike(quotes):
        first = group[0]
        look = (first.text, first.marks, first.was, first.page_number, missing_label(first), _is_metadata(first))
        by_page[first.url].setdefault(look, []).extend(group)
    return [group for turn in zip_longest(*(groups.values() for groups in by_page.values())) for group in turn if group]


def alike(quotes: Iterable[Quote]) -> list[list[Quote]]:
    """Groups a page's places that have the same fault, if there are many. The first of each group stands for it."""
    by_fault = defaultdict(list)
    for quote in quotes:
        by_fault[quote.url, tuple(quote.marked), quote.instead].append(quote)
    groups = []
    for group in by_fault.values():
        groups += [group] if len(group) > MOST_ALIKE else [[quote] for quote in group]
    return groups


def correction(quote: Quote) -> str:
    """Returns what a stale place should say at its marks, unless its own earlier text already shows that."""
    if quote.was is not None:
        return ""
    return clip(" … ".join(dict.fromkeys(filter(None, quote.instead))))


def text_link(quote: Quote) -> str:
    """Returns an address that opens the page at the quoted text, or a PDF at the quoted page."""
    if is_source(quote.url):
        return ""
    if quote.page_number:
        return f"{quote.url}#page={quote.page_number}"
    fragments = quote.fragments
    if not fragments and 0 < len(quote.text) <= LONGEST_FRAGMENT:  # its own text is all there is to go by
        fragments = (TextFragment("", quote.text, "", ""),)
    return f"{quote.url}#:~:{'&'.join(map(_directive, fragments))}" if fragments else quote.url


def short_address(url: str) -> str:
    """Shortens an address for people to read. The result is not a link."""
    address = (url.partition("://")[2] or url).removeprefix("www.").removesuffix("/")
    return decoded if (decoded := unquote(address)).isprintable() and "\ufffd" not in decoded else address


def page_name(quote: Quote) -> str:
    return clip(quote.title or short_address(quote.url))


def whereabouts(quote: Quote) -> Message | str:
    address = clip(short_address(quote.url))
    return say("{address}, page {number}", address=address, number=quote.page_number) if quote.page_number else address


def clip(text: str, longest: int = LONGEST_NAME) -> str:
    """Puts a text on one line, and cuts it to at most `longest` characters."""
    line = " ".join(text.split())
    return line if len(line) <= longest else line[: longest - 1] + "…"


def _is_metadata(quote: Quote) -> bool:
    return (quote.select or "").startswith("metadata >")


def _directive(fragment: TextFragment) -> str:
    # A dash separates a text directive's parts, and `percent_encode` never escapes one.
    prefix, start, end, suffix = (percent_encode(term, safe="").replace("-", "%2D") for term in fragment)
    return "text=" + ",".join(filter(None, (prefix and f"{prefix}-", start, end, suffix and f"-{suffix}")))
