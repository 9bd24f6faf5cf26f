"""Parsed pages for tests of the pure packages."""

from pages.document import Document
from pages.page import Page
from tests.support.site import html


def page(body, path="/", title="", lang="en"):
    return Page(Document(f"https://example.edu{path}", html(body, title, lang).encode()))
