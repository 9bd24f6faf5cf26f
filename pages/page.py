"""Defines a parsed page and its parts, and finds what lies where. Each part is a span of the page's one text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from operator import attrgetter
from typing import Any, NamedTuple, Self, TypeVar

from pages.document import Document
from pages.markup.landmarks import Landmarks
from pages.markup.layout import Box, Node, lay_out
from pages.markup.tree import Tree, metadata_of, parse
from pages.values import Value, ValueKind, find_values
from pages.words import words

Span = tuple[int, int]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class Element(Box):
    """Any element of a page, inline ones too."""

    __slots__ = ("page",)

    def __init__(self, page: Page, node: Node, tag: str, parent: Self | None, block: bool, hidden: bool) -> None:
        Box.__init__(self, node, tag, parent, block, hidden)
        self.page = page

    def __repr__(self) -> str:
        return f"<{self.tag} {self.text[:40]!r}>"

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]

    @property
    def classes(self) -> list[str]:
        return self.attr("class").split()

    @property
    def selector(self) -> str:
        """A CSS selector for this element alone: by position, from the nearest unique id."""
        return self.node.css_path()

    @property
    def passages(self) -> list[Passage]:
        """The passages that the element holds or, if it is inline, overlaps."""
        if self.start == self.end:
            return []
        starts = self.page.passage_starts
        return self.page.passages[bisect_right(starts, self.start) - 1 : bisect_left(starts, self.end)]

    @property
    def words(self) -> frozenset[str]:
        """The element's words, without those that are struck out."""
        return frozenset(words(self.page.live[self.start : self.end]))

    def ancestors(self) -> Iterator[Element]:
        """Yields the elements around this one, nearest first."""
        element = self.parent
        while element:
            yield element
            element = element.parent

    def descendants(self) -> Iterator[Element]:
        """Yields the elements within this one, in page order."""
        stack = self.children[::-1]
        while stack:
            element = stack.pop()
            yield element
            stack += element.children[::-1]


class Run(NamedTuple):
    """The text between two tags."""

    start: int
    end: int
    element: Element


@dataclass(frozen=True, slots=True)
class Link:
    href: str  # as the page writes it
    url: str | None  # absolute, without the fragment; None unless it is a web address
    element: Element


@dataclass(eq=False, repr=False)
class Passage:
    """The smallest part that reads by itself: the text of a paragraph, heading, cell or item, up to a line break."""

    page: Page
    index: int  # in `page.passages`
    start: int
    end: int
    element: Element  # the nearest block around it, which may hold other passages too

    def __repr__(self) -> str:
        return f"Passage({self.text!r})"

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]

    @property
    def live(self) -> str:
        """The text with spaces in place of what is struck out, so that positions agree."""
        return self.page.live[self.start : self.end]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words(self.live))

    @cached_property
    def values(self) -> tuple[Value, ...]:
        """The values in the passage, with positions that count from its start."""
        return find_values(self.live, self.page.language)

    @property
    def links(self) -> list[Link]:
        """The links that start in the passage."""
        links = self.page.links
        first = bisect_left(links, self.start, key=lambda link: link.element.start)
        return links[first : bisect_left(links, self.end, first, key=lambda link: link.element.start)]


class Mention(NamedTuple):
    """A stretch of a passage."""

    passage: Passage
    span: Span  # from the start of the passage; empty where something is missing

    @classmethod
    def whole(cls, passage: Passage) -> Self:
        return cls(passage, (0, len(passage.text)))

    @classmethod
    def of_link(cls, link: Link) -> Self:
        """Returns a link's words, as far as they are in the passage where it starts."""
        element = link.element
        passage = element.page.passage_at(element.start)
        start = min(max(element.start - passage.start, 0), len(passage.text))
        return cls(passage, (start, max(min(element.end, passage.end) - passage.start, start)))

    @property
    def text(self) -> str:
        return self.passage.live[slice(*self.span)]


