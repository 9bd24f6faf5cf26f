"""Fetches the following pages and detail pages of catalogs, where the crawl has not."""

from collections.abc import Sequence
from datetime import datetime

from monitor.app import Monitor
from monitor.config import Site
from monitor.config.rules import Catalog
from monitor.cycle.catalogs.lists import FollowedPage, follow, read_list_page, settings_of, stored_readings
from monitor.cycle.catalogs.tracked import all_catalogs
from monitor.cycle.crawl.single import fetch_pages
from monitor.findings.snapshot import snapshot_of
from monitor.store.catalogs import ListVersion, catalog_states, watched_pages
from monitor.store.sites import site_state
from pages.urls import normalise
from segmentation.markup import page_of, same_host
from segmentation.reading import ListReading
from segmentation.record import identity_of

MOST_ROUNDS = 3  # times that a catalog's lists are read, since newly fetched detail pages may change their records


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
