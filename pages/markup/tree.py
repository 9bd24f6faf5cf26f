"""Parses a document into a tree without what a visitor never reads, and a second tree for its metadata."""

import json
import re
from collections.abc import Iterator

import turbohtml

from pages.document import LARGEST_BODY, MOST_ELEMENTS, Document, Format, Outline, PageError
from pages.markup.pdf import outline_pdf
from pages.markup.xml import outline_xml
from pages.message import say
from pages.office import docx_as_html
from pages.sheets.workbook import outline_workbook

DEEPEST_DATA = 8  # levels of JSON-LD; an offer's price is at the fourth
MOST_ENTRIES = 2000  # metadata entries of one page

_DESCRIPTIONS = ("description", "og:description", "twitter:description", "og:title", "twitter:title")
# These properties describe the markup, a file or the page's own history, and state no fact that visitors act on.
_TECHNICAL = re.compile(
    r"@.*|.*(?:url|Url|Template|-input|Count)|date(?:Published|Modified|Created)|uploadDate|image|logo|sameAs|width"
    r"|height|position|inLanguage|breadcrumb|potentialAction|priceCurrency|availability|articleBody|geo|review"
)
_CAPITAL = re.compile("(?<=[a-z])(?=[A-Z])")

# A browser lays these out within a line. Any other element starts a passage, and so does every XML element.
INLINE = frozenset(
    "a abbr acronym b bdi bdo big blink cite code data del dfn em font i img ins kbd label mark nobr output picture q "  # noqa: SIM905
    "rb ruby s samp slot small source span strike strong sub sup time tt u var wbr".split()
)
_HIDING = ("display:none", "display: none", "visibility:hidden", "visibility: hidden")
_HIDDEN = "[hidden], [style]:is({})".format(", ".join(f'[style*="{style}" i]' for style in _HIDING))
_STRUCK = 's, strike, del, [style*="line-through" i]'
_UNREAD = "script, style, template, noscript, svg, textarea, rt, rp"
_SELF_CLOSED = re.compile(r"<(?:script|style|title|textarea|iframe|noscript|template)\b(?=[^<>]{0,2000}/>)")
_HIDDEN_ADDRESS = "/cdn-cgi/l/email-protection"


def outline_metadata(root: turbohtml.Element) -> list[Outline]:
    """Outlines a page's metadata. Each entry keeps its element's tag and attributes, so one selector finds both."""
    entries: list[Outline] = []
    for element in root.iter_elements(("meta", "script", "img")):
        if len(entries) >= MOST_ENTRIES:
            break
        if element.tag == "script":
            if (element.attr("type") or "").lower() == "application/ld+json":
                entries.append(("script", {"type": "application/ld+json"}, list(_properties(element.text))))
            continue
        names = ("src", "class") if element.tag == "img" else ("name", "property")
        attributes = {name: value for name in names if (value := element.attr(name))}
        is_description = any(value.lower() in _DESCRIPTIONS for value in attributes.values())
        text = element.attr("alt") if element.tag == "img" else element.attr("content") if is_description else None
        if text and text.strip():
            entries.append((element.tag, attributes, [text]))
    return entries


def _properties(script: str) -> Iterator[Outline]:
    try:
        data = json.loads(script, parse_int=str, parse_float=str, strict=False)  # numbers stay as they are written
    except (ValueError, RecursionError):
        return iter(())
    return _leaves(data, "", "", 0)


def _leaves(data: object, name: str, subject: str, depth: int) -> Iterator[Outline]:
    """Yields the texts in JSON-LD, each with its property's name as label and the nearest thing's name as subject."""
    if isinstance(data, str):
        if data.strip() and not data.startswith(("http://", "https://")):
            label = _CAPITAL.sub(" ", name).lower()
            yield "data-field", {"itemprop": name, "data-label": label, "data-subject": subject}, [data]
    elif isinstance(data, list) and depth < DEEPEST_DATA:
        for item in data[:MOST_ENTRIES]:
            yield from _leaves(item, name, subject, depth + 1)
    elif isinstance(data, dict) and depth < DEEPEST_DATA:
        own = data.get("name")
        for key, value in data.items():
            if key == "@graph" or not _TECHNICAL.fullmatch(key):
                yield from _leaves(value, key, own if isinstance(own, str) and key != "name" else subject, depth + 1)


def check_selector(selector: str) -> None:
    """Raises ValueError, with the reason, unless a selector is valid CSS."""
    turbohtml.parse("").select(selector)


