"""Retention of pages and their versions."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, select

from monitor.store import index
from monitor.store.pages import has_versions, is_current, pages, versions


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

    settled = ~is_current & pages.c.checked_version.is_(None)
    db.execute(pages.delete().where(settled, pages.c.fetched_at < before, ~has_versions))
    index.compact(db)
