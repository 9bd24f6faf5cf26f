"""Makes a `PageDigest` from a fetched document alone. It may run in a worker process, so it imports little."""

import zstandard

from monitor.cycle.crawl.digest import PageDigest, document_name, hash_of
from monitor.cycle.crawl.notices import is_bare, is_empty, is_shell, notice_on
from monitor.store.packing import pack
from pages.document import Document, Format
from pages.markup.skim import skim

_LEVEL = 1  # the level of compression; the default takes half as long again, to save a twentieth
_SPACES = b" \t\r\n"


def read(document: Document, is_known: bool) -> PageDigest:
    """Digests a document, or raises PageError. A page that `is_known` also gets a hash of its markup."""
    page = skim(document, is_known)
    text_hash = hash_of(page.text.encode(errors="replace").translate(None, _SPACES))
    name = document_name(page.canonical or document.url)
    is_html, is_blank = document.format is Format.HTML, is_empty(page)
    return PageDigest(
        content_type=document.content_type,
        body=zstandard.compress(document.body, _LEVEL),
        title=page.title,
        links=pack(page.links),
        text_hash=text_hash,
        markup_hash=hash_of(page.markup + page.metadata) if is_known else None,
        twin_key=hash_of(f"{name} {document.url if is_blank else text_hash}"),
        canonical=page.canonical,
        forwards_to=page.forwards_to if page.forwards_to != document.url else None,
        notice=notice_on(page) if is_html and (is_known or is_bare(page)) else None,
        is_empty=is_blank and is_html,
        is_shell=is_html and is_shell(page),
    )
