"""Stores what is known of each site between cycles."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import Boolean, Column, Connection, Integer, Table, Text, bindparam, select
from sqlalchemy.dialects.sqlite import insert

from monitor.store.schema import Instant, JsonOf, metadata
from pages.message import Message

sites = Table(
    "sites",
    metadata,
    Column("id", Integer, primary_key=True),  # it outlasts a change of name
    Column("name", Text, nullable=False, unique=True),
    Column("prefix", Text),
    Column("started_at", Instant),
    Column("finished_at", Instant),
    Column("first_read_at", Instant),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("error", JsonOf(Message)),
    Column("unreachable", Boolean, nullable=False, server_default="0"),
    Column("truncated", Boolean, nullable=False, server_default="0"),
    Column("requested_at", Instant),
    Column("url", Text),  # where the config starts it
    Column("looked_at", Instant),
    Column("looks", Integer, nullable=False, server_default="0"),
)


@dataclass(frozen=True, slots=True)
class SiteState:
    """How the crawls and quick looks of one site have gone."""

    name: str
    prefix: str | None = None  # where the site turned out to be, after its start URL's redirects
    started_at: datetime | None = None  # the start of the last crawl that came to an end
    finished_at: datetime | None = None
    first_read_at: datetime | None = None  # when its first good crawl ended
    failures: int = 0  # crawls running that could not read it
    error: Message | None = None  # why the last one could not
    unreachable: bool = False  # no server answered the last one at all
    truncated: bool = False  # it has more pages than `max_pages`
    requested_at: datetime | None = None  # when someone last asked the daemon to check it now
    looked_at: datetime | None = None  # when its last quick look began
    looks: int = 0  # quick looks so far


# Built once, since that takes longer than running it.
_STATE = select(*(sites.c[field.name] for field in fields(SiteState))).where(sites.c.name == bindparam("name"))


def site_state(db: Connection, name: str) -> SiteState:
    row = db.execute(_STATE, {"name": name}).first()
    return SiteState(*row) if row else SiteState(name)


def update_site(db: Connection, name: str, **columns: object) -> None:
    db.execute(insert(sites).values(name=name, **columns).on_conflict_do_update(["name"], set_=columns))


def site_id(db: Connection, name: str) -> int:
    """Gives the id of a site, which gets a row if it has none."""
    db.execute(insert(sites).values(name=name).on_conflict_do_nothing())
    return int(db.execute(select(sites.c.id).where(sites.c.name == name)).scalar_one())


def register_sites(db: Connection, urls: Mapping[str, str]) -> None:
    """Registers each site's start address under its name. A site that was only renamed keeps its row."""
    known = {row.name: row for row in db.execute(select(sites))}
    unnamed = {row.url or row.prefix: row.id for name, row in known.items() if name not in urls}
    for name, url in urls.items():
        if name not in known and url in unnamed:
            db.execute(sites.update().where(sites.c.id == unnamed.pop(url)).values(name=name))
        if name not in known or known[name].url != url:
            update_site(db, name, url=url)
