"""Makes the "Edit this page" link of a stored page."""

from contextlib import suppress

from monitor.config.site import fill_edit_url
from monitor.findings.snapshot import Snapshot
from pages.document import PageError
from pages.markup.editor import editor_of


class Editors:
    """Knows where the pages of a snapshot are edited. Each page is read once, however many reports name it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._links: dict[str, str | None] = {}

    def link(self, url: str) -> str | None:
        if url not in self._links:
            self._links[url] = self._find(url)
        return self._links[url]

    def _find(self, url: str) -> str | None:
        if not (site := self._snapshot.site_of(url)) or not site.edit_url:
            return None
        if isinstance(site.edit_url, str):
            return fill_edit_url(site.edit_url, url, site.prefix)
        if (state := self._snapshot.state(url)) and state.version:
            with suppress(PageError):
                return editor_of(self._snapshot.document(state, state.version))
        return None
