"""Fetches given pages now, inside or outside the sites, without following their links."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from monitor.app import Monitor
from monitor.crawl import tuning
from monitor.crawl.crew import Crew
from monitor.crawl.errors import NoAnswerError, StoppedError
from monitor.crawl.ledger import Ledger
from monitor.crawl.results import Moved, Result, Visit
from monitor.crawl.visit import Visitor, open_visitor
from monitor.store.entries import Entry, entries_at
from monitor.store.sites import site_state
from pages.urls import normalise, origin_of


@dataclass(frozen=True, slots=True)
class Fetched:
    """Normalised addresses: those asked for, and those of the pages that they lead to."""

    changed: set[str] = field(default_factory=set)  # moved, gone, or with a new version
    failed: set[str] = field(default_factory=set)  # not read just now, whatever the reason


def fetch_pages(monitor: Monitor, urls: Iterable[str], fresh: bool = False, since: datetime | None = None) -> Fetched:
    """`fresh` confirms: it trusts no validator or cache, and adds to no count of failures.

    Pages that were asked for at `since` or later are left as they are.
    """
    by_host: dict[str, dict[str, str]] = defaultdict(dict)
    fetched = Fetched()
    for link in urls:
        try:
            url = normalise(link)
        except ValueError:
            fetched.failed.add(link)
        else:
            by_host[origin_of(url)][url] = link
    if by_host:
        with ThreadPoolExecutor(len(by_host)) as threads, open_visitor(monitor) as visitor:
            for part in threads.map(lambda links: _Errand(monitor, visitor, links, fresh).run(since), by_host.values()):
                fetched.changed.update(part.changed)
                fetched.failed.update(part.failed)
    return fetched


class _Errand:
    """The pages of one host."""

    def __init__(self, monitor: Monitor, visitor: Visitor, links: dict[str, str], fresh: bool) -> None:
        self._monitor, self._visitor, self._links, self._fresh = monitor, visitor, links, fresh
        with monitor.store.read() as db:
            entries = entries_at(db, links)
            entries |= entries_at(db, {entry.same_as for entry in entries.values() if entry.same_as} - links.keys())
            self._crawled_at = {
                name: site_state(db, name).started_at for name in {e.site or "" for e in entries.values()}
            }
        self._ledger = Ledger(monitor, visitor.fetcher.scope, {url: Entry(url) for url in links} | entries)
        self._visited: set[str] = set()
        self._unanswered: list[NoAnswerError] = []  # in a row

    def run(self, since: datetime | None) -> Fetched:
        entries = self._ledger.entries
        self._visited = {url for url, e in entries.items() if since and e.fetched_at and e.fetched_at >= since}
        with suppress(StoppedError):
            # A second address is compared with its page, so pages go first; last come the targets of new moves.
            self._visit_all([url for url, entry in entries.items() if not entry.same_as])
            self._visit_all(list(entries))
            self._visit_all(list(entries))
        self._ledger.save()
        changed = self._ledger.changed | self._ledger.renewed
        failed = {url for url, entry in entries.items() if entry.error or url not in self._visited}
        return Fetched(*({url for url, e in entries.items() if {url, e.same_as} & urls} for urls in (changed, failed)))

    def _visit_all(self, urls: list[str]) -> None:
        fetcher = self._visitor.fetcher
        size = fetcher.settings(next(iter(self._links))).concurrency
        entries = [self._ledger.entries[url] for url in urls if url not in self._visited]
        visits = (self._ledger.plan(e, e.link or self._links.get(e.url, e.url), self._fresh) for e in entries)
        with Crew(partial(map, self._visit), size, self._monitor.stopping, fetcher.closed) as crew:
            for visit, result in crew.results(visits):
                self._settle(visit, result)

    def _visit(self, visit: Visit) -> Result:
        """A host that has stopped answering is not waited for once for every page."""
        if len(unanswered := self._unanswered) >= tuning.FAILURES_BEFORE_PROBE:
            return unanswered[-1]
        (result,) = self._visitor.visit_all([visit])
        self._unanswered = [*self._unanswered, result] if isinstance(result, NoAnswerError) else []
        return result

    def _settle(self, visit: Visit, result: Result) -> None:
        entry = self._ledger.entries[visit.entry.url]
        crawled_at = self._crawled_at.get(entry.site or "")
        counted = bool(entry.failures and crawled_at and entry.fetched_at and entry.fetched_at >= crawled_at)
        self._ledger.settle(entry, visit.link, result, counts=not (self._fresh or counted))
        self._visited.add(entry.url)
        if isinstance(result, Moved) and result.found:
            self._visited.add(result.url)
        self._ledger.save_if_due()
