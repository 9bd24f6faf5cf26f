"""One crawl of one site: from its start page, sitemaps and known pages, along its links."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TypeGuard

from monitor.app import Monitor, Progress
from monitor.config import Site
from monitor.crawl import tuning
from monitor.crawl.crew import Crew, call
from monitor.crawl.errors import FetchError, GoneError, NoAnswerError, ToldToWaitError
from monitor.crawl.frontier import Frontier, Lead, Rank, chain_to
from monitor.crawl.ledger import Ledger, links_from
from monitor.crawl.results import Moved, Read, Result, Unchanged, Visit
from monitor.crawl.robots import Robots
from monitor.crawl.scope import may_be_page
from monitor.crawl.sitemaps import listed_links
from monitor.crawl.visit import Visitor
from monitor.store.entries import entries_under
from monitor.store.links import referred_to
from pages.actions import acts
from pages.message import say
from pages.urls import normalise, origin_of


class Walk:
    def __init__(self, monitor: Monitor, visitor: Visitor, site: Site, progress: Progress | None) -> None:
        self.site = site
        self.referrals: dict[str, list[str]] = defaultdict(list)  # links to other sites, by their names
        self.truncated = False
        self._monitor, self._visitor, self._progress = monitor, visitor, progress
        self._fetcher, self._scope = visitor.fetcher, visitor.fetcher.scope
        self._stop_signals = monitor.stopping, self._fetcher.closed
        prefixes = (site.prefix, self._scope.prefix(site))
        with monitor.store.read() as db:
            self.ledger = Ledger(monitor, self._scope, entries_under(db, site.name, prefixes), prefixes)
        self._frontier = Frontier(site.max_pages)
        self._robots: Robots | None = None
        self._seen_links: set[str] = set()
        self._queued: set[str] = set()
        self._just_read: set[str] = set()  # at the end of a redirect
        self._answered: set[str] = set()
        self._visits = self._failures_in_a_row = 0

    def walk_site(self) -> None:
        """Raises FetchError if no page of the site can be read, and StoppedError. What it read is saved either way."""
        try:
            self._retire_strays()
            self._read_robots(origin_of(self.site.url))
            start = self._visit_start()
            self._add(call(partial(listed_links, self._fetcher, self.site, self._robots), *self._stop_signals))
            self._add(self._referred())
            self._drain(until=Rank.KNOWN_GENERATED)
            self._add_unlinked()
            self._drain()
            self._leave_rest()
        finally:
            self.ledger.save()
        if not self._answered - self.ledger.failed:
            raise start if isinstance(start, FetchError) else FetchError(say("none of its pages can be read"))

    def walk_referred(self) -> bool:
        """Goes on with what other sites were found to link to meanwhile. Says whether there was any."""
        visits = self._visits
        try:
            self._add(self._referred())
            self._drain()
        finally:
            self.ledger.save()
        return self._visits > visits

    def _referred(self) -> list[str]:
        with self._monitor.store.read() as db:
            return referred_to(db, self.site.name)

    def _retire_strays(self) -> None:
        for entry in self.ledger.entries.values():
            if entry.site == self.site.name and (site := self._scope.crawler_of(entry.url)) is not self.site:
                self.ledger.hand_over(entry, site)

    def _read_robots(self, origin: str) -> None:
        """Where it is not obeyed, it still names the sitemaps."""
        try:
            self._robots = call(partial(self._fetcher.robots, origin, self.site, anew=True), *self._stop_signals)
        except FetchError as error:
            if self.site.robots or isinstance(error, NoAnswerError):
                raise

    def _visit_start(self) -> Result:
        lead = Lead(normalise(self.site.url), self.site.url, Rank.KNOWN, 0)
        self._queued.add(lead.url)
        self._frontier.add(lead)
        self._frontier.take()
        result = self._probe()
        if isinstance(result, Read | Unchanged):
            self._scope.follow(self.site, lead.url)
        if (origin := origin_of(self._scope.prefix(self.site))) != origin_of(self.site.url):
            self._read_robots(origin)
        self._settle(lead, result)
        return result

    def _probe(self) -> Result:
        visit = self.ledger.plan(self.ledger.entry(normalise(self.site.url)), self.site.url)
        visit.starts = self.site
        return call(partial(self._visitor.visit_all, [visit]), *self._stop_signals)[0]

    def _add(self, links: Iterable[str], source: Lead | None = None) -> None:
        for link in [link for link in links if link not in self._seen_links]:
            self._seen_links.add(link)
            with suppress(ValueError):
                self._consider(self._scope.respell(self.site, link), source)

    def _consider(self, link: str, source: Lead | None) -> None:
        if not self._scope.neighbour(normalise(f"{origin_of(link)}/")):  # cheaper than normalising all of it
            return
        url = normalise(link)
        if url in self._queued or not (site := self._scope.crawler_of(url)) or not may_be_page(url):
            return
        entry = self.ledger.entries.get(url)
        if not source and not entry and acts(link):  # a page's own links come without those that act
            return
        self._queued.add(url)
        if site is not self.site:
            self.referrals[site.name].append(link)
            return
        is_known = bool(entry and entry.version and entry.site) and url not in self._just_read
        if not is_known and self.site.robots and self._robots and not self._robots.allows(link):
            return
        chain = chain_to(url, source)
        if entry and entry.same_as and entry.twin_key:
            rank = Rank.SECOND_ADDRESS
        elif chain >= tuning.LONGEST_PLAIN_CHAIN:
            rank = Rank.KNOWN_GENERATED if is_known else Rank.NEW_GENERATED
        else:
            rank = Rank.KNOWN if is_known else Rank.NEW
        self._frontier.add(Lead(url, link, rank, chain))

    def _add_unlinked(self) -> None:
        """A page that the links have not led to so far may still be served, and found by visitors."""
        for url, entry in self.ledger.entries.items():
            if url not in self._queued and entry.version and entry.site == self.site.name:
                self._queued.add(url)
                self._frontier.add(Lead(url, entry.link or url, Rank.KNOWN_GENERATED, tuning.LONGEST_PLAIN_CHAIN))

    def _drain(self, until: Rank | None = None) -> None:
        frontier = self._frontier
        with Crew(self._visit_all, self.site.concurrency, *self._stop_signals) as crew:
            while until is None or not frontier.has_reached(until):
                if crew.busy < tuning.JOBS_AHEAD and (lead := frontier.take()):
                    if lead.url in self._just_read:
                        self._go_on(lead, links_from(self.ledger.entry(lead.url)), True)
                    else:
                        crew.submit((lead, self.ledger.plan(self.ledger.entry(lead.url), lead.link)))
                elif crew.busy:
                    (lead, _), result = crew.take()
                    self._settle(lead, result)
                else:
                    return

    def _visit_all(self, jobs: Iterable[tuple[Lead, Visit]]) -> list[Result]:
        return self._visitor.visit_all(visit for _, visit in jobs)

    def _settle(self, lead: Lead, result: Result) -> None:
        if isinstance(result, ToldToWaitError):
            raise result
        entry = self.ledger.entry(lead.url)
        links = links_from(entry) if lead.url in self._just_read else self.ledger.settle(entry, lead.link, result)
        if isinstance(result, Moved) and result.found:
            self._just_read.add(result.url)
            self._answered.add(result.url)
        elif isinstance(result, Read | Unchanged):
            self._answered.add(lead.url)
        self._go_on(lead, links, bool(entry.version or entry.twin_key))
        self.ledger.save_if_due()
        self._give_up_if_down(result)

    def _give_up_if_down(self, result: Result) -> None:
        """A site that is down is not asked for each of its pages."""
        self._failures_in_a_row = self._failures_in_a_row + 1 if _is_fault(result) else 0
        if self._failures_in_a_row >= tuning.FAILURES_BEFORE_PROBE:
            self._failures_in_a_row = 0
            if _is_fault(probe := self._probe()):
                raise probe

    def _go_on(self, lead: Lead, links: list[str], was_page: bool) -> None:
        self._frontier.done(lead, was_page)
        self._add(links, lead)
        self._visits += 1
        if self._progress:
            self._progress(self.site.name, self._visits, self._visits + self._frontier.ahead)

    def _leave_rest(self) -> None:
        """Pages that no longer fit leave the site. Each lasts as a single page while something names it."""
        for *_, lead in self._frontier.waiting:
            entry = self.ledger.entries.get(lead.url)
            self.truncated |= not (entry and (entry.gone_since or entry.same_as))
            if entry and entry.version and entry.site:
                self.ledger.make_single(entry)


def _is_fault(result: Result) -> TypeGuard[FetchError]:
    return isinstance(result, FetchError) and not isinstance(result, GoneError)
