"""Takes the steps of a cycle in order: crawl, check, repair, mail, audit and discover."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta

from monitor.app import Monitor, Progress
from monitor.config import Site
from monitor.cycle.audit.run import audit, takes_workers
from monitor.cycle.catalogs import fetch_catalogs
from monitor.cycle.check.settle import look_again, settle
from monitor.cycle.constraints.registry import named_pages
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.crawl.sites import Crawl, crawl_sites, is_fetching
from monitor.cycle.discover import discover
from monitor.cycle.early import check_early
from monitor.cycle.indexing import index_pages
from monitor.cycle.repair.apply import repair_automatically
from monitor.cycle.reports.deliver import Delivery, deliver
from monitor.cycle.reports.queue import held_findings, queue_reports
from monitor.cycle.retention import prune_daily
from monitor.cycle.sources.refresh import refresh_sources
from monitor.store.pages import page_state, unaudited_pages
from monitor.store.sites import register_sites, site_state
from pages.caches import clear_caches

NO_GRACE = timedelta()


@dataclass(frozen=True, slots=True)
class Cycle:
    """What a cycle did."""

    crawls: list[Crawl]
    unchecked: list[str]  # pages on which a check broke
    delivery: Delivery
    unread_sources: Sequence[str] = ()  # a sentence for each

    @property
    def pages(self) -> dict[str, int]:
        return {count: sum(getattr(crawl, count) for crawl in self.crawls) for count in ("total", "changed", "failed")}

    @property
    def problems(self) -> list[str]:
        """A sentence for each part of the cycle that could not be done."""
        return [
            *(f"The site {crawl.site} could not be read: {crawl.error}" for crawl in self.crawls if crawl.error),
            *self.unread_sources,
            *(f"{url} could not be checked because of a fault in Samepage; see the log." for url in self.unchecked),
            *([f"Mail was not delivered: {self.delivery.error}"] if self.delivery.error else []),
        ]


def run_cycle(monitor: Monitor, sites: Sequence[Site] | None = None, progress: Progress | None = None) -> Cycle:
    """Runs one whole cycle over these sites, or over all, and sends its mail at once."""
    cycle = watch(monitor, sites or monitor.config.sites, NO_GRACE, progress, retry=True)
    late = explore(monitor, NO_GRACE, progress)
    delivery = Delivery(cycle.delivery.sent + late.sent, late.waiting, late.error or cycle.delivery.error)
    return Cycle(cycle.crawls, cycle.unchecked, delivery, cycle.unread_sources)


def watch(
    monitor: Monitor, sites: Sequence[Site], grace: timedelta, progress: Progress | None = None, retry: bool = False
) -> Cycle:
    """Runs the half of a cycle that must be prompt: from fetching a changed page to mailing what it left stale."""
    started = monitor.now()
    with monitor.store.write() as db:
        register_sites(db, {site.name: site.url for site in monitor.config.sites})
    crawls = crawl_sites(monitor, sites, progress, lambda site: check_early(monitor, site, started))
    sources = refresh_sources(monitor)
    _fetch_named_pages(monitor, sites, started)
    fetch_catalogs(monitor, sites)
    index_pages(monitor, progress)
    unchecked = settle(monitor, [site.name for site in sites])
    repair(monitor)
    return Cycle(crawls, unchecked, report(monitor, grace, retry=retry), sources.problems)


def repair(monitor: Monitor) -> None:
    """Makes the repairs that constraints ask for, and checks the pages that they changed."""
    is_wanted = any(constraint.auto_repair for constraint in monitor.config.constraints)
    if is_wanted and (repaired := repair_automatically(monitor)):
        fetch_pages(monitor, repaired, fresh=True)
        settle(monitor)


def explore(monitor: Monitor, grace: timedelta, progress: Progress | None = None) -> Delivery:
    """Runs the half of a cycle that can wait: the audit, proposals, the summary of a new site, and housekeeping."""
    began = monitor.now()
    audit_and_discover(monitor, progress)
    if not monitor.stopping.is_set():
        prune_daily(monitor)
    clear_caches()
    return report(monitor, grace, discovered_at=began)


def audit_and_discover(monitor: Monitor, progress: Progress | None = None) -> None:
    """Looks for what is wrong and for what to propose. While workers do a large audit, this process discovers."""
    with monitor.store.read() as db:
        is_large = takes_workers(monitor.config, len(unaudited_pages(db)))
    if not is_large:
        audit(monitor, progress)
        discover(monitor, progress)
        return
    thread = ThreadPoolExecutor(1)
    auditing = thread.submit(audit, monitor, progress)
    thread.shutdown(wait=False)  # so that Ctrl-C does not wait for the audit, which ends with the workers
    discover(monitor, progress)
    auditing.result()


def report(
    monitor: Monitor, grace: timedelta, *, discovered_at: datetime | None = None, retry: bool = False
) -> Delivery:
    """Mails what is due, after another look at the findings whose grace has run out. `retry` skips any back-off."""
    looked_at = None
    if grace:
        looked_at = monitor.now()
        with monitor.store.read() as db:
            held = held_findings(monitor, db, grace)
        if held:
            look_again(monitor, [stored.finding for stored in held])
            _check_busy_sites(monitor, looked_at)
            audit(monitor)
    if monitor.stopping.is_set():
        return Delivery()
    with monitor.store.write() as db:
        queue_reports(monitor, db, grace, discovered_at=discovered_at, looked_at=looked_at)
    return deliver(monitor, at_once=retry)


def _check_busy_sites(monitor: Monitor, since: datetime) -> None:
    """Checks the sites whose changes wait for the end of a crawl, so that no page just corrected is mailed as stale."""
    with monitor.store.read() as db:
        read_before = [site for site in monitor.config.sites if site_state(db, site.name).first_read_at]
    for site in read_before:
        if is_fetching(monitor.store, site.name):
            check_early(monitor, site, since)


def _fetch_named_pages(monitor: Monitor, sites: Sequence[Site], started: datetime) -> None:
    """Fetches the pages of constraints that the crawl did not reach. Those of no site go with the first site."""
    names: set[str | None] = {site.name for site in sites}
    if monitor.config.sites[0].name in names:
        names.add(None)
    with monitor.store.read() as db:
        states = {url: page_state(db, url) for url in named_pages(db, monitor.config)}
    due = [
        url
        for url, state in states.items()
        if not state
        or not state.fetched_at
        or (state.site in names and not started <= state.fetched_at <= monitor.now())
    ]
    if due:
        fetch_pages(monitor, due)
