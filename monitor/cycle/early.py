"""Checks a site of which only some pages have just been fetched: in a quick look, or part of the way through a crawl.

Half a crawl looks like half an update, so the pages that seem to have been left behind are fetched first.
"""

import logging
from datetime import datetime
from math import ceil

from monitor.app import Monitor
from monitor.config import Site
from monitor.cycle.catalogs import fetch_catalogs
from monitor.cycle.check.run import run_checks
from monitor.cycle.check.settle import SAMPLE, settle
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.crawl.sites import is_crawling
from monitor.store.entries import entries_at
from monitor.store.findings import Happening
from monitor.store.pages import unchecked_pages
from monitor.store.sites import update_site

log = logging.getLogger(__name__)

MOST_PER_LOOK = 200  # pages of each sort that one quick look fetches; they take 100 seconds at the default rate
MOST_CHANGES = 1000  # that are checked during a crawl; more would be gone through again at each try
_NEW_PLACES = (Happening.OPENED, Happening.RETURNED, Happening.GREW)


def check_early(monitor: Monitor, site: Site, since: datetime) -> bool:
    """Checks what is stored, believing the pages that were fetched at `since` or later. Says whether it could.

    It cannot if an update has reached more pages than a look may fetch, as a new footer does. That is left to the end
    of the crawl that is under way, or else of one that is asked for now.
    """
    with monitor.store.read() as db:
        changes = sum(state.site == site.name for state in unchecked_pages(db))
    if changes > MOST_CHANGES and is_crawling(monitor.store, site.name):
        return False
    fetch_catalogs(monitor, [site])
    unseen = _unseen_stale_pages(monitor, site, since) if changes else []
    if len(unseen) > SAMPLE and fetch_pages(monitor, unseen[:: ceil(len(unseen) / SAMPLE)]).changed:
        if len(unseen) > MOST_PER_LOOK:
            if not is_crawling(monitor.store, site.name):
                log.info("%s: an update may have reached %d pages, so a crawl is due now", site.name, len(unseen))
                with monitor.store.write() as db:
                    update_site(db, site.name, requested_at=monitor.now())
                monitor.wakeups.put(0)
            return False
        fetch_pages(monitor, unseen, since=since)
    settle(monitor, [site.name])
    monitor.wakeups.put(0)
    return True


def _unseen_stale_pages(monitor: Monitor, site: Site, since: datetime) -> list[str]:
    """Lists the site's pages that a check would newly call stale, although they have not been fetched since then."""
    with monitor.store.lock("check"):
        steps = run_checks(monitor, [site.name]).plan.steps
    urls = {url for step in steps if step.finding and step.what in _NEW_PLACES for url in step.finding.stale_urls}
    with monitor.store.read() as db:
        entries = entries_at(db, urls).values()
    return [e.url for e in entries if e.site == site.name and not (e.fetched_at and e.fetched_at >= since)]
