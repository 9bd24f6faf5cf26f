"""What discovery keeps of each page, and the work on it that is still to do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Boolean, Column, Connection, Index, Integer, LargeBinary, Table, Text, bindparam, select, union
from sqlalchemy.dialects.sqlite import insert

from monitor.store.pages import is_current, pages
from monitor.store.schema import among, metadata

OUTDATED = 0  # in place of a version, for a page that has to be sketched again although it is the same

# No foreign key: when a page is deleted, its row here says what to take out of the index.
sketched = Table(
    "sketched_pages",
    metadata,
    Column("page", Integer, primary_key=True),
    Column("version", Integer),  # None once the page is gone
    Column("site", Text, nullable=False),
    Column("elements", Integer, nullable=False),
    Column("list_size", Integer, nullable=False),
    Column("unsearched", Boolean, nullable=False),
    Column("unfiled", LargeBinary),  # the buckets of the index that are out of date for it
    Column("links", LargeBinary, nullable=False),
    Column("partners", LargeBinary, nullable=False, server_default=""),
    Column("included", LargeBinary, nullable=False, server_default=""),
)
Index("ix_sketched_unsearched", sketched.c.page, sqlite_where=sketched.c.unsearched == 1)
Index("ix_sketched_unfiled", sketched.c.page, sqlite_where=sketched.c.unfiled.is_not(None))
Index("ix_sketched_lists", sketched.c.list_size, sqlite_where=sketched.c.list_size > 0)

sketches = Table(
    "sketches",
    metadata,
    Column("page", Integer, primary_key=True),
    Column("sketch", LargeBinary, nullable=False),
)


class Sketched(NamedTuple):
    page: int
    version: int | None
    site: str
    elements: int
    list_size: int
    unsearched: bool
    unfiled: bytes | None
    links: bytes
    partners: bytes = b""
    included: bytes = b""


class Address(NamedTuple):
    url: str
    site: str
    version: int


def outdated_pages(db: Connection, site_names: Sequence[str]) -> list[int]:
    """The pages whose present version is not the one that was sketched, and those that were sketched and are gone."""
    is_wanted = is_current & among(pages.c.site, site_names)
    is_sketched = (sketched.c.page == pages.c.id) & (sketched.c.version == pages.c.version)
    is_sketched &= sketched.c.site == pages.c.site
    unseen = select(pages.c.id).where(is_wanted, ~select(sketched.c.page).where(is_sketched).exists())
    is_there = select(pages.c.id).where(pages.c.id == sketched.c.page, is_wanted).exists()
    gone = select(sketched.c.page).where(sketched.c.version.is_not(None), ~is_there)
    return sorted(db.scalars(union(unseen, gone)))


def present_addresses(db: Connection, ids: Iterable[int], site_names: Sequence[str]) -> dict[int, Address]:
    query = select(pages.c.id, pages.c.url, pages.c.site, pages.c.version)
    rows = db.execute(query.where(among(pages.c.id, ids), is_current, among(pages.c.site, site_names)))
    return {page: Address(*rest) for page, *rest in rows}


def sketched_addresses(db: Connection, ids: Iterable[int]) -> dict[int, tuple[Address, int]]:
    """With their numbers of elements. Only those whose sketch is of their present version."""
    query = _with_address(sketched.c.site, sketched.c.version, sketched.c.elements).where(among(sketched.c.page, ids))
    return {page: (Address(*address), elements) for page, *address, elements in db.execute(query)}


def list_pages(db: Connection, limit: int) -> list[tuple[str, str, str, int]]:
    """The longest lists: each one's address, site, title and number of records."""
    query = _with_address(sketched.c.site, pages.c.title, sketched.c.list_size).where(sketched.c.list_size > 0)
    return [row[1:] for row in db.execute(query.order_by(sketched.c.list_size.desc(), pages.c.url).limit(limit))]


def link_graph(db: Connection) -> Iterator[tuple[int, str, str, bytes, bytes]]:
    """Each page with its address, site, links and partners, in order of addresses."""
    query = select(sketched.c.page, pages.c.url, sketched.c.site, sketched.c.links, sketched.c.partners)
    query = query.join(pages, pages.c.id == sketched.c.page).where(sketched.c.version.is_not(None))
    return iter(db.execute(query.order_by(pages.c.url)))


def _with_address(*columns: Column[Any]) -> Any:
    is_present = (pages.c.id == sketched.c.page) & (pages.c.version == sketched.c.version)
    return select(sketched.c.page, pages.c.url, *columns).join_from(sketched, pages, is_present)


def load_sketched(db: Connection, ids: Iterable[int]) -> dict[int, Sketched]:
    rows = db.execute(select(sketched).where(among(sketched.c.page, ids)))
    return {row.page: Sketched(*row) for row in rows}


def load_sketches(db: Connection, ids: Iterable[int]) -> dict[int, bytes]:
    return dict(db.execute(select(sketches).where(among(sketches.c.page, ids))).all())


def save_sketches(db: Connection, rows: Sequence[Sketched], packed: Mapping[int, bytes]) -> None:
    db.execute(insert(sketched).prefix_with("OR REPLACE"), [row._asdict() for row in rows])
    db.execute(insert(sketches).prefix_with("OR REPLACE"), [{"page": p, "sketch": s} for p, s in packed.items()])


def update_sketched(db: Connection, rows: Sequence[dict[str, object]]) -> None:
    """Each row has the page's `id` and the same columns to set."""
    if rows:
        db.execute(sketched.update().where(sketched.c.page == bindparam("id")), rows)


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


def unfiled_pages(db: Connection) -> list[int]:
    return list(db.scalars(select(sketched.c.page).where(sketched.c.unfiled.is_not(None))))


def sketched_pages(db: Connection) -> list[int]:
    return list(db.scalars(select(sketched.c.page)))


def mark_filed(db: Connection, ids: Sequence[int]) -> None:
    """Those that are gone have then left the index, and are forgotten."""
    db.execute(sketched.update().where(among(sketched.c.page, ids)).values(unfiled=None))
    gone = (among(sketched.c.page, ids), sketched.c.version.is_(None))
    db.execute(sketches.delete().where(sketches.c.page.in_(select(sketched.c.page).where(*gone))))
    db.execute(sketched.delete().where(*gone))
