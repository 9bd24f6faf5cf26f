"""A document's tree, without what a visitor never reads."""

from typing import NamedTuple, TypeAlias

import turbohtml

from pages.document import Document, Format, PageError
from pages.urls import resolve

# An element of a document that is not HTML: tag, attributes, and children or text.
Outline: TypeAlias = tuple[str, dict[str, str], list["Outline | str"]]

# A browser lays these out within a line. Any other element starts a passage, and so does every XML element.
INLINE = frozenset(
    "a abbr acronym b bdi bdo big blink cite code data del dfn em font i img ins kbd label mark nobr output picture q "  # noqa: SIM905
    "rb ruby s samp small source span strike strong sub sup time tt u var wbr".split()
)
HIDDEN = '[hidden], [style*="display:none" i], [style*="display: none" i], [style*="visibility:hidden" i], [style*="visibility: hidden" i]'  # noqa: E501
STRUCK = 's, strike, del, [style*="line-through" i]'
_UNREAD = "script, style, template, noscript, svg, textarea, rt, rp"
_ANY_INLINE = ", ".join(sorted(INLINE))


class Skim(NamedTuple):
    """What the crawler needs of a page, at a tenth of the cost of its elements."""

    text: str
    title: str
    base: str
    hrefs: list[str]


def check_selector(selector: str) -> None:
    """Raises ValueError, with the reason, unless it is valid CSS."""
    turbohtml.parse("").select(selector)


class Tree:
    def __init__(self, document: Document) -> None:
        self.is_html = document.format is Format.HTML
        self.root = _read(document)
        self.json_ld = [script.text for script in self.root.select('script[type="application/ld+json" i]')]
        self.root.remove(", ".join((_UNREAD, *document.ignore)))
        self.hidden = set(self.root.select(HIDDEN))
        for element in self.hidden:
            if element.tag in INLINE:
                element.extract()
        title, base = self.root.select_one("title"), self.root.select_one("base[href]")
        self.title = " ".join(title.text.split()) if title else ""
        self.base = (base and resolve(document.url, base.attr("href") or "")) or document.url
        self.language = (self.root.attr("lang") or self.root.attr("xml:lang") or "").strip()

    def select(self, selector: str) -> list[turbohtml.Element]:
        return [self.root] * self.root.matches(selector) + self.root.select(selector)

    def skim(self) -> Skim:
        """Takes the tree apart, so it is the last thing to ask of it."""
        hrefs = [link.attr("href") or "" for link in self.root.select("a[href], area[href]")]
        if self.is_html:
            self.root.strip_tags(_ANY_INLINE).normalize()
        return Skim("\n".join(self.root.stripped_strings), self.title, self.base, hrefs)


def _read(document: Document) -> turbohtml.Element:
    match document.format:
        case Format.HTML:
            root = turbohtml.parse(document.decode()[1], positions=False).root
            assert root is not None  # the HTML standard always makes one
            return root
        case Format.XML:
            from pages.xml import outline_xml

            return _build(outline_xml(document.body))
    raise PageError(f"its type is {document.content_type}, not HTML, XML or PDF")


def _build(outline: Outline) -> turbohtml.Element:
    tag, attributes, children = outline
    nodes = [turbohtml.Text(child) if isinstance(child, str) else _build(child) for child in children]
    return turbohtml.Element(tag, attributes, nodes)
