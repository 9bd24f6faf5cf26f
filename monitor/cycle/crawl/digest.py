"""What the crawler keeps of a fetched document, and the names and hashes by which it compares documents."""

import re
from enum import Enum, auto
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

# This matches the parts in which two addresses of one document may differ.
_VARIANT = re.compile(r"^https?://(?:www\.)?|(?:/(?:index|default))?(?:\.(?:html?|php|aspx?))?/*(?:[?;].*)?$")


class Notice(Enum):
    """What a server may send in a page's place."""

    MAINTENANCE = auto()
    BOT_CHECK = auto()
    SIGN_IN = auto()
    NOT_FOUND = auto()


class PageDigest(NamedTuple):
    content_type: str
    body: bytes  # compressed
    title: str
    links: bytes  # packed
    text_hash: int
    markup_hash: int | None
    twin_key: int
    canonical: str | None
    forwards_to: str | None
    notice: Notice | None  # what it reads like, as a real page may too
    is_empty: bool
    is_shell: bool


def document_name(url: str) -> str:
    """Gives what all addresses of one document have in common."""
    return _VARIANT.sub("", url.lower())


def hash_of(content: str | bytes) -> int:
    """Hashes text or bytes to 63 bits, to fit SQLite's integers."""
    return xxh3_64_intdigest(content.encode(errors="replace") if isinstance(content, str) else content) >> 1
