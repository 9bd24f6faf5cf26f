"""Finds where a document leads and what it runs. This includes the parts that visitors do not read."""

import re
from collections import defaultdict
from functools import cached_property

import turbohtml

from pages.actions import acts
from pages.document import MOST_LINKS, Document, PageError
from pages.message import say
from pages.urls import resolve

_FRAMES = {"iframe": "src", "frame": "src", "embed": "src", "object": "data"}
_TAGS = ("a", "area", "base", "link", "meta", "script", *_FRAMES)
_REFRESH = re.compile(r"\s*[01](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)


class Landmarks:
    """A document's links, frames, scripts and `meta` tags, which are found before anything is taken out of its tree."""

    def __init__(self, document: Document, root: turbohtml.Element) -> None:
        self._by_tag: dict[str, list[turbohtml.Element]] = defaultdict(list)
        for element in root.iter_elements(_TAGS):
            self._by_tag[element.tag].append(element)
        self._document = document
        bases = self.values("base", "href")
        self.base = (resolve(document.url, bases[0]) if bases else None) or document.url

    @property
    def json_ld(self) -> list[str]:
        return [script.text for script in self.select("script", '[type="application/ld+json" i]')]

    @property
    def has_script(self) -> bool:
        return bool(self.select("script", ':not([type*="json" i])'))

    @property
    def canonical(self) -> str | None:
        """The address that the document gives as its own."""
        return next(map(self.address, self.values("link", "href", '[rel~="canonical" i]')), None)

    @property
    def forwards_to(self) -> str | None:
        """The address to which a `meta refresh` tag sends visitors at once."""
        refresh = self.values("meta", "content", '[http-equiv="refresh" i]:not(noscript *)')
        forward = _REFRESH.match(refresh[0]) if refresh else None
        return self.address(forward[1]) if forward else None

    def onward_links(self) -> list[str]:
        """Lists the distinct addresses that the links and frames lead to, except links that act when followed."""
        anchors = self._by_tag["a"] + self._by_tag["area"] + self.select("link", '[rel~="next" i]')
        hrefs = [(link, href.partition("#")[0]) for link in anchors if (href := link.attr("href")) is not None]
        if len(hrefs) > MOST_LINKS:
            raise PageError(say("it has more than {most} links", most=format(MOST_LINKS, ",")))
        followed = {"": None}
        for link, href in hrefs:
            if href not in followed and not _acts(link, href):
                followed[href] = None
        frames = [href for tag, attribute in _FRAMES.items() for href in self.values(tag, attribute)]
        return list(dict.fromkeys(url for href in (*followed, *frames) if href and (url := self.address(href))))

    def address(self, href: str) -> str | None:
        """Returns the web address that a link in this document leads to, without its fragment."""
        return resolve(self.base, href, self._encoding)

    def select(self, tag: str, selector: str = "*") -> list[turbohtml.Element]:
        return [element for element in self._by_tag[tag] if element.matches(selector)]

    def values(self, tag: str, attribute: str, selector: str = "*") -> list[str]:
        return [value for element in self.select(tag, selector) if (value := element.attr(attribute)) is not None]

    @cached_property
    def _encoding(self) -> str:
        return self._document.decode()[0]


def _acts(link: turbohtml.Element, href: str) -> bool:
    if href.endswith(".html") and "?" not in href:  # a static file does nothing
        return False
    method = link.attr("data-method") or link.attr("data-turbo-method") or "get"
    return method.lower() != "get" or acts(href, link.text[:80], "nofollow" in (link.attr("rel") or "").lower())
