"""Describes the elements and links of a list in terms that hold across the list's records."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from pages.actions import acts
from pages.page import Element, Link, Passage, Span, upwards
from segmentation.vocabulary import POSITION_NAME

_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp")

BOLD = frozenset({"b", "strong", "th", "caption"})
CONTROLS = frozenset({"button", "option"})
# These tags make an element a list item. Its classes are ignored, as they only mark odd rows, sales and the like.
ITEMS = frozenset({"li", "tr", "dt", "dd"})


def detail_target(link: Link) -> str | None:
    """Returns where a link leads, with its fragment, if that could be a detail page."""
    if not link.url or link.element.hidden or link.url == link.element.page.url or link.href.startswith("#"):
        return None
    if link.url.partition("?")[0].lower().endswith(_PICTURES):
        return None
    if acts(link.url, link.element.text, "nofollow" in link.element.attr("rel")):
        return None
    fragment = link.href.partition("#")[2].strip()
    return f"{link.url}#{fragment}" if fragment else link.url


def page_of(url: str | None) -> str:
    """Returns an address without its fragment, or an empty string for None."""
    return (url or "").partition("#")[0]


@lru_cache(maxsize=1 << 12)  # asked several times for each link of a list
def folder_or_script(url: str | None) -> str:
    """Returns what the addresses of one kind of page share: their folder, or the script that serves them."""
    address, query, _ = page_of(url).partition("?")
    return address if query else address.removesuffix("index.html").rstrip("/").rpartition("/")[0]


def same_host(url: str, other: str) -> bool:
    return url.split("/", 3)[2:3] == other.split("/", 3)[2:3]


def markup_kind(element: Element) -> str:
    """Returns an element's tag, with its main class or, for a table row, the number of its cells."""
    if element.tag == "tr":
        return f"tr/{len(element.children)}"
    if element.tag in ITEMS or not (name := main_class(element.attr("class"))):
        return element.tag
    return f"{element.tag}.{name}"


@lru_cache(maxsize=4096)
def main_class(classes: str) -> str:
    """Returns the first class that neither numbers the element nor tells its position."""
    steady = (name for name in classes.split() if not any(map(str.isdigit, name)) and not POSITION_NAME.search(name))
    return next(steady, "")


def class_and_id(element: Element) -> str:
    return f"{element.attr('class')} {element.attr('id')}"


def holders_within(element: Element, span: Span) -> Iterator[Element]:
    """Yields the element and those around it, as far as they lie within the span."""
    return takewhile(lambda holder: span[0] <= holder.start and holder.end <= span[1], upwards(element))


def spans_lines(element: Element) -> bool:
    return element.page.text.find("\n", element.start, element.end) >= 0


class BlockPaths:
    """Finds and remembers the blocks around each element of one page."""

    def __init__(self) -> None:
        self._around: dict[Element, tuple[tuple[Element, ...], str]] = {}
        self._strips: dict[Element, bool] = {}

    def around(self, element: Element) -> tuple[tuple[Element, ...], str]:
        """Returns the blocks that hold an element, outermost first, and their tags as one path."""
        unknown = []
        holder = element.parent
        while holder and holder not in self._around:
            unknown.append(holder)
            holder = holder.parent
        blocks, path = self._around[holder] if holder else ((), "")
        for holder in reversed(unknown):
            if holder.block:
                blocks, path = (*blocks, holder), f"{path}/{holder.tag}"
            self._around[holder] = blocks, path
        return blocks, path

    def line_of(self, element: Element) -> Element | Passage:
        """Returns the passage that an inline element is in or, if it is in a strip of like inline items, its item."""
        found = element if element.start == element.end or spans_lines(element) else None
        inline = element
        while inline.parent and not inline.block:
            if self._is_strip(inline.parent):
                found = inline
            inline = inline.parent
        return found or element.page.passage_at(element.start)

    def _is_strip(self, parent: Element) -> bool:
        """Says whether an element holds nothing but like inline elements, side by side."""
        children = parent.children
        if len(children) < 3:
            return False
        if parent not in self._strips:
            covered = sum(child.end - child.start + 1 for child in children) > parent.end - parent.start
            alike = covered and not children[0].block and len({markup_kind(child) for child in children}) == 1
            self._strips[parent] = alike
        return self._strips[parent]