class Page:
    """A parsed document, or the metadata of the page `whole`. Raises PageError if the document cannot be read."""

    def __init__(self, document: Document, whole: Page | None = None) -> None:
        self.document = document
        self.url = document.url
        self.whole: Page = whole or self
        self.is_metadata = whole is not None
        self.memory: dict[tuple[object, object], Any] = {}  # for `remembered`
        root = metadata_of(whole._tree) if whole else parse(document)
        self.landmarks = Landmarks(document, root)
        self._tree: Tree = Tree(document, root, is_metadata=self.is_metadata)
        self.title: str = whole.title if whole else self._tree.title
        self.language: str = whole.language if whole else self._tree.language  # a tag such as `en-GB`, or empty
        layout = lay_out(self._tree, partial(Element, self))
        self.text, self._elements, self._runs, lines = layout.text, layout.elements, layout.runs, layout.lines
        self.elements = list(self._elements.values())
        self.root = self.elements[0]
        self.passage_starts = [start for start, _ in lines]
        following = [*self.passage_starts[1:], len(self.text) + 1]
        self.passages = [
            Passage(self, index, start, following[index] - 1, block) for index, (start, block) in enumerate(lines)
        ]

    def __repr__(self) -> str:
        return f"Page({self.url!r})"

    def select(self, selector: str) -> list[Element]:
        return [self._elements[node] for node in self._tree.select(selector)]

    def without_striking(self, spans: set[Span]) -> Page:
        """Returns a copy of the page in which these spans are not struck out."""
        page = Page(self.document)
        page.struck = [span for span in self.struck if span not in spans]
        return page

    def passage_at(self, position: int) -> Passage:
        return self.passages[max(bisect_right(self.passage_starts, position) - 1, 0)]

    def discard(self) -> None:
        """Frees the page and its parts now. The garbage collector would need a third of the time of parsing."""
        if metadata := vars(self).get("metadata"):
            metadata.discard()
        for element in self.elements:
            element.children.clear()
        vars(self).clear()

    @cached_property
    def metadata(self) -> Page:
        """The page's descriptions, JSON-LD and `alt` texts, laid out as a page of their own."""
        return Page(self.document, self)

    @property
    def unspaced(self) -> bytes:
        """The text without white space, which stays the same when only the markup changes."""
        return self._tree.root.text.encode(errors="replace").translate(None, b" \t\r\n")

    @property
    def markup(self) -> str:
        """The HTML of what visitors read, followed by the metadata."""
        return self._tree.root.html + repr(self._tree.metadata)

    @property
    def parts(self) -> tuple[Page, Page]:
        """The page as visitors see it, and its metadata."""
        return self, self.metadata

    def part_for(self, selector: str | None) -> Page:
        """Returns the metadata if a selector such as `meta[name=description]` finds text only there, else the page."""
        if not selector or self.is_metadata or any(element.text for element in self.select(selector)):
            return self
        return self.metadata if self.metadata.select(selector) else self

    @cached_property
    def runs(self) -> list[Run]:
        return list(map(Run._make, self._runs))

    @cached_property
    def headings(self) -> list[Passage | None]:
        """For each passage, the last heading before it."""
        found: list[Passage | None] = [None]
        for passage in self.passages:
            found.append(passage if passage.element.tag in HEADINGS else found[-1])
        return found

    @cached_property
    def links(self) -> list[Link]:
        """The page's links, in page order."""
        anchors = self.select("a[href], area[href]")
        return [Link(href := anchor.attr("href"), self.landmarks.address(href), anchor) for anchor in anchors]

    @cached_property
    def struck(self) -> list[Span]:
        """The spans that are struck out, in page order and not overlapping."""
        spans: list[Span] = []
        for element in map(self._elements.get, self._tree.struck):
            if element and element.start < element.end and (not spans or element.start >= spans[-1][1]):
                spans.append((element.start, element.end))
        return spans

    @cached_property
    def live(self) -> str:
        """The text with spaces in place of what is struck out, so that positions agree."""
        parts, at = [], 0
        for start, end in self.struck:
            blank = "\n".join(" " * len(line) for line in self.text[start:end].split("\n"))
            parts += [self.text[at:start], blank]
            at = end
        return "".join(parts) + self.text[at:]


Part = TypeVar("Part", Page, Element, Passage)
Kept = TypeVar("Kept")


def remembered(function: Callable[[Part], Kept]) -> Callable[[Part], Kept]:
    """Keeps a function's result for a page, element or passage for as long as the page lives."""

    @wraps(function)
    def lookup(part: Part) -> Kept:
        memory, key = (part if isinstance(part, Page) else part.page).memory, (function, part)
        if key not in memory:
            memory[key] = function(part)
        result: Kept = memory[key]
        return result

    return lookup


def runs_within(page: Page, start: int, end: int) -> list[Run]:
    """Returns the visible runs that start between two positions."""
    first = bisect_left(page.runs, start, key=attrgetter("start"))
    runs = page.runs[first : bisect_left(page.runs, end, first, key=attrgetter("start"))]
    return [run for run in runs if not run.element.hidden]


def element_at(page: Page, position: int) -> Element:
    return page.runs[bisect_right(page.runs, position, key=attrgetter("start")) - 1].element


def links_within(page: Page, start: int, end: int) -> list[Link]:
    """Returns the links that start between two positions, and those around a picture just before the first."""
    first = bisect_left(page.links, start - 1, key=lambda link: link.element.start)
    links = page.links[first : bisect_left(page.links, end, first, key=lambda link: link.element.start)]
    return [link for link in links if link.element.start >= start or link.element.start == link.element.end]


def passages_within(page: Page, start: int, end: int) -> list[Passage]:
    """Returns the passages that a span touches or, for an empty span, the one that it stands in."""
    return page.passages[page.passage_at(start).index : page.passage_at(max(start, end - 1)).index + 1]


def values_within(page: Page, start: int, end: int, kind: ValueKind | None = None) -> dict[Span, Value]:
    """Returns the values between two positions in order, keyed by their spans in the page's text."""
    values = {
        (passage.start + value.start, passage.start + value.end): value
        for passage in passages_within(page, start, end)
        for value in passage.values
        if kind in (None, value.kind)
    }
    return {span: value for span, value in values.items() if start <= span[0] and span[1] <= end}


def upwards(element: Element) -> Iterator[Element]:
    """Yields the element, and then those around it, nearest first."""
    yield element
    yield from element.ancestors()


def nearest(element: Element, *tags: str) -> Element | None:
    """Returns the element itself or its nearest ancestor that has one of the tags."""
    return next((holder for holder in upwards(element) if holder.tag in tags), None)
