"""Reads XML documents and feeds into an outline, from which a page is built."""

from io import BytesIO

from bs4 import BeautifulSoup
from bs4.element import CData, NavigableString, Tag
from lxml import etree

from pages.document import MOST_ELEMENTS, Outline, PageError
from pages.message import say

DEEPEST_NESTING = 200  # below the depth from which lxml drops content without a word


def outline_xml(body: bytes) -> Outline:
    _check(body)
    root = BeautifulSoup(body, "xml").find()
    if not isinstance(root, Tag):
        raise PageError(say("it is served as XML but holds no element"))
    return _outline(root)


def _check(body: bytes) -> None:
    """Raises PageError past a limit, before any tree is built. Beautiful Soup would read part of such a document."""
    depth = count = 0
    events = etree.iterparse(BytesIO(body), ("start", "end"), resolve_entities=False, recover=True)
    try:
        for event, element in events:
            if event == "end":
                depth -= 1
                element.clear()
                continue
            depth, count = depth + 1, count + 1
            if count == 1 and (dtd := element.getroottree().docinfo.internalDTD) is not None and dtd.entities():
                raise PageError(say("it defines XML entities of its own, which are not expanded"))
            if depth > DEEPEST_NESTING:
                raise PageError(say("its elements are nested more than {most} deep", most=DEEPEST_NESTING))
            if count > MOST_ELEMENTS:
                raise PageError(say("it has more than {most} elements", most=format(MOST_ELEMENTS, ",")))
    except etree.XMLSyntaxError as error:
        raise PageError(say("it is not well-formed XML ({detail})", detail=error.msg)) from None
    if any(error.type_name == "ERR_TAG_NOT_FINISHED" for error in events.error_log):
        raise PageError(say("its XML breaks off part-way"))


def _outline(tag: Tag) -> Outline:
    children = [
        _outline(child) if isinstance(child, Tag) else str(child)
        for child in tag.children
        if isinstance(child, Tag) or type(child) in (NavigableString, CData)
    ]
    return tag.name.lower(), {name: str(value) for name, value in tag.attrs.items()}, children
