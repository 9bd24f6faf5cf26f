"""Defines a document as it was fetched, before parsing, and the limits past which it is refused."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass
from enum import StrEnum
from posixpath import splitext
from typing import TypeAlias
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from pages.message import Explained

LARGEST_BODY = 10 << 20  # bytes, after decompression
MOST_ELEMENTS = 200_000  # such a page takes about 100 MB once parsed
MOST_LINKS = 50_000  # as many as a sitemap may hold
MOST_PDF_PAGES = 500
LONGEST_TEXT = 10_000_000  # characters drawn out of a PDF, whose streams are compressed
LARGEST_UNZIPPED = 100 << 20  # bytes in an XLSX, ODS or DOCX file
MOST_CELLS = 500_000  # cells of a source, empty ones included: 50,000 rows of ten columns
LONGEST_URL = 2048  # characters, as in the sitemap protocol

# An element of a document that is not HTML: tag, attributes, and children or text.
Outline: TypeAlias = tuple[str, dict[str, str], list["Outline | str"]]

SOURCE_SCHEME = "source:"  # the scheme of the address under which a source is stored; no link can lead to one


class PageError(Explained):
    """A document cannot be read as a page."""


class Format(StrEnum):
    HTML = "html"
    XML = "xml"
    PDF = "pdf"
    DOCX = "docx"
    WORKBOOK = "workbook"  # a source's tables, as `pages.sheets.workbook` packs them


_BY_TYPE = {
    "text/html": Format.HTML,
    "application/xhtml+xml": Format.HTML,
    "text/xml": Format.XML,
    "application/xml": Format.XML,
    "application/rss+xml": Format.XML,
    "application/atom+xml": Format.XML,
    "application/rdf+xml": Format.XML,
    "application/pdf": Format.PDF,
    "application/x-pdf": Format.PDF,
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": Format.DOCX,
}
_NAMES_NO_TYPE = ("", "application/octet-stream", "binary/octet-stream", "application/force-download")
_BY_SUFFIX = {
    **dict.fromkeys(("", ".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp"), Format.HTML),
    **dict.fromkeys((".xml", ".rss", ".atom"), Format.XML),
    ".pdf": Format.PDF,
    ".docx": Format.DOCX,
}
_MISTAKEN_FOR_DOCX = ("application/msword", "application/zip")  # the types given by servers that do not know DOCX


def is_source(url: str) -> bool:
    """Says whether an address is that of a source, and not of a page on the web."""
    return url.startswith(SOURCE_SCHEME)


def format_of(url: str, content_type: str) -> Format | None:
    """Returns the format that the server names, or else that of the file name. None means that it is not a page."""
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type not in (*_NAMES_NO_TYPE, *_MISTAKEN_FOR_DOCX):
        return _BY_TYPE.get(media_type)
    named = _BY_SUFFIX.get(splitext(urlsplit(url).path)[1].lower())
    return named if media_type in _NAMES_NO_TYPE or named is Format.DOCX else None


@dataclass(frozen=True, slots=True)
class Document:
    """The bytes of a fetched page. Unlike a `Page`, it can be stored and sent to a worker process."""

    url: str
    body: bytes
    content_type: str = "text/html"
    ignore: tuple[str, ...] = ()  # CSS selectors of elements to leave out

    @property
    def format(self) -> Format | None:
        """The document's format. Its first bytes count first, since a download script often names a wrong type."""
        if self.body.startswith(b"%PDF-"):
            return Format.PDF
        if is_source(self.url):
            return Format.WORKBOOK
        if self.body.startswith(b"PK\3\4") and b"word/document" in self.body:
            return Format.DOCX
        is_binary = b"\0" in self.body[:1024] and not self.body.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        return (
            None if is_binary and "text/" not in self.content_type.lower() else format_of(self.url, self.content_type)
        )

    def decode(self) -> tuple[str, str]:
        """Returns the document's encoding and its decoded text."""
        return html_to_unicode(self.content_type, self.body)
