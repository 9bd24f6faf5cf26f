"""Pages drawn by JavaScript, through the installed Chromium. It has no network: we make its requests for it."""

from typing import Self

from monitor.config import Site
from monitor.crawl.errors import FetchError
from monitor.crawl.fetcher import Fetcher
from pages.document import Document


def renders(site: Site, url: str) -> bool:
    return site.render if isinstance(site.render, bool) else site.matches(site.render, url)


class Browser:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def render(self, document: Document, site: Site) -> Document:
        raise FetchError("rendering is not available yet")
