"""Reduces a fetched document to what the crawler stores. It runs in worker processes."""

import re
from typing import NamedTuple

import zstandard
from xxhash import xxh3_64_intdigest

from monitor.cycle.crawl.notices import is_empty, is_shell, may_be_notice
from monitor.store.packing import pack
from pages.document import Document, Format
from pages.page import Page

_LEVEL = 1  # the level of compression; the default takes half as long again, to save a twentieth
# This matches the parts in which two addresses of one document may differ.
_VARIANT = re.compile(r"^https?://(?:www\.)?|(?:/(?:index|default))?(?:\.(?:html?|php|aspx?))?/*(?:[?;].*)?$")
# Comments, and the attributes that hold the names of built assets, or tokens that change with each request.
_TOKENS = re.compile(
    r'<!--.*?(?:-->|\Z)| (?:nonce|integrity|value|content|action|src|srcset|on\w+|data-[\w-]+)="[^"]*"|<link [^<>]*>',
    re.S,
)


class PageDigest(NamedTuple):
    """What the crawler keeps of one fetched document."""

    content_type: str
    body: bytes  # compressed
    title: str
    links: bytes  # packed
    text_hash: int
    markup_hash: int | None
    twin_key: int  # equal for all addresses at which a server has one document
    canonical: str | None
    forwards_to: str | None
    may_be_notice: bool  # it has little text and few links, and reads like an error or sign-in page
    is_shell: bool  # it is empty until a script fills it


def digest_of(document: Document, is_known: bool) -> PageDigest:
    """Digests a document, or raises PageError. A page that is stored already also gets a hash of its markup."""
    page, is_html = Page(document), document.format is Format.HTML
    canonical, forwards_to = page.landmarks.canonical, page.landmarks.forwards_to
    text_hash, name = hash_of(page.unspaced), document_name(canonical or document.url)
    digest = PageDigest(
        content_type=document.content_type,
        body=zstandard.compress(document.body, _LEVEL),
        title=page.title,
        links=pack(page.landmarks.onward_links()),
        text_hash=text_hash,
        markup_hash=hash_of(_TOKENS.sub("", page.markup)) if is_known else None,
        twin_key=hash_of(f"{name} {document.url if is_empty(page) else text_hash}"),
        canonical=canonical,
        forwards_to=forwards_to if forwards_to != document.url else None,
        may_be_notice=is_html and may_be_notice(page),
        is_shell=is_html and is_shell(page),
    )
    page.discard()
    return digest


def document_name(url: str) -> str:
    """Gives what all addresses of one document have in common."""
    return _VARIANT.sub("", url.lower())


def hash_of(content: str | bytes) -> int:
    """Hashes text or bytes to 63 bits, to fit SQLite's integers."""
    return xxh3_64_intdigest(content.encode(errors="replace") if isinstance(content, str) else content) >> 1
