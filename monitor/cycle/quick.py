"""Finds edits between full crawls, by quick looks and by checking the pages that the publish hook was given.

A page is announced when its date in a sitemap moves, and awaited until it is fetched. Any other page is a guess.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import floor, sqrt
from typing import NamedTuple

from monitor.app import Monitor
from monitor.config import Site
from monitor.cycle.crawl.digest import document_name
from monitor.cycle.crawl.scope import Scope
from monitor.cycle.crawl.single import Fetched, fetch_pages
from monitor.cycle.crawl.sitemaps import Sitemaps, feeds_of
from monitor.cycle.crawl.sites import Purpose, crawl_lock, is_crawling
from monitor.cycle.crawl.visit import open_visitor
from monitor.cycle.early import MOST_PER_LOOK, check_early
from monitor.cycle.reports.deliver import Delivery
from monitor.cycle.run import repair, report
from monitor.cycle.sources.refresh import refresh_sources
from monitor.store.entries import Entry, entries_at
from monitor.store.packing import unpack
from monitor.store.pages import PageActivity, load_document, page_activity, page_state
from monitor.store.sitemaps import (
    LASTMOD_LAG,
    Announcement,
    add_published,
    load_announcements,
    load_published,
    published_counts,
    remove_published,
)
from monitor.store.sites import SiteState, site_state, update_site
from monitor.system.errors import FetchError, SamepageError, StoppedError
from pages.urls import normalise, origin_of, resolve

MOST_FOLLOWED = 5  # new links of edited pages, in one look

# Six hours hold 35 looks, so these shares come to 70% and 3.5% of a crawl.
GUESSES = 0.02  # the share of a site's pages that each look asks for with no sign that they changed
GUESSES_WITH_LASTMOD = 0.001
FEWEST_GUESSES = 0.5  # one page in every other look, on a site that sets `quick_look` itself
SMALLEST_WITH_HOME = 150  # pages, from which the home page in every look still leaves the looks within one crawl
WEIGHT_OF_SIGN = 4  # how much more often the home page is asked for, and one whose doubtful date has moved
WEIGHT_OF_FINDING = 2  # how much more often a page is asked for that a finding ties to others
SHORTEST_QUIET = timedelta(days=1)  # added to the time since a page's last edit, so that no page takes all guesses
UNKNOWN_QUIET = timedelta(days=90)  # assumed for a page that was stored before edits were timed
LASTMOD_MEMORY = timedelta(days=3)
LASTMOD_SLIPS = 3  # mistakes of each sort that prove nothing
FALSE_PER_TRUE = 3  # a needless request costs little
MISSED_PER_TRUE = 0.25  # a missed edit costs hours
FEWEST_IN_FLOOD = 10  # dates that move at once; one person may well edit most of a smaller site
MOST_PUBLISHED = 5000  # addresses that may wait for one site; at the default rate they take 40 minutes


class HookFullError(SamepageError):
    """More published addresses are waiting than the limit allows."""


class LastmodTrust(NamedTuple):
    """How far the dates in a site's sitemaps can be trusted, going by the last few days."""

    is_telling: bool  # a date that moves means an edit, so all such pages are worth a request
    is_complete: bool  # an edit moves a date, so few other pages are worth one


@dataclass(frozen=True, slots=True)
class QuickLookResult:
    """What a quick look or a check of published pages did."""

    asked: int  # pages
    fetched: Fetched
    delivery: Delivery
    trust: LastmodTrust | None = None


def look_due_at(site: Site, state: SiteState, now: datetime) -> datetime | None:
    """Says when the site's next quick look is due. There is none before its first good crawl."""
    if not (site.look_interval and state.first_read_at):
        return None
    # A later time is from before the clock was set back.
    past = [at for at in (state.looked_at, state.started_at, state.first_read_at) if at and at <= now]
    return max(past) + site.look_interval if past else now


def quick_look(monitor: Monitor, site: Site, grace: timedelta) -> QuickLookResult:
    """Reads the site's sitemaps and feeds, checks the pages that are likeliest to have changed, and mails."""
    began = monitor.now()
    with monitor.store.write() as db:
        state = site_state(db, site.name)
        update_site(db, site.name, looked_at=began, looks=state.looks + 1)
    with crawl_lock(monitor.store, site.name, Purpose.LOOK):
        announced, guesses, trust = _choose(monitor, site, state, _read_sitemaps(monitor, site))
        # A cache may still hold an announced page as it was.
        fetched = _fetch(monitor, site, announced, fresh=True) | _fetch(monitor, site, guesses, fresh=False)
        refresh_sources(monitor)
        is_checked = check_early(monitor, site, began)
    return QuickLookResult(len(announced + guesses), fetched, _act(monitor, grace) if is_checked else Delivery(), trust)


