"""Stores what sites announce: their sitemaps and feeds as last read, and the addresses given to the publish hook."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from datetime import datetime, timedelta

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    func,
    select,
)

from monitor.store.pages import pages
from monitor.store.schema import Instant, among, metadata
from monitor.store.sites import site_id, sites

LASTMOD_LAG = timedelta(days=1)  # between an edit and the move of its date; sitemaps are often made nightly
RETRY_FOR = timedelta(minutes=30)  # how long an announced page is tried again, as pages fail during a deployment

sitemaps = Table(
    "sitemaps",
    metadata,
    Column("site", ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True),
    Column("url", Text, primary_key=True),
    Column("read_at", Instant, nullable=False),
    *(Column(name, Text) for name in ("lastmod", "etag", "modified")),
    *(Column(name, Integer, nullable=False) for name in ("body_hash", "listed", "dated")),
    *(Column(name, LargeBinary, nullable=False) for name in ("sitemaps", "pages")),
)
announcements = Table(
    "announcements",
    metadata,
    Column("site", ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True),
    Column("url", Text, primary_key=True),
    Column("link", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("last_was_true", Boolean),
    sqlite_with_rowid=False,
)

published = Table(
    "published",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", ForeignKey("sites.id", ondelete="CASCADE"), nullable=False),
    Column("link", Text, nullable=False),
    UniqueConstraint("site", "link"),
    sqlite_autoincrement=True,  # an address that is given again while it is being checked gets a new id, and stays
)


@dataclass(frozen=True, slots=True)
class SitemapFile:
    """A sitemap, sitemap index or feed. One that is missing is stored as empty."""

    url: str
    read_at: datetime  # when its whole body last came
    lastmod: str | None  # the date that an index gave it then
    etag: str | None
    modified: str | None
    body_hash: int
    listed: int  # pages of the site
    dated: int  # those of them that have a date
    sitemaps: bytes  # packed lines of an address, a space and a date
    pages: bytes  # packed like `sitemaps`


@dataclass(frozen=True, slots=True)
class Announcement:
    """A sitemap's latest sign that a page has changed, come or gone."""

    url: str
    link: str
    at: datetime
    last_was_true: bool | None = None  # whether the announcement before this one came with an edit
    fetched_at: datetime | None = None  # this and the rest are the page's
    edited_at: datetime | None = None
    has_failed: bool = False

    @property
    def is_awaited(self) -> bool:
        """Whether the page has yet to be fetched, or to be tried again."""
        return not self.fetched_at or self.fetched_at < self.at + self.has_failed * RETRY_FOR

    def came_true(self, first_read_at: datetime | None) -> bool | None:
        """Says whether an edit came with this announcement or, while it is awaited, with the one before it."""
        if self.is_awaited:
            return self.last_was_true
        edited_at = self.edited_at
        return bool(edited_at and first_read_at and edited_at > first_read_at and edited_at >= self.at - LASTMOD_LAG)


def load_sitemaps(db: Connection, site: str) -> dict[str, SitemapFile]:
    columns = (sitemaps.c[field.name] for field in fields(SitemapFile))
    return {row.url: SitemapFile(*row) for row in db.execute(select(*columns).join(sites).where(sites.c.name == site))}


def save_sitemaps(db: Connection, site: str, files: Iterable[SitemapFile]) -> None:
    owner = site_id(db, site)
    if rows := [{"site": owner, **asdict(file)} for file in files]:
        db.execute(sitemaps.insert().prefix_with("OR REPLACE"), rows)


def load_announcements(db: Connection, site: str, now: datetime) -> dict[str, Announcement]:
    """Loads a site's announcements by address, leaving out any from before the clock was set back."""
    own = announcements.c
    has_failed = pages.c.error.is_not(None) & pages.c.gone_since.is_(None)
    query = select(own.url, own.link, own.at, own.last_was_true, pages.c.fetched_at, pages.c.edited_at, has_failed)
    query = query.join_from(announcements, sites).outerjoin(pages, pages.c.url == own.url)
    return {row.url: Announcement(*row) for row in db.execute(query.where(sites.c.name == site, own.at <= now))}


def save_announcements(db: Connection, site: str, made: Iterable[Announcement]) -> None:
    owner = site_id(db, site)
    rows = [{"site": owner, "url": a.url, "link": a.link, "at": a.at, "last_was_true": a.last_was_true} for a in made]
    if rows:
        db.execute(announcements.insert().prefix_with("OR REPLACE"), rows)


def forget_sitemaps(db: Connection, before: datetime) -> None:
    """Drops the files that were last read, and the announcements that were made, before that time."""
    db.execute(sitemaps.delete().where(sitemaps.c.read_at < before))
    db.execute(announcements.delete().where(announcements.c.at < before))


def add_published(db: Connection, site: str, links: Iterable[str]) -> None:
    owner = site_id(db, site)
    db.execute(published.insert().prefix_with("OR REPLACE"), [{"site": owner, "link": link} for link in links])


def published_counts(db: Connection) -> dict[str, int]:
    """Counts the waiting addresses by the name of their site."""
    query = select(sites.c.name, func.count()).join_from(published, sites).group_by(sites.c.name)
    return dict(db.execute(query).all())


def load_published(db: Connection, site: str, limit: int) -> dict[int, str]:
    """Gives the addresses that have waited longest, by id."""
    query = select(published.c.id, published.c.link).join(sites).where(sites.c.name == site)
    return dict(db.execute(query.order_by(published.c.id).limit(limit)).all())


def remove_published(db: Connection, ids: Iterable[int]) -> None:
    db.execute(published.delete().where(among(published.c.id, ids)))
