"""Crawls sites side by side, each under its own lock, and notes how each crawl went."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial

from filelock import BaseFileLock, Timeout
from xxhash import xxh3_64_hexdigest

from monitor.app import Monitor, Progress
from monitor.config import Site
from monitor.cycle.crawl.http import STOP_POLL
from monitor.cycle.crawl.recorder import Recorder
from monitor.cycle.crawl.scope import Scope
from monitor.cycle.crawl.visit import Visitor, open_visitor
from monitor.cycle.crawl.walk import Walk
from monitor.store.database import Store
from monitor.store.entries import entries_at, forget_addresses, pages_of_other_sites, single_pages
from monitor.store.links import save_referrals
from monitor.store.pages import page_counts
from monitor.store.sitemaps import forget_sitemaps
from monitor.store.sites import site_state, update_site
from monitor.system.errors import FetchError, NoAnswerError, StoppedError
from pages.message import Message, say

FORGET_SINGLE_AFTER = timedelta(days=7)  # a page outside all sites that nothing has asked for is no longer named
FORGET_SITEMAP_AFTER = timedelta(days=40)  # longer than a monthly schedule

STOPPED = say("the crawl was stopped")

EarlyCheck = Callable[[Site], bool]  # checks what a long crawl has stored so far, and says whether it could


class Purpose(StrEnum):
    """Why a site's pages are being fetched."""

    CRAWL = "crawl"
    LOOK = "look"
    HOOK = "hook"


def crawl_lock(store: Store, site: str, purpose: Purpose = Purpose.CRAWL) -> BaseFileLock:
    return store.lock(_job(site, purpose))


def is_crawling(store: Store, site: str) -> bool:
    """Says whether a full crawl of the site is under way."""
    return store.is_locked(_job(site, Purpose.CRAWL))


def is_fetching(store: Store, site: str) -> bool:
    """Says whether any crawl, look or hook is at work, so that the site's stored pages may show half an update."""
    return any(store.is_locked(_job(site, purpose)) for purpose in Purpose)


def _job(site: str, purpose: Purpose) -> str:
    """Names the lock of a site by a hash, since a site's name may hold characters that a file's cannot."""
    return f"{purpose}-{xxh3_64_hexdigest(site.encode())}"


@dataclass(frozen=True, slots=True)
class Crawl:
    """How the crawl of one site went."""

    site: str
    total: int  # current pages
    changed: int  # pages that are new, moved or gone, or whose text or links changed
    failed: int
    error: Message | None = None  # why the site could not be read


def crawl_sites(
    monitor: Monitor, sites: Iterable[Site], progress: Progress | None = None, check: EarlyCheck | None = None
) -> list[Crawl]:
    """Crawls the sites, each after any other crawl of it has ended. `progress` and `check` run in their threads."""
    sites = list(sites)
    # The visitor is closed first, which stops the threads if this one is interrupted.
    with ThreadPoolExecutor(max(len(sites), 1)) as threads, open_visitor(monitor) as visitor:
        _drop_future_requests(monitor, sites)
        _retire_unwatched(monitor, visitor.fetcher.scope)
        crawls = [_SiteCrawl(monitor, visitor, site, progress, check) for site in sites]
        list(threads.map(_SiteCrawl.run, crawls))
        while len(crawls) > 1 and any(list(threads.map(_SiteCrawl.run_referred, crawls))):
            pass
    with monitor.store.read() as db:
        totals = page_counts(db)
    return [crawl.outcome(totals.get(crawl.site.name, 0)) for crawl in crawls]


class _SiteCrawl:
    """Walks one site under its lock, and stores how that went."""

    def __init__(
        self, monitor: Monitor, visitor: Visitor, site: Site, progress: Progress | None, check: EarlyCheck | None
    ) -> None:
        self.site = site
        self._check = partial(check, site) if check else None
        self._monitor, self._visitor, self._progress = monitor, visitor, progress
        self._walk: Walk | None = None
        self._error: Message | None = None

    def run(self) -> None:
        """Crawls the site. A failure is stored, not raised."""
        try:
            with self._alone():
                started = self._monitor.now()
                self._walk = Walk(self._monitor, self._visitor, self.site, self._progress, self._check)
                try:
                    self._walk.walk_site()
                except FetchError as error:
                    self._error = error.reason
                    self._note_failure(started, error)
                else:
                    self._note_success(started, self._walk)
        except StoppedError:
            self._error = STOPPED

    def run_referred(self) -> bool:
        """Goes on with the links that other sites' crawls have found since, and says whether there were any."""
        if self._walk and not self._error:
            with suppress(FetchError, StoppedError), self._alone():
                if self._walk.walk_referred():
                    with self._monitor.store.write() as db:
                        save_referrals(db, self.site.name, self._walk.referrals)
                    return True
        return False

    def outcome(self, total: int) -> Crawl:
        changed, failed = (self._walk.recorder.changed, self._walk.recorder.failed) if self._walk else ((), ())
        return Crawl(self.site.name, total, len(changed), len(failed), self._error)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Waits for the site's lock, or for a stop, and holds it."""
        lock = crawl_lock(self._monitor.store, self.site.name)
        while not lock.is_locked:
            self._visitor.fetcher.raise_if_stopped()
            with suppress(Timeout):
                lock.acquire(STOP_POLL)
        try:
            yield
        finally:
            lock.release()

    def _note_success(self, started: datetime, walk: Walk) -> None:
        name, now = self.site.name, self._monitor.now()
        with self._monitor.store.write() as db:
            last = site_state(db, name)
            save_referrals(db, name, walk.referrals)
            forget_addresses(db, name, last_asked_for_before=min(last.started_at or started, started))
            forget_sitemaps(db, before=started - FORGET_SITEMAP_AFTER)
            update_site(
                db,
                name,
                prefix=self._visitor.fetcher.scope.prefix(self.site),
                started_at=started,
                finished_at=now,
                first_read_at=last.first_read_at or now,
                failures=0,
                error=None,
                unreachable=False,
                truncated=walk.truncated,
            )

    def _note_failure(self, started: datetime, error: FetchError) -> None:
        with self._monitor.store.write() as db:
            update_site(
                db,
                self.site.name,
                started_at=started,
                finished_at=self._monitor.now(),
                failures=site_state(db, self.site.name).failures + 1,
                error=error.reason,
                unreachable=isinstance(error, NoAnswerError),
            )


def _drop_future_requests(monitor: Monitor, sites: list[Site]) -> None:
    """Forgets a request for a crawl from before the clock was set back, as the next crawl would wait for its time."""
    with monitor.store.write() as db:
        for site in sites:
            if (requested_at := site_state(db, site.name).requested_at) and requested_at > monitor.now():
                update_site(db, site.name, requested_at=None)


def _retire_unwatched(monitor: Monitor, scope: Scope) -> None:
    """Hands the pages of removed sites to the site that has them now, and retires single pages that nothing names."""
    sites = monitor.config.sites
    with monitor.store.read() as db:
        orphans = entries_at(db, pages_of_other_sites(db, (site.name for site in sites)))
        last_round = min(site_state(db, site.name).started_at or monitor.now() for site in sites)
        singles = entries_at(db, single_pages(db, last_round - FORGET_SINGLE_AFTER))
    recorder = Recorder(monitor, scope, orphans | singles)
    for url, entry in recorder.entries.items():
        recorder.hand_over(entry, scope.crawler_of(url) if url in orphans else None)
    recorder.save()
