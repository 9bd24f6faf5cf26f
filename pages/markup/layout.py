"""Lays a tree out as one text, with a line for each passage and a span for each element."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

import turbohtml

from pages.markup.tree import INLINE, Tree

_AT_BREAKS = re.compile("(\n)")
_ENDS_IN_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d\Z")


class Node(Protocol):
    """The methods of the parser's node that an element needs."""

    def attr(self, name: str, /) -> str | None: ...
    def css_path(self) -> str: ...


class Box:
    """An element's place in the tree and in the text. One without text has an empty span where it stands."""

    __slots__ = ("block", "children", "end", "hidden", "node", "parent", "start", "tag")

    def __init__(self, node: Node, tag: str, parent: Self | None, block: bool, hidden: bool) -> None:
        self.node = node
        self.tag = tag
        self.parent: Self | None = parent
        self.block = block  # it starts and ends a passage
        self.hidden = hidden  # by `hidden` or an inline style, here or above; a script may show it
        self.children: list[Self] = []
        self.start = self.end = -1

    def attr(self, name: str) -> str:
        return self.node.attr(name) or ""


B = TypeVar("B", bound=Box)


@dataclass(frozen=True)
class Layout(Generic[B]):
    text: str
    elements: dict[Node, B]  # in page order, the root first
    runs: list[tuple[int, int, B]]  # the fields of each Run, which few callers ask for
    lines: list[tuple[int, B]]  # where each passage starts, and its block


def lay_out(tree: Tree, make: Callable[[Node, str, B | None, bool, bool], B]) -> Layout[B]:
    """Lays out a tree. `make` gives the box for a node, from the arguments of `Box`."""
    # One loop with its state in locals: it runs for every node of every page that is compared.
    inline, hidden = INLINE if tree.is_html else frozenset(), tree.hidden
    parent = block = make(tree.root, tree.root.tag, None, True, False)
    elements: dict[Node, B] = {tree.root: parent}
    parts: list[str] = []
    runs: list[tuple[int, int, B]] = []
    lines: list[tuple[int, B]] = []
    waiting = [parent]  # elements whose start is that of the next text
    stack = []
    nodes = iter(tree.root.children)
    size, gap, preformatted = 0, "\n", False
    closed: B | None = None  # the inline element that ended last, if no text came since
    while True:
        for node in nodes:
            if type(node) is turbohtml.Text:
                data = node.data
                for line in _AT_BREAKS.split(data) if preformatted and "\n" in data else (data,):
                    if not (text := line.strip()):
                        gap = "\n" if preformatted and line == "\n" else gap or (" " if line else "")
                        continue
                    if "  " in text or not text.isprintable():  # no white space but the plain space is printable
                        text = " ".join(text.split())
                    if not gap and (line[0].isspace() or (closed and _apart(closed, waiting, parts[-1], text))):
                        gap = " "
                    if not gap and waiting and text[0].isdigit() and _is_footnote(waiting, parts[-1]):
                        gap = " "
                    if gap and size:
                        parts.append(gap)
                        size += 1
                    if gap == "\n":
                        lines.append((size, block))
                    while waiting:
                        waiting.pop().start = size
                    parts.append(text)
                    runs.append((size, size := size + len(text), parent))
                    gap, closed = " " if line[-1].isspace() else "", None
            elif type(node) is turbohtml.Element:
                tag = node.tag
                is_block = tag not in inline
                element = make(node, tag, parent, is_block, parent.hidden or node in hidden)
                elements[node] = element
                parent.children.append(element)
                waiting.append(element)
                stack.append((nodes, parent, block, preformatted))
                nodes, parent = iter(node.children), element
                if is_block:
                    gap, block, preformatted = "\n", element, preformatted or tag == "pre"
                break
        else:
            if waiting:
                waiting.pop().start = size
            parent.end = size
            if parent.block:
                gap = "\n"
            elif parent.start < size:
                closed = parent
            if not stack:
                return Layout("".join(parts), elements, runs, lines)
            nodes, parent, block, preformatted = stack.pop()


def _is_footnote(opened: list[B], before: str) -> bool:
    """Says whether raised digits follow a year, and so are neither a power nor the cents of a price."""
    return any(element.tag == "sup" for element in opened) and bool(_ENDS_IN_YEAR.search(before[-5:]))


def _apart(closed: B, opened: list[B], before: str, after: str) -> bool:
    """Says whether two inline elements with no space between them are separate things that a style sheet parts."""
    if not opened or opened[0].tag in ("sup", "sub"):
        return False
    if closed.tag == opened[0].tag == "a":
        return closed.attr("href") != opened[0].attr("href")
    last, first = before[-1], after[0]
    if last.isdigit():
        return first.isupper() or (unicodedata.category(first) == "Sc" and len(after) > 1)
    return last.islower() and (first.isupper() or first.isdigit())
