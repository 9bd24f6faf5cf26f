"""The stored pages at one moment, parsed when asked for. It is also what the matcher asks about the sites."""

from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, lru_cache, partial
from threading import Event

from sqlalchemy import Connection

from constraints.drift.candidate import Candidate
from constraints.drift.places import Revision
from constraints.kinds import Kind, State
from monitor.app import Monitor
from monitor.config import Config, Site
from monitor.findings.opinions import Opinions
from monitor.store import index
from monitor.store.findings import LIVE, StoredFinding, load_findings, matching
from monitor.store.pages import PageState, load_document, page_state
from monitor.store.verdicts import load_verdicts
from pages.document import Document
from pages.keys import Query
from pages.page import Page
from pages.statement_table import StatementTable
from pages.statements import Statement

KEPT_ELEMENTS = 100_000  # of parsed pages, about 80 MB
KEPT_STATEMENTS = 30_000  # about as much, once all have been matched
KEPT_ANSWERS = 1 << 14  # of the index


class Snapshot:
    """Addresses are normalised ones throughout. Nothing here writes or uses the network."""

    def __init__(
        self,
        db: Connection,
        config: Config,
        now: datetime,
        changes: Sequence[PageState] = (),
        stopping: Event | None = None,
    ) -> None:
        self.db = db
        self.config = config
        self.now = now
        self.changes = changes  # the pages to check: new, edited, moved or gone since they were last checked
        self.stopping = stopping or Event()  # once it is set, the outcome will not be used
        self.statement_ids = lru_cache(KEPT_ANSWERS)(partial(index.statement_ids, db))
        self.count_pages = lru_cache(KEPT_ANSWERS)(lambda query, most: len(index.search(db, query, most)))
        self._states: dict[str, PageState | None] = {}
        self._parsed: OrderedDict[int, Page] = OrderedDict()
        self._tables: OrderedDict[str, StatementTable] = OrderedDict()
        self._elements = self._statements = 0

    @cached_property
    def changed_urls(self) -> frozenset[str]:
        return frozenset(change.url for change in self.changes)

    @cached_property
    def opinions(self) -> Opinions:
        """What a language model has said of doubtful places, if the config names one."""
        return Opinions(self)

    def state(self, url: str) -> PageState | None:
        """The page that an address stands for now, wherever it has moved."""
        if url not in self._states:
            self._states[url] = page_state(self.db, url)
        return self._states[url]

    def is_held_back(self, url: str) -> bool:
        """Whether a page has a version that is not up for checking yet, as while its site is being crawled."""
        state = self.state(url)
        return bool(state and state.version != state.checked_version and state.url not in self.changed_urls)

    def is_exempt(self, url: str) -> bool:
        """Whether the config says that a page is never stale."""
        site = self.site_of(url)
        return not site or site.archives(url) or (url != site.url and site.matches(site.exclude, url))

    def page(self, url: str) -> Page | None:
        """A page's last good version."""
        state = self.state(url)
        return self.version(state, state.version) if state else None

    def candidate(self, url: str) -> Candidate | None:
        return Candidate.of(page) if (page := self.page(url)) else None

    def revision(self, url: str) -> Revision | None:
        """A page as it was last checked and as it is now. None if it is gone."""
        if not ((state := self.state(url)) and (new := self.page(url))):
            return None
        if (key := (Revision, state.checked_version)) not in new.memory:
            new.memory[key] = Revision(self.version(state, state.checked_version), new)
        revision: Revision = new.memory[key]
        return revision

    def version(self, state: PageState, version: int | None) -> Page | None:
        """One version of a page, such as `state.checked_version`."""
        if version is None:
            return None
        if version not in self._parsed:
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

    def search(self, query: Query, limit: int | None = None) -> list[str]:
        """The addresses of the pages that have the keys."""
        return index.search(self.db, query, limit)

    def statements_on(self, url: str) -> StatementTable:
        """Gives a page's statements. None is of the past if the config says that the page is kept current."""
        if url not in self._tables:
            while self._statements > KEPT_STATEMENTS:
                self._statements -= len(self._tables.popitem(last=False)[1].rows) + 1
            state = self.state(url)
            is_indexed = state and state.version == state.indexed_version
            table = index.load_statements(self.db, state.id, state.url) if state and is_indexed else StatementTable()
            if (site := self.site_of(url)) and site.keeps_current(url):
                table = table.in_force()
            self._tables[url] = table
            self._statements += len(table.rows) + 1
        self._tables.move_to_end(url)
        return self._tables[url]

    def copies_of(self, ids: Iterable[int], within: Collection[str] | None = None) -> Iterator[Iterator[Statement]]:
        """Each of these statements as every page makes it, or as those pages do."""
        for number in ids:
            places = (place for place in index.places_of(self.db, number) if within is None or place[0] in within)
            yield (self.statements_on(url).rows[position].statement for url, position in places)

    def values_of(self, ids: Iterable[int]) -> dict[int, str]:
        """The key of each statement's value."""
        return index.statement_values(self.db, ids)

    def verdict_on(self, one: Statement, other: Statement) -> bool | None:
        """Whether a person has said of two statements with these labels on this site that they are one fact."""
        site = self.site_of(other.url) if self._verdicts else None
        return self._verdicts.get((site.name, one.label.casefold(), other.label.casefold())) if site else None

    def findings(
        self, *kinds: Kind, urls: Collection[str] | None = None, states: Collection[State] = LIVE
    ) -> list[StoredFinding]:
        """The findings with a place on one of the pages, if any are given."""
        return load_findings(self.db, *matching(kinds, states, urls=urls))

    @cached_property
    def _verdicts(self) -> dict[tuple[str, str, str], bool]:
        return load_verdicts(self.db)


@contextmanager
def snapshot_of(monitor: Monitor) -> Iterator[Snapshot]:
    with monitor.store.read() as db:
        yield Snapshot(db, monitor.config, monitor.now())
