"""The addresses that the publish hook was given, until they have been checked."""

from collections.abc import Iterable

from sqlalchemy import Column, Connection, ForeignKey, Integer, Table, Text, UniqueConstraint, func, select

from monitor.store.schema import among, metadata
from monitor.store.sites import site_id, sites

published = Table(
    "published",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site", ForeignKey("sites.id", ondelete="CASCADE"), nullable=False),
    Column("link", Text, nullable=False),
    UniqueConstraint("site", "link"),
    sqlite_autoincrement=True,  # an address that is given again while it is being checked gets a new id, and stays
)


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
