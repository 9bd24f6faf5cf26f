"""XML documents and feeds, as an outline from which a page is built."""

from io import BytesIO

from bs4 import BeautifulSoup
from bs4.element import CData, NavigableString, Tag
from lxml import etree

from pages.document import Outline, PageError
from pages.limits import MOST_ELEMENTS

DEEPEST_NESTING = 200  # below the depth from which lxml drops content without a word


def outline_xml(body: bytes) -> Outline:
    _check(body)
    root = BeautifulSoup(body, "xml").find()
    if not isinstance(root, Tag):
        raise PageError("it is served as XML but holds no element")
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
                raise PageError("it defines XML entities of its own, which are not expanded")
            if depth > DEEPEST_NESTING:
                raise PageError(f"its elements are nested more than {DEEPEST_NESTING} deep")
            if count > MOST_ELEMENTS:
                raise PageError(f"it has more than {MOST_ELEMENTS:,} elements")
    except etree.XMLSyntaxError as error:
        raise PageError(f"it is not well-formed XML ({error.msg})") from None
    if any(error.type_name == "ERR_TAG_NOT_FINISHED" for error in events.error_log):
        raise PageError("its XML breaks off part-way")


def _outline(tag: Tag) -> Outline:
    children = [
        _outline(child) if isinstance(child, Tag) else str(child)
        for child in tag.children
        if isinstance(child, Tag) or type(child) in (NavigableString, CData)
    ]
    return tag.name.lower(), {name: str(value) for name, value in tag.attrs.items()}, children
