"""Crawls one site from its start page, sitemaps and known pages, along its links."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import timedelta
from enum import IntEnum
from itertools import count
from typing import NamedTuple, TypeGuard

from monitor.app import Monitor, Progress
from monitor.config import Site
from monitor.cycle.crawl.http import STOP_POLL
from monitor.cycle.crawl.recorder import Recorder, links_from
from monitor.cycle.crawl.scope import is_action, may_be_page
from monitor.cycle.crawl.sitemaps import Sitemaps
from monitor.cycle.crawl.visit import FAILURES_BEFORE_PROBE, VISITS_AHEAD, Moved, Read, Unchanged, Visitor, VisitResult
from monitor.store.entries import entries_under
from monitor.store.links import referred_to
from monitor.store.sitemaps import load_announcements
from monitor.system.errors import DoubtfulChangeError, FetchError, GoneError, ToldToWaitError
from monitor.system.hosts import Robots
from pages.message import say
from pages.urls import normalise, origin_of

LONGEST_PLAIN_CHAIN = 3  # links in a row between look-alike addresses; calendars and facets go on for ever
CHECK_EVERY = timedelta(minutes=2)  # how often a long crawl checks the edits that it has found so far

_WITH_DIGITS = re.compile(r"[^/]*\d[^/]*")


class Rank(IntEnum):
    """The order in which addresses are visited.

    An address counts as generated if it has a query or ends a chain of look-alikes, as those of an endless calendar do.
    Such addresses come last, so they get only the room under `max_pages` that real pages leave.
    """

    ANNOUNCED = 0  # known pages whose date in a sitemap has moved
    KNOWN = 1
    NEW = 2
    KNOWN_GENERATED = 3  # also known pages that nothing links to any more
    SECOND_ADDRESS = 4  # after the pages that they are compared with
    NEW_GENERATED = 5


class WaitingUrl(NamedTuple):
    """An address that is waiting for its visit."""

    url: str
    link: str
    rank: Rank
    chain: int  # links in a row between look-alike addresses that led here


class Frontier:
    """The queue of a crawl. It hands out addresses until `room` of them have turned out to be pages.

    No address is handed out while one of an earlier rank waits or is being visited.
    """

    def __init__(self, room: int) -> None:
        self.room = room
        self.waiting: list[tuple[Rank, int, int, WaitingUrl]] = []
        self._out: Counter[Rank] = Counter()  # counts the addresses that are being visited
        self._families: Counter[str] = Counter()  # counts the generated addresses of each shape
        self._order = count()

    @property
    def ahead(self) -> int:
        """The number of visits still to come, as far as they are known."""
        return self._out.total() + min(len(self.waiting), self.room)

    def add(self, item: WaitingUrl) -> None:
        turn = 0
        if item.rank is Rank.NEW_GENERATED:  # families take turns, so that a calendar does not starve a list's pages
            family = _shape(item.url)
            turn = self._families[family] = self._families[family] + 1
        heapq.heappush(self.waiting, (item.rank, turn, next(self._order), item))

    def hasten(self, urls: set[str]) -> None:
        """Puts these addresses first, as far as they are waiting and are known pages."""
        for at, (rank, turn, order, item) in enumerate(self.waiting):
            if item.url in urls and rank in (Rank.KNOWN, Rank.KNOWN_GENERATED):
                self.waiting[at] = (Rank.ANNOUNCED, turn, order, item._replace(rank=Rank.ANNOUNCED))
        heapq.heapify(self.waiting)

    def take(self) -> WaitingUrl | None:
        """Hands out the next address, or None if none may be visited yet."""
        if not self.waiting or self.room <= 0 or (self._out and min(self._out) < self.waiting[0][0]):
            return None
        item = heapq.heappop(self.waiting)[-1]
        self._out[item.rank] += 1
        self.room -= 1
        return item

    def done(self, item: WaitingUrl, was_page: bool) -> None:
        self.room += not was_page
        self._out[item.rank] -= 1
        if not self._out[item.rank]:
            del self._out[item.rank]

    def has_reached(self, rank: Rank) -> bool:
        """Says whether all that comes before the rank has been visited."""
        return not self._out and (not self.waiting or self.waiting[0][0] >= rank)


def _chain_to(url: str, source: WaitingUrl | None) -> int:
    """Counts the look-alike links that led to an address. A query is a whole chain, and so is all beyond one."""
    if not source:
        return 0
    if "?" in url or source.chain >= LONGEST_PLAIN_CHAIN:
        return LONGEST_PLAIN_CHAIN
    is_alike = url.startswith(source.url) or _shape(url) == _shape(source.url)
    return source.chain + 1 if is_alike else 0


def _shape(url: str) -> str:
    """Gives an address's path with each numbered part replaced, so that look-alike addresses have one shape."""
    return _WITH_DIGITS.sub("#", url.partition("?")[0].split("/", 3)[-1])


