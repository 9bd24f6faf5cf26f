"""The stored pages at one moment, parsed when asked for."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from constraints.findings import Kind, State
from monitor.app import Monitor
from monitor.config import Config, Site
from monitor.store import index
from monitor.store.findings import LIVE, StoredFinding, load_findings, matching
from monitor.store.pages import PageState, load_document, page_state
from pages.document import Document

if TYPE_CHECKING:
    from pages.keys import Query
    from pages.page import Page

KEPT_ELEMENTS = 100_000  # of parsed pages, about 80 MB


class Snapshot:
    """Addresses are normalised ones throughout. Nothing here writes or uses the network."""

    def __init__(self, db: Connection, config: Config, now: datetime, changes: Sequence[PageState] = ()) -> None:
        self.db = db
        self.config = config
        self.now = now
        self.changes = changes  # the pages to check: new, edited, moved or gone since they were last checked
        self._states: dict[str, PageState | None] = {}
        self._parsed: OrderedDict[int, Page] = OrderedDict()
        self._elements = 0

    @cached_property
    def changed_urls(self) -> frozenset[str]:
        return frozenset(change.url for change in self.changes)

    def state(self, url: str) -> PageState | None:
        """Of the page that the address stands for now, wherever it has moved."""
        if url not in self._states:
            self._states[url] = page_state(self.db, url)
        return self._states[url]

    def is_held_back(self, url: str) -> bool:
        """Whether it has a version that is not up for checking yet, as while its site is being crawled."""
        state = self.state(url)
        return bool(state and state.version != state.checked_version and state.url not in self.changed_urls)

    def page(self, url: str) -> Page | None:
        """Its last good version."""
        state = self.state(url)
        return self.version(state, state.version) if state else None

    def version(self, state: PageState, version: int | None) -> Page | None:
        """One version of a page, such as `state.checked_version`."""
        if version is None:
            return None
        if version not in self._parsed:
            from pages.page import Page  # a cycle in which nothing changed needs no parser

            while self._elements > KEPT_ELEMENTS:
                self._elements -= len(self._parsed.popitem(last=False)[1].elements)
            self._parsed[version] = Page(self.document(state, version))
            self._elements += len(self._parsed[version].elements)
        self._parsed.move_to_end(version)
        return self._parsed[version]

    def document(self, state: PageState, version: int) -> Document:
        site = self.config.site_named(state.site)
        return load_document(self.db, version, site.ignore if site else ())

    def site_of(self, url: str) -> Site | None:
        state = self.state(url)
        if site := self.config.site_named(state.site if state else None):
            return site
        sites = (site for site in self.config.sites if url == site.url or url.startswith(site.prefix))
        return max(sites, key=lambda site: len(site.prefix), default=None)

    def search(self, query: Query, limit: int | None = None, since: int = 0) -> list[str]:
        """The addresses of the pages that have the keys, from the index. `since` is the earliest version."""
        return index.search(self.db, query, limit, since)

    def findings(
        self, *kinds: Kind, urls: Collection[str] | None = None, states: Collection[State] = LIVE
    ) -> list[StoredFinding]:
        """Those with a place on one of the pages, if any are given."""
        return load_findings(self.db, *matching(kinds, states, urls=urls))


@contextmanager
def snapshot_of(monitor: Monitor) -> Iterator[Snapshot]:
    with monitor.store.read() as db:
        yield Snapshot(db, monitor.config, monitor.now())
