"""Stores pages and their versions."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import NamedTuple

import zstandard
from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    bindparam,
    column,
    exists,
    func,
    select,
    table,
)

from monitor.store.schema import Instant, JsonOf, among, metadata, write_rows
from pages.document import Document
from pages.message import Message

LONGEST_MOVE = 10  # addresses followed to find where a page is now
CYCLES_UNREAD = 3  # cycles on which a page or site fails before it is reported as unchecked

pages = Table(
    "pages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("url", Text, nullable=False, unique=True),
    Column("site", Text, index=True),
    Column("title", Text, nullable=False, server_default=""),
    Column("version", Integer, index=True),
    Column("checked_version", Integer),
    Column("fetched_at", Instant),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("error", JsonOf(Message)),
    Column("gone_since", Instant),
    Column("same_as", Text),
    # The crawler's own notes, which `monitor.store.entries.Entry` explains.
    *(Column(name, Text) for name in ("link", "etag", "modified")),
    *(Column(name, Integer) for name in ("body_hash", "markup_hash", "text_hash", "twin_key", "settings_hash")),
    Column("refused_hash", Integer),
    Column("doubted_since", Instant),
    Column("read_at", Instant),
    Column("taken_on_trust", Integer, nullable=False, server_default="0"),
    Column("validators_lie", Boolean, nullable=False, server_default="0"),
    Column("is_shell", Boolean, nullable=False, server_default="0"),
    Column("indexed_version", Integer),
    Column("audited_version", Integer),
    Column("moved_to", Text),
    Column("edited_at", Instant),
)
is_unchecked = pages.c.version.is_distinct_from(pages.c.checked_version)
Index("ix_pages_unchecked", pages.c.id, sqlite_where=is_unchecked)
is_unindexed = pages.c.version.is_distinct_from(pages.c.indexed_version)
Index("ix_pages_unindexed", pages.c.id, sqlite_where=is_unindexed)
is_unaudited = pages.c.version.is_distinct_from(pages.c.audited_version)
Index("ix_pages_unaudited", pages.c.id, sqlite_where=is_unaudited)
Index("ix_pages_moved_to", pages.c.moved_to, sqlite_where=pages.c.moved_to.is_not(None))
is_current = pages.c.version.is_not(None)
# A link that never led anywhere is no page, and one that has been gone for a day is none any more.
is_failing = pages.c.error.is_not(None) & (is_current | pages.c.gone_since.is_(None))
Index("ix_pages_current", pages.c.site, sqlite_where=is_current)
Index("ix_pages_shell", pages.c.site, sqlite_where=pages.c.is_shell.is_(True))
Index("ix_pages_failing", pages.c.site, sqlite_where=pages.c.error.is_not(None))
Index("ix_pages_moved", pages.c.same_as, sqlite_where=pages.c.same_as.is_not(None))

versions = Table(
    "versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("page", ForeignKey("pages.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("fetched_at", Instant, nullable=False),
    Column("content_type", Text, nullable=False),
    Column("text_hash", Integer),
    Column("body", LargeBinary, nullable=False),
    sqlite_autoincrement=True,  # the index and the checked marks refer to ids, so none is ever used twice
)
has_versions = exists().where(versions.c.page == pages.c.id)


@dataclass(frozen=True, slots=True)
class PageState:
    """What is stored of one address: its present version, and how the last request for it went."""

    id: int
    url: str  # normalised
    site: str | None  # None for a single page that the config names outside all sites
    title: str
    version: int | None  # the last good one; None if there is none, or the page moved or has been gone for a day
    checked_version: int | None
    fetched_at: datetime | None  # the last attempt, whatever came of it
    failures: int  # cycles running on which it could not be read
    error: Message | None  # why it could not, the last time
    gone_since: datetime | None  # the first of an unbroken run of 404s and 410s
    same_as: str | None  # the address that it moved to, or is a second address of
    moved_to: str | None  # where its text turned up after it had gone with no redirect
    indexed_version: int | None


class PageActivity(NamedTuple):
    """The facts about a page by which a quick look decides whether to request it."""

    url: str
    fetched_at: datetime | None
    edited_at: datetime | None
    is_in_finding: bool


select_states = select(*(pages.c[field.name] for field in fields(PageState)))
# Built once, since that takes longer than running them.
_STATE_AT = select_states.where(pages.c.url == bindparam("url"))
_DOCUMENT = (
    select(pages.c.url, versions.c.body, versions.c.content_type)
    .join_from(versions, pages)
    .where(versions.c.id == bindparam("version"))
)


def page_state(db: Connection, url: str) -> PageState | None:
    """Returns the page that a normalised address stands for now, wherever it has moved."""
    state = None
    for _ in range(LONGEST_MOVE):
        if not (row := db.execute(_STATE_AT, {"url": url}).first()):
            break
        state = PageState(*row)
        if not (onward := state.same_as or (None if state.version else state.moved_to)):
            break
        url = onward
    return state


def page_activity(db: Connection, site: str) -> list[PageActivity]:
    """Lists the current pages of a site."""
    places = table("finding_places", column("page"))  # by name, since its module imports this one
    query = select(pages.c.url, pages.c.fetched_at, pages.c.edited_at, exists().where(places.c.page == pages.c.id))
    return [PageActivity(*row) for row in db.execute(query.where(pages.c.site == site, is_current))]


def unchecked_pages(db: Connection) -> list[PageState]:
    return [PageState(*row) for row in db.execute(select_states.where(is_unchecked))]


def states_of(db: Connection, ids: Iterable[int]) -> list[PageState]:
    return [PageState(*row) for row in db.execute(select_states.where(among(pages.c.id, ids)))]


def unaudited_pages(db: Connection) -> list[PageState]:
    return [
        PageState(*row) for row in db.execute(select_states.where(is_unaudited, ~is_unindexed).order_by(pages.c.url))
    ]


def mark_audited(db: Connection, audited: Iterable[PageState]) -> None:
    write_rows(db, "UPDATE pages SET audited_version = ? WHERE id = ?", [(each.version, each.id) for each in audited])


def forget_audits(db: Connection) -> None:
    db.execute(pages.update().where(pages.c.audited_version.is_not(None)).values(audited_version=None))


def last_modified(db: Connection, url: str) -> str | None:
    """Returns the Last-Modified header that the server last sent for a page."""
    modified: str | None = db.scalar(select(pages.c.modified).where(pages.c.url == url))
    return modified


def missing_pages(db: Connection) -> list[PageState]:
    """Returns the pages that were there at the last check, and now answer 404 or are no longer watched."""
    is_known = pages.c.checked_version.is_not(None) & pages.c.same_as.is_(None)
    conditions = (is_failing & pages.c.gone_since.is_not(None), is_unchecked & ~is_current)
    return [PageState(*row) for each in conditions for row in db.execute(select_states.where(each, is_known))]


def record_move(db: Connection, old: PageState, new: PageState) -> None:
    """Records that a page moved. A new page takes over the last checked version, so an edit on the way is found."""
    db.execute(pages.update().where(pages.c.id == old.id).values(moved_to=new.url, version=None, twin_key=None))
    heir = pages.update().where(pages.c.id == new.id, pages.c.checked_version.is_(None))
    db.execute(heir.values(checked_version=old.checked_version))


def mark_checked(db: Connection, checked: Iterable[PageState]) -> None:
    """Marks the versions that these states name, so one that arrived during the check stays unchecked."""
    if rows := [{"page": state.id, "seen": state.version} for state in checked]:
        db.execute(
            pages.update().where(pages.c.id == bindparam("page")).values(checked_version=bindparam("seen")), rows
        )


def mark_all_seen(db: Connection) -> None:
    """Marks every page as checked and audited, so that only what changes from now on is news."""
    db.execute(pages.update().values(checked_version=pages.c.version, audited_version=pages.c.version))


def load_document(db: Connection, version: int, ignore: tuple[str, ...] = ()) -> Document:
    url, body, content_type = db.execute(_DOCUMENT, {"version": version}).one()
    return Document(url, zstandard.decompress(body), content_type, ignore)


def page_versions(db: Connection, page: int, limit: int | None = None) -> list[tuple[int, datetime]]:
    """Lists the id of each version of a page and when it was first seen, newest first."""
    query = select(versions.c.id, versions.c.fetched_at).where(versions.c.page == page)
    return [(version, at) for version, at in db.execute(query.order_by(versions.c.id.desc()).limit(limit))]


def page_counts(db: Connection) -> dict[str | None, int]:
    """Counts the current pages, by site."""
    return _count_by_site(db, is_current)


def failed_counts(db: Connection) -> dict[str | None, int]:
    """Counts the pages that could not be read the last time, by site."""
    return _count_by_site(db, is_failing)


def unread_counts(db: Connection, cycles: int) -> dict[str | None, int]:
    """Counts, by site, the current pages that have failed on `cycles` cycles running and are not gone."""
    return _count_by_site(db, is_failing & is_current & (pages.c.failures >= cycles) & pages.c.gone_since.is_(None))


def shell_counts(db: Connection) -> dict[str | None, int]:
    """Counts the current pages that are empty until a script fills them, by site."""
    return _count_by_site(db, pages.c.is_shell.is_(True) & is_current)


def _count_by_site(db: Connection, condition: ColumnElement[bool]) -> dict[str | None, int]:
    query = select(pages.c.site, func.count()).where(condition).group_by(pages.c.site)
    return dict(db.execute(query).all())


def failed_pages(db: Connection, site: str | None, limit: int | None = None, offset: int = 0) -> list[PageState]:
    """Lists a site's pages that cannot be read, with those that have failed longest first."""
    query = select_states.where(is_failing, pages.c.site == site).order_by(pages.c.failures.desc(), pages.c.id)
    return [PageState(*row) for row in db.execute(query.limit(limit).offset(offset))]
