"""Reads what the crawler needs of a page, at a tenth of the cost of building a `Page`."""

import re
from dataclasses import dataclass
from typing import cast

import turbohtml

from pages.actions import acts
from pages.document import MOST_LINKS, Document, PageError
from pages.markup.tree import INLINE, Landmarks, Tree, parse
from pages.message import say
from pages.urls import resolve

_LONGEST_SPARSE = 1500  # characters
_COMMONEST = ("span", "a", "code", "em", "strong", "img")  # a list of selectors is tried in order
_ANY_INLINE = ", ".join((*_COMMONEST, *sorted(INLINE.difference(_COMMONEST))))
_FRAMES = {"iframe": "src", "frame": "src", "embed": "src", "object": "data"}
_MOUNTS = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, app-root:empty"
_PASSWORD = 'input[type="password" i]'
_REFRESH = re.compile(r"\s*[01](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
# Comments, and the attributes that hold tokens and the names of built assets.
_TOKENS = re.compile(
    r'<!--.*?(?:-->|\Z)| (?:nonce|integrity|value|content|action|src|srcset|on\w+|data-[\w-]+)="[^"]*"|<link [^<>]*>',
    re.S,
)


@dataclass(frozen=True, slots=True)
class Skim:
    text: str  # a line for each block, and for what is struck out
    is_sparse: bool  # it has no more text than a notice, a sign-in form or an empty shell may
    title: str
    language: str
    heading: str
    links: list[str]  # absolute and distinct, also from frames and ignored elements, but none that acts when followed
    canonical: str | None
    forwards_to: str | None  # by an immediate meta refresh
    has_script: bool
    has_empty_mount: bool  # the element into which a JavaScript framework would draw the page
    asks_password: bool
    markup: str  # without tokens; empty unless asked for
    metadata: str  # empty unless the markup is asked for


def skim(document: Document, with_markup: bool = False) -> Skim:
    """Reads a document's text, title and links. Raises PageError if the document cannot be read."""
    root = parse(document)
    marks = Landmarks(root, document.url)
    encoding = document.decode()[0]
    links = _links(root, marks, encoding)
    canonical = marks.values("link", "href", '[rel~="canonical" i]')
    refresh = marks.values("meta", "content", '[http-equiv="refresh" i]:not(noscript *)')
    forward = _REFRESH.match(refresh[0]) if refresh else None
    has_script = bool(marks.select("script", ':not([type*="json" i])'))
    tree = Tree(document, root)
    heading = first.text.strip() if (first := root.select_one("h1")) else ""
    markup = _TOKENS.sub("", root.html) if with_markup else ""
    text = "\n".join(_blocks(tree))
    is_sparse = len(text) <= _LONGEST_SPARSE
    return Skim(
        text=text,
        is_sparse=is_sparse,
        title=tree.title,
        language=tree.language,
        heading=heading,
        links=links,
        canonical=resolve(marks.base, canonical[0], encoding) if canonical else None,
        forwards_to=resolve(marks.base, forward[1], encoding) if forward else None,
        has_script=has_script,
        has_empty_mount=is_sparse and has_script and bool(root.select_one(_MOUNTS)),
        asks_password=is_sparse and bool(root.select_one(_PASSWORD)),
        markup=markup,
        metadata=repr(tree.metadata) if with_markup else "",
    )


def skim_text(document: Document) -> str:
    """Returns only the `text` that `skim` would give, for half the cost."""
    return "\n".join(_blocks(Tree(document)))


def _blocks(tree: Tree) -> list[str]:
    """Returns the text of each block. It takes the tree apart, so the tree cannot be used afterwards."""
    root = tree.root
    if tree.is_html:
        for comment in cast(list[turbohtml.Comment], root.xpath("descendant::comment()")):
            comment.extract()  # frameworks put them inside words and numbers
        for link in filter(_touches_another_link, root.select(":is(a, :empty) + a")):
            link.insert_before(turbohtml.Text(" "))
        for element in tree.struck:
            if element.tag in INLINE and element.text.strip():
                element.tag = "div"
        root.strip_tags(_ANY_INLINE).normalize()
    return list(root.stripped_strings)


def _touches_another_link(link: turbohtml.Element) -> bool:
    """Says whether a link directly follows another, as in a menu whose spaces are left to the style sheet."""
    before = link.previous_sibling
    while isinstance(before, turbohtml.Element):
        if before.tag == "a" or before.text:
            return before.tag == "a" and before.attr("href") != link.attr("href")
        before = before.previous_sibling
    return False


def _links(root: turbohtml.Element, marks: Landmarks, encoding: str) -> list[str]:
    anchors = root.select("a[href]") + marks.select("area") + marks.select("link", '[rel~="next" i]')
    if len(anchors) > MOST_LINKS:
        raise PageError(say("it has more than {most} links", most=format(MOST_LINKS, ",")))
    hrefs = {"": None}
    for link in anchors:
        href = (link.attr("href") or "").partition("#")[0]
        if href not in hrefs and not _acts(link, href):
            hrefs[href] = None
    frames = [href for tag, attribute in _FRAMES.items() for href in marks.values(tag, attribute)]
    urls = dict.fromkeys([resolve(marks.base, href, encoding) for href in (*hrefs, *frames) if href])
    return [url for url in urls if url]


def _acts(link: turbohtml.Element, href: str) -> bool:
    if href.endswith(".html") and "?" not in href:  # a static file does nothing
        return False
    method = link.attr("data-method") or link.attr("data-turbo-method") or "get"
    return method.lower() != "get" or acts(href, link.text[:80], "nofollow" in (link.attr("rel") or "").lower())
