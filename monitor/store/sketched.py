"""The pages that discovery has read, and the work on them that is still to do."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Boolean, Column, Connection, Index, Integer, LargeBinary, Table, Text, func, select, union
from sqlalchemy.dialects.sqlite import insert

from monitor.store.pages import is_current, pages
from monitor.store.schema import among, metadata
from monitor.store.sketches import delete_sketches

OUTDATED = 0  # in place of a version, for a page that has to be sketched again although it is the same

# No foreign key: when a page is deleted, its row here says what to take out of the index.
sketched = Table(
    "sketched_pages",
    metadata,
    Column("page", Integer, primary_key=True),
    Column("version", Integer),  # None once the page is gone
    Column("site", Text, nullable=False),
    Column("links", LargeBinary, nullable=False),
    Column("elements", Integer, nullable=False),
    Column("list_size", Integer, nullable=False),
    Column("partners", LargeBinary, nullable=False),
    Column("included", LargeBinary, nullable=False),
    Column("unsearched", Boolean, nullable=False),
)
Index("ix_sketched_unsearched", sketched.c.page, sqlite_where=sketched.c.unsearched == 1)
Index("ix_sketched_lists", sketched.c.list_size, sqlite_where=sketched.c.list_size > 0)
# The buckets of the index that are out of date for a page. It may have several rows.
unfiled = Table(
    "unfiled_pages",
    metadata,
    Column("page", Integer, nullable=False),
    Column("buckets", LargeBinary, nullable=False),
)
_is_present = (pages.c.id == sketched.c.page) & (pages.c.version == sketched.c.version)


class Sketched(NamedTuple):
    page: int
    version: int | None = OUTDATED
    site: str = ""
    links: bytes = b""
    elements: int = 0
    list_size: int = 0
    partners: bytes = b""
    included: bytes = b""
    unsearched: bool = True


def outdated_pages(db: Connection, site_names: Sequence[str]) -> list[int]:
    """The pages whose present version is not the one that was sketched, and those that were sketched and are gone."""
    is_wanted = is_current & among(pages.c.site, site_names)
    is_sketched = select(sketched.c.page).where(_is_present, sketched.c.site == pages.c.site).exists()
    unseen = select(pages.c.id).where(is_wanted, ~is_sketched)
    is_there = select(pages.c.id).where(pages.c.id == sketched.c.page, is_wanted).exists()
    gone = select(sketched.c.page).where(sketched.c.version.is_not(None), ~is_there)
    return sorted(db.scalars(union(unseen, gone)))


def current_pages(db: Connection, ids: Iterable[int]) -> list[tuple[int, str, str | None, int]]:
    """The id, address, site and version of those that are not gone."""
    query = select(pages.c.id, pages.c.url, pages.c.site, pages.c.version).where(among(pages.c.id, ids), is_current)
    return list(db.execute(query))


def present_pages(db: Connection, ids: Iterable[int]) -> list[tuple[int, str, str, int, int]]:
    """The id, address, site, version and elements of those whose sketch is up to date, in order of addresses."""
    query = select(sketched.c.page, pages.c.url, sketched.c.site, sketched.c.version, sketched.c.elements)
    return list(db.execute(query.where(_is_present, among(sketched.c.page, ids)).order_by(pages.c.url)))


def pages_by_address(db: Connection) -> list[int]:
    """All ids. They travel as one value, since rows would take several times as long."""
    ordered = select(pages.c.id).order_by(pages.c.url).subquery()
    return list(json.loads(db.execute(select(func.json_group_array(ordered.c.id))).scalar_one()))


def list_pages(db: Connection, limit: int) -> list[tuple[str, str, str, int]]:
    """The longest lists: each one's address, site, title and number of records."""
    query = select(pages.c.url, sketched.c.site, pages.c.title, sketched.c.list_size)
    query = query.where(_is_present, sketched.c.list_size > 0).order_by(sketched.c.list_size.desc(), pages.c.url)
    return list(db.execute(query.limit(limit)))


def link_graph(db: Connection) -> Iterator[tuple[int, str, str, bytes, bytes]]:
    """Each page with its address, site, links and partners, in order of addresses."""
    query = select(sketched.c.page, pages.c.url, sketched.c.site, sketched.c.links, sketched.c.partners)
    query = query.join(pages, pages.c.id == sketched.c.page).where(sketched.c.version.is_not(None))
    return iter(db.execute(query.order_by(pages.c.url)))


def load_sketched(db: Connection, ids: Iterable[int]) -> dict[int, Sketched]:
    rows = db.execute(select(sketched).where(among(sketched.c.page, ids)))
    return {row[0]: Sketched._make(row) for row in rows}


def save_sketched(db: Connection, rows: Sequence[Sketched]) -> None:
    db.execute(insert(sketched).prefix_with("OR REPLACE"), [row._asdict() for row in rows])


def save_partners(db: Connection, partners: Sequence[tuple[bytes, int]]) -> None:
    """Takes pairs of partners and their page, which then has to be searched."""
    db.exec_driver_sql("UPDATE sketched_pages SET partners = ?, unsearched = 1 WHERE page = ?", list(partners))


def mark_outdated(db: Connection, site_names: Sequence[str]) -> None:
    chosen = (among(sketched.c.site, site_names), sketched.c.version.is_not(None))
    db.execute(sketched.update().where(*chosen).values(version=OUTDATED))


def mark_unsearched(db: Connection, ids: Iterable[int] | None) -> None:
    """None is all pages."""
    chosen = () if ids is None else (among(sketched.c.page, ids),)
    db.execute(sketched.update().where(sketched.c.unsearched == 0, *chosen).values(unsearched=True))


def unsearched_pages(db: Connection) -> list[int]:
    """In order of addresses, so that pages with the same partners come together."""
    query = select(sketched.c.page).outerjoin(pages, pages.c.id == sketched.c.page)
    return list(db.scalars(query.where(sketched.c.unsearched == 1).order_by(pages.c.url)))


def mark_unfiled(db: Connection, buckets: Mapping[int, bytes]) -> None:
    if buckets:
        db.exec_driver_sql("INSERT INTO unfiled_pages VALUES (?, ?)", list(buckets.items()))


def unfiled_buckets(db: Connection) -> dict[int, bytes]:
    """For each page that has to be filed."""
    found: dict[int, bytes] = {}
    for page, buckets in db.execute(select(unfiled)):
        found[page] = found.get(page, b"") + buckets
    return found


def mark_filed(db: Connection, ids: Sequence[int]) -> None:
    """Those that are gone have then left the index, and are forgotten."""
    db.execute(unfiled.delete().where(among(unfiled.c.page, ids)))
    gone = sketched.delete().where(among(sketched.c.page, ids), sketched.c.version.is_(None))
    delete_sketches(db, db.scalars(gone.returning(sketched.c.page)).all())
