"""Runs every check on the pages that changed."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from monitor.app import Monitor
from monitor.cycle.check import catalogs, drift, reach
from monitor.cycle.check.moves import follow_moves
from monitor.cycle.constraints import check as constraints
from monitor.cycle.crawl.sites import is_fetching
from monitor.cycle.indexing import index_pages
from monitor.cycle.opinion import consult
from monitor.cycle.sources import check as sources
from monitor.findings.lifecycle import Plan, plan
from monitor.findings.snapshot import Snapshot
from monitor.store.pages import PageState, unchecked_pages
from monitor.system.errors import SamepageError

log = logging.getLogger(__name__)


CHECKS = (reach.check, constraints.check, catalogs.check, sources.check, drift.check)


@dataclass(frozen=True, slots=True)
class CheckResult:
    """What the checks conclude, as a plan for the stored findings."""

    plan: Plan
    checked: Sequence[PageState]
    failed: list[str]  # pages on which a check broke; they stay unchecked


def run_checks(monitor: Monitor, crawled: Collection[str], waiting: Collection[str] = ()) -> CheckResult:
    """Runs the checks on the changed pages, except those that are `waiting` to be confirmed. It saves no finding."""
    # Half a crawl looks like half an update, so a site's changes wait until its crawl has ended.
    crawling = {site.name for site in monitor.config.sites if is_fetching(monitor.store, site.name)} - set(crawled)
    index_pages(monitor)
    if follow_moves(monitor, crawling):
        index_pages(monitor)
    with monitor.store.read() as db:
        ready = (state for state in unchecked_pages(db) if state.version == state.indexed_version)
        changes = [state for state in ready if state.site not in crawling and state.url not in waiting]
        try:
            return _check(monitor, db, changes, [])
        except SamepageError:
            raise
        except Exception:
            log.exception("A check failed; looking for the pages that it cannot handle")
        failed = pages_to_blame(lambda pages: _check(monitor, db, pages, []), changes)
        return _check(monitor, db, [state for state in changes if state.url not in failed], failed)


def _check(monitor: Monitor, db: Connection, changes: Sequence[PageState], failed: list[str]) -> CheckResult:
    snapshot = Snapshot(db, monitor.config, monitor.now(), changes)
    return CheckResult(plan(snapshot, consult(monitor, snapshot, CHECKS)), changes, failed)


def pages_to_blame(check: Callable[[Sequence[PageState]], object], pages: Sequence[PageState]) -> list[str]:
    """Finds the pages that break a check by halving them. If it breaks with no page at all, the error is raised."""

    def among(some: Sequence[PageState]) -> list[str]:
        try:
            check(some)
        except Exception:  # noqa: BLE001
            half = len(some) // 2
            return among(some[:half]) + among(some[half:]) if half else [state.url for state in some]
        return []

    check([])
    return among(pages)
