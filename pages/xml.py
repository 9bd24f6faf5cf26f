"""XML documents and feeds, as an outline from which a page is built."""

from bs4 import BeautifulSoup
from bs4.element import CData, NavigableString, Tag

from pages.document import PageError
from pages.markup.tree import Outline


def outline_xml(body: bytes) -> Outline:
    root = BeautifulSoup(body, "xml").find()
    if not isinstance(root, Tag):
        raise PageError("it is served as XML but holds no element")
    return _outline(root)


def _outline(tag: Tag) -> Outline:
    children = [
        _outline(child) if isinstance(child, Tag) else str(child)
        for child in tag.children
        if isinstance(child, Tag) or type(child) in (NavigableString, CData)
    ]
    return tag.name.lower(), {name: str(value) for name, value in tag.attrs.items()}, children
