"""Reads what the crawler needs of a document, from the same tree as a `Page` but without laying out all its text."""

import re
from functools import cached_property

import turbohtml

from pages.actions import acts
from pages.document import MOST_LINKS, Document, PageError
from pages.markup.layout import Box, lay_out
from pages.markup.tree import Landmarks, Tree, parse
from pages.message import say
from pages.urls import resolve

_LONGEST_SPARSE = 1500  # characters, not counting white space
_SPACES = b" \t\r\n"
_FRAMES = {"iframe": "src", "frame": "src", "embed": "src", "object": "data"}
# The elements into which JavaScript frameworks draw a page.
_MOUNTS = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, app-root:empty"
_PASSWORD = 'input[type="password" i]'
_REFRESH = re.compile(r"\s*[01](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
# Comments, and the attributes that hold tokens and the names of built assets.
_TOKENS = re.compile(
    r'<!--.*?(?:-->|\Z)| (?:nonce|integrity|value|content|action|src|srcset|on\w+|data-[\w-]+)="[^"]*"|<link [^<>]*>',
    re.S,
)


class Skim:
    """A document's links, title and other outward signs. Raises PageError if the document cannot be read."""

    def __init__(self, document: Document) -> None:
        root = parse(document)
        marks, encoding = Landmarks(root, document.url), document.decode()[0]
        canonical = marks.values("link", "href", '[rel~="canonical" i]')
        refresh = marks.values("meta", "content", '[http-equiv="refresh" i]:not(noscript *)')
        forward = _REFRESH.match(refresh[0]) if refresh else None
        self.links = _links(root, marks, encoding)
        self.canonical = resolve(marks.base, canonical[0], encoding) if canonical else None
        self.forwards_to = resolve(marks.base, forward[1], encoding) if forward else None  # by a meta refresh
        self.has_script = bool(marks.select("script", ':not([type*="json" i])'))
        self._tree = Tree(document, root)  # this takes the scripts and the ignored elements out of `root`
        self.title = self._tree.title
        self.heading = first.text.strip() if (first := root.select_one("h1")) else ""
        self.letters = root.text.encode(errors="replace").translate(None, _SPACES)  # the text with no white space
        # A sparse page has no more text than a notice, a sign-in form or an empty shell may.
        self.is_sparse = len(self.letters.decode()) <= _LONGEST_SPARSE
        self.has_empty_mount = self.is_sparse and self.has_script and bool(root.select_one(_MOUNTS))
        self.asks_password = self.is_sparse and bool(root.select_one(_PASSWORD))

    @cached_property
    def text(self) -> str:
        """The text as a `Page` has it. Laying it out takes twice as long as all the rest."""
        return lay_out(self._tree, Box).text

    @property
    def markup(self) -> str:
        """The HTML and the metadata, without the tokens that may change with each request."""
        return _TOKENS.sub("", self._tree.root.html) + repr(self._tree.metadata)


def _links(root: turbohtml.Element, marks: Landmarks, encoding: str) -> list[str]:
    """Lists the distinct addresses that the links and frames lead to, except links that act when followed."""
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
