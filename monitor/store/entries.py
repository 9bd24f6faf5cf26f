"""Loads and saves, in bulk, what the crawler knows of each address."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import count
from operator import attrgetter

from sqlalchemy import ColumnElement, Connection, func, or_, select, text
from sqlalchemy.dialects.sqlite import insert

from monitor.store.links import links
from monitor.store.pages import has_versions, is_current, pages
from monitor.store.schema import among, write_rows
from pages.message import Message


@dataclass(slots=True)
class Entry:
    """A row of `pages`. The first fields are those of `PageState`."""

    url: str
    site: str | None = None
    title: str = ""
    version: int | None = None
    fetched_at: datetime | None = None
    failures: int = 0
    error: Message | None = None
    gone_since: datetime | None = None
    same_as: str | None = None
    link: str | None = None  # the address as it was linked, where that is spelled otherwise
    etag: str | None = None
    modified: str | None = None
    body_hash: int | None = None
    markup_hash: int | None = None  # without tokens; known from the page's first change on
    text_hash: int | None = None
    twin_key: int | None = None  # shared by the addresses of one document; None for a redirect
    settings_hash: int | None = None  # a hash of the site's settings that decide what is read
    refused_hash: int | None = None  # the text that last stood in for the page and for several others
    doubted_since: datetime | None = None  # the first of an unbroken run of changes that were not believed
    read_at: datetime | None = None  # when the whole body last came
    taken_on_trust: int = 0  # answers of 304 since then
    edited_at: datetime | None = None  # when its present text was first seen
    validators_lie: bool = False
    is_shell: bool = False
    links: bytes | None = None  # packed


@dataclass(frozen=True, slots=True)
class Content:
    at: datetime
    type: str
    body: bytes  # compressed
    in_place: bool  # it replaces the bytes of the present version


@dataclass(slots=True)
class Update:
    entry: Entry
    based_on: int | None  # the version that was current when the entry was loaded
    content: Content | None = None
    follows: str | None = None  # the page that this one was until now, whose checked version it takes over


_COLUMNS = [field.name for field in fields(Entry) if field.name != "links"]
_values = attrgetter(*_COLUMNS)
_insert = insert(pages)
_upsert = _insert.on_conflict_do_update(["url"], set_={name: _insert.excluded[name] for name in _COLUMNS[1:]})
_PUT_VERSION = """
    INSERT INTO versions (id, page, fetched_at, content_type, text_hash, body) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET content_type = excluded.content_type, body = excluded.body"""
_INHERIT = """
    UPDATE pages SET checked_version = (SELECT checked_version FROM pages WHERE url = ?)
    WHERE id = ? AND checked_version IS NULL"""


def entries_under(db: Connection, site: str, prefixes: Iterable[str]) -> dict[str, Entry]:
    ranges = (pages.c.url.between(prefix.rstrip("/"), prefix + "\x7f") for prefix in prefixes)
    return _load(db, or_(pages.c.site == site, *ranges))


def entries_at(db: Connection, urls: Iterable[str]) -> dict[str, Entry]:
    return _load(db, among(pages.c.url, urls))


def _load(db: Connection, condition: ColumnElement[bool]) -> dict[str, Entry]:
    query = select(*(pages.c[name] for name in _COLUMNS), links.c.targets).outerjoin_from(pages, links)
    return {row[0]: Entry(*row) for row in db.execute(query.where(condition).order_by(pages.c.id))}


def save_updates(db: Connection, updates: Collection[Update]) -> None:
    """Gives each entry with new content its version. A page that someone else stored meanwhile stays as it is."""
    query = select(pages.c.url, pages.c.id, pages.c.version).where(among(pages.c.url, (u.entry.url for u in updates)))
    stored = {url: (page, version) for url, page, version in db.execute(query)}
    page_ids = count((db.scalar(select(func.max(pages.c.id))) or 0) + 1)
    version_ids = count((db.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = 'versions'")) or 0) + 1)
    page_rows, version_rows, link_rows, heirs = [], [], [], []
    for update in updates:
        entry, content = update.entry, update.content
        page, version = stored.get(entry.url) or (next(page_ids), None)
        if version != update.based_on:
            continue
        if content:
            if not content.in_place:
                entry.version = next(version_ids)
            version_rows.append(
                (entry.version, page, content.at.timestamp(), content.type, entry.text_hash, content.body)
            )
        if entry.links:
            link_rows.append((page, entry.links))
        if update.follows:
            heirs.append((update.follows, page))
        page_rows.append(dict(zip(_COLUMNS, _values(entry), strict=True), id=page))
    if page_rows:
        db.execute(_upsert, page_rows)
    write_rows(db, _PUT_VERSION, version_rows)
    write_rows(db, "INSERT OR REPLACE INTO links (page, targets) VALUES (?, ?)", link_rows)
    write_rows(db, _INHERIT, heirs)


def save_visits(db: Connection, entries: Iterable[Entry]) -> None:
    """Saves the entries of pages of which nothing changed but when and how they were last asked for."""
    rows = [(_seconds(e.fetched_at), _seconds(e.read_at), e.taken_on_trust, e.url) for e in entries]
    write_rows(db, "UPDATE pages SET fetched_at = ?, read_at = ?, taken_on_trust = ? WHERE url = ?", rows)


def _seconds(at: datetime | None) -> float | None:
    return at.timestamp() if at else None


def pages_of_other_sites(db: Connection, names: Iterable[str]) -> list[str]:
    """Returns the addresses that are filed under a site with none of these names."""
    others = set(db.scalars(select(pages.c.site).distinct())) - {None, *names}
    return list(db.scalars(select(pages.c.url).where(among(pages.c.site, others)))) if others else []


def forget_addresses(db: Connection, site: str, last_asked_for_before: datetime) -> None:
    """Drops failed and query addresses that never were pages and are no longer linked, as session ids are endless."""
    passing = pages.c.error.is_not(None) | pages.c.url.contains("?")
    unasked = pages.c.fetched_at < last_asked_for_before
    db.execute(pages.delete().where(pages.c.site == site, ~is_current, unasked, passing, ~has_versions))


def single_pages(db: Connection, last_asked_for_before: datetime) -> list[str]:
    query = select(pages.c.url).where(is_current, pages.c.site.is_(None), pages.c.fetched_at < last_asked_for_before)
    return list(db.scalars(query))
