"""Reads the anchors of a page, and words the findings about links that lead nowhere."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

from constraints.findings import Finding, Quote, cut, quote
from constraints.kinds import Kind
from constraints.repair.markup import in_style_of
from pages.context import in_frame
from pages.document import Document
from pages.force import is_hidden_for_good
from pages.markup.landmarks import Landmarks
from pages.markup.tree import parse
from pages.message import Message, say, say_count
from pages.page import Link
from pages.targets import anchor_of
from pages.urls import origin_of
from pages.words import words

KEY_PREFIX = "broken:"
LONGEST_ADDRESS = 80  # characters of a target that a summary names

# A fragment with other signs is a route or a setting for a script, and `top` needs no anchor.
_NAME = re.compile(r"(?!(?:top|none|null|void|\d{1,3})\Z)\w[\w.: -]*", re.I)
_SCRIPTED = ("onclick", "role", "aria-controls", "aria-expanded", "data-toggle", "data-bs-toggle", "data-target")


class FragmentNames:
    """The anchors of an HTML document, those in parts that the config ignores included."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.names = frozenset(_anchors_of(document))  # its parsed elements are let go, since few are needed again

    def may_have(self, name: str) -> bool:
        """Says whether the anchor exists, or a script may make it because the source has its name outside a link."""
        if name in self.names or f"user-content-{name}" in self.names:
            return True
        in_script = rf"""(?:data-[\w-]+=|[(\[,:] ?|== ?)["']#?{re.escape(name)}["']"""
        return name in self._source and bool(re.search(in_script, self._source))

    def successor_of(self, name: str, old: "FragmentNames") -> str | None:
        """Gives the one new anchor that has the words which this one had in the old version."""
        heirs = [new for new in self._by_words.get(old._words_at(name), ()) if new not in old.names]
        return heirs[0] if len(heirs) == 1 else None

    @cached_property
    def _texts(self) -> dict[str, str]:
        """The first characters of each anchor's text."""
        return {name: element.text[:LONGEST_ADDRESS] for name, element in _anchors_of(self._document).items()}

    @cached_property
    def _source(self) -> str:
        return self._document.decode()[1]

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[str]]:
        found = defaultdict(list)
        for name in self.names:
            if said := self._words_at(name):
                found[said].append(name)
        return found

    def _words_at(self, name: str) -> tuple[str, ...]:
        return tuple(words(self._texts.get(name, "")))


def _anchors_of(document: Document) -> dict[str, Any]:
    """Gives the parser's element for each name."""
    elements = parse(document).select("[id], a[name]")
    return {name: element for element in elements for name in (element.attr("id"), element.attr("name")) if name}


def link_ends(document: Document) -> Iterator[tuple[str, str]]:
    """Yields the address and the anchor of each link in HTML, at a fraction of the cost of making a `Page`."""
    marks = Landmarks(document, parse(document))
    url_of = cache(marks.address)
    for href in {*marks.values("a", "href"), *marks.values("area", "href")}:
        if url := url_of(href.partition("#")[0]):
            yield url, anchor_in(href)


def anchor_in(href: str) -> str:
    """Gives the anchor that a link's target names, or nothing if it has none or its fragment is for a script."""
    name = unquote(href.strip().partition("#")[2].partition(":~:")[0])
    return name if _NAME.fullmatch(name) else ""


def asks_for_anchor(link: Link) -> bool:
    """Says whether a link's fragment names an anchor, and is not there for a script."""
    is_plain = bool(anchor_in(link.href)) and not any(map(link.element.attr, _SCRIPTED))
    return is_plain and (bool(link.element.text) or not link.href.startswith("#"))


def can_be_followed(link: Link) -> bool:
    page = link.element.page
    return bool(page.passages) and not is_hidden_for_good(page.passage_at(link.element.start))


def dead_page(link: Link, target: str, error: Message, moved: Quote | None) -> Finding:
    """Makes the finding for one link to an address with no page. `moved` is the page that has its text now."""
    page_url = link.element.page.url
    summary = say_count(
        "{count} page links to {target}, where there is no page",
        "{count} pages link to {target}, where there is no page",
        1,
        target=_named(target, page_url),
    )
    if not moved:
        return _finding(target, summary, say("The link is broken: {error}.", error=error), link, None, 0.8)
    reason = say(
        "The link is broken: {error}. The page’s text is now at {url}.", error=error, url=_named(moved.url, page_url)
    )
    instead = in_style_of(link.href, moved.url + "".join(link.href.partition("#")[1:]), page_url)
    return replace(_finding(target, summary, reason, link, instead, 0.8), current=(moved,))


def dead_anchor(link: Link, target: str | None, site: str, successor: str | None) -> Finding:
    """Makes the finding for one link to a missing anchor. The target is None for a link down its own page.

    Such links with one name are one finding for the whole `site`, since they come from its template.
    """
    name = anchor_of(link)
    summary = say_count(
        "{count} page links to {target}, and there is no such anchor",
        "{count} pages link to {target}, and there is no such anchor",
        1,
        target=_named(f"{target or ''}#{name}", link.element.page.url),
    )
    reason, instead = say("The link opens the page at its top, and not at the part that it names."), None
    if successor:
        reason = say("That part of the page now has the anchor #{name}.", name=successor)
        instead = f"{link.href.partition('#')[0]}#{successor}"
    return _finding(f"{target}#{name}" if target else f"#{name} {site}", summary, reason, link, instead, 0.4)


def _finding(name: str, summary: Message, reason: Message, link: Link, instead: str | None, weight: float) -> Finding:
    passage = link.element.page.passage_at(link.element.start)
    is_only_link = link.element.text and len(passage.links) == 1  # a quote of several would not say which is meant
    place = quote(passage if is_only_link else link.element, target=link.href)
    place = replace(place, instead=(instead,) if instead else (), label=" ".join(link.element.text.split())[:80])
    weight += 0.1 * in_frame(passage)  # every visitor meets a link in a menu
    return Finding(Kind.BROKEN, KEY_PREFIX + name, summary, reason, (place,), weight=round(weight, 2))


def _named(url: str, page_url: str) -> str:
    """Shortens an address on the linking page's own host to its path."""
    shown = unquote(url.removeprefix(origin_of(page_url)) if urlsplit(url).netloc else url)
    return cut(shown, [(len(shown), len(shown))], LONGEST_ADDRESS)[0]