class Tree:
    """A document's tree, without what visitors never read. Those parts are taken out of `root`."""

    def __init__(self, document: Document, root: turbohtml.Element, is_metadata: bool = False) -> None:
        self.is_html = document.format is Format.HTML and not is_metadata
        self.root = root
        if document.ignore and not is_metadata:
            self.root.remove(", ".join(document.ignore))
        self.metadata = outline_metadata(self.root) if self.is_html else []
        if not is_metadata:
            self.root.remove(_UNREAD)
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


def parse(document: Document) -> turbohtml.Element:
    """Parses a document, or raises PageError. HTML is flattened from 512 levels on, as in a browser."""
    if len(document.body) > LARGEST_BODY:
        raise PageError(say("it is larger than {size} MB", size=LARGEST_BODY >> 20))
    match document.format:
        case Format.HTML:
            root = parse_html(as_html(document, document.decode()[1]))
        case Format.XML:
            root = _build(outline_xml(document.body))
        case Format.PDF:
            root = _build(outline_pdf(document.body))
        case Format.DOCX:
            root = parse_html(docx_as_html(document.body))
        case Format.WORKBOOK:  # its cells were counted when it was read
            return _build(outline_workbook(document.body))
        case None:
            raise PageError(say("its type is {type}, not HTML, XML, PDF or DOCX", type=document.content_type))
    if root.xpath(f"count(descendant::*) > {MOST_ELEMENTS}"):
        raise PageError(say("it has more than {most} elements", most=format(MOST_ELEMENTS, ",")))
    return root


def as_html(document: Document, text: str) -> str:
    """Replaces XHTML's `<script/>` and its like, which would swallow an HTML page, with void tags of equal length."""
    if "xhtml" not in document.content_type.lower():
        return text
    return _SELF_CLOSED.sub(lambda match: "<wbr".ljust(len(match[0])), text)


def parse_html(text: str, with_locations: bool = False) -> turbohtml.Element:
    """Parses HTML as a visitor sees it: with shadow DOM in place, and the addresses that Cloudflare hides decoded."""
    options = {"positions": False, "source_locations": with_locations, "allow_declarative_shadow_roots": False}
    root = turbohtml.parse(text, **options).root  # type: ignore[arg-type]
    assert root is not None  # the HTML standard always makes one
    while "shadowrootmode" in text and (templates := root.select("template[shadowrootmode]:not(template *)")):
        for template in templates:
            _flatten_shadow(template)
    for element in root.select("[data-cfemail]") if "data-cfemail" in text else ():
        if address := _decoded_address(element.attr("data-cfemail") or ""):
            element.text = address
    for link in root.select(f'a[href*="{_HIDDEN_ADDRESS}#"]') if _HIDDEN_ADDRESS in text else ():
        if address := _decoded_address((link.attr("href") or "").partition("#")[2]):
            link.attrs["href"] = f"mailto:{address}"
    return root


def _flatten_shadow(template: turbohtml.Element) -> None:
    """Puts a shadow tree in its template's place, and the host's own children into their slots."""
    host, (content,) = template.parent, template.children
    assert isinstance(host, turbohtml.Element)
    own = [child for child in host.children if child != template]
    template.replace_with(*content.children)
    for slot in host.select("slot"):
        name = slot.attr("name")
        given = [c for c in own if (c.attr("slot") if isinstance(c, turbohtml.Element) else None) == name]
        if any(child.text.strip() for child in given):
            slot.replace_with(*given)
            own = [child for child in own if child not in given]


def _decoded_address(code: str) -> str:
    """Decodes an e-mail address that Cloudflare has hidden. The first byte is an XOR key for the others."""
    if not re.fullmatch("(?:[0-9a-f]{2}){2,320}", code):
        return ""
    key, *rest = bytes.fromhex(code)
    return bytes(byte ^ key for byte in rest).decode(errors="replace")


def metadata_of(tree: Tree) -> turbohtml.Element:
    """Builds a tree whose text is the metadata of the given tree, and returns its root."""
    return _build(("metadata", {}, list(tree.metadata)))


def _build(outline: Outline) -> turbohtml.Element:
    tag, attributes, children = outline
    nodes = [turbohtml.Text(child) if isinstance(child, str) else _build(child) for child in children]
    element = turbohtml.Element("div", attributes, nodes)
    element.tag = tag  # named afterwards, since an element such as `meta` cannot be made with children
    return element
