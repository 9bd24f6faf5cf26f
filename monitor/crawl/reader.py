"""From a reply to its document, through Chromium where the site asks for that."""

from threading import Lock
from typing import TYPE_CHECKING

from monitor.crawl.errors import FetchError, StoppedError
from monitor.crawl.fetcher import Fetcher
from monitor.crawl.http import Reply
from monitor.crawl.replies import document_in
from pages.document import Document, Format
from pages.message import say

if TYPE_CHECKING:
    from monitor.crawl.render import Renderer


class Reader:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._renderer: Renderer | None = None
        self._lock = Lock()

    def close(self) -> None:
        with self._lock:
            if self._renderer:
                self._renderer.close()

    def document(self, reply: Reply, url: str) -> Document:
        """Raises FetchError if the reply holds no page. `url` is its normalised address."""
        site = self._fetcher.scope.owner(url)
        document = document_in(reply, site.ignore if site else ())
        if (
            site
            and site.render
            and document.format is Format.HTML
            and (site.render is True or site.matches(site.render, url))
        ):
            return self._started_renderer().render(document, site)
        return document

    def _started_renderer(self) -> "Renderer":
        try:
            from monitor.crawl.render import Renderer
        except ModuleNotFoundError:
            raise FetchError(say("render = true needs Playwright: install samepage[render]")) from None
        with self._lock:
            if self._fetcher.closed.is_set():
                raise StoppedError
            self._renderer = self._renderer or Renderer(self._fetcher)
            return self._renderer
