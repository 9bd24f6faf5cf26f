"""Stores the accepted catalogs and what was last read of each, so that only what has changed is read again."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Boolean, Column, Connection, ForeignKey, Integer, Table, Text, func, select
from sqlalchemy.dialects.sqlite import insert

from monitor.store.pages import CYCLES_UNREAD, pages
from monitor.store.records import remove_all, save_changes, save_records
from monitor.store.schema import JsonOf, among, metadata
from segmentation.reading import ClaimVerdict, ListReading, RecordClaims
from segmentation.record import Record

accepted = Table(
    "accepted_catalogs", metadata, Column("name", Text, primary_key=True), Column("url", Text, nullable=False)
)


def accepted_catalogs(db: Connection) -> dict[str, str]:
    """Returns the address of each accepted catalog, by name."""
    return dict(db.execute(select(accepted).order_by(accepted.c.name)).all())


def add_accepted(db: Connection, name: str, url: str) -> None:
    db.execute(accepted.insert(), {"name": name, "url": url})


def remove_accepted(db: Connection, name: str) -> None:
    db.execute(accepted.delete().where(accepted.c.name == name))


@dataclass(frozen=True, slots=True)
class CatalogState:
    """How far a catalog has been read."""

    settings: str  # the settings that it was read with; if they change, everything is read again
    complete: bool  # all its pages have been read once, so from now on an addition is news


@dataclass(frozen=True, slots=True)
class ListVersion:
    """One version of a list page, and what was read from it."""

    version: int
    reading: ListReading


@dataclass(frozen=True, slots=True)
class RecordComparison:
    """What a record claims, and the verdicts of its detail page."""

    detail: str
    claims: RecordClaims
    verdicts: tuple[ClaimVerdict, ...] = ()

    @property
    def agreements(self) -> list[str]:
        """The keys of the aspects in which the record and its detail page agree."""
        return sorted({agreement for verdict in self.verdicts for agreement in verdict.agreements})


@dataclass(frozen=True, slots=True)
class ListsUpdate:
    """What a new reading of a catalog's list pages changes."""

    state: CatalogState
    urls: Collection[str]  # the list and detail pages that the catalog now rests on
    records: Collection[str]  # the keys of the records that have a detail page
    readings: Mapping[str, ListVersion]
    rows: list[tuple[str, int, str, Record]]  # the key, position, list page and content of each changed record
    changes: dict[str, tuple[Record | None, Record | None]]  # by key, the old and the new version
    is_news: bool  # whether the changes are to be mailed


@dataclass(frozen=True, slots=True)
class CatalogUpdate:
    """What one check has learned of a catalog."""

    name: str
    marks: Mapping[str, str]  # by address, each page's mark when it was checked (see `page_marks`)
    list_urls: Collection[str]
    comparisons: Mapping[str, RecordComparison]  # the comparisons that changed, by record key
    lists: ListsUpdate | None  # None if only detail pages changed


def _catalog() -> Column[str]:
    return Column("catalog", ForeignKey("catalogs.name", ondelete="CASCADE"), primary_key=True)


