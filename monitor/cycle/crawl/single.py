"""Fetches given pages now, inside or outside the sites, without following their links."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import filterfalse

from monitor.app import Monitor
from monitor.cycle.crawl.recorder import Recorder
from monitor.cycle.crawl.visit import (
    FAILURES_BEFORE_PROBE,
    VISITS_AHEAD,
    Moved,
    Visit,
    Visitor,
    VisitResult,
    open_visitor,
)
from monitor.store.entries import Entry, entries_at
from monitor.store.sites import site_state
from monitor.system.errors import NoAnswerError, StoppedError
from monitor.system.workers import map_in_threads
from pages.document import is_source
from pages.urls import normalise, origin_of


@dataclass(frozen=True, slots=True)
class Fetched:
    """The pages of one fetch that changed or failed, by normalised address. A redirect counts with its target."""

    changed: set[str] = field(default_factory=set)  # moved, gone, or with a new version
    failed: set[str] = field(default_factory=set)  # not read just now, whatever the reason

    def __or__(self, other: "Fetched") -> "Fetched":
        return Fetched(self.changed | other.changed, self.failed | other.failed)


def fetch_pages(monitor: Monitor, urls: Iterable[str], fresh: bool = False, since: datetime | None = None) -> Fetched:
    """Fetches and stores the pages, except those that were requested at `since` or later.

    A `fresh` fetch is for confirming a finding: it trusts no validator or cache, and adds to no count of failures.
    """
    by_host: dict[str, dict[str, str]] = defaultdict(dict)
    fetched = Fetched()
    for link in filterfalse(is_source, urls):
        try:
            url = normalise(link)
        except ValueError:
            fetched.failed.add(link)
        else:
            by_host[origin_of(url)][url] = link
    if by_host:
        with ThreadPoolExecutor(len(by_host)) as threads, open_visitor(monitor) as visitor:
            hosts = [_HostFetch(monitor, visitor, links, fresh) for links in by_host.values()]
            for part in threads.map(lambda host: host.run(since), hosts):
                fetched.changed.update(part.changed)
                fetched.failed.update(part.failed)
    return fetched


class _HostFetch:
    """Fetches those of the pages that are on one host."""

    def __init__(self, monitor: Monitor, visitor: Visitor, links: dict[str, str], fresh: bool) -> None:
        self._monitor, self._visitor, self._links, self._fresh = monitor, visitor, links, fresh
        with monitor.store.read() as db:
            entries = entries_at(db, links)
            entries |= entries_at(db, {entry.same_as for entry in entries.values() if entry.same_as} - links.keys())
            self._crawled_at = {
                name: site_state(db, name).started_at for name in {e.site or "" for e in entries.values()}
            }
        self._recorder = Recorder(monitor, visitor.fetcher.scope, {url: Entry(url) for url in links} | entries)
        self._visited: set[str] = set()
        self._unanswered: list[NoAnswerError] = []  # the latest failures in a row

    def run(self, since: datetime | None) -> Fetched:
        entries = self._recorder.entries
        now = self._monitor.now()  # a later time is from before the clock was set back
        self._visited = {url for url, e in entries.items() if since and e.fetched_at and since <= e.fetched_at <= now}
        with suppress(StoppedError):
            # A second address is compared with its page, so pages go first; last come the targets of new moves.
            self._visit_all([url for url, entry in entries.items() if not entry.same_as])
            self._visit_all(list(entries))
            self._visit_all(list(entries))
        self._recorder.save()
        changed = self._recorder.changed | self._recorder.renewed
        failed = {url for url, entry in entries.items() if entry.error or url not in self._visited}
        return Fetched(*({url for url, e in entries.items() if {url, e.same_as} & urls} for urls in (changed, failed)))

    def _visit_all(self, urls: list[str]) -> None:
        threads = self._visitor.fetcher.settings(next(iter(self._links))).concurrency
        entries = [self._recorder.entries[url] for url in urls if url not in self._visited]
        visits = (self._recorder.plan(e, e.link or self._links.get(e.url, e.url), self._fresh) for e in entries)
        for visit, result in map_in_threads(self._visit, visits, threads, VISITS_AHEAD):
            self._record(visit, result)

    def _visit(self, visit: Visit) -> tuple[Visit, VisitResult]:
        """Makes a visit. Once the host has stopped answering, it fails at once and waits for no more timeouts."""
        if len(unanswered := self._unanswered) >= FAILURES_BEFORE_PROBE:
            return visit, unanswered[-1]
        result = self._visitor.visit(visit)
        self._unanswered = [*self._unanswered, result] if isinstance(result, NoAnswerError) else []
        return visit, result

    def _record(self, visit: Visit, result: VisitResult) -> None:
        """Records a result. A page's failures count at most once between two crawls."""
        entry = self._recorder.entries[visit.entry.url]
        crawled_at = self._crawled_at.get(entry.site or "")
        counted = bool(entry.failures and crawled_at and entry.fetched_at and entry.fetched_at >= crawled_at)
        self._recorder.record(entry, visit.link, result, counts=not (self._fresh or counted))
        self._visited.add(entry.url)
        if isinstance(result, Moved) and result.found:
            self._visited.add(result.url)
        self._recorder.save_if_due()
