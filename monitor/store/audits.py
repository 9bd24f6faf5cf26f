"""Stores what the audits remember between passes, and how far they have come with each page."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import JSON, Column, Connection, Index, Table, Text, func, select

from monitor.store.findings import findings, matching
from monitor.store.pages import is_unaudited, pages, versions
from monitor.store.schema import Instant, among, metadata, read_rows

reminders = Table(
    "audit_reminders",
    metadata,
    Column("audit", Text, primary_key=True),
    Column("url", Text, primary_key=True),
    Column("due_at", Instant),
    Column("note", JSON, nullable=False),
    Index("ix_audit_reminders_due", "audit", "due_at"),
)
_START = ("start", "")  # the row whose time is when the audits began under the present settings


class Reminder(NamedTuple):
    """What one audit keeps about an address."""

    due_at: datetime | None = None  # when the page needs another look, even if it does not change
    note: Any = ""


def load_notes(db: Connection, audit: str, urls: Iterable[str] | None = None) -> dict[str, Any]:
    """Loads an audit's notes on these addresses, or on all."""
    query = select(reminders.c.url, reminders.c.note).where(reminders.c.audit == audit)
    return dict(db.execute(query if urls is None else query.where(among(reminders.c.url, urls))).all())


def notes_naming(db: Connection, audit: str, field: str, urls: Iterable[str]) -> dict[str, Any]:
    """Loads those of an audit's notes, each a list of objects, in which that field has one of the addresses."""
    items = func.json_each(reminders.c.note).table_valued("value")
    names_one = select(items).where(among(func.json_extract(items.c.value, f"$.{field}"), urls)).exists()
    return dict(
        db.execute(select(reminders.c.url, reminders.c.note).where(reminders.c.audit == audit, names_one)).all()
    )


def due_urls(db: Connection, audit: str, now: datetime) -> list[str]:
    return list(db.scalars(select(reminders.c.url).where(reminders.c.audit == audit, reminders.c.due_at <= now)))


def save_reminders(db: Connection, audit: str, changes: Mapping[str, Reminder | None]) -> None:
    """Replaces an audit's reminders for some addresses. None drops one."""
    db.execute(reminders.delete().where(reminders.c.audit == audit, among(reminders.c.url, changes)))
    if rows := [{"audit": audit, "url": url, **each._asdict()} for url, each in changes.items() if each]:
        db.execute(reminders.insert(), rows)


def mark_start(db: Connection, now: datetime) -> None:
    save_reminders(db, _START[0], {_START[1]: Reminder(now)})


def audits_start(db: Connection) -> datetime | None:
    """Gives the time up to which whatever is wrong was found there, and was not seen to go wrong."""
    at: datetime | None = db.scalar(select(reminders.c.due_at).where(reminders.c.audit == _START[0]))
    return at


def audited_versions(db: Connection, ids: Iterable[int]) -> dict[int, int]:
    """Gives the version that was last audited of each of these pages, if it is still stored."""
    query = select(pages.c.id, versions.c.id).join(versions, versions.c.id == pages.c.audited_version)
    return dict(db.execute(query.where(among(pages.c.id, ids))).all())


def audited_among(db: Connection, urls: Iterable[str]) -> set[str]:
    """Gives those of the pages that are not waiting for an audit."""
    return set(db.scalars(select(pages.c.url).where(among(pages.c.url, urls), ~is_unaudited)))


def versions_with(db: Connection, key: str, first: int, last: int) -> list[int]:
    """Lists the versions in a range of ids that the index has under a key."""
    query = "SELECT rowid FROM page_keys WHERE page_keys MATCH ? AND rowid BETWEEN ? AND ?"
    return [version for (version,) in read_rows(db, query, key, first, last)]


def search_without(db: Connection, key: str, unwanted: Iterable[str] = (), limit: int = -1) -> list[str]:
    """Lists the addresses of the pages that the index has under one key, and under none of some others."""
    query = "SELECT url FROM page_keys CROSS JOIN pages ON version = page_keys.rowid WHERE page_keys MATCH ? LIMIT ?"
    return [url for (url,) in read_rows(db, query, " NOT ".join((key, *sorted(unwanted))), limit)]


def live_keys(db: Connection, prefix: str, urls: Iterable[str] | None = None) -> set[str]:
    """Gives the keys with this prefix of all live findings, or of those with a place on one of the pages."""
    query = select(findings.c.key).where(findings.c.key.between(prefix, prefix + "\U0010ffff"))
    return set(db.scalars(query.where(*matching(urls=None if urls is None else set(urls)))))
