"""Says where a link leads, and by which words a visitor knows it."""

import re
from urllib.parse import unquote

from pages.caches import WORDS, text_cache
from pages.page import Link
from pages.values import ValueKind, find_values, link_value
from pages.words import fold

_FILE = re.compile(r"\.(?!html?$|php$|aspx?$|jsp$)\w{2,5}$")


def target_of(link: Link) -> str | None:
    """Returns a link's target in one spelling, or None if the link goes nowhere or only down the same page."""
    return None if link.href.strip()[:1] in ("", "#") else target_at(link.url or link.href)


def anchor_of(link: Link) -> str:
    """Gives the name of the anchor that a link asks for, without any text fragment. Empty if it asks for none."""
    return unquote(link.href.strip().partition("#")[2].partition(":~:")[0])


@text_cache(WORDS)
def target_at(address: str) -> str | None:
    value = link_value(address)
    if not value:
        return None
    return value.key.removesuffix(".html") if value.kind is ValueKind.LINK else f"{value.kind}:{value.key}"


def spells_out(text: str, target: str | None) -> bool:
    """Says whether the text is the e-mail address or phone number that a link leads to."""
    is_contact = target and target.startswith((f"{ValueKind.EMAIL}:", f"{ValueKind.PHONE}:"))
    return bool(is_contact) and any(f"{value.kind}:{value.key}" == target for value in find_values(text))


def is_file(target: str) -> bool:
    address = target.partition("?")[0]
    return "/" in address and bool(_FILE.search(address))


def words_of(link: Link) -> str:
    """Returns a link's text, or else the description of its picture. A text that only spells the target is left out."""
    element = link.element
    if text := element.page.live[element.start : element.end].strip():
        return "" if spells_out(text, target_of(link)) else fold(" ".join(text.split()))
    parts = [element, *element.descendants()]
    names = (part.attr(name) for name in ("aria-label", "title", "alt", "src", "class") for part in reversed(parts))
    return fold(next(filter(None, names), "").rpartition("/")[2])
