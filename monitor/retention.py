"""Drops history that is older than the config keeps, so that the database levels off."""

from datetime import timedelta

from monitor.app import Monitor
from monitor.store import findings, outbox, proposals, records
from monitor.store.pruning import last_pruned, mark_pruned

EVERY = timedelta(days=1)


def prune_daily(monitor: Monitor) -> None:
    now = monitor.now()
    with monitor.store.read() as db:
        last = last_pruned(db)
    if last and abs(now - last) < EVERY:
        return
    # A check in progress may be about to refer to an old version.
    with monitor.store.lock("check"), monitor.store.write() as db:
        if last:
            for subject in (findings, outbox, proposals, records):
                subject.prune(db, now - monitor.config.storage.keep)
        mark_pruned(db, now)
