"""Keeps the list pages and detail pages of the tracked catalogs in the store, and reads those that changed."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count

from sqlalchemy import Connection

from monitor.app import Monitor
from monitor.config import Config, Site
from monitor.config.rules import Catalog
from monitor.cycle.crawl.single import fetch_pages
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.store.catalogs import (
    ListVersion,
    accepted_catalogs,
    add_accepted,
    catalog_states,
    load_readings,
    remove_accepted,
    watched_pages,
)
from monitor.store.pages import PageState
from monitor.store.sites import site_state
from monitor.system.errors import SamepageError
from pages.message import say
from pages.page import Page
from pages.urls import normalise, normalised
from segmentation.catalog import read_list
from segmentation.markup import page_of, same_host
from segmentation.reading import ListReading
from segmentation.record import identity_of

MOST_PAGES = 1000  # pages of one list; a pager that never ends stops here


MOST_ROUNDS = 3  # times that a catalog's lists are read, since newly fetched detail pages may change their records


def all_catalogs(db: Connection, config: Config) -> list[Catalog]:
    """Lists the tracked catalogs. A table in the config replaces an accepted catalog with its name or address."""
    names = {catalog.name for catalog in config.catalogs}
    urls = {normalise(url) for catalog in config.catalogs for url in catalog.url}
    accepted = accepted_catalogs(db).items()
    others = [Catalog(name=name, url=(url,)) for name, url in accepted if name not in names and url not in urls]
    return [*config.catalogs, *others]


def catalog_named(db: Connection, config: Config, name: str) -> Catalog:
    catalogs = {catalog.name: catalog for catalog in all_catalogs(db, config)}
    if not catalogs:
        raise SamepageError(say("There is no catalog “{name}”. Add a [[catalog]] table to the config.", name=name))
    if name not in catalogs:
        others = ", ".join(catalogs)
        raise SamepageError(say("There is no catalog “{name}”. There are: {others}.", name=name, others=others))
    return catalogs[name]


def track(db: Connection, config: Config, name: str, url: str) -> str:
    """Tracks a list page from the next cycle on. Returns the catalog's name, numbered if that one is taken."""
    catalogs = all_catalogs(db, config)
    for catalog in catalogs:
        if normalise(url) in map(normalise, catalog.url):
            return catalog.name
    taken = {catalog.name for catalog in catalogs} | set(accepted_catalogs(db))
    if name in taken:
        name = next(numbered for number in count(2) if (numbered := f"{name} {number}") not in taken)
    add_accepted(db, name, normalise(url))
    return name


def untrack(db: Connection, config: Config, name: str) -> str:
    """Stops tracking an accepted catalog, and returns the address of its list."""
    if (catalog := catalog_named(db, config, name)) in config.catalogs:
        reason = say("The catalog “{name}” comes from the config file. Remove its [[catalog]] table there.", name=name)
        raise SamepageError(reason)
    remove_accepted(db, name)
    return catalog.url[0]


@dataclass(frozen=True, slots=True)
class FollowedPage:
    """One page of a catalog's list, as it was reached from the first page."""

    url: str  # normalised, as linked
    number: int  # within its list, from 1
    state: PageState | None  # the stored page that the address leads to, if any
    listed: ListVersion | None  # None if it has no version to read

    @property
    def reading(self) -> ListReading:
        return self.listed.reading if self.listed else ListReading()

    @property
    def is_known(self) -> bool:
        """Whether the page's records are known: it was just read, or is a following page that is gone for good."""
        if not self.state:
            return False
        return not self.state.error if self.listed else self.number > 1 and bool(self.state.gone_since)


def settings_of(snapshot: Snapshot, catalog: Catalog) -> str:
    """Returns, as one text, all the settings that affect how a catalog's pages are read."""
    sites = (snapshot.site_of(normalise(url)) for url in catalog.url)
    return json.dumps([catalog.url, catalog.select, [site.ignore if site else () for site in sites]])


def stored_readings(snapshot: Snapshot, catalog: Catalog) -> dict[str, ListVersion]:
    """Loads what was last read of a catalog's list pages, unless its settings have changed since."""
    state = catalog_states(snapshot.db).get(catalog.name)
    is_valid = state and state.settings == settings_of(snapshot, catalog)
    return load_readings(snapshot.db, catalog.name) if is_valid else {}


