"""Follows a catalog's list pages through the store, segmenting only those that changed."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from monitor.config.rules import Catalog
from monitor.findings.snapshot import Snapshot
from monitor.store.catalogs import ListVersion, catalog_states, load_readings
from monitor.store.pages import PageState
from pages.page import Page
from pages.urls import normalise, normalised
from segmentation.catalog import read_list
from segmentation.reading import ListReading

MOST_PAGES = 1000  # pages of one list; a pager that never ends stops here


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
