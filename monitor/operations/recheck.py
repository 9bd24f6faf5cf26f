"""Reads all the pages of one finding again when someone asks, and says what came of it."""

import logging
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Lock
from typing import NamedTuple

from constraints.kinds import Kind, State
from monitor.app import Monitor
from monitor.cycle.audit.run import audit
from monitor.cycle.check.settle import SAMPLE, settle
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.reports.quotes import clip, short_address
from monitor.cycle.sources.refresh import reread_sources
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.store.findings import AUDITED, Happening, StoredFinding, add_event, get_finding
from monitor.store.history import moves_to
from monitor.store.sites import site_state, update_site
from pages.message import Message, say, say_count
from pages.urls import normalise, normalised, resolve

UNREAD_NAMED = 3  # pages that could not be read; the others are counted
log = logging.getLogger(__name__)

PATIENCE = 15  # seconds that a request waits for the result; proxies give up after 30 or 60
AT_ONCE = 2


class Recheck(NamedTuple):
    """A finding after a new look at its pages."""

    stored: StoredFinding
    outcome: Message  # what happened, in sentences


def read_again(monitor: Monitor, finding_id: int, who: str | None = None) -> Recheck:
    """Fetches and checks a finding's pages and sources. The outcome goes into its history, as that may take minutes."""
    with snapshot_of(monitor) as snapshot:
        before = get_finding(snapshot.db, finding_id)
        urls = _pages_to_read(snapshot, before)
    failed = (fetch_pages(monitor, urls, fresh=True).failed & before.finding.urls) | reread_sources(monitor, urls)
    settle(monitor)
    if before.finding.kind in AUDITED:
        audit(monitor)
    with monitor.store.write() as db:
        snapshot, after = Snapshot(db, monitor.config, monitor.now()), get_finding(db, finding_id)
        back = _sites_that_are_back(snapshot, urls - failed)
        for name in back:
            update_site(db, name, requested_at=snapshot.now)
        first, *others = (
            *_progress(snapshot, before, after),
            *(say("{site} answers again, and a check of all its pages is due.", site=name) for name in back),
            *_failures(snapshot, sorted(failed)),
        )
        for sentence in others:
            first = say("{first} {second}", first=first, second=sentence)
        add_event(db, finding_id, snapshot.now, Happening.RECHECKED, who, first)
    monitor.wakeups.put(0)
    return Recheck(after, first)


class Rechecks:
    """Runs rechecks in the background, since polite fetching takes longer than a browser or a proxy waits.

    Asking for a recheck that is under way joins it, so no number of clicks adds work.
    """

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._pool = ThreadPoolExecutor(AT_ONCE, "recheck")
        self._running: dict[int, Future[Recheck]] = {}
        self._lock = Lock()

    def result(self, finding_id: int, who: str) -> Recheck | None:
        """Returns what came of a new look at a finding's pages, or None if that is still going on."""
        with self._lock:
            self._running = {other: future for other, future in self._running.items() if not future.done()}
            if finding_id not in self._running:
                self._running[finding_id] = self._pool.submit(read_again, self._monitor, finding_id, who)
            future = self._running[finding_id]
        if wait([future], PATIENCE).done:
            return future.result()
        future.add_done_callback(_log_failure)
        return None


def _log_failure(future: Future[Recheck]) -> None:
    if error := future.exception():
        log.error("A recheck failed: %s", error, exc_info=error)


def _pages_to_read(snapshot: Snapshot, stored: StoredFinding) -> set[str]:
    """Lists every page that may need correcting, a sample of the current ones, and where broken links lead."""
    finding = stored.finding
    urls = {quote.url for quote in finding.stale + finding.possible + finding.current[:SAMPLE]}
    if finding.kind is Kind.BROKEN:
        targets = (normalised(resolve(quote.url, quote.target) or "") for quote in finding.stale if quote.target)
        urls |= {url for url in targets if url and snapshot.site_of(url)}
    return urls


def _sites_that_are_back(snapshot: Snapshot, read: set[str]) -> list[str]:
    """Names the sites whose last crawl failed, and whose start page has just been read."""
    sites = (site for site in snapshot.config.sites if normalise(site.url) in read)
    return [site.name for site in sites if site_state(snapshot.db, site.name).failures]


def _progress(snapshot: Snapshot, before: StoredFinding, after: StoredFinding) -> Iterator[Message]:
    """Yields the sentences that say whether a recheck resolved a finding, and how many pages are left."""
    is_resolved = after.state is State.RESOLVED
    yield say("Rechecked: it is resolved.") if is_resolved else say("Rechecked: it is not resolved yet.")
    if is_resolved or after.finding.kind is Kind.UNCHECKED:
        return
    left, right = after.finding.stale_urls, {quote.url for quote in after.finding.right}
    moves = moves_to(snapshot.db, left)
    if corrected := len({moves.get(url, url) for url in before.finding.stale_urls} - left - right):
        yield say_count("{count} page was corrected.", "{count} pages were corrected.", corrected)
    yield say_count("{count} page is left.", "{count} pages are left.", len(left))


def _failures(snapshot: Snapshot, urls: list[str]) -> Iterator[Message]:
    """Yields the sentences that name the pages and sources that a recheck could not read."""
    sources = {source.address: source.name for source in snapshot.config.sources}
    for url in urls[:UNREAD_NAMED]:
        if url in sources:
            yield say("The source {name} could not be read.", name=sources[url])
        else:
            yield say("{page} could not be read.", page=clip(short_address(url)))
    if more := len(urls[UNREAD_NAMED:]):
        yield say_count("{count} more page could not be read.", "{count} more pages could not be read.", more)