def follow(catalog: Catalog, visit: Callable[[str, int, ListReading], FollowedPage]) -> Iterator[FollowedPage]:
    """Yields a catalog's list pages. `visit` gets an address, its number in its list, and the first page's reading."""
    seen: set[str] = set()
    for start in catalog.url:
        url: str | None = start
        first, previous = ListReading(), ListReading()
        for number in range(1, MOST_PAGES + 1):
            if not url or (address := normalised(url)) is None or address in seen:
                break
            seen.add(address)
            each = visit(url, number, first)
            yield each
            # Many sites answer any page number past the end with their last page.
            if each.reading.records == previous.records:
                break
            if number == 1:
                first = each.reading
            url, previous = each.reading.following, each.reading


def read_list_page(
    snapshot: Snapshot, catalog: Catalog, stored: dict[str, ListVersion], url: str, number: int, first: ListReading
) -> FollowedPage:
    """Reads the stored version of one list page, or reuses its earlier reading if the version is the same."""
    url = normalise(url)
    state, before = snapshot.state(url), stored.get(url)
    if not state or state.version is None:
        return FollowedPage(url, number, state, None)
    if before and before.version == state.version:
        return FollowedPage(url, number, state, before)

    def fetch(links: list[str]) -> list[Page | None]:
        return [snapshot.page(address) if address else None for address in map(normalised, links)]

    page = snapshot.page(url)
    assert page
    last_reading = before.reading if before else ListReading()
    reading = read_list(page, fetch, catalog.select, number, first if number > 1 else last_reading)
    return FollowedPage(url, number, state, ListVersion(state.version, reading))


def fetch_catalogs(monitor: Monitor, sites: Sequence[Site]) -> None:
    """Fetches the pages of these sites' catalogs. A catalog outside all sites goes by the first site's schedule."""
    due = []
    with snapshot_of(monitor) as snapshot:
        for catalog in all_catalogs(snapshot.db, monitor.config):
            site = snapshot.site_of(normalise(catalog.url[0])) or monitor.config.sites[0]
            if site in sites:
                due.append((catalog, site_state(snapshot.db, site.name).started_at or snapshot.now))
    for catalog, since in due:
        if _lists_changed(monitor, catalog, since):
            _fetch_anew(monitor, catalog, since)


def _lists_changed(monitor: Monitor, catalog: Catalog, since: datetime) -> bool:
    """Fetches the pages that a catalog is known to have, and says whether one of its lists changed."""
    with snapshot_of(monitor) as snapshot:
        state = catalog_states(snapshot.db).get(catalog.name)
        if not state or state.settings != settings_of(snapshot, catalog):
            return True
        known = watched_pages(snapshot.db, catalog.name)
    fetch_pages(monitor, known, since=since)
    with monitor.store.read() as db:
        return any(watched_pages(db, catalog.name, changed_only=True).values())


def _fetch_anew(monitor: Monitor, catalog: Catalog, since: datetime) -> None:
    """Follows a catalog's lists from their start, and fetches every list page and detail page that they lead to."""
    with snapshot_of(monitor) as snapshot:
        stored = stored_readings(snapshot, catalog)

    def visit(url: str, number: int, first: ListReading) -> FollowedPage:
        fetch_pages(monitor, [url], since=since)
        with snapshot_of(monitor) as snapshot:
            return read_list_page(snapshot, catalog, stored, url, number, first)

    for _ in range(MOST_ROUNDS):
        list_pages = list(follow(catalog, visit))
        changed = fetch_pages(monitor, _details(list_pages), since=since).changed
        # An item that moved to an earlier page while the pages were being fetched is on none of them.
        if _lost_records(stored, list_pages):
            changed |= fetch_pages(monitor, [each.url for each in list_pages], fresh=True).changed
        if not changed or monitor.stopping.is_set():
            return


def _details(list_pages: list[FollowedPage]) -> list[str]:
    links = ((record.detail, claims.title.url) for each in list_pages for record, claims in each.reading.entries)
    return list(dict.fromkeys(page_of(link) for link, page in links if link and same_host(link, page)))


def _lost_records(stored: dict[str, ListVersion], list_pages: list[FollowedPage]) -> bool:
    """Says whether a record that was stored is on none of the list pages now."""
    present = {identity_of(record) for each in list_pages for record in each.reading.records}
    return any(identity_of(record) not in present for listed in stored.values() for record in listed.reading.records)
