"""Runs every audit on the pages that have not had it, and stores the findings."""

import gc
import logging
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from math import ceil
from pathlib import Path
from typing import NamedTuple

from filelock import Timeout

from constraints.findings import Finding, Quote
from constraints.kinds import Kind
from discovery.audit import contradictions as contradicting
from discovery.audit import details as detailed
from discovery.audit import expired, lag, weekdays
from discovery.audit import links as linking
from discovery.audit import translations as translated
from monitor.app import Monitor, Progress
from monitor.config import Config
from monitor.cycle.audit import contradictions, dates, details, links, translations
from monitor.cycle.audit.pagewise import former_versions
from monitor.cycle.batches import WorkerRun, batches
from monitor.cycle.check.run import pages_to_blame
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.opinion import consult
from monitor.findings import lifecycle
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.store.audits import live_keys, mark_start
from monitor.store.database import Store
from monitor.store.marks import load_marks, set_marks, settings_digest
from monitor.store.pages import PageState, forget_audits, mark_audited, unaudited_pages
from monitor.system.errors import SamepageError
from pages.caches import clear_caches

log = logging.getLogger(__name__)

PAGES_PER_COMMIT = 2000  # so that a first audit holds no read transaction for long, and a kill loses little
PAGES_WORTH_WORKERS = 300  # fewer are audited before a worker process has started


class AuditCheck(NamedTuple):
    """One of the things that the audit looks for."""

    prefix: str  # of its findings' keys
    check: Callable[[Snapshot], Outcome]  # takes a snapshot whose changes are the pages to audit
    switch: str | None  # its key in `[audit]`
    makes_suspects: bool = False  # so it is off while discovery is

    def is_on(self, config: Config) -> bool:
        is_wanted = not self.switch or getattr(config.audit, self.switch)
        return is_wanted and (config.discovery.enabled or not self.makes_suspects)


CONTRADICTIONS = AuditCheck(contradicting.KEY_PREFIX, contradictions.check, None, makes_suspects=True)
LINKS = AuditCheck(linking.KEY_PREFIX, links.check, "broken")
LAG = AuditCheck(lag.KEY_PREFIX, translations.check_lag, "lagging")
AUDITS: Sequence[AuditCheck] = (
    CONTRADICTIONS,
    LINKS,
    AuditCheck(weekdays.KEY_PREFIX, dates.check_weekdays, "weekdays", makes_suspects=True),
    AuditCheck(expired.KEY_PREFIX, dates.check_expired, "expired"),
    AuditCheck(translated.KEY_PREFIX, translations.check_values, "translations", makes_suspects=True),
    LAG,
    AuditCheck(detailed.KEY_PREFIX, details.check, "details", makes_suspects=True),
)


def audit(monitor: Monitor, progress: Progress | None = None) -> None:
    """Audits the pages that wait for it. If another process is auditing, it leaves the work to that one."""
    try:
        with monitor.store.lock("audit").acquire(timeout=0):
            _follow_settings(monitor)
            _confirm_dead_pages(monitor)
            _audit(monitor, partial(_run_all, monitor, AUDITS), progress)
    except Timeout:
        return


def takes_workers(config: Config, pages: int) -> bool:
    """Says whether an audit of so many pages runs in worker processes. One that asks a language model never does."""
    return pages >= PAGES_WORTH_WORKERS and not config.second_opinion


def skip_audit(monitor: Monitor) -> None:
    """Takes the pages as they are, with all their faults, as the state that `audit_edits` compares with."""
    _follow_settings(monitor)
    with monitor.store.write() as db:
        snapshot = Snapshot(db, monitor.config, monitor.now())
        lifecycle.record(snapshot, links.check(snapshot))  # which notes the addresses that are dead already
        mark_audited(db, unaudited_pages(db))


def audit_edits(monitor: Monitor) -> None:
    """Finds only the faults that came since `skip_audit`, and gives translators no time.

    Contradictions that come of an edit are left to drift.
    """
    at_once = LAG._replace(check=partial(translations.check_lag, patience=timedelta()))
    audits = [at_once if each is LAG else each for each in AUDITS if each is not CONTRADICTIONS]
    _audit(monitor, lambda snapshot: _only_new(snapshot, _run_all(monitor, audits, snapshot)), None)


def _follow_settings(monitor: Monitor) -> None:
    """Has every page audited again once the config says otherwise which pages count, or what to look for."""
    config = monitor.config
    settings = settings_digest(config, config.audit, config.second_opinion and config.second_opinion.model)
    with monitor.store.read() as db:
        if load_marks(db).auditing == settings:
            return
    with monitor.store.write() as db:
        forget_audits(db)
        mark_start(db, monitor.now())
        set_marks(db, auditing=settings)


def _confirm_dead_pages(monitor: Monitor) -> None:
    with snapshot_of(monitor) as snapshot:
        urls = links.newly_dead_pages(snapshot) if LINKS.is_on(monitor.config) else []
    if urls:
        fetch_pages(monitor, urls, fresh=True)


