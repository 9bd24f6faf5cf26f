"""What the crawler needs of a page, at a tenth of the cost of its elements."""

import re
from dataclasses import dataclass
from typing import cast

import turbohtml

from pages.actions import acts
from pages.document import Document, PageError
from pages.limits import MOST_LINKS
from pages.markup.tree import INLINE, STRUCK, Marks, Tree, parse
from pages.urls import resolve

_ANY_INLINE = ", ".join(sorted(INLINE))
_SEAMS = f":is({_ANY_INLINE}) + :is({_ANY_INLINE}), {STRUCK}"  # where a page's text may part what the tags join
_IN_WORD = r"[^\0-/:-@[-`{-\x7f]"  # a letter, a digit, or anything that is not ASCII
# In text with a NUL for each tag: tags within what would be one word or one number without them.
_SEAM = re.compile(rf"\0(?:(?<={_IN_WORD}\0)\0*+(?:{_IN_WORD}|\S\0*+\d)|(?<=[^\s\0]\0)\0*+\d)")
_SEAM_REACH = 200  # characters on each side that hold any value beside it, however it is indented
_FRAMES = {"iframe": "src", "frame": "src", "embed": "src", "object": "data"}
_MOUNTS = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, app-root:empty"
_PASSWORD = 'input[type="password" i]'
_REFRESH = re.compile(r"\s*[01](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
# Comments, and the attributes that hold tokens and the names of built assets.
_TOKENS = re.compile(
    r'<!--.*?-->| (?:nonce|integrity|value|content|action|src|srcset|on\w+|data-[\w-]+)="[^"]*"|<link [^>]*>', re.S
)


@dataclass(frozen=True, slots=True)
class Skim:
    text: str  # a line for each block
    seams: str  # the text around tags that a style sheet may set apart, with a space at each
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
    marks = Marks(root, document.url)
    links, other_links = _links(root, marks)
    canonical = marks.values("link", "href", '[rel~="canonical" i]')
    refresh = marks.values("meta", "content", '[http-equiv="refresh" i]:not(noscript *)')
    forward = _REFRESH.match(refresh[0]) if refresh else None
    has_script = bool(marks.select("script", ':not([type*="json" i])'))
    tree = Tree(document, root)
    heading = first.text.strip() if (first := root.select_one("h1")) else ""
    markup = _TOKENS.sub("", root.html) + "".join(marks.json_ld) if with_markup else ""
    signs = root.select(f"{_MOUNTS}, {_PASSWORD}")
    has_empty_mount = has_script and any(sign.matches(_MOUNTS) for sign in signs)
    asks_password = any(sign.matches(_PASSWORD) for sign in signs)
    seams = _seams(root)
    return Skim(
        text=_text(tree),
        seams=seams,
        title=tree.title,
        language=tree.language,
        heading=heading,
        links=links,
        other_links=other_links,
        canonical=resolve(marks.base, canonical[0]) if canonical else None,
        forwards_to=resolve(marks.base, forward[1]) if forward else None,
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


def _seams(root: turbohtml.Element) -> str:
    """Whole runs of text, so that no half word becomes a key."""
    if not root.select_one(_SEAMS):
        return ""
    text = "\0".join(("", *root.strings, ""))
    ends: dict[int, int] = {}  # by their starts
    start = end = 0
    for seam in _SEAM.finditer(text):
        if (first := seam.start() - _SEAM_REACH) > end:
            start = text.rfind("\0", 0, first)
        if (last := min(seam.end() + _SEAM_REACH, len(text) - 1)) > end:
            ends[start] = end = text.find("\0", last)
    return "\n".join(text[start:end] for start, end in ends.items()).replace("\0", " ")


def _links(root: turbohtml.Element, marks: Marks) -> tuple[list[str], list[str]]:
    anchors = root.select("a[href]") + marks.select("area") + marks.select("link", '[rel~="next" i]')
    if len(anchors) > MOST_LINKS:
        raise PageError(f"it has more than {MOST_LINKS:,} links")
    static, others = [], []
    for link in anchors:
        href = link.attr("href") or ""
        if (".html" in href and "?" not in href) or href.startswith("#"):  # nothing can make these act
            static.append(href)
        elif not _acts(link, href):
            others.append(href)
    frames = [href for tag, attribute in _FRAMES.items() for href in marks.values(tag, attribute)]
    distinct = dict.fromkeys([href.partition("#")[0] for href in static + others + frames])
    urls = dict.fromkeys([resolve(marks.base, href) for href in distinct if href])
    return [url for url in urls if url], [href for href in distinct if href.startswith(("mailto:", "tel:"))]


def _acts(link: turbohtml.Element, href: str) -> bool:
    method = link.attr("data-method") or link.attr("data-turbo-method") or "get"
    return method.lower() != "get" or acts(href, link.text[:80], "nofollow" in (link.attr("rel") or "").lower())