catalogs = Table(
    "catalogs",
    metadata,
    Column("name", Text, primary_key=True),
    Column("settings", Text, nullable=False),
    Column("complete", Boolean, nullable=False),
)
watched = Table(
    "catalog_pages",
    metadata,
    _catalog(),
    Column("url", Text, primary_key=True),
    Column("is_list", Boolean, nullable=False),
    Column("mark", Text, nullable=False),  # the page's mark when it was last checked
    sqlite_with_rowid=False,
)
readings = Table(
    "catalog_readings",
    metadata,
    _catalog(),
    Column("url", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("reading", JsonOf(ListReading), nullable=False),
)
comparisons = Table(
    "catalog_comparisons",
    metadata,
    _catalog(),
    Column("record", Text, primary_key=True),
    Column("detail", Text, nullable=False),
    Column("agreed", Text, nullable=False),  # the aspects that agree, with spaces between
    Column("disputed", Boolean, nullable=False),
    Column("comparison", JsonOf(RecordComparison), nullable=False),
)
_mark = func.printf(
    "%d %d %d %s",
    pages.c.version,
    pages.c.gone_since.is_not(None),
    func.min(pages.c.failures, CYCLES_UNREAD),
    pages.c.same_as,
)
UNSEEN = "0 0 0 "  # the mark of a page that was never requested


def catalog_states(db: Connection) -> dict[str, CatalogState]:
    return {row.name: CatalogState(row.settings, row.complete) for row in db.execute(select(catalogs))}


def save_catalog(db: Connection, update: CatalogUpdate, now: datetime) -> None:
    """Saves all that one check has learned of a catalog."""
    name = update.name
    if lists := update.lists:
        _save_state(db, name, lists.state)
        _keep_only(db, name, lists.urls, lists.records)
        _save_readings(db, name, lists.readings)
        save_records(db, name, now, lists.rows)
        save_changes(db, name, now, lists.changes, lists.is_news)
    _watch_pages(db, name, update.marks, update.list_urls)
    _save_comparisons(db, name, update.comparisons)


def _save_state(db: Connection, name: str, state: CatalogState) -> None:
    columns = {"settings": state.settings, "complete": state.complete}
    db.execute(insert(catalogs).values(name=name, **columns).on_conflict_do_update(set_=columns))


def forget_catalog(db: Connection, name: str, now: datetime) -> None:
    db.execute(catalogs.delete().where(catalogs.c.name == name))
    remove_all(db, name, now)


def watched_pages(db: Connection, name: str, changed_only: bool = False) -> dict[str, bool]:
    """Maps the pages that a catalog rests on to whether each is a list page."""
    query = select(watched.c.url, watched.c.is_list).where(watched.c.catalog == name)
    if changed_only:
        query = query.outerjoin(pages, pages.c.url == watched.c.url).where(watched.c.mark != _mark)
    return dict(db.execute(query).all())


def with_aliases(db: Connection, urls: Collection[str]) -> set[str]:
    """Returns the addresses together with all those that redirect to them or repeat them."""
    found = select(pages.c.url).where(among(pages.c.url, urls)).cte(recursive=True)
    return set(db.scalars(select(found.union(select(pages.c.url).join(found, pages.c.same_as == found.c.url)))))


def page_marks(db: Connection, urls: Collection[str]) -> dict[str, str]:
    """Returns a mark for each page: a text that changes when its version does, or whether it can be read."""
    found = dict(db.execute(select(pages.c.url, _mark).where(among(pages.c.url, urls))).all())
    return {url: found.get(url, UNSEEN) for url in urls}


def _watch_pages(db: Connection, name: str, marks: Mapping[str, str], lists: Collection[str]) -> None:
    rows = [{"catalog": name, "url": url, "mark": mark, "is_list": url in lists} for url, mark in marks.items()]
    _replace(db, watched, rows)


def load_readings(db: Connection, name: str) -> dict[str, ListVersion]:
    rows = db.execute(select(readings).where(readings.c.catalog == name))
    return {row.url: ListVersion(row.version, row.reading) for row in rows}


def _save_readings(db: Connection, name: str, lists: Mapping[str, ListVersion]) -> None:
    rows = [{"catalog": name, "url": url, "version": v.version, "reading": v.reading} for url, v in lists.items()]
    _replace(db, readings, rows)


def load_comparisons(db: Connection, name: str, details: Collection[str] | None = None) -> dict[str, RecordComparison]:
    """Loads a catalog's comparisons by record key: all, or those with these detail pages or with a dispute."""
    query = select(comparisons.c.record, comparisons.c.comparison).where(comparisons.c.catalog == name)
    if details is not None:
        query = query.where(comparisons.c.disputed | among(comparisons.c.detail, details))
    return dict(db.execute(query).all())


def count_agreed(db: Connection, name: str, but: Collection[str]) -> list[tuple[list[str], int]]:
    """Counts a catalog's records by the aspects in which they agree, leaving out the records in `but`."""
    query = select(comparisons.c.agreed, func.count()).group_by(comparisons.c.agreed)
    rows = db.execute(query.where(comparisons.c.catalog == name, ~among(comparisons.c.record, but)))
    return [(agreements.split(), count) for agreements, count in rows]


def _save_comparisons(db: Connection, name: str, changed: Mapping[str, RecordComparison]) -> None:
    rows = [
        {
            "catalog": name,
            "record": key,
            "detail": comparison.detail,
            "agreed": " ".join(comparison.agreements),
            "disputed": not all(verdict.agrees for verdict in comparison.verdicts),
            "comparison": comparison,
        }
        for key, comparison in changed.items()
    ]
    _replace(db, comparisons, rows)


def _keep_only(db: Connection, name: str, urls: Collection[str], records: Collection[str]) -> None:
    """Drops what was read of the pages and records that a catalog no longer has."""
    for column, kept in ((watched.c.url, urls), (readings.c.url, urls), (comparisons.c.record, records)):
        db.execute(column.table.delete().where(column.table.c.catalog == name, ~among(column, kept)))


def _replace(db: Connection, table: Table, rows: list[dict[str, object]]) -> None:
    if rows:
        db.execute(table.insert().prefix_with("OR REPLACE"), rows)
