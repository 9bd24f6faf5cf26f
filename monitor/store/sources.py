"""Stores the places on pages that state a cell of a source, and whether each agrees with it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, ForeignKey, Index, Integer, Table, Text, func, select

from constraints.findings import Quote
from monitor.store.pages import is_current, pages
from monitor.store.schema import JsonOf, among, metadata
from pages.document import SOURCE_SCHEME

source_places = Table(
    "source_places",
    metadata,
    Column("source", Text, nullable=False),  # its address
    Column("cell", Text, nullable=False),
    Column("page", ForeignKey("pages.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("agreement", Text, nullable=False),
    Column("wording", Integer, nullable=False),
    Column("quote", JsonOf(Quote), nullable=False),
    Index("ix_source_places_cell", "source", "cell"),
)


class SourcePlace(NamedTuple):
    """One place that states a cell, with the hash of its wording."""

    cell: str
    page: int
    agreement: str
    wording: int
    quote: Quote


class SourceUpdate(NamedTuple):
    """What some pages now state of one source."""

    source: str
    pages: set[int]
    places: Sequence[SourcePlace]


def places_on_pages(db: Connection, source: str, ids: Iterable[int]) -> list[SourcePlace]:
    return _load(db, source, among(source_places.c.page, ids))


def places_of_cells(db: Connection, source: str, cells: Iterable[str]) -> list[SourcePlace]:
    return _load(db, source, among(source_places.c.cell, cells))


def usual_wordings(
    db: Connection, source: str, cell: str, agreement: str, but: Iterable[int]
) -> list[tuple[int, str, int]]:
    """Lists the wordings of a cell's places outside some pages, each with the address of a page and their number."""
    places = source_places.c
    query = select(places.wording, func.min(pages.c.url), func.count()).join_from(source_places, pages)
    query = query.where(places.source == source, places.cell == cell, places.agreement == agreement)
    rows = db.execute(query.where(~among(places.page, but)).group_by(places.wording))
    return [(wording, url, count) for wording, url, count in rows]


def cell_agreements(db: Connection, source: str) -> list[tuple[str, str]]:
    """Lists each cell that a page states, once with each agreement that it has."""
    query = select(source_places.c.cell, source_places.c.agreement).where(source_places.c.source == source)
    return [(cell, agreement) for cell, agreement in db.execute(query.distinct())]


def replace_places(db: Connection, update: SourceUpdate) -> None:
    """Replaces the stored places at which some pages state a source."""
    source, ids, places = update
    db.execute(source_places.delete().where(source_places.c.source == source, among(source_places.c.page, ids)))
    if places:
        db.execute(source_places.insert(), [{"source": source, **place._asdict()} for place in places])


def forget_places(db: Connection, source: str) -> None:
    db.execute(source_places.delete().where(source_places.c.source == source))


def stored_sources(db: Connection) -> list[str]:
    """Lists the addresses of the sources that have a version or have failed."""
    is_source = pages.c.url.between(SOURCE_SCHEME, f"{SOURCE_SCHEME}\x7f")
    return list(db.scalars(select(pages.c.url).where(is_source, is_current | pages.c.error.is_not(None))))


def site_page_ids(db: Connection) -> list[int]:
    return list(db.scalars(select(pages.c.id).where(is_current, pages.c.site.is_not(None))))


def mark_unchecked(db: Connection, source: str) -> None:
    """Has the next check compare a source with every page, as if it were new."""
    db.execute(pages.update().where(pages.c.url == source).values(checked_version=None))


def _load(db: Connection, source: str, condition: ColumnElement[bool]) -> list[SourcePlace]:
    query = select(*(source_places.c[name] for name in SourcePlace._fields))
    return [SourcePlace(*row) for row in db.execute(query.where(source_places.c.source == source, condition))]