def accept_published(monitor: Monitor, addresses: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """Stores the addresses that a crawl would follow, for the daemon to check. Gives them, and why not the others."""
    by_site: dict[str, dict[str, None]] = defaultdict(dict)
    refused = {}
    with monitor.store.write() as db:
        scope = Scope.load(db, monitor.config.sites)
        for address in addresses:
            link = resolve("", address)
            spellings = [scope.respell(site, link) for site in monitor.config.sites] if link else []
            if found := next(((site, each) for each in spellings if (site := scope.site_for(each))), None):
                by_site[found[0].name][found[1]] = None
            else:
                refused[address] = _why_refused(scope, link)
        for name, links in by_site.items():
            add_published(db, name, links)
        if any(count > MOST_PUBLISHED for name, count in published_counts(db).items() if name in by_site):
            raise HookFullError(
                f"At most {MOST_PUBLISHED:,} addresses of a site can wait. Try again, or ask for a crawl."
            )
    monitor.wakeups.put(0)
    return [link for links in by_site.values() for link in links], refused


def _why_refused(scope: Scope, link: str | None) -> str:
    with suppress(ValueError):
        if link and scope.owner(normalise(link)):
            return "The site’s crawl leaves it out: it is excluded, is not a page, or is a link that acts."
        if link:
            return "It is not within a registered site."
    return "It is not a whole web address, such as https://www.example.edu/fees."


def check_published(monitor: Monitor, site: Site, grace: timedelta) -> QuickLookResult:
    """Checks the addresses that the publish hook was given, past any cache, and mails."""
    began = monitor.now()
    with monitor.store.read() as db:
        waiting = load_published(db, site.name, MOST_PER_LOOK)
    with crawl_lock(monitor.store, site.name, Purpose.HOOK):
        links = _within_site(monitor, site, list(waiting.values()))
        fetched = _fetch(monitor, site, links, fresh=True)
        is_checked = check_early(monitor, site, began)
    if not monitor.stopping.is_set():
        with monitor.store.write() as db:
            remove_published(db, waiting)
    return QuickLookResult(len(links), fetched, _act(monitor, grace) if is_checked else Delivery())


def _fetch(monitor: Monitor, site: Site, links: list[str], fresh: bool) -> Fetched:
    """Fetches the pages, and then a few that their edits have linked for the first time.

    With those come the pages that the edits have unlinked, since a new page may be one of them that has moved.
    """
    with monitor.store.read() as db:
        before = entries_at(db, map(normalise, links))
    fetched = fetch_pages(monitor, links, fresh)
    if not (edited := {url for url in fetched.changed & before.keys() if before[url].version}):
        return fetched
    with monitor.store.read() as db:
        scope = Scope.load(db, monitor.config.sites)

        def targets(entries: Iterable[Entry]) -> dict[str, str]:
            # Links with a query are left to the crawl, which knows calendars and facets when it meets them.
            own = {scope.respell(site, link) for entry in entries for link in unpack(entry.links) if "?" not in link}
            return {normalise(link): link for link in sorted(own) if scope.site_for(link) is site}

        old, new = targets(before[url] for url in edited), targets(entries_at(db, edited).values())
        known = entries_at(db, old.keys() ^ new.keys())
    if not (gained := [link for url, link in new.items() if url not in old and url not in known]):
        return fetched
    lost = [link for url, link in old.items() if url not in new and url in known and known[url].version]
    further = lost[:MOST_FOLLOWED] + gained[:MOST_FOLLOWED]
    return fetched | fetch_pages(monitor, _within_site(monitor, site, further), fresh)


def _act(monitor: Monitor, grace: timedelta) -> Delivery:
    """Makes the automatic repairs, and mails what is due."""
    repair(monitor)
    return report(monitor, grace)


def _read_sitemaps(monitor: Monitor, site: Site) -> int:
    """Reads the sitemaps and feeds, which stores what they announce. Gives the number of pages that have a date."""
    with monitor.store.read() as db:
        home = page_state(db, normalise(site.url))
        feeds = feeds_of(load_document(db, home.version)) if home and home.version else []
    with suppress(FetchError, StoppedError), open_visitor(monitor) as visitor:
        robots = visitor.fetcher.site_robots(origin_of(visitor.fetcher.scope.prefix(site)), site)
        return Sitemaps(monitor, visitor.fetcher, site, robots).read_moved(feeds)
    return 0


def _choose(monitor: Monitor, site: Site, state: SiteState, dated: int) -> tuple[list[str], list[str], LastmodTrust]:
    """Gives the announced pages that are worth a request, the guesses, and the trust that decided both."""
    now = monitor.now()
    with monitor.store.read() as db:
        pages, announcements = page_activity(db, site.name), load_announcements(db, site.name, now)
        home = page_state(db, normalise(site.url))
    trust = _judge_lastmod(pages, announcements, dated, state.first_read_at or now, now)
    awaited = {url: each for url, each in announcements.items() if each.is_awaited}
    # Even where dates mean nothing, an address that is new does.
    sure = [each for each in awaited.values() if trust.is_telling or not each.fetched_at]
    sure.sort(key=lambda each: (not each.fetched_at, now - each.at))
    links = _within_site(monitor, site, [each.link for each in sure], pages)[:MOST_PER_LOOK]
    if is_crawling(monitor.store, site.name):  # a crawl is on its way to every page
        return links, [], trust
    chosen = set(map(normalise, links))
    home_url = home.url if home else normalise(site.url)
    guesses = _guess_pages(pages, awaited, home_url, trust, state.looks, site.quick_look is not None, now)
    return links, [url for url in guesses if url not in chosen], trust


def _judge_lastmod(
    pages: Collection[PageActivity],
    announcements: Mapping[str, Announcement],
    dated: int,
    first_read_at: datetime,
    now: datetime,
) -> LastmodTrust:
    """Compares the dates that moved lately with the pages that were edited. `dated` pages have a date at all."""
    since = max(now - LASTMOD_MEMORY, first_read_at)
    outcomes = [each.came_true(first_read_at) for each in announcements.values() if each.at >= since]
    true, false = outcomes.count(True), outcomes.count(False)
    # Dates that all move at once are those of the build or of the request.
    awaited = sum(page.url in announcements and announcements[page.url].is_awaited for page in pages)
    is_flooded = awaited > max(FEWEST_IN_FLOOD, len(pages) / 2)
    is_telling = not is_flooded and false <= LASTMOD_SLIPS + FALSE_PER_TRUE * true
    missed = sum(_is_unannounced(page, announcements.get(page.url), since) for page in pages)
    is_complete = 2 * dated >= len(pages) and missed <= LASTMOD_SLIPS + MISSED_PER_TRUE * true
    return LastmodTrust(is_telling, is_telling and is_complete)


def _is_unannounced(page: PageActivity, announcement: Announcement | None, since: datetime) -> bool:
    if not page.edited_at or page.edited_at <= since:
        return False
    return not announcement or announcement.at < page.edited_at - LASTMOD_LAG


def _guess_pages(
    pages: Collection[PageActivity],
    awaited: Collection[str],
    home: str,
    trust: LastmodTrust,
    looks: int,
    is_asked_for: bool,
    now: datetime,
) -> list[str]:
    """Gives the home page and the likeliest others, within the budget of a site that has had so many `looks`.

    `awaited` are announced pages that the look does not fetch anyway. `is_asked_for` means that the config sets
    `quick_look`. If it does not, the guesses between two crawls come to less than one crawl.
    """
    share = GUESSES_WITH_LASTMOD if trust.is_complete else GUESSES
    rate = min(max(share * len(pages), FEWEST_GUESSES if is_asked_for else 0), MOST_PER_LOOK)
    budget = floor((looks + 1) * rate + 0.5) - floor(looks * rate + 0.5)  # fractions add up over the looks

    def urgency(page: PageActivity) -> float:
        # Edits come in bursts, so a page's rate is taken from the time since its last. Asking for each page as often
        # as the root of its rate gives the shortest mean wait.
        quiet = abs(now - page.edited_at) if page.edited_at else UNKNOWN_QUIET
        weight: int = WEIGHT_OF_SIGN ** ((page.url == home) + (page.url in awaited))
        weight *= WEIGHT_OF_FINDING if page.is_in_finding else 1
        unseen = abs(now - page.fetched_at) if page.fetched_at else timedelta.max
        return weight * unseen.total_seconds() / sqrt((quiet + SHORTEST_QUIET).total_seconds())

    sure = [home] if (trust.is_complete and is_asked_for) or len(pages) >= SMALLEST_WITH_HOME else []
    others = (page for page in pages if page.url not in sure)
    return sure + [page.url for page in heapq.nlargest(budget, others, key=urgency)]


def _within_site(
    monitor: Monitor, site: Site, links: Sequence[str], pages: Sequence[PageActivity] | None = None
) -> list[str]:
    """Keeps the addresses that the site has, and the new ones that fit under `max_pages`.

    A new one brings along the page that it may be a second address of, as `/fees/index.html` is of `/fees/`.
    """
    by_url = {normalise(link): link for link in links}
    with monitor.store.read() as db:
        entries = entries_at(db, by_url).values()
        known = {entry.url for entry in entries if (entry.version or entry.same_as) and entry.site == site.name}
        if not (new := [url for url in by_url if url not in known]):
            return list(by_url.values())
        pages = page_activity(db, site.name) if pages is None else pages
    names = set(map(document_name, new))
    twins = [page.url for page in pages if "?" not in page.url and document_name(page.url) in names]
    room = max(site.max_pages - len(pages), 0)
    urls = dict.fromkeys([*(url for url in by_url if url in known), *twins, *new[:room]])
    return [by_url.get(url, url) for url in urls]
