"""Drops history that is older than the config keeps, so that the database levels off."""

from datetime import timedelta

from monitor.app import Monitor
from monitor.cycle.repair.apply import drop_old_backups
from monitor.cycle.reports.deliver import prune_files
from monitor.store import access as renewals
from monitor.store import findings, history, opinions, outbox, proposals, records, repairs
from monitor.store.history import last_pruned, mark_pruned, release_space

EVERY = timedelta(days=1)


def prune_daily(monitor: Monitor) -> None:
    """Drops old history, backups and report files, unless that was done within the last day."""
    now = monitor.now()
    with monitor.store.read() as db:
        last = last_pruned(db)
    if last and abs(now - last) < EVERY:
        return
    if last:  # a new database has no history
        _prune(monitor)
    with monitor.store.write() as db:
        mark_pruned(db, now)


def _prune(monitor: Monitor) -> None:
    before = monitor.now() - monitor.config.storage.keep
    # A check in progress may be about to refer to an old version.
    with monitor.store.lock("check"), monitor.store.write() as db:
        for subject in (findings, history, opinions, outbox, proposals, records, renewals, repairs):
            subject.prune(db, before)
        release_space(db)
    drop_old_backups(monitor)
    prune_files(monitor.store, before)