def _audit(monitor: Monitor, run: Callable[[Snapshot], Outcome], progress: Progress | None) -> None:
    with monitor.store.read() as db:
        waiting = sorted(unaudited_pages(db), key=translations.side_by_side)
    done = 0
    for pages in batches(waiting, PAGES_PER_COMMIT) if waiting else [[]]:
        with monitor.store.read() as db:
            outcome = run(Snapshot(db, monitor.config, monitor.now(), pages, monitor.stopping))
        if monitor.stopping.is_set() or (not pages and outcome == Outcome()):
            return
        with monitor.store.lock("check"), monitor.store.write() as db:
            lifecycle.record(Snapshot(db, monitor.config, monitor.now()), outcome)
            mark_audited(db, pages)
        done += len(pages)
        if progress and pages:
            progress("Auditing pages", done, len(waiting))


def _run_all(monitor: Monitor, audits: Sequence[AuditCheck], snapshot: Snapshot) -> Outcome:
    wanted = [each for each in audits if each.is_on(snapshot.config)]
    if not takes_workers(snapshot.config, len(snapshot.changes)):
        outcome = consult(monitor, snapshot, [partial(_run, each) for each in wanted])
    else:
        outcome = _run_in_workers(monitor, wanted, snapshot)
    for each in audits:
        if not each.is_on(snapshot.config):
            outcome.closed |= live_keys(snapshot.db, each.prefix)
    return outcome


def _run_in_workers(monitor: Monitor, audits: Sequence[AuditCheck], snapshot: Snapshot) -> Outcome:
    """Shares the search for contradictions among the worker processes, and gives one of them all the other checks.

    A contradiction's places may be in several shares, so the few pages that have any are then searched together.
    """
    share = ceil(len(snapshot.changes) / monitor.workers.count)  # one for each worker, which then reads a rival once
    shares = batches(snapshot.changes, share) if CONTRADICTIONS in audits else ()
    tasks = [([CONTRADICTIONS], share) for share in shares]
    tasks.append(([each for each in audits if each is not CONTRADICTIONS], snapshot.changes))
    outcome, urls = Outcome(), set[str]()
    run = partial(_run_apart, monitor.store.path, snapshot.config, snapshot.now)
    with WorkerRun(monitor, snapshot.config) as workers:
        for checks, part in workers.map(run, ((task[0], task) for task in tasks), lengthy=True):
            if CONTRADICTIONS in checks:
                urls.update(*(finding.urls for finding in part.found))
                outcome.cleared |= part.cleared
            else:
                outcome.add(part)
    if pages := [state for state in snapshot.changes if state.url in urls]:
        outcome.add(_run(CONTRADICTIONS, _with_changes(snapshot, pages)))
    return outcome


def _run_apart(
    path: Path, config: Config, now: datetime, task: tuple[list[AuditCheck], Sequence[PageState]]
) -> Outcome:
    """Runs some checks on some pages in a worker process, which reads the database for itself."""
    (audits, pages), outcome = task, Outcome()
    with closing(Store(path)) as store, store.read() as db:
        for audit in audits:
            outcome.add(_run(audit, Snapshot(db, config, now, pages)))
    clear_caches()
    gc.collect()  # the pages that were read refer to themselves, and would pile up from task to task
    return outcome


def _run(audit: AuditCheck, snapshot: Snapshot) -> Outcome:
    """Runs one check. If it fails, it is run again without the pages that it cannot handle."""
    try:
        return audit.check(snapshot)
    except SamepageError:
        raise
    except Exception:
        log.exception("An audit failed; looking for the pages that it cannot handle")
    failed = pages_to_blame(lambda pages: audit.check(_with_changes(snapshot, pages)), snapshot.changes)
    for url in failed:
        log.warning("%s is left out of an audit until it changes", url)
    return audit.check(_with_changes(snapshot, [state for state in snapshot.changes if state.url not in failed]))


def _with_changes(snapshot: Snapshot, pages: Sequence[PageState]) -> Snapshot:
    return Snapshot(snapshot.db, snapshot.config, snapshot.now, pages, snapshot.stopping)


def _only_new(snapshot: Snapshot, outcome: Outcome) -> Outcome:
    """Drops the findings that rest on nothing which the changes brought."""
    former = former_versions(snapshot)

    def is_new(quote: Quote) -> bool:
        state = snapshot.state(quote.url)
        old = snapshot.version(state, former.get(quote.url)) if state else None
        is_old = old is not None and any(quote.text.strip("…") in part.text for part in old.parts)
        return quote.url in snapshot.changed_urls and not is_old

    def came_now(finding: Finding) -> bool:
        if finding.kind is Kind.BROKEN:
            return bool(finding.memo.get("prompt"))
        return finding.kind is Kind.LAGGING or any(is_new(quote) for _, quote in finding.places)

    return replace(outcome, found=list(filter(came_now, outcome.found)))
