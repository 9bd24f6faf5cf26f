"""Runs every audit on the pages that have not had it, and stores the findings."""

from collections.abc import Callable, Sequence

from filelock import Timeout

from monitor import lifecycle
from monitor.app import Monitor, Progress
from monitor.audit import contradictions
from monitor.check.outcome import Outcome
from monitor.discover.job import batches
from monitor.discover.marks import digest
from monitor.opinion.consult import consult
from monitor.snapshot import Snapshot
from monitor.store.pages import forget_audits, mark_audited, unaudited_pages
from monitor.store.postings import load_marks, set_marks

PAGES_PER_COMMIT = 1000  # so that a first audit holds no read transaction for long, and a kill loses little

# Each takes a snapshot whose changes are the pages to audit.
AUDITS: Sequence[Callable[[Snapshot], Outcome]] = (contradictions.check,)


def audit(monitor: Monitor, progress: Progress | None = None) -> None:
    """If another process is auditing, it leaves the work to that one."""
    try:
        with monitor.store.lock("audit").acquire(timeout=0):
            _audit(monitor, progress)
    except Timeout:
        return


def _follow_settings(monitor: Monitor) -> None:
    """Every page is audited again once the config says otherwise which pages count."""
    config = monitor.config
    sites = [(site.url, site.archive, site.current, site.exclude, site.authority) for site in config.sites]
    settings = digest(sites, config.discovery.enabled, config.second_opinion and config.second_opinion.model)
    with monitor.store.read() as db:
        if load_marks(db).auditing == settings:
            return
    with monitor.store.write() as db:
        forget_audits(db)
        set_marks(db, auditing=settings)


def _audit(monitor: Monitor, progress: Progress | None) -> None:
    _follow_settings(monitor)
    with monitor.store.read() as db:
        waiting = unaudited_pages(db) if monitor.config.discovery.enabled else []
    done = 0
    for pages in batches(waiting, PAGES_PER_COMMIT) if waiting else [[]]:
        with monitor.store.read() as db:
            outcome = consult(monitor, Snapshot(db, monitor.config, monitor.now(), pages, monitor.stopping), AUDITS)
        if monitor.stopping.is_set() or not (pages or outcome.found or outcome.cleared or outcome.closed):
            return
        with monitor.store.lock("check"), monitor.store.write() as db:
            lifecycle.record(Snapshot(db, monitor.config, monitor.now()), outcome)
            mark_audited(db, pages)
        done += len(pages)
        if progress:
            progress("Auditing pages", done, len(waiting))
