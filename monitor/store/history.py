"""Keeps the history of pages: where they were, which of their versions are kept, and when those were pruned."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import Column, Connection, Table, func, select

from monitor.store import index
from monitor.store.pages import has_versions, is_current, pages, versions
from monitor.store.schema import Instant, among, metadata

pruning = Table("pruning", metadata, Column("done_at", Instant, nullable=False))


def moves_to(db: Connection, urls: Iterable[str]) -> dict[str, str]:
    """Maps each address that now leads to one of these pages to the page that it leads to."""
    found: dict[str, str] = {}
    targets = {url: url for url in urls}
    while targets:
        redirected = select(pages.c.url, pages.c.same_as).where(among(pages.c.same_as, targets))
        vanished = select(pages.c.url, pages.c.moved_to).where(among(pages.c.moved_to, targets), ~is_current)
        targets = {old: targets[new] for old, new in db.execute(redirected.union_all(vanished)) if old not in found}
        found |= targets
    return found


def prune(db: Connection, before: datetime) -> None:
    """Drops the versions that were replaced before that time, and those that repeat the text of the one before."""
    in_order: dict[str, Any] = {"partition_by": versions.c.page, "order_by": versions.c.id}
    history = select(
        versions.c.id,
        versions.c.page,
        versions.c.fetched_at,
        func.lead(versions.c.fetched_at, type_=versions.c.fetched_at.type).over(**in_order).label("replaced_at"),
        (func.lag(versions.c.text_hash).over(**in_order) == versions.c.text_hash).label("repeats"),
    ).subquery()
    ended_at = func.coalesce(history.c.replaced_at, pages.c.fetched_at)
    past = select(history.c.id).join(pages, pages.c.id == history.c.page).where(history.c.repeats | (ended_at < before))
    needed = [select(column).where(column.is_not(None)) for column in (pages.c.version, pages.c.checked_version)]
    db.execute(versions.delete().where(versions.c.id.in_(past.except_(*needed))))

    settled = ~is_current & pages.c.checked_version.is_(None) & pages.c.indexed_version.is_(None)
    db.execute(pages.delete().where(settled, pages.c.fetched_at < before, ~has_versions))
    index.compact(db)


def last_pruned(db: Connection) -> datetime | None:
    at: datetime | None = db.scalar(select(pruning.c.done_at))
    return at


def mark_pruned(db: Connection, at: datetime) -> None:
    db.execute(pruning.delete())
    db.execute(pruning.insert(), {"done_at": at})


def release_space(db: Connection) -> None:
    """Gives free pages back to the system, once there are more than the next days will use again."""
    free, total = (db.exec_driver_sql(f"PRAGMA {name}").scalar_one() for name in ("freelist_count", "page_count"))
    if free > total // 4:
        # The driver steps a statement without columns once, and each step frees one page.
        for _ in range(free):
            db.exec_driver_sql("PRAGMA incremental_vacuum(1)")
