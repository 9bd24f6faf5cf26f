"""A document's tree, without what a visitor never reads."""

from collections import defaultdict

import turbohtml

from pages.document import Document, Format, Outline, PageError
from pages.limits import LARGEST_BODY, MOST_ELEMENTS
from pages.message import say
from pages.urls import resolve

# A browser lays these out within a line. Any other element starts a passage, and so does every XML element.
INLINE = frozenset(
    "a abbr acronym b bdi bdo big blink cite code data del dfn em font i img ins kbd label mark nobr output picture q "  # noqa: SIM905
    "rb ruby s samp small source span strike strong sub sup time tt u var wbr".split()
)
_HIDING = ("display:none", "display: none", "visibility:hidden", "visibility: hidden")
_HIDDEN = "[hidden], [style]:is({})".format(", ".join(f'[style*="{style}" i]' for style in _HIDING))
_STRUCK = 's, strike, del, [style*="line-through" i]'
_UNREAD = "script, style, template, noscript, svg, textarea, rt, rp"
_MARKS = ("base", "link", "meta", "script", "area", "iframe", "frame", "embed", "object")


def check_selector(selector: str) -> None:
    """Raises ValueError, with the reason, unless it is valid CSS."""
    turbohtml.parse("").select(selector)


class Tree:
    """`root` is the document as `parse` gave it, for a caller that has looked at all of it first."""

    def __init__(self, document: Document, root: turbohtml.Element | None = None) -> None:
        self.is_html = document.format is Format.HTML
        self.root = parse(document) if root is None else root
        self.root.remove(", ".join((_UNREAD, *document.ignore)))
        marked = self.select(f"{_HIDDEN}, {_STRUCK}")
        self.hidden = {element for element in marked if element != self.root and element.matches(_HIDDEN)}
        self.struck = [element for element in marked if element.matches(_STRUCK)]
        for element in self.hidden:
            if element.tag in INLINE:
                element.extract()
        title = self.root.select_one("title")
        self.title = " ".join(title.text.split()) if title else ""
        self.language = (self.root.attr("lang") or self.root.attr("xml:lang") or "").strip()

    def select(self, selector: str) -> list[turbohtml.Element]:
        return [self.root] * self.root.matches(selector) + self.root.select(selector)


class Marks:
    """The few elements that say where a page leads and what it runs, found in one walk over the whole document."""

    def __init__(self, root: turbohtml.Element, url: str) -> None:
        self._by_tag: dict[str, list[turbohtml.Element]] = defaultdict(list)
        for element in root.iter_elements(_MARKS):
            self._by_tag[element.tag].append(element)
        bases = self.values("base", "href")
        self.base = (resolve(url, bases[0]) if bases else None) or url

    @property
    def json_ld(self) -> list[str]:
        return [script.text for script in self.select("script", '[type="application/ld+json" i]')]

    def select(self, tag: str, selector: str = "*") -> list[turbohtml.Element]:
        return [element for element in self._by_tag[tag] if element.matches(selector)]

    def values(self, tag: str, attribute: str, selector: str = "*") -> list[str]:
        return [value for element in self.select(tag, selector) if (value := element.attr(attribute)) is not None]


def parse(document: Document) -> turbohtml.Element:
    """Raises PageError if it is no page, or is past a limit. HTML is flattened from 512 levels on, as in a browser."""
    if len(document.body) > LARGEST_BODY:
        raise PageError(say("it is larger than {size} MB", size=LARGEST_BODY >> 20))
    match document.format:
        case Format.HTML:
            root = turbohtml.parse(document.decode()[1], positions=False).root
            assert root is not None  # the HTML standard always makes one
        case Format.XML:
            from pages.xml import outline_xml

            root = _build(outline_xml(document.body))
        case Format.PDF:
            from pages.pdf import outline_pdf

            root = _build(outline_pdf(document.body))
        case None:
            raise PageError(say("its type is {type}, not HTML, XML or PDF", type=document.content_type))
    if root.xpath(f"count(descendant::*) > {MOST_ELEMENTS}"):
        raise PageError(say("it has more than {most} elements", most=format(MOST_ELEMENTS, ",")))
    return root


def _build(outline: Outline) -> turbohtml.Element:
    tag, attributes, children = outline
    nodes = [turbohtml.Text(child) if isinstance(child, str) else _build(child) for child in children]
    return turbohtml.Element(tag, attributes, nodes)