class Walk:
    """Visits the pages of one site in its own threads, and records the results in the thread that calls it.

    Every few minutes in which pages have changed, it saves them and calls `check`. It stops doing so once `check`
    returns False.
    """

    def __init__(
        self,
        monitor: Monitor,
        visitor: Visitor,
        site: Site,
        progress: Progress | None,
        check: Callable[[], bool] | None,
    ) -> None:
        self.site = site
        self.referrals: dict[str, list[str]] = defaultdict(list)  # links to other sites, by their names
        self.truncated = False
        self._monitor, self._visitor, self._progress = monitor, visitor, progress
        self._fetcher, self._scope = visitor.fetcher, visitor.fetcher.scope
        prefixes = (site.prefix, self._scope.prefix(site))
        with monitor.store.read() as db:
            self.recorder = Recorder(monitor, self._scope, entries_under(db, site.name, prefixes), prefixes)
        self._frontier = Frontier(site.max_pages)
        self._robots: Robots | None = None
        self._seen_links: set[str] = set()
        self._queued: set[str] = set()
        self._just_read: set[str] = set()  # pages that were read at the end of a redirect, and need no visit
        self._answered: set[str] = set()  # pages that the server sent, or called unchanged
        self._visits = self._failures_in_a_row = 0
        self._check, self._checked_at, self._changes_checked = check, monitor.now(), 0

    def walk_site(self) -> None:
        """Crawls the site, and saves what it read even if it fails. Raises FetchError if no page can be read."""
        try:
            self._retire_strays()
            self._robots = self._fetcher.site_robots(origin_of(self.site.url), self.site, anew=True)
            start = self._visit_start()
            self._add_listed()
            self._add(self._referred())
            self._drain(until=Rank.KNOWN_GENERATED)
            self._add_unlinked()
            self._drain()
            self._leave_rest()
        finally:
            self.recorder.save()
        if not self._answered - self.recorder.failed:
            raise start if isinstance(start, FetchError) else FetchError(say("none of its pages can be read"))

    def walk_referred(self) -> bool:
        """Visits the addresses that other sites' crawls have found meanwhile. Says whether there were any."""
        visits = self._visits
        try:
            self._add(self._referred())
            self._drain()
        finally:
            self.recorder.save()
        return self._visits > visits

    def _referred(self) -> list[str]:
        with self._monitor.store.read() as db:
            return referred_to(db, self.site.name)

    def _retire_strays(self) -> None:
        """Takes out of the site the pages that the config now excludes or gives to another site."""
        for entry in self.recorder.entries.values():
            if entry.site == self.site.name and (site := self._scope.crawler_of(entry.url)) is not self.site:
                self.recorder.hand_over(entry, site)

    def _visit_start(self) -> VisitResult:
        """Visits the start page before all others, since its redirects show where the site is."""
        item = WaitingUrl(normalise(self.site.url), self.site.url, Rank.KNOWN, 0)
        self._queued.add(item.url)
        self._frontier.add(item)
        self._frontier.take()
        result = self._probe()
        if isinstance(result, Read | Unchanged):
            self._scope.follow(self.site, item.url)
        if (origin := origin_of(self._scope.prefix(self.site))) != origin_of(self.site.url):
            self._robots = self._fetcher.site_robots(origin, self.site, anew=True)
        self._record(item, result)
        return result

    def _probe(self) -> VisitResult:
        """Requests the start page, and records nothing."""
        visit = self.recorder.plan(self.recorder.entry(normalise(self.site.url)), self.site.url)
        visit.starts = self.site
        return self._visitor.visit(visit)

    def _add_listed(self) -> None:
        """Adds the addresses in the sitemaps, with the known pages whose dates have moved ahead of all others."""
        links = Sitemaps(self._monitor, self._fetcher, self.site, self._robots).read_all()
        with self._monitor.store.read() as db:
            announcements = load_announcements(db, self.site.name, self._monitor.now())
        self._add(links)
        self._frontier.hasten({url for url, each in announcements.items() if each.is_awaited})

    def _add(self, links: Iterable[str], source: WaitingUrl | None = None) -> None:
        for link in [link for link in links if link not in self._seen_links]:
            self._seen_links.add(link)
            with suppress(ValueError):
                self._consider(self._scope.respell(self.site, link), source)

    def _consider(self, link: str, source: WaitingUrl | None) -> None:
        """Queues a link that the crawl may follow, or notes it for the other site that it leads to."""
        if not self._scope.neighbour(normalise(f"{origin_of(link)}/")):  # cheaper than normalising all of it
            return
        url = normalise(link)
        if url in self._queued or not (site := self._scope.crawler_of(url)) or not may_be_page(url):
            return
        if is_action(self.site, link):
            return
        entry = self.recorder.entries.get(url)
        self._queued.add(url)
        if site is not self.site:
            self.referrals[site.name].append(link)
            return
        is_known = bool(entry and entry.version and entry.site) and url not in self._just_read
        if not is_known and self.site.robots and self._robots and not self._robots.allows(link):
            return
        chain = _chain_to(url, source)
        if entry and entry.same_as and entry.twin_key:
            rank = Rank.SECOND_ADDRESS
        elif chain >= LONGEST_PLAIN_CHAIN:
            rank = Rank.KNOWN_GENERATED if is_known else Rank.NEW_GENERATED
        else:
            rank = Rank.KNOWN if is_known else Rank.NEW
        self._frontier.add(WaitingUrl(url, link, rank, chain))

    def _add_unlinked(self) -> None:
        """Adds the known pages that no link has led to, since visitors may still find them."""
        for url, entry in self.recorder.entries.items():
            if url not in self._queued and entry.version and entry.site == self.site.name:
                self._queued.add(url)
                link = entry.link or url
                if is_action(self.site, link):  # it is fetched only while a constraint or catalog names it
                    self.recorder.make_single(entry)
                else:
                    self._frontier.add(WaitingUrl(url, link, Rank.KNOWN_GENERATED, LONGEST_PLAIN_CHAIN))

    def _drain(self, until: Rank | None = None) -> None:
        """Visits all that the frontier hands out, or all that comes before a rank."""
        frontier, threads = self._frontier, ThreadPoolExecutor(self.site.concurrency)
        active: dict[Future[VisitResult], WaitingUrl] = {}
        try:
            while until is None or not frontier.has_reached(until):
                if len(active) < VISITS_AHEAD and (item := frontier.take()):
                    entry = self.recorder.entry(item.url)
                    if item.url in self._just_read:
                        self._go_on(item, links_from(entry), True)
                    else:
                        active[threads.submit(self._visitor.visit, self.recorder.plan(entry, item.link))] = item
                elif active:
                    # Waking for each result would take the interpreter's lock from the threads that fetch.
                    done = wait(active, STOP_POLL).done
                    for visit in [visit for visit in active if visit in done]:
                        self._record(active.pop(visit), visit.result())
                        self._check_if_due()
                else:
                    return
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _record(self, item: WaitingUrl, result: VisitResult) -> None:
        if isinstance(result, ToldToWaitError):
            raise result
        entry = self.recorder.entry(item.url)
        links = links_from(entry) if item.url in self._just_read else self.recorder.record(entry, item.link, result)
        if isinstance(result, Moved) and result.found:
            self._just_read.add(result.url)
            self._answered.add(result.url)
        elif isinstance(result, Read | Unchanged):
            self._answered.add(item.url)
        self._go_on(item, links, bool(entry.version or entry.twin_key))
        self.recorder.save_if_due()
        self._give_up_if_down(result)

    def _check_if_due(self) -> None:
        """Has the edits so far checked, unless there is a new page: only the end shows whether that one moved."""
        recorder = self.recorder
        if not self._check or recorder.has_new_pages or len(recorder.changed) == self._changes_checked:
            return
        if abs(self._monitor.now() - self._checked_at) >= CHECK_EVERY:
            recorder.save()
            if not self._check():
                self._check = None
            self._checked_at, self._changes_checked = self._monitor.now(), len(recorder.changed)

    def _give_up_if_down(self, result: VisitResult) -> None:
        """Raises FetchError if the site is down, so that it is not asked for each of its pages."""
        self._failures_in_a_row = self._failures_in_a_row + 1 if _is_fault(result) else 0
        if self._failures_in_a_row >= FAILURES_BEFORE_PROBE:
            self._failures_in_a_row = 0
            if _is_fault(probe := self._probe()):
                raise probe

    def _go_on(self, item: WaitingUrl, links: list[str], was_page: bool) -> None:
        """Ends a visit: queues the page's links, and reports progress."""
        self._frontier.done(item, was_page)
        self._add(links, item)
        self._visits += 1
        if self._progress:
            self._progress(self.site.name, self._visits, self._visits + self._frontier.ahead)

    def _leave_rest(self) -> None:
        """Takes the pages that no longer fit under `max_pages` out of the site."""
        for *_, item in self._frontier.waiting:
            entry = self.recorder.entries.get(item.url)
            self.truncated |= not (entry and (entry.gone_since or entry.same_as))
            if entry and entry.version and entry.site:
                self.recorder.make_single(entry)


def _is_fault(result: VisitResult) -> TypeGuard[FetchError]:
    """Says whether a result may mean that the site is down. A missing or doubtful page does not."""
    return isinstance(result, FetchError) and not isinstance(result, GoneError | DoubtfulChangeError)
