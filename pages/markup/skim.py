"""What the crawler needs of a page, at a tenth of the cost of its elements."""

import re
from dataclasses import dataclass
from typing import cast

import turbohtml

from pages.actions import acts
from pages.document import Document, PageError
from pages.limits import MOST_LINKS
from pages.markup.tree import INLINE, STRUCK, Tree, base_of, parse
from pages.urls import resolve

_ANY_INLINE = ", ".join(sorted(INLINE))
_STATIC = 'a[href*=".html"]:not([href*="?"]), a[href^="#"]'  # neither text nor attributes can make these act
_SEAMS = f":is({_ANY_INLINE}) + :is({_ANY_INLINE}), {STRUCK}"  # where a page's text may part what the tags join
_FRAMES = "iframe[src], frame[src], embed[src]"
_MOUNTS = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, app-root:empty"
_SCRIPTS = 'script:not([type*="json" i])'
_REFRESH = re.compile(r"\s*[01](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
# Comments, and the attributes that hold tokens and the names of built assets.
_TOKENS = re.compile(
    r'<!--.*?-->| (?:nonce|integrity|value|content|action|src|srcset|on\w+|data-[\w-]+)="[^"]*"|<link [^>]*>', re.S
)


@dataclass(frozen=True, slots=True)
class Skim:
    text: str  # a line for each block
    seams: str  # the same with a space at every tag, for the words that a style sheet sets apart
    title: str
    language: str
    heading: str
    links: list[str]  # to follow: absolute and distinct, from frames and ignored elements too, and none that acts
    other_links: list[str]  # mailto: and tel:
    canonical: str | None
    forwards_to: str | None  # by an immediate meta refresh
    has_script: bool
    has_empty_mount: bool  # the element into which a JavaScript framework would draw the page
    asks_password: bool
    markup: str  # without tokens; empty unless asked for


def skim(document: Document, with_markup: bool = False) -> Skim:
    """Raises PageError if the document cannot be read."""
    root = parse(document)
    base = base_of(root, document.url)
    links, other_links = _links(root, base)
    canonical = root.select_one('link[rel~="canonical" i][href]')
    refresh = root.select_one('meta[http-equiv="refresh" i]:not(noscript *)')
    forward = _REFRESH.match(refresh.attr("content") or "") if refresh else None
    has_script = root.select_one(_SCRIPTS) is not None
    tree = Tree(document, root)
    heading = first.text.strip() if (first := root.select_one("h1")) else ""
    markup = _TOKENS.sub("", root.html) + "".join(tree.json_ld) if with_markup else ""
    has_empty_mount = has_script and root.select_one(_MOUNTS) is not None
    asks_password = root.select_one('input[type="password" i]') is not None
    seams = " ".join(root.strings) if root.select_one(_SEAMS) else ""
    return Skim(
        text=_text(tree),
        seams=seams,
        title=tree.title,
        language=tree.language,
        heading=heading,
        links=links,
        other_links=other_links,
        canonical=resolve(base, canonical.attr("href") or "") if canonical else None,
        forwards_to=resolve(base, forward[1]) if forward else None,
        has_script=has_script,
        has_empty_mount=has_empty_mount,
        asks_password=asks_password,
        markup=markup,
    )


def skim_text(document: Document) -> str:
    """The `text` of a skim, for half the cost."""
    return _text(Tree(document))


def _text(tree: Tree) -> str:
    """Takes the tree apart, so it is the last thing to ask of it."""
    if tree.is_html:
        for comment in cast(list[turbohtml.Comment], tree.root.xpath(".//comment()")):
            comment.extract()  # frameworks put them inside words and numbers
        tree.root.strip_tags(_ANY_INLINE).normalize()
    return "\n".join(tree.root.stripped_strings)


def _links(root: turbohtml.Element, base: str) -> tuple[list[str], list[str]]:
    hrefs = [link.attr("href") or "" for link in root.select(_STATIC)]
    others = root.select(f'a[href]:not({_STATIC}), area[href], link[rel~="next" i][href]')
    if len(hrefs) + len(others) > MOST_LINKS:
        raise PageError(f"it has more than {MOST_LINKS:,} links")
    hrefs += [href for link in others if not _acts(link, href := link.attr("href") or "")]
    hrefs += [frame.attr("src") or "" for frame in root.select(_FRAMES)]
    hrefs += cast(list[str], root.xpath(".//object/@data"))
    distinct = dict.fromkeys([href.partition("#")[0] for href in hrefs])
    urls = dict.fromkeys([resolve(base, href) for href in distinct if href])
    return [url for url in urls if url], [href for href in distinct if href.startswith(("mailto:", "tel:"))]


def _acts(link: turbohtml.Element, href: str) -> bool:
    method = link.attr("data-method") or link.attr("data-turbo-method") or "get"
    return method.lower() != "get" or acts(href, link.text[:80], "nofollow" in (link.attr("rel") or "").lower())
